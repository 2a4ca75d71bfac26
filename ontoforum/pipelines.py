"""Item pipelines that store a page. Other items pass through them, posts with pseudonyms if that is asked for."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ontoforum.errors import UserError
from ontoforum.items import PageItem, PostItem
from ontoforum.store.database import Store, StoreError
from ontoforum.store.watches import watch_deliveries

if TYPE_CHECKING:
    from ontoforum.exports.pseudonyms import Pseudonyms
    from ontoforum.watching.courier import Courier


class PageStored(DropItem):
    """A page item goes no further than the store."""


class PageCachePipeline:
    """Caches the page's original bytes and headers."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            item.writes.append(item.changes.write_page)
        return item


class PostsPipeline:
    """Stores the page's posts, each once, and notes edits and deletions."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            item.writes.append(item.changes.write_posts)
        return item


class KeywordIndexPipeline:
    """Indexes the posts that `PostsPipeline` has added or changed."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            item.writes.append(item.changes.write_index)
        return item


class CommitPipeline:
    """Commits the earlier pipelines' writes with the page's links, all or nothing.

    No crawl runs without this pipeline, so it also keeps the promise of ONTOFORUM_PSEUDONYMIZE, and has the
    matches of watches sent to their webhooks.
    """

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._hides_names = crawler.settings.getbool("ONTOFORUM_PSEUDONYMIZE")
        self._pseudonyms: Pseudonyms | None = None
        self._courier: Courier | None = None
        self._store: Store | None = None
        self._forum_ids: set[str] = set()
        crawler.signals.connect(self._send_the_rest, signals.spider_closed)
        crawler.signals.connect(self._stop_sending, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if self._hides_names and isinstance(item, PostItem):
            assert self._pseudonyms is not None  # a run commits something before its first post
            return PostItem(self._pseudonyms.applied_to(item))
        if not isinstance(item, PageItem):
            return item
        if self._hides_names and self._pseudonyms is None:
            self._pseudonyms = _pseudonyms_for(item.store, self.crawler.settings["ONTOFORUM_PSEUDONYM_KEY"])
        item.changes.pseudonymize = self._hides_names
        with item.store.deferring() as connection:  # the spider flushes before its next request
            for write in (*item.writes, item.changes.write_progress):
                write(connection)
        self._have_matches_sent(item)
        raise PageStored("stored")

    async def close_spider(self) -> None:
        # The last moment at which items still reach the feeds, for a crawl that a limit or a signal has ended.
        if wind_up := getattr(self.crawler.spider, "wind_up", None):
            await wind_up()
        if self._store and not self._courier:
            with suppress(StoreError):  # which the crawl has reported
                self._start_courier_if_needed(self._store)  # a corrected text may have brought a match

    async def _send_the_rest(self, reason: str) -> None:
        # Not in close_spider: Scrapy abandons a closing that a signal interrupts, and the feeds would still be open.
        if self._courier:
            sent = await self._courier.finish(self._forum_ids, hurried=reason == "shutdown")
            assert self.crawler.stats is not None
            self.crawler.stats.set_value("ontoforum/webhooks/delivered", sent.delivered)

    async def _stop_sending(self) -> None:
        if self._courier:
            await self._courier.finish(self._forum_ids, hurried=True)
            self._courier.report()

    def _have_matches_sent(self, item: PageItem) -> None:
        if item.changes.thread:
            self._forum_ids.add(item.changes.thread.thread["forum_id"])
        # The first page is the moment to look for what earlier crawls have left.
        if not self._courier and (item.changes.owed or not self._store):
            self._store = item.store
            self._start_courier_if_needed(item.store)

    def _start_courier_if_needed(self, store: Store) -> None:
        """A crawl with nothing to send starts no thread, and imports no HTTP client."""
        with store.reading() as connection:
            if not watch_deliveries.waiting(connection):
                return
        from ontoforum.watching.courier import Courier
        from ontoforum.watching.webhooks import Sender

        settings = self.crawler.settings
        open_store = partial(Store, store.folder, url=settings["ONTOFORUM_DATABASE_URL"] or None)
        self._courier = Courier(
            open_store, Sender(pseudonymize=self._hides_names, key=settings["ONTOFORUM_PSEUDONYM_KEY"])
        )


def _pseudonyms_for(store: Store, key: str | None) -> Pseudonyms:
    from ontoforum.exports.pseudonyms import Pseudonyms, load_key
    from ontoforum.store.reports.export import known_authors

    def authors_among(forum_id: str, names: Collection[str]) -> set[str]:
        with store.reading() as connection:
            return known_authors(connection, forum_id, names)

    try:
        return Pseudonyms(load_key(store.folder, key), authors_among)
    except UserError as error:
        raise StoreError(str(error)) from error  # which closes the spider
