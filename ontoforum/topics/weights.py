"""Whether words with a term's stems really are that term, and how much they then weigh."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ontoforum.text.frequency import COMMON, FUNCTION_WORD, RARE, frequency, phrase_frequency, specificity
from ontoforum.text.tokens import IRREGULAR_PLURALS, fold, is_unspaced, tokenize, without_ending
from ontoforum.topics.matches import Standing
from ontoforum.topics.terms import CHOSEN, DOUBTFUL, EVERY_CONCEPT, EXCLUDED, TermEntry

LONGEST_ACRONYM = 5
DOUBTFUL_SHARE = 0.5
DERIVED_SHARE = 0.4
# The shorter an obscure word, the more other things it stands for.
SHARE_BY_LETTERS = {1: 0.05, 2: 0.25, 3: 0.6}
# A form that is this much commoner than the term (two and a half times) mostly means something else.
MUCH_COMMONER = 0.4
EVERYDAY = 5.0
ENGLISH_INFLECTION = re.compile(r"(?:(?<=(.))\1)?(?:ing|ied|ies|ed|es|ae|[aesy])?$")


class _Phrase(NamedTuple):
    words: list[str]
    folded: str
    zipf: float


def weigh(entries: Sequence[TermEntry], tokens: Sequence[str], language: str) -> dict[int, float] | None:
    """The weight for each concept that the tokens mention. None if they are no term; empty if they are excluded."""
    written = " ".join(tokens)
    found = _word(written, language) if len(tokens) == 1 else _phrase(tokens, language)
    vetoes = set()
    weighed = []
    for entry in entries:
        term = found if entry.spelling == written else _spelt(entry.spelling, language)
        is_alike = term is found or _differ_in_number_only(term.folded, found.folded)
        if entry.standing == EXCLUDED:
            if is_alike or len(found.words) > 1:  # Excluding "tired" must leave "tire" alone.
                vetoes.add(entry.concept)
        elif weight := _weight(entry, term, found, language):
            weighed.append((is_alike, weight, entry.concept))
    if vetoes:
        weighed = [option for option in weighed if not vetoes & {option[2], EVERY_CONCEPT}]
    if not weighed:
        return {} if vetoes else None
    if len(weighed) == 1:
        return {weighed[0][2]: weighed[0][1]}
    # "orbit" is the concept Orbits rather than Orbiters, though their stems are the same.
    weighed.sort()
    any_alike, top_weight, _ = weighed[-1]
    weights = {concept: weight for is_alike, weight, concept in weighed if is_alike == any_alike}
    # A term that names several concepts is still one mention, which they share.
    share = top_weight / sum(weights.values())
    return {concept: weight * share for concept, weight in weights.items()}


def standing_of(concept: int, entries: Sequence[TermEntry], tokens: Sequence[str], language: str) -> Standing:
    own = [entry for entry in entries if entry.concept == concept]
    if any(entry.standing == CHOSEN for entry in own):
        return Standing.OWN
    if len(tokens) > 1 and not all(map(is_unspaced, tokens)):
        return Standing.SPECIFIC
    is_spelt_out = len(tokens[0]) > 2 and is_acronym(tokens[0]) and any(is_acronym(it.spelling) for it in own)
    return Standing.EVERYDAY if _phrase(tokens, language).zipf >= RARE and not is_spelt_out else Standing.SPECIFIC


def _spelt(spelling: str, language: str) -> _Phrase:
    return _word(spelling, language) if _is_plain(spelling) else _phrase(tokenize(spelling), language)


def _word(token: str, language: str) -> _Phrase:
    """Most terms that a crawl meets are one plain word, and weighing them is most of its first pages' matching."""
    return _Phrase([token], token, frequency(token, language)) if _is_plain(token) else _phrase([token], language)


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isalpha() and text.islower()


def _phrase(tokens: Sequence[str], language: str) -> _Phrase:
    words = [token for token in tokens if token[0].isalnum()]
    folded = list(map(fold, words))
    if all(map(is_unspaced, words)):
        listed = frequency("".join(folded), language) if language in ("zh", "ja", "ko") else 0
        zipf = listed or {1: 5.0, 2: 3.5}.get(len(words), 0.0)
    else:
        zipf = phrase_frequency([frequency(word, language) for word in folded])
    return _Phrase(words, " ".join(folded), zipf)


def _weight(entry: TermEntry, term: _Phrase, found: _Phrase, language: str) -> float:
    # The commoner of the two forms counts: "shakes" is fairly specific, but the "shake" that it finds is not.
    zipf = max(term.zipf, found.zipf)
    if entry.foreign_language:
        at_home = _phrase(term.words, entry.foreign_language).zipf
        if len(found.words) == 1 and zipf > max(COMMON, at_home + MUCH_COMMONER):
            return 0  # A false friend, such as the German "Gift" in an English forum.
        zipf = max(zipf, at_home)
    # A word that the user typed is a term by intent, however short or common.
    weight = 1.0 if entry.standing == CHOSEN else specificity(zipf) * _share_by_length(term)
    return weight * _likeness(term, found, language) * (DOUBTFUL_SHARE if entry.standing == DOUBTFUL else 1)


def _share_by_length(term: _Phrase) -> float:
    word = term.words[0]
    if len(word) not in SHARE_BY_LETTERS and word.isascii() and word.isalpha():
        return 1
    if is_unspaced(word):
        return DOUBTFUL_SHARE if len(term.words) == 1 else 1  # One character is part of many longer words.
    if not any(map(str.isalpha, term.folded)):
        return SHARE_BY_LETTERS[1]
    letters = sum(map(len, term.words))
    is_short_word_in_general_use = letters == 3 and term.zipf > RARE + 0.5 and not is_acronym(word)
    return 1 if is_short_word_in_general_use else SHARE_BY_LETTERS.get(letters, 1)


def _likeness(term: _Phrase, found: _Phrase, language: str) -> float:
    """1 if what was found is the term, 0 if it is another word, and between for a word derived from it."""
    if term is found:
        return 1
    written, word = term.words[0], found.words[0]
    if len(term.words) > 1:
        # "A stars" and "Be stars" are not "a star" and "be stars".
        is_letter = len(term.words) == 2 and len(written) <= 2 and written[0].isupper()
        needs_capital = is_letter and frequency(fold(written), language) > 5 and term.zipf > COMMON - 0.5
        return not needs_capital or word[0].isupper()
    if is_acronym(written):
        # People do write "uti" and "jwst", which can be nothing else; "whim" and "aids" can.
        is_unmistakable = term.folded == found.folded and len(written) > 2 and term.zipf < RARE
        return is_unmistakable or _as_written(word) == _as_written(written)
    if term.folded == found.folded:
        return 1
    if found.zipf >= FUNCTION_WORD:
        return 0
    if language == "en":
        return _english_likeness(term, found)
    if found.folded.startswith(term.folded):
        return 1
    if language == "de" and term.folded.endswith("er"):
        # Only a plural can drop that ending: "Räder" is "Rad", but "Leber" is not "Leben".
        return len(found.folded) <= len(term.folded) - 2 or found.folded[-2:] in ("er", "rn", "rs")
    return found.zipf < max(term.zipf + 2 * MUCH_COMMONER, EVERYDAY)


def _english_likeness(term: _Phrase, found: _Phrase) -> float:
    """The English stemmer also joins words that have gone their own ways: engine and engineer, tire and tired."""
    if _differ_in_number_only(term.folded, found.folded):
        return 1
    is_much_commoner = found.zipf > max(term.zipf, RARE) + MUCH_COMMONER
    if ENGLISH_INFLECTION.sub("", term.folded, 1) == ENGLISH_INFLECTION.sub("", found.folded, 1):
        return not (is_much_commoner and found.zipf >= COMMON)
    return 0 if is_much_commoner or found.zipf >= COMMON or term.folded.endswith("itis") else DERIVED_SHARE


def is_acronym(word: str) -> bool:
    if word.islower():
        return False
    word = without_ending(word)
    return len(word) <= LONGEST_ACRONYM and word.isalpha() and (word.isupper() or any(map(str.isupper, word[1:])))


def _as_written(word: str) -> str:
    return unicodedata.normalize("NFKC", without_ending(word))


def _differ_in_number_only(one: str, other: str) -> bool:
    singular, plural = (one, other) if len(one) <= len(other) else (other, one)
    endings = (singular, singular + "s", singular + "es", singular.removesuffix("y") + "ies")
    return plural in endings or IRREGULAR_PLURALS.get(one) == other or IRREGULAR_PLURALS.get(other) == one
