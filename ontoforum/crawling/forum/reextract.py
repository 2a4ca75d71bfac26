"""Extracting a forum's posts again from its cached pages, as after its template was edited. Nothing is requested."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.forum import rounds
from ontoforum.crawling.forum.crawl import ForumCrawl
from ontoforum.store.changes import Changes


class CacheCrawl(ForumCrawl):
    """A crawl that reads each cached thread page again."""

    def begin(self, forum: Row[Any], has_new_options: bool, seeded: Sequence[str]) -> Changes:
        self.context.round = forum.round
        rounds.recall_boards(self.context)
        return self.context.changes()

    def next_fetch(self) -> Steps[Fetch | None]:
        yield from ()
        return None

    def on_idle(self) -> Steps[bool]:
        yield from self.templates.extract_again()
        return False
