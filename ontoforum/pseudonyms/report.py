"""The private list of what an export has replaced."""

from collections.abc import Iterator
from typing import Any

from ontoforum.pseudonyms.posts import Pseudonyms
from ontoforum.pseudonyms.redactor import KEPT
from ontoforum.pseudonyms.spelling import key_of

COLUMNS = ("original", "count", "kind", "replacement", "forum_id")


def replacements(pseudonyms: Pseudonyms) -> list[dict[str, Any]]:
    """A row for each original and its replacement, the commonest first. The kind `kept` is a name that was left."""
    rows = [
        dict(zip(COLUMNS, (original, count, kind, None if kind == KEPT else replacement, forum_id), strict=True))
        for forum_id, tally in pseudonyms.tallies.items()
        for (kind, original, replacement), count in tally.items()
    ]
    return sorted(rows, key=lambda row: (-row["count"], row["original"], row["replacement"] or ""))


def subject_words(pseudonyms: Pseudonyms) -> Iterator[str]:
    """The members' names that were left in the texts, because they are what their forum is about."""
    for forum_id, roster in pseudonyms.rosters.items():
        kept = {key_of(original) for kind, original, _ in pseudonyms.tallies[forum_id] if kind == KEPT}
        yield from sorted(name for name in roster.members if key_of(name) in kept - roster.lists.keep.keys())
