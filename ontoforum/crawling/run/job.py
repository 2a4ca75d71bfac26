"""The work on one host: a report for each seed or forum, and the life of each crawl from its claim to its outcome."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any, ClassVar

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import LearningFetcher
from ontoforum.crawling.engine.job import Job, Work
from ontoforum.crawling.needs import saved_for
from ontoforum.crawling.report import Report
from ontoforum.crawling.run import backlog, loop, opening
from ontoforum.crawling.run.crawl import Crawl, Start
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.files import FileFetcher
from ontoforum.crawling.run.ranking import rerank
from ontoforum.crawling.setup import Setup
from ontoforum.errors import UserError
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.profile import Profile
from ontoforum.seeds import Seed
from ontoforum.store.changes import Changes
from ontoforum.store.content import forums, page_cache
from ontoforum.store.database import StoreError
from ontoforum.store.reports.coverage import coverage_of
from ontoforum.store.sql import timestamp
from ontoforum.store.watches import watch_matches


class HostJob(Job):
    """A subclass's `work` finds what to crawl, and calls `run` or `give_up` for each."""

    is_site: ClassVar[bool] = False
    is_live: ClassVar[bool] = True  # a server answers, and no archive

    def __init__(self, setup: Setup, seeds: Sequence[Seed]) -> None:
        super().__init__()
        self.setup = setup
        self.seeds = seeds
        with setup.store.reading() as connection:
            self.needs = setup.needs.reusing(saved_for(connection, seeds, self.is_site))
        self.fetcher = LearningFetcher(setup.store, self.needs.encoding)
        self.crawl: Crawl | None = None
        self.report = Report(seeds[0].url)
        self._release_lock: Callable[[], None] | None = None

    def run(self, kind: type[Crawl], forum_id: str, learner: LinkLearner, seeded: Sequence[str] = ()) -> Work:
        """Crawl one forum or site, and file its report."""
        report = self.report
        report.url, report.forum_id = learner.profile.entry, forum_id
        self._release_lock = self.setup.store.claim(forum_id)
        try:
            if self._release_lock is None:
                report.outcome = "already_running"
            else:
                yield from self._open(kind, forum_id, learner, seeded)
                assert self.crawl is not None
                yield from loop.fetch_all(self.crawl, self.arrived, self.setup, report)
                yield from self._close(self.crawl, None)
                yield from self._fetch_files(self.crawl)
        except StoreError:
            raise
        except UserError as error:
            report.outcome, report.detail = "bad_input", str(error)
        self.file_report()

    def new_crawl(self, kind: type[Crawl], start: Start) -> Crawl:
        return kind(start, self.setup)

    def give_up(self, seed: Seed, outcome: str | None, detail: str) -> None:
        """Record a seed that led to nothing to crawl."""
        self.report.outcome, self.report.detail = outcome, detail
        with self.setup.store.writing() as connection:
            run_id = forums.start_run(connection, None, seed.url, self.setup.options.saved(), None)
            forums.record_run(connection, run_id, self.report.counts, outcome)
        self.file_report()

    def end_learning(self, host: str) -> None:
        """Give up the pages that were fetched to learn a host on which no crawl followed."""
        with self.setup.store.writing() as connection:
            page_cache.end_learning(connection, host, None)

    def file_report(self) -> None:
        if self._release_lock:
            self._release_lock()
        self.setup.reports.append(self.report)
        self.crawl, self._release_lock, self.report = None, None, Report(self.report.url)
        self.fetcher.forum_id = self.fetcher.run_id = None

    def wind_up(self, reason: str) -> Work:
        if self.crawl and reason not in ("store_error", "internal_error"):
            yield from self._close(self.crawl, reason)
        self.report.outcome = self.report.outcome or reason
        self.file_report()

    def count(self, name: str, times: int = 1) -> None:
        self.report.counts[name] += times
        self.setup.count(name, times)

    def complete(self, changes: Changes) -> Changes:
        if self.crawl and changes.forum_id == self.crawl.run.forum_id:
            self.crawl.model.add_profile(changes)
        return changes

    def note_written(self, changes: Changes) -> None:
        for name in ("new", "changed", "deleted"):
            if times := getattr(changes.written, name):
                self.count(f"posts/{name}", times)

    def _open(self, kind: type[Crawl], forum_id: str, learner: LinkLearner, seeded: Sequence[str]) -> Work:
        setup, profile = self.setup, learner.profile
        with setup.store.writing() as connection:
            forums.add(connection, forum_id, profile.to_dict(), self.is_site)
            forum = forums.load(connection, forum_id)
        assert forum is not None
        choices = opening.choices_for(setup, forum, self.is_live, self._note)
        self.needs, saved = choices.needs, choices.saved
        self.fetcher.use_encoding(self.needs.encoding)
        run = self._start_run(kind, forum, profile, choices)
        self.fetcher.forum_id, self.fetcher.run_id = forum_id, run.id
        crawl = self.new_crawl(kind, Start(run, forum, self.fetcher, learner))
        has_new_terms = choices.topic is not None and opening.save_topic(setup, choices.topic)
        is_new_topic = any(saved.get(key) != forum.options.get(key) for key in ("terms", "threshold"))
        if is_new_topic or has_new_terms or saved.get("focus") != forum.options.get("focus"):
            rerank(run, crawl.targets.focus, is_new_topic)
        self.crawl = crawl
        changes = crawl.begin(saved != forum.options, seeded)
        changes.forum |= forums.profile_columns(profile.to_dict()) | {"options": saved}
        yield changes

    def _start_run(self, kind: type[Crawl], forum: Row[Any], profile: Profile, choices: opening.Choices) -> Run:
        setup = self.setup
        number, started = backlog.round_of(forum, self.fetcher.started, kind.reads_round)
        return Run(
            id=opening.start_run(setup, forum.id, profile.entry, choices, self._note),
            store=setup.store,
            forum_id=forum.id,
            round=number,
            round_started=started,
            options=choices.options,
            topic=choices.topic,
            has_login=setup.has_login(profile.entry),
            board_interval=timedelta(days=setup.board_interval),
            profile=profile,
            counts=self.report.counts,
            count_by=self.count,
            note=self._note,
        )

    def _close(self, crawl: Crawl, cut_short: str | None) -> Work:
        run, report, store = crawl.run, self.report, self.setup.store
        yield crawl.skip(loop.take_refusals(self.arrived, report))
        late = [(it.target, result) for it, result in self.arrived if it.target and it.target.kind == "thread"]
        if cut_short:
            self.arrived.clear()
        yield from crawl.conclude(late if cut_short else ())
        yield run.settling()
        if crawl.verdicts:
            report.relevant_threads, report.recall = crawl.verdicts.settle(crawl.delivery.threads_read)
            with store.writing() as connection:
                since = timestamp(run.round_started)
                watch_matches.note_judged(connection, run.forum_id, since, pseudonymize=self.setup.pseudonymize)
        if not crawl.is_preview:
            yield from crawl.delivery.rest()
        if run.topic and (warning := run.topic.language_warning(run.profile.language)):
            self._note(warning)
        if crawl.reads_round and not (cut_short or crawl.stopped or crawl.is_preview):
            with store.writing() as connection:
                forums.change(connection, run.forum_id, {"round_started": None})
                page_cache.end_learning(connection, run.patterns.host, run.forum_id)
        with store.reading() as connection:
            forum = forums.load(connection, run.forum_id)
            if forum and not (self.is_site or crawl.is_preview):
                report.coverage = asdict(coverage_of(connection, forum))
        report.outcome = cut_short or crawl.stopped or crawl.outcome(report)
        counts = {**report.counts, **report.topic_figures(), "threshold": run.topic and crawl.targets.focus.threshold}
        counts |= {"preview": 1} if crawl.is_preview else {}
        with store.writing() as connection:
            forums.record_run(connection, run.id, counts, report.outcome)

    def _fetch_files(self, crawl: Crawl) -> Work:
        options = self.setup.options
        if not crawl.stopped and options.files != "off" and options.refresh != "cache":
            yield from FileFetcher(crawl.run, self.setup, self.is_live).fetch_all()
            with self.setup.store.writing() as connection:
                forums.add_counts(connection, crawl.run.id, self.report.counts)

    def _note(self, text: str) -> None:
        self.report.notes.append(text)
        self.setup.tell(text)
