"""The order of a crawl's closing steps. Each may queue pages, which are fetched before the next step is taken."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.forum.checks.dead_ends import DeadEnds
from ontoforum.crawling.forum.checks.login import Login
from ontoforum.crawling.forum.checks.more import More
from ontoforum.crawling.forum.checks.unlisted import Unlisted
from ontoforum.crawling.forum.checks.updates import Updates
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.crawling.run import backlog
from ontoforum.crawling.run.crawl import Crawl
from ontoforum.crawling.run.ranking import complete_sample
from ontoforum.crawling.setup import Setup
from ontoforum.store.changes import Changes


class Checks:
    """Takes the closing steps in turn. Those that look for more are taken again whenever more was found."""

    def __init__(self, crawl: Crawl, listings: ListingReader, login: Login, setup: Setup, is_live: bool) -> None:
        run, targets, fetcher, model = crawl.run, crawl.targets, crawl.fetcher, crawl.model
        self._frontier, self._failures, self._login = targets.frontier, crawl.failures, login
        self._more = More(run, targets, fetcher, model, listings, setup.probes)
        self._unlisted = Unlisted(run, targets, fetcher, model)
        self._updates = Updates(run, targets, fetcher, model.extractor, listings.boards, login) if is_live else None
        dead_ends = DeadEnds(run, targets, model.flipper)
        self._once: deque[Callable[[], Changes]] = deque(
            [
                partial(complete_sample, run, targets, setup.sample_share),
                dead_ends.accept_empty,
                dead_ends.retry,
                dead_ends.follow_up,
                partial(backlog.queue_stale, run, targets),
            ]
        )

    def begin(self, seeded: Sequence[str]) -> None:
        self._unlisted.seeded = list(seeded)

    def next_step(self) -> Steps[bool]:
        """Returns whether anything was queued."""
        yield from self._failures.check_refusals(is_last=True)
        if self._failures.outcome:
            return False
        for step in (self._failures.retry, self._unlisted.queue):
            yield step()
            if self._frontier:
                return True
        if (yield from self._more.search()):
            return True
        if (yield from self._unlisted.read_sitemaps()):
            return True
        while self._once:
            yield self._once.popleft()()
            if self._frontier:
                return True
        yield from self._login.last_check()
        if self._frontier or self._failures.outcome:
            return True
        return self._updates is not None and (yield from self._updates.next_step())
