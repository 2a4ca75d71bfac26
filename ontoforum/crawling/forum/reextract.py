"""Extracting a forum's posts again from its cached pages, as after its template was edited. Nothing is requested."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.job import without_fetches
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.forum.crawl import ForumCrawl
from ontoforum.crawling.run import backlog
from ontoforum.store.changes import Changes
from ontoforum.urls.states import State


class CacheCrawl(ForumCrawl):
    """A crawl that reads each cached thread page again."""

    reads_round = False

    def begin(self, has_new_options: bool, seeded: Sequence[str]) -> Changes:
        backlog.recall_boards(self.run, self.targets)
        return self.run.changes()

    def next_fetch(self) -> Steps[Fetch | None]:
        yield from ()
        return None

    def on_idle(self) -> Steps[bool]:
        """Pages that gave no post before are read too, and the cached ones that follow them."""
        yield from self.templates.extract_again()
        waiting = deque(it for it in self.targets.find(kind="thread", state=State.PENDING) if not it.fetched_at)
        while self.model.extractor.ready and (target := self.targets.frontier.pop() or (waiting and waiting.popleft())):
            if not target.fetched_at and target.kind == "thread" and (result := self.fetcher.cached(target.url)):
                yield from without_fetches(self.read(target, result))
        return False
