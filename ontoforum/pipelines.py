"""The item pipelines. Four write a page's `Changes` into one transaction, and one gives posts their pseudonyms."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from sqlalchemy import Connection

from ontoforum import signals
from ontoforum.addon import pseudonym_mode
from ontoforum.errors import UserError
from ontoforum.items import PostItem
from ontoforum.store.changes import Changes
from ontoforum.store.content import files, forums, page_cache, urls
from ontoforum.store.content.posts import ThreadPage
from ontoforum.store.content.tombstones import Forgotten
from ontoforum.store.database import Store, StoreError
from ontoforum.store.forget import screening
from ontoforum.store.index import keyword_index
from ontoforum.store.updates import planning, threads, writer
from ontoforum.store.updates.observations import Log
from ontoforum.store.watches import watch_matches
from ontoforum.urls.normalize import host_of
from ontoforum.urls.states import Problem

if TYPE_CHECKING:
    from ontoforum.pseudonyms.posts import Pseudonyms


class PageStored(DropItem):
    """A page's changes go no further than the store."""


class _Pipeline:
    crawler: Crawler

    def __init__(self, crawler: Crawler | None = None) -> None:
        if crawler:
            self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def store(self) -> Store:
        store: Store = self.crawler.spider.store  # type: ignore[union-attr]
        return store


class PageCachePipeline(_Pipeline):
    """Caches the page's original bytes and headers, but nothing that was forgotten."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Changes) and item.page:
            with self.store.staging() as connection:
                forgotten = Forgotten(connection, item.forum_id, host_of(item.page.download.url))
                if entry := screening.cacheable(forgotten, item.page, item.thread) if forgotten else item.page:
                    page_cache.save(connection, entry, item.forum_id, item.run_id)
        return item


class PostsPipeline(_Pipeline):
    """Stores the page's posts, each once, and notes edits, deletions and the watches that they meet."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Changes) and item.forum_id and (item.thread or item.ends or item.deleted or item.refiled):
            forum_id, run_id, written = item.forum_id, item.run_id, item.written
            with self.store.staging() as connection:
                if item.thread:
                    self._save(connection, item, item.thread)
                for thread_id, end in item.ends.items():
                    writer.save_end(connection, forum_id, thread_id, end, run_id, written)
                for thread_id, ids in item.deleted.items():
                    threads.delete_posts(connection, forum_id, thread_id, ids, run_id, written)
                for thread_id, board in item.refiled.items():
                    writer.refile(connection, thread_id, *board)
                hides_names = bool(pseudonym_mode(self.crawler.settings))
                written.matches = watch_matches.note(
                    connection, written.index, written.unindex, pseudonymize=hides_names
                )
        return item

    def _save(self, connection: Connection, item: Changes, page: ThreadPage) -> None:
        written = item.written
        if not (forgotten := Forgotten(connection, page.thread["forum_id"])):
            writer.save_page(connection, page, item.run_id, written)
        elif (is_gone := screening.is_forgotten_thread(forgotten, page)) or not screening.save_page(
            forgotten, page, item.run_id, written
        ):
            for target in item.targets:
                if target.thread_id == page.thread["id"]:
                    target.title = None
                    if is_gone:
                        target.skip(Problem.FORGOTTEN)


class KeywordIndexPipeline(_Pipeline):
    """Indexes the posts that `PostsPipeline` has added or changed."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Changes) and (item.written.index or item.written.unindex):
            # SQLite writes out a segment of the index at each later statement, so pages that commit together share one.
            self.store.defer(partial(keyword_index.remove, entries=item.written.unindex))
            self.store.defer(partial(keyword_index.add, entries=item.written.index))
        return item


class PseudonymPipeline(_Pipeline):
    """Replaces the names in posts that are on their way to the feeds, if ONTOFORUM_PSEUDONYMIZE asks for that."""

    _pseudonyms: Pseudonyms | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not pseudonym_mode(crawler.settings):
            raise NotConfigured
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        # A page comes before the first post, and its failure stops the crawl, where a post's would only be logged.
        if isinstance(item, Changes | PostItem) and self._pseudonyms is None:
            from ontoforum.pseudonyms.posts import Pseudonyms  # only now, as its patterns are slow to compile

            settings = self.crawler.settings
            try:
                self._pseudonyms = Pseudonyms.for_news(
                    self.store.folder, pseudonym_mode(settings), settings["ONTOFORUM_PSEUDONYM_KEY"]
                )
            except UserError as error:
                raise StoreError(str(error)) from error
        if not (isinstance(item, PostItem) and self._pseudonyms):
            return item
        with self.store.reading() as connection:
            self._pseudonyms.learn(connection, item["forum_id"])
        return PostItem(self._pseudonyms.applied_to(item))


class CommitPipeline(_Pipeline):
    """Stores the page's links, or a file, and commits them with what the earlier pipelines have written."""

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Changes):
            return item
        with self.store.staging() as connection:
            if item.forum_id:
                urls.save(connection, item.forum_id, item.targets)
                for key, seen in item.listings.items():
                    Log(connection, item.forum_id, "index", key).add(seen)
                planning.save_inquiries(connection, item.forum_id, item.inquiries, item.closed_inquiries)
                for entry in item.files:
                    files.save(connection, item.forum_id, entry)
                if item.forum:
                    forums.change(connection, item.forum_id, item.forum)
        self.store.commit(item.may_wait)
        self.crawler.signals.send_catch_log(signals.page_stored, item=item)
        raise PageStored("stored")

    async def close_spider(self) -> None:
        await self.crawler.signals.send_catch_log_async(signals.pipelines_closing)


def check_pipelines(settings: BaseSettings) -> None:
    """Refuse settings with which posts would be lost, left out of the index, or sent with their names."""
    paths = build_component_list(settings.get_component_priority_dict_with_base("ITEM_PIPELINES"))
    enabled = [it for it in map(load_object, paths) if isinstance(it, type)]

    def place(wanted: type) -> int | None:
        return next((place for place, it in enumerate(enabled) if issubclass(it, wanted)), None)

    in_order: list[type] = [PostsPipeline, KeywordIndexPipeline, CommitPipeline]
    for needed in in_order + [PseudonymPipeline] * bool(pseudonym_mode(settings)):
        if place(needed) is None:
            raise UserError(f"This crawl needs {needed.__name__}, which ITEM_PIPELINES switches off. Put it back.")
    for earlier, later in (*pairwise(in_order), (PageCachePipeline, CommitPipeline)):
        if (place(earlier) or 0) > (place(later) or 0):
            raise UserError(f"In ITEM_PIPELINES, give {earlier.__name__} a lower order than {later.__name__}.")
