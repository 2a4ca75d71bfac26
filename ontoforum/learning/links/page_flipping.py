"""Finding the next page of a board or a thread, and learning what such URLs look like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.pagination import PagerLink, last_scripted_page
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator, skeleton, without_default_page

TOKENS = re.compile(r"[^\W\d_]+|\d+")
NUMBERS = re.compile(r"\d{1,18}")
HIGHEST_OFFSET = 10**6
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
        self._dead_ends: Counter[Role] = Counter()

    def onward(self, page: Page, owner: str, number: int, role: Role, foreign: Collection[str] = ()) -> list[Flip]:
        """The ways on from page `number` of the owner, best first. Later ones serve if the earlier ones fail.

        `foreign` holds links that are known to page something else, such as the threads of a listing.
        """
        ranked = []
        for link in self._own_pager(page, owner, role, foreign):
            known = self.profile.patterns.is_flip(link.url, role)
            if (link.number is None or link.number > number) and (known or self._may_try(link, owner, role)):
                ranked.append(((link.number or number + 1, not known, -link.strength, link.number is None), link.url))
        best = {url: Flip(url, number + 1) for url in self._like_proven_links(page, owner, role) if url not in foreign}
        for (flip_number, *_), url in sorted(ranked):
            best.setdefault(url, Flip(url, flip_number))
        flips = list(best.values())
        # A pager that shows no way to the very next page is not this page's.
        return flips[:4] if flips and flips[0].page == number + 1 else []

    def last_page(self, page: Page, owner: str, number: int, role: Role, foreign: Collection[str] = ()) -> int | None:
        """The highest page that the pager offers, by a link or by a script, if the page has a pager."""
        numbered = [it for it in self._own_pager(page, owner, role, foreign) if it.number and it.strength > 1]
        numbers = [
            it.number
            for it in numbered
            if it.number and (self.is_learned(it.url, role) or address(it.url) == address(owner))
        ]
        return last_scripted_page(page.document, number) or (max(number, *numbers) if numbers else None)

    def belongs(self, url: str, owner: str, page: Page, role: Role) -> bool:
        """Whether a link keeps its owner's id, or else all the words of its URL, as a further page does."""
        patterns = self.profile.patterns
        tokens = TOKENS.findall(locator(url))
        number = patterns.id_in(owner, role)
        if role == "index" and self._is_of_a_thread(url, owner, page):
            return False
        if number is not None:
            other = patterns.id_in(url, role)
            kept = number in tokens if number.isdecimal() else number in url
            # A rule that was wrongly learned from a pager takes the page's number for an id.
            is_misread = patterns.rule_for(url, role) is not patterns.rule_for(owner, role) and tokens_of(owner) < set(
                tokens
            )
            return kept and (other in (None, number) or is_misread or _extends(url, owner))
        return any(tokens_of(it) <= set(tokens) for it in (owner, page.url))

    def overshoots(self, role: Role) -> bool:
        """Whether the pager has been seen to offer "next" on what was plainly a last page."""
        return self._dead_ends[role] >= FAILURES_TO_IGNORE

    def note_dead_end(self, role: Role) -> None:
        self._dead_ends[role] += 1

    def is_learned(self, url: str, role: Role) -> bool:
        return self.profile.patterns.is_flip(url, role)

    def confirm(self, url: str, owner: str, role: Role) -> None:
        patterns = self.profile.patterns
        if not patterns.is_flip(url, role) and not self.profile.edited:
            patterns.learn_flip(patterns.flip_rule(url, owner, role), role)

    def prove(self, link: Link, owner: str, role: Role) -> None:
        """Take in that a link which no word or number gave away has led to the next page."""
        if (look := f"{link.look} {skeleton(locator(link.url))}") not in self.profile.next_links[role]:
            self.profile.next_links[role].append(look)
        self.confirm(link.url, owner, role)

    def refute(self, url: str, owner: str, role: Role) -> None:
        """Take in that a link led to no further page. Its like is soon tried no more, and is unlearned."""
        patterns, name = self.profile.patterns, self._name(url, owner, role)
        self._failures[name] += 1
        if self._failures[name] == FAILURES_TO_IGNORE and name not in self.profile.ignored:
            self.profile.ignored.append(name)
            if not self.profile.edited:
                patterns.flips[role] = [rule for rule in patterns.flips[role] if not name.startswith(f"{rule.regex} ")]

    def reconsider(self, role: Role) -> None:
        """Try the refuted pagers again, since their pages were judged before their rows could be read."""
        self._failures.clear()
        self.profile.ignored[:] = [it for it in self.profile.ignored if not it.endswith(f" as {role} pager")]

    def _name(self, url: str, owner: str, role: Role) -> str:
        return f"{self.profile.patterns.flip_rule(url, owner, role).regex} as {role} pager"

    def _may_try(self, link: PagerLink, owner: str, role: Role) -> bool:
        # Even an edited profile may lack a pager that the forum had not needed yet.
        if self.profile.edited and self.profile.patterns.flips[role]:
            return False
        return (link.strength > 1 or link.number is None) and self._name(
            link.url, owner, role
        ) not in self.profile.ignored

    def _own_pager(self, page: Page, owner: str, role: Role, foreign: Collection[str]) -> list[PagerLink]:
        patterns = self.profile.patterns
        links = [link for link in page.pager if link.url not in foreign]
        if patterns.rule_for(owner, role):
            return [link for link in links if self.belongs(link.url, owner, page, role)]
        # The entry's further pages may be anywhere.
        links = [
            it
            for it in links
            if it.strength > 1 and not (role == "index" and self._is_of_a_thread(it.url, owner, page))
        ]
        return [it for it in links if not (role == "index" and patterns.is_flip(it.url, "thread") and it.strength < 3)]

    def _like_proven_links(self, page: Page, owner: str, role: Role) -> list[str]:
        """The links that look like one that a probe has found, or match a person's regex, the nearest page first."""
        profile, patterns = self.profile, self.profile.patterns
        looks, here = profile.next_links[role], (address(page.url), address(owner))
        found = []
        for link in page.site_links if looks or profile.edited else ():
            is_proven = f"{link.look} {skeleton(locator(link.url))}" in looks
            is_written = profile.edited and not link.jumps and patterns.is_flip(link.url, role)
            if not (is_proven or is_written) or address(link.url) in here:
                continue
            steps = steps_from(page.url, link.url)
            if patterns.is_flip(link.url, role):
                is_own = (is_proven and not patterns.role_of(link.url)) or self.belongs(link.url, owner, page, role)
            else:
                is_own = tokens_of(owner) <= tokens_of(link.url) and self.belongs(link.url, owner, page, role)
            if is_own and (steps is None or steps > 0):
                found.append((steps or 0, -link.element.index, link.url))  # "next" stands after "previous"
        return [url for *_, url in sorted(found)]

    def _is_of_a_thread(self, url: str, board: str, page: Page) -> bool:
        """A thread may be called "2" or "Next". Its URL may have its board's id in it, and so may its row's pager."""
        patterns = self.profile.patterns
        if patterns.is_flip(url, "index"):
            return False
        tokens, own = tokens_of(url), tokens_of(board)
        if patterns.id_in(url, "thread"):
            places = self.profile.places["thread"]
            return not own <= tokens or any(it.url == url and it.place in places for it in page.site_links)
        if patterns.is_flip(url, "thread") and patterns.flips["index"] and not own <= tokens:
            return True
        within = (it.url for it in page.links if (its := tokens_of(it.url)) <= tokens and not its <= own)
        return any(patterns.role_of(it) == "thread" for it in within)


@lru_cache(maxsize=4096)
def tokens_of(url: str) -> frozenset[str]:
    """The words and numbers in a URL's path and query, without those that any file's name may have."""
    return frozenset(TOKENS.findall(locator(url))) - FILE_WORDS


def steps_from(url: str, other: str) -> int | None:
    """By how much the other URL counts further than this one. None if their numbers do not tell, as with a cursor."""
    numbers, others = (Counter(NUMBERS.findall(locator(it))) for it in (url, other))
    lost, gained = ([int(it) for it in some.elements() if int(it)] for some in (numbers - others, others - numbers))
    if len(lost) > 1 or len(gained) > 1 or max([*lost, *gained], default=0) > HIGHEST_OFFSET or numbers == others:
        return None
    return sum(gained) - sum(lost)


def _extends(url: str, owner: str) -> bool:
    """With the id last, as in title-7.html, the page number in title-7-2.html passes for another id."""
    return locator(url).startswith(re.sub(r"\.\w{3,4}$|/$", "", locator(without_default_page(owner))) + "-")
