"""How far a text leans towards a topic by its meaning, whether or not it uses the topic's terms."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ontoforum.ontology.model import Concept, ConceptList
from ontoforum.text.frequency import frequencies
from ontoforum.topics.matcher import Matcher
from ontoforum.topics.matches import Leaning, Matches
from ontoforum.topics.terms import TermTable

Vector = NDArray[np.float32]
Item = TypeVar("Item")

# Enough for a steady mean, in a few seconds however large the topic.
SAMPLE_SIZE = 500
ORDINARY_WORDS = (3.3, 4.6)  # on the Zipf scale: about as common as labels
WORDS_READ = 100  # about as many as an encoder takes in
TEXTS_REMEMBERED = 4096  # a title comes up in its listing and on each of its pages


class Encoder(Protocol):
    """Turns a text into a sentence embedding."""

    fingerprint: str
    language: str | None  # the only one that it understands, if that is known

    def encode(self, text: str) -> Vector: ...


def direction_of(concepts: Sequence[Concept], language: str, encoder: Encoder) -> list[float]:
    """From the mean of ordinary words to the mean of the topic's labels, so that unrelated text lies near 0."""
    rarest, commonest = ORDINARY_WORDS
    known = frequencies(language) or frequencies("en")
    ordinary = [word for word, zipf in known.items() if rarest < zipf < commonest and word.isalpha()]
    topical = np.mean([encoder.encode(concept.label) for concept in _sample(concepts)], axis=0)
    difference = topical - np.mean([encoder.encode(word) for word in _sample(ordinary)], axis=0)
    return list(map(float, difference / np.linalg.norm(difference)))


def _sample(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: len(items) // SAMPLE_SIZE + 1]


class MeaningMatcher(Matcher):
    """A matcher that also measures how far each text's embedding leans towards the topic."""

    def __init__(self, table: TermTable, concepts: ConceptList, encoder: Encoder, direction: list[float]) -> None:
        super().__init__(table, concepts)
        axis = np.array(direction, np.float32)
        self._cosine = lru_cache(TEXTS_REMEMBERED)(lambda text: float(encoder.encode(text) @ axis))

    def match(self, text: str) -> Matches:
        matches = super().match(text)
        read = min(matches.words, WORDS_READ)
        return replace(matches, leaning=Leaning(read, read * self._cosine(text))) if read else matches
