"""Probing for a way on from the last known page of a board or thread that may have more."""

from __future__ import annotations

from ontoforum.coverage.accounts import Account, Finding
from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.health import is_about, is_same_name, name_of
from ontoforum.crawling.forum.checks.probe_budget import ProbeBudget
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.threads import is_same_thread
from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.listing import read_listing
from ontoforum.learning.links.page_flipping import steps_from
from ontoforum.learning.links.unexplained import KEEPS_THE_ID, PROMISING, Example, Hope, ways_on
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Purpose, State
from ontoforum.urls.targets import ENTRY, Target

SUSPECTS = 4  # boards, and threads, whose last pages are searched
LINKS_A_SUSPECT = 5


class PagerProbes:
    """Tries the links that might turn a page. One that does is followed wherever its like stands."""

    def __init__(self, context: Context, budget: ProbeBudget) -> None:
        self.context = context
        self._budget = budget
        self._menus: dict[Role, set[str]] = {}

    def probe(self, changes: Changes, role: Role, accounts: list[Account]) -> Steps[None]:
        """After a success, the last pages of all suspects are queued to be read again from the cache."""
        read = [it for it in accounts if it.holding.standing is Standing.READ and it.holding.held]
        suspects = [it for it in read if it.lacking or (it.is_full and not it.witness)]
        suspects.sort(key=lambda it: (not it.is_full, -it.lacking, -(it.holding.shown or 0)))
        for account in suspects[:SUSPECTS]:
            # Until some pager has worked, a full page may have one that looks like none.
            least = PROMISING if self.context.patterns.flips[role] else KEEPS_THE_ID
            if account is suspects[0] and account.finding is Finding.SHORT:
                least = 0.0
            if (yield from self._find_way_on(role, account, least)):
                for other in suspects:
                    self.context.queue(changes, self._pages(role, other)[-1], Purpose.REPAIR)
                return

    def continues_board(self, board: Target, last: Page, page: Page) -> bool:
        """Whether a page has the board's name, and mostly threads that the board has not listed."""
        context = self.context
        has_same_heading = letters(last.document.heading) == letters(page.document.heading)
        if not (is_same_name(name_of(last), name_of(page)) or (has_same_heading and is_about(page, board.title))):
            return False
        rows = [it for it in read_listing(context.profile, page, context.extractor).threads if not it.pinned]
        before = {it.key for it in read_listing(context.profile, last, context.extractor).threads}
        # A page that counts further on may well show threads that were met elsewhere. Any other may be a sort order.
        known = [] if (steps_from(last.url, page.url) or 0) > 0 else context.threads([row.key for row in rows]).values()
        listed = before | {it.key for it in known if it.listed_round is not None and it.board == board.key}
        return sum(row.key not in listed for row in rows) > 0.5 * len(rows)

    def menu(self, role: Role) -> set[str]:
        """The addresses that a page of this role links to. On a page of the other role, they are the site's menu."""
        context = self.context
        if role not in self._menus:
            first = context.boards[ENTRY] if role == "index" else context.any_thread()
            result = context.fetcher.cached(first.url) if first and first.state is State.FETCHED else None
            self._menus[role] = {address(it.url) for it in result.page.site_links} if result and result.page else set()
        return self._menus[role]

    def _find_way_on(self, role: Role, account: Account, least: float) -> Steps[bool]:
        context, pages = self.context, self._pages(role, account)
        last = pages[-1]
        result = context.fetcher.cached(last.url) or (yield from context.fetcher.get(last.url))
        if not (page := result.page):
            return False
        hope: Hope = "index_flip" if role == "index" else "thread_flip"
        continues = self.continues_board if role == "index" else self._continues_thread
        elsewhere = self.menu("index" if role == "thread" else "thread") | {address(it.url) for it in pages}
        for promise, link in ways_on(context.profile, page, last.owner, role, last.title, elsewhere)[:LINKS_A_SUSPECT]:
            if promise < least:
                break
            example = Example(link.url, link.label[:60], last.key, round(promise, 2))
            group = context.unexplained.add(hope, link.look, example)
            found = yield from self._budget.fetch(group, link.url, account.finding is Finding.SHORT)
            if found and continues(last, page, found):
                self._budget.refund(group)
                context.flipper.prove(link, last.owner, role)
                return True
        return False

    def _pages(self, role: Role, account: Account) -> list[Target]:
        return [it for it in self.context.pages_of(role, account.holding.key) if it.page <= account.holding.pages]

    def _continues_thread(self, thread: Target, last: Page, page: Page) -> bool:
        context = self.context
        if not is_same_thread(context, thread, page, name_of(last)):
            return False
        before, after = (context.extractor.read(it, context.extractor.locate(it)) for it in (last, page))
        with context.store.reading() as connection:
            held = {text[:80] for text in post_queries.texts_of(connection, context.thread_id(thread))}
            held |= {post.text[:80] for post in before}
            first = next((post for post in after if post.text[:80] not in held), None)
            if first is None or post_queries.thread_opened_by(
                connection, context.forum_id, first.author, first.text, first.date, thread.title
            ):
                return False
        # The same thread in the opposite order shows other posts too.
        return _direction(before) * _direction(after) >= 0


def _direction(posts: list[Post]) -> int:
    """1 if the dates rise, -1 if they fall, and 0 if they do not tell. The first post may be repeated on each page."""
    dates = [post.date for post in posts[len(posts) > 2 :] if post.date]
    return (dates[-1] > dates[0]) - (dates[-1] < dates[0]) if dates else 0
