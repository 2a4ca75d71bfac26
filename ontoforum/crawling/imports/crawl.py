"""How the crawl of an archive differs from that of a site: a hole proves nothing, and nothing is out of reach."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.crawl import ForumCrawl
from ontoforum.crawling.forum.posts.rows import post_rows
from ontoforum.crawling.imports.answers import Answers
from ontoforum.crawling.imports.old_listings import OldListings
from ontoforum.crawling.imports.strays import Strays
from ontoforum.crawling.report import Report
from ontoforum.crawling.run.crawl import Start
from ontoforum.crawling.setup import Setup
from ontoforum.pages.posts.extract import read_posts
from ontoforum.store.changes import Changes
from ontoforum.store.content import held
from ontoforum.store.sql import timestamp
from ontoforum.store.updates import identities
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, State
from ontoforum.urls.targets import ENTRY, Target


class ImportCrawl(ForumCrawl):
    """Reads one forum out of an archive."""

    is_live = False

    def __init__(self, start: Start, setup: Setup, answers: Answers) -> None:
        super().__init__(start, setup)
        self._answers, self._catalogue = answers, answers.catalogue
        self._strays = Strays(self.run, self.targets, self.model, answers, self.delivery, self.read)
        self._old_listings = OldListings(self.run, self.targets, self.model, answers, self._strays.unread_threads)

    def read(self, target: Target, result: Result) -> Steps[None]:
        """What the store holds of a page stands, unless the archive has a newer capture."""
        if result.problem is Problem.NOT_ARCHIVED and target.page > 1 and not target.fetched_at:
            result = self.fetcher.cached(target.url) or result  # it was found under another name
        time = timestamp(result.download.fetched_at) if result.download else ""
        is_redacted = result.download is not None and result.download.is_redacted
        if target.fetched_at and (time < target.fetched_at or (is_redacted and time == target.fetched_at)):
            target.finish(target.fetched_at)
            self.targets.series_of.pop(target, None)
            yield self.run.changes(target)
            return
        if result.problem is Problem.NOT_ARCHIVED:
            result = Result(problem=self._meaning_of_hole(target))
        yield from super().read(target, result)
        is_empty = target.problem in (Problem.NO_POSTS, Problem.NO_THREAD) and result.page is not None
        if is_empty and target.kind == "thread":
            self._strays.note_unread(target.url)
        self.failures.end_streak()  # no run of errors in an archive is an outage

    def check(self) -> Steps[bool]:
        return (
            (yield from super().check())
            or (yield from self._old_listings.read_some())
            or (yield from self._strays.read_some())
        )

    def outcome(self, report: Report) -> str:
        """The verdict on the whole stands for pages that failed, as another run would get no more from the archive."""
        outcome = super().outcome(report)
        if outcome in ("pages_failed", "unavailable") and report.coverage:
            report.detail = "; ".join(report.coverage["reasons"][:2])
            return "incomplete"
        return outcome

    def amended(self, changes: Changes) -> Iterator[Changes]:
        """The changes as an import may make them, after those that the page's earlier captures amount to."""
        changes.ends.clear()
        listing = changes.page.download if changes.page and changes.page.kind == "index" else None
        addresses = (address(listing.requested), address(listing.url)) if listing else ()
        for target in changes.targets:
            if listing and target.state is State.FETCHED and address(target.url) in addresses:
                target.fetched_at = timestamp(listing.fetched_at)  # so that a live crawl knows how stale it is
            is_lost = target.is_not_found and target.page > 1
            if is_lost and not self._answers.has(target.url):
                target.give_up(Problem.NOT_ARCHIVED)
                self.run.count(f"failed/{Problem.NOT_FOUND}", -1)
                self.run.count(f"failed/{Problem.NOT_ARCHIVED}")
        for each in chain(self._earlier(changes), [changes]):
            if each is not changes and changes.thread:
                changes.thread.matching = None  # it was made before these were stored
            self._keep_deletions(each)
            each.may_wait = each.thread is not None
            yield each

    def _keep_deletions(self, changes: Changes) -> None:
        """A capture from before a post was deleted does not revive it."""
        if not (page := changes.thread):
            return
        ids, time = [post.id for post in page.posts], page.fetched_at
        with self.run.store.reading() as connection:
            has_deleted = any(it.held and it.held.status != "live" for it in identities.match(connection, page).matches)
            deleted = held.deleted_after(connection, ids, time) if has_deleted else []
            if deleted and held.has_all(connection, ids, time):
                changes.thread = None
                return
        deleted += [it.id for it in page.posts if self._catalogue.is_deleted(it.id, it.url, it.text, time)]
        changes.deleted = {page.thread["id"]: deleted} if deleted else {}

    def _meaning_of_hole(self, target: Target) -> Problem:
        """Only a listing or its count says that a page existed. With NOT_FOUND, the crawl asks the pager."""
        if target.page == 1:
            return Problem.NOT_ARCHIVED if target.title or target.key == ENTRY else Problem.NOT_FOUND
        series = self.targets.series_of.get(target)
        if target.kind != "thread" or series is None or target.posts is None or series.posts == target.posts - 1:
            return Problem.NOT_FOUND
        return Problem.NOT_ARCHIVED if series.posts < target.posts else Problem.NOTHING_NEW

    def _earlier(self, changes: Changes) -> Iterator[Changes]:
        """They teach nothing: a post that is met again and again would pass for its author's signature."""
        newest = changes.thread
        if not (newest and changes.page and len(self._catalogue.captures(changes.page.download.url)) > 1):
            return
        url, thread_id = changes.page.download.url, newest.thread["id"]
        with self.run.store.reading() as connection:
            since = held.last_reading(connection, thread_id, newest.page)
        for result in self._answers.between(url, since or "", newest.fetched_at):
            page, download = result.page, result.download
            if not (page and download) or self.fetcher.endings.is_cut_short(page):
                continue
            parts = self.model.extractor.locate(page) or (page.post_parts if page.kind == "thread" else [])
            if posts := read_posts(page.document, parts, self.run.profile.date_order, self.run.profile.language):
                rows = post_rows(thread_id, posts, self.delivery.conventions, is_first_page=newest.page == 1)
                for row in rows:
                    row.concepts = self.run.match(row.text).concepts()
                earlier = replace(
                    newest, posts=rows, fetched_at=timestamp(download.fetched_at), matching=None, stubs=()
                )
                self.run.count("captures/earlier")
                yield Changes(self.run.forum_id, self.run.id, thread=earlier)
