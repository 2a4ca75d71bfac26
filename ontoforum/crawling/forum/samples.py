"""Drawing a forum's sample pages from the cache, each with the row that lists it, and the doubts that they raise."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain, islice
from typing import Any

from ontoforum.coverage.doubts import Doubt
from ontoforum.crawling.engine.messages import Result
from ontoforum.learning.checks.rows import MESSAGE, Row, Rows
from ontoforum.learning.checks.samples import Sample, Site
from ontoforum.learning.checks.suspects import lot
from ontoforum.learning.checks.table import CHECKS
from ontoforum.learning.checks.taught import boxes_with
from ontoforum.learning.conventions import Conventions
from ontoforum.learning.examples import OF_POSTS
from ontoforum.learning.profile import Profile
from ontoforum.learning.template.doubts import FEWEST, Failure, find_failures
from ontoforum.pages.page import Page
from ontoforum.store.content import forums, page_cache, post_queries, urls
from ontoforum.store.content.urls import ReadPage
from ontoforum.store.database import Store
from ontoforum.urls.states import Problem, State
from ontoforum.urls.targets import Target

LISTINGS_READ = 4
CHECKED = 24  # pages, for the doubts
LATEST_CHECKED = 8
PAGES_KEPT = 40
UNREADABLE = 0.02  # of the thread pages that a round has read


class CachedSamples:
    """Gives the same samples for the same pages held, in whatever order they were fetched."""

    def __init__(self, store: Store, forum_id: str, profile: Profile, encoding: str | None = None) -> None:
        self._store = store
        self._forum_id = forum_id
        self._profile = profile
        self._encoding = encoding
        self._rows: dict[str, Rows] = {}
        self._listings: list[tuple[str, str | None]] = []
        self._pages: dict[tuple[str, str | None], Page] = {}  # so that none is analysed twice

    def load(self, target: Target) -> Result | None:
        """The page as the cache has it."""
        with self._store.reading() as connection:
            download = page_cache.load(connection, target.url)
        result = Result.of(download, self._encoding) if download else None
        return result if result and result.page else None

    def of_pages(self, pages: Sequence[tuple[Target, Page]]) -> list[Sample]:
        """The samples that these pages make, which have just been fetched."""
        self._read_listings({target.board for target, _ in pages})
        return self._with_examples([self._sample(target, page) for target, page in pages])

    def draw(self, size: int, also: Collection[str] = ()) -> list[Sample]:
        """So many pages, mostly of threads with replies, then those with these URLs, and those with examples."""
        fetched = self._fetched()
        samples = self._samples_at([*self._drawn(fetched, size), *(it for it in fetched if it.url in also)])
        if len(samples) < size and (self._profile.examples or not samples):
            with self._store.reading() as connection:  # learning has fetched them, or they gave no post
                unread = page_cache.urls_of(connection, self._forum_id, self._profile.patterns.host, "thread")
            others = sorted(set(unread) - {it.page.url for it in samples}, key=lot)[: size - len(samples)]
            samples += self._samples_of(map(self._target_at, others))
        return self._with_examples(samples)

    def _with_examples(self, samples: list[Sample]) -> list[Sample]:
        """An example whose words have left its page waits until they are back."""
        said = [it for it in self._profile.examples if it.kind in OF_POSTS]
        by_url = {it.page.url: it for it in samples}
        for url in dict.fromkeys(it.url for it in said):
            for sample in self._samples_of([self._target_at(url)]):
                own = [it for it in said if it.url == url and boxes_with(sample, it.words)]
                by_url[sample.page.url] = replace(sample, examples=own)
        return list(by_url.values()) if said else samples

    def _target_at(self, url: str) -> Target:
        with self._store.reading() as connection:
            known = urls.find(connection, self._forum_id, kind="thread", url=url, most=1)
        return known[0] if known else Target("thread", self._profile.patterns.key(url, "thread"), 1, url)

    def doubts(self) -> list[dict[str, Any]]:
        """What the profile's template fails on the cached pages, and what the stored posts lack."""
        with self._store.reading() as connection:
            forum = forums.load(connection, self._forum_id)
            held, lacking = post_queries.lacking_bylines(connection, self._forum_id)
            failed = urls.find(connection, self._forum_id, kind="thread", state=State.FAILED, reason=Problem.NO_POSTS)
        assert forum is not None
        fetched = self._fetched()
        last_round = max([it.round for it in fetched] + [it.round for it in failed], default=0)
        recent = sorted((it for it in fetched if it.round == last_round), key=lambda it: lot(it.url))
        latest = recent[:LATEST_CHECKED] if len(recent) < len(fetched) else []
        samples = self._samples_at([*latest, *self._drawn(fetched, CHECKED)])
        boilerplate = Conventions.from_columns(forum.signatures, forum.conventions).boilerplate
        site = Site(samples, self._profile.date_order, boilerplate)
        found = {it.check: it for it in find_failures(site, self._profile.template, held, samples[: len(latest)])}
        for check in (it for it in CHECKS if it.name in lacking and (it.part == "author" or site.shows_dates)):
            posts, example = lacking[check.name]
            if posts > max(check.limit * held, FEWEST - 1):
                found[check] = Failure(check, posts, example)
        doubts = [Doubt(check.name, check.sentence, posts, example) for check, posts, example in found.values()]
        if len(failed) > UNREADABLE * len(recent):
            posts = sum(it.posts or 1 for it in failed)
            doubts.append(Doubt("no_posts", "thread pages give no post", posts, failed[0].url))
        return [asdict(doubt) for doubt in doubts]

    def _fetched(self) -> list[ReadPage]:
        with self._store.reading() as connection:
            return urls.read_pages(connection, self._forum_id)

    def _drawn(self, fetched: Sequence[ReadPage], size: int) -> Iterator[ReadPage]:
        """Those whose rows are at hand come first. Every third may be a lone post, and the others have replies."""
        self._read_listings(())
        shuffled = sorted(fetched, key=lambda it: (self._row_key(it) not in self._rows, lot(it.url)))
        talks = iter(sorted(shuffled, key=lambda it: not it.has_replies))
        others, taken = iter(shuffled), set[ReadPage]()
        for turn in range(min(size, len(fetched))):
            page = next(it for it in (others if turn % 3 == 2 else talks) if it not in taken)
            taken.add(page)
            yield page

    def _samples_at(self, pages: Sequence[ReadPage]) -> list[Sample]:
        with self._store.reading() as connection:
            found = [urls.find(connection, self._forum_id, kind="thread", key=it.key, page=it.page) for it in pages]
        return self._samples_of(chain.from_iterable(found))

    def _samples_of(self, targets: Iterable[Target]) -> list[Sample]:
        samples = {}
        for target in targets:
            name = target.url, target.fetched_at
            if name not in self._pages and (result := self.load(target)) and result.page:
                self._pages[name] = result.page
            if name in self._pages:
                samples[name] = self._sample(target, self._pages[name])
        self._pages = dict(islice(({name: it.page for name, it in samples.items()} | self._pages).items(), PAGES_KEPT))
        return list(samples.values())

    def _sample(self, target: Target, page: Page) -> Sample:
        """Where each message has a page, it has a row of its own too."""
        key = self._row_key(target)
        row = self._rows[key].read(key, self._profile.date_order) if key in self._rows else Row()
        is_message = key != target.key or bool(target.messages)
        with self._store.reading() as connection:
            is_paged = bool(urls.find(connection, self._forum_id, kind="thread", key=target.key, page=2))
        is_paged = is_paged or (target.last_page or 1) > 1 or (target.shown is None and bool(page.pager))
        counts = (target.counts or {}) | ({MESSAGE: [1, 1]} if is_message else {})
        return Sample(page, target.key, replace(row, counts=counts), is_message or not is_paged)

    def _row_key(self, target: Target | ReadPage) -> str:
        key = self._key_of(target.url) if target.page > 1 else None
        return key or target.key

    def _key_of(self, url: str) -> str | None:
        patterns = self._profile.patterns
        return patterns.key(url, "thread") if patterns.is_first_page(url, "thread") else None

    def _read_listings(self, boards: Collection[str | None]) -> None:
        """Find the rows on a few listings: those of these boards, and else the fullest."""
        with self._store.reading() as connection:
            listings = [it for it in urls.find(connection, self._forum_id, kind="index") if it.shown]
        listings.sort(key=lambda it: (it.key not in boards, it.page > 1, -min(it.shown or 0, CHECKED), lot(it.url)))
        chosen = [(it.url, it.fetched_at) for it in listings[:LISTINGS_READ]]
        if chosen != self._listings:
            self._listings, self._rows = chosen, {}
            for page in (result.page for result in map(self.load, listings[:LISTINGS_READ]) if result and result.page):
                rows = Rows(page, self._key_of, lambda url: self._profile.patterns.role_of(url) == "index")
                self._rows = dict.fromkeys(rows.records, rows) | self._rows
