"""Sparing the request for a redirect that is the same for every URL of a kind, as one that adds a slash is."""

from __future__ import annotations

import re
from typing import NamedTuple

from ontoforum.learning.itf.generalise import numbers_blanked
from ontoforum.urls.normalize import locator, origin_of, skeleton, without_session

SEEN_TO_HOLD = 2


class Edit(NamedTuple):
    """How a redirect changes a URL: it gets this origin, and `new` for the `old` that stands before its `ending`."""

    origin: str
    old: str
    new: str
    ending: str  # a regex

    @classmethod
    def between(cls, asked: str, landed: str) -> Edit:
        before, after = (without_session(it).partition("#")[0].removeprefix(origin_of(it)) for it in (asked, landed))
        start = _shared(before, after)
        ending = before[len(before) - _shared(before[start:][::-1], after[start:][::-1]) :]
        old, new = (it[start : len(it) - len(ending)] for it in (before, after))
        return cls(origin_of(landed), old, new, numbers_blanked(ending))

    def applied(self, url: str) -> str:
        rest = url.removeprefix(origin_of(url))
        return self.origin + re.sub(f"{re.escape(self.old)}(?={self.ending}$)", lambda _: self.new, rest, count=1)


class Redirects:
    """By the kind of page and the skeleton of its URL, the usual redirect and how far it leads the others."""

    def __init__(self) -> None:
        self.seen: dict[str, tuple[Edit, int]] = {}

    def note(self, kind: str, asked: str, landed: str) -> None:
        """Take in where the request for a board's or thread's page ended."""
        name, edit = _name(kind, asked), Edit.between(asked, landed)
        known, times = self.seen.get(name, (edit, 0))
        if known.applied(asked) != asked and edit != known and times:
            self.seen[name] = known, times - 1
        elif edit.applied(asked) != asked:
            self.seen[name] = edit, min(times + 1, 2 * SEEN_TO_HOLD) if edit == known else 1

    def destination(self, kind: str, url: str) -> str:
        """The URL to request in place of this one."""
        edit, times = self.seen.get(_name(kind, url), (None, 0))
        return edit.applied(url) if edit and times >= SEEN_TO_HOLD else url

    def to_list(self) -> list[list[str]]:
        return [[name, *edit] for name, (edit, times) in sorted(self.seen.items()) if times >= SEEN_TO_HOLD]

    def load(self, saved: list[list[str]]) -> None:
        self.seen |= {name: (Edit(*edit), SEEN_TO_HOLD) for name, *edit in saved}


def _shared(one: str, other: str) -> int:
    """How many characters they start with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (left, right) in pairs if left != right), min(len(one), len(other)))


def _name(kind: str, url: str) -> str:
    return f"{kind} {skeleton(locator(url))}"
