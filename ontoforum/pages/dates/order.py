"""Settle whether a forum writes the day or the month first."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import cast

from ontoforum.pages.dates.lexicon import table
from ontoforum.pages.dates.values import ZONE_LEAD, CalendarDay, DateOrder, DateText, in_local_calendar, primary_subtag

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
SEPARATOR = re.compile(r"\d[\u200e\u200f]?([-/.]) ?\d")
# Members type dates their own way, so an order survives unless it fails this many times as often as the best.
TOLERANCE = 3
# The dates of one page lie close together. Reading their days as years scatters them at least this much more.
SCATTER = 4

Days = dict[DateOrder, date]


def settle_order(dates: Iterable[DateText], language: str | None, now: datetime | None = None) -> DateOrder | None:
    """The order of a forum's all-numeric dates, or None while there is doubt.

    The evidence is a day above 12, a weekday's name, and that nothing was posted after `now`, by default the present.
    The language decides only what that leaves open, and only for dates that are written in its own manner.
    """
    telling = {found.text: found for found in dates if found.orders and not found.weak}
    if not telling:
        return None
    now = now or datetime.now(UTC)
    evidence = [_possible_days(found, primary_subtag(language), now) for found in telling.values()]
    failures = Counter(order for days in evidence for order in ORDERS if order not in days)
    fewest = min(failures[order] for order in ORDERS)
    open_orders = {
        order for order in ORDERS if failures[order] <= TOLERANCE * fewest and failures[order] < len(evidence)
    }
    if len(open_orders) > 1 and "ymd" in open_orders and _year_is_not_first(evidence, open_orders, language):
        open_orders.remove("ymd")
    if len(open_orders) > 1:
        separators = Counter(match[1] for text in telling if (match := SEPARATOR.search(text)))
        open_orders &= _usual_orders(language, max(separators, key=separators.__getitem__, default=""), open_orders)
    return open_orders.pop() if len(open_orders) == 1 else None


def _possible_days(found: DateText, language: str, now: datetime) -> Days:
    days: Days = {}
    for reading in found.readings:
        when = in_local_calendar(reading, language)
        if reading.order and isinstance(when, CalendarDay) and (day := when.on(now if when.year is None else None)):
            days[reading.order] = day
    latest = (now + ZONE_LEAD).date()
    return {order: day for order, day in days.items() if day <= latest} or days


def _year_is_not_first(evidence: list[Days], open_orders: set[DateOrder], language: str | None) -> bool:
    if habits := _habits(language):
        return not any(habit.startswith("ymd") for habit in habits)
    if all(days.get("ymd") == days.get("mdy") for days in evidence):
        return True

    def spread(order: DateOrder) -> int:
        days = [days[order] for days in evidence if order in days]
        return (max(days) - min(days)).days

    return spread("ymd") > SCATTER * min(spread(order) for order in open_orders - {"ymd"})


def _usual_orders(language: str | None, separator: str, open_orders: set[DateOrder]) -> set[DateOrder]:
    """A German forum that shows 05-06-2020 has kept its software's American default, so German says nothing of it."""
    habits = _habits(language)
    if "ymd" in open_orders and habits and all(habit.startswith("ymd") for habit in habits):
        return {"ymd"}
    if usual := {cast(DateOrder, habit[:3]) for habit in habits if habit[3:] == separator} & open_orders:
        return usual
    # Hardly anyone puts the month first between dots.
    return {"dmy", "ymd"} if separator == "." else set()


def _habits(language: str | None) -> list[str]:
    habits = table().habits
    return habits.get((language or "").lower().replace("_", "-")) or habits.get(primary_subtag(language), [])
