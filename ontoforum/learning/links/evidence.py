"""The table of evidence: a forum's links by shape and place, with what each led to when it was fetched."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from ontoforum.learning.itf.patterns import Role
from ontoforum.urls.normalize import address, locator

Hope = Literal["boards", "index_flip", "thread_flip", "thread_view", "trees"]
WITH_A_DIGIT = re.compile(r"[^/?&=]*\d[^/?&=]*")
MOST_GROUPS = 150  # apart from those that the patterns are derived from
MOST_SAMPLES = 8  # of one group
MOST_URLS = 200  # of one group, from which its regex is made
DECISIVE_LEAD = 2  # in pages
TRIES_OF_A_LIST = 3  # that may be fruitless, if it is a page's main list


class Outcome(StrEnum):
    """What a link led to."""

    THREAD = "thread"
    TEXT = "text"  # a page with the link's title and words of its own, which shows no more than that of a thread
    LISTING = "listing"
    WANTED = "wanted"  # what its group was tried for: a further page, a whole thread, trees, or a list of boards
    COPY = "copy"  # threads or posts that other links lead to
    OTHER = "other"
    EMPTY = "empty"  # a missing page or an empty one, which says nothing of the links beside it


class Example(NamedTuple):
    """One link of a group, with the key of the board or thread on whose page it stands."""

    url: str
    label: str
    source: str
    promise: float


@dataclass(slots=True, eq=False)
class Group:
    """The links of one shape in one place, what they might lead to, and what those that were fetched did."""

    hope: Hope
    shape: str
    place: str  # for a pager, how the link looks
    seen: int = 0
    examples: list[Example] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by `name_of` each link
    main_on: set[str] = field(default_factory=set)  # `name_of` some pages whose first list it is
    urls: dict[str, str] = field(default_factory=dict)  # that this run has met, with their words
    is_list: bool = False  # the patterns have explained it as a listing's rows
    is_private: bool = False  # its links may be names or titles, so it is not saved
    via: str | None = None  # `name_of` the page that has it, while that is not known to be a listing

    @property
    def is_main(self) -> bool:
        return bool(self.main_on)

    @property
    def role(self) -> Role | None:
        """What most of its pages were. A thread can look like nothing much, but hardly like a listing."""
        listings, threads, against = self._tally()
        if listings >= max(threads, against, 1):
            return "index"
        return "thread" if threads > max(listings, against, 0.5) else None

    @property
    def has_yielded(self) -> bool:
        return self.role is not None or 0 < self.count(Outcome.WANTED) >= self._tally()[2]

    def count(self, *outcomes: Outcome) -> int:
        return sum(it in outcomes for it in self.outcomes.values())

    def is_open(self, tries: int = 1) -> bool:
        """Whether a further page could change its role, given that so many may be fruitless."""
        if len(self.outcomes) >= MOST_SAMPLES or self.count(Outcome.WANTED):
            return False
        listings, threads, against = tally = self._tally()
        if listings or threads:
            first, second, _ = sorted(tally, reverse=True)
            return first - second < DECISIVE_LEAD
        return against < TRIES_OF_A_LIST if self.is_main and len(self.urls) > 1 else len(self.outcomes) < tries

    def _tally(self) -> tuple[float, float, float]:
        times = Counter(self.outcomes.values())
        threads = times[Outcome.THREAD] + times[Outcome.TEXT] / 2
        return times[Outcome.LISTING], threads, times[Outcome.COPY] + times[Outcome.OTHER]


class Lead(NamedTuple):
    """A link that may be fetched, and the group that it speaks for."""

    group: Group
    link: Example


def name_of(url: str) -> str:
    """A name for a page that has none of its words, which may have to be forgotten."""
    return f"{zlib.crc32(address(url).encode(errors='replace')):08x}"


class Table:
    """A forum's groups of links, and what its sitemap said."""

    def __init__(self) -> None:
        self._groups: dict[tuple[Hope, str, str], Group] = {}
        self._in_vain: set[str] = set()  # `name_of` the links of unsaved groups that earlier runs have tried
        self.asked: set[tuple[Hope, str]] = set()  # in this run, whatever came of it
        self.untried = 0  # promising groups for which the budget did not suffice
        self.sitemap: dict[str, int] | None = None  # its threads, and how many no listing had

    def load(self, saved: dict[str, Any]) -> Table:
        """Add what an earlier run has stored."""
        self.untried, self.sitemap = saved.get("untried", 0), saved.get("sitemap")
        self._in_vain.update(saved.get("in_vain", ()))
        for it in saved.get("groups", ()):
            group = self.add(it["hope"], it["shape"], it["place"], [Example(*one) for one in it["examples"]])
            group.seen, group.main_on = it["seen"], group.main_on | set(it.get("main_on", ()))
            # Released stores name only the links that were tried in vain.
            outcomes = it.get("outcomes") or dict.fromkeys(map(name_of, it.get("tried", ())), Outcome.OTHER)
            group.outcomes = {name: Outcome(outcome) for name, outcome in outcomes.items()} | group.outcomes
        return self

    def to_dict(self) -> dict[str, Any]:
        """Without the groups whose links may be names or titles. The profile has the regexes of those that count."""
        groups, in_vain = [], set(self._in_vain)
        for it in self.groups():
            if it.role == "index" or not (it.is_private or it.role):
                fields = {"hope": it.hope, "shape": it.shape, "place": it.place, "seen": it.seen}
                fields |= {"main_on": sorted(it.main_on), "outcomes": dict(it.outcomes)}
                is_pager = it.hope != "boards" and it.has_yielded
                groups.append(fields | {"examples": [] if is_pager else list(map(list, it.examples))})
            elif not it.has_yielded:
                in_vain.update(it.outcomes)
        return {"groups": groups, "in_vain": sorted(in_vain), "untried": self.untried, "sitemap": self.sitemap}

    def groups(self, hope: Hope | None = None) -> Iterator[Group]:
        """In an order that does not depend on when they were met."""
        return (group for name, group in sorted(self._groups.items()) if hope in (None, name[0]))

    def get(self, hope: Hope, shape: str, place: str) -> Group | None:
        return self._groups.get((hope, shape, place))

    def add(self, hope: Hope, shape: str, place: str, links: Iterable[Example] = ()) -> Group:
        """Put links into their group, which keeps the most promising few."""
        if (hope, shape, place) not in self._groups:
            leads = [name for name, it in self._groups.items() if not (it.is_list or it.has_yielded)]
            if len(leads) >= MOST_GROUPS:
                del self._groups[min(leads, key=lambda name: _weight(self._groups[name]))]
        group = self._groups.setdefault((hope, shape, place), Group(hope, shape, place))
        fresh = {link.url: link for link in links}
        unseen = [url for url in fresh if url not in group.urls]
        group.seen += len(unseen)
        group.outcomes = dict.fromkeys(self._in_vain & set(map(name_of, unseen)), Outcome.OTHER) | group.outcomes
        group.urls |= {url: fresh[url].label for url in unseen[: MOST_URLS - len(group.urls)]}
        examples = [*fresh.values(), *(it for it in group.examples if it.url not in fresh)]
        group.examples = sorted(examples, key=lambda it: -it.promise)[:MOST_SAMPLES]
        return group

    def best(self, worth: Callable[[Lead], float | None]) -> Lead | None:
        """The link that is most worth fetching next. One whose `worth` is None is not wanted."""
        leads = (
            Lead(group, link)
            for group in self.groups()
            for link in group.examples
            if (group.hope, link.url) not in self.asked and name_of(link.url) not in group.outcomes
        )
        rated = [(value, lead) for lead in leads if (value := worth(lead)) is not None]
        return max(rated, key=lambda pair: pair[0])[1] if rated else None

    def in_vain(self, hope: Hope) -> Iterator[Lead]:
        """The links that were fetched, and whose groups have brought nothing."""
        groups = (it for it in self.groups(hope) if not it.has_yielded)
        return (Lead(group, link) for group in groups for link in group.examples if name_of(link.url) in group.outcomes)

    def is_like_a_failure(self, lead: Lead) -> bool:
        """Whether another group's link was tried in vain that has its URL without the ids, or its words and place."""
        signs = _signs(lead)
        return any(it.group is not lead.group and _signs(it) & signs for it in self.in_vain(lead.group.hope))

    def reconsider(self, hope: Hope | None = None) -> None:
        """Have the groups that led nowhere tried again."""
        self._in_vain.clear()
        for group in self.groups(hope):
            if not group.has_yielded:
                group.outcomes.clear()


def _signs(lead: Lead) -> set[str]:
    link = lead.link
    return {WITH_A_DIGIT.sub("#", locator(link.url)), f"{link.label or link.url} at {lead.group.place}"}


def _weight(group: Group) -> tuple[bool, float]:
    return bool(group.outcomes), max((it.promise for it in group.examples), default=0)
