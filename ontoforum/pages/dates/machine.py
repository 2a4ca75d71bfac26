"""Dates in attributes, which are written for programs."""

import re
from datetime import UTC, datetime

from ontoforum.pages.dates.calendars import GREGORIAN_YEARS
from ontoforum.pages.dates.finding import find_dates

ISO_8601 = re.compile(
    r"(?P<month>\d{4}-\d\d)(?P<day>-\d\d(?:[T ](?P<minute>\d\d:\d\d)(?P<second>:\d\d(?:[.,]\d+)?)?"
    r" ?(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?)?)?|\d{8}T\d{4}(?P<basic_second>\d\d)?(?:Z|[+-]\d{4})?",
    re.ASCII,
)
UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?", re.ASCII)
# From 1995, before which there were no web forums, to 2040. Ids of that size are rare.
PLAUSIBLE_UNIX_TIMES = range(788_918_400, 2_208_988_800)
LONGEST_VALUE = 80


def parse_machine_date(value: str) -> str | None:
    """ISO 8601 for a value in ISO 8601, RFC 2822, or Unix seconds or milliseconds. Fractions of a second are cut."""
    value = value.strip()
    if match := ISO_8601.fullmatch(value.upper()):
        return _from_iso(match)
    if match := UNIX_TIME.fullmatch(value):
        seconds = int(match[1])
        return datetime.fromtimestamp(seconds, UTC).isoformat() if seconds in PLAUSIBLE_UNIX_TIMES else None
    # JavaScript and mail programs add the zone's name in brackets.
    value = value.partition(" (")[0]
    for found in find_dates(value) if len(value) <= LONGEST_VALUE else ():
        if found.text == value and found.has_time and not found.orders:
            return found.resolve(None)
    return None


def _from_iso(match: re.Match[str]) -> str | None:
    is_month = match["month"] and not match["day"]
    try:
        moment = datetime.fromisoformat(f"{match[0]}-01" if is_month else re.sub(r" (?=[Z+-])", "", match[0]))
    except ValueError:
        return None
    # Programs write year 1 or the start of Unix time where they have no date.
    if moment.year not in GREGORIAN_YEARS or moment.date().isoformat() in ("1969-12-31", "1970-01-01"):
        return None
    if match["month"] and not match["minute"]:
        return match[0]
    return moment.isoformat(timespec="seconds" if match["second"] or match["basic_second"] else "minutes")
