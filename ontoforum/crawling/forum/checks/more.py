"""The closing search for more boards, threads and pages, where the accounts are short or nothing vouches for them."""

from __future__ import annotations

from typing import NamedTuple

from ontoforum.coverage.accounts import Account, Accounts, Finding
from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.health import is_about, is_same_name, name_of
from ontoforum.crawling.engine.search import Search
from ontoforum.crawling.forum.listings import ListingReader
from ontoforum.crawling.forum.threads import is_same_thread
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.evidence import Example, Lead, Outcome
from ontoforum.learning.links.leads import DUE, PROMISING, ways_on
from ontoforum.learning.links.listing import read_listing
from ontoforum.learning.links.page_flipping import HOPES, steps_from
from ontoforum.learning.links.samples import THREADS, Sample
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post
from ontoforum.store.content import post_queries
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

SUSPECTS = 4  # boards, and threads, whose last pages are searched
LINKS_A_SUSPECT = 5
TRIES_WHERE_SHORT = 2  # for one group; elsewhere it has one
KEEPS_THE_ID = 1.0  # what a link promises that has no more to show than its board's or thread's own id
IN_EVERY_MENU = 1.5  # what a link's promise loses if threads have it too
LIKE_A_FAILURE = 2.0  # and if a link of its sort has been tried in vain
NO_GAP = (Problem.NO_LISTING, Problem.NO_BOARD, Problem.DUPLICATE)


class Suspect(NamedTuple):
    """The last known page of a board or thread that may have more."""

    last: Target
    page: Page
    is_short: bool


class More:
    """Follows the table's leads, the pagers first, until one brings something that the crawl lacks."""

    def __init__(
        self, run: Run, targets: Targets, fetcher: LearningFetcher, model: Model, listings: ListingReader, requests: int
    ) -> None:
        self._run, self._targets, self._fetcher, self._model = run, targets, fetcher, model
        self.listings = listings
        self._search = Search(self._fetcher, self._model.learner, requests)
        self._pages_at_last_pass = -1
        self._menus: dict[Role, set[str]] = {}
        self._changes = self._run.changes()
        self._doubts = _Doubts(Accounts([], []))
        self._suspects: dict[Example, Suspect] = {}
        self._unsettled: list[Sample] = []  # they may yet prove to be listings

    def search(self) -> Steps[bool]:
        """Returns whether something was learned, and pages were queued to profit from it."""
        search = self._search
        if self._pages_at_last_pass == self._run.pages_read:
            return False
        self._pages_at_last_pass, self._changes = self._run.pages_read, self._run.changes()
        self._doubts, self._suspects = _Doubts(self._run.accounts()), {}
        self.listings.read_again(self._changes)
        if not self._changes.targets:
            yield from self._offer_pagers("index")
            yield from self._offer_pagers("thread")
            search.requests = 0
            yield from search.run(self._worth, self._take, self._run.round_started)
            self._run.count("probes", search.requests)
            while self._unsettled:
                sample = self._unsettled.pop()
                self._model.learner.record(sample.lead, sample.outcome or Outcome.OTHER)
            self.listings.read_again(self._changes)  # a later page may have shown an earlier one to be a board
        self._model.learner.table.untried = len(search.untried)
        self._model.add_links(self._changes)
        yield self._changes
        return bool(self._changes.targets)

    def _offer_pagers(self, role: Role) -> Steps[None]:
        """Enter the links that might turn a suspect's last page."""
        for place, account in enumerate(self._doubts.suspects[role][:SUSPECTS]):
            pages, is_short = self._pages(role, account), account.finding is Finding.SHORT
            last = pages[-1]
            page = (self._fetcher.cached(last.url) or (yield from self._fetcher.get(last.url))).page
            # Until some pager has worked, a full page may have one that looks like none.
            least = 0 if is_short and not place else PROMISING if self._run.patterns.flips[role] else KEEPS_THE_ID
            elsewhere = self._menu("index" if role == "thread" else "thread") | {address(it.url) for it in pages}
            ways = ways_on(self._model.flipper, page, last.owner, role, last.title, elsewhere) if page else []
            for promise, link in ways[:LINKS_A_SUSPECT]:
                if page and promise >= least:
                    example = Example(link.url, "", last.key, round(promise + 10 * (SUSPECTS - place), 2))
                    regex = self._run.patterns.flip_rule(link.url, last.owner, role).regex
                    self._model.learner.table.add(HOPES[role], regex, link.signature, [example])
                    self._suspects[example] = Suspect(last, page, is_short)

    def _worth(self, lead: Lead) -> float | None:
        (group, link) = lead
        suspect = self._suspects.get(link)
        is_short = suspect.is_short if suspect else link.source in self._doubts.short
        # Where a board was only mentioned, no list takes in the next one that is.
        has_had_board = group.hope == "boards" and group.role == "index" and not group.is_list
        if self._changes.targets or not (has_had_board or group.is_open(TRIES_WHERE_SHORT if is_short else 1)):
            return None
        if suspect:
            return link.promise + 100 * (suspect.last.kind == "index")
        is_settled = group.role and not has_had_board
        if group.hope != "boards" or is_settled or link.promise + is_short < self._doubts.least_promise:
            return None
        promise = link.promise + is_short - LIKE_A_FAILURE * self._model.learner.table.is_like_a_failure(lead)
        promise -= IN_EVERY_MENU * (address(link.url) in self._menu("thread"))
        patterns = self._run.patterns
        is_held = patterns.rule_for(link.url, "thread") and self._known([patterns.key(link.url, "thread")])
        is_wanted = (link.source == ENTRY or self._targets.scope.covers(link.source)) and not (
            is_held or self.listings.boards.known(link.url) or self._targets.scope.excludes(link.label, link.url)
        )
        return promise if is_wanted and promise >= self._doubts.least_promise else None

    def _take(self, lead: Lead, page: Page) -> Outcome:
        suspect = self._suspects.get(lead.link)
        if suspect is None:
            return self._take_board(lead, page)
        last, role = suspect.last, suspect.last.kind
        leads_on = (self._continues_board if role == "index" else self._continues_thread)(last, suspect.page, page)
        self._model.flipper.note(lead.link.url, last.owner, role, leads_on, lead.group.place)
        for account in self._doubts.may_go_on[role] if leads_on else ():
            self._targets.queue(self._changes, self._pages(role, account)[-1], Purpose.REPAIR)
        return Outcome.WANTED if leads_on else Outcome.OTHER

    def _take_board(self, lead: Lead, page: Page) -> Outcome:
        """Enter a page, and settle what it and the earlier ones have turned out to be."""
        learner = self._model.learner
        self.listings.show_threads()
        origin = self._fetcher.page_of(self._targets.boards.get(lead.link.source))
        learner.note(lead, page, origin)
        self._unsettled.append(taken := learner.samples.kept[-1])
        for sample in [it for it in self._unsettled if it.outcome not in (Outcome.OTHER, Outcome.EMPTY)]:
            self._unsettled.remove(sample)
            outcome = self._of_thread(sample) if sample.outcome in THREADS else self._of_listing(sample)
            if learner.record(sample.lead, outcome) in (Outcome.LISTING, *THREADS) and not sample.lead.group.via:
                self.listings.read_again(self._changes)
        learner.offer_lists_below(lead.link.source)
        return taken.outcome or Outcome.OTHER

    def _of_thread(self, sample: Sample) -> Outcome:
        """Threads of a new form need a board that lacks some. A link that every page has leads to none."""
        group, link = sample.lead
        is_due = link.promise >= DUE or link.source in self._doubts.short | self._doubts.empty
        if not is_due or (link.source != ENTRY and address(link.url) in self._menu("index")):
            return Outcome.COPY
        group.main_on.add(link.source)
        return sample.outcome or Outcome.COPY

    def _of_listing(self, sample: Sample) -> Outcome:
        """A listing is a board if it has threads that no other has, and is wanted too if it has unknown boards."""
        link, page, changes = sample.lead.link, sample.sketch.page, self._changes
        listing, rows = read_listing(self._run.profile, page, self._model.extractor), self.listings.rows
        known = self._known([row.key for row in listing.threads])
        threads = [row for row in listing.threads if row.key not in known and not rows.is_reply(row)]
        boards = [row for row in listing.boards if not self.listings.boards.known(row.url)]
        is_named = bool(link.label) and is_about(page, link.label)
        is_itself = bool(threads) and sample.origin is not None and self._is_itself(link, sample.origin.page, page)
        title = link.label if is_named else page.document.heading
        if sample.outcome is Outcome.LISTING and not is_itself:
            # While some boards are unread, a thread that no listing had is no news.
            least = sum(not row.pinned for row in listing.threads) * (1 if self._doubts.is_partial else 0.5)
            is_board = len(threads) >= max(least, 1) and (is_named or not self._doubts.is_partial)
            if is_board or not (listing.threads or listing.boards) or (is_named and self._has_unknown_rows(sample)):
                self.listings.boards.add(changes, link.url, title, link.source)
                return Outcome.LISTING
            if any(it.threads or self._run.patterns.id_in(it.url, "index") for it in boards):
                self.listings.boards.add(changes, link.url, title, ENTRY)
                return Outcome.WANTED
        rows.add_mentioned(changes, [] if self._doubts.is_partial else threads)
        return Outcome.COPY

    def _has_unknown_rows(self, sample: Sample) -> bool:
        """Whether a listing's own rows stand where threads do, with URLs that no regex explains. It is then no copy."""
        profile, (rows, _) = self._run.profile, self._model.learner.samples.own_content(sample)
        links = rows.links if rows and rows.place in profile.places["thread"] else ()
        return any(not profile.patterns.role_of(link.url) for link in links)

    def _is_itself(self, link: Example, first: Page, page: Page) -> bool:
        """Whether a listing is the very board that links to it. If it is its next page, that is learned."""
        board = self._targets.boards[link.source]
        if not (is_same_name(name_of(first), name_of(page)) and is_about(page, board.title)):
            return False
        if not self._model.flipper.belongs(link.url, board.url, first, "index"):  # all windows may have one title
            return False
        found = next((it for it in first.site_links if it.url == link.url), None)
        # Beside a pager that works, it is a sort order.
        has_pager = self._targets.find(kind="index", key=board.key, page=2, state=State.FETCHED)
        if found and not has_pager and steps_from(first.url, link.url) and self._continues_board(board, first, page):
            self._model.flipper.note(link.url, board.url, "index", True, found.signature)
            self._targets.queue(self._changes, board, Purpose.REPAIR)
        return True

    def _continues_board(self, board: Target, last: Page, page: Page) -> bool:
        """Whether a page has the board's name, and mostly threads that the board has not listed."""
        has_same_heading = letters(last.document.heading) == letters(page.document.heading)
        if not (is_same_name(name_of(last), name_of(page)) or (has_same_heading and is_about(page, board.title))):
            return False
        rows = [it for it in read_listing(self._run.profile, page, self._model.extractor).threads if not it.pinned]
        before = {it.key for it in read_listing(self._run.profile, last, self._model.extractor).threads}
        if (steps_from(last.url, page.url) or 0) > 0:  # it may well show threads that were met elsewhere
            return any(row.key not in before for row in rows)
        known = self._targets.threads([row.key for row in rows]).values()  # it may be a sort order
        listed = before | {it.key for it in known if it.listed_round is not None and it.board == board.key}
        return sum(row.key not in listed for row in rows) > 0.5 * len(rows)

    def _continues_thread(self, thread: Target, last: Page, page: Page) -> bool:
        if not is_same_thread(self._run.patterns, self._targets, thread, page, name_of(last)):
            return False
        before, after = (self._model.extractor.read(it, self._model.extractor.locate(it)) for it in (last, page))
        with self._run.store.reading() as connection:
            held = {text[:80] for text in post_queries.texts_of(connection, self._run.thread_id(thread))}
            held |= {post.text[:80] for post in before}
            first = next((post for post in after if post.text[:80] not in held), None)
            if first is None or post_queries.thread_opened_by(
                connection, self._run.forum_id, first.author, first.text, first.date, thread.title
            ):
                return False
        # The same thread in the opposite order shows other posts too.
        return _direction(before) * _direction(after) >= 0

    def _known(self, keys: list[str]) -> set[str]:
        """Those of the threads that some listing has had, or that are settled without one."""
        threads, settled = self._targets.threads(keys).values(), (Problem.FORGOTTEN, Problem.DUPLICATE)
        return {it.key for it in threads if it.listed_round is not None or it.problem in settled}

    def _menu(self, role: Role) -> set[str]:
        """The addresses that a page of this role links to. On a page of the other role, they are the site's menu."""
        if role not in self._menus:
            page = self._fetcher.page_of(self._targets.boards[ENTRY] if role == "index" else self._targets.any_thread())
            self._menus[role] = {address(it.url) for it in page.site_links} if page else set()
        return self._menus[role]

    def _pages(self, role: Role, account: Account) -> list[Target]:
        return [it for it in self._targets.pages_of(role, account.holding.key) if it.page <= account.holding.pages]


class _Doubts:
    """What the accounts leave open. Boards are given by their keys."""

    def __init__(self, accounts: Accounts) -> None:
        boards = accounts.boards
        self.short = {it.holding.key for it in boards if it.lacking or it.posts_lacking}
        self.short |= set() if any(it.holding.held for it in boards) else {ENTRY}
        parents = {it.holding.board for it in boards}
        self.empty = {it.holding.key for it in boards if not (it.holding.held or it.source)} - parents
        has_unlisted = any(it.holding.is_unlisted for it in accounts.threads)
        self.least_promise = PROMISING - 0.5 * (has_unlisted or any(it.finding is Finding.UNCOUNTED for it in boards))
        self.is_partial = any(
            it.holding.standing is not Standing.READ and it.holding.problem not in NO_GAP for it in boards
        )
        # The pager that a suspect gives away is looked for on all of these, whatever their counts say.
        self.may_go_on = {"index": _may_go_on(boards), "thread": _may_go_on(accounts.threads)}
        self.suspects = {role: _suspects(some) for role, some in self.may_go_on.items()}


def _may_go_on(accounts: list[Account]) -> list[Account]:
    read = [it for it in accounts if it.holding.standing is Standing.READ and it.holding.held]
    return [it for it in read if it.lacking or it.is_nearly_full]


def _suspects(accounts: list[Account]) -> list[Account]:
    """Those that may have further pages, the likeliest first."""
    suspects = [it for it in accounts if it.lacking or (it.is_full and not it.source)]
    return sorted(suspects, key=lambda it: (not it.is_full, -it.lacking, -(it.holding.shown or 0)))


def _direction(posts: list[Post]) -> int:
    """1 if the dates rise, -1 if they fall, and 0 if they do not tell. The first post may be repeated on each page."""
    dates = [post.date for post in posts[len(posts) > 2 :] if post.date]
    return (dates[-1] > dates[0]) - (dates[-1] < dates[0]) if dates else 0
