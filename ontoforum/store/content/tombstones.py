"""What is left of the forgotten: marks, which are hashes by which it is recognised should it come again."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, select

from ontoforum.errors import UserError
from ontoforum.pages.content.redact import names_in
from ontoforum.pages.document import letters
from ontoforum.reconcile.identity import DAY, MINUTE
from ontoforum.store.schema import tombstones
from ontoforum.store.sql import batches, upsert

SHORTEST_SENTENCE = 30  # letters; anyone might write a shorter one
SENTENCE_END = 48  # letters by which a sentence is known when it has been cut short
_SENTENCES = re.compile(r"[.!?…]\s|[\n。！？]")


_ALL = {key: select(tombstones.c.mark).where(tombstones.c[key] == bindparam("owner")) for key in ("forum_id", "host")}
_ANY = {key: query.limit(1) for key, query in _ALL.items()}
_AMONG = {key: query.where(tombstones.c.mark.in_(bindparam("marks"))) for key, query in _ALL.items()}


def mark(*parts: str | None) -> str:
    """A short hash that stands for something forgotten. The first part says what kind of thing the others name."""
    return hashlib.blake2b("\0".join(part or "" for part in parts).encode(errors="replace"), digest_size=8).hexdigest()


FORUM = mark("forum")


def sentence_marks(text: str) -> list[set[str]]:
    """For each sentence that is long enough to be someone's own, the marks of its two ends."""
    return [
        {mark("words", bare[:SENTENCE_END]), mark("words", bare[-SENTENCE_END:])}
        for bare in map(letters, _SENTENCES.split(text))
        if len(bare) >= SHORTEST_SENTENCE
    ]


def passage_mark(thread_id: str, text: str) -> str:
    """The mark of words of any length, which tell only within their thread."""
    return mark("passage", thread_id, letters(text) or text)


def post_marks(
    thread_id: str, number: str | None, author: str | None, date: str | None, text: str, is_timed: bool
) -> list[str]:
    """The marks by which a post is known under another number, name, thread or engine. Each takes two of its parts."""
    words, passage = letters(text), passage_mark(thread_id, text)
    day, minute = (date or "")[:DAY], (date or "")[:MINUTE]
    marks = [mark("content", author, minute, passage)]
    marks += [mark("number", number, part) for part in (author, day) if number and part]
    if len(words) >= SHORTEST_SENTENCE:
        marks += [mark("text", words, part) for part in (author, day) if part]
    if is_timed and date:
        marks.append(mark("moment", author, minute, words))
        # Only a number tells an edit, or a renamed author, from another post of the same minute.
        marks += [] if number else [mark("moment", author, minute), mark("minute", minute, passage)]
    return marks


def add(connection: Connection, forum_id: str, host: str, marks: Iterable[str]) -> None:
    if rows := [{"forum_id": forum_id, "host": host, "mark": name} for name in marks]:
        connection.execute(upsert(connection, tombstones, ("forum_id", "mark"), ()), rows)


class Forgotten:
    """The marks of one forum, or else of all the forums on a host. It is false if there are none."""

    def __init__(self, connection: Connection, forum_id: str | None, host: str = "") -> None:
        self.connection = connection
        self._key, self._owner = ("forum_id", forum_id) if forum_id else ("host", host)
        self._loaded: set[str] | None = None

    def __bool__(self) -> bool:
        return bool(self.connection.execute(_ANY[self._key], {"owner": self._owner}).all())

    def load(self) -> None:
        """Read all marks now, for a pass over a whole forum. Those that are added later are not seen."""
        self._loaded = set(self.connection.scalars(_ALL[self._key], {"owner": self._owner}))

    def among(self, marks: Iterable[str]) -> set[str]:
        if self._loaded is not None:
            return self._loaded.intersection(marks)
        return {
            found
            for batch in batches(list(set(marks)))
            for found in self.connection.scalars(_AMONG[self._key], {"owner": self._owner, "marks": batch})
        }

    def without_authors(self, names: list[str]) -> list[str]:
        gone = self.among(mark("author", name) for name in names)
        return [name for name in names if mark("author", name) not in gone]

    def has_all_of(self, text: str) -> bool:
        """Whether a text of some length consists of forgotten sentences, as that of a post does in another thread."""
        sentences = sentence_marks(text) if len(letters(text)) >= 2 * SHORTEST_SENTENCE else []
        marks = set().union(*sentences)
        return bool(marks) and self.among(marks) == marks

    def is_quoted(self, quote: Mapping[str, Any], thread_id: str, reply_to: str | None) -> bool:
        """Whether a quotation is of something forgotten: by its credit, its link, or at least half its sentences."""
        sentences = sentence_marks(quote["text"])
        telling = {passage_mark(thread_id, quote["text"])}
        for author in names_in(quote):
            telling |= {mark("author", author), mark("credit", reply_to, author)}
        found = self.among(telling.union(*sentences))
        return bool(found & telling) or 2 * sum(bool(ends & found) for ends in sentences) >= max(len(sentences), 1)


def refuse_forgotten(connection: Connection, forum_id: str, entry: str) -> None:
    if Forgotten(connection, forum_id).among([FORUM]):
        raise UserError(
            f"The forum at {entry} was forgotten, so it is not crawled. "
            f"To allow it again, run 'ontoforum forget --allow {forum_id}'."
        )
