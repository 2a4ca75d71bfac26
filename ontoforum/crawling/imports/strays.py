"""The thread pages of an archive that its crawl has not reached, as behind a missing listing or first page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from ontoforum.archives.catalogue import Catalogue, Listed
from ontoforum.coverage.verdict import Verdict, judge
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.imports.numbering import Numbering
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.store.content import held, urls
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, shape_of, without_session
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

NUMBERINGS_TRIED = 5
MISFITS_A_SHAPE = 10  # pages in a row that are no thread's, after which URLs that no pattern explains are left


class Strays:
    """Goes through the archive's pages: the threads' first ones, and then all others that show a thread."""

    def __init__(self, context: Context, catalogue: Catalogue, read: Callable[[Target, Result], Steps[None]]) -> None:
        self.context = context
        self._catalogue = catalogue
        self._read = read
        self._misfits: Counter[str] = Counter()
        self._waiting = self._unread()

    def read_some(self) -> Steps[bool]:
        """Read on until further pages are queued, which come first. Returns whether there was any page left."""
        context, has_read = self.context, False
        if context.scope.since:
            return False  # only a listing tells when a thread was last active
        for listed in self._waiting:
            if self._is_first_page(listed.url) and self._is_settled(self._first(listed.url), listed):
                continue
            result = yield Fetch(listed.url)
            assert result is not None
            place = self._place(result.page) if result.page and self._shows_posts(result.page) else None
            target, earlier = place or (None, [])
            shape = shape_of(listed.url)
            self._misfits[shape] = 0 if target else self._misfits[shape] + 1
            if target and result.download and not self._is_settled(target, listed):
                has_read = True
                result.download.requested = target.url
                yield context.changes(*self._holes_before(target, earlier))
                yield from self._take(target, result)
            if context.frontier:
                break
        return has_read

    def _unread(self) -> Iterator[Listed]:
        patterns = self.context.patterns
        yield from (
            it for it in self._not_cached(self._is_first_page) if patterns.key(it.url, "thread") not in self._replies
        )
        yield from self._not_cached(lambda url: patterns.is_flip(url, "thread"))
        # A post's permalink or another spelling of a URL may fill a hole. Otherwise they only repeat what is held.
        if judge(self.context.accounts(), 0, is_round_open=False).verdict is Verdict.INCOMPLETE:
            unexplained = self._not_cached(lambda url: not patterns.allows(url) and self._may_fit(url))
            yield from (it for it in unexplained if self._may_fit(it.url))
            yield from self._not_cached(lambda url: patterns.is_flip(url, "thread"))  # by what those have taught

    def _not_cached(self, is_wanted: Callable[[str], bool]) -> Iterator[Listed]:
        for batch in self._catalogue.pages(self.context.patterns.host):
            if wanted := [it for it in batch if is_wanted(it.url)]:
                with self.context.store.reading() as connection:
                    times = held.thread_page_times(connection, [it.address for it in wanted])
                yield from (it for it in wanted if times.get(it.address, "") < it.time)

    def _may_fit(self, url: str) -> bool:
        return self._misfits[shape_of(url)] < MISFITS_A_SHAPE and not is_action(url)

    @cached_property
    def _replies(self) -> set[str]:
        """Where each message has a page, the keys of those that open no thread."""
        with self.context.store.reading() as connection:
            messages = urls.message_urls(connection, self.context.forum_id)
            return {self.context.patterns.key(url, "thread") for url in messages}

    def _is_first_page(self, url: str) -> bool:
        return self.context.patterns.is_first_page(url, "thread")

    def _shows_posts(self, page: Page) -> bool:
        extractor = self.context.extractor
        return bool(extractor.locate(page)) if extractor.ready else page.kind == "thread"

    def _first(self, url: str) -> Target:
        key = self.context.patterns.key(url, "thread")
        return self.context.threads([key]).get(key) or Target("thread", key, 1, url, state=State.UNLISTED)

    def _is_settled(self, target: Target, listed: Listed) -> bool:
        """Whether a page is held as the archive has it, is ruled out, or has had its chance at this very URL."""
        is_own = address(target.url) == listed.address
        if target.state is State.FETCHED:
            return not is_own or listed.time <= (target.fetched_at or "")
        if target.state is State.FAILED:
            return is_own and target.round == self.context.round
        return target.state is not State.UNLISTED

    def _place(self, page: Page) -> tuple[Target, list[str]] | None:
        """Which page of which thread this is, and the URLs of those before it, as far as they are known."""
        context, url = self.context, without_session(page.url)
        if self._is_first_page(url):
            return self._first(url), []
        if earlier := self._earlier_urls(url):
            number = len(earlier) + 1
        elif (owner := self._owner_of(page)) and (shown := self._number_of(page, owner)):
            earlier, number = [owner], shown
        else:
            return None
        first = self._first(earlier[0])
        if number == 1 or first.state is State.SKIPPED or first.key in self._replies:
            return None if first.key in self._replies else (first, [])
        target = next(iter(context.find(kind="thread", key=first.key, page=number)), None)
        if target is None or target.problem is Problem.NOTHING_NEW:
            target = Target("thread", first.key, number, url, first.url, State.UNLISTED)
        target.title, target.board = first.title or page.document.heading, first.board
        target.thread_id, target.posts = first.thread_id, first.posts
        return target, earlier

    def _earlier_urls(self, url: str) -> list[str] | None:
        """By the page number in a URL, which is written as in the second pages that the crawl has met."""
        if not self.context.patterns.is_flip(url, "thread"):
            return None
        seconds = self.context.find(kind="thread", page=2, state=State.FETCHED, most=NUMBERINGS_TRIED)
        numberings = filter(None, (Numbering.of(it.owner, it.url) for it in seconds))
        readings = (earlier for numbering in numberings for earlier in numbering.readings(url))
        return next((earlier for earlier in readings if self._is_first_page(earlier[0])), None)

    def _owner_of(self, page: Page) -> str | None:
        """The first page of the page's thread, which its pager, its title or its head links to."""
        title, flipper = letters(page.document.heading), self.context.flipper
        links = [
            *(link.url for link in page.pager if link.number == 1),
            *filter(None, [page.document.canonical]),
            *(link.url for link in page.site_links if letters(link.label) == title),
        ]
        is_flip = self.context.patterns.is_flip(page.url, "thread")
        fitting = (it for it in links if not is_flip or flipper.belongs(page.url, it, page, "thread"))
        return next((without_session(it).partition("#")[0] for it in fitting if self._is_first_page(it)), None)

    def _number_of(self, page: Page, owner: str) -> int | None:
        """The number that its pager leaves out."""
        context = self.context
        own = [link for link in page.pager if context.flipper.belongs(link.url, owner, page, "thread")]
        numbers = {link.number for link in own if link.number and link.strength > 1}
        if 1 not in numbers:
            return 1 if numbers or not (own or context.patterns.is_flip(page.url, "thread")) else None
        gaps = [it + 1 for it in numbers if it + 1 not in numbers and it + 2 in numbers]
        return gaps[0] if len(gaps) == 1 else None if gaps else max(numbers) + 1

    def _holes_before(self, target: Target, earlier: list[str]) -> Iterator[Target]:
        """The thread's earlier pages that are not held, marked so that the audit shows them and a crawl asks."""
        known = {page.page: page for page in self.context.pages_of("thread", target.key)} if earlier else {}
        for number, url in enumerate(earlier, 1):
            page = known.get(number)
            if page is None or page.state is State.UNLISTED or page.problem is Problem.NOTHING_NEW:
                if self._catalogue.captures(url):
                    continue  # its own turn comes
                page = self._first(url) if number == 1 else Target("thread", target.key, number, url, target.owner)
                page.title, page.board, page.round = target.title, target.board, self.context.round
                page.give_up(Problem.NOT_ARCHIVED)
                self.context.count(f"failed/{Problem.NOT_ARCHIVED}")
            if page.state is State.FAILED:
                page.thread_id = self.context.thread_id(target)  # by which the accounts find its posts
                yield page

    def _take(self, target: Target, result: Result) -> Steps[None]:
        context = self.context
        if target.state is State.FAILED and target.round == context.round:
            context.count(f"failed/{target.problem}", -1)
        is_unlisted = target.page == 1 and target.title is None
        target.queue(
            context.round, Purpose.REFRESH if target.fetched_at else Purpose.UNLISTED if is_unlisted else Purpose.NEW
        )
        if problem := context.policy.refusal(target):
            target.skip(problem)
            yield context.changes(target)
        else:
            yield from self._read(target, result)
