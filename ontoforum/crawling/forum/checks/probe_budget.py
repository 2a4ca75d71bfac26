"""What probes may spend: so many fruitless requests in a run, and so many tries for each group of links."""

from __future__ import annotations

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.forum.context import Context
from ontoforum.learning.links.unexplained import Unexplained
from ontoforum.pages.page import Page
from ontoforum.urls.states import Problem

TRIES_WHERE_SHORT = 2  # for one group; elsewhere it has one
LASTING = (
    Problem.NOT_FOUND,
    Problem.NOT_A_PAGE,
    Problem.ROBOTS_TXT,
    Problem.OFF_SITE,
    Problem.ACTION,
    Problem.LOGIN_WALL,
    Problem.FORBIDDEN,
)


class ProbeBudget:
    """Fetches the pages of probes while it can afford to, and remembers the groups that it could not try."""

    def __init__(self, context: Context, requests: int) -> None:
        self.context = context
        self.left = requests
        self.untried: set[Unexplained] = set()
        self.asked: set[str] = set()

    def is_open(self, group: Unexplained, url: str, is_short: bool) -> bool:
        tries = TRIES_WHERE_SHORT if is_short else 1
        return url not in group.tried and url not in self.asked and len(group.tried) < tries

    def fetch(self, group: Unexplained, url: str, is_short: bool) -> Steps[Page | None]:
        """The link's page, if it is the group's turn. An outage does not use up its tries."""
        context = self.context
        if not self.is_open(group, url, is_short):
            return None
        cached = context.fetcher.cached(url, context.round_started)
        is_free = cached is not None or context.fetcher.holds(url)
        if self.left <= 0 and not is_free:
            self.untried.add(group)
            return None
        self.asked.add(url)
        self.left -= not is_free
        context.count("probes", not is_free)
        result = cached or (yield from context.fetcher.get(url))
        if result.problem and result.problem not in LASTING:
            self.untried.add(group)
        else:
            group.tried.append(url)
        return result.page

    def refund(self, group: Unexplained) -> None:
        """The group's last probe has brought something, and so costs neither the budget nor the group a try."""
        self.left += 1
        group.has_yielded = True
        group.tried.pop()
