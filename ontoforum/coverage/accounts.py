"""Holding each board and thread against the forum's own counts, last pages and post numbers."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ontoforum.coverage.counts import Meaning, Sample, learn_meanings, shortfall
from ontoforum.coverage.holdings import Holding, Standing
from ontoforum.coverage.tree import Node, tree_of
from ontoforum.urls.targets import ENTRY, SHARED_WITH

WITH_SUB_BOARDS = " with sub-boards"
THREAD_LABELS = {"posts": ("posts", "replies"), "replies": ("replies", "posts")}
BOARD_THREAD_LABELS = {"threads": ("threads", "threads" + WITH_SUB_BOARDS)}
BOARD_POST_LABELS = {
    name: tuple(f"{it} in all{more}" for it in counted for more in ("", WITH_SUB_BOARDS))
    for name, counted in THREAD_LABELS.items()
}
NEARLY_FULL = 0.75  # of the longest page, where no page is known to be followed by another
FALSE_PAGERS = 0.2  # the share of short pages that may offer a further one, before such offers are disbelieved


class Finding(StrEnum):
    """What the forum's counts say of one board or thread."""

    AGREES = "agrees"
    UNCOUNTED = "unwitnessed"
    DISPUTED = "disputed"  # a count is higher, but the pages show no sign of more
    SHORT = "short"
    UNREAD = "unread"  # its standing says why


@dataclass(slots=True, eq=False)
class Account:
    """One board or thread, with what is listed of it beside what is held."""

    holding: Holding
    is_full: bool  # its last page is, so another may follow
    is_nearly_full: bool = False  # as a first page is, where later ones repeat the opening post
    finding: Finding = Finding.UNREAD
    lacking: int = 0  # threads of a board, or posts of a thread
    source: str = ""  # the count that says so
    posts: int = 0  # held in a board
    posts_lacking: int = 0  # in a board, by its own count

    @property
    def state(self) -> Finding | Standing:
        """Its finding, or why it has none."""
        return self.holding.standing if self.finding is Finding.UNREAD else self.finding


@dataclass(slots=True)
class Accounts:
    """Those of a whole forum, with what its numbers were found to mean."""

    boards: list[Account]
    threads: list[Account]
    meanings: dict[str, list[Meaning]] = field(default_factory=dict)  # by what the rows are of


def reconcile(boards: Sequence[Holding], threads: Sequence[Holding]) -> Accounts:
    """The threads come with their posts counted. The boards' threads are counted here."""
    accounts = Accounts(_opened(boards, has_pinned=True), _opened(threads))
    thread_meanings = _reconcile_threads(accounts.threads)
    accounts.meanings = {"threads": thread_meanings, "boards": _reconcile_boards(accounts)}
    return accounts


def _opened(holdings: Sequence[Holding], has_pinned: bool = False) -> list[Account]:
    """Pinned threads make a board's first page longer than the others, so it gives only a rough idea of a full one."""
    sizes = [it.page_size for it in holdings if it.page_size and not (has_pinned and it.pages < 3)]
    longest = max((it.page_size or it.shown or 0 for it in holdings), default=0)
    full = min(statistics.multimode(sizes)) if sizes else NEARLY_FULL * longest

    def reaches(holding: Holding, size: float) -> bool:
        return not holding.is_ended and (holding.shown is None or 0 < holding.shown >= size)

    return [Account(it, reaches(it, full), reaches(it, full - (it.pages == 1))) for it in holdings]


def _reconcile_threads(accounts: Sequence[Account]) -> list[Meaning]:
    read = [it for it in accounts if it.holding.standing is Standing.READ]
    meanings = learn_meanings([_thread_sample(it) for it in read], THREAD_LABELS)
    numbered = [it.holding for it in read if it.holding.last_number]
    # Only where replies are numbered too: a lone post is number 1 in any scheme.
    has_numbers = sum(it.last_number == it.held > 1 for it in numbered) > 0.6 * sum(it.held > 1 for it in numbered)
    is_counted = any(meaning.is_trusted and meaning.agreeing for meaning in meanings)
    believes_pagers = _believes_pagers(read)
    for account in accounts:
        holding = account.holding
        lacking = shortfall(meanings, _thread_sample(account))
        if holding.standing is not Standing.READ:
            account.lacking = max(lacking or 0, 1) * (holding.standing is not Standing.NONE)
            continue
        gaps = (holding.last_number or 0) - holding.held if has_numbers and holding.last_number else None
        may_go_on = account.is_nearly_full or (holding.last_page or 0) > holding.pages
        if lacking and gaps == 0 and holding.held > 1 and not may_go_on:
            lacking = 0  # replies are read, and are numbered without a gap, so it is the count that is out of date
        elif lacking is None and gaps is not None and (gaps > 0 or not account.is_full):
            lacking = max(gaps, 0)
        _settle(account, lacking, believes_pagers, is_short_enough=is_counted)
    return meanings


def _thread_sample(account: Account) -> Sample:
    held = account.holding.held
    return Sample(account.holding.counts, {"posts": held, "replies": held - 1}, 0, account.is_full)


def _reconcile_boards(accounts: Accounts) -> list[Meaning]:
    threads_in: defaultdict[str | None, list[Account]] = defaultdict(list)
    for thread in accounts.threads:
        threads_in[thread.holding.board].append(thread)
    for board in accounts.boards:
        own = threads_in[board.holding.key]
        # A "moved" stub is counted where it stands, and a thread that is gone is not.
        board.holding.held = sum(it.holding.standing is not Standing.NONE or it.holding.is_stub for it in own)
        board.posts = sum(it.holding.held for it in own)
    read = [it for it in accounts.boards if it.holding.standing is Standing.READ]
    by_key = {it.holding.key: it for it in accounts.boards}
    nodes = {it.holding.key: it for it in tree_of([it.holding for it in accounts.boards]).family()}
    families = {board: _family(nodes[board.holding.key], by_key) for board in read}
    samples = {board: _board_sample(family, threads_in) for board, family in families.items()}
    # Where a board or thread below it is unread, a count that takes that in proves nothing either way.
    is_listed = {
        board for board in read if all(it.holding.standing in (Standing.READ, Standing.NONE) for it in families[board])
    }
    unread = {it.holding.board for it in accounts.threads if it.lacking}
    is_held = {board for board in is_listed if not any(it.holding.key in unread for it in families[board])}
    of_threads = learn_meanings([samples[board] for board in is_listed], BOARD_THREAD_LABELS)
    of_posts = learn_meanings([samples[board] for board in is_held], BOARD_POST_LABELS)
    is_counted = any(meaning.is_trusted and meaning.agreeing for meaning in of_threads)
    believes_pagers = _believes_pagers(read)
    beyond = dict(pair for node in nodes.values() if node.is_category for pair in _beyond_total(node, by_key))
    for board in read:
        lacking = 0 if beyond.get(board) == 0 else shortfall(of_threads, samples[board])
        posts_lacking = shortfall(of_posts, samples[board]) if board in is_held else None
        is_own_count = all(it.counted == "threads" for it in of_threads[:1])
        if board not in is_listed and lacking and not (board.is_full and is_own_count):
            lacking = None
        counts, found = samples[board].counts, samples[board].found["threads" + WITH_SUB_BOARDS]
        if not lacking and board.is_full and board.holding.held < counts.get("threads", [0])[-1] < found:
            lacking = None  # the count fits neither its own threads nor those with its sub-boards'
        if lacking and posts_lacking == 0 and not board.is_full:
            lacking = 0  # with every post there, it is the count of threads that is out of date
        # Where no board is counted, nothing would show that a thread slipped between two pages as they were read.
        _settle(board, posts_lacking if lacking is None and not posts_lacking else lacking, believes_pagers, is_counted)
        own = threads_in[board.holding.key]
        if board.finding is Finding.UNCOUNTED and not any(it.holding.standing is not Standing.NONE for it in own):
            board.finding = Finding.AGREES
        # Counts that are often off prove no shortfall. Still, a board is not proved whole against its own.
        is_short = counts.get("threads", [0])[0] > found or (not found and any(low for low, _ in counts.values()))
        is_short |= beyond.get(board, 0) > 0
        # Its page led to threads, and none came of them: without a count, nothing says that it is empty.
        is_short |= is_counted and bool(own) and not (board.holding.counts or found)
        # A listing that has lacked one of its board's threads may lack another.
        is_unlisted = board.holding.key != ENTRY and any(it.holding.is_unlisted and it.holding.held for it in own)
        if lacking is None and board in is_listed and (is_short or is_unlisted):
            board.finding = Finding.UNCOUNTED if board.finding is Finding.AGREES else board.finding
        _weigh_posts(board, own, posts_lacking)
    return of_threads + of_posts


def _weigh_posts(board: Account, threads: Sequence[Account], lacking: int | None) -> None:
    """A board's count of posts speaks for the threads that have no count of their own."""
    uncounted = [thread for thread in threads if thread.finding is Finding.UNCOUNTED]
    board.posts_lacking = lacking or 0
    if lacking == 0:
        for thread in (it for it in uncounted if not it.holding.is_unlisted):
            thread.finding, thread.source = Finding.AGREES, "its board's count"
    elif lacking and board.finding in (Finding.AGREES, Finding.UNCOUNTED):
        may_go_on = any(it.is_full for it in uncounted) or (board.is_full and bool(uncounted or not board.source))
        board.finding, board.source = Finding.SHORT if may_go_on else Finding.DISPUTED, "its count of posts"


def _family(node: Node, boards: dict[str, Account]) -> list[Account]:
    return [boards[it.holding.key] for it in node.family() if not it.is_category]


def _beyond_total(category: Node, boards: dict[str, Account]) -> list[tuple[Account, int]]:
    """Once all of a category's boards are read, each with how many more threads it counts than they have together."""
    family, total = _family(category, boards), category.holding.counts.get("threads")
    if not total or any(it.holding.standing not in (Standing.READ, Standing.NONE) for it in family):
        return []
    return [(boards[it.holding.key], total[0] - sum(it.holding.held for it in family)) for it in category.children]


def _board_sample(family: Sequence[Account], threads_in: dict[str | None, list[Account]]) -> Sample:
    found: Counter[str] = Counter()
    for board in family:
        opened = sum(it.holding.held > 0 for it in threads_in.get(board.holding.key, ()))
        own = {"threads": board.holding.held, "posts in all": board.posts, "replies in all": board.posts - opened}
        for name, number in own.items():
            found[name + WITH_SUB_BOARDS] += number
            found[name] += number * (board is family[0])
    holding = family[0].holding
    counts = {name: it for name, it in holding.counts.items() if holding.key != ENTRY and SHARED_WITH not in name}
    return Sample(counts, found, len(family) + 1, any(it.is_full for it in family))


def _believes_pagers(read: Sequence[Account]) -> bool:
    """A control that says "more" on short pages too is no pager."""
    short = [it.holding for it in read if not it.is_full and not it.holding.is_ended]
    return sum((it.last_page or 0) > it.pages for it in short) <= FALSE_PAGERS * len(short)


def _settle(account: Account, lacking: int | None, believes_pagers: bool, is_short_enough: bool) -> None:
    """`is_short_enough` tells whether a last page that is not full may stand in for a missing count."""
    holding = account.holding
    unread = (holding.last_page or 0) - holding.pages if believes_pagers and account.is_full else 0
    if lacking:
        account.finding = Finding.SHORT if account.is_full else Finding.DISPUTED
        account.lacking, account.source = lacking, "its count"
    elif lacking == 0:
        account.finding, account.source = Finding.AGREES, "its count"
    elif unread > 0:
        account.finding, account.source = Finding.SHORT, "its pager"
        account.lacking = (unread - 1) * (holding.shown or 0) + 1
    else:
        is_over = is_short_enough and (not account.is_full or holding.last_page == holding.pages > 1)
        account.finding = Finding.AGREES if is_over else Finding.UNCOUNTED
