"""What becomes of a page that gave nothing: whether it ends its board or thread, is retried, or stops the crawl."""

from __future__ import annotations

from collections.abc import Iterable

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.run import backlog
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import PageSeries, Targets
from ontoforum.learning.links.page_flipping import PageFlipper
from ontoforum.reconcile.observations import Observation
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.store.sql import timestamp
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

UNRETRIED = (Problem.ERROR_PAGE, Problem.CUT_SHORT)  # they come with status 200, so that Scrapy does not retry them
UNHEALTHY = (*UNRETRIED, *(Problem(f"http_{status}") for status in (500, 502, 504, *range(520, 527))))
# How many answers of a kind in a row end the crawl, and what that is called.
STOPPERS = {
    Problem.CHALLENGE: (3, "blocked"),
    Problem.RATE_LIMITED: (3, "blocked"),
    Problem.UNAVAILABLE: (8, "unavailable"),
    Problem.UNREACHABLE: (8, "unreachable"),
    Problem.LOGIN_LOST: (1, "login_lost"),
    **dict.fromkeys(UNHEALTHY, (8, "unavailable")),
}
# What a missing entry is put down to, the most telling cause first.
CAUSES = {
    Problem.CHALLENGE: "blocked",
    Problem.RATE_LIMITED: "blocked",
    Problem.LOGIN_WALL: "login_wall",
    Problem.GATE: "gate",
    Problem.LOGIN_LOST: "login_lost",
    Problem.NEEDS_SCRIPT: "needs_script",
    Problem.ROBOTS_TXT: "robots_txt",
    Problem.FORBIDDEN: "blocked",
    Problem.UNREACHABLE: "unreachable",
    Problem.PRIVATE_ADDRESS: "private_address",
    Problem.UNAVAILABLE: "unavailable",
    **dict.fromkeys(UNHEALTHY, "unavailable"),
}
BEFORE_PAUSING = 2
REFUSALS = (Problem.FORBIDDEN, Problem.LOGIN_WALL)  # a private part of the forum, or a block
MOST_REFUSALS = 15  # in a row, before a page that was open is asked for again


class Failures:
    """Records the pages that a crawl gives up on, and watches for runs of them."""

    def __init__(self, run: Run, targets: Targets, fetcher: LearningFetcher, flipper: PageFlipper) -> None:
        self._run, self._targets, self._fetcher, self._flipper = run, targets, fetcher, flipper
        self.outcome: str | None = None  # once the crawl has to stop
        self.is_forbidden = False  # whether robots.txt now forbids what earlier runs were allowed
        self._forbidden: list[Target] = []
        self._streak: list[tuple[Target, Problem]] = []
        self._to_retry: list[Target] = []
        self._last_good: Target | None = None
        self._has_recovered = False  # a page that had failed in an earlier round has come

    @property
    def backoff(self) -> int:
        """How many times the next request's delay is to be doubled."""
        return max(sum(problem in UNHEALTHY for _, problem in self._streak) - BEFORE_PAUSING, 0)

    def end_streak(self) -> None:
        self._streak.clear()

    def note_success(self, target: Target, had_failed: bool = False) -> None:
        self.end_streak()
        self._has_recovered |= had_failed
        if target.kind == "thread" or self._last_good is None or self._last_good.kind == "index":
            self._last_good = target

    def fail(self, target: Target, problem: Problem) -> Changes:
        """Give up on a page, and go on by another way if its board or thread has one."""
        changes = self._run.changes(target)
        series = self._targets.series_of.pop(target, None)
        is_vouched_for = target.key == ENTRY or target.listed_round == self._run.round
        if problem is Problem.NOT_FOUND and target.is_board and target.fetched_at and is_vouched_for:
            problem = Problem.ERROR_PAGE
        is_trial = (
            target.page > 1
            and not self._flipper.is_learned(target.url, target.kind)
            and not (series and series.messages)
        )
        is_past_end = self._is_past_end(target, problem, series, is_trial)
        target.give_up(Problem.NOTHING_NEW if is_past_end else problem)
        if target.problem is Problem.NOTHING_NEW:
            is_counted = target.kind == "thread" and series is not None and series.posts == target.posts
            target.attempts = target.attempts + 1 if is_past_end and not is_counted else 0  # for DeadEnds
        is_failure = target.state is State.FAILED
        self._run.count(f"{'failed' if is_failure else 'dropped'}/{target.problem}")
        if (
            target.problem is Problem.NOTHING_NEW
            and series
            and target.kind == "thread"
            and series.posts == target.posts
            and not is_trial
        ):
            self._flipper.note_dead_end("thread")
        is_false_lead = target.problem is Problem.ANOTHER_THREAD or (is_trial and target.problem is Problem.NOTHING_NEW)
        if is_false_lead and self._fetcher.may_have(target.url):  # a hole in an archive says nothing of the pager
            self._flipper.note(target.url, target.owner, target.kind, leads_on=False)
        following = None
        if (
            series
            and not _is_site_wide(problem)
            and (is_trial or is_failure or problem in (Problem.ANOTHER_THREAD, Problem.NOTHING_NEW))
        ):
            # After a failure the page beyond it is tried, and after a false lead another link to the same page.
            series.next_pages = [it for it in series.next_pages if (it.page == target.page) != is_failure]
            following = self._targets.queue_next_page(changes, target, series, target.purpose)
        if not following:
            self._note_end(changes, target)
        self._targets.policy.note_reading(target, problem)
        is_first_failure = not target.attempts
        if is_failure and target.retry_round != self._run.round + 1:
            target.postpone(self._run.round)
        # By the end of the crawl, there are more samples from which to learn a template that reads it.
        is_unread = target.problem is Problem.NO_POSTS and target.kind == "thread" and len(self._to_retry) < 2
        if (problem in UNRETRIED or is_unread) and is_first_failure:
            self._to_retry.append(target)
        if problem is Problem.ROBOTS_TXT:
            self._forbidden.append(target)
        if problem in REFUSALS:
            self._streak.append((target, problem))
        # Pages that are broken for good come together when they are tried again, and must not pass for an outage.
        if problem in STOPPERS and (is_first_failure or problem not in UNHEALTHY):
            self._extend_streak(changes, target, problem)
        return changes

    def check_refusals(self, is_last: bool = False) -> Steps[None]:
        """After a run of refusals, ask again for a page that was open. If that is refused too, it is a block."""
        if is_last and self._forbidden:
            yield from self._check_robots()
        refused = [problem for _, problem in self._streak if problem in REFUSALS]
        if self.outcome or not refused or (len(refused) % MOST_REFUSALS and not is_last):
            return
        good = self._last_good
        control = good if good and good.kind == "thread" else self._targets.any_thread() or good
        result = (yield Fetch(control.url)) if control else None
        if control is None or result is None:
            is_block = not is_last
        elif result.problem:
            is_block = result.problem is not Problem.NOT_FOUND
        else:  # an open listing says less than a thread: it may be the threads that are closed to crawlers
            is_block = control.kind == "index" and refused.count(Problem.FORBIDDEN) >= 3 * MOST_REFUSALS
        if not is_block and (is_last or (control and control.kind == "thread")):
            self._streak = [pair for pair in self._streak if pair[1] not in REFUSALS]
        elif is_block:
            self._stop(changes := self._run.changes(), "blocked")
            for unasked in self._targets.find(state=State.SKIPPED, reason=Problem.LOGIN_WALL, round=self._run.round):
                self._targets.queue(changes, unasked, Purpose.UPDATE if unasked.fetched_at else Purpose.NEW)
            yield changes

    def retry(self) -> Changes:
        """Queue once more the pages that came broken, if the site has answered well in this run."""
        changes = self._run.changes()
        targets, self._to_retry = self._to_retry, []
        for target in targets if self._last_good else ():
            if target.state is State.FAILED and (target.page == 1 or self._is_still_failed(target)):
                self._run.count(f"failed/{target.problem}", -1)
                self._targets.queue(changes, target, target.purpose)
        for target in backlog.due_for_retry(self._run, self._targets) if self._has_recovered else ():
            if backlog.is_dead_link(target):
                backlog.queue_retry(self._targets, changes, target)
        return changes

    def _note_end(self, changes: Changes, target: Target) -> None:
        """Record that a board or thread does not have this page, if that is what its failure says."""
        thread_id = self._run.thread_id(target)
        end = Observation(target.page, timestamp(), (), is_last=True, members_only=self._run.has_login)
        if target.page > 1 and target.problem in (Problem.NOTHING_NEW, Problem.ANOTHER_THREAD):
            if target.kind == "thread":
                changes.ends[thread_id] = end
            else:
                changes.listings[target.key] = end
            if target.rereads:
                self._targets.retire(changes, target, target.page + 1, Problem.NOTHING_NEW)
        elif target.page == 1 and target.kind == "thread" and target.fetched_at and target.problem is Problem.NOT_FOUND:
            self._targets.retire(changes, target, 2, Problem.NOT_FOUND)
            if former_key(self._run, thread_id, target):
                target.skip(Problem.DUPLICATE)
            else:
                changes.ends[thread_id] = end

    def _had_posts(self, target: Target) -> bool:
        if target.kind != "thread":
            return False
        with self._run.store.reading() as connection:
            return bool(post_queries.post_ids_on_page(connection, self._run.thread_id(target), target.page))

    def _check_robots(self) -> Steps[None]:
        """What robots.txt has always forbidden is left out. If it forbids what is held, the update is refused."""
        forbidden, self._forbidden = self._forbidden, []
        is_refused = any(target.fetched_at for target in forbidden)
        has_read_thread = self._last_good is not None and self._last_good.kind == "thread"
        if not (is_refused or has_read_thread) and any(it.kind == "thread" and it.page == 1 for it in forbidden):
            result = (yield Fetch(held.url)) if (held := self._targets.any_thread()) else None
            is_refused = result is not None and result.problem is Problem.ROBOTS_TXT
        if is_refused:
            self.is_forbidden = True
            _postpone(changes := self._run.changes(), forbidden)
            yield changes

    def _is_still_failed(self, target: Target) -> bool:
        return bool(self._targets.find(kind=target.kind, key=target.key, page=target.page, state=State.FAILED))

    def _is_past_end(self, target: Target, problem: Problem, series: PageSeries | None, is_trial: bool) -> bool:
        """Whether a missing page is only a last page's "next". One that a number or a count has promised is not."""
        if target.page == 1 or problem not in (Problem.NOT_FOUND, Problem.NO_POSTS):
            return False
        if target.fetched_at:
            return True  # it has shrunk, or else the reading that follows finds the page promised
        if series is None and target.purpose is Purpose.RECHECK:
            return True
        if series is None:
            return not self._had_posts(target) and bool(not target.attempts or target.posts is None)
        if (
            series.messages
            or any(it.page > target.page for it in series.next_pages)
            or (series.last_page or 0) >= target.page
        ):
            return False
        if target.kind == "thread" and target.posts is not None and not is_trial:
            return series.posts >= target.posts - 1 or not target.rereads
        return not (target.rereads and self._had_posts(target))

    def _extend_streak(self, changes: Changes, target: Target, problem: Problem) -> None:
        self._streak.append((target, problem))
        limit, outcome = STOPPERS[problem]
        if (
            sum(earlier is problem or (earlier in UNHEALTHY and problem in UNHEALTHY) for _, earlier in self._streak)
            >= limit
        ):
            self._stop(changes, outcome)

    def _stop(self, changes: Changes, outcome: str) -> None:
        """It was not these pages that failed, so the next run resumes with them."""
        self.outcome = outcome
        # A page from the cache may have broken the streak, which began before it.
        reasons = [*STOPPERS, *REFUSALS]
        earlier = self._targets.find(state=State.FAILED, round=self._run.round, attempts=1, reasons=reasons)
        pages = {(it.kind, it.key, it.page): it for it in (*earlier, *(it for it, _ in self._streak))}
        _postpone(changes, pages.values())


def _postpone(changes: Changes, targets: Iterable[Target]) -> None:
    """Leave the pages waiting for the next run, and not for this one."""
    for target in targets:
        anew = Purpose.UPDATE if target.fetched_at and target.kind == "thread" else Purpose.NEW
        target.queue(target.round, target.purpose if target.rereads else anew)
        changes.targets.append(target)


def _is_site_wide(problem: Problem) -> bool:
    """Whether the page beyond a failed one would fare no better. One post can crash just the page that it is on."""
    return problem in (*STOPPERS, Problem.FORBIDDEN) and (problem in UNRETRIED or problem not in UNHEALTHY)


def former_key(run: Run, thread_id: str, target: Target) -> str | None:
    """The key under which the thread was last read, if a change of URL scheme has given it two."""
    with run.store.reading() as connection:
        url = post_queries.thread_url(connection, thread_id)
    if url is None or url == target.owner:
        return None
    key = run.patterns.key(url, "thread")
    return None if key == target.key.partition("@")[0] else key
