"""The thread pages of an archive that its crawl has not reached, as behind a missing listing or first page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from ontoforum.archives.catalogue import Listed
from ontoforum.coverage.accounts import Finding
from ontoforum.coverage.verdict import Verdict, judge
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.imports.answers import Answers
from ontoforum.crawling.imports.numbering import Numbering
from ontoforum.crawling.imports.overlap import Overlap, overlap_of
from ontoforum.crawling.run.delivery import Delivery
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.targets import Targets
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.store.content import held
from ontoforum.store.sql import batches
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, locator, shape_of, without_session
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

NUMBERINGS_TRIED = 5
FLIPS_IN_VAIN = 20
REQUESTS_IN_VAIN = 2  # in a row for one kind of URL that no pattern explains, after which its others are left


class Strays:
    """Goes through the archive's pages: the threads' first ones, and then all others that show a thread."""

    def __init__(
        self,
        run: Run,
        targets: Targets,
        model: Model,
        answers: Answers,
        delivery: Delivery,
        read: Callable[[Target, Result], Steps[None]],
    ) -> None:
        self._run, self._targets, self._model = run, targets, model
        self._answers, self._catalogue = answers, answers.catalogue
        self._delivery = delivery
        self._read = read
        self._in_vain: Counter[str] = Counter()
        self._gave_no_post: set[str] = set()
        self._waiting = self._unread()

    def unread_threads(self) -> set[str]:
        """The keys of the threads whose first page the archive has, and that no listing has named."""
        keys = list({self._run.patterns.key(it.url, "thread") for it in self._not_cached(self._is_first_page)})
        known = (self._targets.threads(some) for some in batches(keys))
        listed = {key for some in known for key, it in some.items() if it.state is not State.UNLISTED}
        return set(keys) - listed - self._replies

    def read_some(self) -> Steps[bool]:
        """Read on until further pages are queued, which come first. Returns whether there was any page left."""
        has_read = False
        if self._targets.scope.since:
            return False  # only a listing tells when a thread was last active
        for listed in self._waiting:
            if (named := self._named_by(listed.url)) and self._is_settled(named[0], listed):
                continue
            if not (named or self._may_fit(listed.url)):
                continue
            result = yield Fetch(listed.url)
            assert result is not None
            self._in_vain[_kind_of(listed.url)] += 1
            if result.page and result.download and (place := self._place_for(result.page, listed)):
                has_read, result.download.requested = True, place[0].url
                del self._in_vain[_kind_of(listed.url)]
                self._run.count("captures/no_post", -(listed.address in self._gave_no_post))
                self._gave_no_post.discard(listed.address)
                yield self._run.changes(*self._holes_before(*place))
                yield from self._take(place[0], result)
            if self._targets.frontier:
                break
        return has_read

    def note_unread(self, url: str) -> None:
        """Count a page that looks like a thread's, and whose posts are not stored."""
        self._run.count("captures/no_post", address(url) not in self._gave_no_post)
        self._gave_no_post.add(address(url))

    def _unread(self) -> Iterator[Listed]:
        patterns = self._run.patterns
        yield from (
            it for it in self._not_cached(self._is_first_page) if patterns.key(it.url, "thread") not in self._replies
        )
        yield from self._not_cached(lambda url: patterns.is_flip(url, "thread"))
        # A post's permalink or another spelling of a URL may fill a hole. Otherwise they only repeat what is held.
        if not self._answers.costs_requests or judge(self._run.accounts(), 0, False).verdict is Verdict.INCOMPLETE:
            yield from self._not_cached(lambda url: not patterns.allows(url) and self._may_fit(url))
            yield from self._not_cached(lambda url: patterns.is_flip(url, "thread"))  # by what those have taught

    def _not_cached(self, is_wanted: Callable[[str], bool]) -> Iterator[Listed]:
        for batch in self._catalogue.pages(self._run.patterns.host):
            if wanted := [it for it in batch if is_wanted(it.url)]:
                with self._run.store.reading() as connection:
                    times = held.thread_page_times(connection, [it.address for it in wanted])
                for listed in (it for it in wanted if times.get(it.address, "") < it.time):
                    listed = listed._replace(time=self._answers.newest_time(listed.url))
                    yield from [listed] if times.get(listed.address, "") < listed.time else []

    def _may_fit(self, url: str) -> bool:
        is_costly = self._answers.costs_requests or not self._model.extractor.ready
        is_flip = self._run.patterns.is_flip(url, "thread")
        most = FLIPS_IN_VAIN if is_flip else REQUESTS_IN_VAIN
        return (is_flip or not is_action(url)) and not (is_costly and self._in_vain[_kind_of(url)] >= most)

    @cached_property
    def _short(self) -> set[str]:
        """The keys of the threads that have fewer posts than the forum says."""
        lacking = (Finding.SHORT, Finding.DISPUTED)
        return {it.holding.key for it in self._run.accounts().threads if it.finding in lacking}

    @cached_property
    def _replies(self) -> set[str]:
        return self._targets.reply_keys()

    def _is_first_page(self, url: str) -> bool:
        return self._run.patterns.is_first_page(url, "thread")

    def _first(self, url: str) -> Target:
        key = self._run.patterns.key(url, "thread")
        return self._targets.thread(key) or Target("thread", key, 1, url, state=State.UNLISTED)

    def _is_settled(self, target: Target, listed: Listed) -> bool:
        """Whether a page is held as the archive has it, is ruled out, or has had its chance at this very URL."""
        is_own = address(target.url) == listed.address
        if target.state is State.FETCHED:
            return listed.time <= (target.fetched_at or "") or not (is_own or target.key in self._short)
        if target.state is State.FAILED:
            return is_own and target.round == self._run.round
        return target.state is not State.UNLISTED

    def _place_for(self, page: Page, listed: Listed) -> tuple[Target, list[str]] | None:
        """Where a page is to be stored. None if it shows no thread, repeats what is held, or cannot be placed."""
        extractor = self._model.extractor
        if not (extractor.locate(page) if extractor.ready else page.kind == "thread"):
            return None
        overlap = overlap_of(self._run, self._model.extractor, self._delivery.conventions, page)
        place = self._named_by(without_session(page.url))
        if overlap.thread_url and not (place and self._run.thread_id(place[0]) == overlap.thread_id):
            place = None  # its URL looks like another thread's, as a post's own may
        elif not place:
            overlap = overlap._replace(thread_url=self._owner_of(page))
        if not place and overlap.thread_url and overlap.new:
            place = self._shown_by(page, overlap)
        is_own = place is not None and address(place[0].url) == listed.address
        if place and not self._is_settled(place[0], listed) and (overlap.new or is_own or not overlap.thread_id):
            place[0].title = place[0].title or (page.document.heading if place[0].page > 1 else None)
            return place
        if overlap.new and page.kind == "thread" and not (place and place[0].state is State.SKIPPED):
            self.note_unread(listed.url)
        return None

    def _named_by(self, url: str) -> tuple[Target, list[str]] | None:
        """The page of a thread that a URL names by the forum's patterns, and the URLs of those before it."""
        if self._is_first_page(url):
            return self._first(url), []
        if not self._run.patterns.is_flip(url, "thread"):
            return None
        # A page's number is written as in the second pages that the crawl has met.
        seconds = self._targets.find(kind="thread", page=2, state=State.FETCHED, most=NUMBERINGS_TRIED)
        for numbering in filter(None, (Numbering.of(it.owner, it.url) for it in seconds)):
            if earlier := next((it for it in numbering.readings(url) if self._is_first_page(it[0])), None):
                return self._page_after(earlier, len(earlier) + 1, url)
            if first := next(filter(self._is_first_page, numbering.first_pages(url)), None):
                return self._first(first), []
        return None

    def _shown_by(self, page: Page, overlap: Overlap) -> tuple[Target, list[str]] | None:
        """The same by a page's pager."""
        owner = overlap.thread_url or ""
        number = self._number_of(page, owner)
        return self._page_after([owner], number, without_session(page.url)) if number else None

    def _page_after(self, earlier: list[str], number: int, url: str) -> tuple[Target, list[str]] | None:
        first = self._first(earlier[0])
        if number == 1 or first.state is State.SKIPPED or first.key in self._replies:
            return None if first.key in self._replies else (first, [])
        target = next(iter(self._targets.find(kind="thread", key=first.key, page=number)), None)
        if target is None or target.problem is Problem.NOTHING_NEW:
            target = Target("thread", first.key, number, url, first.url, State.UNLISTED)
        target.title, target.board = first.title, first.board
        target.thread_id, target.posts = first.thread_id, first.posts
        return target, earlier

    def _owner_of(self, page: Page) -> str | None:
        """The first page of the page's thread, which its pager, its title or its head links to."""
        title, flipper = letters(page.document.heading), self._model.flipper
        links = [
            *(link.url for link in page.pager if link.number == 1),
            *filter(None, [page.document.canonical]),
            *(link.url for link in page.site_links if letters(link.label) == title),
        ]
        is_flip = self._run.patterns.is_flip(page.url, "thread")
        fitting = (it for it in links if not is_flip or flipper.belongs(page.url, it, page, "thread"))
        return next((without_session(it).partition("#")[0] for it in fitting if self._is_first_page(it)), None)

    def _number_of(self, page: Page, owner: str) -> int | None:
        """The number that its pager leaves out."""
        own = [link for link in page.pager if self._model.flipper.belongs(link.url, owner, page, "thread")]
        numbers = {link.number for link in own if link.number and link.strength > 1}
        if 1 not in numbers:
            return 1 if numbers or not (own or self._run.patterns.is_flip(page.url, "thread")) else None
        gaps = [it + 1 for it in numbers if it + 1 not in numbers and it + 2 in numbers]
        if len(gaps) > 1:  # the pager leaves out other pages too
            at = {link.number: _offset(link.url, owner) for link in own}
            gaps = [it for it in gaps if at[it - 1] < _offset(page.url, owner) < at[it + 1]] or gaps
        return gaps[0] if len(gaps) == 1 else None if gaps else max(numbers) + 1

    def _holes_before(self, target: Target, earlier: list[str]) -> Iterator[Target]:
        """The thread's earlier pages that are not held, marked so that the audit shows them and a crawl asks."""
        known = {page.page: page for page in self._targets.pages_of("thread", target.key)} if earlier else {}
        for number, url in enumerate(earlier, 1):
            page = known.get(number)
            if page is None or page.state is State.UNLISTED or page.problem is Problem.NOTHING_NEW:
                if self._catalogue.captures(url):
                    continue  # its own turn comes
                page = self._first(url) if number == 1 else Target("thread", target.key, number, url, target.owner)
                page.title, page.board, page.round = target.title, target.board, self._run.round
                page.give_up(Problem.NOT_ARCHIVED)
                self._run.count(f"failed/{Problem.NOT_ARCHIVED}")
            if page.state is State.FAILED:
                page.thread_id = self._run.thread_id(target)  # by which the accounts find its posts
                yield page

    def _take(self, target: Target, result: Result) -> Steps[None]:
        self._run.uncount_failure(target)
        is_unlisted = target.page == 1 and target.title is None
        target.queue(
            self._run.round, Purpose.REFRESH if target.fetched_at else Purpose.UNLISTED if is_unlisted else Purpose.NEW
        )
        if problem := self._targets.policy.refusal(target):
            target.skip(problem)
            yield self._run.changes(target)
        else:
            yield from self._read(target, result)


def _offset(url: str, first: str) -> int:
    """The largest number in a page's URL that its thread's first page does not have."""
    own, others = (Counter(re.findall(r"\d{1,9}", locator(it))) for it in (url, first))
    return max(map(int, own - others), default=0)


def _kind_of(url: str) -> str:
    """The shape of a URL without its last name, which may be a member's or a tag's."""
    path, mark, query = shape_of(url).partition("?")
    return path + mark + query if query or path.count("/") < 2 else path.rstrip("/").rpartition("/")[0]
