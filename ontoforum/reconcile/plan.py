"""What a crawl must reread once its frontier is empty, and why. It follows from the store, so a kill loses none."""

from __future__ import annotations

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ontoforum.reconcile import findings, listings
from ontoforum.reconcile.facts import Board, Forum, Inquiry, Kind, Thread
from ontoforum.urls.states import Purpose
from ontoforum.urls.targets import ENTRY, LONGEST_WAIT

PATIENCE = 3  # tries, after which a change that nothing explains is taken for the forum's own mistake
OVERDUE = 8  # rounds, after which other open matters no longer hold up a deletion
SPARE = 4  # pages a run for old findings, and as many more for each that is resolved
SEARCH = 60  # pages a run for boards and threads that have no count to show a change
PAGES_A_BOARD = 64  # that a run reads on for the sake of a count
READINGS_A_RUN = 4  # of one thread
# A stale page would have shown the same, so the next round reads such a thread once more.
SEAM, DROPPED = "deleted where two pages meet", "left its listing"


class Request(NamedTuple):
    """That a board or thread is to be read from a page on."""

    kind: Kind
    key: str
    page: int
    purpose: Purpose


@dataclass(slots=True)
class Budget:
    """What a run may still spend. It only bounds the cost: what it puts off stays due."""

    spare: int = SPARE
    search: int = SEARCH
    asked: Counter[tuple[Kind, str]] = field(default_factory=Counter)  # readings of a thread, or pages of a board


@dataclass(slots=True)
class Plan:
    """What is to be done next."""

    budget: Budget
    requests: list[Request] = field(default_factory=list)
    inquiries: list[Inquiry] = field(default_factory=list)  # all that are open
    unlisted: list[Thread] = field(default_factory=list)  # that their boards no longer list
    unlisted_boards: list[Board] = field(default_factory=list)  # that their parents no longer list
    deletions: list[Thread] = field(default_factory=list)  # whose missing posts are proved to be gone
    needs_look: bool = False  # posts are absent, and the entry may tell where they went


def plan(forum: Forum, budget: Budget) -> Plan:
    return _Planner(forum, deepcopy(budget)).plan()


def is_unexplained(inquiry: Inquiry) -> bool:
    """Whether the forum has changed in a way that may hide a post."""
    return inquiry.is_change and inquiry.tries < PATIENCE


class _Planner:
    def __init__(self, forum: Forum, budget: Budget) -> None:
        self.forum = forum
        self.result = Plan(budget)
        self.budget = budget
        self.old = {(it.kind, it.key): it for it in forum.inquiries}
        self.rows = findings.Rows.of(forum.threads)
        self.offset = self.rows.offset
        self.own = listings.by_board(forum.threads)
        self.balances = listings.balances(forum.boards, forum.threads, self.offset)
        pages = ((board, page) for board in forum.boards for page in listings.last_reading(board))
        self.listed = {key: (board, page.page) for board, page in pages for key in page.entries}
        self.requested: set[tuple[Kind, str]] = set()
        self.waiting: list[tuple[Inquiry, Request, int]] = []  # old findings that are due, each with its cost
        self.absent: list[tuple[Thread, Inquiry]] = []

    def plan(self) -> Plan:
        forum, result = self.forum, self.result
        self._drop_boards()
        self._drop_threads()
        unclaimed = {post for it in forum.threads for post in it.discrepancies.missing}
        for thread in forum.threads:
            self._weigh_thread(thread, unclaimed)
        # A board's counts say little while its threads are in doubt.
        is_settled = not (result.requests or result.unlisted)
        for board in forum.boards:
            if board.lost_page and board.is_reread:
                request = Request("index", board.key, board.lost_page - 1, Purpose.RECOUNT)
                self._weigh_lost_page(request, board.lost_page, read_at="")
            elif is_settled and board.is_read:
                self._weigh_board(board)
            elif not board.is_gone and (old := self.old.get(("index", board.key))):
                result.inquiries.append(old)
        self._take_up_old_findings()
        if not (result.requests or result.unlisted):
            self._prove_deletions()
        return result

    def _drop_boards(self) -> None:
        """A board that has lost its row was deleted, merged or hidden, and its address tells which."""
        forum = self.forum
        for board in () if forum.is_partly_hidden else listings.dropped_boards(forum):
            self.result.unlisted_boards.append(board)
            if not board.is_gone and board.read_at < forum.round_started:
                self._request(Request("index", board.key, 1, Purpose.RECOUNT))

    def _drop_threads(self) -> None:
        """A thread that has left its listing was deleted, merged or moved, and its address tells which."""
        threads, round_now = {it.key: it for it in self.forum.threads}, self.forum.round
        for board in self.forum.boards:
            balance, old = self.balances[board.key], self.old.get(("index", board.key))
            is_new = board.is_reread and not (old and old.finding == findings.of_board(balance))
            for thread in listings.dropped(board, threads, self.own[board.key]):
                if thread.key in self.listed:
                    # One that a parent or a list of recent threads has may never have been in this board's listing.
                    other, page = self.listed[thread.key]
                    has_moved = other.parent == board.parent if balance.threads is None else balance.threads < 0
                    if not (board.is_gone or (is_new and has_moved)):
                        continue
                    if thread.held and not self.budget.asked["thread", thread.key]:
                        self._request(Request("index", other.key, page, Purpose.REPAIR))  # its row there counts now
                self.result.unlisted.append(thread)
                if thread.is_read or thread.held:
                    self._request(Request("thread", thread.key, 1, Purpose.RECOUNT))
                    self.old.setdefault(("thread", thread.key), Inquiry("thread", thread.key, DROPPED, round_now))

    def _weigh_thread(self, thread: Thread, unclaimed: set[str]) -> None:
        forum, found, old = self.forum, thread.discrepancies, self.old.get(("thread", thread.key))
        if thread.lost_page:
            request = Request("thread", thread.key, findings.first_page_to_read(thread.lost_page - 1), Purpose.RECOUNT)
            self._weigh_lost_page(request, thread.lost_page, thread.read_at)
            return
        if not (thread.is_read or thread.is_gone):
            self.result.inquiries += [old] if old else []
            return
        if not (found or old or thread.is_gone) and thread.listed in (None, thread.held + (self.offset or 0)):
            return
        is_listed = thread.key in self.listed
        finding = findings.of_thread(thread, self.rows, is_listed, unclaimed)
        if not finding.text:
            is_open = old is not None and (old.finding == SEAM or (old.finding == DROPPED and not is_listed))
            if old and is_open and old.round == forum.round:
                self.result.inquiries.append(old)
            elif is_open:
                self._request(Request("thread", thread.key, 1, Purpose.RECOUNT))
            if thread.is_gone and not (thread.held or is_listed):
                self.result.deletions.append(thread)
            return
        request = self._reading_of(thread, old)
        is_only_absent = found.are_absent and not (finding.is_pressing or finding.speaks_for_missing)
        if old and old.finding == finding.text:
            inquiry = old
        else:
            is_change = finding.is_pressing or (thread.is_reread and not is_only_absent)
            inquiry = Inquiry("thread", thread.key, finding.text, forum.round, is_change=is_change)
            was_pursued = self.budget.asked["thread", thread.key] > 0
            if finding.is_pressing or (is_change and not was_pursued):
                self._request(request)
            inquiry = replace(inquiry, tries=int(is_change))
        if found.are_absent and not finding.is_pressing and not (thread.is_gone and is_listed):
            self.absent.append((thread, inquiry))
        is_due = self._is_due(inquiry, thread.read_at) or (bool(found.strays) and not inquiry.tries)
        if is_due and not is_only_absent:
            self.waiting.append((inquiry, request, thread.pages + 1 - request.page))
        else:
            self.result.inquiries.append(inquiry)

    def _weigh_lost_page(self, request: Request, lost_page: int, read_at: str) -> None:
        """The pager that promised it may be out of date, as after a deletion, so what precedes it is read again."""
        text, old = f"page {lost_page} lost", self.old.get((request.kind, request.key))
        inquiry = old if old and old.finding == text else Inquiry(request.kind, request.key, text, self.forum.round)
        if self._is_due(inquiry, read_at):
            self.waiting.append((inquiry, request, lost_page - request.page))
        else:
            self.result.inquiries.append(inquiry)

    def _reading_of(self, thread: Thread, old: Inquiry | None = None) -> Request:
        found = thread.discrepancies
        doubted = min(filter(None, (found.first_page, found.shifted_at)), default=0)
        page = 1 if thread.is_gone else findings.first_page_to_read(thread.pages, doubted)
        # With neither a count nor a time in its row, only the page itself can show that it is no longer stale.
        is_blind = thread.listed is None and "T" not in (thread.latest or "")
        expects_news = found.lacks_news and is_blind and (old.tries if old else 0) < PATIENCE - 1
        return Request("thread", thread.key, page, Purpose.UPDATE if expects_news else Purpose.RECOUNT)

    def _weigh_board(self, board: Board) -> None:
        forum, old, balance = self.forum, self.old.get(("index", board.key)), self.balances[board.key]
        if old and old.round == forum.round and old.row not in ("", board.row):
            # It moved while it was paged, and what has gone since may hide in the counts what slipped past.
            self._request(Request("index", board.key, 1, Purpose.RECOUNT))
            self._search([it for it in self.own[board.key] if it.pages > 1])
            return
        if not (text := findings.of_board(balance)):
            return
        pages = listings.last_reading(board)
        is_whole = bool(pages) and pages[-1].is_last
        if old and old.finding == text:
            inquiry = old
        else:
            is_change = board.is_reread or (bool(pages) and not is_whole)
            inquiry = Inquiry("index", board.key, text, forum.round, is_change=is_change, page=int(is_change))
        if is_whole and (inquiry is not old or inquiry.page or inquiry.round < forum.round):
            self._end_search(board, inquiry)
        elif inquiry.page and not is_whole:
            self._read_on(inquiry, max(inquiry.page, pages[-1].page + 1 if pages else 1))
        elif self._is_due(inquiry, "" if inquiry.tries else board.read_at):
            request = Request("index", board.key, pages[-1].page + 1 if pages else 1, Purpose.BALANCE)
            self.waiting.append((inquiry, request, board.pages))
        else:
            self.result.inquiries.append(inquiry)

    def _read_on(self, inquiry: Inquiry, page: int) -> None:
        """Each request reads on to a power of two, and so doubles the depth."""
        if self.budget.asked["index", inquiry.key] < PAGES_A_BOARD:
            self._request(Request("index", inquiry.key, page, Purpose.BALANCE))
        self.result.inquiries.append(replace(inquiry, page=page))

    def _end_search(self, board: Board, inquiry: Inquiry) -> None:
        """The listing has not explained the count. Threads that have no counts of their own still may."""
        balance = self.balances[board.key]
        if balance.posts and is_unexplained(inquiry):
            self._search(self.own[board.key])
        is_paged = board.pages > 1 or any(it.pages > 1 and it.listed is None for it in self.own[board.key])
        is_short = (balance.threads or 0) > 0 or (balance.posts or 0) > 0
        self.result.inquiries.append(
            replace(
                inquiry,
                round=self.forum.round,
                tries=inquiry.tries + (inquiry.is_change or inquiry.round < self.forum.round or inquiry.page > 0),
                is_change=inquiry.is_change and board.pages <= findings.FEWEST_PAGES,
                page=0,
                row=board.row if is_paged and is_short else "",
            )
        )

    def _search(self, threads: list[Thread]) -> None:
        """Read again those of the threads whose rows would not show a change, the latest first."""
        blind = [it for it in threads if it.is_read and (it.listed is None or self.offset is None)]
        for thread in sorted(blind, key=lambda it: it.latest or "", reverse=True):
            if thread.pages <= self.budget.search and not self.budget.asked["thread", thread.key]:
                self.budget.search -= thread.pages
                self._request(Request("thread", thread.key, 1, Purpose.RECOUNT))

    def _is_due(self, inquiry: Inquiry, read_at: str) -> bool:
        """The waits between tries double. The same request in the same round would only bring the same page."""
        if not inquiry.tries:
            return read_at < self.forum.round_started
        return inquiry.round + min(1 << max(inquiry.tries - 2, 0), LONGEST_WAIT) <= self.forum.round

    def _take_up_old_findings(self) -> None:
        """Those that are unexplained are pursued at any cost, and the others as far as the budget goes."""
        forum, budget = self.forum, self.budget
        still_open = {(it.kind, it.key) for it in (*self.result.inquiries, *(it for it, *_ in self.waiting))}
        budget.spare += SPARE * sum(it in budget.asked and it not in still_open for it in self.old)
        for inquiry, request, cost in sorted(self.waiting, key=lambda it: (it[0].tries, it[2], it[0].round)):
            # A long one saves up for its turn.
            if is_unexplained(inquiry) or cost <= budget.spare * max(forum.round - inquiry.round, 1):
                budget.spare -= 0 if is_unexplained(inquiry) else cost
                self._request(request)
                is_search = request.purpose is Purpose.BALANCE
                tries = inquiry.tries + (not is_search)  # a search counts once it has reached the board's end
                inquiry = replace(inquiry, round=forum.round, tries=tries, page=request.page * is_search, row="")
            self.result.inquiries.append(inquiry)

    def _prove_deletions(self) -> None:
        """Absent posts are gone once no place is left to which they could have moved."""
        forum, result = self.forum, self.result
        is_held_up = forum.has_failures or any(map(is_unexplained, result.inquiries))
        absent = [it for it, inquiry in self.absent if not is_held_up or forum.round - inquiry.round >= OVERDUE]
        for thread in absent:
            if thread.read_at < forum.run_started:  # that may have been a bad day
                self._request(self._reading_of(thread))
        if result.requests or not absent:
            return
        since = max(it.discrepancies.lacked_since for it in absent)
        if any(board.key == ENTRY and board.read_at < since for board in forum.boards):
            result.needs_look = True
            return
        self._search_blind_boards({it.board for it in absent}, since)
        if not result.requests:
            result.deletions += [it for it in absent if it.read_at >= forum.run_started]

    def _search_blind_boards(self, nearest: set[str | None], since: str) -> None:
        """Where no count of posts would show that some have arrived, only reading does."""
        blind = [it for it in self.forum.boards if it.is_read and self.balances[it.key].posts is None]
        blind = sorted((it for it in blind if self.own[it.key]), key=lambda it: it.key not in nearest)
        for board in blind:
            pages = listings.last_reading(board)
            is_seen = bool(pages) and pages[0].page == 1 and pages[-1].is_last and pages[0].time > since
            if not is_seen and board.pages <= self.budget.search:
                self.budget.search -= board.pages
                self._request(Request("index", board.key, 1, Purpose.RECOUNT))
        for board in () if self.result.requests else blind:
            self._search([it for it in self.own[board.key] if it.read_at < since])

    def _request(self, request: Request) -> None:
        owner = (request.kind, request.key)
        if owner not in self.requested and (request.kind == "index" or self.budget.asked[owner] < READINGS_A_RUN):
            self.requested.add(owner)
            self.budget.asked[owner] += max(request.page - 1, 1) if request.purpose is Purpose.BALANCE else 1
            self.result.requests.append(request)
