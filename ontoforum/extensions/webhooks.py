"""The extension that sends the matches of watches to their webhooks while a crawl runs."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Self

from scrapy.crawler import Crawler
from scrapy.signals import engine_stopped, spider_closed

from ontoforum.addon import pseudonym_mode
from ontoforum.signals import page_stored
from ontoforum.store.changes import Changes
from ontoforum.store.database import Store, StoreError
from ontoforum.store.watches import watch_deliveries

if TYPE_CHECKING:
    from ontoforum.watching.courier import Courier


class Webhooks:
    """Starts a courier once a match waits, and lets it finish when the crawl has closed."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._courier: Courier | None = None
        self._has_looked = False
        self._forum_ids: set[str] = set()
        crawler.signals.connect(self._on_page_stored, page_stored)
        crawler.signals.connect(self._on_spider_closed, spider_closed)
        crawler.signals.connect(self._on_engine_stopped, engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _on_page_stored(self, item: Changes) -> None:
        if item.thread:
            self._forum_ids.add(item.thread.thread["forum_id"])
        # The first page is the moment to look for what earlier crawls have left.
        if item.written.matches or not self._has_looked:
            self._start_if_needed()

    async def _on_spider_closed(self, reason: str) -> None:
        if self._has_looked:
            self._start_if_needed()  # a corrected text may have brought a match
        if self._courier:
            sent = await self._courier.finish(self._forum_ids, hurried=reason == "shutdown")
            assert self.crawler.stats is not None
            self.crawler.stats.set_value("ontoforum/webhooks/delivered", sent.delivered)

    async def _on_engine_stopped(self) -> None:
        if self._courier:
            await self._courier.finish(self._forum_ids, hurried=True)
            self._courier.report()

    def _start_if_needed(self) -> None:
        """A crawl with nothing to send starts no thread, and imports no HTTP client."""
        self._has_looked = True
        store: Store = self.crawler.spider.store  # type: ignore[union-attr]
        is_waiting = False
        with suppress(StoreError), store.reading() as connection:  # the crawl reports a failing store
            is_waiting = not self._courier and bool(watch_deliveries.waiting(connection))
        if is_waiting:
            from ontoforum.watching.courier import Courier
            from ontoforum.watching.webhooks import Sender

            settings = self.crawler.settings
            sender = Sender(pseudonymize=bool(pseudonym_mode(settings)), key=settings["ONTOFORUM_PSEUDONYM_KEY"])
            self._courier = Courier(
                partial(Store, store.folder, url=settings["ONTOFORUM_DATABASE_URL"] or None, finishes=False), sender
            )
