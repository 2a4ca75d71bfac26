"""The links that no pattern explains, kept by shape and place so that a probe can try one of each group."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.listing import Listing
from ontoforum.learning.links.page_flipping import PageFlipper, steps_from
from ontoforum.learning.links.roles import FUNCTION_PAGE, TAGS, is_kin, is_view_of
from ontoforum.learning.profile import Profile
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.links.pagination import PAGER_NAMES, turns_back
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.pages.vocabulary import BOARD_LIST, FORUM
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, is_file, locator, repeats_itself, shape_of, skeleton

Hope = Literal["boards", "index_flip", "thread_flip"]
PROMISING = 2.0  # worth a probe even when the accounts agree
KEEPS_THE_ID = 1.0  # what a link promises that has no more to show than its board's or thread's own id
FEED = re.compile(r"rss|feed|atom|syndicat", re.IGNORECASE)
COPY = re.compile(r"[/?&;=](?:sort|order|print|style|theme|lang)", re.IGNORECASE)  # of the same page
MOST_GROUPS = 150
EXAMPLES_KEPT = 4


class Example(NamedTuple):
    """One link of a group, with the key of the board or thread on whose page it stands."""

    url: str
    label: str
    source: str
    promise: float


@dataclass(slots=True, eq=False)
class Unexplained:
    """Links of one shape in one place, what they might lead to, and what came of trying them."""

    hope: Hope
    shape: str
    place: str  # for a pager, how the link looks
    seen: int = 0
    examples: list[Example] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    has_yielded: bool = False


class UnexplainedLinks:
    """A forum's groups of unexplained links, and what its sitemap said."""

    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        groups = (
            Unexplained(**it | {"examples": [Example(*one) for one in it["examples"]]})
            for it in saved.get("groups", ())
        )
        self.groups = {(it.hope, it.shape, it.place): it for it in groups}
        self.untried: int = saved.get("untried", 0)  # promising groups for which the budget did not suffice
        self.sitemap: dict[str, int] | None = saved.get("sitemap")  # its threads, and how many no listing had

    def to_dict(self) -> dict[str, Any]:
        groups = [asdict(it) | {"examples": list(map(list, it.examples))} for it in self.groups.values()]
        return {"groups": groups, "untried": self.untried, "sitemap": self.sitemap}

    def add(self, hope: Hope, place: str, example: Example) -> Unexplained:
        """Put a link into its group, which keeps the most promising few."""
        name = hope, shape_of(example.url), place
        if name not in self.groups and len(self.groups) >= MOST_GROUPS:
            del self.groups[min(self.groups, key=lambda it: max(one.promise for one in self.groups[it].examples))]
        group = self.groups.setdefault(name, Unexplained(*name))
        if all(address(example.url) != address(it.url) for it in group.examples):
            group.seen += 1
            group.examples = sorted([*group.examples, example], key=lambda it: -it.promise)[:EXAMPLES_KEPT]
        return group

    def note_listing(self, profile: Profile, page: Page, listing: Listing, source: str) -> None:
        """Keep the links of a listing that might lead to more boards or threads."""
        own, patterns = locator(page.url), profile.patterns
        group_of = {link.url: group for group in reversed(page.groups) for link in group.links}
        above = {crumb.url for crumb in page.breadcrumbs}
        flips = {link.url for link in page.pager}
        first, last = (listing.rows[0].start, listing.rows[-1].end) if listing.rows else (0, 0)
        for link in listing.unmatched:
            text, group = locator(link.url), group_of.get(link.url)
            is_back = address(link.url) in (address(page.url), address(profile.entry)) or is_view_of(text, own)
            if (
                is_back
                or link.url in flips
                or link.jumps
                or patterns.is_flip(link.url, "index")
                or repeats_itself(link.url)
            ):
                continue
            is_near = is_kin(text, own, patterns)
            # Names and titles are never kept, since they may have to be forgotten.
            if (
                leads_to_profile(text)
                or (group and group.people > 0.5 and not is_near)
                or first <= link.element.index < last
            ):
                continue
            if patterns.is_flip(link.url, "thread") or _names_a_listed_thread(text, listing):
                continue
            promise = PROMISING + 0.5 * is_near + 0.5 * (link.url in above) - 0.5 * (not link.label)
            promise += 1.0 * bool(FORUM.search(link.label) or BOARD_LIST.fullmatch(link.label))
            promise += max(group.dated, group.counted) * (len(group.links) > 1) if group else 0
            promise -= 0.5 * page.layout.outline.in_margin(link.element)
            promise -= 2.5 * bool(FUNCTION_PAGE.search(text) or TAGS.search(text) or FEED.search(text + link.look))
            self.add("boards", link.place[-40:], Example(link.url, link.label[:60], source, round(promise, 2)))


def ways_on(
    profile: Profile, page: Page, owner: str, role: Role, title: str | None, elsewhere: Collection[str]
) -> list[tuple[float, Link]]:
    """The links on a board's or thread's last known page that might lead to its next, the most promising first.

    `elsewhere` holds the addresses that another page links to as well, and those of the pages that were read.
    """
    patterns, flipper = profile.patterns, PageFlipper(profile)
    own_key = patterns.key(owner, role)
    links = [
        it
        for it in page.site_links
        if address(it.url) not in elsewhere and not (is_file(it.url) or is_action(it.url, title))
    ]
    shapes = _distinct(links)
    rated: dict[str, tuple[float, Link]] = {}
    for link in links:
        is_flip, kind = patterns.is_flip(link.url, role), patterns.role_of(link.url)
        belongs = flipper.belongs(link.url, owner, page, role)
        if (
            kind
            and not (belongs and (kind != role or patterns.key(link.url, role) != own_key or is_flip))
            and not (kind == role and belongs)
        ):
            continue
        steps = steps_from(page.url, link.url)
        if steps is not None and steps <= 0:
            continue
        names = " ".join(part.names for part in list(link.element.lineage())[:4])
        promise = 1.5 * belongs + 1.5 * is_flip + 1.0 * (steps is not None) + 1.0 * bool(PAGER_NAMES.search(names))
        promise += 1.0 * ("next" in link.element.get("rel")) - 1.0 * link.jumps - 2.0 * turns_back(link.label or "x")
        # What every row or post has a link of, each to its own page, is no pager.
        promise -= 1.5 * (shapes[link.look, skeleton(locator(link.url))] > 2 and not re.fullmatch(r"[\W#]+", link.look))
        promise -= 1.0 * leads_to_profile(locator(link.url)) + 0.5 * (1 - 1 / (1 + (steps or 0) / 50))
        promise -= 1.0 * (len(COPY.findall(locator(link.url))) > len(COPY.findall(locator(page.url))))
        rated[link.url] = max(rated.get(link.url, (promise, link)), (promise, link), key=lambda pair: pair[0])
    return sorted(rated.values(), key=lambda pair: -pair[0])


def _distinct(links: Iterable[Link]) -> dict[tuple[str, str], int]:
    urls: dict[tuple[str, str], set[str]] = {}
    for link in links:
        urls.setdefault((link.look, skeleton(locator(link.url))), set()).add(link.url)
    return {name: len(some) for name, some in urls.items()}


def _names_a_listed_thread(text: str, listing: Listing) -> bool:
    return any(text.startswith(locator(row.url).rstrip("/")) for row in listing.threads + listing.other_threads)
