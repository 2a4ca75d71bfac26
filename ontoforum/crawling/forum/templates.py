"""Learning the template during a crawl: the pages that wait for it, and reading the cache again when it changes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.samples import CachedSamples
from ontoforum.crawling.forum.threads import ThreadReader
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.checks.samples import Sample
from ontoforum.learning.checks.suspects import Suspects, evidence_of
from ontoforum.learning.extractor import Extractor
from ontoforum.learning.template.choice import summary
from ontoforum.learning.template.model import Template
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post, PostParts
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import forums, post_queries, urls
from ontoforum.store.updates import identities
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

SAMPLES = 10
CONVERSATIONS_NEEDED = 4  # pages with several posts: one post alone does not show what repeats
FIRST_REVIEW = 200  # thread pages; the next follows after four times as many
PAGES_AT_HAND = 8  # of a thread that is read again, so that those which were compared are not parsed twice


class Templates:
    """Holds thread pages back until there is a template, reads them by it, and reads them again by a better one."""

    def __init__(
        self,
        run: Run,
        targets: Targets,
        fetcher: LearningFetcher,
        extractor: Extractor,
        threads: ThreadReader,
        forum: Row[Any],
    ) -> None:
        self._run, self._targets, self._fetcher, self._extractor = run, targets, fetcher, extractor
        self.held: list[tuple[Target, Result]] = []
        self._threads = threads
        self._samples = CachedSamples(self._run.store, self._run.forum_id, self._run.profile, self._fetcher.encoding)
        self._suspects = Suspects()
        self._used: list[Template] = []  # by which this run has read pages, or found them read
        self._judged: list[Page] = []
        self._pages_read = self._unreadable = 0
        self._next_review = FIRST_REVIEW
        with self._run.store.reading() as connection:
            self._is_new = not post_queries.has_threads(connection, self._run.forum_id)
        self._is_unchecked = self._is_new or forums.doubts_of(forum) is None
        self._is_doubted = bool(forums.doubts_of(forum))  # new pages may settle that
        self._reviewed_at = -self._is_unchecked  # in pages read
        self._extractor.is_settled = not self._is_new

    def hold(self, target: Target, result: Result, page: Page) -> Steps[bool]:
        """Keep a thread's page as a sample. Returns whether there are enough."""
        self.held.append((target, result))
        if entry := result.cache_entry("thread"):
            entry.for_learning = True
            yield Changes(self._run.forum_id, self._run.id, entry)
        conversations = sum(len(it.page.post_parts) > 1 for _, it in self.held if it.page)
        return conversations >= CONVERSATIONS_NEEDED or len(self.held) >= SAMPLES

    def release(self) -> list[tuple[Target, Result]]:
        """Learn from the held pages, however few, and give them up."""
        held, self.held = self.held, []
        if held:
            self._extractor.learn(self._samples.of_pages([(target, it.page) for target, it in held if it.page]))
        return held

    def read(self, target: Target, page: Page, parts: list[PostParts]) -> list[Post]:
        """The posts of a thread's page, given what the template has located. With none, it may be a new theme."""
        extractor, profile = self._extractor, self._run.profile
        self._note_template()
        if not (parts or profile.edited) and any(map(self._has_usual_byline, page.post_parts)):
            self._unreadable += 1
            if self._unreadable.bit_count() == 1:  # ever more rarely, where that keeps proving idle
                extractor.learn([*self._samples.of_pages([(target, page)]), *self._draw()], keeps_standing=True)
                parts = extractor.locate(page)
                self._unreadable *= not parts
        self._pages_read += 1
        if parts and not profile.edited and not self._was_seen(target, page, parts):
            is_off = target.page == 1 and target.posts not in (None, len(parts))  # only then is the pager looked for
            listed = 1 if target.messages else target.posts if is_off and not page.pager else None
            self._suspects.note(target.url, page, parts, listed)
        return extractor.read(page, parts)

    def review(self, is_idle: bool = False) -> Steps[bool]:
        """Choose the template again from the pages held by now, if that is due. Returns whether pages were queued."""
        extractor = self._extractor
        if self._pages_read < (self._reviewed_at + 1 if is_idle else self._next_review):
            return False
        self._note_template()
        self._reviewed_at, self._next_review = self._pages_read, max(4 * self._pages_read, FIRST_REVIEW)
        if self._is_unchecked or self._is_doubted or self._suspects.urls():
            samples = self._draw()
            if self._judged != (pages := [sample.page for sample in samples]):
                self._judged = pages
                extractor.learn(samples, keeps_standing=not self._is_new)
        changes = self._run.changes()
        if outdated := [it for it in self._used if it != self._run.profile.template]:
            for target in (yield from self._reread(outdated, "reread")):
                self._targets.queue(changes, target, Purpose.REPAIR)
            self._used = []
            for target in self._targets.find(kind="thread", state=State.FAILED, reason=Problem.NO_POSTS):
                self._run.uncount_failure(target)
                self._targets.queue(changes, target)
        extractor.is_settled |= not is_idle
        yield changes
        return bool(changes.targets)

    def conclude(self) -> Steps[None]:
        """Take a last look at the template, and store the doubts that remain, unless no page was read."""
        yield from self.review(is_idle=True)
        self._threads.delivery.apply_learned()
        if self._pages_read or self._is_unchecked:
            doubts = self._samples.doubts()
            with self._run.store.writing() as connection:
                forums.set_doubts(connection, self._run.forum_id, doubts)

    def extract_again(self) -> Steps[None]:
        """Read every cached thread page again, by the profile's template or by a better one."""
        self._extractor.learn(self._draw(), keeps_standing=True)
        self._pages_read = self._reviewed_at = 1
        yield from self._reread(None, "pages/thread")
        yield self._run.changes()

    def _reread(self, outdated: Sequence[Template] | None, counter: str) -> Steps[list[Target]]:
        """Store the cached threads again: all, or those that an `outdated` template reads differently.

        While no post has been delivered, the first reading is taken back, so that it leaves no trace in the ids.
        Returns the pages that the crawl has to read once more: those that the cache lacks, as it does where a post was
        forgotten, and last pages that now show another number of posts, since a further page may follow.
        """
        extractor = self._extractor
        with self._run.store.reading() as connection:
            keys = sorted({it.key for it in urls.read_pages(connection, self._run.forum_id)})
        unfinished: list[Target] = []
        load = lru_cache(PAGES_AT_HAND)(self._samples.load)
        for key in keys:
            pages = [it for it in self._targets.pages_of("thread", key) if it.state is State.FETCHED]
            if outdated is not None and not any(self._may_be_misread(load(it), outdated) for it in pages):
                continue
            if not extractor.is_settled:
                with self._run.store.writing() as connection:
                    withdrawn = corrections.withdraw(connection, self._run.forum_id, self._run.thread_id(pages[0]))
                self._run.count("posts/new", -withdrawn)
            shown = pages[-1].shown
            for target in pages:
                result = load(target)
                if not (result and result.page):
                    unfinished.append(target)
                elif (parts := extractor.locate(result.page)) or self._has_no_post(target, result.page):
                    yield from self._threads.store_again(target, result, extractor.read(result.page, parts))
                    self._run.count(counter)
            unfinished += pages[-1:] * (pages[-1].shown != shown)
        yield self._run.settling()
        with self._run.store.writing() as connection:
            identities.drop_unused(connection, self._run.forum_id)
        self._threads.delivery.recall_anew()
        return unfinished

    def _was_seen(self, target: Target, page: Page, parts: list[PostParts]) -> bool:
        """Whether an earlier run has read just the same on this page, so that it is no reason for another template."""
        old = self._samples.load(target) if target.rereads and not self._is_unchecked else None
        if not (old and old.page and old.download) or old.download.fetched_at >= self._fetcher.started:
            return False
        return evidence_of(page, parts) <= evidence_of(old.page, self._extractor.locate(old.page))

    def _has_usual_byline(self, post: PostParts) -> bool:
        """Where posts are dated, a text with a link beside it and no date is a notice, and no sign of a new theme."""
        template = self._run.profile.template
        return bool(post.when or (post.author and not (template and template.finders["date"])))

    def _has_no_post(self, target: Target, page: Page) -> bool:
        """Whether that is the user's word, where none is found. A page of an earlier theme keeps its posts."""
        profile = self._run.profile
        denied = [it for it in profile.examples if it.kind == "not_a_post"]
        selectors = profile.template.body if denied and profile.template else []
        return any(map(page.document.select, selectors)) or any(it.is_on(target.url) for it in denied)

    def _may_be_misread(self, result: Result | None, outdated: Sequence[Template]) -> bool:
        if not (result and (page := result.page)):
            return True
        now = summary(self._extractor.locate(page))
        return any(summary(template.locate(page.document)) != now for template in outdated)

    def _draw(self) -> list[Sample]:
        return self._samples.draw(SAMPLES, self._suspects.urls())

    def _note_template(self) -> None:
        if (template := self._run.profile.template) and template not in self._used:
            self._used.append(template)
