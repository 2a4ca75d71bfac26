"""Extracting a forum's posts again from its cached pages, as after its template was edited. Nothing is requested."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum import rounds
from ontoforum.crawling.forum.crawl import ForumCrawl
from ontoforum.store.changes import Changes
from ontoforum.store.content import page_cache
from ontoforum.urls.states import State


class CacheCrawl(ForumCrawl):
    """A crawl that reads each cached thread page again."""

    def begin(self, forum: Row[Any], has_new_options: bool, seeded: Sequence[str]) -> Changes:
        context = self.context
        context.round = forum.round
        rounds.recall_boards(context)
        fetched = context.find(kind="thread", state=State.FETCHED)
        self._pages = sorted(fetched, key=lambda target: (target.key, target.page), reverse=True)
        return context.changes()

    def next_fetch(self) -> Steps[Fetch | None]:
        context = self.context
        while self._pages:
            target = self._pages.pop()
            with context.store.reading() as connection:
                download = page_cache.load(connection, target.url)
            result = Result.of(download, context.fetcher.encoding) if download else None
            page = result.page if result else None
            if result and page and (posts := context.extractor.read(page, context.extractor.locate(page))):
                yield from self.threads.store_again(target, result, posts)
                context.count("pages/thread")
        return None

    def on_idle(self) -> Steps[bool]:
        yield self.context.changes()
        return False
