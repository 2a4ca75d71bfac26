"""Comparing a listing's threads with what is stored of them, and queueing the pages that have news."""

from __future__ import annotations

from enum import Enum, auto

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.context import Context
from ontoforum.learning.links.listing import Listed, messages_beside
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import address, locator, skeleton
from ontoforum.urls.states import UNLIKELY, Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

MISJUDGED = (Problem.NO_THREAD, Problem.NOT_FOUND)


class Change(Enum):
    """What a row says of its thread."""

    NEW = auto()
    SEEN = auto()  # in this round already
    SAME = auto()
    NEW_ADDRESS = auto()  # and nothing else, as after a change of URL scheme
    GROWN = auto()  # or at least touched: only its last page is new
    SHRUNK = auto()  # or rearranged: any page may differ


def compare(old: Target | None, row: Listed, board: str, in_round: int, run_started: str) -> Change:
    if old is None or old.state is State.UNLISTED:
        return Change.NEW
    if old.listed_round is None and not old.fetched_at and old.problem in MISJUDGED and old.state is not State.PENDING:
        return Change.NEW  # it was tried on the strength of a stray link, perhaps on a bad day
    if old.state is State.SKIPPED and old.board == ENTRY and board != ENTRY and old.problem is not Problem.DUPLICATE:
        return Change.NEW  # it was judged without its board
    # A thread that was reached under another name has no row yet with which to compare.
    has_stand_in = old.problem is Problem.DUPLICATE and old.listed_round is None
    if has_stand_in and in_round > 1 and not row.messages:
        return Change.GROWN
    # A round may take several runs, and the forum moves on between them.
    has_moved_on = (old.fetched_at or run_started) < run_started and _has_changed(old, row, board)
    if in_round == (old.round if old.listed_round is None else old.listed_round) and not has_moved_on:
        # Another list may have had only its first message.
        return Change.SHRUNK if row.messages and not old.messages and old.shown in (None, 1) else Change.SEEN
    is_back = old.problem is Problem.NOT_FOUND and old.state is State.SKIPPED
    is_reordered = (
        row.messages
        and old.messages
        and [it[0] for it in row.messages[: len(old.messages)]] != [it[0] for it in old.messages]
    )
    if is_back or is_reordered or (row.posts is not None and old.posts is not None and row.posts < old.posts):
        return Change.SHRUNK
    if has_stand_in or _has_changed(old, row, board):
        return Change.GROWN
    return Change.NEW_ADDRESS if _has_other_shape(old, row) else Change.SAME


class ThreadRows:
    """Keeps each thread's first page up with the row that lists it."""

    def __init__(self, context: Context, boards: Boards) -> None:
        self.context = context
        self.boards = boards
        with context.store.reading() as connection:
            # Where each message has a page, the keys of those that open no thread.
            self._replies = {
                context.patterns.key(it, "thread") for it in urls.message_urls(connection, context.forum_id)
            }

    def add_listed(
        self,
        changes: Changes,
        listing: Target,
        rows: list[Listed],
        ranks: dict[Listed, float],
        objection: Problem | None,
    ) -> bool:
        """Returns whether the listing has reached threads that an earlier round saw just as they are."""
        context = self.context
        self._note_replies(changes, rows)
        rows = [row for row in rows if not self.is_reply(row)]
        known = context.threads([row.key for row in rows])
        has_caught_up = False
        for place, row in enumerate(rows):
            old = known.get(row.key)
            if old and old.problem is Problem.FORGOTTEN:
                continue
            if old and _is_another_thread(old, row, listing.key):
                row.key = f"{row.key}@{locator(row.url)}"
                old = context.threads([row.key]).get(row.key)
            board = self._board_of(changes, row, listing)
            change = compare(old, row, board, context.round, timestamp(context.fetcher.started))
            thread = old or Target("thread", row.key, 1, row.url)
            if not row.pinned:
                has_caught_up = change is Change.SAME or (
                    change is Change.SEEN
                    and thread.listed_round == context.round
                    and context.round > 1
                    and thread.round < context.round
                )
            is_arrival = thread.listed_round is None or (thread.board != board and not row.pinned)
            has_replies = old is not None and _has_replies(old, row)
            if change is not Change.SEEN or self._knows_better(thread, row, board):
                self._describe(thread, row, board, change)
                # An undated row above a recent one, in a list by latest activity, is recent too.
                if row.latest and context.scope.since and not row.pinned:
                    thread.latest = max(it.latest or "" for it in rows[place:] if not it.pinned)
                thread.rank = ranks[row]
            thread.listed_round = context.round
            if thread.purpose is Purpose.UNLISTED:
                thread.purpose = Purpose.NEW
            changes.targets.append(thread)
            if change in (Change.NEW, Change.GROWN, Change.SHRUNK) and (old is None or old.state is not State.PENDING):
                self._queue(changes, thread, change, has_replies, objection)
            if is_arrival or change in (Change.GROWN, Change.SHRUNK):
                self._note_news(listing.key, is_arrival)
        return has_caught_up

    def _board_of(self, changes: Changes, row: Listed, listing: Target) -> str:
        """A row that names a board is believed, since a tag or a list of popular threads has those of others."""
        if row.label and listing.key == ENTRY:
            return self.boards.named(changes, row.label).key
        return row.within if row.within and row.within in self.context.boards else listing.key

    def _note_news(self, board: str, is_arrival: bool) -> None:
        due = self.context.news_due
        if due.get(board, 0) > is_arrival:
            due[board] -= is_arrival
        else:
            due.pop(board, None)

    def add_mentioned(self, changes: Changes, rows: list[Listed]) -> None:
        """Threads that a sidebar or a 'last post' column mentions are fetched at the end, if no list has had them."""
        known = {
            *self.context.threads([row.key for row in rows]),
            *(it.key for it in changes.targets if it.kind == "thread"),
        }
        for row in rows:
            if row.key not in known and not self.is_reply(row):
                known.add(row.key)
                thread = Target("thread", row.key, 1, row.url, state=State.UNLISTED, round=self.context.round)
                thread.board = row.within if row.is_row and row.within in self.context.boards else None
                changes.targets.append(thread)

    def add_beside_message(self, page: Page) -> Steps[None]:
        """Where each message has a page, that may list replies which no listing has."""
        if self._replies:
            self.add_mentioned(changes := self.context.changes(), messages_beside(self.context.profile, page))
            if changes.targets:
                yield changes

    def is_reply(self, row: Listed) -> bool:
        """A tree's own row is none, even if it was split off another. Views may be numbered apart from messages."""
        return row.key in self._replies and not (row.counts or self.context.patterns.is_view(row.url))

    def _note_replies(self, changes: Changes, rows: list[Listed]) -> None:
        """A box of recent messages, or a member's page, may have offered a tree's replies as threads."""
        context = self.context
        keys = {context.patterns.key(url, "thread") for row in rows for url, _ in (row.messages or ())[1:]}
        self._replies |= keys
        for target in context.threads(list(keys)).values() if keys else ():
            if target.state in (State.PENDING, State.UNLISTED) and not (
                target.messages or context.patterns.is_view(target.url)
            ):
                target.skip(Problem.DUPLICATE)
                changes.targets.append(target)

    def _knows_better(self, thread: Target, row: Listed, board: str) -> bool:
        """A parent may list its sub-boards' threads, and every board the announcements. The deeper board is theirs."""
        if thread.listed_round != self.context.round or thread.board is None:
            return True
        return (thread.board != board and not row.pinned and self.boards.is_above(thread.board, board)) or (
            thread.board == ENTRY != board
        )

    def _describe(self, thread: Target, row: Listed, board: str, change: Change) -> None:
        # Breadcrumbs, or a sub-board's listing, may have placed it better than this row can.
        keeps_board = (
            thread.board in self.context.boards
            and thread.fetched_at
            and (
                row.pinned
                or board == ENTRY
                or self.boards.is_above(board, thread.board)
                or (change is not Change.GROWN and thread.listed_round == self.context.round)
            )
        )
        if not keeps_board and thread.board != board:
            thread.board = board
        if change is not Change.SAME or thread.title is None:
            thread.url = row.url
        if not thread.fetched_at or change in (Change.GROWN, Change.SHRUNK):
            thread.title = row.title
        thread.posts, thread.counts, thread.activity, thread.is_pinned = row.posts, row.counts, row.activity, row.pinned
        if row.is_dated_exactly or change is not Change.SAME or not thread.latest:  # "a year ago" says less than it did
            thread.latest = row.latest
        thread.messages = row.messages or (thread.messages if change is Change.SEEN else None)

    def _queue(
        self, changes: Changes, thread: Target, change: Change, has_replies: bool, objection: Problem | None
    ) -> None:
        context = self.context
        pages = (
            context.pages_of("thread", thread.key) if thread.state is State.FETCHED and change is Change.GROWN else []
        )
        pages = [
            page
            for page in pages[1:]
            if page.problem not in (Problem.NOTHING_NEW, Problem.NOT_FOUND, Problem.ANOTHER_THREAD)
        ]
        tail = next((page for page in pages if page.state is not State.FETCHED), pages[-1] if pages else thread)
        thread.attempts, thread.retry_round = 0, None
        if tail is not thread:
            thread.round = context.round
            tail.title, tail.board, tail.posts = thread.title, thread.board, thread.posts
            tail.latest, tail.listed_round = thread.latest, thread.listed_round
        if tail is thread or tail.state is not State.PENDING:
            # Its title has not changed, so only its text can overturn the verdict on a skipped thread.
            was_ruled_out = has_replies and tail.problem in (*UNLIKELY, Problem.LOW_RANK)
            purpose = Purpose.UPDATE if tail.fetched_at else Purpose.REPLIED if was_ruled_out else Purpose.NEW
            context.queue(changes, tail, purpose, objection)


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
