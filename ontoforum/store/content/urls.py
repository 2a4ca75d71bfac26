"""Every URL that a crawl has found, with its kind, rank and state. The pending ones are the frontier."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Text, bindparam, func, select, update

from ontoforum.store.schema import urls
from ontoforum.store.sql import BATCH, batches, upsert
from ontoforum.urls.states import Problem, Purpose, State, reason_named
from ontoforum.urls.targets import LinkPath, Target

_AS_THEY_ARE = (
    *("kind", "key", "page", "url", "first_url", "rank", "title", "board"),
    *("thread_id", "threads", "posts", "latest", "round", "fetched_at"),
    *("counts", "shown", "last_page", "last_number", "messages", "attempts", "retry_round", "listed_round"),
)
_NO_PATH = LinkPath()
_TARGETS = select(*urls.c[(*_AS_THEY_ARE, "state", "reason", "trail", "activity")])


class ReadPage(NamedTuple):
    """A thread's page that was read, in a fifth of the memory that its `Target` takes."""

    key: str
    page: int
    url: str
    round: int
    has_replies: bool


@cache
def _having(*columns: str) -> Select[Any]:
    """Building a query takes longer than running it, so each is built once."""
    return _TARGETS.where(*(urls.c[name] == bindparam(name) for name in columns))


_FIRST_PAGES = _having("forum_id", "kind", "page").where(urls.c.key.in_(bindparam("keys")))


def save(connection: Connection, forum_id: str, targets: Iterable[Target]) -> None:
    if rows := {(target.kind, target.key, target.page): _row_of(target, forum_id) for target in targets}:
        connection.execute(upsert(connection, urls, ("forum_id", "kind", "key", "page")), list(rows.values()))


def find(
    connection: Connection,
    forum_id: str,
    *,
    reasons: Iterable[Purpose | Problem] | None = None,
    fetched_before: str | None = None,
    most: int | None = None,
    **columns: Any,
) -> list[Target]:
    """The targets whose columns have these values."""
    query = _having("forum_id", *columns)
    if reasons is not None:
        query = query.where(urls.c.reason.in_([reason.value for reason in reasons]))
    if fetched_before:
        query = query.where(urls.c.fetched_at < fetched_before)
    rows = connection.execute(query if most is None else query.limit(most), columns | {"forum_id": forum_id})
    return list(map(_target_of, rows.all()))


def by_owner(connection: Connection, forum_id: str, kind: str) -> Iterator[list[Target]]:
    """The pages of each board or thread in turn, without holding them all."""
    query = _TARGETS.filter_by(forum_id=forum_id, kind=kind).order_by(urls.c.key, urls.c.page)
    targets = map(_target_of, connection.execute(query.execution_options(yield_per=BATCH)))
    return (list(pages) for _, pages in groupby(targets, key=attrgetter("key")))


def read_pages(connection: Connection, forum_id: str) -> list[ReadPage]:
    """All the thread pages that were read, thread by thread."""
    query = select(*urls.c["key", "page", "url", "round", "posts", "shown"]).order_by(urls.c.key, urls.c.page)
    query = query.filter_by(forum_id=forum_id, kind="thread", state=State.FETCHED).execution_options(yield_per=BATCH)
    return [
        ReadPage(key, page, url, in_round, max(posts or 0, shown or 0) > 1)
        for key, page, url, in_round, posts, shown in connection.execute(query)
    ]


def message_urls(connection: Connection, forum_id: str) -> Iterator[str]:
    """Those of the replies that have a page of their own."""
    trees = connection.scalars(select(urls.c.messages).filter_by(forum_id=forum_id).where(urls.c.messages.is_not(None)))
    return (url for tree in trees for url, _ in tree[1:])


def change_origin(connection: Connection, forum_id: str, old: str, new: str) -> None:
    """Point a forum's URLs at the host that it has moved to."""
    for column in (urls.c.url, urls.c.first_url):
        moved = new + func.substr(column, len(old) + 1, type_=Text)
        on_old = column.startswith(old + "/", autoescape=True)
        connection.execute(update(urls).filter_by(forum_id=forum_id).where(on_old).values({column: moved}))


def reopen_unread(connection: Connection, forum_id: str) -> None:
    """Have the thread pages read again in which no post was found."""
    for problem, purpose in ((Problem.NO_POSTS, None), (Problem.NO_THREAD, Purpose.UNLISTED.value)):
        unread = update(urls).filter_by(forum_id=forum_id, kind="thread", reason=problem.value)
        connection.execute(unread.values(state=State.PENDING, reason=purpose, attempts=0, retry_round=None))


def reopen_last_pages(connection: Connection, forum_id: str) -> None:
    """Have the next crawl look in the cached last page of each thread for a further one."""
    later = urls.alias()
    same = (later.c[name] == urls.c[name] for name in ("forum_id", "kind", "key"))
    goes_on = select(later.c.page).where(*same, later.c.page > urls.c.page, later.c.state != State.SKIPPED).exists()
    last = (
        update(urls).filter_by(forum_id=forum_id, kind="thread", state=State.FETCHED).where(urls.c.shown > 1, ~goes_on)
    )
    connection.execute(last.values(state=State.PENDING, reason=Purpose.REPAIR.value))


def move_threads(connection: Connection, forum_id: str, board: str, to: str) -> int:
    """File a board's threads under another. Returns how many pages that concerned."""
    of_board = update(urls).filter_by(forum_id=forum_id, kind="thread", board=board)
    return connection.execute(of_board.values(board=to)).rowcount


def first_pages(connection: Connection, forum_id: str, kind: str, keys: Sequence[str]) -> dict[str, Target]:
    values = {"forum_id": forum_id, "kind": kind, "page": 1}
    rows = (row for batch in batches(keys) for row in connection.execute(_FIRST_PAGES, values | {"keys": batch}))
    return {row.key: _target_of(row) for row in rows}


def all_pages(connection: Connection, forum_id: str, kind: str, key: str) -> list[Target]:
    return sorted(find(connection, forum_id, kind=kind, key=key), key=lambda target: target.page)


def _row_of(target: Target, forum_id: str) -> dict[str, Any]:
    """Three columns each hold one of two fields, as the schema says."""
    path = None if target.path == _NO_PATH else json.dumps({name: it for name, it in asdict(target.path).items() if it})
    return {name: getattr(target, name) for name in _AS_THEY_ARE} | {
        "forum_id": forum_id,
        "state": target.state.value,
        "reason": (target.problem or target.purpose).value or None,
        "trail": [] if target.is_pinned else target.breadcrumbs,
        "activity": path or target.activity,
    }


def _target_of(row: Sequence[Any]) -> Target:
    *plain, state, named, trail, activity = row
    target = Target(**dict(zip(_AS_THEY_ARE, plain, strict=True)), state=State(state))
    if isinstance(reason := reason_named(named), Purpose):
        target.purpose = reason
    else:
        target.problem = reason
    if target.kind == "index":
        target.breadcrumbs = trail
    else:
        target.is_pinned = trail is not None
    if (activity or "").startswith("{"):
        target.path = LinkPath(**json.loads(activity))
    else:
        target.activity = activity
    return target
