"""Gathering what the plan goes by, and keeping its inquiries."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

from sqlalchemy import Connection, delete, select

from ontoforum.coverage.holdings import Holding, Standing
from ontoforum.reconcile.facts import Board, Inquiry, Thread
from ontoforum.reconcile.threads import Discrepancies
from ontoforum.store.content import post_queries, urls
from ontoforum.store.schema import inquiries
from ontoforum.store.sql import upsert
from ontoforum.store.updates import observations
from ontoforum.store.updates.threads import discrepancies_of
from ontoforum.urls.states import Problem, State
from ontoforum.urls.targets import Target

_ABSENT = (Problem.NO_POSTS, Problem.NOT_FOUND)
_FIELDS = tuple(it.name for it in fields(Inquiry))


def boards_and_threads(connection: Connection, forum_id: str, round_started: str) -> tuple[list[Board], list[Thread]]:
    reread = observations.reread(connection, forum_id)
    seen = observations.of_boards(connection, forum_id, round_started)
    boards, threads = [], []
    for pages in urls.by_owner(connection, forum_id, "index"):
        first, holding = pages[0], Holding.of(pages)
        if first.is_not_found or holding.standing is not Standing.NONE:
            board = Board(first.key, first.board, latest=first.latest)
            if holding.standing is not Standing.NONE:
                board.threads, board.posts = _exact(first, first.threads), _exact(first, first.posts)
            board.pages, board.read_at = holding.pages, first.fetched_at or ""
            board.is_read, board.is_reread = holding.standing is Standing.READ, ("index", first.key) in reread
            board.is_gone = first.is_not_found
            board.listed_round = first.listed_round if first.counts or first.latest else None
            board.observations, board.lost_page = seen.get(first.key, ()), _lost_page(pages)
            boards.append(board)
    held, found = post_queries.posts_held(connection, forum_id), discrepancies_of(connection, forum_id)
    for pages in urls.by_owner(connection, forum_id, "thread"):
        first, holding = pages[0], Holding.of(pages)
        is_gone = first.is_not_found and bool(first.fetched_at)
        if is_gone or holding.standing is not Standing.NONE:
            name = first.thread_id or ""
            thread = Thread(first.key, first.board, _exact(first, first.posts), first.latest, held.pop(name, 0))
            thread.pages, thread.read_at = max(holding.pages, 1), max(it.fetched_at or "" for it in pages)
            thread.is_read, thread.is_gone = holding.standing is Standing.READ, is_gone
            thread.is_reread, thread.is_pinned = ("thread", name) in reread, first.is_pinned
            thread.listed_round, thread.discrepancies = first.listed_round, found.pop(name, Discrepancies())
            thread.lost_page = _lost_page(pages)
            if is_gone:
                thread.read_at = max(
                    (it.time for it in observations.Log(connection, forum_id, "thread", name).near(1)), default=""
                )
            threads.append(thread)
    return boards, threads


def _lost_page(pages: Sequence[Target]) -> int:
    first, *later = pages
    lost = (it.page for it in later if it.state is State.FAILED and it.problem in _ABSENT)
    return min(lost, default=0) if first.state is State.FETCHED and not first.messages else 0


def _exact(row: Target, count: int | None) -> int | None:
    is_rounded = count is not None and any(
        low != high and low <= count <= high + 1 for low, high in (row.counts or {}).values()
    )
    return None if is_rounded else count


def open_inquiries(connection: Connection, forum_id: str) -> list[Inquiry]:
    return [Inquiry(*row) for row in connection.execute(select(*inquiries.c[_FIELDS]).filter_by(forum_id=forum_id))]


def save_inquiries(
    connection: Connection, forum_id: str, changed: Sequence[Inquiry], closed: Collection[Inquiry]
) -> None:
    for it in closed:
        connection.execute(delete(inquiries).filter_by(forum_id=forum_id, kind=it.kind, key=it.key))
    if changed:
        rows = [asdict(it) | {"forum_id": forum_id} for it in changed]
        connection.execute(upsert(connection, inquiries, ("forum_id", "kind", "key")), rows)
