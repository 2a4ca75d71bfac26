"""Sending matches while a crawl runs, from a thread with its own connection to the store."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Collection

from ontoforum.errors import UserError
from ontoforum.store.database import Store
from ontoforum.store.watches import watch_deliveries
from ontoforum.watching.webhooks import Sender, Sent

logger = logging.getLogger(__name__)

PAUSE = 2.0  # seconds between two looks at what is due
LAST_SENDING, HURRIED_SENDING = 60, 1  # seconds that webhooks get at the end of a crawl, and of one told to stop
GRACE = 3.0  # for the request that is under way when time is up


class Courier:
    """Runs a `Sender` in the background until the crawl finishes."""

    def __init__(self, open_store: Callable[[], Store], sender: Sender) -> None:
        self._open_store, self._sender = open_store, sender
        self._ending = threading.Event()
        self._deadline = math.inf
        self._forum_ids: Collection[str] = ()
        self._problem: str | None = None
        # A daemon, so that a webhook that hangs cannot keep the process alive. Its lease runs out instead.
        self._thread = threading.Thread(target=self._run, name="webhooks", daemon=True)
        self._thread.start()

    async def finish(self, forum_ids: Collection[str], *, hurried: bool) -> Sent:
        """Send what is left, also what was held back for these forums."""
        self._forum_ids = forum_ids
        self._deadline = min(self._deadline, time.monotonic() + (HURRIED_SENDING if hurried else LAST_SENDING))
        self._ending.set()
        while self._thread.is_alive() and time.monotonic() < self._deadline + GRACE:
            await asyncio.sleep(0.05)
        return self._sender.sent

    def report(self) -> None:
        sent = self._sender.sent
        for host, problem in list(sent.problems.items()):
            logger.warning("The webhook at %s failed: %s.", host, problem)
        if self._problem:
            logger.warning("Matches could not be sent. %s", self._problem)
        if sent.waiting or self._problem or self._thread.is_alive():
            logger.warning(
                "Some matches still wait for their webhook. The next crawl or 'ontoforum watch send' sends them."
            )

    def _run(self) -> None:
        is_last = False
        while not is_last:
            try:
                with self._open_store() as store:
                    while not is_last:
                        if is_last := self._ending.is_set():
                            with store.writing() as connection:
                                watch_deliveries.settle(connection, self._forum_ids)
                        self._sender.send(store, lambda: time.monotonic() > self._deadline)
                        self._problem = None
                        self._ending.wait(PAUSE)
            except UserError as error:  # the database may come back
                self._problem = str(error)
                is_last = self._ending.is_set()
                self._ending.wait(PAUSE)
