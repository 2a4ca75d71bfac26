"""The crawl of one forum whose entry is known: which page is next, and what becomes of each."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum import rounds
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.delivery import Delivery
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.crawling.forum.revisits import Revisits
from ontoforum.crawling.forum.threads import ThreadReader
from ontoforum.learning.links.vote import lists_known_pages
from ontoforum.pages.error_pages import find_obstacle
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.store.content import page_cache
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

# How many answers of a kind in a row end the crawl, and what that is called.
STOPPERS = {
    Problem.CHALLENGE: (3, "blocked"),
    Problem.FORBIDDEN: (15, "blocked"),
    Problem.RATE_LIMITED: (3, "blocked"),
    Problem.UNAVAILABLE: (8, "unavailable"),
    Problem.UNREACHABLE: (8, "unreachable"),
    Problem.LOGIN_LOST: (1, "login_lost"),
}
MOST_HELD = 12


class ForumCrawl:
    """Takes pages from the frontier, and hands each answer to the reader of its kind."""

    def __init__(self, context: Context, delivery: Delivery, sample_share: float, preview: bool = False) -> None:
        self.context = context
        self.delivery = delivery
        self.listings = ListingReader(context)
        self.revisits = Revisits(context)
        self.threads = ThreadReader(context, self.listings, self.revisits, delivery)
        self.stopped: str | None = None
        self._preview = preview
        self._held: list[tuple[Target, Result]] = []
        self._streak: list[tuple[Target, Problem]] = []
        self._seeded: list[str] = []
        self._entry: Result | None = None
        self._boards_outside_scope: deque[Target] = deque()
        self._last_steps: deque[Callable[[], Changes]] = deque(
            [
                lambda: rounds.queue_unlisted(context, self._seeded),
                lambda: rounds.queue_sample(context, sample_share),
                lambda: rounds.queue_incomplete(context),
                lambda: rounds.queue_stale(context),
            ]
        )

    def begin(self, forum: Row[Any], has_new_options: bool, seeded: Sequence[str]) -> Changes:
        """Open or resume the round. `seeded` are URLs of the seeds' threads, which may be in no listing."""
        self._seeded = list(seeded)
        return rounds.begin(self.context, forum, has_new_options)

    def next_fetch(self) -> Steps[Fetch | None]:
        """The next page that needs a request. On the way, read those that learning has fetched."""
        context = self.context
        while not self.stopped and (target := context.frontier.pop()):
            if self._preview and (target.kind == "thread" or target.page > 1):
                continue
            is_at_hand = context.fetcher.holds(target.url) and not context.policy.refusal(target)
            if not (known := is_at_hand and context.fetcher.take(target.url)):
                return Fetch(target.url, target, headers=self._conditions(target))
            yield from self.read(target, known)
        return None

    def skip(self, refused: list[tuple[Target, Problem]]) -> Changes:
        """Record the pages whose requests the policy has refused."""
        for target, problem in refused:
            target.skip(problem)
            self.context.series_of.pop(target, None)
            if problem is Problem.OUTSIDE_SCOPE and target.is_board:
                self._boards_outside_scope.append(target)
        return Changes(self.context.forum_id, self.context.run_id, targets=[target for target, _ in refused])

    def read(self, target: Target, result: Result) -> Steps[None]:
        context = self.context
        if result.is_unchanged:
            result = self._from_cache(target, result)
        problem = result.problem
        if result.page is not None and problem is None:
            if target.kind == "index":
                problem = yield from self._read_listing(target, result, result.page)
            elif context.extractor.ready:
                problem = yield from self._read_thread(target, result, result.page)
            else:
                yield from self._hold(target, result, result.page)
                return
        if problem:
            yield self._fail(target, problem)
        else:
            self._streak.clear()
            context.policy.note_reading(target, None)
            context.count(f"pages/{target.kind}")
        context.series_of.pop(target, None)

    def on_idle(self) -> Steps[bool]:
        """With nothing left to fetch, take the next of the closing steps. Returns whether there was one."""
        context = self.context
        if self.stopped:
            return False
        if self._held:
            yield from self.release()
            return True
        if self._entry:
            # Its threads, if it lists any, could not be told from other links before a board had been read.
            entry, self._entry = self._entry, None
            yield from self.listings.read(context.boards[ENTRY], entry, again=True)
            return True
        while self._boards_outside_scope and context.scope.missing(context.scope.wanted):
            # A board that is asked for may be inside one that is not.
            board = self._boards_outside_scope.popleft()
            if board.state is State.SKIPPED and not context.scope.is_excluded(board.key):
                context.queue(changes := context.changes(), board, Purpose.FIND_BOARD)
                yield changes
                return True
        if self._preview:
            return False
        changes = rounds.reconsider(context)
        for board in [
            it for it in self._boards_outside_scope if it.state is State.SKIPPED and context.scope.covers(it.key)
        ]:
            context.queue(changes, board)
        while not changes.targets and self._last_steps:
            changes = self._last_steps.popleft()()
        yield changes
        return bool(changes.targets)

    def release(self) -> Steps[None]:
        """Read the thread pages that have waited for the template."""
        extractor = self.context.extractor
        extractor.conclude()
        held, self._held = self._held, []
        for target, result in held:
            if extractor.ready:
                yield from self.read(target, result)
            else:
                yield self._fail(target, Problem.NO_POSTS)

    def _hold(self, target: Target, result: Result, page: Page) -> Steps[None]:
        context = self.context
        if page.kind != "thread" and (obstacle := find_obstacle(page.document)):
            yield self._fail(target, obstacle)
            return
        if self._is_listing(page):
            yield from self._read_as_board(target, result)
            return
        context.extractor.study(page)
        self._held.append((target, result))
        if entry := result.cache_entry("thread"):
            entry.for_learning = True
            yield Changes(context.forum_id, context.run_id, entry)
        if context.extractor.ready or len(self._held) >= MOST_HELD:
            yield from self.release()

    def _read_listing(self, target: Target, result: Result, page: Page) -> Steps[Problem | None]:
        patterns = self.context.patterns
        has_list = lists_known_pages(page, self.context.profile)
        if not has_list and page.kind != "index" and (obstacle := find_obstacle(page.document)):
            return obstacle
        if (
            target.page == 1
            and target.key != ENTRY
            and patterns.rule_for(target.url, "thread")
            and page.kind == "thread"
        ):
            return (yield from self._read_as_thread(target, result))
        if target.key == ENTRY and target.page == 1:
            self._entry = result
        return (yield from self.listings.read(target, result))

    def _read_thread(self, target: Target, result: Result, page: Page) -> Steps[Problem | None]:
        extractor = self.context.extractor
        parts = extractor.locate(page)
        if not parts and page.chances["thread"] < 0.9:
            if target.page == 1 and self._is_listing(page):
                yield from self._read_as_board(target, result)
                return None
            if obstacle := find_obstacle(page.document):
                return obstacle
        is_whole = target.page == 1 and (target.posts or 0) > len(parts) and not page.pager
        posts = extractor.read(
            page, parts, expected=min(target.posts or 1, 1000 if is_whole else 2 if target.page == 1 else 1)
        )
        if not posts:
            if target.purpose is Purpose.UNLISTED:
                return Problem.NO_THREAD
            return Problem.NOTHING_NEW if target.posts is not None and self._is_trial(target) else Problem.NO_POSTS
        return (yield from self.threads.read(target, result, posts))

    def _is_listing(self, page: Page) -> bool:
        """Where boards and threads have URLs of one shape, only the page tells which it is."""
        least = 0.1 if self.context.profile.template else 0.5
        return page.chances["index"] > least and lists_known_pages(page, self.context.profile)

    def _read_as_board(self, target: Target, result: Result) -> Steps[None]:
        context = self.context
        changes = context.changes(target)
        target.skip(Problem.DUPLICATE)
        if address(target.url) != address(context.profile.entry) and (
            context.patterns.rule_for(target.url, "index") or not context.patterns.id_in(target.url, "thread")
        ):
            context.fetcher.keep(target.url, result)
            self.listings.add_board(changes, target.url, target.title or "", target.board)
        yield changes

    def _read_as_thread(self, target: Target, result: Result) -> Steps[Problem]:
        context = self.context
        thread = Target(
            "thread", context.patterns.key(target.url, "thread"), 1, target.url, title=target.title, board=target.board
        )
        context.fetcher.keep(target.url, result)
        context.queue(changes := context.changes(), thread)
        yield changes
        return Problem.DUPLICATE

    def _is_trial(self, target: Target) -> bool:
        return target.page > 1 and not self.context.flipper.is_learned(target.url, target.kind)

    def _fail(self, target: Target, problem: Problem) -> Changes:
        context = self.context
        changes = context.changes(target)
        series = context.series_of.pop(target, None)
        is_trial = self._is_trial(target)
        # The "next" of a last page often leads nowhere.
        is_past_end = (
            target.page > 1
            and problem in (Problem.NOT_FOUND, Problem.NO_POSTS)
            and not target.fetched_at
            and not (series and any(it.page > target.page for it in series.next_pages))
            and not (problem is Problem.NO_POSTS and self.revisits.had_posts(target))
        )
        target.give_up(Problem.NOTHING_NEW if is_past_end else problem)
        context.count(f"{'failed' if target.state is State.FAILED else 'dropped'}/{target.problem}")
        if target.problem is Problem.NOTHING_NEW and series and series.posts == target.posts and not is_trial:
            context.flipper.note_dead_end()
        if is_trial and target.problem in (Problem.NOTHING_NEW, Problem.ANOTHER_THREAD):
            context.flipper.refute(target.url, target.owner, target.kind)
            context.note_profile(changes)
        following = None
        if series and (is_trial or target.state is State.FAILED) and problem not in STOPPERS:
            series.next_pages = [
                flip for flip in series.next_pages if (flip.page == target.page) == (target.state is State.SKIPPED)
            ]
            following = context.queue_next_page(changes, target, series, target.purpose)
        if target.kind == "thread" and not following:
            self.revisits.note_missing(changes, target)
        context.policy.note_reading(target, problem)
        self._check_streak(changes, target, problem)
        return changes

    def _check_streak(self, changes: Changes, target: Target, problem: Problem) -> None:
        if problem not in STOPPERS:
            return
        self._streak.append((target, problem))
        limit, outcome = STOPPERS[problem]
        if sum(earlier == problem for _, earlier in self._streak) >= limit:
            self.stopped = outcome
            # It was not these pages that failed, so the next run resumes with them.
            for refused, _ in self._streak:
                refused.queue(refused.round)
                changes.targets.append(refused)

    def _from_cache(self, target: Target, answer: Result) -> Result:
        """The server has said that the cached page is still what it would send."""
        with self.context.store.reading() as connection:
            download = page_cache.load(connection, target.url)
        if download is None or answer.download is None:
            return Result(problem=Problem.UNCHANGED)
        download.fetched_at = answer.download.fetched_at
        return Result.of(download, self.context.fetcher.encoding)

    def _conditions(self, target: Target) -> dict[str, str]:
        if not target.fetched_at and target.purpose not in (Purpose.UPDATE, Purpose.REFRESH):
            return {}
        with self.context.store.reading() as connection:
            return page_cache.validators(connection, target.url)
