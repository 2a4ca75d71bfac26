"""What a fetched listing amounts to: boards and threads to fetch, and the listing's next page."""

from __future__ import annotations

import re

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.context import Context, PageSeries
from ontoforum.learning.links.listing import Listed, read_listing
from ontoforum.learning.links.vote import learn_link_groups
from ontoforum.pages.document import letters
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.store.content import page_cache, urls
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import address, locator, skeleton
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

COUNTS_IN_LABEL = re.compile(r"\s*\([\d\s,./]+\)$")


class ListingReader:
    """Turns a fetched listing into changes."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def read(self, target: Target, result: Result, again: bool = False) -> Steps[Problem | None]:
        """Returns a problem if the page is not what the target promised. `again` is for a second look at a page."""
        context, page = self.context, result.page
        assert page is not None
        if target.page == 1 and target.key != ENTRY:
            target.breadcrumbs = self._breadcrumbs_of(page, target)
        covered = context.scope.covers(target.key)
        if not context.scope.is_excluded(target.key):
            learning = learn_link_groups(
                context.profile, page, lambda link: self._may_sample(link, covered), target.key == ENTRY and not again
            )
            yield from context.fetcher.follow(learning, self._fetched_in_this_round)
        listing = read_listing(context.profile, page, context.extractor)
        series = context.series_of.get(target) or PageSeries()
        marks = {hash(row.key) for row in listing.threads or listing.boards}
        if target.page > 1:
            if marks <= series.seen:
                return Problem.NOTHING_NEW
            context.flipper.confirm(target.url, target.owner, "index")
        series.seen |= marks
        changes = context.changes(target)
        ranks = {row: context.focus.link_rank(context.match(row.title)) for row in listing.boards + listing.threads}
        counted = [ranks[row] for row in listing.threads or listing.boards]
        objection = (
            None if again else context.focus.saw_listing(target.key, counted, target.key == ENTRY and target.page == 1)
        )
        changes.page = result.cache_entry("index", sum(counted))
        context.count("dropped/no_pattern", 0 if again else len({link.url for link in listing.unmatched}))
        self._add_boards(changes, target, listing.boards + listing.other_boards, ranks, objection)
        if (
            target.key == ENTRY
            and target.page == 1
            and listing.boards
            and not context.flipper.onward(page, target.url, 1, "index")
        ):
            # A box of recent threads on the entry: their boards list them too, and know more about them.
            listing.other_threads, listing.threads = listing.threads + listing.other_threads, []
        has_caught_up = self._add_threads(changes, target, listing.threads, ranks, objection)
        self._add_unlisted(changes, listing.other_threads)
        if not again:
            series.next_pages = context.flipper.onward(page, target.owner, target.page, "index", listing.thread_pagers)
            series.latest = _latest_further_on(listing.threads)
            self._turn_page(changes, target, series, has_caught_up, objection)
        target.finish(timestamp())
        context.note_profile(changes)
        yield changes
        return None

    def add_board(
        self,
        changes: Changes,
        url: str,
        title: str,
        parent: str | None,
        rank: float = 0.0,
        objection: Problem | None = None,
    ) -> Target:
        """Queue a board unless this round has."""
        context = self.context
        key = context.patterns.key(url, "index")
        board = context.boards.get(key) or next(
            (it for it in context.boards.values() if address(it.url) == address(url)), None
        )
        if board is None:
            board = Target("index", key, 1, url, title=COUNTS_IN_LABEL.sub("", title), board=parent, rank=rank)
            context.meet_board(board)
        if board.state is State.PENDING and board.round == context.round:
            board.problem = board.problem and objection
        elif board.round < context.round or (board.problem is Problem.BELOW_AVERAGE and not objection):
            board.url = url
            context.queue(changes, board, Purpose.UPDATE if board.fetched_at else Purpose.NEW, objection)
        return board

    def _breadcrumbs_of(self, page: Page, target: Target) -> list[list[str]]:
        """The crumbs between the entry and this board."""
        names = [address(crumb.url) for crumb in page.breadcrumbs]
        entry = address(self.context.profile.entry)
        below = page.breadcrumbs[names.index(entry) + 1 :] if entry in names else page.breadcrumbs
        own = self.context.patterns.key(target.url, "index")
        return [[crumb.label, crumb.url] for crumb in below if self.context.patterns.key(crumb.url, "index") != own]

    def _may_sample(self, link: Link, covered: bool) -> bool:
        """Learning keeps to the scope too. Before any board is known, the entry's links are taken to be boards."""
        scope = self.context.scope
        is_first_look = not self.context.patterns.pages["index"]
        return not scope.excludes(link.label, link.url) and (
            covered or is_first_look or scope.includes(link.label, link.url)
        )

    def _fetched_in_this_round(self, url: str) -> Result | None:
        context = self.context
        with context.store.reading() as connection:
            download = page_cache.load(connection, url)
        return (
            Result.of(download, context.fetcher.encoding)
            if download and download.fetched_at >= context.round_started
            else None
        )

    def _add_boards(
        self,
        changes: Changes,
        target: Target,
        rows: list[Listed],
        ranks: dict[Listed, float],
        objection: Problem | None,
    ) -> None:
        for row in rows:
            if address(row.url) == address(self.context.profile.entry) or row.key == target.key:
                continue
            parent = row.within or (target.key if row.is_row else None)
            board = self.add_board(changes, row.url, row.title, parent, ranks.get(row, 0.0), objection)
            if row.is_row:
                board.title = COUNTS_IN_LABEL.sub("", row.title)
                if board.board in (None, ENTRY) and not self._is_above(board.key, parent):
                    board.board = parent
                if row.threads is not None or row.posts is not None:
                    board.threads, board.posts, board.latest = row.threads, row.posts, row.latest
                self.context.meet_board(board)
                changes.targets.append(board)

    def _is_above(self, key: str, other: str | None) -> bool:
        for _ in self.context.boards:
            if other is None or other == key:
                return other == key
            other = self.context.boards[other].board if other in self.context.boards else None
        return True

    def _add_threads(
        self,
        changes: Changes,
        target: Target,
        rows: list[Listed],
        ranks: dict[Listed, float],
        objection: Problem | None,
    ) -> bool:
        """Returns whether the listing has reached threads that an earlier round saw just as they are."""
        context = self.context
        known = self._known(rows)
        unchanged = False
        for place, row in enumerate(rows):
            old = known.get(row.key)
            if old and old.problem is Problem.FORGOTTEN:
                continue
            if old and _is_another_thread(old, row, target.key):
                row.key = f"{row.key}@{locator(row.url)}"
                old = self._known([row]).get(row.key)
            # An undated row above a recent one, in a list by latest activity, is recent too.
            later = [other.latest for other in rows[place:] if other.latest and not other.pinned]
            latest = max([row.latest, *later]) if row.latest and context.scope.since and not row.pinned else row.latest
            # A thread that was reached under another name has no row yet with which to compare later ones.
            is_first_row = old is not None and old.problem is Problem.DUPLICATE and old.board is None
            if old and is_first_row and old.round == context.round:
                old.title, old.board = row.title, target.key
                old.posts, old.latest, old.activity = row.posts, latest, row.activity
                changes.targets.append(old)
            is_changed = (
                old is None
                or old.state is State.UNLISTED
                or (old.round < context.round and (is_first_row or _has_changed(old, row, target.key)))
                or (old.round < context.round and old.problem is Problem.NOT_FOUND and old.fetched_at is not None)
            )
            # After a change of URL scheme, every board is read to its end for the new addresses.
            has_moved = old is not None and old.round < context.round and _has_other_shape(old, row)
            if not row.pinned:
                unchanged = not (is_changed or has_moved) and old is not None and old.round < context.round
            if old and has_moved and not is_changed:
                old.url, old.round = row.url, context.round
                changes.targets.append(old)
            if old is not None and old.board == ENTRY and target.key != ENTRY and old.state is State.SKIPPED:
                is_changed = True  # now its board is known
            if is_changed:
                thread = old or Target("thread", row.key, 1, row.url)
                was_pending = old is not None and old.state is State.PENDING
                shrunk = row.posts is not None and thread.posts is not None and row.posts < thread.posts
                has_replies = old is not None and old.round < context.round and _has_replies(old, row)
                thread.url, thread.title, thread.board, thread.rank = row.url, row.title, target.key, ranks[row]
                thread.posts, thread.latest, thread.activity = row.posts, latest, row.activity
                thread.is_pinned = row.pinned
                if not was_pending:
                    self._queue_thread(changes, thread, shrunk, has_replies, objection)
        return unchanged

    def _queue_thread(
        self, changes: Changes, thread: Target, whole: bool, has_replies: bool, objection: Problem | None
    ) -> None:
        """Of a thread that was fetched before, only the last page is new."""
        context = self.context
        pages = []
        if thread.state is State.FETCHED and not whole:
            with context.store.reading() as connection:
                pages = urls.all_pages(connection, context.forum_id, "thread", thread.key)
        pages = [page for page in pages[1:] if page.problem not in (Problem.NOTHING_NEW, Problem.NOT_FOUND)]
        tail = next((page for page in pages if page.state is not State.FETCHED), pages[-1] if pages else thread)
        if tail is not thread:
            thread.round = context.round
            changes.targets.append(thread)
            tail.title, tail.board, tail.posts = thread.title, thread.board, thread.posts
        if tail is thread or tail.state is not State.PENDING:
            # Its title has not changed, so only its text can overturn the verdict on a skipped thread.
            is_appeal = has_replies and tail.problem in (Problem.BARREN_BOARD, Problem.LOW_RANK)
            purpose = Purpose.UPDATE if tail.fetched_at else Purpose.REPLIED if is_appeal else Purpose.NEW
            context.queue(changes, tail, purpose, objection)

    def _add_unlisted(self, changes: Changes, rows: list[Listed]) -> None:
        """Threads that a sidebar or a 'last post' column mentions are fetched at the end, if no list has had them."""
        known = self._known(rows)
        listed = {target.key for target in changes.targets if target.kind == "thread"}
        for row in rows:
            if row.key not in known and row.key not in listed:
                changes.targets.append(
                    Target("thread", row.key, 1, row.url, state=State.UNLISTED, round=self.context.round)
                )

    def _known(self, rows: list[Listed]) -> dict[str, Target]:
        if not rows:
            return {}
        with self.context.store.reading() as connection:
            return urls.first_pages(connection, self.context.forum_id, "thread", [row.key for row in rows])

    def _turn_page(
        self, changes: Changes, target: Target, series: PageSeries, has_caught_up: bool, objection: Problem | None
    ) -> None:
        context = self.context
        is_update = target.purpose is Purpose.UPDATE
        if not series.next_pages or (is_update and has_caught_up and context.options.refresh != "all"):
            return
        if is_update:
            with context.store.reading() as connection:
                pages = urls.all_pages(connection, context.forum_id, "index", target.key)
            if any(page.page == series.next_pages[0].page and page.state is State.PENDING for page in pages):
                return  # an earlier reading of the board goes on from there
            is_update = all(page.state is not State.SKIPPED or page.page > series.next_pages[0].page for page in pages)
        context.queue_next_page(changes, target, series, Purpose.UPDATE if is_update else Purpose.NEW, objection)


def _latest_further_on(rows: list[Listed]) -> str | None:
    """In a listing by latest activity, the date that no thread on a later page exceeds."""
    dated = [row.latest for row in rows if not row.pinned]
    is_by_activity = dated == sorted(dated, key=lambda latest: latest or "", reverse=True) or len(dated) > 5
    return max(filter(None, dated[-2:]), default=None) if is_by_activity and all(dated[-2:]) else None


def _is_another_thread(old: Target, row: Listed, board: str) -> bool:
    """Some forums number the threads of each board apart, or announcements apart from threads."""
    if old.title is None or letters(old.title)[:15] in letters(row.title) or address(old.url) == address(row.url):
        return False
    elsewhere = old.board != board and ENTRY not in (old.board, board)
    return elsewhere or _has_other_shape(old, row)


def _has_other_shape(old: Target, row: Listed) -> bool:
    return old.url != row.url and skeleton(locator(old.url)) != skeleton(locator(row.url))


def _has_replies(old: Target, row: Listed) -> bool:
    if old.posts is not None and row.posts is not None:
        return row.posts > old.posts
    return bool(old.latest and row.latest and row.is_dated_exactly and row.latest > old.latest)


def _has_changed(old: Target, row: Listed, board: str) -> bool:
    if old.posts is not None and row.posts is not None and old.posts != row.posts:
        return True
    if old.board == board and old.activity != row.activity:
        return True
    shared = min(len(old.latest or ""), len(row.latest or ""))
    if row.is_dated_exactly:
        return (row.latest or "")[:shared] > (old.latest or "")[:shared]
    if row.posts is not None or row.activity is not None:
        return False
    return row.latest is None or row.latest[:10] >= (old.fetched_at or "")[: min(len(row.latest), 10)]
