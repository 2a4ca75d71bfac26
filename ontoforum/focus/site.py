"""How a topic steers a crawl of pages that are no threads. A site's sections stand in for a forum's boards."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ontoforum.focus.modes import Focus, Order, Tunnel
from ontoforum.focus.scores import evidence
from ontoforum.pages.article import Anchor, SitePage
from ontoforum.topics.matches import Matches
from ontoforum.urls.normalize import address, locator
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import LinkPath, Target

PROMISING_TITLE = 0.3
LONGEST_TUNNEL = 4  # irrelevant pages in a row; twice as many for a link whose words are promising
FEWEST_IN_A_SECTION = 10  # pages read, before any is skipped as unlikely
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
    rank: float | None
    evidence: float  # from 0 to 1, and a half at the threshold
    distance: int  # irrelevant pages in a row, up to and including this one
    lists_promise: bool
    ranks: dict[str, float]  # of the links, by their labels
    objection: Problem | None  # against all of its links


class SiteFocus(Focus):
    """Adds to one of the forums' modes what links between any pages need."""

    def __init__(self, mode: Focus) -> None:
        super().__init__(mode.threshold)
        self._mode = mode
        self.candidates, self.delivers_all = mode.candidates, mode.delivers_all
        self._pages: Counter[str | None] = Counter()

    def read(self, link: Target, page: SitePage, distance: int, match: Callable[[str], Matches]) -> Verdict:
        """Score a fetched page, and learn from it for links like the one that led to it, which had this `distance`."""
        section, title, text = section_of(page.url), match(page.title), match(page.text)
        if section and section not in self._pages:
            self.meet_board(section, match(section.replace("-", " ").replace("_", " ")))
        score = self.score(title, text)
        objection = self.saw_thread(link, score or 0.0, title + text)
        rank, distance = self.rank(score, title + text), distance + 1
        weight = evidence(score or 0.0, self.threshold) if isinstance(self._mode, Order) else 0.0
        ranks = {it.label: self.link_rank(match(it.label)) for it in page.anchors.values()}
        listed = (ranks[it.label] for it in page.anchors.values() if not it.in_menu)
        lists_promise = any(rank >= PROMISING_TITLE for rank in listed)
        return Verdict(text, score, rank, weight, 0 if weight >= 0.5 else distance, lists_promise, ranks, objection)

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
        if target.path.distance > reach:
            return Problem.TOO_FAR
        # A page may be worth no more than its links, which the model cannot know of a section that it has hardly seen.
        is_known = self._pages[target.board] >= FEWEST_IN_A_SECTION and target.board not in self.boards_on_topic
        return self._mode.refusal(target) if is_known else None

    def score(self, title: Matches, text: Matches) -> float | None:
        """A page that is stuffed with terms has none, and so is never relevant."""
        return None if is_stuffed(text) else self._mode.score(title, text)

    def rank(self, score: float | None, matches: Matches) -> float | None:
        return self._mode.score(Matches(), Matches()) if score is None else self._mode.rank(score, matches)

    def link_rank(self, title: Matches) -> float:
        return self._mode.link_rank(title)

    def expect(self, target: Target) -> None:
        self._mode.expect(target)

    def saw_thread(self, target: Target, score: float, page: Matches | None) -> Problem | None:
        self._pages[target.board] += 1
        return self._mode.saw_thread(target, score, page)

    def priority(self, target: Target) -> float:
        if target.kind == "index":  # the seed
            return math.inf
        return self.standing(target) - CROWDING * math.log2(1 + self._pages[target.board])

    def standing(self, target: Target) -> float:
        return self._mode.priority(target) + TIE_BREAK * target.rank
