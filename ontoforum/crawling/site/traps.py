"""Telling link farms and endless link spaces from a site that is merely large. No topic is needed."""

from __future__ import annotations

import re
from collections import Counter

from ontoforum.focus.site import section_of
from ontoforum.learning.itf.patterns import LONGEST_URL
from ontoforum.learning.profile import stable_id
from ontoforum.pages.article import SitePage
from ontoforum.urls.normalize import address, locator, repeats_itself
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import LinkPath, Target

WORD = re.compile(r"\b[^\W\d_]+\b")
TOKEN = re.compile(r"(?<![^\W_])(?=[a-z]*\d)[a-z\d]{8,}", re.IGNORECASE)
LEAST_NEWS = 20  # letters; the name of another month is not enough
STALE_IN_A_ROW = 12  # along one way
STALE_IN_A_SPACE = 20
LEAST_BRANCHES = 2
# A farm has no bottom. One is recognised when a way down has gathered this much suspicion.
FARM = 48
HOLLOW_PAGE = 6  # a page with words of its own gathers 1
BRANCHING_IN_A_SPACE = 100  # pages in a row, at least four levels deep
NEW_SPACES = "*"  # each space's first page counts here, since a farm may make up a folder for every page


def digest_of(page: SitePage) -> str:
    return stable_id(page.title, page.text, *page.phrases)


class Traps:
    """Remembers what a site's pages have shown, to tell where going on would bring nothing."""

    def __init__(self) -> None:
        self._phrases: set[int] = set()
        self._stale: Counter[str] = Counter()
        self._branching: Counter[str] = Counter()
        self._farms: set[str] = set()
        self._owners: dict[str, str] = {}
        # For URLs that differ only in a long token: the digests of their first pages.
        self._behind_tokens: dict[str, list[str]] = {}

    def recall(self, target: Target) -> None:
        """Take in what an earlier run has found."""
        if digest := target.path.digest:
            self.is_copy(target, digest)
        if target.problem is Problem.LINK_FARM:
            self._farms.add(_space_of(target.url))

    def is_copy(self, target: Target, digest: str) -> bool:
        """Notes the page, and tells whether another URL has shown the same."""
        name = address(target.url)
        if (masked := TOKEN.sub("*", name)) != name and not self._has_idle_token(target.url):
            digests = self._behind_tokens.setdefault(masked, [])
            digests += [digest] * (len(digests) < 2)
        return self._owners.setdefault(digest, target.key) != target.key

    def has_news(self, page: SitePage) -> bool:
        """Notes the page, and tells whether it has words that no other had. Numbers and echoes of its URL are none."""
        echoes = set(WORD.findall(locator(page.url).casefold()))
        news = 0
        for phrase in page.phrases:
            words = frozenset(WORD.findall(phrase.casefold()))
            marks = hash(words), hash(words - echoes)
            if self._phrases.isdisjoint(marks):
                news += len("".join(words - echoes).encode())
            self._phrases.update(marks)
        space = _space_of(page.url)
        self._stale[space] = 0 if news >= LEAST_NEWS else self._stale[space] + 1
        return news >= LEAST_NEWS

    def suspicion_below(self, url: str, path: LinkPath, branches: int, rejoins: bool, is_hollow: bool) -> int:
        """A real site ends in pages that open no new branches, or that link to what other pages have named."""
        own = _space_of(url)
        space = own if own in self._branching else NEW_SPACES
        self._branching.setdefault(own, 0)
        if branches < LEAST_BRANCHES or (rejoins and not is_hollow):
            self._branching[space] = 0
            return 0
        self._branching[space] += 1
        step = HOLLOW_PAGE if is_hollow else 1
        suspicion = path.suspicion + step
        # Where links differ in rank the crawl does not go straight down, so breadth counts too.
        if suspicion >= FARM or (self._branching[space] >= BRANCHING_IN_A_SPACE and suspicion > 3 * step):
            self._farms.add(space)
        return suspicion

    def refusal(self, url: str, path: LinkPath) -> Problem | None:
        space = _space_of(url)
        is_farmed = space in self._farms or (NEW_SPACES in self._farms and space not in self._branching)
        if path.suspicion >= FARM or (path.suspicion > 1 and is_farmed):
            return Problem.LINK_FARM
        if len(url) > LONGEST_URL or repeats_itself(url):
            return Problem.ENDLESS_SPACE
        if path.stale >= STALE_IN_A_ROW or (path.stale and self._stale[space] >= STALE_IN_A_SPACE):
            return Problem.ENDLESS_SPACE
        return Problem.DUPLICATE if self._has_idle_token(url) else None

    def _has_idle_token(self, url: str) -> bool:
        """As a session id of an unknown name is: two values of it have given the same page."""
        digests = self._behind_tokens.get(TOKEN.sub("*", address(url)), ())
        return len(digests) == 2 and len(set(digests)) == 1


def _space_of(url: str) -> str:
    """The URLs that one generator is likely to have made: a section's, or a top page's with any numbers and query."""
    path, mark, _ = locator(url).partition("?")
    is_generated = bool(mark) or any(map(str.isdigit, path))
    return (section_of(url) or (re.sub(r"[^\W_]*\d[^\W_]*", "#", path) if is_generated else "")) + mark
