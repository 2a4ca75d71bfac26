"""Holding a board's row against its listing: whether the counts balance, and which threads the listing has lost."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from ontoforum.reconcile.facts import Board, Forum, Thread
from ontoforum.reconcile.identity import DAY, MINUTE
from ontoforum.reconcile.observations import Observation, readings


class Balance(NamedTuple):
    """By how much a board's row exceeds what is known of its threads. None where that cannot be told."""

    threads: int | None
    posts: int | None
    is_behind: bool  # the row has a later date than any thread


def by_board(threads: Sequence[Thread]) -> defaultdict[str | None, list[Thread]]:
    """The threads that are still there."""
    grouped: defaultdict[str | None, list[Thread]] = defaultdict(list)
    for thread in threads:
        if not thread.is_gone and (thread.listed_round is not None or thread.held):
            grouped[thread.board].append(thread)
    return grouped


def balances(boards: Sequence[Board], threads: Sequence[Thread], offset: int | None) -> dict[str, Balance]:
    """By each board's key. A thread's row exceeds its posts by `offset`, if rows count them at all.

    Forums count with or without sub-boards and opening posts. The way that balances the most boards is taken.
    """
    own = by_board(threads)
    children: defaultdict[str | None, list[Board]] = defaultdict(list)
    for board in boards:
        children[board.parent].append(board)

    def size(thread: Thread) -> int | None:
        is_current = not (thread.discrepancies.missing or thread.discrepancies.strays)
        if thread.listed is not None and offset is not None and is_current:
            return thread.listed - offset
        return thread.shown if thread.is_read else None

    sizes = {board.key: _sum([size(it) for it in own[board.key]]) for board in boards}
    counts = {board.key: len(own[board.key]) for board in boards}
    replies = {key: None if posts is None else posts - counts[key] for key, posts in sizes.items()}
    of_threads = _best(boards, children, lambda it: it.threads, [counts])
    of_posts = _best(boards, children, lambda it: it.posts, [sizes, replies])
    newest = {board.key: max((it.latest or "" for it in own[board.key]), default="") for board in boards}
    return {
        it.key: Balance(
            of_threads[it.key], of_posts[it.key], not children[it.key] and is_older(newest[it.key], it.latest)
        )
        for it in boards
    }


def _best(
    boards: Sequence[Board],
    children: Mapping[str | None, Sequence[Board]],
    counted: Callable[[Board], int | None],
    ways: Sequence[Mapping[str, int | None]],
) -> dict[str, int | None]:
    def total(board: Board, found: Mapping[str, int | None], above: frozenset[str]) -> int | None:
        below = [it for it in children.get(board.key, ()) if it.key not in above]
        parts = [total(it, found, above | {it.key}) if counted(it) is None else counted(it) for it in below]
        return _sum([found[board.key], *parts])

    def differences(found: Mapping[str, int | None], with_children: bool) -> Iterator[tuple[str, int | None]]:
        for board in boards:
            known = total(board, found, frozenset([board.key])) if with_children else found[board.key]
            row = counted(board)
            yield board.key, None if row is None or known is None or not board.is_read else row - known

    tables = [dict(differences(*way)) for way in product(ways, (False, True))]
    return min(tables, key=lambda it: (-list(it.values()).count(0), sum(abs(off or 0) for off in it.values())))


def _sum(numbers: Sequence[int | None]) -> int | None:
    return None if None in numbers else sum(it or 0 for it in numbers)


def last_reading(board: Board) -> list[Observation]:
    """The pages of the board's latest reading in this round."""
    return next(reversed(readings(board.observations)), [])


def dropped(board: Board, threads: Mapping[str, Thread], own: Sequence[Thread]) -> list[Thread]:
    """Those of its `own` threads that the board's latest reading should have shown, and did not.

    Where the reading is of some pages only, the dates tell which threads belong on them, if they are in order.
    """
    if board.is_gone:
        return [it for it in own if it.listed_round is not None]
    if not (pages := last_reading(board)):
        return []
    shown = [key for page in pages for key in page.entries]
    dates = [it.latest or "" for it in map(threads.get, shown) if it and not it.is_pinned]
    is_dated = len(dates) > 1 and all(dates) and not any(map(is_older, dates, dates[1:]))
    keys = set(shown)

    def belongs(thread: Thread) -> bool:
        is_in_reach = pages[0].page == 1 or (is_dated and is_older(thread.latest, dates[0]))
        return is_in_reach and (pages[-1].is_last or (is_dated and is_older(dates[-1], thread.latest)))

    return [it for it in own if it.key not in keys and it.listed_round is not None and belongs(it)]


def dropped_boards(forum: Forum) -> list[Board]:
    """Those whose parents this round has read, and whose rows it has not seen."""
    read = {it.key for it in forum.boards if it.read_at >= forum.round_started}
    unseen = (it for it in forum.boards if it.listed_round is not None and it.listed_round < forum.round)
    return [it for it in unseen if it.parent in read and (it.read_at or it.is_gone)]


def is_older(one: str | None, other: str | None) -> bool:
    """Whether one date is before another, as far as the less precise goes. That has to be to the day."""
    shared = min(len(one or ""), len(other or ""), MINUTE)
    return shared >= DAY and (one or "")[:shared] < (other or "")[:shared]
