"""Item pipelines that store a page. Other items pass through them, posts with pseudonyms if that is asked for."""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ontoforum.errors import UserError
from ontoforum.items import PageItem, PostItem
from ontoforum.store import watch_deliveries
from ontoforum.store.database import Store, StoreError

if TYPE_CHECKING:
    from ontoforum.exports.pseudonyms import Pseudonyms
    from ontoforum.watching.courier import Courier

# Seconds that webhooks get at the end of a crawl, and of one that was told to stop.
LAST_SENDING, HURRIED_SENDING = 60, 2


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
        self._has_looked = False
        self._forums_matched: set[str] = set()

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
        with item.store.writing() as connection:
            for write in (*item.writes, item.changes.write_progress):
                write(connection)
        self._have_matches_sent(item)
        raise PageStored("stored")

    async def close_spider(self) -> None:
        # The last moment at which items still reach the feeds, for a crawl that a limit or a signal has ended.
        if wind_up := getattr(self.crawler.spider, "wind_up", None):
            await wind_up()
        if self._courier:
            seconds = LAST_SENDING if self.crawler.crawling else HURRIED_SENDING
            sent = await asyncio.to_thread(self._courier.finish, self._forums_matched, seconds)
            assert self.crawler.stats is not None
            self.crawler.stats.set_value("ontoforum/webhooks/delivered", sent.delivered)
            self.crawler.stats.set_value("ontoforum/webhooks/waiting", sent.waiting)

    def _have_matches_sent(self, item: PageItem) -> None:
        """A crawl with nothing to send starts no thread, and imports no HTTP client."""
        is_owed = bool(item.changes.owed)
        if is_owed and item.changes.thread:
            self._forums_matched.add(item.changes.thread.thread["forum_id"])
        if not self._has_looked:  # for what earlier crawls have left
            self._has_looked = True
            with item.store.reading() as connection:
                is_owed = bool(watch_deliveries.waiting(connection))
        if is_owed and self._courier is None:
            from ontoforum.watching.courier import Courier
            from ontoforum.watching.webhooks import Sender

            settings = self.crawler.settings
            open_store = partial(Store, item.store.folder, url=settings["ONTOFORUM_DATABASE_URL"] or None)
            sender = Sender(pseudonymize=self._hides_names, key=settings["ONTOFORUM_PSEUDONYM_KEY"])
            self._courier = Courier(open_store, sender)


def _pseudonyms_for(store: Store, key: str | None) -> Pseudonyms:
    from ontoforum.exports.pseudonyms import Pseudonyms, load_key
    from ontoforum.store.exporting import known_authors

    def authors_among(forum_id: str, names: Collection[str]) -> set[str]:
        with store.reading() as connection:
            return known_authors(connection, forum_id, names)

    try:
        return Pseudonyms(load_key(store.folder, key), authors_among)
    except UserError as error:
        raise StoreError(str(error)) from error  # which closes the spider
