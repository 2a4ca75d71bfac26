"""What every kind of crawl has in common, and what the loop and the job ask of one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.focused_frontier import FocusedFrontier
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.options import Options
from ontoforum.crawling.policy import CrawlPolicy
from ontoforum.crawling.report import Report
from ontoforum.crawling.run import backlog
from ontoforum.crawling.run.delivery import Delivery
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.failures import Failures
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.outcome import outcome_of
from ontoforum.crawling.run.targets import Targets
from ontoforum.crawling.scope import Scope
from ontoforum.crawling.setup import Setup, focus_for
from ontoforum.learning.conventions import Conventions
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.store.changes import Changes
from ontoforum.store.content import page_cache
from ontoforum.store.sql import timestamp
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target


class Start(NamedTuple):
    """What a job hands to a crawl."""

    run: Run
    forum: Row[Any]  # the stored row, as the run has found it
    fetcher: LearningFetcher
    learner: LinkLearner


class Crawl(ABC):
    """Takes pages from the frontier. A subclass says what becomes of each, and what is left to do at the end.

    It holds the crawl's state, and gives each of its parts only those objects that the part needs.
    """

    reads_round: ClassVar[bool] = True  # it opens or resumes a round, and ends it if it is not cut short

    def __init__(self, start: Start, setup: Setup) -> None:
        run, forum, self.fetcher, learner = start
        self.run, self.forum, self.model = run, forum, Model(learner)
        boards: dict[str, Target] = {}
        frontier = self.new_frontier(setup, run.options, run.patterns, boards)
        focus = frontier.policy.focus
        focus.has_labels = run.options.has_labels
        conventions = Conventions.from_columns(forum.signatures, forum.conventions)
        self.delivery = Delivery(run, self.model.extractor, focus, conventions, setup.pseudonymize)
        self.targets = Targets(run, boards, frontier, lambda: self.delivery.conventions.newest_first)
        self.failures = Failures(run, self.targets, self.fetcher, self.model.flipper)
        self.is_preview = setup.is_preview
        self.verdicts = None
        if self.run.topic:
            from ontoforum.crawling.run.verdicts import Verdicts  # only now, as it takes NumPy to start

            self.verdicts = Verdicts(run, self.targets)

    @classmethod
    def new_frontier(
        cls, setup: Setup, options: Options, patterns: Patterns, boards: dict[str, Target]
    ) -> FocusedFrontier:
        """The frontier, with the policy that says which of its pages are requested."""
        policy = CrawlPolicy(patterns, focus_for(options, setup.threshold), Scope(options, patterns, boards))
        return FocusedFrontier(policy, setup.sample_share)

    @property
    def stopped(self) -> str | None:
        """The outcome, if a run of failures has stopped the crawl."""
        return self.failures.outcome

    def begin(self, has_new_options: bool, seeded: Sequence[str]) -> Changes:
        """Queue what the run starts with. The `seeded` pages may be linked from nowhere."""
        return backlog.begin(self.run, self.targets, self.forum, has_new_options)

    def next_fetch(self) -> Steps[Fetch | None]:
        """The next page that needs a request. On the way, read those that learning or the cache can give."""
        while not self.stopped and (target := self.targets.frontier.pop()):
            if self._is_due(target):
                if not (known := self._at_hand(target)):
                    return self._fetch_of(target)
                yield from self.read(target, known)
        return None

    def skip(self, refused: list[tuple[Target, Problem]]) -> Changes:
        """Record the pages whose requests the policy has refused."""
        for target, problem in refused:
            target.skip(problem)
            self.targets.series_of.pop(target, None)
        return self.run.changes(*(target for target, _ in refused))

    @abstractmethod
    def read(self, target: Target, result: Result) -> Steps[None]:
        """Act on the answer to a target's request."""

    @abstractmethod
    def on_idle(self) -> Steps[bool]:
        """With nothing left to fetch, take the next of the closing steps. Returns whether there was one."""

    def conclude(self, late: Sequence[tuple[Target, Result]]) -> Steps[None]:
        """Store all that has been fetched. The `late` pages came after the crawl was cut short."""
        for target, result in late:
            yield from self.read(target, result)

    def outcome(self, report: Report) -> str:
        """How a crawl that ran to its end came out. The details go into the report."""
        return outcome_of(self.run, self.targets, self.fetcher, report, self.failures.is_forbidden, self.is_preview)

    def _is_due(self, target: Target) -> bool:
        return target.state is State.PENDING

    def _fetch_of(self, target: Target) -> Fetch:
        return Fetch(target.url, target, headers=self._headers(target), backoff=self.failures.backoff)

    def _at_hand(self, target: Target) -> Result | None:
        is_repair = target.purpose is Purpose.REPAIR
        if not (is_repair or self.fetcher.holds(target.url)) or self.targets.policy.refusal(target):
            return None
        # A listing of an earlier round would undo what newer ones have said.
        since = self.run.round_started if target.kind == "index" else None
        known = self.fetcher.take(target.url) or (self.fetcher.cached(target.url, since) if is_repair else None)
        time = timestamp(known.download.fetched_at) if known and known.download else ""
        is_outdated = target.rereads and not is_repair and time < self.fetcher.fresh_after
        return None if is_outdated else known

    def _from_cache(self, target: Target, answer: Result) -> Result:
        """The cached page, of which the server has said that it is still what it would send."""
        with self.run.store.reading() as connection:
            download = page_cache.load(connection, target.url)
        if download is None or answer.download is None:
            return Result(problem=Problem.UNCHANGED)
        download.fetched_at = answer.download.fetched_at
        return Result.of(download, self.fetcher.encoding)

    def _headers(self, target: Target) -> dict[str, str]:
        """The validators of the cached page. One that is read again as it did not add up must pass every cache."""
        if target.purpose in (Purpose.RECOUNT, Purpose.BALANCE):
            return {"Cache-Control": "no-cache"}
        if not target.fetched_at and target.purpose not in (Purpose.UPDATE, Purpose.REFRESH):
            return {}
        with self.run.store.reading() as connection:
            return page_cache.validators(connection, target.url)
