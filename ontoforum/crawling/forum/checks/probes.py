"""Spending requests on links that no pattern explains, where the accounts are short or nothing vouches for them.

A probe is judged by what it brings: threads that no listing had, or further posts of the same thread.
"""

from __future__ import annotations

from collections.abc import Sequence

from ontoforum.coverage.accounts import Accounts, Finding
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.forum.checks.listing_probes import IN_EVERY_MENU, ListingProbes
from ontoforum.crawling.forum.checks.pager_probes import PagerProbes
from ontoforum.crawling.forum.checks.probe_budget import ProbeBudget
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.learning.links.unexplained import PROMISING, Example
from ontoforum.store.changes import Changes
from ontoforum.urls.states import Purpose
from ontoforum.urls.targets import ENTRY


class Prober:
    """Takes the kinds of probe in turn, the cheapest first, until one has taught something."""

    def __init__(self, context: Context, listings: ListingReader, requests: int) -> None:
        self.context = context
        self.listings = listings
        self._budget = ProbeBudget(context, requests)
        self._pagers = PagerProbes(context, self._budget)
        self._lists = ListingProbes(context, self._budget, listings, self._pagers)
        self._pages_at_last_pass = -1

    def begin(self, leads: Sequence[str]) -> None:
        """`leads` are the pages that might have been the entry."""
        context = self.context
        for url in leads:
            context.unexplained.add("boards", "near the entry", Example(url, "", ENTRY, PROMISING + IN_EVERY_MENU))
        if context.options.refresh == "all" or self._may_have_misjudged():
            context.profile.ignored.clear()
            for group in context.unexplained.groups.values():
                group.tried.clear()

    def _may_have_misjudged(self) -> bool:
        """A run that found no threads or no boards may have judged by error pages. Some forums do lack boards."""
        pages, number = self.context.patterns.pages, self.context.round
        return number > 1 and (not pages["thread"] or (not pages["index"] and number.bit_count() == 1))

    def probe(self) -> Steps[bool]:
        """Returns whether something was learned, and pages were queued to profit from it."""
        context = self.context
        if self._pages_at_last_pass == context.pages_read:
            return False
        self._pages_at_last_pass = context.pages_read
        self._budget.untried.clear()
        accounts, changes = context.accounts(), context.changes()
        self._reread_outdated(changes, accounts)
        if not changes.targets:
            yield from self._pagers.probe(changes, "index", accounts.boards)
        if not changes.targets:
            yield from self._pagers.probe(changes, "thread", accounts.threads)
        if not changes.targets:
            yield from self._lists.probe(changes, accounts)
        context.unexplained.untried = len(self._budget.untried)
        context.note_links(changes)
        context.note_profile(changes)
        yield changes
        return bool(changes.targets)

    def _reread_outdated(self, changes: Changes, accounts: Accounts) -> None:
        """A doubtful board that was read before the latest lesson may need no request, only a second look."""
        context, boards = self.context, self.listings.boards
        doubtful = {it.holding.key for it in accounts.boards if it.finding is not Finding.AGREES or not it.holding.held}
        for group in context.unexplained.groups.values():
            for link in group.examples:
                if context.patterns.role_of(link.url) == "index" and not boards.known(link.url):
                    doubtful.add(link.source)
        for board in self.listings.outdated():
            if board.key in doubtful:
                context.queue(changes, board, Purpose.REPAIR)
