"""The user's own lists: words to keep, and further names to hide."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ontoforum.errors import UserError
from ontoforum.pseudonyms.spelling import key_of
from ontoforum.textfiles import read_rows

KEEP_FILE, HIDE_FILE = "keep-words.txt", "hide-names.txt"  # in the data folder
HEADERS = frozenset(("name", "names", "word", "words", "original", "keep", "hide"))
_HIDDEN = "list of names to hide"


@dataclass(frozen=True, slots=True)
class WordLists:
    """The entries of both lists, by their keys."""

    keep: dict[str, str] = field(default_factory=dict)
    hide: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, keep: Iterable[str] = (), hide: Iterable[str] = ()) -> WordLists:
        lists = cls(*({key: _plain(it) for it in entries if (key := key_of(it))} for entries in (keep, hide)))
        if both := lists.keep.keys() & lists.hide.keys():
            raise UserError(f"{lists.hide[min(both)]!r} is both kept and hidden. Take it out of one of the lists.")
        return lists

    @classmethod
    def read(cls, folder: Path, keep: Iterable[Path] = (), hide: Iterable[Path] = ()) -> WordLists:
        """The data folder's lists, if it has any, together with the files that are named."""
        kept = [entry for path in [*folder.glob(KEEP_FILE), *keep] for entry in _entries(path, "list of words to keep")]
        hidden = [entry for path in folder.glob(HIDE_FILE) for entry in _entries(path, _HIDDEN)]
        for path in hide:
            if not (names := list(_entries(path, _HIDDEN))):  # a failed save must not publish the names
                raise UserError(f"The {_HIDDEN} {path} has no names. Put one on each line, or leave the option out.")
            hidden += names
        return cls.of(kept, hidden)


def _plain(entry: str) -> str:
    """One spelling for what looks the same, since the pseudonym is made from it."""
    return " ".join(unicodedata.normalize("NFC", entry).split())


def _entries(path: Path, what: str) -> Iterator[str]:
    """Every cell below the header, if there is one. Of a table, such as the list of replacements, only one column."""
    rows = [cells for _, cells in read_rows(path, what)]
    headers = (
        (start, column)
        for start, cells in enumerate(rows[:5])
        for column, cell in enumerate(cells)
        if cell.casefold() in HEADERS and (not start or len(cells) > 1)
    )
    if (header := next(headers, None)) is None:
        return (cell for cells in rows for cell in cells)
    start, column = header
    is_table = len(rows[start]) > 1
    return (cell for cells in rows[start + 1 :] for cell in (cells[column : column + 1] if is_table else cells))
