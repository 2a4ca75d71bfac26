"""Whether the user's login still holds, on a forum whose pages do not say so.

Such a forum hides its private boards and threads from a guest just as if they were deleted. So the crawl finds a few
private pages, which open with the login and not without it, and asks for one again whenever it is in doubt.
"""

from __future__ import annotations

from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.health import is_about, problem_of_empty
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.failures import Failures
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.extractor import Extractor
from ontoforum.learning.links.listing import read_listing
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

CLOSED = (Problem.NOT_FOUND, Problem.LOGIN_WALL, Problem.FORBIDDEN, Problem.GATE)
PRIVATE_PAGES = 3
LISTINGS_COMPARED = 8  # in one search for private pages
CHECKED_EVERY = 100  # pages


class Login:
    """Watches over the login, and has read again what was read while it may have been lost."""

    def __init__(
        self,
        run: Run,
        targets: Targets,
        fetcher: LearningFetcher,
        extractor: Extractor,
        failures: Failures,
        forum: Row[Any],
    ) -> None:
        self._run, self._targets, self._fetcher, self._extractor = run, targets, fetcher, extractor
        self.failures = failures
        self.is_given = self._run.has_login
        self._is_shown = False  # the pages tell a member from a guest, and so the middleware can
        self._private_pages: list[tuple[str, str]] = [
            (kind, key) for kind, key in (forum.login or {}).get("witnesses", ())
        ]
        self._are_private = False  # those pages have been closed to a guest in this run
        self._unchecked: list[Target] = []  # read since the last check
        self._to_compare: list[Target] = []

    def after_page(self, target: Target, result: Result) -> Steps[None]:
        """Check after the entry, after a page that was closed, and now and then."""
        if result.shows_member and not self._is_shown:
            self._is_shown = True
            yield Changes(self._run.forum_id, self._run.id, forum=self._columns())
        if not self.is_given or self._is_shown or self.failures.outcome:
            return
        self._unchecked.append(target)
        is_entry = target.is_board and target.key == ENTRY
        if result.shows_member is False and is_entry and self.has_members_posts():
            yield self._stop()
            return
        if target.is_board and target.state is State.FETCHED and len(self._to_compare) < LISTINGS_COMPARED:
            self._to_compare.append(target)
        if target.problem is Problem.LOGIN_WALL and not self._are_private:
            yield from self._drop_opened_pages()
        if is_entry or target.problem in CLOSED or len(self._unchecked) >= CHECKED_EVERY:
            yield from self.check()

    def check(self) -> Steps[bool | None]:
        """Whether the login holds, or None if nothing tells. A lost one is renewed, or else ends the crawl."""
        if not self.is_given or self._is_shown:
            return self.is_given
        holds = (yield from self._ask_private_pages()) if self._private_pages else None
        if not holds and (yield from self._find_private_pages()):
            holds = True
        elif holds is False:
            holds = yield from self._ask_private_pages(renews_login=True)
            yield self._read_again() if holds else self._stop()
        if holds or not self._private_pages:
            self._unchecked.clear()
        return holds

    def last_check(self) -> Steps[None]:
        if self._unchecked:
            yield from self.check()

    @property
    def has_private_pages(self) -> bool:
        return bool(self._private_pages)

    def _ask_private_pages(self, renews_login: bool = False) -> Steps[bool | None]:
        """One that opens suffices, since another may really be gone."""
        answers = []
        for kind, key in self._private_pages[: 1 if renews_login else None]:
            for private in self._targets.find(kind=kind, key=key, page=1):
                answers.append(self._opens(private, (yield Fetch(private.url, renews_login=renews_login))))
                if answers[-1]:
                    return True
        return False if answers and None not in answers else None

    def _drop_opened_pages(self) -> Steps[None]:
        """Give up the private pages that a guest can open by now, since they no longer show that the login holds."""
        self._are_private = True
        for kind, key in list(self._private_pages):
            for page in self._targets.find(kind=kind, key=key, page=1):
                if self._opens(page, (yield Fetch(page.url, as_guest=True))):
                    self._private_pages.remove((kind, key))
                    yield Changes(self._run.forum_id, self._run.id, forum=self._columns())

    def _find_private_pages(self) -> Steps[bool]:
        """Compare the listings that were read since the last search with what a guest is shown."""
        found: list[Target] = []
        while self._to_compare and not found:
            listing = self._to_compare.pop(0)
            answer = yield Fetch(listing.url, as_guest=True)
            opens = self._opens(listing, answer)
            candidates = self._hidden(listing, answer.page) if opens and answer and answer.page else []
            for candidate in [listing] if opens is False else candidates[:PRIVATE_PAGES]:
                if candidate is not listing:
                    opens = self._opens(candidate, (yield Fetch(candidate.url, as_guest=True)))
                if opens is False and self._opens(candidate, (yield Fetch(candidate.url))):
                    found.append(candidate)
        if found:
            self._private_pages, self._are_private = [(it.kind, it.key) for it in found], True
            yield Changes(self._run.forum_id, self._run.id, forum=self._columns())
        return bool(found)

    def _hidden(self, listing: Target, for_guests: Page) -> list[Target]:
        """What the member's page lists and the guest's does not. Failing that a thread, as its title may be public."""
        own = self._fetcher.cached(listing.url, since=self._run.round_started)
        if not (own and own.page):
            return []
        mine, theirs = (read_listing(self._run.profile, page, self._extractor) for page in (own.page, for_guests))
        public = {row.key for row in theirs.boards + theirs.other_boards + theirs.threads + theirs.other_threads}
        boards = [self._targets.boards.get(row.key) for row in mine.boards if row.key not in public]
        keys = [row.key for row in mine.threads if row.key not in public] or [row.key for row in mine.threads[-1:]]
        return [*filter(None, boards), *self._targets.threads(keys).values()]

    def _opens(self, target: Target, result: Result | None) -> bool | None:
        """Whether the answer is this board or thread. None if the site is not well enough to say."""
        if result is None or result.page is None:
            return False if result and result.problem in CLOSED else None
        page = result.page
        if self._fetcher.endings.is_cut_short(page):
            return None
        if target.key != ENTRY and address(page.url) != address(target.url) and not is_about(page, target.title):
            return False
        if target.kind == "thread":
            has_content = page.kind == "thread"
        else:
            listing = read_listing(self._run.profile, page, self._extractor)
            has_content = bool(listing.threads or (listing.boards and page.kind == "index"))
        problem = None if has_content else problem_of_empty(page, target.title or self._run.profile.name)
        return False if problem in CLOSED else None if problem else True

    def _read_again(self) -> Changes:
        """Queue the boards and threads that a guest's eyes may have seen."""
        changes = self._run.changes()
        for kind, key in dict.fromkeys((it.kind, it.key) for it in self._unchecked):
            for page in self._targets.pages_of(kind, key):
                if page.state is State.FAILED or (page.page == 1 and page.state is State.FETCHED):
                    self._fetcher.forget(page.url)
                    self._targets.queue(changes, page, Purpose.RECOUNT if page.fetched_at else Purpose.NEW)
        self._unchecked.clear()
        return changes

    def _stop(self) -> Changes:
        self.failures.outcome = "login_lost"
        return self._read_again()

    def has_members_posts(self) -> bool:
        with self._run.store.reading() as connection:
            return post_queries.has_members_posts(connection, self._run.forum_id)

    def _columns(self) -> dict[str, Any]:
        return {"login": {"was_given": self.is_given, "was_shown": self._is_shown, "witnesses": self._private_pages}}
