"""The other forms in which a term is written: inflected, spelt as in running text, or inside a compound."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache

from ontoforum.text.frequency import COMMON, FUNCTION_WORD, frequencies, frequency
from ontoforum.text.tokens import IRREGULAR_PLURALS, STEMMERS, Memo, stemmer_for, without_accents

MOST_FORMS = 8
SHORTEST_INFLECTED = 3
# For words too rare to be listed. The stemmer says which of them the language has.
PLURAL_ENDINGS = ("s", "es", "en", "n", "e", "er")
ENGLISH_ENDINGS = (("", "s"), ("y", "ies"), ("a", "ae"), *((end, f"{end}es") for end in ("s", "x", "ch", "sh", "o")))
ENGLISH_IRREGULARS = IRREGULAR_PLURALS | {singular: plural for plural, singular in IRREGULAR_PLURALS.items()}
PLAIN = re.compile(r"(?![Tt]he [A-Z])[A-Za-z ]+")
QUALIFIER = re.compile(r"(?:^|\s+)[(\[]([^()\[\]]*)[)\]](?=\s|$)|（([^（）]*)）")
CATALOGUE_WORDS = re.compile(r"^[Tt]he (?=[A-Z])|,? (?:NOS|NEC|unspecified)$")
INVERTED = re.compile(r"([^,]+), ([^, ]+(?: [^, ]+)?)")
LETTERS_THEN_DIGITS = re.compile(r"([^\W\d]{3,})(\d+)")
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


def other_forms(word: str, language: str) -> list[str]:
    """For a word in lower case: its plural or singular in English, and elsewhere the usual words with its stem."""
    if len(word) < SHORTEST_INFLECTED or not word.isalpha() or language not in STEMMERS:
        return []
    if STEMMERS[language] == "english":
        return _english_forms(word) if word.isascii() else []
    stems = _stems(language)
    listed, start = _listed(language), word[: max(SHORTEST_INFLECTED, len(word) - 3)]
    similar = listed[bisect_left(listed, start) : bisect_left(listed, start + "\uffff")]
    similar.sort(key=lambda form: -frequency(form, language))
    candidates = dict.fromkeys([*similar, *(word + ending for ending in PLURAL_ENDINGS)])
    # A far commoner word with the same stem is another word: Leben is not Leber.
    ceiling = min(max(frequency(word, language) + 1, COMMON), FUNCTION_WORD)
    forms = [form for form in candidates if stems[form] == stems[word] and frequency(form, language) < ceiling]
    return [form for form in forms if form != word][:MOST_FORMS]


def _english_forms(word: str) -> list[str]:
    if word in ENGLISH_IRREGULARS:
        return [ENGLISH_IRREGULARS[word]]
    stems = _stems("en")
    singulars = [word.removesuffix(plural) + singular for singular, plural in ENGLISH_ENDINGS if word.endswith(plural)]
    singulars = [form for form in singulars if stems[form] == stems[word] and len(form) >= SHORTEST_INFLECTED]
    if singulars:
        return [max(singulars, key=lambda form: frequency(form, "en"))]
    plurals = [
        word.removesuffix(singular) + plural
        for singular, plural in reversed(ENGLISH_ENDINGS)
        if word.endswith(singular)
    ]
    plurals = [form for form in plurals if stems[form] == stems[word]]
    return plurals if word.endswith(("a", "o", "ey", "ay", "oy", "ach")) else plurals[:1]


@cache
def _stems(language: str) -> Memo[str, str]:
    return stemmer_for(language)


@cache
def _listed(language: str) -> list[str]:
    return sorted(frequencies(language))


def spellings(term: str) -> dict[str, bool]:
    """Each spelling, and whether it lost a qualifier that told its meaning, as "Mercury (planet)" does."""
    if PLAIN.fullmatch(term):
        return {term: False}
    bare = CATALOGUE_WORDS.sub("", QUALIFIER.sub("", term).strip()) or term
    notes = [found[1] or found[2] or "" for found in QUALIFIER.finditer(term)]
    acronyms = [note for note in notes if _abbreviates(note, bare)]
    # SNOMED CT puts a class of meaning after every name, ambiguous or not.
    is_ambiguous = " " not in bare and any(
        note not in (*acronyms, "disorder", "finding") and not note.isdecimal() for note in notes
    )
    forms = [bare]
    if inverted := INVERTED.fullmatch(bare):
        forms.append(f"{inverted[2]} {inverted[1]}")
    if bare.count("-") == 1:
        forms.append(bare.replace("-", ""))
    if numbered := LETTERS_THEN_DIGITS.fullmatch(bare):
        forms.append(f"{numbered[1]} {numbered[2]}")
    # A bracket in mid-term is part of the wording; one at either end would only draw in a neighbouring word.
    whole = [term] if notes and term[0] not in "([" and term[-1] not in ")]）" else []
    return dict.fromkeys(forms, is_ambiguous) | dict.fromkeys([*acronyms, *whole], False)


def _abbreviates(note: str, term: str) -> bool:
    capitals = sum(map(str.isupper, note))
    return " " not in note and capitals >= 3 and without_accents(term[0]).lower() in note.lower()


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
