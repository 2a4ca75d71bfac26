"""Signatures that no markup gives away: the same closing lines under most of an author's posts."""

from __future__ import annotations

from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import takewhile

SHORTEST = 15  # bytes, which suits dense scripts too; "Thanks, Ann" may well be typed twice
MOST_LINES = 8
POSTS_COMPARED = 4
AUTHORS_REMEMBERED = 20_000
AUTHORS_TO_CLEAR_A_FORUM = 30


@dataclass(slots=True)
class _Author:
    posts: int = 0
    endings: dict[int, list[str]] = field(default_factory=dict)  # by the hash of the whole text; last line first


class Signatures:
    """Finds each author's signature by comparing their posts, and cuts it off."""

    def __init__(self, known: dict[str, list[str]] | None = None) -> None:
        self.known = known or {}
        self._authors: OrderedDict[str, _Author] = OrderedDict()
        self._cleared = 0

    def observe(self, author: str | None, text: str) -> str | None:
        """Take note of a post. Returns a signature that it has just given away."""
        if author is None:
            return None
        state = self._authors.setdefault(author, _Author())
        self._authors.move_to_end(author)
        if len(self._authors) > AUTHORS_REMEMBERED:
            self._authors.popitem(last=False)
        if self.trim(author, text) != text or hash(text) in state.endings:
            return None
        state.posts += 1
        ending = text.split("\n")[:0:-1][:MOST_LINES]
        shared = [_shared_ending(ending, other) for other in state.endings.values()]
        repeats = [closing for closing in shared if _is_long(closing)]
        # A signature is under every post since it was set, so it has to be under the one before.
        if repeats and _is_long(shared[-1]) and len(repeats) >= min(state.posts - 1, 2):
            signature = min(repeats, key=len)
            self.known.setdefault(author, []).append(signature)
            state.endings.clear()
            return signature
        self._cleared += state.posts == 2
        state.endings[hash(text)] = ending
        if len(state.endings) > POSTS_COMPARED:
            del state.endings[next(iter(state.endings))]
        return None

    def trim(self, author: str | None, text: str) -> str:
        for signature in self.known.get(author or "", ()):
            if text.endswith("\n" + signature):
                return text.removesuffix(signature).rstrip()
        return text

    def is_undecided(self, author: str | None) -> bool:
        """Whether the last lines of this author's posts may yet turn out to be a signature."""
        if author is None or author in self.known or (not self.known and self._cleared >= AUTHORS_TO_CLEAR_A_FORUM):
            return False
        state = self._authors.get(author)
        return state is not None and state.posts < 2 and any(state.endings.values())


def _is_long(closing: str) -> bool:
    return len(closing.encode(errors="replace")) >= SHORTEST * (1 if closing.isascii() else 1.5)


def _shared_ending(one: list[str], other: list[str]) -> str:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return "\n".join(reversed([line for line, _ in same])).strip()
