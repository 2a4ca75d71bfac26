"""Dates as a forum's readers see them. The forum's zone is UTC."""

from datetime import datetime, timedelta
from random import Random

from babel import Locale
from babel.dates import format_timedelta, parse_pattern

from tests.synthetic.languages import LANGUAGES
from tests.synthetic.traits import Traits

_UNITS = [timedelta(days=days) for days in (365, 30, 7, 1)] + [timedelta(hours=1), timedelta(minutes=1)]


def _unit_of(age: timedelta) -> timedelta:
    return next((unit for unit in _UNITS if age >= unit), _UNITS[-1])


class Dates:
    def __init__(self, seed: int, traits: Traits) -> None:
        rng, language = Random(f"{seed}/dates"), LANGUAGES[traits.language]
        self._traits, self._labels, self._locale = traits, language.labels, Locale(language.code)
        year = rng.choice(("y", "y", "yy"))
        day, month = rng.choice((("dd", "MM"), ("dd", "MM"), ("d", "M")))
        self._time = "hh:mm a" if traits.dates == "mdy" else "HH:mm"
        numeric = {
            "dmy": language.numeric_separator.join((day, month, year)),
            "mdy": rng.choice("/-").join((month, day, year)),
            "ymd": "y/MM/dd" if language.code == "ja" else "y-MM-dd",
        }.get(traits.dates)
        self._full = f"{numeric}'{language.numeric_joint}'{self._time}" if numeric else rng.choice(language.named_dates)
        self._day = numeric or self._locale.date_formats["medium"].pattern

    def _format(self, date: datetime, pattern: str) -> str:
        return parse_pattern(pattern).apply(date, self._locale)

    def full(self, date: datetime) -> str:
        return self._format(date, self._full)

    def day(self, date: datetime) -> str:
        return self._format(date, self._day)

    def shown(self, date: datetime, now: datetime) -> str:
        if self._traits.dates == "relative":
            unit = _unit_of(now - date)
            age = max(1, (now - date) // unit) * unit
            return format_timedelta(-age, threshold=1, add_direction=True, locale=self._locale)
        days_ago = (now.date() - date.date()).days
        if self._traits.dates == "recent" and days_ago < 2:
            return f"{self._labels['yesterday' if days_ago else 'today']}, {self._format(date, self._time)}"
        return self.full(date)

    def precision(self, date: datetime, now: datetime) -> timedelta:
        """How far a careful reader may be from the true date."""
        is_vague = self._traits.dates == "relative" and self._traits.date_markup == "text"
        return _unit_of(now - date) * 1.2 if is_vague else timedelta(minutes=1)
