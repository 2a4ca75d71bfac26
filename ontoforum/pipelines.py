"""Item pipelines that store a page. Other items pass through them untouched."""

from __future__ import annotations

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ontoforum.items import PageItem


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
    """Commits the earlier pipelines' writes with the page's links, all or nothing."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        with item.store.writing() as connection:
            for write in (*item.writes, item.changes.write_progress):
                write(connection)
        raise PageStored("stored")

    async def close_spider(self) -> None:
        # The last moment at which items still reach the feeds, for a crawl that a limit or a signal has ended.
        if wind_up := getattr(self.crawler.spider, "wind_up", None):
            await wind_up()
