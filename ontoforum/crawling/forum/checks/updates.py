"""Carrying out the plan: reading again what does not add up, looking at the entry once more, and deleting on proof."""

from __future__ import annotations

from functools import partial

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.checks.login import Login
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import PageSeries, Targets
from ontoforum.learning.extractor import Extractor
from ontoforum.reconcile import listings
from ontoforum.reconcile.facts import Forum, Inquiry, Thread
from ontoforum.reconcile.plan import PATIENCE, SEAM, SEARCH, Budget, Plan, Request, plan
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.store.sql import timestamp
from ontoforum.store.updates import planning
from ontoforum.urls.states import Problem, Purpose, State, Trait
from ontoforum.urls.targets import ENTRY, Target

LOOKS = 4  # in a run; a busy forum changes during each
PAGES_TO_LOOK = 10  # fewer are as good as one snapshot
SHARE_FOR_LOOK = 0.01  # of the pages read, for the boards of which the entry tells nothing
MANY = 3  # threads with deletions, for which the site has to show that it is well


class Updates:
    """The closing step that keeps the store up with a forum that changes, also during the crawl."""

    def __init__(
        self, run: Run, targets: Targets, fetcher: LearningFetcher, extractor: Extractor, boards: Boards, login: Login
    ) -> None:
        self._run, self._targets, self._fetcher, self._extractor = run, targets, fetcher, extractor
        self.boards, self.login = boards, login
        self._budget = Budget()
        self._looks = 0
        self._pages_at_look = self._threads_at_look = 0
        self._has_asked = False  # for anything, since the last look

    def next_step(self) -> Steps[bool]:
        """Returns whether there is more to do."""
        yield self._run.settling()
        forum = self._facts()
        found = plan(forum, self._budget)
        self._budget = found.budget
        yield self._apply(forum, found)
        if found.requests or found.unlisted:
            return True
        if found.deletions and (yield from self._delete(found.deletions)):
            return True
        if self._needs_look(forum, found):
            yield self._look(forum, is_thorough=found.needs_look)
            return True
        yield self._fail_unfound(forum)
        return False

    def _facts(self) -> Forum:
        started = timestamp(self._run.round_started)
        with self._run.store.reading() as connection:
            boards, threads = planning.boards_and_threads(connection, self._run.forum_id, started)
            inquiries = planning.open_inquiries(connection, self._run.forum_id)
        has_failures = any(map(_may_hold_posts, self._targets.find(state=State.FAILED)))
        is_partly_hidden = not self.login.is_given and self.login.has_members_posts()
        run_started = timestamp(self._fetcher.started)
        return Forum(boards, threads, inquiries, self._run.round, started, run_started, has_failures, is_partly_hidden)

    def _apply(self, forum: Forum, found: Plan) -> Changes:
        changes = self._run.changes()
        still_open, before = {(it.kind, it.key) for it in found.inquiries}, set(forum.inquiries)
        changes.inquiries = [it for it in found.inquiries if it not in before]
        changes.closed_inquiries = [it for it in forum.inquiries if (it.kind, it.key) not in still_open]
        threads = self._targets.threads([it.key for it in found.unlisted]).values()
        for first in (*threads, *(self._targets.boards[it.key] for it in found.unlisted_boards)):
            first.listed_round = None
            if first.problem is Problem.NOT_FOUND and not first.fetched_at:
                first.title = None  # it has gone before it was read, and is no dead link
            changes.targets.append(first)
        if found.requests:
            self._fetcher.outdate()
            self._has_asked = True
        for request in found.requests:
            self._queue(changes, forum, request)
        return changes

    def _queue(self, changes: Changes, forum: Forum, request: Request) -> None:
        if request.kind == "thread":
            first = self._targets.threads([request.key])[request.key]
            self._run.uncount_failure(first)
            self._targets.queue_thread(changes, first, request.page, request.purpose)
            return
        pages = self._targets.pages_of("index", request.key)
        page = next((it for it in pages if it.page == request.page), pages[0])
        board = next(it for it in forum.boards if it.key == request.key)
        # By these, a page past the end that only repeats the last one is known.
        for before in (it for it in listings.last_reading(board) if it.page == page.page - 1):
            self._targets.series_of[page] = PageSeries(set(map(hash, before.entries)), shown=len(before.entries))
        self._targets.queue(changes, page, request.purpose)

    def _needs_look(self, forum: Forum, found: Plan) -> bool:
        """Whether the forum may have moved since its entry was read, in a way that the entry would show."""
        entry = self._targets.boards[ENTRY]
        if self._looks >= LOOKS or entry.state is not State.FETCHED:
            return False
        pages = self._run.pages_read - self._pages_at_look
        is_open = any(it.round == self._run.round and it.is_change for it in found.inquiries)
        has_lost_one = any(not it.is_read and it.listed_round == self._run.round for it in forum.threads if it.is_gone)
        is_old = (entry.fetched_at or "") < forum.run_started
        has_gone_on = self._has_asked or self._run.thread_pages_read > self._threads_at_look
        return found.needs_look or is_old or pages > PAGES_TO_LOOK or (has_gone_on and (is_open or has_lost_one))

    def _look(self, forum: Forum, is_thorough: bool) -> Changes:
        """Read the entry again, and those boards of which its rows would not tell, as far as that is cheap."""
        changes = self._run.changes()
        parents = {it.parent for it in forum.boards if it.posts is not None}
        unseen = [
            it
            for it in forum.boards
            if it.key != ENTRY
            and it.is_read
            and it.observations
            and (
                it.key in parents
                or (sum(bool(page.entries) for page in it.observations) > 1 and it.posts is None and not it.latest)
            )
        ]
        most = SEARCH if is_thorough else int(SHARE_FOR_LOOK * (self._run.pages_read - self._pages_at_look))
        keys = [ENTRY, *(it.key for it in sorted(unseen, key=lambda it: -it.pages)[:most])]
        self._looks, self._pages_at_look = self._looks + 1, self._run.pages_read + len(keys)
        self._threads_at_look, self._has_asked = self._run.thread_pages_read, False
        self._fetcher.outdate()
        self.boards.look_again()
        for key in keys:
            self._targets.queue(changes, self._targets.boards[key], Purpose.UPDATE)
        return changes

    def _delete(self, threads: list[Thread]) -> Steps[bool]:
        """Mark the missing posts deleted, if the site is well and the login holds. Returns whether to plan anew."""
        are_many = sum(bool(it.discrepancies.missing) for it in threads) >= MANY
        if are_many and not (yield from self._is_site_well()):
            return False
        holds = yield from self.login.check()
        if self._targets.frontier or self.login.failures.outcome:
            return bool(self._targets.frontier)  # the login was lost meanwhile
        # A login that opens nothing more than a guest sees cannot be checked, and is believed for a few deletions.
        is_member = not (are_many or self.login.has_private_pages) if holds is None else holds
        changes, firsts = self._run.changes(), self._targets.threads([it.key for it in threads])
        for thread in threads:
            found, first = thread.discrepancies, firsts[thread.key]
            with self._run.store.reading() as connection:
                spared = set() if is_member else post_queries.members_posts(connection, self._run.thread_id(first))
            if gone := [it for it in found.missing if it not in spared]:
                changes.deleted[self._run.thread_id(first)] = gone
            if gone and found.is_at_seam:  # a stale page beside a fresh one would have shown the same
                changes.inquiries.append(Inquiry("thread", thread.key, SEAM, self._run.round))
            if thread.is_gone and not spared:
                self._targets.retire(changes, first, 1, Problem.NOT_FOUND)
        yield changes
        return bool(changes.deleted or changes.targets)

    def _fail_unfound(self, forum: Forum) -> Changes:
        """Mark as failed the threads that are not found, and not proved to be gone."""
        changes = self._run.changes()
        for first in self._targets.threads([it.key for it in forum.threads if it.is_gone]).values():
            if first.state is State.FAILED:
                with self._run.store.reading() as connection:
                    is_private = post_queries.members_posts(connection, self._run.thread_id(first))
                is_guest = is_private and not self.login.is_given
                first.give_up(Problem.LOGIN_WALL if is_guest else Problem.ERROR_PAGE)
                self._run.count(f"failed/{Problem.NOT_FOUND}", -(first.round == self._run.round))
                self._run.count(f"failed/{first.problem}", first.round == self._run.round)
                changes.targets.append(first)
        return changes

    def _is_site_well(self) -> Steps[bool]:
        """Whether some thread shows its posts now. One that this round has listed is the likeliest to exist."""
        find = partial(self._targets.find, kind="thread", page=1, state=State.FETCHED, most=2)
        for thread in find(listed_round=self._run.round) or find():
            result = yield Fetch(thread.url)
            page = result.page if result else None
            if page and not self._fetcher.endings.is_cut_short(page) and self._extractor.locate(page):
                return True
        return False


def _may_hold_posts(failed: Target) -> bool:
    """Whether posts may have moved to a page that has failed. One that is broken for good stops counting."""
    is_closed = failed.problem in (Problem.LOGIN_WALL, Problem.GATE, *Problem.having(Trait.FINAL))
    is_gone = failed.problem is Problem.NOT_FOUND and (failed.kind == "index" or failed.page == 1)
    is_stray_link = failed.kind == "thread" and failed.title is None
    return not (is_closed or is_gone or is_stray_link) and failed.attempts <= PATIENCE
