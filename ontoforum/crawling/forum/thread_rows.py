"""Comparing a listing's threads with what is stored of them, and queueing the pages that have news."""

from __future__ import annotations

from datetime import UTC, datetime

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.posts.news import (
    NOT_COMPARABLE,
    WITH_NEWS,
    Change,
    compare,
    is_another_thread,
    risen,
    tells_of_reply,
)
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.links.listing import Listed, messages_beside
from ontoforum.learning.links.page_flipping import steps_from
from ontoforum.pages.page import Page
from ontoforum.reconcile.findings import first_page_to_read
from ontoforum.reconcile.observations import Observation, latest
from ontoforum.store.changes import Changes
from ontoforum.store.sql import timestamp
from ontoforum.store.updates.observations import Log
from ontoforum.urls.normalize import locator
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

PAST_THE_END = (Problem.NOTHING_NEW, Problem.NOT_FOUND, Problem.ANOTHER_THREAD)


class ThreadRows:
    """Keeps each thread's first page up with the row that lists it."""

    def __init__(self, run: Run, targets: Targets, fetcher: LearningFetcher, boards: Boards) -> None:
        self._run, self._targets, self._fetcher = run, targets, fetcher
        self.boards = boards
        self._replies = targets.reply_keys()

    def add_listed(
        self,
        changes: Changes,
        listing: Target,
        rows: list[Listed],
        ranks: dict[Listed, float],
        objection: Problem | None,
        is_again: bool,
    ) -> bool:
        """Returns whether the listing has reached threads that an earlier reading saw just as they are."""
        self._note_replies(changes, rows)
        rows = [row for row in rows if not self.is_reply(row)]
        known = self._targets.threads([row.key for row in rows])
        has_caught_up = False
        for place, row in enumerate(rows):
            old = known.get(row.key)
            if old and old.problem is Problem.FORGOTTEN:
                continue
            if old and is_another_thread(old, row, listing.key):
                row.key = f"{row.key}@{locator(row.url)}"
                old = self._targets.thread(row.key)
            board = self._board_of(changes, row, listing)
            if old and self._is_aside(old, row, listing, board):
                has_caught_up = not self._note_growth(changes, old, row, objection)
                continue
            change = compare(old, row, board, self._run.round, self._may_have_moved_on(old, listing, board))
            if old and change is Change.UNKNOWN and not self._is_worth_asking(old, row, rows, listing):
                change = Change.SAME
            thread = old or Target("thread", row.key, 1, row.url)
            if not row.pinned:
                is_unread = thread.listed_round == self._run.round > thread.round and self._run.round > 1
                has_caught_up = change is Change.SAME or (change is Change.SEEN and (is_again or is_unread))
            has_replies = old is not None and tells_of_reply(old, row)
            is_own_row = listing.key == board == thread.board and not has_replies
            if change is not Change.SEEN or is_own_row or self._knows_better(thread, row, board):
                self._describe(changes, thread, row, board, change)
                if board != listing.key and row.posts is not None and self._targets.boards[board].shown:
                    thread.activity = NOT_COMPARABLE  # its own board draws the row differently
                # An undated row above a recent one, in a list by latest activity, is recent too.
                if row.latest and self._targets.scope.since and not row.pinned:
                    thread.latest = max(it.latest or "" for it in rows[place:] if not it.pinned)
                thread.rank = ranks[row]
            thread.listed_round = self._run.round
            if thread.purpose is Purpose.UNLISTED:
                thread.purpose = Purpose.NEW
            changes.targets.append(thread)
            if change in (*WITH_NEWS, Change.UNKNOWN) and (old is None or old.state is not State.PENDING):
                self._queue(changes, thread, change, has_replies, objection)
        return has_caught_up

    def _board_of(self, changes: Changes, row: Listed, listing: Target) -> str:
        """A row that names a board is believed, since a tag or a list of popular threads has those of others."""
        if row.label and listing.key == ENTRY:
            return self.boards.named(changes, row.label).key
        return row.within if row.within and row.within in self._targets.boards else listing.key

    def _is_aside(self, thread: Target, row: Listed, listing: Target, board: str) -> bool:
        """Whether a row is of a thread that another listing speaks for, and does not show it to have moved here."""
        own = self._targets.boards.get(thread.board or ENTRY)
        if not (thread.listed_round is not None and own and own.key != ENTRY and own.shown) or own.is_not_found:
            return False
        if listing.key == own.key or row.messages:
            return False
        is_poorer = (thread.counts and not row.counts) or (thread.latest and not row.latest)
        if is_poorer or row.pinned or board in (ENTRY, own.key) or self.boards.is_above(board, own.key):
            return True
        return any(row.key in it.entries for it in self._observed(listing))

    def _is_worth_asking(self, thread: Target, row: Listed, rows: list[Listed], listing: Target) -> bool:
        """Where a row shows no reply, the order may. The other threads are asked for once in the board's interval."""
        seen = self._observed(listing)
        if row.latest or not (own := latest(seen).get(listing.page)):
            return True
        if listing.page > 1:
            has_risen = not any(row.key in it.entries for it in seen)
        else:
            has_risen = row.key in risen([it.key for it in rows if not it.pinned], own.entries)
        read_at = max(it.fetched_at or "" for it in self._targets.pages_of("thread", thread.key))
        return has_risen or read_at < timestamp(datetime.now(UTC) - self._run.board_interval)

    def _observed(self, listing: Target) -> list[Observation]:
        """What this page and those next to it have shown before."""
        with self._run.store.reading() as connection:
            return Log(connection, self._run.forum_id, "index", listing.key).near(listing.page)

    def _note_growth(self, changes: Changes, thread: Target, row: Listed, objection: Problem | None) -> bool:
        """Such a row may be drawn differently, or be older. Returns whether it tells of a reply."""
        thread.listed_round = self._run.round
        changes.targets.append(thread)
        if has_grown := tells_of_reply(thread, row) and thread.state is not State.PENDING:
            thread.posts, thread.latest = row.posts or thread.posts, row.latest or thread.latest
            self._queue(changes, thread, Change.GROWN, True, objection)
        return has_grown

    def _may_have_moved_on(self, old: Target | None, listing: Target, board: str) -> bool:
        """Another list may draw the same row differently, and so may the same page once more has been learned."""
        if old is None or listing.purpose is Purpose.REPAIR:
            return False
        is_old = (old.fetched_at or self._fetcher.fresh_after) < self._fetcher.fresh_after
        return is_old or (old.board == board and listing.purpose is not Purpose.NEW)

    def add_mentioned(self, changes: Changes, rows: list[Listed]) -> None:
        """Threads that a sidebar or a 'last post' column mentions are fetched at the end, if no list has had them."""
        known = {
            *self._targets.threads([row.key for row in rows]),
            *(it.key for it in changes.targets if it.kind == "thread"),
        }
        for row in rows:
            if row.key not in known and not self.is_reply(row):
                known.add(row.key)
                thread = Target("thread", row.key, 1, row.url, state=State.UNLISTED, round=self._run.round)
                thread.board = row.within if row.is_row and row.within in self._targets.boards else None
                thread.title = row.title if row.counts else None  # a page without it has failed, and is not "no thread"
                changes.targets.append(thread)

    def add_beside_message(self, page: Page) -> Steps[None]:
        """Where each message has a page, that may list replies which no listing has."""
        if self._replies:
            self.add_mentioned(changes := self._run.changes(), messages_beside(self._run.profile, page))
            yield changes

    def is_reply(self, row: Listed) -> bool:
        """A tree's own row is none, even if it was split off another. Views may be numbered apart from messages."""
        return row.key in self._replies and not (row.counts or self._run.patterns.is_view(row.url))

    def _note_replies(self, changes: Changes, rows: list[Listed]) -> None:
        """A box of recent messages, or a member's page, may have offered a tree's replies as threads."""
        keys = {self._run.patterns.key(url, "thread") for row in rows for url, _ in (row.messages or ())[1:]}
        self._replies |= keys
        for target in self._targets.threads(list(keys)).values() if keys else ():
            if target.state in (State.PENDING, State.UNLISTED) and not (
                target.messages or self._run.patterns.is_view(target.url)
            ):
                target.skip(Problem.DUPLICATE)
                changes.targets.append(target)

    def _knows_better(self, thread: Target, row: Listed, board: str) -> bool:
        """A parent may list its sub-boards' threads, and every board the announcements. The deeper board is theirs."""
        if thread.listed_round != self._run.round or thread.board is None:
            return True
        if thread.counts and not row.counts:
            return False  # a list of somebody's posts
        return (thread.board != board and not row.pinned and self.boards.is_above(thread.board, board)) or (
            thread.board == ENTRY != board
        )

    def _describe(self, changes: Changes, thread: Target, row: Listed, board: str, change: Change) -> None:
        # Breadcrumbs, or a sub-board's listing, may have placed it better than this row can.
        own = None if thread.board is None else self._targets.boards.get(thread.board)
        keeps_board = (
            own is not None
            and not own.is_not_found
            and thread.fetched_at
            and (
                row.pinned
                or board == ENTRY
                or self.boards.is_above(board, thread.board)
                or (change is not Change.GROWN and thread.listed_round == self._run.round)
            )
        )
        if not keeps_board and thread.board != board:
            thread.board = board
            if thread.thread_id and "board" not in self._run.profile.captions:
                changes.refiled[thread.thread_id] = (board, self._targets.board_name(board))
        is_later_page = change is not Change.NEW_ADDRESS and (steps_from(thread.url, row.url) or 0) > 0
        is_newer = (change is not Change.SAME or thread.title is None) and not is_later_page
        if is_newer or not self._run.patterns.allows(thread.url):
            thread.url = row.url
        if not thread.fetched_at or change in WITH_NEWS:
            thread.title = row.title
        thread.posts, thread.counts, thread.activity, thread.is_pinned = row.posts, row.counts, row.activity, row.pinned
        if row.is_dated_exactly or change is not Change.SAME or not thread.latest:  # "a year ago" says less than it did
            thread.latest = row.latest
        thread.messages = row.messages or (thread.messages if change is Change.SEEN else None)

    def _queue(
        self, changes: Changes, thread: Target, change: Change, has_replies: bool, objection: Problem | None
    ) -> None:
        pages = self._targets.pages_of("thread", thread.key) if thread.state is State.FETCHED else []
        pages = [it for it in pages[1:] if it.problem not in PAST_THE_END]
        tail = next((page for page in pages if page.state is not State.FETCHED), pages[-1] if pages else thread)
        thread.attempts, thread.retry_round = 0, None
        # Its title has not changed, so only its text can overturn the verdict on a skipped thread.
        was_ruled_out = has_replies and tail.problem in (Problem.UNLIKELY, Problem.LOW_RANK)
        purpose = Purpose.UPDATE if tail.fetched_at else Purpose.REPLIED if was_ruled_out else Purpose.NEW
        if change in (Change.GROWN, Change.UNKNOWN) and tail.state is not State.FAILED:
            page, purpose = tail.page, Purpose.REFRESH if change is Change.UNKNOWN and tail.fetched_at else purpose
        else:
            page = 1 if change is Change.RETITLED or thread.messages else first_page_to_read(tail.page)
            purpose = (Purpose.UPDATE if change is Change.SHRUNK else Purpose.REFRESH) if thread.fetched_at else purpose
        self._targets.queue_thread(changes, thread, page, purpose, objection)
