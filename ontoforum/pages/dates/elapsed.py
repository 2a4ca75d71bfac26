"""Read "3 days ago" and its like in a matched form."""

from itertools import pairwise, product
from math import prod

from ontoforum.pages.dates.lexicon import Languages, Senses, runs_together
from ontoforum.pages.dates.phrase import NotADate, Phrase, languages_of
from ontoforum.pages.dates.values import Elapsed, Reading

UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
MOST_MEANINGS = 32
Amount = tuple[int, str]


def read_now(phrase: Phrase) -> list[Reading]:
    if "plain" in phrase.entry("now").senses["NOW"]:
        # "Now" says when something was posted only where it stands alone.
        if phrase.other_letters():
            raise NotADate
        phrase.weak = True
    phrase.weak |= phrase.is_in_sentence()
    return [Reading(Elapsed(((0, "minute"),)))]


def read_elapsed(phrase: Phrase) -> list[Reading]:
    if word := phrase.get("unit_ago"):
        count = phrase.tokens.entries[phrase.first].numbers[0]
        return [Reading(Elapsed(((count, unit),))) for unit in word.senses["UNIT_AGO"]]
    markers = _markers(phrase)
    if not markers:
        _check_bare_amount(phrase)
    choices = _amounts(phrase)
    if len(choices) > len(UNITS) or prod(map(len, choices)) > MOST_MEANINGS:
        raise NotADate
    readings = []
    for choice in product(*choices):
        amounts = tuple(amount for amount, _ in choice)
        languages = frozenset.intersection(*(languages for _, languages in choice))
        shared = languages.intersection(*markers)
        # Half-translated themes write "2 Wochen ago".
        if not shared and markers and all("en" in marker for marker in markers) and _has_long_unit(phrase):
            shared = languages
        if shared and all(UNITS.index(a[1]) < UNITS.index(b[1]) for a, b in pairwise(amounts)):
            readings.append(Reading(Elapsed(amounts), None, shared))
    # Themes in every language borrow the English "3d" and "5m".
    return [reading for reading in readings if "en" in reading.languages] or readings


def _markers(phrase: Phrase) -> list[Languages]:
    markers = []
    if before := phrase.get("before"):
        markers.append(languages_of(before.senses["AGO_OPENER" if "after" in phrase.places else "AGO_BEFORE"]))
    if after := phrase.get("after"):
        markers.append(languages_of(after.senses["AGO_AFTER"]))
    return markers


def _amounts(phrase: Phrase) -> list[list[tuple[Amount, Languages]]]:
    """For each unit in the phrase, what it can mean."""
    choices = []
    if counted := phrase.get("counted_unit"):
        previous = phrase.previous()
        # The "hour ago" of "1.5 hour ago" is not one hour.
        if phrase.places["counted_unit"] == 0 and previous and previous.key[-1].isdecimal():
            raise NotADate
        meanings = counted.senses["COUNTED_UNIT"].items()
        choices.append([((int(value.split("/")[0]), value.split("/")[1]), spoken) for value, spoken in meanings])
    for place in phrase.units:
        count, unit = phrase.tokens.entries[phrase.first + place - 1 : phrase.first + place + 1]
        units: Senses = unit.senses["UNIT"]
        if count.numbers:
            choices.append([((count.numbers[0], name), spoken) for name, spoken in units.items()])
        else:
            numerals = count.senses["NUMERAL"].items()
            choices.append([((int(n), name), a & b) for n, a in numerals for name, b in units.items() if a & b])
    return choices


def _has_long_unit(phrase: Phrase) -> bool:
    return any(len(phrase.tokens.entries[phrase.first + place].key) > 2 for place in phrase.units)


def _check_bare_amount(phrase: Phrase) -> None:
    """Without "ago", an amount of time is as likely to be a duration or a measure."""
    phrase.weak = True
    entries = phrase.tokens.entries
    if not entries[phrase.first].numbers:
        raise NotADate
    unit = entries[phrase.first + phrase.units[0]]
    if "HOMOGRAPH" in unit.roles and (len(unit.key) == 1 or phrase.other_letters()):
        raise NotADate
    spoken = languages_of(unit.senses["UNIT"])
    for neighbour, role in ((phrase.previous(), "NOT_AGO_BEFORE"), (phrase.following(), "NOT_AGO_AFTER")):
        if neighbour and role in neighbour.senses and not spoken.isdisjoint(languages_of(neighbour.senses[role])):
            raise NotADate
    if len(unit.key) <= 3 and not runs_together(unit.key):
        written = phrase.tokens.written(phrase.first + phrase.units[0])
        # "3D" and "5M" are no ages, and "2 g" is one only where it stands alone.
        is_english = "en" in spoken
        if (is_english and len(written) == 1 and written.isupper()) or (not is_english and phrase.other_letters()):
            raise NotADate
