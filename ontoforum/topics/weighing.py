"""Whether words with a term's stems really are that term, and how much they then weigh."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from ontoforum.topics.frequency import COMMON, FUNCTION_WORD, RARE, frequency, phrase_frequency, specificity
from ontoforum.topics.term_table import DOUBTFUL, EVERY_CONCEPT, EXCLUDED, Entry
from ontoforum.topics.words import fold, is_unspaced, tokenize, without_ending

LONGEST_ACRONYM = 5
DOUBTFUL_SHARE = 0.5
# The shorter a word, the more other things it stands for, however rare it is.
SHARE_BY_LETTERS = {1: 0.05, 2: 0.25, 3: 0.6}
ENGLISH_VERB_ENDING = re.compile(r"(?:(?<=(.))\1)?(?:ing|ed|es|e|s)?$")


def weigh(entries: Sequence[Entry], tokens: Sequence[str], language: str) -> dict[int, float] | None:
    """The weight for each concept that the tokens mention. None if they are no term; empty if they are excluded."""
    found = _words(tokens)
    vetoes = {entry.concept for entry in entries if entry.standing == EXCLUDED and _excludes(entry, found)}
    allowed = [entry for entry in entries if entry.standing != EXCLUDED and not vetoes & {entry.concept, EVERY_CONCEPT}]
    weighed = [(entry, weight) for entry in allowed if (weight := _weight(entry, found, language))]
    if not weighed:
        return {} if vetoes else None
    # "orbit" is the concept Orbits rather than Orbiters, though their stems are the same.
    closest = [(entry, weight) for entry, weight in weighed if _is_written_alike(entry, found)] or weighed
    weights = {entry.concept: weight for entry, weight in sorted(closest, key=lambda pair: pair[1])}
    # A term that names several concepts is still one mention, which they share.
    share = max(weights.values()) / sum(weights.values())
    return {concept: weight * share for concept, weight in weights.items()}


def _words(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token[0].isalnum()]


def _excludes(entry: Entry, found: list[str]) -> bool:
    """Excluding "tired" must leave "tire" alone."""
    return len(found) > 1 or _is_written_alike(entry, found)


def _is_written_alike(entry: Entry, found: list[str]) -> bool:
    return _differ_in_number_only(" ".join(map(fold, _words(tokenize(entry.spelling)))), " ".join(map(fold, found)))


def _weight(entry: Entry, found: list[str], language: str) -> float:
    written = _words(tokenize(entry.spelling))
    if all(map(is_unspaced, found)):
        zipf = _unspaced_frequency("".join(map(fold, found)), language)
        share = 0.5 if len(found) == 1 else 1.0
    else:
        if not _is_same_term(written, found, language):
            return 0
        # The commoner of the two forms counts: "shakes" is fairly specific, but the "shake" that it finds is not.
        zipf = max(phrase_frequency([frequency(fold(word), language) for word in form]) for form in (written, found))
        share = _share_by_length(written, zipf)
    if entry.foreign_language:
        at_home = phrase_frequency([frequency(fold(word), entry.foreign_language) for word in written])
        if len(found) == 1 and zipf > max(COMMON, at_home + 0.5):
            return 0  # A false friend, such as the German "Gift" in an English forum.
        zipf = max(zipf, at_home)
    return specificity(zipf) * share * (DOUBTFUL_SHARE if entry.standing == DOUBTFUL else 1)


def _share_by_length(written: list[str], zipf: float) -> float:
    """A short word that is in general use, such as "flu", has one meaning. An obscure one has many."""
    letters = sum(map(len, written))
    if not any(map(str.isalpha, "".join(written))):
        return SHARE_BY_LETTERS[1]
    return (
        1.0 if letters == 3 and zipf > RARE + 0.5 and not _is_acronym(written[0]) else SHARE_BY_LETTERS.get(letters, 1)
    )


def _unspaced_frequency(word: str, language: str) -> float:
    known = frequency(word, language) if language in ("zh", "ja", "ko") else 0
    return known or {1: 5.0, 2: 3.5}.get(len(word), 0.0)


def _is_same_term(written: list[str], found: list[str], language: str) -> bool:
    term, word = written[0], found[0]
    if len(written) > 1:
        # "A stars" and "Be stars" are not "a star" and "be stars".
        is_letter = len(written) == 2 and len(term) <= 2 and term[0].isupper()
        if is_letter and frequency(fold(term), language) > 5 and frequency(fold(written[1]), language) > COMMON:
            return word[0].isupper()
        return True
    if _is_acronym(term):
        if _as_written(word) == _as_written(term):
            return True
        # People do write "uti" and "jwst", which can be nothing else; "whim" and "aids" can.
        return fold(word) == fold(term) and len(term) > 2 and frequency(fold(term), language) < RARE
    return _is_form_of(fold(term), fold(word), language)


def _is_acronym(word: str) -> bool:
    word = without_ending(word)
    return len(word) <= LONGEST_ACRONYM and (word.isupper() or sum(map(str.isupper, word[1:])) > 0) and word.isalpha()


def _as_written(word: str) -> str:
    return unicodedata.normalize("NFKC", without_ending(word))


def _is_form_of(term: str, word: str, language: str) -> bool:
    """A stemmer also joins words that have gone their own ways: engine and engineer, tire and tired."""
    if term == word:
        return True
    zipf = frequency(word, language)
    if zipf >= FUNCTION_WORD:
        return False
    if language != "en" or zipf < COMMON or _differ_in_number_only(term, word):
        return True
    is_inflection = ENGLISH_VERB_ENDING.sub("", term, 1) == ENGLISH_VERB_ENDING.sub("", word, 1)
    return is_inflection and zipf < frequency(term, language) + 0.4


def _differ_in_number_only(one: str, other: str) -> bool:
    singular, plural = sorted((one, other), key=len)
    return plural in (singular, singular + "s", singular + "es", singular.removesuffix("y") + "ies")
