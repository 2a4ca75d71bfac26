"""Probing the links on listings that might lead to more boards, or to threads of another form."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ontoforum.coverage.accounts import Accounts, Finding
from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.health import is_about, is_same_name, name_of
from ontoforum.crawling.forum.checks.pager_probes import PagerProbes
from ontoforum.crawling.forum.checks.probe_budget import ProbeBudget
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.learning.links.listing import Listed, read_listing
from ontoforum.learning.links.page_flipping import steps_from
from ontoforum.learning.links.roles import TAGS, role_of
from ontoforum.learning.links.unexplained import PROMISING, Example, Unexplained
from ontoforum.learning.links.vote import DEEPEST, is_known_thread, learn_link_groups, learn_list
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.urls.normalize import address, locator
from ontoforum.urls.states import Problem, Purpose
from ontoforum.urls.targets import ENTRY, Target

IN_EVERY_MENU = 1.5  # what a link's promise loses if threads have it too
LIKE_A_FAILURE = 2.0  # and if a link of its sort has been tried in vain
WITH_A_DIGIT = re.compile(r"[^/?&=]*\d[^/?&=]*")
FURTHER_ON = "on a page that was probed"
LINKS_FURTHER_ON = 2
NO_GAP = (Problem.NO_LISTING, Problem.NO_BOARD, Problem.DUPLICATE)


@dataclass(frozen=True, slots=True)
class _Doubts:
    """What the accounts leave open about the boards."""

    short: set[str]  # the keys of those that lack something
    empty: set[str]  # of those with neither threads, sub-boards nor a count
    least_promise: float
    is_partial: bool  # some were not read, so a thread that no listing had is no news

    @classmethod
    def of(cls, accounts: Accounts) -> _Doubts:
        boards = accounts.boards
        short = {it.holding.key for it in boards if it.lacking or it.posts_lacking}
        short |= set() if any(it.holding.held for it in boards) else {ENTRY}
        parents = {it.holding.board for it in boards}
        empty = {it.holding.key for it in boards if not (it.holding.held or it.witness)} - parents
        has_unlisted = any(it.holding.is_unlisted for it in accounts.threads)
        is_doubtful = has_unlisted or any(it.finding is Finding.UNWITNESSED for it in boards)
        is_partial = any(it.holding.standing is not Standing.READ and it.holding.problem not in NO_GAP for it in boards)
        return cls(short, empty, PROMISING - 0.5 * is_doubtful, is_partial)


class ListingProbes:
    """Tries one link of each promising group, the most promising first, until one brings something new."""

    def __init__(self, context: Context, budget: ProbeBudget, listings: ListingReader, pagers: PagerProbes) -> None:
        self.context = context
        self.listings = listings
        self.boards = listings.boards
        self._budget = budget
        self._pagers = pagers

    def probe(self, changes: Changes, accounts: Accounts) -> Steps[None]:
        context, budget, doubts = self.context, self._budget, _Doubts.of(accounts)
        while lead := self._best_lead(doubts):
            group, link = lead
            page = yield from budget.fetch(group, link.url, link.source in doubts.short)
            budget.asked.add(link.url)
            if page and page.kind == "thread":
                self._take_thread(changes, link, page, doubts)
            elif page:
                yield from self._look_for_threads(page)
                self._take_listing(changes, group, link, page, doubts)
            if changes.targets:
                budget.refund(group)
                for board in self.listings.outdated():
                    context.queue(changes, board, Purpose.REPAIR)
                return

    def _best_lead(self, doubts: _Doubts) -> tuple[Unexplained, Example] | None:
        rated = []
        groups = self.context.unexplained.groups.values()
        in_vain = {sign for it in groups for link in it.examples if link.url in it.tried for sign in _signs(it, link)}
        for group in groups:
            for link in group.examples if group.hope == "boards" and group not in self._budget.untried else ():
                is_short = link.source in doubts.short
                promise = link.promise + is_short - LIKE_A_FAILURE * (not in_vain.isdisjoint(_signs(group, link)))
                if promise >= doubts.least_promise and self._budget.is_open(group, link.url, is_short):
                    promise -= IN_EVERY_MENU * (address(link.url) in self._pagers.menu("thread"))
                    rated.append((promise, group, link))
        rated.sort(key=lambda it: -it[0])
        return next(
            (
                (group, link)
                for promise, group, link in rated
                if promise >= doubts.least_promise and self._is_wanted(link)
            ),
            None,
        )

    def _is_wanted(self, link: Example) -> bool:
        """Whether it is within the scope, and still unexplained."""
        context, patterns = self.context, self.context.patterns
        if self.boards.known(link.url) or context.scope.excludes(link.label, link.url):
            return False
        is_held = patterns.rule_for(link.url, "thread") and context.threads([patterns.key(link.url, "thread")])
        return not is_held and (link.source == ENTRY or context.scope.covers(link.source))

    def _look_for_threads(self, page: Page) -> Steps[None]:
        """A page whose threads no pattern knows shows that it is a listing only by where its own links lead."""
        context, scope = self.context, self.context.scope
        is_drawn_as_board = any(
            it.place in context.profile.places["thread"] and not (it.in_margin or role_of(it, context.patterns))
            for it in page.groups[:2]
        )
        if (is_drawn_as_board or not context.patterns.pages["thread"]) and self._budget.left > 0:
            self._budget.left -= LINKS_FURTHER_ON
            learning = learn_link_groups(
                context.profile, page, lambda it: not scope.excludes(it.label, it.url), depth=DEEPEST
            )
            yield from context.fetcher.follow(learning, most=LINKS_FURTHER_ON)

    def _take_thread(self, changes: Changes, link: Example, page: Page, doubts: _Doubts) -> None:
        """A board that is short may list its threads in a form that was not learned."""
        profile, source = self.context.profile, self.context.boards.get(link.source)
        if source is None or source.key not in doubts.short | doubts.empty or profile.edited:
            return
        if not is_about(page, link.label) or is_known_thread(profile.patterns, page, link.url):
            return
        trail = [self.boards.known(crumb.url) for crumb in page.breadcrumbs]
        if (source in trail or not trail or source.key == ENTRY) and (listed := self._page_of(source)):
            for group in [it for it in listed.groups if any(one.url == link.url for one in it.links)][:1]:
                learn_list(profile, group, "thread", is_main=True)
                self.context.queue(changes, source, Purpose.REPAIR)

    def _take_listing(self, changes: Changes, group: Unexplained, link: Example, page: Page, doubts: _Doubts) -> None:
        """It may be a board, a further page of one, a list of boards, or just another list of threads."""
        context, patterns = self.context, self.context.patterns
        listing = read_listing(context.profile, page, context.extractor)
        threads, own = self._unknown(listing.threads), [row for row in listing.threads if not row.pinned]
        boards = [row for row in listing.boards if not self.boards.known(row.url)]
        is_named = bool(link.label) and is_about(page, link.label)
        is_board = bool(threads) and (
            is_named and len(threads) >= len(own) if doubts.is_partial else len(threads) >= 0.5 * len(own)
        )
        if is_board and self._is_same_board(changes, link, page):
            self.listings.rows.add_mentioned(changes, threads)
        elif not is_board and boards and not any(it.threads or patterns.id_in(it.url, "index") for it in boards):
            self._look_further(group, [(row.url, row.title) for row in boards])
        elif is_board or boards:
            if is_board and link.label and not context.profile.edited:
                alike = [it.url for it in group.examples if it.source == link.source and it.promise >= link.promise]
                patterns.learn("index", alike or [link.url])
            title = link.label if is_named else page.document.heading
            self.boards.add(changes, link.url, title, link.source if is_board else ENTRY)
        elif threads and not doubts.is_partial:
            self.listings.rows.add_mentioned(changes, threads)
        elif not (listing.threads or listing.boards) and link.promise > PROMISING and page.chances["index"] > 0.5:
            lists = [it for it in page.groups[:1] if not it.in_margin]
            self._look_further(group, [(one.url, one.label) for it in lists for one in it.links])

    def _is_same_board(self, changes: Changes, link: Example, page: Page) -> bool:
        """Whether it is the very board that links to it. If it is its next page, the link is learned as a pager."""
        context, source = self.context, self.context.boards.get(link.source)
        if (
            source is None
            or (first := self._page_of(source)) is None
            or not is_same_name(name_of(first), name_of(page))
        ):
            return False
        # Where all windows have one title, only the URL tells.
        if not (context.flipper.belongs(link.url, source.url, first, "index") and is_about(page, source.title)):
            return False
        found = next((it for it in first.site_links if it.url == link.url), None)
        if found and steps_from(first.url, link.url) and self._pagers.continues_board(source, first, page):
            context.flipper.prove(found, source.url, "index")
            context.queue(changes, source, Purpose.REPAIR)
        return True

    def _page_of(self, board: Target) -> Page | None:
        result = self.context.fetcher.cached(board.url)
        return result.page if result else None

    def _look_further(self, group: Unexplained, links: list[tuple[str, str]]) -> None:
        """A page may list boards that neither an id nor a count vouches for. Its first links will show."""
        for url, label in links[:LINKS_FURTHER_ON] if group.place != FURTHER_ON else ():
            if not TAGS.search(url):
                self.context.unexplained.add("boards", FURTHER_ON, Example(url, label[:60], ENTRY, PROMISING))

    def _unknown(self, rows: list[Listed]) -> list[Listed]:
        """The threads that no listing has had."""
        known = self.context.threads([row.key for row in rows]).values()
        had = {
            it.key
            for it in known
            if it.listed_round is not None or it.problem in (Problem.FORGOTTEN, Problem.DUPLICATE)
        }
        return [row for row in rows if row.key not in had]


def _signs(group: Unexplained, link: Example) -> tuple[str, str]:
    """What links of one sort share, in whichever group: their URL without its ids, or their words and place."""
    return WITH_A_DIGIT.sub("#", locator(link.url)), f"{link.label or link.url} at {group.place}"
