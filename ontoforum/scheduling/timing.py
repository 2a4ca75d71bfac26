"""When a forum is due: by a cron line, or at an interval."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from cronsim import CronSim, CronSimError

from ontoforum.errors import UserError

DURATION = re.compile(r"\s*(\d{1,4})\s*([smhdw])\s*")
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


@dataclass(frozen=True, slots=True)
class Cron:
    """Falls due at the times of a cron line, in a time zone."""

    line: str
    zone: tzinfo

    def after(self, last: datetime) -> datetime:
        # In the hour that the end of summer time repeats, the first match may lie in the past.
        matches = (match.astimezone(UTC) for match in CronSim(self.line, last.astimezone(self.zone)))
        return next(match for match in matches if match > last)

    def served(self, last: datetime, now: datetime) -> datetime:
        return now


@dataclass(frozen=True, slots=True)
class Every:
    """Falls due at a fixed interval."""

    interval: timedelta

    def after(self, last: datetime) -> datetime:
        return last + self.interval

    def served(self, last: datetime, now: datetime) -> datetime:
        """The latest turn up to now, so that a run which starts late does not push the next one back."""
        return now - (now - last) % self.interval


def cron_of(value: object, zone: tzinfo) -> Cron:
    line = NICKNAMES.get(str(value).strip(), str(value))
    try:
        if len(line.split()) != 5:
            raise CronSimError("it needs five fields")
        cron = Cron(line, zone)
        cron.after(datetime.now(UTC))
    except (CronSimError, StopIteration, ValueError) as error:
        cause = str(error).lower() or "that time never comes"
        raise UserError(
            f'cron is {value!r}: {cause}. Write minute, hour, day, month and weekday: "30 3 * * *".'
        ) from None
    return cron


def duration_of(name: str, value: object) -> timedelta:
    found = DURATION.fullmatch(str(value))
    if not found or not int(found[1]):
        raise UserError(f'{name} is {value!r}. Write a number and a unit, such as "90s", "30m", "6h", "1d" or "2w".')
    return timedelta(seconds=int(found[1]) * SECONDS[found[2]])
