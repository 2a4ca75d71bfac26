"""Shows why a text was found: where a query's terms occur in it, and the passage that has most of them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ontoforum.query.tokens import composed, is_ngram, located_words
from ontoforum.query.tree import Term

SNIPPET_LENGTH = 200
_LEAD_IN = 50  # characters shown before the first keyword
_LONGEST_WORD = 20  # a cut moves this far at most to find a space


@dataclass(frozen=True, slots=True)
class Snippet:
    """An excerpt with highlights, as one line of plain text that each medium escapes and marks in its own way."""

    text: str
    highlights: tuple[tuple[int, int], ...]  # start and end in the text; in order, and never touching

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole text, as stretches that are highlighted or not."""
        done = 0
        for start, end in self.highlights:
            yield self.text[done:start], False
            yield self.text[start:end], True
            done = end
        yield self.text[done:], False


class _Occurrence(NamedTuple):
    start: int
    end: int
    term: Term


class MarkedText:
    """A text with the occurrences of some terms."""

    def __init__(self, text: str, terms: Sequence[Term]) -> None:
        self._text = composed(" ".join(text.split()))
        self._occurrences = sorted(_occurrences(self._text, terms), key=lambda found: found.start)

    def count(self, term: Term) -> int:
        return sum(found.term == term for found in self._occurrences)

    def terms(self) -> list[Term]:
        """The terms that occur in the text."""
        return list(dict.fromkeys(found.term for found in self._occurrences))

    def snippet(self) -> Snippet:
        start, end = self._passage()
        opening, closing = "…" * (start > 0), "…" * (end < len(self._text))
        shift = len(opening) - start
        highlights: list[tuple[int, int]] = []
        for found in self._occurrences:
            if found.end > start and found.start < end:
                left, right = max(found.start, start) + shift, min(found.end, end) + shift
                if highlights and left <= highlights[-1][1]:
                    left, earlier_right = highlights.pop()
                    right = max(right, earlier_right)
                highlights.append((left, right))
        return Snippet(opening + self._text[start:end] + closing, tuple(highlights))

    def _passage(self) -> tuple[int, int]:
        text, keyword = self._text, self._richest_start()
        start = max(0, min(keyword - _LEAD_IN, len(text) - SNIPPET_LENGTH))
        end = start + SNIPPET_LENGTH
        if start and (space := text.find(" ", start - 1, start + _LONGEST_WORD)) >= 0:
            start = space + 1
        if end < len(text) and (space := text.rfind(" ", end - _LONGEST_WORD, end + 1)) >= 0:
            end = space
        return start, end

    def _richest_start(self) -> int:
        """The occurrence that is followed closely by most of the different terms, and then by most occurrences."""
        starts = [found.start for found in self._occurrences]

        def richness(index: int) -> tuple[int, int]:
            beyond = bisect_left(starts, starts[index] + SNIPPET_LENGTH - _LEAD_IN - _LONGEST_WORD)
            return len({found.term for found in self._occurrences[index:beyond]}), beyond - index

        return starts[max(range(len(starts)), key=richness)] if starts else 0


def spans_of(text: str, terms: Sequence[Term]) -> list[tuple[int, int]]:
    """The start and end of each occurrence of the terms in a text, which must be `composed`."""
    return [(found.start, found.end) for found in _occurrences(text, terms)] if terms else []


def _occurrences(text: str, terms: Sequence[Term]) -> Iterator[_Occurrence]:
    located = list(located_words(text))
    words = [word for word, _, _ in located]
    present = set(words)
    for term in terms:
        if not present.issuperset(term.words[:-1] if term.prefix else term.words):
            continue
        ends_in_pair = is_ngram(term.words[-1]) and len(term.words[-1]) == 2
        for first in term.starts_in(words):
            # A pair is located at its first character. Its second is where the next word is.
            last = first + len(term.words) - (0 if ends_in_pair else 1)
            yield _Occurrence(located[first].start, located[last].end, term)
