"""Read the day in a matched form."""

import re

from ontoforum.pages.dates.calendars import is_year
from ontoforum.pages.dates.lexicon import DateWord, runs_together
from ontoforum.pages.dates.phrase import NotADate, Phrase, languages_of
from ontoforum.pages.dates.values import CalendarDay, DateOrder, Reading, RecentDay

LEAP_YEAR = 2000
SOLAR_LEAP_YEAR = 1399
THAI = frozenset({"th"})
PADDED = re.compile(r"\d\d\.\d\d\.\d\d")


def read_days(phrase: Phrase, has_time: bool) -> list[Reading]:
    places = phrase.places
    if "numbers" in places or "first" in places:
        readings = _numeric(phrase, has_time)
    elif "month" in places or "month_number" in places:
        readings = _with_month(phrase, has_time)
    elif "month_and_year" in places:
        month, year = sorted(phrase.entry("month_and_year").numbers)
        phrase.weak = True
        readings = [Reading(CalendarDay(year, month, None))] if year >= 1900 else []
    else:
        return _recent(phrase, has_time)
    if "year_word" in places:
        _check_year_word(phrase)
    readings = [reading for reading in readings if _exists(reading)]
    if "weekday" in places:
        return _on_weekday(phrase, readings)
    return readings


def _numeric(phrase: Phrase, has_time: bool) -> list[Reading]:
    entries = [entry for name in ("numbers", "first", "second", "third") if (entry := phrase.get(name))]
    numbers = [number for entry in entries for number in entry.numbers]
    written = ".".join(entry.key for entry in entries)
    is_supported = has_time or phrase.has("weekday", "year_word")
    if len(numbers) == 2:
        if not has_time:
            _check_lone_pair(phrase, written)
        elif "." in written and not phrase.has("clock", "closing_dot", "weekday", "at"):
            raise NotADate
        a, b = numbers
        month_first = CalendarDay(None, a, b)
        return [Reading(CalendarDay(None, b, a), "dmy"), Reading(month_first, "mdy"), Reading(month_first, "ymd")]
    a, b, c = numbers
    if written[:4].isdecimal():
        return [Reading(CalendarDay(a, b, c))] if a >= 100 else []
    readings = [Reading(CalendarDay(c, b, a), "dmy"), Reading(CalendarDay(c, a, b), "mdy")]
    if written[-4:].isdecimal():
        return readings if c >= 100 else []
    if not is_supported and "." in written and not PADDED.fullmatch(written):
        # Versions look like this, but few get past 12.
        if a <= 12 and len(entries) == 1:
            raise NotADate
        phrase.weak = True
    if not written[-2:].isdecimal():
        readings.clear()
    if written[:2].isdecimal():
        readings.append(Reading(CalendarDay(a, b, c), "ymd"))
    return readings


def _check_lone_pair(phrase: Phrase, written: str) -> None:
    """Most pairs of numbers are prices, scores, ranges or ratings."""
    phrase.weak = True
    if "/" in written:
        is_plausible = len(written) > 3 and "closing_dot" not in phrase.places
    elif "-" in written:
        is_plausible = len(written) == 5 and "0" in (written[0], written[3]) and "closing_dot" not in phrase.places
    else:
        is_plausible = "closing_dot" in phrase.places and not phrase.is_in_sentence()
    if not is_plausible:
        raise NotADate


def _with_month(phrase: Phrase, has_time: bool) -> list[Reading]:
    places = phrase.places
    year = phrase.number("year") if "year" in places else None
    day = phrase.number("day") if "day" in places else None
    if day == 0 or (year is not None and "FOUR_DIGITS" in phrase.entry("year").roles and not is_year(year)):
        raise NotADate
    if not has_time and (year is None or year < 100) and not phrase.has("apostrophe", "stroke", "year_suffix"):
        phrase.weak = "weekday" not in places
        # The 12 of "5 May 12 replies" is no year.
        if year is not None and phrase.is_followed_by_word():
            raise NotADate
    if "month_number" in places:
        return [Reading(CalendarDay(year, phrase.number("month_number"), day))]
    word = phrase.entry("month")
    if "month_dot" in places and "FULL_NAME" in word.roles and phrase.index("month_dot") == phrase.stop - 1:
        raise NotADate
    if (phrase.weak or day is None) and "month_dot" not in places and _may_be_another_word(word):
        if day is not None and phrase.other_letters():
            raise NotADate
        phrase.weak = True
    readings = []
    for value, languages in word.senses["MONTH"].items():
        calendar = "solar" if value[0] == "s" else "buddhist" if languages == THAI else ""
        if year is None or year < 100 or (year < 1900) == (calendar == "solar"):
            readings.append(Reading(CalendarDay(year, int(value.lstrip("s")), day, calendar), None, languages))
    return readings


def _may_be_another_word(month: DateWord) -> bool:
    """Other languages' short months turn up in "3 out of 5", "iPhone 11 Pro" and "Gen 4"."""
    is_short = "FULL_NAME" not in month.roles and len(month.key) <= 4 and month.key.isascii()
    return is_short and "en" not in languages_of(month.senses["MONTH"])


def _check_year_word(phrase: Phrase) -> None:
    """The "r." of Polish and the "m." of Lithuanian are someone's initial in other languages."""
    if not phrase.written("year_word").islower():
        raise NotADate
    if month := phrase.get("month"):
        languages = languages_of(phrase.entry("year_word").senses["YEAR_WORD"])
        if languages.isdisjoint(languages_of(month.senses["MONTH"])):
            raise NotADate


def _exists(reading: Reading) -> bool:
    when = reading.when
    assert isinstance(when, CalendarDay)
    if when.year is None:
        when = when._replace(year=SOLAR_LEAP_YEAR if when.calendar == "solar" else LEAP_YEAR)
    return when.day != 0 and when.on(None) is not None


def _on_weekday(phrase: Phrase, readings: list[Reading]) -> list[Reading]:
    """A weekday must fit its date, since "Sam" and "Don" are also the names of authors."""
    weekdays = phrase.entry("weekday").senses["WEEKDAY"]
    spoken = languages_of(weekdays)
    # After a date, "so" and "do" carry on the sentence.
    if phrase.index("weekday") == phrase.stop - 1 and re.fullmatch("[a-z]{2}", phrase.entry("weekday").key):
        raise NotADate
    fitting = []
    for reading in readings:
        assert isinstance(reading.when, CalendarDay)
        is_same_language = not spoken.isdisjoint(reading.languages)
        if reading.languages and not is_same_language and "en" not in spoken:
            continue
        day = reading.when.on(None)
        if day is None or str(day.weekday()) in weekdays or (spoken == THAI and reading.order):
            fitting.append(reading)
    return fitting


def _recent(phrase: Phrase, has_time: bool) -> list[Reading]:
    if word := phrase.get("day_word"):
        if not has_time:
            _check_lone_word(phrase)
        senses = word.senses["DAY_WORD"].items()
        return [Reading(RecentDay(int(days)), None, languages) for days, languages in senses]
    if word := phrase.get("weekday"):
        is_name = "FULL_NAME" in word.roles or runs_together(word.key)
        if not is_name and (len(word.key) < 3 or phrase.places["weekday"] > 0):
            raise NotADate
        phrase.weak = not is_name and "at" not in phrase.places
        senses = word.senses["WEEKDAY"].items()
        return [Reading(RecentDay(weekday=int(day)), None, languages) for day, languages in senses]
    # A time alone is shown for today's posts, and for much else.
    if "dotted_clock" in phrase.places and not phrase.has("day_part", "o_clock"):
        raise NotADate
    if "hour" in phrase.places and not phrase.has("minute", "day_part"):
        raise NotADate
    phrase.weak = True
    return [Reading(RecentDay())]


def _check_lone_word(phrase: Phrase) -> None:
    following = phrase.following()
    if following and following.key in ("'", "-") and phrase.tokens.starts[phrase.stop] == phrase.end:
        raise NotADate
    is_homograph = "HOMOGRAPH" in phrase.entry("day_word").roles
    if is_homograph and phrase.other_letters():
        raise NotADate
    phrase.weak = is_homograph or phrase.is_in_sentence()


def orders_of(readings: list[Reading]) -> frozenset[DateOrder]:
    """The orders of day and month that the readings allow. Empty where it makes no difference, as in 05/05/2020."""
    days = {reading.order: reading.when for reading in readings if reading.order}
    if "dmy" in days and "mdy" in days and len(set(days.values())) == 1:
        return frozenset()
    return frozenset(days)
