"""The loop of link learning: fetch the link that the table says is most worth it, and enter what it led to."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.learning.links.evidence import Example, Group, Lead, Outcome
from ontoforum.learning.links.leads import DUE
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.pages.page import Page
from ontoforum.urls.states import Problem

IN_VAIN_A_PAGE = 8  # requests, after which a listing's other links wait for the closing search
FRUITFUL = (Outcome.THREAD, Outcome.TEXT, Outcome.LISTING, Outcome.WANTED)
LASTING = (
    Problem.NOT_FOUND,
    Problem.NOT_A_PAGE,
    Problem.ROBOTS_TXT,
    Problem.OFF_SITE,
    Problem.ACTION,
    Problem.LOGIN_WALL,
    Problem.FORBIDDEN,
)


class Search:
    """Follows leads while it can afford to. A page that is at hand, or that proves useful, costs nothing."""

    def __init__(self, fetcher: LearningFetcher, learner: LinkLearner, in_vain: int = IN_VAIN_A_PAGE) -> None:
        self.fetcher, self.learner = fetcher, learner
        self.requests = 0
        self.untried: set[Group] = set()  # for want of requests, or because of an outage
        self._left = in_vain

    def run(
        self, worth: Callable[[Lead], float | None], take: Callable[[Lead, Page], Outcome], since: datetime | None
    ) -> Steps[None]:
        """`take` enters a lead's page in the table. Cached pages serve if they were fetched `since` that time."""
        fetcher, table = self.fetcher, self.learner.table
        self.untried.clear()
        while lead := table.best(lambda it: None if it.group in self.untried else worth(it)):
            url = lead.link.url
            held = fetcher.recall(url) or (since and fetcher.cached(url, since))
            if not held and self._left <= 0:
                self.untried.add(lead.group)
                continue
            table.asked.add((lead.group.hope, url))
            result = held or (yield from fetcher.get(url))
            is_fruitful = result.page is not None and not result.problem and take(lead, result.page) in FRUITFUL
            self.requests += not held
            self._left -= not (held or is_fruitful)
            if result.problem in LASTING:
                self.learner.record(lead, Outcome.EMPTY)
            elif result.problem and not lead.group.is_main:
                self.untried.add(lead.group)

    def explain(
        self,
        page: Page,
        source: str,
        may_fetch: Callable[[Example], bool],
        survey: Callable[[], None] = lambda: None,
        since: datetime | None = None,
    ) -> Steps[None]:
        """Follow the leads that `survey` finds due on a page of the board or thread whose key is `source`."""

        def worth(lead: Lead) -> float | None:
            group, link = lead
            is_due = link.source == source and link.promise >= DUE and group.is_open()
            is_due = is_due and (group.is_main or len(group.urls) > 1 or not self.learner.table.is_like_a_failure(lead))
            return link.promise if is_due and self.fetcher.may_have(link.url) and may_fetch(link) else None

        def take(lead: Lead, found: Page) -> Outcome:
            outcome = self.learner.note(lead, found, page)
            survey()
            return outcome

        survey()
        yield from self.run(worth, take, since)
