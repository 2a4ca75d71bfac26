"""Turn a year, month and day as written into a Gregorian date."""

from datetime import date, timedelta

GREGORIAN_YEARS = range(1900, 2100)
BUDDHIST_YEARS = range(2480, 2643)
BUDDHIST_OFFSET = 543
# Lunar Hijri years from 1420 (1999) on look the same, and are not understood.
SOLAR_HIJRI_YEARS = range(1340, 1420)
NOWRUZ_1400 = date(2021, 3, 21)
LAST_SHORT_YEAR_OF_THIS_CENTURY = 68


def is_year(year: int) -> bool:
    return year in GREGORIAN_YEARS or year in BUDDHIST_YEARS or year in SOLAR_HIJRI_YEARS


def gregorian(year: int, month: int, day: int) -> date | None:
    """The Gregorian date of a day whose calendar is told by the year's size. None if there is no such day."""
    if year in SOLAR_HIJRI_YEARS:
        return _from_solar_hijri(year, month, day)
    if year in BUDDHIST_YEARS:
        year -= BUDDHIST_OFFSET
    try:
        return date(year, month, day) if year in GREGORIAN_YEARS else None
    except ValueError:
        return None


def full_year(year: int, calendar: str = "") -> int:
    """Put the century before a year of two digits."""
    if year >= 100:
        return year
    if calendar == "solar":
        return year + (1300 if year >= 40 else 1400)
    # Thai sites write both 63 and 20 for 2020.
    if calendar == "buddhist" and year >= 40:
        return year + 2500
    return year + (2000 if year <= LAST_SHORT_YEAR_OF_THIS_CENTURY else 1900)


def _from_solar_hijri(year: int, month: int, day: int) -> date | None:
    length = 31 if month <= 6 else 30 if month <= 11 or _is_solar_leap_year(year) else 29
    if not (1 <= month <= 12 and 1 <= day <= length):
        return None
    days_in_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return NOWRUZ_1400 + timedelta(_solar_days_before(year) - _solar_days_before(1400) + days_in_year)


def _solar_days_before(year: int) -> int:
    """Eight years in every 33 are leap years."""
    return 365 * year + (8 * year + 21) // 33


def _is_solar_leap_year(year: int) -> bool:
    return _solar_days_before(year + 1) - _solar_days_before(year) == 366
