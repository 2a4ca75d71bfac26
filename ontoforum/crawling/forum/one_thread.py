"""Fetching one thread, whole and as it is now, whatever the forum's topic and scope say of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.focused_frontier import FocusedFrontier
from ontoforum.crawling.engine.job import Work
from ontoforum.crawling.engine.search import Search
from ontoforum.crawling.forum.crawl import ForumCrawl
from ontoforum.crawling.forum.discovery import discover, stored_id
from ontoforum.crawling.options import Options
from ontoforum.crawling.policy import CrawlPolicy
from ontoforum.crawling.report import FINISHED, Report
from ontoforum.crawling.run import backlog
from ontoforum.crawling.run.job import HostJob
from ontoforum.crawling.scope import Scope
from ontoforum.crawling.setup import Setup, focus_for
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

BOARDS_TRIED = 4


class ThreadJob(HostJob):
    """Fetches the thread that each seed is a page of. The forum's round and its frontier stay as they are."""

    def work(self) -> Work:
        for seed in self.seeds:
            self.report.url = seed.url
            discovery = yield from discover(self.fetcher, seed, self.setup.options)
            if discovery.learner:
                if discovery.threads:
                    yield from self._learn_threads(discovery.learner, seed.url)
                name = stored_id(self.setup.store, discovery.learner.profile)
                yield from self.run(_ThreadCrawl, name, discovery.learner, [seed.url, *discovery.threads])
            else:
                self.give_up(seed, discovery.outcome, discovery.detail)

    def _learn_threads(self, learner: LinkLearner, url: str) -> Steps[None]:
        """Discovery may have stopped at the boards. A thread's key, and so its id, is learned from a listing."""
        profile, patterns = learner.profile, learner.profile.patterns
        thread, entry = (result and result.page for result in map(self.fetcher.recall, (url, profile.entry)))
        leads = [*reversed(thread.breadcrumbs if thread else ()), *(entry.links if entry else ())]
        boards = list(dict.fromkeys(link.url for link in leads if patterns.rule_for(link.url, "index")))
        for board in boards[:BOARDS_TRIED]:
            if not patterns.pages["thread"] and (listing := (yield from self.fetcher.get(board)).page):
                survey = partial(learner.survey, listing, key := patterns.key(board, "index"))
                yield from Search(self.fetcher, learner).explain(listing, key, lambda _: True, survey)


class _ThreadCrawl(ForumCrawl):
    reads_round = False
    asked: str
    thread: Target | None = None

    @classmethod
    def new_frontier(
        cls, setup: Setup, options: Options, patterns: Patterns, boards: dict[str, Target]
    ) -> FocusedFrontier:
        return _ThreadsOnly(_AnyPage(patterns, focus_for(options, setup.threshold), Scope(Options(), patterns, boards)))

    def begin(self, has_new_options: bool, seeded: Sequence[str]) -> Changes:
        """`seeded` starts with the URL that was asked for, and goes on with those that its page gives itself."""
        self.asked = seeded[0]
        backlog.recall_boards(self.run, self.targets)
        changes = self.run.changes()
        self.thread = thread = self._find(seeded)
        if thread:
            is_unlisted = thread.title is None or thread.purpose is Purpose.UNLISTED
            purpose = Purpose.REFRESH if thread.fetched_at else Purpose.UNLISTED if is_unlisted else Purpose.RELEVANT
            self.targets.queue(changes, thread, purpose)
        return changes

    def on_idle(self) -> Steps[bool]:
        yield from self.release()
        return bool(self.targets.frontier) and not self.stopped

    def outcome(self, report: Report) -> str:
        report.url = self.asked
        if self.thread is None:
            report.detail = "No thread of this forum has such an address."
            return "thread_failed"
        pages = self.targets.pages_of("thread", self.thread.key)
        with self.run.store.reading() as connection:
            held = post_queries.posts_held(connection, self.run.forum_id).get(self.run.thread_id(self.thread), 0)
        report.counts["posts/in_thread"] = held
        unread = (page for page in pages if page.state is State.FAILED or page.problem is Problem.ROBOTS_TXT)
        if problem := self.thread.problem or next((page.problem for page in unread), None):
            report.detail = problem.sentence
            return "thread_failed"
        return FINISHED

    def _find(self, seeded: Sequence[str]) -> Target | None:
        """The thread's first page: as the store knows it, or else by the forum's patterns."""
        patterns = self.run.patterns
        firsts = [url for url in seeded if patterns.is_first_page(url, "thread")]
        keys = [page.key for page in self.targets.find(kind="thread", url=self.asked)]
        keys += [patterns.key(url, "thread") for url in firsts]
        known = self.targets.threads(keys)
        for key in keys:
            if key in known and known[key].problem is not Problem.DUPLICATE:
                return known[key]
        return Target("thread", patterns.key(firsts[0], "thread"), 1, firsts[0]) if firsts else None


class _AnyPage(CrawlPolicy):
    def refusal(self, target: Target) -> Problem | None:
        return None


class _ThreadsOnly(FocusedFrontier):
    """A board that the thread's breadcrumbs name is stored as pending, and left to the next crawl."""

    def add(self, target: Target) -> None:
        if target.kind == "thread":
            super().add(target)
