"""Earlier captures of the listings. They give a title, a board and a date to threads that have moved down or gone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, zip_longest

from ontoforum.archives.captures import Capture
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.imports.answers import Answers
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.links.listing import read_listing
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address
from ontoforum.urls.states import State
from ontoforum.urls.targets import ENTRY, Target

IN_VAIN = 3  # captures that may name no such thread, beyond one for each such thread


class OldListings:
    """Reads them for as long as they name threads that the archive has, and the newest listings do not."""

    def __init__(
        self, run: Run, targets: Targets, model: Model, answers: Answers, unread_threads: Callable[[], set[str]]
    ) -> None:
        self._run, self._targets, self._model = run, targets, model
        self._answers = answers
        self._unread_threads = unread_threads
        self._in_vain = 0

    def read_some(self) -> Steps[bool]:
        """Returns whether any thread was queued."""
        while self._is_worth_reading() and (found := next(self._captures, None)):
            key, capture = found
            result = yield Fetch(capture.url, capture=capture)
            page = result.page if result else None
            rows = read_listing(self._run.profile, page, self._model.extractor).threads if page else []
            key = self._board_of(page) if key is None and page else key
            changes = self._run.changes()
            for row in (it for it in rows if it.key in self._unread and self._answers.has(it.url)):
                self._unread.remove(row.key)
                thread = self._targets.thread(row.key) or Target("thread", row.key, 1, row.url)
                thread.title, thread.board, thread.latest = row.title, key, row.latest
                thread.messages, thread.rank = row.messages, self._targets.focus.link_rank(self._run.match(row.title))
                self._targets.queue(changes, thread)
            self._in_vain += not changes
            yield changes
        return bool(self._targets.frontier)

    def _is_worth_reading(self) -> bool:
        is_costly = self._answers.costs_requests and self._in_vain >= IN_VAIN + len(self._unread)
        return bool(self._unread) and not is_costly

    @cached_property
    def _unread(self) -> set[str]:
        return self._unread_threads()

    def _board_of(self, page: Page) -> str | None:
        """The board whose id or whose whole address the page's URL has."""
        own = []
        for board in (it for it in self._targets.boards.values() if it.state is State.FETCHED):
            has_id = self._run.patterns.id_in(board.url, "index") is not None
            is_below = address(page.url).startswith(address(board.url))
            own += [board] * (self._model.flipper.belongs(page.url, board.url, page, "index") if has_id else is_below)
        return max(own, key=lambda it: len(it.url)).key if own else None

    @cached_property
    def _captures(self) -> Iterator[tuple[str | None, Capture]]:
        """Each with its board's key, if that is known. First come the pages that a board no longer had."""
        patterns, versions = self._run.patterns, self._answers.versions
        read = self._targets.find(kind="index", state=State.FETCHED)
        known = {address(it.url) for it in read}
        for listed in chain.from_iterable(self._answers.catalogue.pages(patterns.host)):
            if listed.address not in known and patterns.is_flip(listed.url, "index"):
                yield from ((None, it) for it in versions(listed.url)[:1])
        # The oldest of each in turn, as that has least in common with the newest.
        series = (
            [(listing.key, it) for it in reversed(versions(listing.url)) if it.time < (listing.fetched_at or "")]
            for listing in read
            if listing.shown or listing.key != ENTRY
        )
        yield from (pair for turn in zip_longest(*series) for pair in turn if pair)
