"""The work of an import: finding the forums in an archive, and crawling each with the archive's answers."""

from __future__ import annotations

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from ontoforum.archives.archive import Archive
from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.job import Output, Work
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum.discovery import discover, stored_id
from ontoforum.crawling.imports.answers import Answers, FileAnswers
from ontoforum.crawling.imports.crawl import ImportCrawl
from ontoforum.crawling.imports.overlap import TELLING_TEXT
from ontoforum.crawling.report import Report
from ontoforum.crawling.run.crawl import Crawl, Start
from ontoforum.crawling.run.job import HostJob
from ontoforum.crawling.setup import Setup
from ontoforum.learning.entry import fallback_entry
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.profile import Profile
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import read_posts
from ontoforum.seeds import Seed
from ontoforum.store.changes import Changes
from ontoforum.store.content import held
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import address, host_of
from ontoforum.urls.states import Problem

SHAPES_SAMPLED = 40  # of each host's URLs, the commonest
SAMPLES = 3
THREAD_SAMPLES = 8
SEEDS_IN_VAIN = 6  # on one host
LONGEST_SILENCE = 0.5  # seconds


class _Turn(Changes):
    """Nothing to store. It gives the driver its turn."""

    def __bool__(self) -> bool:
        return True


class ArchiveJob(HostJob):
    """Has the crawl's fetches answered by an archive. Each seed picks a forum, and without one all are found."""

    is_live = False
    answers: Answers

    def __init__(self, setup: Setup, seeds: Sequence[Seed]) -> None:
        super().__init__(replace(setup, window=1), seeds or [Seed("the archive", scheme_guessed=False)])
        self._chosen = [seed.url for seed in seeds]
        self._found: dict[str, Profile] = {}

    def use(self, answers: Answers) -> None:
        self.answers, self._catalogue = answers, answers.catalogue
        self.fetcher.may_have = answers.has

    def encoding(self) -> str | None:
        return self.fetcher.encoding

    def has_posts(self, page: Page) -> bool:
        return bool(self.crawl and self.crawl.model.extractor.locate(page))

    def advance(self) -> Iterator[Output]:
        for output in super().advance():
            yield from self._amended(output) if isinstance(output, Changes) else [output]

    def cut_short(self, reason: str) -> Iterator[Changes | dict[str, object]]:
        for output in super().cut_short(reason):
            yield from self._amended(output) if isinstance(output, Changes) else [output]

    def work(self) -> Work:
        return self._answered(self._find_and_read())

    def nothing_found(self) -> Report:
        hosts = [host for host, _ in zip(self._catalogue.hosts(), range(5), strict=False)]
        contents = f"It has web pages of {', '.join(hosts)}" if hosts else "It has no web page"
        return Report("".join(self._chosen[:1]), "not_in_archive", contents)

    def new_crawl(self, kind: type[Crawl], start: Start) -> Crawl:
        self.report.is_of_archive = True
        return ImportCrawl(start, self.setup, self.answers)

    def _answered(self, work: Work) -> Work:
        """The work with its fetches answered, and in their place what the archive has to be asked."""
        answer, spoke = None, time.monotonic()
        with closing(work):
            while True:
                try:
                    output, answer = work.send(answer), None
                except StopIteration:
                    return
                if isinstance(output, Fetch):
                    result = yield from self._answer_to(output)
                    if output.target is None:
                        answer = result
                    else:
                        self.receive(output, result)
                    if time.monotonic() - spoke < LONGEST_SILENCE:
                        continue
                    output = _Turn()
                yield output
                spoke = time.monotonic()

    def _find_and_read(self) -> Work:
        for url in self._chosen:
            yield from self._import_from([url])
        hosts = [host_of(self._chosen[0])] if self._chosen else list(self._catalogue.hosts())
        # A site's address alone may stand for a forum that its home page does not lead to.
        if not self._found and all(address(url) == f"{hosts[0]}/" for url in self._chosen):
            for host in hosts:
                yield from self._import_host(host)
        if hosts and not self._found and (profile := (yield from self._learn_from_threads(hosts[0]))):
            self._found[name := stored_id(self.setup.store, profile)] = profile
            yield from self.run(ImportCrawl, name, LinkLearner(profile))
        if not self._found:
            self.setup.reports.append(self.nothing_found())

    def _import_host(self, host: str) -> Work:
        """Pages that look like a forum's, and belong to none that was found, are seeds."""
        self.fetcher = LearningFetcher(self.setup.store, self.setup.needs.encoding)
        self.fetcher.may_have = self.answers.has
        in_vain, start = 0, self._catalogue.first_page(host)
        for shape, pages in self._catalogue.shapes(host, SHAPES_SAMPLED):
            urls = self._catalogue.samples(host, shape, pages, SAMPLES)
            if in_vain >= SEEDS_IN_VAIN or any(it.patterns.allows(url) for it in self._found.values() for url in urls):
                continue
            samples = [page for page in (yield from self._pages(urls)) if page.kind != "other"]
            if known := [name for name, it in self._found.items() if it.patterns.host == host]:
                samples = (
                    [] if self._shows_held_posts(samples, known) else [it for it in samples if it.kind == "thread"]
                )
            if samples:
                first = [page for page in (yield from self._pages([start] if start else [])) if page.kind == "index"]
                in_vain += not (yield from self._import_from([page.url for page in (*first, samples[0])]))
                start = None
        self.end_learning(host)

    def _import_from(self, seeds: Sequence[str]) -> Generator[Output | None, Result | None, bool]:
        """Import the forum of the first seed that has one. Returns whether that was a new one."""
        for url in seeds:
            discovery = yield from discover(self.fetcher, Seed(url, False), self.setup.options, [*self._found.values()])
            learner = discovery.learner
            if learner and (name := stored_id(self.setup.store, learner.profile)) not in self._found:
                self._found[name] = learner.profile
                yield from self.run(ImportCrawl, name, learner, discovery.threads)
                return True
        return False

    def _learn_from_threads(self, host: str) -> Steps[Profile | None]:
        """The profile of a forum of which no listing is left."""
        for shape, count in self._catalogue.shapes(host, SHAPES_SAMPLED):
            pages = yield from self._pages(self._catalogue.samples(host, shape, count, THREAD_SAMPLES))
            threads = [page for page in pages if page.kind == "thread"]
            if 2 * len(threads) > len(pages) and any(len(page.post_parts) > 1 for page in threads):
                folder = fallback_entry(threads[0].url)
                entry = next((it.url for it in threads[0].breadcrumbs[:-1] if it.url.startswith(folder)), folder)
                profile = Profile(Patterns(entry))
                profile.patterns.learn("thread", [page.url for page in threads])
                return profile
        return None

    def _pages(self, urls: Sequence[str]) -> Steps[list[Page]]:
        pages = []
        for url in urls:
            result = yield Fetch(url)
            pages += [result.page] if result and result.page else []
        return pages

    def _shows_held_posts(self, pages: Sequence[Page], forum_ids: Sequence[str]) -> bool:
        """Whether the pages are another view of a forum, as for printing."""
        posts = [post for page in pages for post in read_posts(page.document, page.post_parts, None)]
        with self.setup.store.reading() as connection:
            return held.has_any_text(connection, forum_ids, [it.text for it in posts if len(it.text) > TELLING_TEXT])

    def _answer_to(self, fetch: Fetch) -> Steps[Result]:
        if fetch.target and self.crawl and (problem := self.crawl.targets.policy.admit(fetch.target)):
            return Result(problem=problem, is_refusal=True)
        if fetch.is_sitemap:
            return Result(problem=Problem.NOT_ARCHIVED)  # the archive's own index has all that one could name
        answers = self.answers
        if fetch.capture:
            result = yield from answers.result(fetch.capture, fetch.url)
        else:
            result = yield from answers.file(fetch.url, fetch.file_size) if fetch.file_size else answers.page(fetch.url)
        if not answers.costs_requests:
            self.count("captures/read", result.download is not None)
        return result

    def _amended(self, changes: Changes) -> Iterator[Changes]:
        if entry := changes.page:
            with self.setup.store.reading() as connection:
                cached = held.page_time(connection, entry.download.requested)
            changes.page = None if cached and cached > timestamp(entry.download.fetched_at) else entry
        return self.crawl.amended(changes) if isinstance(self.crawl, ImportCrawl) else iter([changes])


class ImportJob(ArchiveJob):
    """Reads files and folders, so that its driver sees only changes and posts."""

    def __init__(self, setup: Setup, seeds: Sequence[Seed], archive: Archive) -> None:
        super().__init__(setup, seeds)
        self.use(FileAnswers(archive, self.encoding, self.has_posts))
