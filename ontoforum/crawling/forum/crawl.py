"""The crawl of one forum whose entry is known: which page is next, and what becomes of each."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.health import is_about, obstacle_of_unread, problem_of_empty
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.checks.login import Login
from ontoforum.crawling.forum.checks.steps import Checks
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.crawling.forum.templates import Templates
from ontoforum.crawling.forum.threads import ThreadReader
from ontoforum.crawling.run.crawl import Crawl, Start
from ontoforum.crawling.setup import Setup
from ontoforum.learning.links.evidence import Outcome
from ontoforum.learning.links.listing import Listed
from ontoforum.learning.links.lists import main_lists
from ontoforum.learning.links.page_flipping import is_further_page
from ontoforum.learning.profile import stable_id
from ontoforum.pages.error_pages import links_without_scripts
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

LEFT_TO_THE_TEMPLATE = 0.9  # the chance of being a thread from which a page with no posts is a failure, and no board


class ForumCrawl(Crawl):
    """Hands each answer to the reader of its kind."""

    is_live = True  # the forum may change, and can be asked again

    def __init__(self, start: Start, setup: Setup) -> None:
        super().__init__(start, setup)
        run, targets, fetcher, model = self.run, self.targets, self.fetcher, self.model
        self.boards = Boards(run, targets, fetcher, model.learner)
        self.listings = ListingReader(run, targets, fetcher, model, self.boards)
        self.threads = ThreadReader(run, targets, fetcher, model, self.boards, self.delivery)
        self.templates = Templates(run, targets, fetcher, model.extractor, self.threads, self.forum)
        self._login = Login(run, targets, fetcher, model.extractor, self.failures, self.forum)
        self._checks = Checks(self, self.listings, self._login, setup, self.is_live)
        self._boards_outside_scope: deque[Target] = deque()
        self._plain_versions: set[Target] = set()
        self._redirected: set[Target] = set()  # requested where their like redirect to

    def begin(self, has_new_options: bool, seeded: Sequence[str]) -> Changes:
        changes = super().begin(has_new_options, seeded)
        learner = self.model.learner
        learner.load(self.forum.unexplained or {})
        if self.run.options.refresh == "all":
            learner.table.reconsider()
        elif self.run.round > 1:
            learner.doubt_failures(self.run.round)
        self._checks.begin(seeded)
        return changes

    def skip(self, refused: list[tuple[Target, Problem]]) -> Changes:
        self._boards_outside_scope += (
            it for it, problem in refused if problem is Problem.OUTSIDE_SCOPE and it.is_board
        )
        return super().skip(refused)

    def read(self, target: Target, result: Result) -> Steps[None]:
        if target in self._redirected:
            result = yield from self._as_listed(target, result)
        if result.is_unchanged:
            result = self._from_cache(target, result)
        if self.boards.is_dropped(target):
            result = Result(problem=Problem.NO_BOARD)  # dropped while this page was on its way
        problem, page, had_failed = result.problem, result.page, target.attempts > 0 and self.run.round > 1
        may_be_lost = target.page > 1 and target.rereads  # and then lead to another of its thread's pages
        if page is not None and problem is None:
            if self.fetcher.endings.is_cut_short(page):
                problem = Problem.CUT_SHORT
            elif target.kind == "index":
                problem = yield from self._read_listing(target, result, page)
            elif self.model.extractor.ready:
                problem = yield from self._read_thread(target, result, page)
            else:
                problem = yield from self._hold(target, result, page)
                if problem is None:
                    return
        if problem and page and target not in self._plain_versions and (plain := links_without_scripts(page.document)):
            self._plain_versions.add(target)
            result = yield from self.fetcher.get(plain[0])
            yield from self.read(target, result)
            return
        if problem:
            changes = self.failures.fail(target, problem)
            if target.problem is Problem.NO_POSTS and target.kind == "thread" and not target.fetched_at:
                changes.page = result.cache_entry("thread")  # for a user to point at its posts
            yield changes
            yield from self.failures.check_refusals()
        else:
            self.failures.note_success(target, had_failed)
            if not may_be_lost:
                self.model.learner.redirects.note(target.kind, target.url, page.url if page else target.url)
            self.targets.policy.note_reading(target, None)
            self.run.count(f"pages/{target.kind}")
            yield self.boards.follow_rules()
            yield from self.templates.review()
        self.targets.series_of.pop(target, None)
        yield from self._login.after_page(target, result)

    def on_idle(self) -> Steps[bool]:
        if self.stopped:
            return False
        if self.templates.held:
            yield from self.release()
            return True
        if (yield from self.templates.review(is_idle=True)):
            return True
        changes = self.run.changes()
        # The entry's threads, if it lists any, could not be told from other links before a board had been read.
        self.listings.read_again(changes, [ENTRY])
        for target in self.targets.find(state=State.SKIPPED, reason=Problem.NO_PATTERN):
            if self.run.patterns.allows(target.owner):  # its regex was withdrawn, and has returned
                is_unlisted = target.kind == "thread" and target.page == 1 and target.listed_round is None
                self.targets.queue(changes, target, Purpose.UNLISTED if is_unlisted else Purpose.NEW)
        scope = self.targets.scope
        while not changes.targets and self._boards_outside_scope and scope.missing(scope.wanted):
            # A board that is asked for may be inside one that is not.
            board = self._boards_outside_scope.popleft()
            if board.state is State.SKIPPED and not scope.is_excluded(board.key):
                self.targets.queue(changes, board, Purpose.FIND_BOARD)
        if not changes.targets and not self.is_preview:
            changes = self.verdicts.reconsider() if self.verdicts else changes
            for board in self._boards_outside_scope:
                if board.state is State.SKIPPED and scope.covers(board.key):
                    self.targets.queue(changes, board)
        yield changes
        return bool(changes.targets) or (not self.is_preview and (yield from self.check()))

    def check(self) -> Steps[bool]:
        """Hold the result against what the forum says of itself. Returns whether that has queued anything."""
        return (yield from self._checks.next_step())

    def conclude(self, late: Sequence[tuple[Target, Result]]) -> Steps[None]:
        yield from self.release()
        for target, result in late:
            yield from self.read(target, result)
            yield from self.release()
        yield from self.templates.conclude()

    def release(self) -> Steps[None]:
        """Read the thread pages that have waited for the template."""
        for target, result in self.templates.release():
            if self.model.extractor.ready:
                yield from self.read(target, result)
            else:
                yield self.failures.fail(target, Problem.NO_POSTS)

    def _is_due(self, target: Target) -> bool:
        if self.boards.is_dropped(target):
            target.skip(Problem.NO_BOARD)
        return super()._is_due(target) and not (self.is_preview and (target.kind == "thread" or target.page > 1))

    def _fetch_of(self, target: Target) -> Fetch:
        fetch = super()._fetch_of(target)
        fetch.url = self.model.learner.redirects.destination(target.kind, target.url)
        if fetch.url != target.url:
            self._redirected.add(target)
        return fetch

    def _as_listed(self, target: Target, result: Result) -> Steps[Result]:
        """The answer as if the redirect had been followed. If the page is not where its like are, it is followed."""
        self._redirected.remove(target)
        if result.problem in (Problem.NOT_FOUND, Problem.FORBIDDEN, Problem.ROBOTS_TXT):
            return (yield from self.fetcher.get(target.url))
        if result.download:
            result.download.requested = target.url
        return result

    def _hold(self, target: Target, result: Result, page: Page) -> Steps[Problem | None]:
        if page.chances["thread"] < LEFT_TO_THE_TEMPLATE and self._is_listing(target, page):
            return (yield from self._read_as_board(target, result))
        if (
            page.kind != "thread"
            and not is_about(page, target.title)
            and (problem := problem_of_empty(page, target.title))
        ):
            return problem
        if page.kind != "thread" and (obstacle := obstacle_of_unread(page)):
            return obstacle
        if (yield from self.templates.hold(target, result, page)):
            yield from self.release()
        return None

    def _read_listing(self, target: Target, result: Result, page: Page) -> Steps[Problem | None]:
        if target.is_board and target.key != ENTRY and not target.shown and self._is_in_doubt(target, page):
            origin, title = self.fetcher.page_of(self.targets.boards.get(target.board or ENTRY)), target.title or ""
            self.listings.show_threads()
            outcome = self.model.learner.meet(target.url, title, page, origin)
            if origin and is_further_page(target.url, title, page, origin) and not self.run.profile.edited:
                self.boards.drop(changes := self.run.changes(), target)
                yield changes
                return Problem.NO_BOARD
            if outcome is Outcome.THREAD:
                return (yield from self._read_as_thread(target, result))
        return (yield from self.listings.read(target, result, page))

    def _read_thread(self, target: Target, result: Result, page: Page) -> Steps[Problem | None]:
        parts = self.model.extractor.locate(page)
        if target.fetched_at and target.page == 1 and self._has_gone_elsewhere(target, page):
            return (yield from self._follow_merge(target, page))
        if not parts and page.chances["thread"] < LEFT_TO_THE_TEMPLATE:
            if (
                target.fetched_at
                and target.page == 1
                and self.boards.known(page.url)
                and not self.boards.known(target.url)
            ):
                return Problem.NOT_FOUND  # it leads to a board, which may have too few rows to look like one
            if target.page == 1 and self._is_listing(target, page):
                return Problem.NOT_FOUND if target.fetched_at else (yield from self._read_as_board(target, result))
            if problem := problem_of_empty(page, target.title):
                return problem
        if posts := self.templates.read(target, page, parts):
            if len(posts) == 1:
                yield from self.listings.rows.add_beside_message(page)
            return (yield from self.threads.read(target, result, parts, posts))
        if target.purpose is Purpose.UNLISTED:
            return Problem.NO_THREAD
        return problem_of_empty(page, target.title) or Problem.NO_POSTS

    def _has_gone_elsewhere(self, target: Target, page: Page) -> bool:
        """Whether a stored thread's URL now leads to another thread, as after a merge."""
        if address(page.url) == address(target.url) or not (other := self.threads.identity.other_thread(target, page)):
            return False
        return stable_id(self.run.forum_id, other[0]) != target.thread_id and bool(
            self.run.patterns.id_in(other[1], "thread") or not is_about(page, target.title)
        )

    def _follow_merge(self, target: Target, page: Page) -> Steps[Problem]:
        key, url = self.threads.identity.other_thread(target, page) or ("", "")
        merged = self.targets.thread(key) or Target("thread", key, 1, url, board=target.board)
        if merged.state is not State.PENDING and (merged.fetched_at or "") < self.fetcher.fresh_after:
            self.targets.queue(
                changes := self.run.changes(), merged, Purpose.RECOUNT if merged.fetched_at else Purpose.NEW
            )
            yield changes
        return Problem.NOT_FOUND

    def _is_listing(self, target: Target, page: Page) -> bool:
        """Where boards and threads have URLs of one shape, only the page tells which it is."""
        patterns = self.run.patterns
        is_threads_own = patterns.id_in(page.url, "thread") and not patterns.rule_for(page.url, "index")
        if is_threads_own and target.title and is_about(page, target.title):
            return False
        return self.model.learner.meet(target.url, target.title or "", page) is Outcome.LISTING

    def _is_in_doubt(self, board: Target, page: Page) -> bool:
        """Whether a board's page may be a thread or a further page, as it lacks a list or has a number in its name."""
        profile = self.run.profile
        is_placed = any(group.place in profile.places[role] for role, group in main_lists(profile, page))
        is_numbered = any(map(str.isdigit, board.title or "")) and not board.counts
        return not is_placed or is_numbered or profile.patterns.rule_for(board.url, "thread") is not None

    def _read_as_board(self, target: Target, result: Result) -> Steps[Problem]:
        landed = result.page.url if result.page else target.url
        if address(landed) != address(target.url) and self.boards.known(landed) and not self.boards.known(target.url):
            return Problem.NOT_FOUND  # as many forums say it, and some on a bad day
        if address(target.url) != address(self.run.profile.entry) and (
            self.run.patterns.rule_for(target.url, "index") or not self.run.patterns.id_in(target.url, "thread")
        ):
            self.fetcher.keep(target.url, result)
            self.boards.add(changes := self.run.changes(), target.url, target.title or "", target.board)
            yield changes
        return Problem.DUPLICATE

    def _read_as_thread(self, target: Target, result: Result) -> Steps[Problem]:
        """A thread was taken for a board. It is read as what it is."""
        if not self.run.patterns.rule_for(target.url, "thread"):
            self.model.learner.take_as_thread(target.url)
        key = self.run.patterns.key(target.url, "thread")
        thread = self.targets.thread(key) or Target(
            "thread", key, 1, target.url, title=target.title, board=target.board, listed_round=self.run.round
        )
        changes = self.run.changes()
        if thread.round < self.run.round and not self.listings.rows.is_reply(Listed(key, target.url, "")):
            self.fetcher.keep(target.url, result)
            self.targets.queue(changes, thread, Purpose.UPDATE if thread.fetched_at else Purpose.NEW)
        yield changes
        return Problem.DUPLICATE
