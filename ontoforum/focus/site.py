"""How a topic steers a crawl of pages that are no threads. A site's sections stand in for a forum's boards."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ontoforum.focus.board_stats import PROMISING_TITLE
from ontoforum.focus.modes import Focus, Order, Tunnel
from ontoforum.pages.article import Anchor, SitePage
from ontoforum.topics.matches import Matches
from ontoforum.urls.normalize import address, locator
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import LinkPath, Target

LONGEST_TUNNEL = 4  # irrelevant pages in a row; twice as many for a link whose words are promising
PAGE_WEIGHT = 0.25  # in a link's rank, where a specific term in its own words is about 1
CROWDING = 0.02  # what a section loses each time its pages double, so that equal sections take turns
TIE_BREAK = 0.02  # between links that the mode takes for equal
NUMBERS = re.compile(r"\d+")


def section_of(url: str) -> str:
    """The first folder, without its numbers.

    >>> section_of("http://a.test/news2024/may/7"), section_of("http://a.test/about")
    ('news#', '')
    """
    folders = locator(url).partition("?")[0].split("/")[1:-1]
    return NUMBERS.sub("#", folders[0]) if folders else ""


def is_stuffed(text: Matches) -> bool:
    """Whether a text has more terms, with fewer words between them, than anybody writes."""
    is_repetitive = text.total >= 4 * len(text.tallies)
    return text.total >= 12 and text.total >= (0.3 if is_repetitive else 0.6) * text.words


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a fetched page is worth, and what its links inherit."""

    text: Matches
    score: float | None
    evidence: float  # from 0 to 1, and a half at the threshold
    distance: int  # irrelevant pages in a row, up to and including this one
    lists_promise: bool
    ranks: dict[str, float]  # of the links, by their labels
    objection: Problem | None  # against all of its links


class SiteFocus(Focus):
    """Adds to one of the forums' modes what links between any pages need."""

    def __init__(self, mode: Focus) -> None:
        self._mode = mode
        self._pages: Counter[str | None] = Counter()

    def read(self, name: str, page: SitePage, distance: int, match: Callable[[str], Matches]) -> Verdict:
        """Score a fetched page and note it for its section. `distance` is that of the link which led to it."""
        section, title, text = section_of(page.url), match(page.title), match(page.text)
        if section and section not in self._pages:
            self.meet_board(section, section, match(section.replace("-", " ").replace("_", " ")))
        score = self.score(title, text)
        objection = self.saw_thread(name, section or None, score or 0.0, title + text)
        evidence = self._mode.yields.evidence(score or 0.0) if isinstance(self._mode, Order) else 0.0
        ranks = {it.label: self.link_rank(match(it.label)) for it in page.anchors.values()}
        listed = (ranks[it.label] for it in page.anchors.values() if not it.in_menu)
        lists_promise = any(rank >= PROMISING_TITLE for rank in listed)
        return Verdict(text, score, evidence, 0 if evidence >= 0.5 else distance + 1, lists_promise, ranks, objection)

    def target_of(self, verdict: Verdict, anchor: Anchor, match: Callable[[str], Matches]) -> Target:
        """The page that a link leads to, with its rank and distance."""
        own = verdict.ranks.get(anchor.label)
        own = self.link_rank(match(anchor.label)) if own is None else own
        # A menu is the same on every page, so the page says nothing for its links.
        rank = own + PAGE_WEIGHT * verdict.evidence * (not anchor.in_menu)
        # A list is read on for as long as it names promising pages.
        distance = 0 if anchor.is_flip and verdict.lists_promise else verdict.distance
        target = Target("thread", address(anchor.url), 1, anchor.url, rank=rank, title=anchor.label)
        target.board, target.path = section_of(anchor.url) or None, LinkPath(distance)
        return target

    def refusal(self, target: Target) -> Problem | None:
        if not isinstance(self._mode, Tunnel) or not target.path.distance:
            return None
        reach = LONGEST_TUNNEL * (2 if target.rank >= PROMISING_TITLE else 1)
        return Problem.TOO_FAR if target.path.distance > reach else self._mode.refusal(target)

    def score(self, title: Matches, text: Matches) -> float | None:
        return self._mode.score(Matches(), Matches()) if is_stuffed(text) else self._mode.score(title, text)

    def link_rank(self, title: Matches) -> float:
        return self._mode.link_rank(title)

    def meet_board(self, key: str, name: str, matches: Matches) -> None:
        self._mode.meet_board(key, name, matches)

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> Problem | None:
        self._pages[board] += 1
        return self._mode.saw_thread(thread, board, score, page)

    def priority(self, target: Target) -> float:
        if target.kind == "index":  # the seed
            return math.inf
        crowding = CROWDING * math.log2(1 + self._pages[target.board])
        return self._mode.priority(target) - crowding + TIE_BREAK * target.rank

    def count_in_flight(self, target: Target, change: int) -> None:
        self._mode.count_in_flight(target, change)

    def conclude(self) -> None:
        self._mode.conclude()

    def judge(self, board: str | None, score: float | None, final: bool) -> tuple[float | None, bool | None]:
        return self._mode.judge(board, score, final)
