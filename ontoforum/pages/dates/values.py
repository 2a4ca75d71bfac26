"""A date phrase, the readings that it allows, and their ISO 8601 form."""

from calendar import monthrange
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple

from ontoforum.pages.dates.calendars import full_year, gregorian

DateOrder = Literal["dmy", "mdy", "ymd"]
# A forum's own clock may be this far ahead of the crawler's.
ZONE_LEAD = timedelta(hours=14)
MONTHS_IN = {"year": 12, "month": 1}
SECONDS_IN = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
TIME_UNITS = frozenset({"hour", "minute", "second"})


class Clock(NamedTuple):
    """A time of day, with its offset from UTC if that was given."""

    hour: int
    minute: int
    second: int | None = None
    offset: str = ""

    def iso(self) -> str:
        seconds = "" if self.second is None else f":{self.second:02}"
        return f"T{self.hour:02}:{self.minute:02}{seconds}{self.offset}"


class CalendarDay(NamedTuple):
    """A day as written: the year may be short, missing or of another calendar, and the day may be missing."""

    year: int | None
    month: int
    day: int | None
    calendar: str = ""

    def on(self, now: datetime | None, clock: Clock | None = None) -> date | None:
        if self.year is not None:
            found = gregorian(full_year(self.year, self.calendar), self.month, self.day or 1)
            if found and now and self.year < 100 and found.year > now.year + 20:
                return gregorian(found.year - 100, found.month, found.day)
            return found
        if now is None:
            return None
        latest = now.replace(tzinfo=None) + ZONE_LEAD
        start = time(clock.hour, clock.minute) if clock else time()
        this_year = latest.year - (621 if self.calendar == "solar" else 0)
        days = (gregorian(this_year - back, self.month, self.day or 1) for back in range(9))
        return next((day for day in days if day and datetime.combine(day, start) <= latest), None)

    def iso(self, now: datetime | None, clock: Clock | None) -> str | None:
        day = self.on(now, clock)
        if day is None:
            return None
        if self.day is None:
            # A month of another calendar lies across two of ours, so only a year is certain, and not always.
            if self.calendar == "solar":
                return str(day.year) if (day + timedelta(30)).year == day.year else None
            return day.isoformat()[:7]
        return day.isoformat() + (clock.iso() if clock else "")


class RecentDay(NamedTuple):
    """Today, yesterday, or the latest day with that name."""

    days_ago: int = 0
    weekday: int | None = None

    def iso(self, now: datetime | None, clock: Clock | None) -> str | None:
        if now is None:
            return None
        days_ago = self.days_ago
        if self.weekday is not None:
            # Forums write "today" for today, so today's weekday is that of a week ago.
            days_ago = (now.weekday() - self.weekday) % 7 or 7
        return (now.date() - timedelta(days_ago)).isoformat() + (clock.iso() if clock else "")


class Elapsed(NamedTuple):
    """A time counted back from now, such as "3 days ago"."""

    amounts: tuple[tuple[int, str], ...]  # the largest unit first

    def iso(self, now: datetime | None, clock: Clock | None) -> str | None:
        if now is None:
            return None
        months = sum(count * MONTHS_IN.get(unit, 0) for count, unit in self.amounts)
        seconds = sum(count * SECONDS_IN.get(unit, 0) for count, unit in self.amounts)
        finest = self.amounts[-1][1]
        if finest in TIME_UNITS and now.tzinfo:
            now = now.astimezone(UTC)
        year, month = divmod(now.year * 12 + now.month - 1 - months, 12)
        if year < 1900:
            return None
        moment = now.replace(year, month + 1, min(now.day, monthrange(year, month + 1)[1])) - timedelta(0, seconds)
        if finest in TIME_UNITS:
            return moment.isoformat(timespec="minutes")
        return moment.isoformat()[: {"year": 4, "month": 7, "week": 7, "day": 10}[finest]]


class Reading(NamedTuple):
    """One meaning of a phrase, and the order or the languages under which it holds, where that matters."""

    when: CalendarDay | RecentDay | Elapsed
    order: DateOrder | None = None
    languages: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class DateText:
    """A date phrase as it stands in a text, with its weekday, time and zone."""

    text: str
    start: int
    end: int
    relative: bool  # it depends on when the page was fetched
    has_time: bool
    has_day: bool
    weak: bool  # it could well be something else
    orders: frozenset[DateOrder]  # under which its numbers are a date; empty where the order does not matter
    readings: tuple[Reading, ...] = field(default=(), repr=False)
    clock: Clock | None = field(default=None, repr=False)

    def resolve(self, now: datetime | None, order: DateOrder | None = None, language: str | None = None) -> str | None:
        """ISO 8601, no more precise than the phrase, or None where that would be a guess.

        `now` is when the page was fetched. A phrase that has only one reading keeps it under any order or language.
        """
        readings: Iterable[Reading] = self.readings
        primary = primary_subtag(language)
        if len(self.readings) > 1:
            readings = (
                [reading for reading in readings if order and reading.order == order]
                or [reading for reading in readings if primary in reading.languages]
                or readings
            )
        answers = {in_local_calendar(reading, primary).iso(now, self.clock) for reading in readings}
        return answers.pop() if len(answers) == 1 else None


def in_local_calendar(reading: Reading, language: str) -> CalendarDay | RecentDay | Elapsed:
    """The reading in its language's calendar: in a date of numbers alone, only that tells that 63 is 2020."""
    when = reading.when
    if reading.order and isinstance(when, CalendarDay) and when.year is not None:
        if language == "th":
            return when._replace(calendar="buddhist")
        if language == "fa" and reading.order == "ymd":
            return when._replace(calendar="solar")
    return when


def primary_subtag(language: str | None) -> str:
    primary = (language or "").strip().lower().replace("_", "-").partition("-")[0]
    return {"no": "nb", "nn": "nb", "iw": "he", "in": "id", "tl": "fil"}.get(primary, primary)
