"""What the spiders share: they turn the jobs' fetches into requests, and responses into results."""

from __future__ import annotations

import asyncio
import math
import secrets
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import count
from typing import Any, ClassVar, Self

from scrapy import Item, Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from ontoforum.access.membership import MEMBERSHIP
from ontoforum.addon import apply_crawl_defaults, pseudonym_mode, read_number, settings_to_record, wayback_url
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum.job import PageJob
from ontoforum.crawling.forum.one_thread import ThreadJob
from ontoforum.crawling.needs import Needs, saved_for
from ontoforum.crawling.options import Options
from ontoforum.crawling.policy import Policy
from ontoforum.crawling.report import FINISHED, Report
from ontoforum.crawling.run.job import HostJob
from ontoforum.crawling.setup import Setup
from ontoforum.downloadermiddlewares.guard import UNRENDERED
from ontoforum.downloadermiddlewares.politeness import CRAWL_DELAY
from ontoforum.downloadermiddlewares.responses import named_encoding
from ontoforum.errors import UserError
from ontoforum.extensions.feeds import Feeds
from ontoforum.items import PostItem
from ontoforum.pages.limits import LARGEST_FILE
from ontoforum.pipelines import PageStored, check_pipelines
from ontoforum.seeds import Seed, Seeds
from ontoforum.signals import pipelines_closing, request_refused
from ontoforum.spiders import access
from ontoforum.spiders.exchange import TICKET, request_for, result_of_failure, result_of_response
from ontoforum.store.changes import Changes
from ontoforum.store.content import forums, outbox
from ontoforum.store.database import Store, StoreError
from ontoforum.urls.normalize import host_of
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import Target

IN_SUMMARY = {"in_summary": True}  # the command prints these itself
LONGEST_STRETCH = 0.5  # seconds of work after which a signal gets its turn


class JobSpider(Spider):
    """Drives one job for each host: its fetches become requests, and its changes and posts become items."""

    job_class: ClassVar[type[HostJob]]
    item_class: ClassVar[type[Item]] = PostItem
    arguments: ClassVar[tuple[str, ...]]
    progress: ClassVar = ("downloader/request_count", "requests")  # the stat that shows it, and its name
    store: Store  # which the pipelines write to
    _feeds: Feeds

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        super().__init__(name)
        # Scrapyd adds arguments of its own, such as _job.
        self._arguments = {key: value for key, value in arguments.items() if not key.startswith("_")}
        self._job_class = self.job_class
        self._is_preview = bool(arguments.get("_preview"))
        self.reports: list[Report] = []
        self.options = Options()
        self._setup: Setup | None = None
        self._hosts: deque[list[Seed]] = deque()
        self._jobs: list[HostJob] = []
        self._fetches: dict[str, tuple[HostJob, Fetch]] = {}
        self._tickets = (f"{run}-{number}" for run in [secrets.token_hex(4)] for number in count())
        self._turn = asyncio.Lock()
        self._fatal: str | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        apply_crawl_defaults(crawler.settings)  # only now are the settings of the command line final
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._feeds = Feeds(crawler)
        crawler.signals.connect(spider._on_idle, signals.spider_idle)
        crawler.signals.connect(spider._on_feeds_closed, signals.feed_exporter_closed)
        crawler.signals.connect(spider._on_engine_stopped, signals.engine_stopped)
        crawler.signals.connect(spider._on_refused, request_refused)
        crawler.signals.connect(spider._wind_up, pipelines_closing)
        spider._prepare()
        return spider

    @property
    def is_offline(self) -> bool:
        return self.options.refresh == "cache"

    def read_seeds(self) -> Seeds:
        return self.options.read_seeds()

    async def start(self) -> AsyncIterator[Any]:
        # Scrapy can hang if it is closed while start() sends items, so work that needs no request gets a callback too.
        if self.is_offline:
            self._call_back()
            return
        # A closing engine abandons this generator, which must then not hold the turn.
        for request in [request async for request in self._advance()]:
            yield request

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        job, fetch = self._fetches.pop(response.meta.get(TICKET, ""), (None, None))
        if job and fetch:
            self._receive(job, fetch, result_of_response(fetch, response, job.fetcher.encoding), response.meta)
        async for output in self._advance(job):
            yield output

    async def failed(self, failure: Failure) -> AsyncIterator[Any]:
        meta = failure.request.meta  # type: ignore[attr-defined]
        job, fetch = self._fetches.pop(meta.get(TICKET, ""), (None, None))
        if job and fetch:
            self._receive(job, fetch, result_of_failure(failure), meta)
        async for output in self._advance(job):
            yield output

    def describe(self, request: Request, response: Response | None) -> tuple[Policy, Target] | None:
        """What the spider middleware judges. A request that is not the crawl's own has only to match the patterns."""
        if own := self._fetches.get(request.meta.get(TICKET, "")):
            job, fetch = own
            return (job.crawl.targets.policy, fetch.target) if job.crawl and fetch.target else None
        known = (job.crawl.run.patterns for job in self._jobs if job.crawl)
        patterns = next((it for it in known if it.host == host_of(request.url)), None)
        return Policy(patterns), Target("thread", "", 1, request.url, problem=None if patterns else Problem.OFF_SITE)

    @property
    def run_ids(self) -> list[int]:
        return self._setup.run_ids if self._setup else []

    def pages_waiting(self) -> int | None:
        """None until a forum has been found."""
        sizes = [len(job.crawl.targets.frontier) for job in self._jobs if job.crawl]
        return sum(sizes) if sizes else None

    async def _wind_up(self) -> None:
        """Store and deliver what a crawl that was cut short has fetched."""
        async with self._turn:
            for job in self._jobs:
                try:
                    for output in job.cut_short(self._fatal or "cut_short"):
                        if isinstance(output, Changes):
                            await self._commit(job, output)
                        else:
                            await self._send(self.item_class(output))
                except StoreError as error:
                    self._stop("store_error", str(error))
            self._jobs.clear()
        if all(report.problem or not report.forum_id for report in self.reports):
            self._feeds.spare_files()

    def closed(self, reason: str) -> None:
        for report in self.reports:
            if report.outcome == "cut_short":
                report.outcome = reason
            if report.forum_id and self.item_class is PostItem and report.counts:
                self.logger.info("%s", "\n".join(report.summary()))
            if report.problem:
                self.logger.error("%s", report.problem, extra=IN_SUMMARY)
        if self._setup and not self._fatal:
            with suppress(StoreError), self._setup.store.writing() as connection:
                forums.rename_outcome(connection, self._setup.run_ids, "cut_short", reason)
            if not self._feeds.exporter:
                self._on_feeds_closed()

    def _prepare(self) -> None:
        settings = self.crawler.settings
        try:
            self.options = Options.parse(self._arguments, self.arguments)
            self._job_class = {"thread": ThreadJob, "page": PageJob}.get(self.options.only or "", self._job_class)
            if self.options.wayback == "on":
                from ontoforum.crawling.wayback.job import WaybackJob

                self._job_class = WaybackJob
            seeds = self.read_seeds()
            access.configure(self.crawler, self.options, seeds.urls)
            threshold = read_number(settings, "ONTOFORUM_THRESHOLD")
            share = read_number(settings, "ONTOFORUM_SAMPLE_SHARE")
            probes, interval = (read_number(settings, f"ONTOFORUM_{it}") or 0 for it in ("PROBES", "BOARD_INTERVAL"))
            url = settings["ONTOFORUM_DATABASE_URL"] or None
            needs = Needs(named_encoding(settings), "" if self.options.render == "off" else self.options.render)
            check_pipelines(settings)
            self.store = Store(settings["ONTOFORUM_DIR"], create=True, url=url)
            setup = Setup(self.store, self.options, self._count, self._tell, is_preview=self._is_preview)
            setup.window = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
            setup.threshold, setup.sample_share, setup.reports = threshold, share or 0.0, self.reports
            setup.needs, setup.probes, setup.board_interval = needs, int(min(probes, 1e9)), min(interval, 1e5)
            sizes = (read_number(settings, f"ONTOFORUM_{it}_MAXSIZE") or math.inf for it in ("FILE", "FILES"))
            setup.file_size, setup.files_size = int(min(next(sizes), LARGEST_FILE)), next(sizes)
            setup.pseudonymize = bool(pseudonym_mode(settings))
            setup.settings = settings_to_record(settings)
            setup.wayback_url = wayback_url(settings) if self.options.wayback == "on" else ""
            setup.has_login = settings[MEMBERSHIP].has_login
            self._setup = setup
            setup.topic(self.options)
            by_host = defaultdict(list)
            for seed in seeds.urls:
                by_host[host_of(seed.url)].append(seed)
            with self.store.reading() as connection:
                saved = {host: saved_for(connection, it, self._job_class.is_site) for host, it in by_host.items()}
            if not self.is_offline and self._job_class.is_live:
                access.configure_saved(settings, {host: needs.reusing(options) for host, options in saved.items()})
        except UserError as error:
            self.reports.append(Report("", "store_error" if isinstance(error, StoreError) else "bad_input", str(error)))
            return
        self.reports += [Report("", "bad_input", problem) for problem in seeds.problems]
        self._hosts.extend(by_host.values())

    def _tell(self, text: str) -> None:
        self.logger.warning("%s", text)

    def _count(self, name: str, times: int) -> None:
        assert self.crawler.stats is not None
        self.crawler.stats.inc_value(f"ontoforum/{name}", times)

    def _receive(self, job: HostJob, fetch: Fetch, result: Result, meta: dict[str, Any]) -> None:
        if result.problem is not Problem.ROBOTS_TXT:
            job.count("requests", 1 + meta.get("redirect_times", 0) + meta.get("retry_times", 0))
        slot = self.crawler.engine and self.crawler.engine.downloader.slots.get(meta.get("download_slot", ""))
        job.report.seconds_a_request = max(
            slot.delay if slot else 0, meta.get("download_latency", 0), meta.get(CRAWL_DELAY, 0)
        )
        job.receive(fetch, result)

    async def _advance(self, only: HostJob | None = None) -> AsyncIterator[Any]:
        """One job at a time, so that each step sees the store as the step before left it."""
        async with self._turn:
            waiting = deque([only] if only else self._jobs)
            while not self._fatal and (job := waiting.popleft() if waiting else self._next_job()):
                try:
                    async for output in self._steps_of(job):
                        yield output
                    if not (self.crawler.crawling or job.is_done):
                        return
                except StoreError as error:
                    self._stop("store_error", str(error))
                except Exception as error:
                    # The other hosts go on, and this one resumes where its store was left.
                    self.logger.exception("Fault while crawling %s", job.report.url)
                    job.report.detail = repr(error)
                    list(job.cut_short("internal_error"))
                if job.is_done and job in self._jobs:
                    self._jobs.remove(job)
        if self._fatal:
            raise CloseSpider(self._fatal)

    async def _steps_of(self, job: HostJob) -> AsyncIterator[Any]:
        """Each page is committed before what follows from it leaves, so a crash costs only what was in flight."""
        pause_at = time.monotonic() + LONGEST_STRETCH
        for output in job.advance():
            if isinstance(output, Changes):
                await self._commit(job, output)
            else:
                yield self._request(job, output) if isinstance(output, Fetch) else self.item_class(output)
            if time.monotonic() > pause_at:
                await asyncio.sleep(0)
                pause_at = time.monotonic() + LONGEST_STRETCH
                if not self.crawler.crawling:
                    return

    def _next_job(self) -> HostJob | None:
        if not (self._setup and self._hosts and len(self._jobs) < self.crawler.settings.getint("CONCURRENT_REQUESTS")):
            return None
        self._jobs.append(self._job_class(self._setup, self._hosts.popleft()))
        return self._jobs[-1]

    def _request(self, job: HostJob, fetch: Fetch) -> Request:
        ticket = next(self._tickets)
        self._fetches[ticket] = job, fetch
        request = request_for(fetch, ticket, self.parse, self.failed)
        request.meta.setdefault(UNRENDERED, not job.needs.render)
        return request

    def _call_back(self) -> None:
        """Have `parse` called, with nothing downloaded."""
        assert self.crawler.engine is not None
        self.crawler.engine.crawl(Request("data:,", self.parse, dont_filter=True))

    async def _send(self, item: Item) -> None:
        assert self.crawler.engine is not None
        await self.crawler.engine.scraper.start_itemproc_async(item, response=None)

    async def _commit(self, job: HostJob, changes: Changes) -> None:
        assert self.crawler.engine is not None
        try:
            await self.crawler.engine.scraper.itemproc.process_item_async(changes)
        except PageStored:
            pass
        except BaseException:
            self.store.rollback()  # a pipeline of the user's may have failed after ours had written
            raise
        job.note_written(changes)

    def _stop(self, reason: str, detail: str) -> None:
        self._fatal = reason
        for affected in self._jobs:
            affected.report.detail = detail
            list(affected.cut_short(reason))

    def _on_refused(self, request: Request, problem: Problem) -> None:
        if own := self._fetches.pop(request.meta.get(TICKET, ""), None):
            own[0].receive(own[1], Result(problem=problem, is_refusal=True))

    def _on_idle(self) -> None:
        """Requests that some other component has dropped never come back, so their jobs have to be told."""
        if self._jobs and not self._fatal:
            for job, fetch in self._fetches.values():
                job.receive(fetch, Result(problem=Problem.DROPPED))
            self._fetches.clear()
            self._call_back()
            raise DontCloseSpider
        failures = [report.outcome for report in self.reports if report.outcome != FINISHED]
        # One bad seed among good ones did not end the crawl.
        if failures and (len(failures) == len(self.reports)):
            raise CloseSpider(failures[-1] or FINISHED)

    def _on_feeds_closed(self) -> None:
        if self._feeds.have_failed():
            self.reports.append(Report("", "feed_error"))
            self.logger.error("%s", self.reports[-1].problem, extra=IN_SUMMARY)
        elif self._setup and not self._fatal:
            with suppress(StoreError), self._setup.store.writing() as connection:
                for run_id in set(self._setup.run_ids) - self._setup.runs_without_feed:
                    outbox.confirm(connection, run_id)

    def _on_engine_stopped(self) -> None:
        if self._setup:
            self._setup.store.close()
