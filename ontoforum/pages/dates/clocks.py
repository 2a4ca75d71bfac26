"""Read the time of day in a matched form."""

from ontoforum.pages.dates.phrase import NotADate, Phrase
from ontoforum.pages.dates.values import Clock

LATEST_OFFSET_HOUR = 14


def read_clock(phrase: Phrase) -> Clock | None:
    if digits := phrase.get("clock") or phrase.get("dotted_clock"):
        hour, minute, *rest = digits.numbers
        second = rest[0] if rest else None
    elif "hour" in phrase.places:
        hour, minute, second = phrase.number("hour"), 0, None
        if "minute" in phrase.places:
            minute = phrase.number("minute")
        elif "hour_mark" in phrase.places and not phrase.has("at", "day_part", "day"):
            raise NotADate
        if "second_of_minute" in phrase.places:
            second = phrase.number("second_of_minute")
    else:
        return None
    if hour > 23 or minute > 59 or (second or 0) > 59:
        raise NotADate
    if "day_part" in phrase.places:
        hour = _in_day_part(hour, phrase)
    return Clock(hour, minute, second, _offset(phrase) if phrase.has("zone", "sign") else "")


def _in_day_part(hour: int, phrase: Phrase) -> int:
    word = phrase.entry("day_part")
    part = next(iter(word.senses.get("DAY_PART") or word.senses["DAY_PART_BEFORE"]))
    # The dot belongs to "p.m.", but after "pm" it ends the sentence.
    if "day_part_dot" in phrase.places and word.key in ("am", "pm"):
        raise NotADate
    if word.key in ("sa", "ch", "pg") and not phrase.written("day_part").isupper():
        raise NotADate
    if word.key == "am" and _is_german_on(phrase):
        raise NotADate
    if hour > 12:
        if not phrase.has("clock", "dotted_clock", "hour_mark"):
            raise NotADate
        return hour
    if part == "noon":
        return hour + 12 if hour < 6 else hour
    is_late = part == "pm" or (part == "night" and 6 <= hour < 12)
    return hour % 12 + (12 if is_late else 0)


def _is_german_on(phrase: Phrase) -> bool:
    """In "12:05 am 5. Mai" and "12:05 am 05.05.2020", the word is no "a.m."."""
    following = phrase.tokens.text[phrase.tokens.ends[phrase.index("day_part")] :].lstrip()
    return phrase.written("day_part") == "am" and following[:1].isdecimal() and "." in following[1:3]


def _offset(phrase: Phrase) -> str:
    named = ""
    if zone := phrase.get("zone"):
        # In lower case, "est" and "cet" are ordinary words.
        if not phrase.written("zone").isupper():
            raise NotADate
        named = next(iter(zone.senses["ZONE"]))
    if "sign" not in phrase.places:
        return named and f"{named[:3]}:{named[3:]}"
    offset = phrase.entry("offset")
    is_compact = "FOUR_DIGITS" in offset.roles
    hours, minutes = divmod(offset.numbers[0], 100) if is_compact else (*offset.numbers, 0)[:2]
    sign = "+" if phrase.written("sign") == "+" else "-"
    if zone:
        is_offset = named == "+0000"
    else:
        # Neither the range "10:00-11:00" nor the votes in "10:00 +1".
        has_seconds = "clock" in phrase.places and len(phrase.entry("clock").numbers) > 2
        is_offset = is_compact or ("CLOCK" in offset.roles and (sign == "+" or has_seconds))
    if (
        not (is_offset and phrase.touches_previous("offset"))
        or hours > LATEST_OFFSET_HOUR
        or minutes not in (0, 30, 45)
    ):
        raise NotADate
    return f"{sign}{hours:02}:{minutes:02}"
