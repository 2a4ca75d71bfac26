"""The forms that a date phrase takes, over the roles of its tokens.

A rule lists its alternatives. A lower-case name is another rule, and an upper-case one is a role in the lexicon.
`=name` records the token's place under that name, and `?` makes a step optional. Forms know nothing of values or
languages, so a forum's thousands of dates share a few cached matches.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

RULES = {
    "phrase": [
        "some_day joint? time",
        "time joint? some_day",
        "some_day OPEN time CLOSE",
        "date",
        "DAY_WORD=day_word",
        "month_of_year",
        "weekday_before? MONTH=month SMALL=day time FOUR_DIGITS=year",
        "elapsed",
        "NOW=now",
        "time",
    ],
    "some_day": ["date", "DAY_WORD=day_word", "LAST? WEEKDAY=weekday LAST?"],
    "joint": ["pause", "pause? AT=at DOT?", "pause pause"],
    "pause": ["COMMA", "DASH", "BAR", "SLASH", "DOT"],
    "date": ["weekday_before? calendar_day", "calendar_day weekday_after"],
    "weekday_before": ["WEEKDAY=weekday DOT? COMMA? THE? DOT?", "DAY_PREFIX"],
    "weekday_after": ["DOT? COMMA? WEEKDAY=weekday", "DOT? OPEN WEEKDAY=weekday CLOSE", "OPEN INITIAL=initial CLOSE"],
    "calendar_day": [
        "TRIPLE=numbers year_word?",
        "PAIR=numbers DOT=closing_dot?",
        "SMALL=first DOT SMALL=second DOT FOUR_DIGITS=third year_word?",
        "FOUR_DIGITS=first DOT SMALL=second DOT SMALL=third DOT?",
        "SMALL=first DOT SMALL=second DOT=closing_dot",
        "SMALL=first DOT SMALL=second DOT SMALL=third DOT?",
        "PAIR=numbers DOT FOUR_DIGITS=third",
        "day OF? month and_year?",
        "month THE? SMALL=day ORDINAL? and_year?",
        "month SMALL=day DOT FOUR_DIGITS=year",
        "FOUR_DIGITS=year DOT? year_word? COMMA? month day",
        "FOUR_DIGITS=year year_word month SMALL=day DAY_ABBREVIATION DOT?",
        "month SMALL=day DAY_ABBREVIATION DOT",
        "FOUR_DIGITS=year DOT? year_word day month",
        "SMALL=day stroke MONTH=month stroke any_year",
        "MONTH=month stroke SMALL=day stroke any_year",
        "FOUR_DIGITS=year stroke MONTH=month stroke SMALL=day",
        "SMALL=day DASH MONTH=month",
        "marked_year? SMALL=month_number MONTH_SUFFIX SMALL=day DAY_SUFFIX?",
        "SMALL=month_number MONTH_SUFFIX SMALL=day COMMA? FOUR_DIGITS=year",
        "SMALL=day SMALL=month_number MONTH_SUFFIX COMMA? FOUR_DIGITS=year",
    ],
    "month_of_year": [
        "month COMMA? OF? ERA? DOT? FOUR_DIGITS=year year_word?",
        "month APOSTROPHE=apostrophe TWO_DIGITS=year",
        "FOUR_DIGITS=year DOT MONTH=month",
        "FOUR_DIGITS=year DOT? year_word MONTH=month",
        "marked_year SMALL=month_number MONTH_SUFFIX",
        "MONTH_AND_YEAR=month_and_year",
    ],
    "day": ["SMALL=day DOT?", "SMALL=day DASH? ORDINAL DOT?"],
    "month": ["MONTH=month DOT=month_dot?", "MONTH_PREFIX SMALL=month_number"],
    "and_year": [
        "COMMA? OF? ERA? DOT? FOUR_DIGITS=year year_word?",
        "COMMA? APOSTROPHE=apostrophe? TWO_DIGITS=year",
    ],
    "any_year": ["FOUR_DIGITS=year", "TWO_DIGITS=year"],
    "marked_year": ["any_year YEAR_SUFFIX=year_suffix"],
    "year_word": ["YEAR_WORD=year_word DOT?"],
    "stroke": ["DASH=stroke", "SLASH=stroke", "DOT=stroke"],
    "time": ["clock day_part? o_clock? zone?", "DAY_PART_BEFORE=day_part clock zone?", "SMALL=hour day_part zone?"],
    "clock": [
        "CLOCK=clock",
        "DOTTED_CLOCK=dotted_clock",
        "SMALL=hour HOUR_MARK=hour_mark minutes?",
    ],
    "minutes": ["TWO_DIGITS=minute", "SMALL=minute MINUTE_MARK seconds?"],
    "seconds": ["SMALL=second_of_minute SECOND_MARK"],
    "day_part": ["DAY_PART=day_part DOT=day_part_dot?"],
    "o_clock": ["O_CLOCK=o_clock"],
    "zone": ["ZONE=zone offset?", "OPEN ZONE=zone offset? CLOSE", "offset"],
    "offset": ["SIGN=sign CLOCK=offset", "SIGN=sign FOUR_DIGITS=offset", "SIGN=sign SMALL=offset"],
    "elapsed": [
        "AGO_BEFORE=before DOT? ABOUT? amounts",
        "ABOUT? amounts DOT? AGO_AFTER=after",
        "AGO_OPENER=before ABOUT? amounts DOT? AGO_AFTER=after",
        "COUNT UNIT_AGO=unit_ago",
        "amounts",
    ],
    "amounts": ["amount more_amounts?"],
    "more_amounts": ["DOT? COMMA? AND? COUNT unit more_amounts?"],
    "amount": ["COUNT unit", "NUMERAL unit", "COUNTED_UNIT=counted_unit"],
    "unit": ["UNIT=unit", "UNIT=unit OPEN PLURAL CLOSE"],
}

Shape = tuple[frozenset[str], ...]
Places = tuple[tuple[str, int], ...]


class Step(NamedTuple):
    """One symbol of a rule, and the name of the part that it matches."""

    symbol: str
    name: str
    optional: bool


class Form(NamedTuple):
    """One way in which tokens match the grammar: how many they are, and where each named part is."""

    length: int
    places: dict[str, int]
    units: tuple[int, ...]  # the one name that repeats; each unit's count is the token before it


@lru_cache(maxsize=4096)
def forms_at_start(shape: Shape) -> tuple[Form, ...]:
    """Every way to read the first tokens as a date phrase, the longest first."""
    matches = dict.fromkeys(_Matcher(shape).rule("phrase", 0))
    forms = [Form(end, dict(places), tuple(at for name, at in places if name == "unit")) for end, places in matches]
    return tuple(sorted(forms, key=lambda form: -form.length))


@cache
def first_roles(symbol: str = "phrase") -> frozenset[str]:
    """The roles with which a rule can begin."""
    if symbol not in RULES:
        return frozenset({symbol})
    roles: set[str] = set()
    for steps in _alternatives(symbol):
        for step in steps:
            roles |= first_roles(step.symbol)
            if not step.optional:
                break
    return frozenset(roles)


@cache
def _alternatives(rule: str) -> list[list[Step]]:
    def step(written: str) -> Step:
        symbol, _, name = written.rstrip("?").partition("=")
        return Step(symbol, name, written.endswith("?"))

    return [[step(written) for written in alternative.split()] for alternative in RULES[rule]]


class _Matcher:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.known: dict[tuple[str, int], list[tuple[int, Places]]] = {}

    def rule(self, name: str, at: int) -> list[tuple[int, Places]]:
        if (name, at) not in self.known:
            self.known[name, at] = [match for steps in _alternatives(name) for match in self.sequence(steps, at)]
        return self.known[name, at]

    def sequence(self, steps: list[Step], start: int) -> list[tuple[int, Places]]:
        matches: list[tuple[int, Places]] = [(start, ())]
        for step in steps:
            longer = [(end, places + more) for at, places in matches for end, more in self.step(step, at)]
            matches = longer + matches if step.optional else longer
            if not matches:
                break
        return matches

    def step(self, step: Step, at: int) -> Iterator[tuple[int, Places]]:
        if at < len(self.shape) and not first_roles(step.symbol).isdisjoint(self.shape[at]):
            if step.symbol in RULES:
                yield from self.rule(step.symbol, at)
            else:
                yield at + 1, ((step.name, at),) if step.name else ()
