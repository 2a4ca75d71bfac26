"""Finding words in a text, and the form in which the spellings of a name compare equal."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from ontoforum.text.frequency import frequency
from ontoforum.text.tokens import UNSPACED

EVERYDAY = 5.5  # on the Zipf scale: commoner than any first name
# "_" parts words too. Where spaces do not, each character is one.
WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|[{UNSPACED}]", regex.VERSION1)
_ACCENTS = re.compile(r"[\u0300-\u036f]+")


@lru_cache(maxsize=100_000)
def folded(word: str) -> str:
    """
    >>> folded("Möller")
    'moller'
    """
    return folded_text(word)


def folded_text(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))


def key_of(name: str) -> str:
    """
    >>> key_of("Ann_Lee") == key_of("ann lée") == "annlee"
    True
    """
    return "".join(map(folded, WORD.findall(name)))


@lru_cache(maxsize=100_000)
def zipf(word: str, language: str) -> float:
    """How common a word is, or 0 if it is rare. Commands and code are English in any forum."""
    return 0.0 if word.isdecimal() else max(frequency(word.casefold(), it) for it in (language, "en"))


def places_of(word: str, text: str) -> Iterator[int]:
    """Where the text has this as a whole word."""
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        before, here = WORD.match(text, start - 1, start + 1) if start else None, WORD.match(text, start)
        if here and here[0] == word and not (before and before.end() > start):
            yield start


def lines_with(sign: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line in which the sign occurs. A slow pattern need be tried only on those."""
    end = -1
    while end < len(text) and (found := sign.search(text, end + 1)):
        start = text.rfind("\n", 0, found.start()) + 1
        end = end if (end := text.find("\n", found.end())) >= 0 else len(text)
        yield start, end
