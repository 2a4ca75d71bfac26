"""How common words are in a language at large, and so how much it says to meet one."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

# Frequencies are on the Zipf scale: log10 of the uses in a billion words. "the" is 7.7, "cold" 5.0, "cough" 4.0.
RARE = 3.0
COMMON = 4.3
FUNCTION_WORD = 6.3
STEEPNESS = 2.6
LIST_NAMES = {"bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}


@cache
def frequencies(language: str, down_to: float = RARE) -> Mapping[str, float]:
    """The Zipf frequency of each word that reaches `down_to`. Empty for a language without a list."""
    import wordfreq  # It takes a tenth of a second, which a crawl without a topic need not pay.

    path = wordfreq.available_languages("small" if down_to >= RARE else "best").get(LIST_NAMES.get(language, language))
    if path is None:
        return {}
    # The list has one band for each hundredth of a step, from 9 downwards.
    bands = wordfreq.read_cBpack(path)[: round((9 - down_to) * 100) + 1]
    return {word: 9 - index / 100 for index, band in enumerate(bands) for word in band}


def frequency(word: str, language: str) -> float:
    """A folded word's Zipf frequency, or 0 if it is rare. Without a list, length stands in: common words are short."""
    if word.isdecimal():
        return 7.0 - 0.7 * min(len(word), 5)
    known = frequencies(language)
    return known.get(word, 0.0) if known else max(0.0, 6.2 - 0.4 * len(word))


def phrase_frequency(words: Sequence[float]) -> float:
    """A phrase is rarer than its rarest word, though by less than chance would have it. "my car" is just "car"."""
    rarest, *others = sorted(words)
    return rarest - sum(min(1.2, 0.6 + 0.6 * (FUNCTION_WORD - other)) for other in others if other < FUNCTION_WORD)


def specificity(zipf: float) -> float:
    """How much a word this frequent tells: about 1 for "pyrexia", 0.7 "cough", 0.15 "cold" and 0.05 "change"."""
    return 1 / (1 + math.exp(STEEPNESS * (zipf - COMMON)))
