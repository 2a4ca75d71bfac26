"""The pages of one forum that are known: looking them up, and queueing them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from ontoforum.crawling.engine.focused_frontier import FocusedFrontier
from ontoforum.crawling.run.facts import Run
from ontoforum.learning.links.page_flipping import Flip
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.topics.matches import Matches
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target


@dataclass(slots=True)
class PageSeries:
    """What the earlier pages of a board or thread have shown. It is an aid, and a resumed crawl does without."""

    seen: set[int] = field(default_factory=set)
    next_pages: list[Flip] = field(default_factory=list)  # other ways on, should the chosen one fail
    matches: Matches | None = None
    pages: set[int] = field(default_factory=set)  # a hash of all that each showed
    name: str | None = None  # that the page before had
    last_page: int | None = None  # according to the page before
    shown: int = 0  # threads on the page before
    is_again: bool = False  # this round has read the board before
    posts: int = 0
    messages: list[tuple[str, int | None]] | None = None
    rank: float | None = None  # of a thread, by its words so far
    latest: str | None = None  # in a listing by activity, no later page has anything newer


class Targets:
    """Gives one object for each first page, and keeps the frontier and the store in step when a page is queued."""

    def __init__(
        self, run: Run, boards: dict[str, Target], frontier: FocusedFrontier, is_newest_first: Callable[[], bool]
    ) -> None:
        """`is_newest_first` tells whether a reply shifts all of its thread's pages."""
        self.boards, self.frontier, self.policy = boards, frontier, frontier.policy
        self.scope, self.focus = self.policy.scope, self.policy.focus
        self.series_of: dict[Target, PageSeries] = {}
        self._run, self._is_newest_first = run, is_newest_first
        self._threads: WeakValueDictionary[str, Target] = WeakValueDictionary()

    def find(self, **conditions: Any) -> list[Target]:
        """The stored targets that `urls.find` gives."""
        with self._run.store.reading() as connection:
            return list(map(self._in_use, urls.find(connection, self._run.forum_id, **conditions)))

    def pages_of(self, kind: str, key: str) -> list[Target]:
        return sorted(self.find(kind=kind, key=key), key=lambda target: target.page)

    def threads(self, keys: Sequence[str]) -> dict[str, Target]:
        """The first pages of those of these threads that are known."""
        with self._run.store.reading() as connection:
            found = urls.first_pages(connection, self._run.forum_id, "thread", keys)
        return {key: self._in_use(target) for key, target in found.items()}

    def thread(self, key: str) -> Target | None:
        return self.threads([key]).get(key)

    def reply_keys(self) -> set[str]:
        """Where each message has a page, the keys of those that open no thread."""
        with self._run.store.reading() as connection:
            return {self._run.patterns.key(url, "thread") for url in urls.message_urls(connection, self._run.forum_id)}

    def any_thread(self) -> Target | None:
        return next(iter(self.find(kind="thread", page=1, state=State.FETCHED, most=1)), None)

    def meet_board(self, board: Target) -> None:
        self.boards[board.key] = board
        self.focus.meet_board(board.key, self._run.match(board.title))

    def board_name(self, key: str | None) -> str | None:
        board = self.boards.get(key) if key is not None and key != ENTRY else None
        return board.title if board else None

    def queue(
        self, changes: Changes, target: Target, purpose: Purpose = Purpose.NEW, objection: Problem | None = None
    ) -> None:
        """Make a page pending. The `objection` is for the policy to act on."""
        target.queue(self._run.round, purpose, objection)
        changes.targets.append(target)
        self.frontier.add(target)
        if target.kind == "thread" and target.page == 1:
            self._threads[target.key] = target

    def queue_thread(
        self, changes: Changes, first: Target, page: int, purpose: Purpose, objection: Problem | None = None
    ) -> None:
        """Queue a known thread from a page on, or from its first where a change would shift that too."""
        pages = self.pages_of("thread", first.key) if page > 1 and not self._is_newest_first() else []
        start = next((it for it in pages if it.page == page), first)
        if start is not first:
            first.round = self._run.round
            start.title, start.board, start.posts = first.title, first.board, first.posts
            start.latest, start.listed_round = first.latest, first.listed_round
            changes.targets.append(first)
        if start is first or start.state is not State.PENDING:
            self.queue(changes, start, purpose, objection)

    def queue_next_page(
        self, changes: Changes, last: Target, series: PageSeries, purpose: Purpose, objection: Problem | None = None
    ) -> Target | None:
        """Queue the next page of a board or thread, by the first of the ways that lead on."""
        if not series.next_pages:
            return None
        flip = series.next_pages.pop(0)
        following = Target(last.kind, last.key, flip.page, flip.url, last.owner)
        following.title, following.board, following.thread_id = last.title, last.board, last.thread_id
        following.posts, following.rank = last.posts, series.rank if series.rank is not None else last.rank
        following.latest = series.latest if last.kind == "index" else last.latest
        following.listed_round = last.listed_round
        self.series_of[following] = series
        self.queue(changes, following, purpose, objection)
        return following

    def retire(self, changes: Changes, owner: Target, from_page: int, problem: Problem) -> None:
        """Skip the pages that are no longer the board's or thread's, so that no update or rereading uses them."""
        for page in self.pages_of(owner.kind, owner.key):
            if page.page >= from_page and page.state is not State.PENDING:
                page.skip(problem)
                page.attempts = 0
                changes.targets.append(page)

    def _in_use(self, target: Target) -> Target:
        """The object that the crawl already holds for a first page, so that no copy can overwrite what it learns."""
        if target.page > 1:
            return target
        return self.boards.get(target.key, target) if target.is_board else self._threads.setdefault(target.key, target)
