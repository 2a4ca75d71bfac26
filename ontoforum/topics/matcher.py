"""Find all of a topic's terms in a text at once, at a cost that hardly depends on how many there are."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress, count, pairwise
from operator import or_
from typing import NamedTuple

from ontoforum.ontology.model import ConceptList
from ontoforum.text.frequency import COMMON, frequency
from ontoforum.text.tokens import BREAK, TOKEN, Memo, fold, is_unspaced, joined, stemmer_for, tokenize
from ontoforum.text.variants import LINKING_LETTERS, terms_in_compound
from ontoforum.topics.matches import Matches, Tally
from ontoforum.topics.terms import TermTable
from ontoforum.topics.weights import standing_of, weigh

# The concepts that some tokens mention, each by its IRI. None is no term, and an empty tuple an excluded one.
Meaning = tuple[tuple[str, Tally], ...]

KATAKANA = re.compile("[ァ-ヺーｦ-ﾝ]")
SHORT_KATAKANA_WORD = 3
CHARACTERS_IN_AN_UNSPACED_WORD = 2


class TermHit(NamedTuple):
    """`text[start:end]` mentions the concept. Hits come in order, and overlap only by having the same span."""

    start: int
    end: int
    iri: str
    label: str
    weight: float


class Matcher:
    """Finds and weighs the mentions of a topic's concepts in texts of one language."""

    def __init__(self, table: TermTable, concepts: ConceptList) -> None:
        self.language = table.language
        self._table = table
        self._concepts = concepts
        self._stems = stemmer_for(table.language)
        self._phrase_meanings = Memo(self._meaning_of)
        self._word_meanings = Memo(self._meaning_of_word)
        self._is_candidate: Memo[str, bool] = Memo(lambda token: bool(self._word_meanings[token]))
        self._is_unspaced = Memo(is_unspaced)

    def match(self, text: str) -> Matches:
        tokens = tokenize(text)
        stems = list(map(self._stems.__getitem__, tokens))
        tallies: dict[str, Tally] = {}
        for meaning, times in Counter(meaning for _, _, meaning in self._scan(tokens, stems)).items():
            for iri, once in meaning:
                tally = once if times == 1 else once._replace(mentions=times, total_weight=times * once.top_weight)
                tallies[iri] = tallies[iri].joined(tally) if iri in tallies else tally
        words = len(stems) - stems.count(BREAK)
        if not text.isascii():
            characters = sum(map(self._is_unspaced.__getitem__, tokens))
            words -= characters - math.ceil(characters / CHARACTERS_IN_AN_UNSPACED_WORD)
        return Matches(words, tallies)

    def hits(self, text: str) -> list[TermHit]:
        """Each mention with its place in the text. A term inside a compound has the place of the whole word."""
        found = list(TOKEN.finditer(text))
        tokens = [token[0] for token in found]
        return [
            TermHit(found[first].start(), found[end - 1].end(), iri, tally.label, tally.top_weight)
            for first, end, meaning in self._scan(tokens, [self._stems[token] for token in tokens])
            for iri, tally in meaning
        ]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The stretches to highlight: in order, and not overlapping."""
        return list(dict.fromkeys((hit.start, hit.end) for hit in self.hits(text)))

    def _scan(self, tokens: list[str], stems: list[str]) -> Iterator[tuple[int, int, Meaning]]:
        """From left to right, the longest term at each place: "yellow fever" is not also "fever"."""
        # Every word and every pair of words is looked up once, in C. Python sees only the places that pass.
        starts_phrase = [*map(self._table.packed.__contains__, map(" ".join, pairwise(stems))), False]
        is_term = map(self._is_candidate.__getitem__, tokens)
        covered = 0
        for first in compress(count(), map(or_, is_term, starts_phrase)):
            if first < covered:
                continue
            end, meaning = self._longest_phrase(tokens, stems, first) if starts_phrase[first] else (0, None)
            if meaning is None:
                token = tokens[first]
                end, meaning = first + 1, self._word_meanings[token]
                if meaning is None or (token.isupper() and self._is_shouted(tokens, first)):
                    continue
            covered = end
            yield first, end, meaning

    def _longest_phrase(self, tokens: list[str], stems: list[str], first: int) -> tuple[int, Meaning | None]:
        longest: tuple[int, Meaning | None] = (0, None)
        key = stems[first]
        for last in range(first + 1, len(stems)):
            key = f"{key} {stems[last]}"
            entries = self._table.packed.get(key)
            if entries is None:
                break
            if entries and not _is_inside_katakana_word(tokens, first, last):
                meaning = self._phrase_meanings[tuple(tokens[first : last + 1])]
                if meaning is not None:
                    longest = last + 1, meaning
        return longest

    def _meaning_of(self, tokens: tuple[str, ...]) -> Meaning | None:
        entries = self._table.entries(" ".join(map(self._stems.__getitem__, tokens)))
        weights = weigh(entries, tokens, self.language) if entries else None
        if weights is None:
            return None
        iris, label = self._concepts.iris, self._concepts.ontology.label
        words = (joined(tokens),)
        standings = {at: standing_of(at, entries, tokens, self.language) for at in weights}
        return tuple((iris[at], Tally(label(iris[at]), 1, it, it, words, standings[at])) for at, it in weights.items())

    def _meaning_of_word(self, token: str) -> Meaning | None:
        meaning = self._meaning_of((token,)) if self._stems[token] in self._table.packed else None
        if meaning is None and self.language in LINKING_LETTERS:
            parts = terms_in_compound(fold(token), self.language, self._is_term)
            found = (pair for part in parts for pair in self._meaning_of((part,)) or ())
            return tuple((iri, tally._replace(words=(token,))) for iri, tally in found) or None
        return meaning

    def _is_term(self, part: str) -> bool:
        return self._stems.function(part) in self._table.packed and self._meaning_of((part,)) is not None

    def _is_shouted(self, tokens: list[str], at: int) -> bool:
        """Whether an ordinary word passes for an acronym only because ALL AROUND IT is in capitals."""
        token = tokens[at]
        neighbours = [word for word in tokens[max(at - 1, 0) : at] + tokens[at + 1 : at + 2] if word[0].isalpha()]
        return (
            any(len(word) > 1 for word in neighbours)
            and all(map(str.isupper, neighbours))
            and frequency(fold(token), self.language) >= COMMON
            and self._word_meanings[token.lower()] is None
        )


def _is_inside_katakana_word(tokens: list[str], first: int, last: int) -> bool:
    """Long loan words form compounds, but a short one turns up by chance: ガン (cancer) in ガンダム (Gundam)."""
    if last - first >= SHORT_KATAKANA_WORD or not KATAKANA.match(tokens[first]):
        return False
    neighbours = tokens[max(first - 1, 0) : first] + tokens[last + 1 : last + 2]
    return KATAKANA.match(tokens[last]) is not None and any(map(KATAKANA.match, neighbours))
