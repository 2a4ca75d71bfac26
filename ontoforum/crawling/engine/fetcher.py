"""Fetching the pages that learning asks for, and keeping them so that none is fetched twice."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from ontoforum.crawling.engine.health import Endings, obstacle_of_unread
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.store.content import page_cache
from ontoforum.store.database import Store
from ontoforum.store.sql import timestamp
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, host_of, locator
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import Target

T = TypeVar("T")
# A step of a crawl yields changes, which are committed before it goes on, and fetches, whose results it is sent.
Steps = Generator[Changes | Fetch, Result | None, T]

FRESH_FOR = timedelta(hours=12)
PAGES_IN_MEMORY = 40


class LearningFetcher:
    """Fetches pages for learning, one at a time, and hands them to the crawl when it comes to them."""

    def __init__(self, store: Store, encoding: str | None) -> None:
        self.store = store
        self.forum_id: str | None = None
        self.run_id: int | None = None
        self.encoding = encoding or None  # in which the user wants every page read
        self.started = datetime.now(UTC)
        self.fresh_after = timestamp(self.started)  # a page that was fetched before may be out of date
        self.problems: list[Result] = []
        self.endings = Endings(self._accepted_before)
        self.sitemaps: Sequence[str] = ()
        self.may_have: Callable[[str], bool] = lambda _: True  # an archive knows which pages it lacks
        self._has_asked = False
        self._spellings: dict[str, str] = {}  # by address, the locator that was requested
        self._recent: dict[str, Result] = {}
        with store.reading() as connection:
            self._stored = page_cache.learning_addresses(connection, datetime.now(UTC) - FRESH_FOR)

    def outdate(self) -> None:
        """Take every page fetched so far for one that may have changed."""
        self.fresh_after = timestamp()

    def use_encoding(self, encoding: str | None) -> None:
        """From now on. What was read in another is read again."""
        if (encoding or None) != self.encoding:
            self.encoding = encoding or None
            self._recent.clear()

    def get(self, url: str, is_seed: bool = False, as_written: bool = False) -> Steps[Result]:
        """The page at a URL. With `as_written`, the answer for a folder does not stand for that of its index.php."""
        if as_written and self._spellings.get(address(url), locator(url)) != locator(url):
            self.forget(url)
        # Every run starts by asking for a seed: that allows a private address, and shows that a forum has moved.
        if (self._has_asked or not is_seed) and (known := self.recall(url)):
            return known
        self._has_asked, self._spellings[address(url)] = True, locator(url)
        result = yield Fetch(url, is_seed=is_seed)
        assert result is not None
        self.sitemaps = result.sitemaps or self.sitemaps
        if result.page and self.endings.is_cut_short(result.page):
            result = Result(page=result.page if is_seed else None, problem=Problem.CUT_SHORT)
        elif result.page and result.page.kind == "other" and (obstacle := obstacle_of_unread(result.page)):
            # Even a login form's navigation can lead to the entry, but it is no example of anything.
            result = Result(page=result.page if is_seed else None, problem=obstacle)
        if result.problem:
            self.problems.append(result)
        elif result.page and not self._was_accepted(url) and (entry := result.cache_entry(result.page.kind)):
            entry.for_learning = True
            self._stored.add(address(url))
            self.keep(result.page.url, result)
            yield Changes(self.forum_id, self.run_id, entry)
        self.keep(url, result)
        return result

    def _was_accepted(self, url: str) -> bool:
        """Whether the cache has this page as a crawl has read it. Learning cannot tell if a newer one is healthy."""
        with self.store.reading() as connection:
            return page_cache.is_accepted(connection, url)

    def _accepted_before(self, page: Page) -> list[Page]:
        with self.store.reading() as connection:
            downloads = page_cache.some_of_host(connection, host_of(page.url), 3)
        return [it for download in downloads if (it := Result.of(download, self.encoding).page)]

    def holds(self, url: str) -> bool:
        return address(url) in self._recent or address(url) in self._stored

    def recall(self, url: str) -> Result | None:
        """What learning has fetched from this URL, in this run or in one that was cut short."""
        name = address(url)
        if name in self._recent or name not in self._stored:
            return self._recent.get(name)
        return self.cached(url)

    def cached(self, url: str, since: datetime | None = None) -> Result | None:
        """The page as the cache has it, unless that is older."""
        with self.store.reading() as connection:
            download = page_cache.load(connection, url)
        return (
            Result.of(download, self.encoding)
            if download and download.fetched_at >= (since or download.fetched_at)
            else None
        )

    def page_of(self, target: Target | None) -> Page | None:
        """The cached page of a board or thread that has been read."""
        result = self.cached(target.url) if target and target.fetched_at else None
        return result.page if result else None

    def keep(self, url: str, result: Result) -> None:
        self._recent[address(url)] = result
        while len(self._recent) > PAGES_IN_MEMORY:
            del self._recent[next(iter(self._recent))]

    def forget(self, url: str) -> None:
        self._recent.pop(address(url), None)
        self._stored.discard(address(url))

    def take(self, url: str) -> Result | None:
        """The page for the crawl proper. A failure is worth another try, but a wall or a missing page is not."""
        result = self.recall(url)
        if result and result.problem:
            self.forget(url)
            is_final = result.problem in (Problem.NOT_FOUND, Problem.LOGIN_WALL, Problem.GATE, Problem.ROBOTS_TXT)
            # Only its title, which learning does not give, shows that "/topic/login/" is a thread.
            return Result(problem=result.problem) if is_final and not is_action(url) else None
        return result
