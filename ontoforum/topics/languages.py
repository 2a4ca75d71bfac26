"""Which languages a topic's terms are in, and which of them to look for in a forum."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ontoforum.ontology.model import Concept
from ontoforum.text.frequency import frequencies
from ontoforum.text.tokens import fold, is_unspaced, primary_language, tokenize

USUAL_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "zh", "ja")
SAMPLE_SIZE = 1000
# A few brand names say nothing about a language.
WORDS_TO_JUDGE_BY = 8


@dataclass(frozen=True, slots=True)
class Coverage:
    """How well a topic speaks one language."""

    language: str
    share: float  # of the concepts that have a term in it
    main_language: str  # the one in which most concepts have a term

    @property
    def is_poor(self) -> bool:
        return self.share < 0.5 and self.main_language != self.language

    def warning(self) -> str | None:
        if not self.is_poor:
            return None
        how_many = f"Only {max(self.share, 0.01):.0%} of the topic's concepts have" if self.share else ""
        return (
            f"The forum's language is '{self.language}', but the topic's terms are mostly in '{self.main_language}'. "
            f"{how_many or 'Hardly any concept has'} a term in '{self.language}', so relevant threads will be missed. "
            "Add translations with a lexicon, or use an ontology in the forum's language."
        )


def coverage_of(concepts: Sequence[Concept], language: str) -> Coverage:
    """With `language` empty, that of the topic's main language."""
    sample = concepts[:: len(concepts) // SAMPLE_SIZE + 1]
    untagged = [name.text for concept in sample for name in concept.names if not primary_language(name.language)]
    untagged_language = _guess_language(untagged, language or "en")
    counts: Counter[str] = Counter()
    for concept in sample:
        counts.update({primary_language(name.language) or untagged_language for name in concept.names})
    main = max(sorted(counts), key=lambda tag: (counts[tag], tag == language, tag == "en"), default="en")
    return Coverage(language or main, counts[language or main] / max(len(sample), 1), main)


def _guess_language(terms: list[str], expected: str) -> str:
    """The expected language, unless another knows clearly more of the words."""
    words = {fold(token) for term in terms for token in tokenize(term) if len(token) > 3 or is_unspaced(token)}
    words = {word for word in words if not re.search(r"\d", word)}
    if len(words) < WORDS_TO_JUDGE_BY:
        return expected

    def familiarity(language: str) -> float:
        known = frequencies(language)
        return sum(known[word] - 2.5 for word in words if word in known) / len(words)

    own = familiarity(expected)
    if own > 1:
        return expected
    best = max(USUAL_LANGUAGES, key=familiarity)
    # Where the expected language has no word list, the other must convince on its own.
    return best if familiarity(best) > max(1.4 * own, 0.15 if frequencies(expected) else 0.5) else expected
