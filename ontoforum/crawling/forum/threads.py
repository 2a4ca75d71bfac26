"""What a fetched thread page amounts to: posts, the thread's rank, and its next page."""

from __future__ import annotations

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.context import Context, PageSeries
from ontoforum.crawling.forum.delivery import Delivery
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.crawling.forum.post_rows import post_rows
from ontoforum.crawling.forum.revisits import Revisits
from ontoforum.learning.links.vote import learn_from_thread
from ontoforum.learning.profile import stable_id
from ontoforum.pages.document import letters
from ontoforum.pages.links.breadcrumbs import Crumb
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries, urls
from ontoforum.store.content.posts import ThreadPage
from ontoforum.store.sql import timestamp
from ontoforum.topics.matches import Matches
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

BREADCRUMBS_TO_CHECK = 40
ELLIPSES = ("...", "…")


class ThreadReader:
    """Turns a fetched thread page into changes."""

    def __init__(self, context: Context, listings: ListingReader, revisits: Revisits, delivery: Delivery) -> None:
        self.context = context
        self.listings = listings
        self.revisits = revisits
        self.delivery = delivery
        self._full_page = 0  # the fewest posts seen on a first page that has a second
        self._breadcrumbs_to_check = BREADCRUMBS_TO_CHECK

    def read(self, target: Target, result: Result, posts: list[Post]) -> Steps[Problem | None]:
        """Returns a problem if the page is not what the target promised."""
        context, page = self.context, result.page
        assert page is not None
        series = context.series_of.get(target) or PageSeries()
        if target.page > 1 and (problem := self._check_flip(target, page, set(map(_mark, posts)) <= series.seen)):
            return problem
        if target.page == 1 and (target.board in (None, ENTRY) or self._breadcrumbs_to_check > 0):
            yield from context.fetcher.follow(
                learn_from_thread(context.profile, page, lambda *link: not context.scope.excludes(*link))
            )
        changes = Changes(context.forum_id, context.run_id, targets=[target])
        if target.page == 1 and (problem := self._place(changes, target, page, posts)):
            return problem
        if (
            target.purpose is Purpose.UPDATE
            and target.page > 1
            and target.fetched_at
            and self._has_shifted(target, posts)
        ):
            self.revisits.read_again(changes, target)
        stored, objection = self._add_posts(changes, target, result, posts, series)
        is_complete = (context.flipper.overshoots and series.posts == target.posts) or self.is_short(target, len(posts))
        series.next_pages = [] if is_complete else context.flipper.onward(page, target.owner, target.page, "thread")
        if series.next_pages and target.page == 1:
            self._full_page = min(self._full_page or len(posts), len(posts))
        stored.is_last = not series.next_pages
        if stored.is_last and target.rereads:
            self.revisits.retire(changes, target.key, target.page + 1, Problem.NOTHING_NEW)
        changes.page = result.cache_entry("thread", stored.thread["score"], target.thread_id)
        series.rank = stored.thread["score"] or 0.0
        purpose = target.purpose if target.rereads or target.purpose is Purpose.SAMPLE else Purpose.NEW
        context.queue_next_page(changes, target, series, purpose, objection)
        target.finish(stored.fetched_at)
        yield from self._commit(changes, stored, posts)
        return None

    def is_short(self, target: Target, posts: int) -> bool:
        """Whether a first page is not full and has all that the listing promised, so that it needs no pager."""
        return target.page == 1 and posts < self._full_page and target.posts is not None and target.posts <= posts

    def store_again(self, target: Target, result: Result, posts: list[Post]) -> Steps[None]:
        """Store a cached page's posts as they are read now. The crawl's progress stays as it is."""
        changes = self.context.changes()
        stored, _ = self._add_posts(changes, target, result, posts, PageSeries())
        yield from self._commit(changes, stored, posts)

    def _add_posts(
        self, changes: Changes, target: Target, result: Result, posts: list[Post], series: PageSeries
    ) -> tuple[ThreadPage, Problem | None]:
        """Rank the page. Returns it as it is to be stored, and the reason, if any, for not following its links."""
        context, download = self.context, result.download
        assert download is not None
        thread_id = target.thread_id = context.thread_id(target)
        conventions = self.delivery.learn_from(thread_id, posts)
        rows = post_rows(thread_id, posts, conventions, is_first_page=target.page == 1)
        found = [context.match(row.text) for row in rows]
        for row, matches in zip(rows, found, strict=True):
            row.concepts = matches.concepts()
        fresh = [matches for post, matches in zip(posts, found, strict=True) if _mark(post) not in series.seen]
        series.seen.update(map(_mark, posts))
        series.posts += len(fresh)
        on_page, title = sum(fresh, Matches()), context.match(target.title)
        series.matches = self._matches_before(target, series) + on_page
        score = context.focus.score(title, series.matches)
        objection = context.focus.saw_thread(thread_id, target.board, score or 0.0, on_page + title)
        rank, relevant = context.focus.judge(target.board, score, final=False)
        thread = {"id": thread_id, "forum_id": context.forum_id, "title": target.title, "score": score, "rank": rank}
        thread |= {"relevant": relevant} if relevant or not target.fetched_at else {}
        thread |= {"url": target.owner, "board_key": target.board, "board": context.board_name(target.board)}
        fetched_at = timestamp(download.fetched_at)
        changes.thread = ThreadPage(thread, target.page, rows, fetched_at, download.members_only, is_last=False)
        changes.thread.newest_first = conventions.newest_first
        return changes.thread, objection

    def _commit(self, changes: Changes, stored: ThreadPage, posts: list[Post]) -> Steps[None]:
        self.context.note_profile(changes)
        yield changes
        self.delivery.after_storing(stored.thread["id"], posts, bool(stored.thread.get("relevant")), stored.is_last)

    def _check_flip(self, target: Target, page: Page, is_repeat: bool) -> Problem | None:
        flipper = self.context.flipper
        if is_repeat:
            return Problem.NOTHING_NEW
        if not flipper.is_learned(target.url, "thread"):
            if letters(target.title or "")[:20] not in letters(
                page.document.window_title + page.document.visible_text[:20_000]
            ):
                return Problem.ANOTHER_THREAD
            flipper.confirm(target.url, target.owner, "thread")
        return None

    def _place(self, changes: Changes, target: Target, page: Page, posts: list[Post]) -> Problem | None:
        """Settle a thread's title, board and identity from its first page."""
        context, patterns = self.context, self.context.patterns
        target.title = _title(page, target.title)
        # Pinned threads may be another board's. For the rest, a listing that has been right so often is believed.
        is_believed = self._breadcrumbs_to_check <= 0 and target.board and not target.is_pinned
        if (not is_believed or context.scope.limits_boards) and (crumb := self._board_crumb(page)):
            listed = target.board
            if context.scope.excludes(crumb.label, crumb.url):
                return Problem.OUTSIDE_SCOPE
            listed_in = context.boards.get(target.board or ENTRY)
            # A trail may stop at the board's parent; the listing then knows better.
            if not (listed_in and any(url == crumb.url for _, url in listed_in.breadcrumbs or ())):
                target.board = self.listings.add_board(changes, crumb.url, crumb.label, None).key
            if listed and not target.is_pinned:
                agrees = listed == target.board
                self._breadcrumbs_to_check = self._breadcrumbs_to_check - 1 if agrees else 11 * BREADCRUMBS_TO_CHECK
        if (
            target.purpose is Purpose.UNLISTED
            and patterns.is_flip(page.url, "thread")
            and address(page.url) != address(target.url)
        ):
            return Problem.DUPLICATE  # a link to a late post of some thread
        return None if target.fetched_at else self._identify(changes, target, page, posts[0])

    def _identify(self, changes: Changes, target: Target, page: Page, first: Post) -> Problem | None:
        """A new URL may be a "moved" stub, another name for a thread, or a known thread under a new URL scheme."""
        context, patterns = self.context, self.context.patterns
        own = [url for url in (page.url, page.document.canonical) if url and patterns.rule_for(url, "thread")]
        keys = [(patterns.key(url, "thread"), url) for url in own if not patterns.is_flip(url, "thread")]
        if other := next((pair for pair in keys if pair[0] != target.key.partition("@")[0]), None):
            with context.store.reading() as connection:
                if urls.first_pages(connection, context.forum_id, "thread", [other[0]]):
                    return Problem.DUPLICATE
            target.thread_id = stable_id(context.forum_id, other[0])
            proper = Target(
                "thread", other[0], 1, other[1], state=State.SKIPPED, problem=Problem.DUPLICATE, round=context.round
            )
            changes.targets.append(proper)
        if context.round > 1 or target.purpose is Purpose.UNLISTED:
            with context.store.reading() as connection:
                twin = post_queries.thread_opened_by(
                    connection, context.forum_id, first.author, first.text, first.date, target.title
                )
            if twin and twin != context.thread_id(target) and target.purpose is Purpose.UNLISTED:
                return Problem.DUPLICATE
            if twin and (former := self.revisits.other_key(twin, target)):
                self.revisits.retire(changes, former, 1, Problem.DUPLICATE)
            target.thread_id = twin or target.thread_id
        return None

    def _board_crumb(self, page: Page) -> Crumb | None:
        patterns = self.context.patterns
        boards = (
            crumb for crumb in reversed(page.breadcrumbs) if crumb.label and patterns.rule_for(crumb.url, "index")
        )
        return next(
            (
                crumb
                for crumb in boards
                if letters(crumb.label) != letters(page.document.heading) or not patterns.rule_for(crumb.url, "thread")
            ),
            None,
        )

    def _has_shifted(self, target: Target, posts: list[Post]) -> bool:
        with self.context.store.reading() as connection:
            held = post_queries.post_ids_on_page(connection, self.context.thread_id(target), target.page)
        rows = post_rows(self.context.thread_id(target), posts, self.delivery.conventions)
        return not held <= {name for row in rows for name in (row.id, row.spare_id)}

    def _matches_before(self, target: Target, series: PageSeries) -> Matches:
        context = self.context
        if series.matches is not None or target.page == 1 or not context.topic:
            return series.matches or Matches()
        with context.store.reading() as connection:
            held = [
                row for _, rows in corrections.texts_by_thread(connection, [context.thread_id(target)]) for row in rows
            ]
        return sum((context.match(row.text) for row in held if row.page < target.page), Matches())


def _mark(post: Post) -> int:
    return hash((post.key, post.author, post.text))


def _title(page: Page, label: str | None) -> str:
    """The listing's label, unless that was cut short."""
    document = page.document
    if label and not label.endswith(ELLIPSES):
        bare = letters(label)
        shown = letters(document.heading)
        is_cut = len(shown) > len(bare) >= 25 and shown.startswith(bare) and shown != letters(document.window_title)
        return document.heading if is_cut else label
    return document.heading or label or ""
