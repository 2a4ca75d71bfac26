"""The other forms of a word, for an index that holds words as they were written."""

from bisect import bisect_left
from functools import cache

from ontoforum.text.frequency import COMMON, FUNCTION_WORD, frequencies, frequency
from ontoforum.text.tokens import IRREGULAR_PLURALS, STEMMERS, Memo, stemmer_for

MOST_FORMS = 8
SHORTEST_INFLECTED = 3
# For words too rare to be listed. The stemmer says which of them the language has.
PLURAL_ENDINGS = ("s", "es", "en", "n", "e", "er")
ENGLISH_ENDINGS = (("", "s"), ("y", "ies"), ("a", "ae"), *((end, f"{end}es") for end in ("s", "x", "ch", "sh", "o")))
ENGLISH_IRREGULARS = IRREGULAR_PLURALS | {singular: plural for plural, singular in IRREGULAR_PLURALS.items()}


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
