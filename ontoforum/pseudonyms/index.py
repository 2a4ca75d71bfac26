"""Finding any of many names in a text, at a cost that does not depend on how many there are."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import regex

from ontoforum.pseudonyms.given_names import GIVEN_NAMES
from ontoforum.pseudonyms.spelling import WORD, folded, key_of, zipf

SHORTEST_PART = 3
SHORTEST_INSIDE = 6  # letters; a shorter name is inside many a word by chance
LONGEST_COMPOUND = 60
MOST_REMEMBERED = 200_000
_PIECE = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\d+")  # of camelCase
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


class Evidence(IntEnum):
    """Why a word is taken for a name, from the weakest reason up."""

    PART = 1  # of a longer name
    SEEN = 2  # in the greeting or sign-off of some other post
    MEMBER = 3
    CUE = 4  # in a greeting, sign-off or path of the post at hand
    LISTED = 5  # by the user
    KEPT = 6  # the user says that it is none


class Name(NamedTuple):
    """A spelling to look for, and the name whose pseudonym replaces it."""

    spelling: str
    bearer: str
    evidence: Evidence


class NameIndex:
    """Names by their keys. Of two with one key, the one with the better evidence is kept."""

    def __init__(self, language: str) -> None:
        self.names: dict[str, Name] = {}
        self.longest: dict[str, int] = {}  # in words, by the first word
        self._language = language
        self._rare_starts: dict[str, set[str]] = {}  # the keys that may be inside a word, by their start
        self._harmless: set[str] = set()  # pieces of text between spaces that have no name

    def add(self, spelling: str, evidence: Evidence, bearer: str | None = None) -> None:
        self._harmless.clear()
        for variant in {spelling, spelling.translate(_UMLAUTS)}:
            words = [folded(word) for word in WORD.findall(variant)]
            key, name = "".join(words), Name(variant, bearer or spelling, evidence)
            if not key:
                continue
            if key not in self.names or _order(name) < _order(self.names[key]):
                self.names[key] = name
            self.longest[words[0]] = max(self.longest.get(words[0], 0), len(words))
            if len(key) >= SHORTEST_INSIDE and not (key.isdecimal() or zipf(key, self._language)):
                self._rare_starts.setdefault(key[:SHORTEST_INSIDE], set()).add(key)

    def suspects(self, text: str) -> set[str]:
        """The words of the text that may start a name, or have one inside."""
        if len(self._harmless) > MOST_REMEMBERED:
            self._harmless.clear()
        found: set[str] = set()
        for piece in set(text.split()) - self._harmless:
            if words := [word for word in WORD.findall(piece) if self._is_suspect(word)]:
                found.update(words)
            else:
                self._harmless.add(piece)
        return found

    def _is_suspect(self, word: str) -> bool:
        return folded(word) in self.longest or folded(word) in self.names or any(self.inside(word))

    def inside(self, word: str) -> Iterator[str]:
        """The keys of the rare names within a longer word, as in "AnnQuorble2" and "aquorble"."""
        plain = folded(word) if len(word) <= LONGEST_COMPOUND else ""
        for at in range(len(plain) - SHORTEST_INSIDE + 1):
            if keys := self._rare_starts.get(plain[at : at + SHORTEST_INSIDE]):
                yield from sorted((key for key in keys if plain.startswith(key, at)), key=lambda it: (-len(it), it))


def pieces_of(word: str) -> list[str]:
    """
    >>> pieces_of("AnnLee2")
    ['Ann', 'Lee', '2']
    """
    return _PIECE.findall(word)


def parts_of(name: str) -> list[str]:
    """The first and last names in a name. A handle has such only if one of them is a known first name.

    >>> parts_of("Marsh, Edwin"), parts_of("ann_quorble"), parts_of("linux_fan")
    (['Marsh', 'Edwin'], ['ann', 'quorble'], [])
    """
    words = WORD.findall(name) if " " in name else pieces_of(name)
    is_spelt_out = " " in name and not regex.search(r"@| at |\w\.\w\w", name)
    if len(words) < 2 or not (is_spelt_out or any(key_of(word) in GIVEN_NAMES for word in words)):
        return []
    return [word for word in words if len(word) >= SHORTEST_PART and word.isalpha()]


def _order(name: Name) -> tuple[int, str]:
    """So that the order in which names were added decides nothing."""
    return -name.evidence, name.bearer
