"""Find terms inside the closed compounds of German and its like: "Kopfschmerz" in "Kopfschmerztabletten"."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from ontoforum.text.frequency import frequencies

# What may stand between two parts, as the s of "Erkältungsbad" does.
LINKING_LETTERS = {
    "de": ("s", "es", "n", "en", "e", "er"),
    "nl": ("s", "en", "e"),
    "sv": ("s",),
    "da": ("s", "e"),
    "nb": ("s", "e"),
    "fi": ("n",),
}
# Word lists have these as words, but "herzlich" is not about the heart, nor "vertreten" about anything in it.
AFFIX = re.compile(
    "bar|chen|ent|erei|haft|heit|ieren|iert|isch|keit|lein|lich(e[mnrs]?)?|los|nis|sam|schaft|tion|ung|ver|zer"
    "|ein|aus|auf|vor|mit|bei|nach|de[mnrs]|die|das|[gtsr]e[nr]|ern|est|sten?|baar|heid|ing|lijk|loos|het|lig|ning"
)
NOUN_ENDING = re.compile(".?ung(en|s)?")  # There is no "Lunge" in "Einstellungen".
SHORTEST_COMPOUND, LONGEST_COMPOUND = 6, 48
# Any three letters are some rare word, so the shorter a part is, the commoner it must be.
NEEDED_FREQUENCY = {3: 3.8, 4: 3.0}
LEAST_FREQUENCY = 2.0


def terms_in_compound(word: str, language: str, is_term: Callable[[str], bool]) -> tuple[str, ...]:
    """The parts of a folded word that are terms, provided that all its other parts are words."""
    if not SHORTEST_COMPOUND <= len(word) <= LONGEST_COMPOUND or not word.isalpha():
        return ()
    known = frequencies(language, LEAST_FREQUENCY)
    # The parts of a real compound are commoner than the whole, unlike the "Tran" of "Transport".
    floor = max(LEAST_FREQUENCY, known.get(word, 0) - 0.3)

    def is_word(part: str) -> bool:
        return len(part) > 2 and known.get(part, 0) >= max(floor, NEEDED_FREQUENCY.get(len(part), 0))

    @cache
    def best_from(start: int) -> tuple[str, ...] | None:
        """The terms of the split of the word's rest that has most letters in terms; None if it cannot be split."""
        if start == len(word):
            return ()
        splits = []
        for end in range(len(word) - (start == 0), start + 1, -1):
            part = word[start:end]
            if AFFIX.fullmatch(part) or (start and NOUN_ENDING.fullmatch(part)) or (len(part) == 2 and part.isascii()):
                continue
            forms = [part, *_before_linking(part, language)] if end < len(word) else [part]
            term = next(filter(is_term, forms), "")
            if (term or any(map(is_word, forms))) and (rest := best_from(end)) is not None:
                splits.append((term, *rest) if term else rest)
        return max(splits, key=lambda terms: (sum(map(len, terms)), -len(terms)), default=None)

    return best_from(0) or ()


def _before_linking(part: str, language: str) -> list[str]:
    """The words that a part may stand for: without a linking letter, or with the e that "Bremsbelag" drops."""
    shortened = [part.removesuffix(letters) for letters in LINKING_LETTERS[language] if part.endswith(letters)]
    return [word for word in shortened if len(word) > 3] + ([part + "e"] if len(part) > 3 else [])
