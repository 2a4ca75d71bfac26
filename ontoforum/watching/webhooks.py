"""Sending matches to their webhooks, at least once."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple

import requests

from ontoforum import __version__
from ontoforum.query.percolation import Candidate
from ontoforum.store.database import Store
from ontoforum.store.watches import watch_deliveries as deliveries
from ontoforum.store.watches.watch_filters import rule_in
from ontoforum.watching.records import Records, shown_webhook

TIMEOUT = 10  # seconds to connect, and again to answer
LEASED_AT_ONCE = 5
LEASE = timedelta(seconds=(2 * LEASED_AT_ONCE + 2) * TIMEOUT)
FIRST_WAIT, LONGEST_WAIT = 30, 6 * 3600  # seconds
REFUSALS_OF_ONE = (400, 409, 413, 422)  # these blame the message, so the webhook may take the next


@dataclass(slots=True)
class Sent:
    """How many matches were delivered, how many still wait, and why."""

    delivered: int = 0
    waiting: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by the webhook's host


class Failure(NamedTuple):
    """Why a delivery failed, whether the webhook's others would too, and how long it asked to be left alone."""

    problem: str
    is_general: bool = True
    asked_wait: int = 0


def send_due(store: Store, *, seconds: float | None = None) -> Sent:
    """Send the matches that are due, starting none after `seconds`. Blocks. Several processes may do so at once."""
    sender, start = Sender(), time.monotonic()
    sender.send(store, lambda: seconds is not None and time.monotonic() - start > seconds)
    return sender.sent


class Sender:
    """Posts the matches that are due, and rests the webhooks that are down."""

    def __init__(self, *, pseudonymize: bool = False, key: str | None = None) -> None:
        self.sent = Sent()
        self._pseudonymize, self._key = pseudonymize, key
        self._records: Records | None = None
        self._resting: dict[str, float] = {}  # webhooks that are down, and until when they are left alone

    def send(self, store: Store, must_stop: Callable[[], bool]) -> None:
        self._resting = {url: until for url, until in self._resting.items() if until > time.monotonic()}
        tried: set[int] = set()  # with slow webhooks, a failure may fall due again before the rest are through
        while not must_stop():
            with store.reading() as connection:
                due = deliveries.next_due(connection, LEASED_AT_ONCE, list(self._resting))
            if tried.issuperset(due):
                break
            with store.writing() as connection:
                leased = deliveries.lease(connection, due, LEASE)
            tried.update(leased)
            for number in leased:
                self._send_one(store, number, must_stop())
        with store.reading() as connection:
            self.sent.waiting = deliveries.waiting(connection)

    def _send_one(self, store: Store, number: int, is_too_late: bool) -> None:
        # Read only now, so that nothing is sent that has been corrected or forgotten since it was leased.
        with store.reading() as connection:
            row = deliveries.load(connection, number)
            if row is None:
                return
            self._records = self._records or Records(store.folder, pseudonymize=self._pseudonymize, key=self._key)
            record = self._records.of(connection, row)
        if is_too_late or row.webhook in self._resting:
            with store.writing() as connection:
                deliveries.give_back(connection, number)
        elif not Candidate(row.indexed_title, row.text).meets(rule_in(row.rule)):
            with store.writing() as connection:
                deliveries.withdraw(connection, number)
        elif failure := _post(row.webhook, record):
            self.sent.problems[shown_webhook(row.webhook)] = failure.problem
            if failure.is_general:
                self._resting[row.webhook] = time.monotonic() + _wait(1, failure)
            with store.writing() as connection:
                deliveries.fail(connection, number, failure.problem, timedelta(seconds=_wait(row.attempts, failure)))
        else:
            self.sent.delivered += 1
            with store.writing() as connection:
                deliveries.succeed(connection, number)


def _wait(attempts: int, failure: Failure) -> int:
    return min(max(FIRST_WAIT << max(attempts - 1, 0), failure.asked_wait), LONGEST_WAIT)


def _post(url: str, record: dict[str, Any]) -> Failure | None:
    headers = {
        "Content-Type": "application/json",
        "Idempotency-Key": record["id"],
        "User-Agent": f"ontoforum/{__version__}",
    }
    body = json.dumps(record).encode()
    # The errors' own words are not kept, because they hold the whole address.
    try:
        with requests.post(url, body, headers=headers, timeout=TIMEOUT, allow_redirects=False, stream=True) as answer:
            status, asked = answer.status_code, answer.headers.get("Retry-After", "")
    except requests.Timeout:
        return Failure(f"no answer in {TIMEOUT} seconds")
    except requests.exceptions.SSLError:
        return Failure("no trusted TLS connection")
    except (OSError, ValueError):
        return Failure("no connection")
    if 200 <= status < 300:
        return None
    problem = f"HTTP {status}" + (", a redirect, which is not followed" if 300 <= status < 400 else "")
    return Failure(problem, status not in REFUSALS_OF_ONE, int(asked[:9]) if asked.isdecimal() else 0)
