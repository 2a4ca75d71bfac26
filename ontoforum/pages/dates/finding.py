"""Find the date phrases in a short text."""

from functools import lru_cache

from ontoforum.pages.dates.clocks import read_clock
from ontoforum.pages.dates.days import orders_of, read_days
from ontoforum.pages.dates.elapsed import read_elapsed, read_now
from ontoforum.pages.dates.grammar import Shape, first_roles, forms_at_start
from ontoforum.pages.dates.phrase import NotADate, Phrase
from ontoforum.pages.dates.tokens import Tokens, may_hold_date, tokenise
from ontoforum.pages.dates.values import TIME_UNITS, CalendarDay, DateText, Elapsed

MOST_TOKENS = 24
NO_ROLE: frozenset[str] = frozenset()
CURRENCIES = frozenset("$€£¥₽₹")
BEFORE_OTHER_NUMBERS = frozenset({"v", "ver", "version", "versión", "versione", "версия", "build", "release", "№"})
AFTER_OTHER_NUMBERS = CURRENCIES | {"%", "°"}


@lru_cache(maxsize=8192)
def find_dates(text: str) -> tuple[DateText, ...]:
    """Every date phrase in a short text, from left to right, in whatever language."""
    if not may_hold_date(text):
        return ()
    tokens = tokenise(text)
    shape = (*[entry.roles for entry in tokens.entries], NO_ROLE)
    openers = first_roles()
    found = []
    at = 0
    while at < len(tokens.entries):
        if not openers.isdisjoint(shape[at]) and (match := _longest_at(tokens, shape, at, beyond=at)):
            date, at = _better_overlap(tokens, shape, at, *match) or match
            found.append(date)
        else:
            at += 1
    return tuple(found)


def _longest_at(tokens: Tokens, shape: Shape, first: int, beyond: int) -> tuple[DateText, int] | None:
    """The longest date that starts at one token and ends beyond another, and the index of the token after it."""
    for form in forms_at_start(shape[first : min(shape.index(NO_ROLE, first), first + MOST_TOKENS)]):
        if first + form.length <= beyond:
            break
        phrase = Phrase(tokens, first, form)
        try:
            return _read(phrase), phrase.stop
        except NotADate:
            continue
    return None


def _better_overlap(tokens: Tokens, shape: Shape, first: int, date: DateText, stop: int) -> tuple[DateText, int] | None:
    """A count or a name before a date can pass for its start, as in "12 May 15, 2020" and "Jan 5 May 2020"."""
    if shape[stop]:
        for inner in range(first + 1, stop if date.weak else min(first + 2, stop)):
            match = _longest_at(tokens, shape, inner, beyond=stop)
            if match and not match[0].weak and (date.weak or match[1] - inner > stop - first):
                return match
    return None


def _read(phrase: Phrase) -> DateText:
    clock = None
    if phrase.units or phrase.has("counted_unit", "unit_ago"):
        readings = read_elapsed(phrase)
    elif "now" in phrase.places:
        readings = read_now(phrase)
    else:
        clock = read_clock(phrase)
        readings = read_days(phrase, has_time=clock is not None)
    if not readings:
        raise NotADate
    if phrase.first or phrase.stop < len(phrase.tokens.entries):
        _check_neighbours(phrase)
    when = readings[0].when
    relative, has_time, has_day = True, clock is not None, True
    if isinstance(when, CalendarDay):
        relative, has_day = when.year is None, when.day is not None
    elif isinstance(when, Elapsed):
        has_time = when.amounts[-1][1] in TIME_UNITS
        has_day = has_time or when.amounts[-1][1] == "day"
    text = phrase.tokens.text[phrase.start : phrase.end]
    orders = orders_of(readings)
    return DateText(
        text, phrase.start, phrase.end, relative, has_time, has_day, phrase.weak, orders, tuple(readings), clock
    )


def _check_neighbours(phrase: Phrase) -> None:
    """Rule out the numbers that belong to a name, a version, a price or a path."""
    text, entries = phrase.tokens.text, phrase.tokens.entries
    before, after = text[phrase.start - 1 : phrase.start], text[phrase.end : phrase.end + 1]
    starts_with_digit, ends_with_digit = text[phrase.start].isdecimal(), text[phrase.end - 1].isdecimal()
    previous, following = phrase.previous(), phrase.following()
    if starts_with_digit and previous:
        if previous.key in BEFORE_OTHER_NUMBERS and not phrase.has("clock", "month"):
            raise NotADate
        if before in CURRENCIES or before == "#":
            raise NotADate
        # The end of "1,5 Stunden" is not five hours.
        if before == "," and phrase.units and text[: phrase.start - 1][-1:].isdecimal():
            raise NotADate
    if ends_with_digit and following and following.key in AFTER_OTHER_NUMBERS:
        raise NotADate
    # The offset in "UTC-07:00" is no time of day.
    if phrase.weak and before in ("-", "−") and phrase.first > 1 and "ZONE" in entries[phrase.first - 2].roles:
        raise NotADate
    if phrase.weak and (_is_glued(before) or _is_glued(after)):
        raise NotADate
    if before == "/" == after:
        raise NotADate


def _is_glued(neighbour: str) -> bool:
    return neighbour.isascii() and (neighbour.isalnum() or neighbour in ("_", "/", "=", "+"))
