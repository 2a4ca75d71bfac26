"""What a fetched thread page amounts to: posts, the thread's rank, and its next page."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.health import is_about, is_same_name, name_of
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.identity import Identity
from ontoforum.crawling.forum.posts.rows import post_rows
from ontoforum.crawling.forum.posts.twins import Twins
from ontoforum.crawling.run.delivery import Delivery
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.targets import PageSeries, Targets
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.page_flipping import Flip, steps_from, tokens_of
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.pages.placeholders import has_stub
from ontoforum.pages.posts.extract import Post, PostParts, shown_number
from ontoforum.reconcile.identity import TELLING_TEXT
from ontoforum.reconcile.listings import is_older
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.store.content.posts import ThreadPage
from ontoforum.store.sql import timestamp
from ontoforum.topics.matches import Matches
from ontoforum.urls.normalize import address, without_session
from ontoforum.urls.states import Problem, Purpose
from ontoforum.urls.targets import Target


class ThreadReader:
    """Turns a fetched thread page into changes."""

    def __init__(
        self, run: Run, targets: Targets, fetcher: LearningFetcher, model: Model, boards: Boards, delivery: Delivery
    ) -> None:
        self._run, self._targets, self._flipper = run, targets, model.flipper
        self._twins = partial(Twins, run, targets, fetcher, model.extractor)
        self.identity = Identity(run, targets, fetcher, model.learner, boards)
        self.delivery = delivery
        self._full_page = 0  # the fewest posts seen on a first page that has a second

    def read(self, target: Target, result: Result, parts: list[PostParts], posts: list[Post]) -> Steps[Problem | None]:
        """Returns a problem if the page is not what the target promised."""
        page = result.page
        assert page is not None
        series = self._targets.series_of.get(target) or PageSeries(messages=self._messages(target))
        changes = Changes(self._run.forum_id, self._run.id, targets=[target])
        if target.page == 1:
            problem = yield from self.identity.settle(changes, target, page, posts[0])
            series.messages = None if len(posts) > 1 else series.messages  # the page has the whole thread
        elif series.messages:
            problem, posts = None, self._as_message(target, posts)
        else:
            problem = self._check_flip(target, page, posts, series)
        if problem:
            if changes.targets[1:]:
                yield changes
            return problem
        stored, objection = self._add_posts(changes, target, result, posts, series)
        if problem := (yield from self._twins(self.delivery.conventions, target, page).settle(stored)):
            return problem
        self._find_way_on(target, page, series, stored)
        target.shown, target.last_number = len(posts), _last_number(parts)
        _describe(stored, target, page, posts, is_last=not series.next_pages)
        if stored.is_last and target.rereads:
            self._targets.retire(changes, target, target.page + 1, Problem.NOTHING_NEW)
        changes.page = result.cache_entry("thread", stored.thread["rank"], target.thread_id)
        series.rank = stored.thread["rank"] or 0.0
        purpose = target.purpose if target.rereads or target.purpose is Purpose.RELEVANT else Purpose.NEW
        self._targets.queue_next_page(changes, target, series, purpose, objection)
        target.finish(stored.fetched_at)
        yield from self._commit(changes, stored, posts)
        return None

    def is_short(self, target: Target, posts: int, in_all: int) -> bool:
        """Whether a page is not full and brings all that the listing promised, so that it needs no pager.

        A count that is met on a full page may have been rounded down.
        """
        may_end = target.page == 1 or self._flipper.overshoots("thread")
        return may_end and posts < self._full_page and target.posts is not None and target.posts <= in_all

    def store_again(self, target: Target, result: Result, posts: list[Post]) -> Steps[None]:
        """Store a cached page's posts as they are read now. The crawl's progress stays as it is."""
        changes, messages = self._run.changes(target), self._messages(target) if target.page > 1 else None
        posts = self._as_message(target, posts) if messages and posts else posts
        stored, _ = self._add_posts(changes, target, result, posts, PageSeries())
        stored.is_from_cache = changes.may_wait = True
        self._link_to_parent(target, messages or [], stored)
        target.shown = len(posts)
        yield from self._commit(changes, stored, posts)

    def _as_message(self, target: Target, posts: list[Post]) -> list[Post]:
        """The one post of a reply's own page. A short number that its URL lacks may be the same on every such page."""
        key = posts[0].key
        is_own = key and (len(key) > 2 or key in tokens_of(target.url))
        return [replace(posts[0], key=key if is_own else self._run.patterns.key(target.url, "thread"))]

    def _link_to_parent(self, target: Target, messages: list[tuple[str, int | None]], stored: ThreadPage) -> None:
        if stored.posts and (parent := dict(enumerate(messages, 1)).get(target.page, ("", None))[1]):
            with self._run.store.reading() as connection:
                above = post_queries.post_ids_on_page(connection, stored.thread["id"], parent)
            stored.posts[0].reply_to = next(iter(above), None)

    def _add_posts(
        self, changes: Changes, target: Target, result: Result, posts: list[Post], series: PageSeries
    ) -> tuple[ThreadPage, Problem | None]:
        """Rank the page. Returns it as it is to be stored, and the reason, if any, for not following its links."""
        download = result.download
        assert download is not None
        thread_id = target.thread_id = self._run.thread_id(target)
        conventions = self.delivery.learn_from(thread_id, posts)
        rows = post_rows(thread_id, posts, conventions, is_first_page=target.page == 1)
        found = [self._run.match(row.text) for row in rows]
        for row, matches in zip(rows, found, strict=True):
            row.concepts = matches.concepts()
        fresh = [matches for post, matches in zip(posts, found, strict=True) if _mark(post) not in series.seen]
        series.seen.update(map(_mark, posts))
        series.pages.add(hash(tuple(map(_mark, posts))))
        series.posts += len(fresh) or len(posts)
        captions = self._captions(target, result)
        on_page, title = sum(fresh, Matches()), self._run.match(captions["title"])
        series.matches = self._matches_before(target, series) + on_page
        score = self._targets.focus.score(title, series.matches)
        objection = self._targets.focus.saw_thread(target, score or 0.0, on_page + title)
        rank = self._targets.focus.rank(score, title + series.matches)
        thread = {"id": thread_id, "forum_id": self._run.forum_id, "score": score, "rank": rank, **captions}
        thread |= {"relevant": True} if self._targets.focus.is_sure(score) else {}
        thread |= {"url": target.owner, "board_key": target.board}
        fetched_at = timestamp(download.fetched_at)
        changes.thread = ThreadPage(thread, target.page, rows, fetched_at, download.members_only, is_last=False)
        changes.thread.newest_first = conventions.newest_first
        return changes.thread, objection

    def _captions(self, target: Target, result: Result) -> dict[str, Any]:
        """The thread's title and its board's name: as its first page has them if the user has said where."""
        page = result.page
        found = {"title": target.title, "board": self._targets.board_name(target.board)}
        if (captions := self._run.profile.captions) and page:
            with self._run.store.reading() as connection:
                held = post_queries.captions_of(connection, self._run.thread_id(target)) if target.page > 1 else {}
            found |= {name: held.get(name) or it.read(page.document) or found[name] for name, it in captions.items()}
        return found

    def _commit(self, changes: Changes, stored: ThreadPage, posts: list[Post]) -> Steps[None]:
        yield changes
        self.delivery.after_storing(stored.thread["id"], posts, bool(stored.thread.get("relevant")), stored.is_last)

    def _messages(self, target: Target) -> list[tuple[str, int | None]] | None:
        if target.page == 1:
            return target.messages
        first = self._targets.thread(target.key)
        return first.messages if first and first.shown == 1 else None

    def _find_way_on(self, target: Target, page: Page, series: PageSeries, stored: ThreadPage) -> None:
        flipper = self._flipper
        series.name, series.next_pages, target.last_page = name_of(page), [], None
        if series.messages:
            series.next_pages = [Flip(url, place) for place, (url, _) in enumerate(series.messages, 1)][target.page :][
                :2
            ]
            self._link_to_parent(target, series.messages, stored)
        elif not self.is_short(target, len(stored.posts), series.posts):
            series.next_pages = flipper.onward(page, target.owner, target.page, "thread")
            if len(stored.posts) > 1 or series.next_pages:
                target.last_page = flipper.last_page(page, target.owner, target.page, "thread")
            if series.next_pages and target.page == 1:
                self._full_page = min(self._full_page or len(stored.posts), len(stored.posts))
        series.last_page = target.last_page

    def _check_flip(self, target: Target, page: Page, posts: list[Post], series: PageSeries) -> Problem | None:
        """Whether a page is a further one of this thread. A link that led to one is learned."""
        flipper, marks = self._flipper, list(map(_mark, posts))
        # Without numbers, a whole page of "bump" is new as long as the listing counts more.
        is_counted = series.posts < (target.posts or 0) and not any(post.key for post in posts)
        # Even a page just like an earlier one is, if the pager numbers it and the posts on it are all alike.
        is_numbered = (series.last_page or 0) >= target.page and len(set(marks)) == 1 < len(marks)
        is_trite = len(set(marks)) < len(marks) or all(len(post.text) <= TELLING_TEXT for post in posts)
        is_learned, is_other = flipper.is_learned(target.url, "thread"), hash(tuple(marks)) not in series.pages
        may_be_alike = is_counted and (is_numbered or (is_trite and is_other))
        # A page past the end repeats a whole page, or one post. Other repeats were pushed on, or only look alike.
        is_further = is_learned and is_other and len(marks) > 1
        if set(marks) <= series.seen and not (may_be_alike or is_further):
            return Problem.NOTHING_NEW
        if (series.name or not is_learned) and not is_same_thread(
            self._run.patterns, self._targets, target, page, series.name, is_learned
        ):
            return Problem.ANOTHER_THREAD
        flipper.note(target.url, target.owner, "thread", leads_on=True)
        return None

    def _matches_before(self, target: Target, series: PageSeries) -> Matches:
        if series.matches is not None or target.page == 1 or not self._run.topic:
            return series.matches or Matches()
        with self._run.store.reading() as connection:
            held = [
                row
                for _, rows in corrections.texts_by_thread(connection, [self._run.thread_id(target)])
                for row in rows
            ]
        return sum((self._run.match(row.text) for row in held if row.page < target.page), Matches())


def _describe(stored: ThreadPage, target: Target, page: Page, posts: list[Post], is_last: bool) -> None:
    """Add what the page shows besides its posts, and how that compares with the thread's row."""
    assert stored.matching is not None
    stored.is_last, stored.expects_news = is_last, target.purpose is Purpose.UPDATE
    stored.stubs = [it.id for it in stored.matching.unmatched if has_stub(page.document, it.url.partition("#")[2])]
    if is_last and not stored.newest_first:
        newest = max((post.date for post in posts if post.date and post.is_timed), default=None)
        stored.is_behind = is_older(newest, target.latest)


def _mark(post: Post) -> int:
    files = None if post.text else tuple(without_session(file.url) for file in post.files)
    return hash((post.key, post.author, post.date if post.is_timed else None, post.text, files))


def _last_number(parts: list[PostParts]) -> int | None:
    """The highest of the numbers by which the posts' permalinks count them, if all have one and they rise."""
    numbers = [number for number in map(shown_number, parts) if number is not None]
    return numbers[-1] if numbers and len(numbers) >= len(parts) - 1 and numbers == sorted(set(numbers)) else None


def is_same_thread(
    patterns: Patterns, targets: Targets, target: Target, page: Page, name: str | None, is_learned: bool = False
) -> bool:
    """Whether a page continues this thread, and is not its neighbour. `name` is that of the page before it."""
    title = letters(target.title or "")
    if name and not is_same_name(name, name_of(page)) and (not is_learned or not is_about(page, target.title)):
        return False
    if is_learned and address(page.url) == address(target.url) and steps_from(target.owner, target.url):
        return True  # its own URL with a page number
    if (
        patterns.role_of(page.url) == "thread"
        and set(targets.threads([patterns.key(page.url, "thread")])) - {target.key}
        and not patterns.is_flip(page.url, "thread")
    ):
        return False
    selves = [page.url, page.document.canonical, *(link.url for link in page.links if letters(link.label) == title)]
    ids = [patterns.id_in(url, "thread") for url in selves if url and not patterns.is_flip(url, "thread")]
    own = patterns.id_in(target.owner, "thread")
    if (own and any(ids[:2]) and own not in ids[:2]) or (own and any(ids) and own not in ids):
        return False
    return is_about(page, target.title) or (
        title[:20] in letters(page.document.visible_text[:20_000]) and (not name or title[:20] not in name)
    )
