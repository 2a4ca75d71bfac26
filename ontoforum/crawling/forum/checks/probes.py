"""Spending requests on links that no pattern explains, where the accounts are short or nothing vouches for them.

A probe is judged by what it brings: threads that no listing had, or further posts of the same thread.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ontoforum.coverage.accounts import Account, Accounts, Finding
from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.health import is_about, is_same_name, name_of
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.crawling.forum.threads import is_same_thread
from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.listing import Listed, Listing, read_listing
from ontoforum.learning.links.unexplained import PROMISING, Example, Hope, Unexplained, ways_on
from ontoforum.learning.links.vote import DEEPEST, TAGS, is_known_thread, learn_link_groups, learn_list
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

SUSPECTS = 4  # boards, and threads, whose last pages are searched for a way on
LINKS_A_SUSPECT = 5
TRIES_A_GROUP = 2  # where something is known to be missing; otherwise one
FAINT = 0.0  # the promise that suffices there
IN_EVERY_MENU = 1.5  # what a link loses if threads have it too
FURTHER_ON = "on a page that was probed"
LASTING = (
    Problem.NOT_FOUND,
    Problem.NOT_A_PAGE,
    Problem.ROBOTS_TXT,
    Problem.OFF_SITE,
    Problem.ACTION,
    Problem.LOGIN_WALL,
    Problem.FORBIDDEN,
)


class Prober:
    """Tries one link of each promising group, until the budget of fruitless requests is spent."""

    def __init__(self, context: Context, listings: ListingReader, budget: int) -> None:
        self.context = context
        self.listings = listings
        self._budget = budget
        self._untried: set[Unexplained] = set()
        self._asked: set[str] = set()
        self._pages_at_last_pass = -1
        self._menus: dict[Role, set[str]] = {}

    def begin(self, leads: Sequence[str]) -> None:
        """`leads` are the pages that might have been the entry."""
        context = self.context
        for url in leads:
            context.unexplained.add("boards", "near the entry", Example(url, "", ENTRY, PROMISING + IN_EVERY_MENU))
        if context.options.refresh == "all":
            context.profile.ignored.clear()
            for group in context.unexplained.groups.values():
                group.tried.clear()

    def probe(self) -> Steps[bool]:
        """Returns whether something was learned, and pages were queued to profit from it."""
        context = self.context
        if self._pages_at_last_pass == context.pages_read:
            return False
        self._pages_at_last_pass, self._untried = context.pages_read, set()
        accounts, changes = context.accounts(), context.changes()
        doubtful = {it.holding.key for it in accounts.boards if it.finding is not Finding.AGREES or not it.holding.held}
        links = (example for group in context.unexplained.groups.values() for example in group.examples)
        doubtful |= {
            it.source
            for it in links
            if context.patterns.role_of(it.url) == "index" and not self.listings.boards.known(it.url)
        }
        for board in self.listings.outdated():
            if board.key in doubtful:
                context.queue(changes, board, Purpose.REPAIR)
        for role, some in (("index", accounts.boards), ("thread", accounts.threads)):
            if not changes.targets:
                yield from self._probe_pagers(changes, "index" if role == "index" else "thread", some)
        if not changes.targets:
            yield from self._probe_listings(changes, accounts)
        context.unexplained.untried = len(self._untried)
        context.note_links(changes)
        context.note_profile(changes)
        yield changes
        return bool(changes.targets)

    def _fetch(self, group: Unexplained, url: str, tries: int) -> Steps[Page | None]:
        """The link's page, if it is the group's turn. An outage does not use up its tries."""
        context = self.context
        if url in group.tried or url in self._asked or len(group.tried) >= tries:
            return None
        is_free = context.fetcher.holds(url)
        if self._budget <= 0 and not is_free:
            self._untried.add(group)
            return None
        self._asked.add(url)
        self._budget -= not is_free
        context.count("probes", not is_free)
        result = yield from context.fetcher.get(url)
        if result.problem and result.problem not in LASTING:
            self._untried.add(group)
        else:
            group.tried.append(url)
        return result.page

    def _reward(self, group: Unexplained) -> None:
        self._budget += 1
        group.has_yielded = True
        group.tried.pop()

    def _probe_pagers(self, changes: Changes, role: Role, accounts: list[Account]) -> Steps[None]:
        """Look for a way on from the boards or threads that may have more, and have all their like follow it."""
        context = self.context
        hope: Hope = "index_flip" if role == "index" else "thread_flip"
        read = [it for it in accounts if it.holding.standing is Standing.READ and it.holding.held]
        suspects = [it for it in read if it.lacking or (it.is_full and not it.witness)]
        suspects.sort(key=lambda it: (not it.is_full, -it.lacking, -(it.holding.shown or 0)))
        for account in suspects[:SUSPECTS]:
            last, pages = self._last_page(role, account)
            result = context.fetcher.cached(last.url) or (yield from context.fetcher.get(last.url))
            if not (page := result.page):
                continue
            is_short = account.finding is Finding.SHORT
            elsewhere = self._menu("index" if role == "thread" else "thread") | {address(it.url) for it in pages}
            for promise, link in ways_on(context.profile, page, last.owner, role, last.title, elsewhere)[
                :LINKS_A_SUSPECT
            ]:
                if promise < (FAINT if is_short else PROMISING) or (promise < PROMISING and account is not suspects[0]):
                    break
                group = context.unexplained.add(
                    hope, link.look, Example(link.url, link.label[:60], last.key, round(promise, 2))
                )
                found = yield from self._fetch(group, link.url, TRIES_A_GROUP if is_short else 1)
                if found and (self._continues_board if role == "index" else self._continues_thread)(last, page, found):
                    self._reward(group)
                    context.flipper.prove(link, last.owner, role)
                    for other in suspects:
                        context.queue(changes, self._last_page(role, other)[0], Purpose.REPAIR)
                    return

    def _last_page(self, role: Role, account: Account) -> tuple[Target, list[Target]]:
        pages = [it for it in self.context.pages_of(role, account.holding.key) if it.page <= account.holding.pages]
        return pages[-1], pages

    def _continues_board(self, board: Target, last: Page, page: Page) -> bool:
        is_same = is_same_name(name_of(last), name_of(page)) or (
            is_about(page, board.title) and letters(last.document.heading) == letters(page.document.heading)
        )
        rows = self._listing(page).threads
        return is_same and len(self._unknown(rows)) > 0.5 * sum(not row.pinned for row in rows)

    def _continues_thread(self, thread: Target, last: Page, page: Page) -> bool:
        context = self.context
        if not is_same_thread(context, thread, page, name_of(last)):
            return False
        before, after = (context.extractor.read(it, context.extractor.locate(it)) for it in (last, page))
        with context.store.reading() as connection:
            held = {text[:80] for text in post_queries.texts_of(connection, context.thread_id(thread))}
            fresh = [
                post for post in after if post.text[:80] not in held and not any(post.text == it.text for it in before)
            ]
            opened = fresh and post_queries.thread_opened_by(
                connection, context.forum_id, fresh[0].author, fresh[0].text, fresh[0].date, thread.title
            )
        # The same thread in the opposite order shows other posts too.
        return bool(fresh) and not opened and _direction(before) * _direction(after) >= 0

    def _probe_listings(self, changes: Changes, accounts: Accounts) -> Steps[None]:
        """Try the links on listings that might lead to more boards, or to threads of another form."""
        context = self.context
        short = {it.holding.key for it in accounts.boards if it.lacking or it.posts_lacking}
        parents = {it.holding.board for it in accounts.boards}
        short |= {
            it.holding.key
            for it in accounts.boards
            if it.holding.key == ENTRY and not any(other.holding.held for other in accounts.boards)
        }
        empty = {
            it.holding.key
            for it in accounts.boards
            if not it.holding.held and it.holding.key not in parents and not it.witness
        }
        is_doubtful = any(it.holding.is_unlisted for it in accounts.threads) or any(
            it.finding is Finding.UNWITNESSED for it in accounts.boards
        )
        is_partial = any(
            it.holding.standing is not Standing.READ
            and it.holding.problem not in (Problem.NO_LISTING, Problem.NO_BOARD, Problem.DUPLICATE)
            for it in accounts.boards
        )
        least = PROMISING - 0.5 * is_doubtful
        while leads := [
            it for it in self._leads(short, least) if it[1].url not in self._asked and it[0] not in self._untried
        ]:
            group, example = leads[0]
            if context.patterns.rule_for(example.url, "thread") and context.threads(
                [context.patterns.key(example.url, "thread")]
            ):
                self._asked.add(example.url)
                continue
            page = yield from self._fetch(group, example.url, TRIES_A_GROUP if example.source in short else 1)
            self._asked.add(example.url)
            if page and page.kind != "thread" and not context.patterns.pages["thread"] and self._budget > 0:
                yield from self._look_for_threads(page)
            if page and self._take_up(changes, group, example, page, example.source in short | empty, is_partial):
                self._reward(group)
                for board in self.listings.outdated():
                    context.queue(changes, board, Purpose.REPAIR)
                return

    def _look_for_threads(self, page: Page) -> Steps[None]:
        """While no thread is known, a page shows that it is a listing only by where its own links lead."""
        context = self.context
        learning = learn_link_groups(
            context.profile, page, lambda link: not context.scope.excludes(link.label, link.url), depth=DEEPEST
        )
        self._budget -= 2
        yield from context.fetcher.follow(learning, most=2)

    def _leads(self, short: set[str], least: float) -> Iterator[tuple[Unexplained, Example]]:
        context, rated = self.context, []
        for group in context.unexplained.groups.values():
            for example in group.examples if group.hope == "boards" else ():
                is_open = example.url not in group.tried and len(group.tried) < (
                    TRIES_A_GROUP if example.source in short else 1
                )
                is_wanted = example.source == ENTRY or context.scope.covers(example.source)
                if (
                    is_open
                    and is_wanted
                    and not self.listings.boards.known(example.url)
                    and not context.scope.excludes(example.label, example.url)
                ):
                    promise = example.promise + 1.0 * (example.source in short)
                    if (
                        promise >= least
                        and (promise := promise - IN_EVERY_MENU * (address(example.url) in self._menu("thread")))
                        >= least
                    ):
                        rated.append((promise, group, example))
        return ((group, example) for _, group, example in sorted(rated, key=lambda it: -it[0]))

    def _take_up(
        self, changes: Changes, group: Unexplained, example: Example, page: Page, is_short: bool, is_partial: bool
    ) -> bool:
        """Act on what a link from a listing has led to. Returns whether that was anything new."""
        context, profile = self.context, self.context.profile
        source = context.boards.get(example.source)
        if page.kind == "thread":
            is_new = (
                is_short
                and not profile.edited
                and is_about(page, example.label)
                and not is_known_thread(profile.patterns, page, example.url)
            )
            listed = context.fetcher.cached(source.url) if source and is_new else None
            groups = (
                [it for it in listed.page.groups if any(link.url == example.url for link in it.links)]
                if listed and listed.page
                else []
            )
            if (
                groups
                and source
                and (
                    not page.breadcrumbs
                    or source.key == ENTRY
                    or any(self.listings.boards.known(it.url) is source for it in page.breadcrumbs)
                )
            ):
                learn_list(profile, groups[0], "thread", is_main=True)
                context.queue(changes, source, Purpose.REPAIR)
            return bool(changes.targets)
        listing = self._listing(page)
        threads, own = self._unknown(listing.threads), [row for row in listing.threads if not row.pinned]
        boards = [row for row in listing.boards if not self.listings.boards.known(row.url)]
        is_board = (
            bool(threads)
            and len(threads) >= (1 if is_partial else 0.5) * len(own)
            and (not is_partial or is_about(page, example.label))
        )
        if (
            is_board
            and not profile.edited
            and example.label
            and example.source in context.boards
            and not is_same_name(name_of(page), letters(source.title or "?") if source else "?")
        ):
            profile.patterns.learn(
                "index",
                [
                    it.url
                    for it in group.examples
                    if is_about(page, it.label)
                    or (len(group.examples) > 1 and it.source == example.source and it.promise >= example.promise)
                ]
                or [example.url],
            )
        if not is_board and any(
            (rule := profile.patterns.rule_for(it.url, "index")) and rule.is_vague for it in boards
        ):
            self._look_further(group, [(row.url, row.title) for row in boards])
        elif is_board or boards:
            title = example.label if example.label and is_about(page, example.label) else page.document.heading
            self.listings.boards.add(changes, example.url, title, example.source if is_board else ENTRY)
        elif threads and not is_partial:
            self.listings.rows.add_mentioned(changes, threads)
        elif not (listing.threads or listing.boards) and example.promise > PROMISING and page.chances["index"] > 0.5:
            top = page.groups[0] if page.groups and not page.groups[0].in_margin else None
            self._look_further(group, [(link.url, link.label) for link in top.links] if top else [])
        return bool(changes.targets)

    def _look_further(self, group: Unexplained, links: list[tuple[str, str]]) -> None:
        """A page may list boards that no exact pattern vouches for. Its first link will show."""
        for url, label in links[:2] if group.place != FURTHER_ON else ():
            if not TAGS.search(url):
                self.context.unexplained.add("boards", FURTHER_ON, Example(url, label[:60], ENTRY, PROMISING))

    def _listing(self, page: Page) -> Listing:
        return read_listing(self.context.profile, page, self.context.extractor)

    def _unknown(self, rows: list[Listed]) -> list[Listed]:
        """The threads that no listing has had."""
        known = self.context.threads([row.key for row in rows])
        return [
            row
            for row in rows
            if row.key not in known
            or (
                known[row.key].listed_round is None
                and known[row.key].problem is not Problem.FORGOTTEN
                and known[row.key].problem is not Problem.DUPLICATE
            )
        ]

    def _menu(self, role: Role) -> set[str]:
        """The addresses that a page of this role links to. On a page of the other role, they are the site's menu."""
        context = self.context
        if role not in self._menus:
            first = context.boards[ENTRY] if role == "index" else context.any_thread()
            result = context.fetcher.cached(first.url) if first and first.state is State.FETCHED else None
            self._menus[role] = {address(it.url) for it in result.page.site_links} if result and result.page else set()
        return self._menus[role]


def _direction(posts: list[Post]) -> int:
    """1 if the dates rise, -1 if they fall, and 0 if they do not tell. The first post may be repeated on each page."""
    dates = [post.date for post in posts[len(posts) > 2 :] if post.date]
    return (dates[-1] > dates[0]) - (dates[-1] < dates[0]) if dates else 0
