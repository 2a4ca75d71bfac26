"""Finding the next page of a board or a thread, and learning what such URLs look like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.pagination import PagerLink
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import locator, without_default_page

TOKENS = re.compile(r"[^\W\d_]+|\d+")
FILE_WORDS = frozenset(("html", "htm", "php", "index"))
FAILURES_TO_IGNORE = 2


@dataclass(frozen=True, slots=True)
class Flip:
    """A link that may lead to a further page, with the number of that page."""

    url: str
    page: int


class PageFlipper:
    """Chooses among a page's pager links, and learns from where they led."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._failures: Counter[str] = Counter()
        self._dead_ends = 0

    def onward(self, page: Page, owner: str, number: int, role: Role, foreign: Collection[str] = ()) -> list[Flip]:
        """The ways on from page `number` of the owner, best first. Later ones serve if the earlier ones fail.

        `foreign` holds links that are known to page something else, such as the threads of a listing.
        """
        ranked = []
        for link in page.pager:
            if (link.number is not None and link.number <= number) or link.url in foreign:
                continue
            known = self.profile.patterns.is_flip(link.url, role)
            if self._belongs_to(link, owner, page, role) and (known or self._may_try(link, owner, role)):
                ranked.append(((link.number or number + 1, not known, -link.strength, link.number is None), link.url))
        best: dict[str, Flip] = {}
        for (flip_number, *_), url in sorted(ranked):
            best.setdefault(url, Flip(url, flip_number))
        flips = list(best.values())
        # A pager that shows no way to the very next page is not this page's.
        return flips[:4] if flips and flips[0].page == number + 1 else []

    @property
    def overshoots(self) -> bool:
        """Whether the pager has been seen to offer "next" even after all of a thread's advertised posts."""
        return self._dead_ends >= FAILURES_TO_IGNORE

    def note_dead_end(self) -> None:
        self._dead_ends += 1

    def is_learned(self, url: str, role: Role) -> bool:
        return self.profile.patterns.is_flip(url, role)

    def confirm(self, url: str, owner: str, role: Role) -> None:
        patterns = self.profile.patterns
        if not patterns.is_flip(url, role) and not self.profile.edited:
            patterns.learn_flip(patterns.flip_rule(url, owner, role), role)

    def refute(self, url: str, owner: str, role: Role) -> None:
        name = self._name(url, owner, role)
        self._failures[name] += 1
        if self._failures[name] == FAILURES_TO_IGNORE:
            self.profile.ignored.append(name)

    def _name(self, url: str, owner: str, role: Role) -> str:
        return f"{self.profile.patterns.flip_rule(url, owner, role).regex} as {role} pager"

    def _may_try(self, link: PagerLink, owner: str, role: Role) -> bool:
        # Even an edited profile may lack a pager that the forum had not needed yet.
        if self.profile.edited and self.profile.patterns.flips[role]:
            return False
        return (link.strength > 1 or link.number is None) and self._name(
            link.url, owner, role
        ) not in self.profile.ignored

    def _belongs_to(self, link: PagerLink, owner: str, page: Page, role: Role) -> bool:
        """A further page keeps its owner's id, or else all the words of its URL."""
        patterns = self.profile.patterns
        tokens = TOKENS.findall(locator(link.url))
        number = patterns.id_in(owner, role)
        if role == "index" and self._pages_a_thread(link.url, owner, page):
            return False
        if number is not None:
            other = patterns.id_in(link.url, role)
            kept = number in tokens if number.isdecimal() else number in link.url
            return kept and (other in (None, number) or _extends(link.url, owner))
        if patterns.rule_for(owner, role) is None:  # the entry, whose further pages may be anywhere
            return link.strength > 1 and not (
                role == "index" and patterns.is_flip(link.url, "thread") and link.strength < 3
            )
        return any(set(TOKENS.findall(locator(url))) - FILE_WORDS <= set(tokens) for url in (owner, page.url))

    def _pages_a_thread(self, url: str, board: str, page: Page) -> bool:
        """A thread's URL may have its board's id or slug in it, and so may the pager in its row."""
        patterns = self.profile.patterns
        if not patterns.is_flip(url, "thread") or patterns.is_flip(url, "index"):
            return False
        tokens, own = (set(TOKENS.findall(locator(it))) | FILE_WORDS for it in (url, board))
        threads = (set(TOKENS.findall(locator(it.url))) for it in page.links if patterns.rule_for(it.url, "thread"))
        return any(thread <= tokens and not thread <= own for thread in threads)


def _extends(url: str, owner: str) -> bool:
    """With the id last, as in title-7.html, the page number in title-7-2.html passes for another id."""
    return locator(url).startswith(re.sub(r"\.\w{3,4}$|/$", "", locator(without_default_page(owner))) + "-")
