"""What a reader asks for, a screenful at a time: threads, URLs, cached pages and runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from ontoforum.store.content.post_records import record_of, select_posts
from ontoforum.store.schema import pages, posts, runs, threads, urls
from ontoforum.store.search.filters import Filters, conditions_of, find_forum
from ontoforum.store.sql import batches
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State, Trait

_PAGE_FACTS = select(pages.c.address, pages.c.number, pages.c.kind, pages.c.rank, pages.c.text_length)


def filtered_posts(connection: Connection, filters: Filters, most: int) -> list[int]:
    """The numbers of the live posts that meet the filters, newest first. Of more than `most`, any so many."""
    conditions = conditions_of(connection, filters if filters.author else replace(filters, forum=None))
    if filters.forum:
        conditions.append(_scanning(posts.c.forum_id) == find_forum(connection, filters.forum).id)
    found = select(posts.c.number, posts.c.date).where(posts.c.status != "deleted", *conditions).limit(most).subquery()
    newest_first = (func.coalesce(found.c.date, "").desc(), found.c.number.desc())
    return list(connection.scalars(select(found.c.number).order_by(*newest_first)))


def post_records(connection: Connection, numbers: Sequence[int]) -> list[dict[str, Any]]:
    rows = {row.number: row for row in connection.execute(select_posts().where(posts.c.number.in_(numbers)))}
    return [record_of(rows[number]) for number in numbers]


def load_thread(connection: Connection, thread_id: str) -> Row[Any] | None:
    return connection.execute(select(threads).where(threads.c.id == thread_id)).first()


def thread_outline(connection: Connection, thread_id: str) -> Sequence[Any]:
    """All of a thread's posts in order, without their texts."""
    columns = (posts.c.id, posts.c.page, posts.c.position, posts.c.author, posts.c.status, posts.c.concepts)
    in_order = (posts.c.position, posts.c.number)
    return connection.execute(select(*columns).where(posts.c.thread_id == thread_id).order_by(*in_order)).all()


def load_posts(connection: Connection, ids: Sequence[str]) -> list[Row[Any]]:
    found = {row.id: row for row in connection.execute(select(posts).where(posts.c.id.in_(ids)))}
    return [found[name] for name in ids]


def thread_page_urls(connection: Connection, thread: Row[Any], key: str) -> dict[int, str]:
    """The URL of each page, by its number. A key that the forum has used for several threads goes on with @."""
    keyed = (urls.c.forum_id == thread.forum_id, urls.c.kind == "thread")
    found = {1: thread.url}
    for has_key in (urls.c.key == key, urls.c.key.between(f"{key}@", f"{key}A")):
        own = select(urls.c.page, urls.c.url).where(*keyed, has_key, urls.c.thread_id == thread.id)
        found |= {row.page: row.url for row in connection.execute(own)}
    return found


def best_threads(
    connection: Connection, forum_id: str, board: str | None, limit: int, offset: int = 0
) -> list[dict[str, Any]]:
    """A forum's or a board's threads by falling rank, each with its number of live posts and the date of the last."""
    chosen = (
        [_scanning(threads.c.forum_id) == forum_id]
        if board is None
        else [threads.c.forum_id == forum_id, threads.c.board == board]
    )
    ordered = select(threads.c.id).where(*chosen).order_by(func.coalesce(threads.c.rank, 0).desc(), threads.c.id)
    ids = connection.scalars(ordered.limit(limit).offset(offset)).all()
    found = {row.id: row._asdict() for row in connection.execute(select(threads).where(threads.c.id.in_(ids)))}
    sizes = select(posts.c.thread_id, func.count().label("posts"), func.max(posts.c.date).label("latest"))
    for row in connection.execute(
        sizes.where(posts.c.thread_id.in_(ids), posts.c.status == "live").group_by(posts.c.thread_id)
    ):
        found[row.thread_id] |= row._asdict()
    return [{"posts": 0, "latest": None} | found[name] for name in ids]


def listed_urls(
    connection: Connection, forum_id: str, having: Mapping[str, str | None], limit: int, offset: int
) -> Sequence[Any]:
    """A forum's URLs by falling rank. `having` gives values of the columns of `urls`."""
    chosen = (_scanning(urls.c.forum_id) == forum_id, *(urls.c[name] == value for name, value in having.items()))
    columns = (urls.c.url, urls.c.kind, urls.c.page, urls.c.rank, urls.c.state, urls.c.reason, urls.c.title)
    in_order = (urls.c.rank.desc(), urls.c.kind, urls.c.key, urls.c.page)
    return connection.execute(select(*columns).where(*chosen).order_by(*in_order).limit(limit).offset(offset)).all()


def overrule_focus(connection: Connection, url: str) -> None:
    """Have the next run fetch a page that was skipped as unpromising. Nothing else is overruled."""
    unpromising = (urls.c.state == State.SKIPPED, urls.c.reason.in_(Problem.having(Trait.BY_RANK)))
    connection.execute(
        update(urls).where(urls.c.url == url, *unpromising).values(state=State.PENDING, reason=Purpose.RELEVANT)
    )


def load_page(connection: Connection, number: int) -> Row[Any] | None:
    return connection.execute(select(pages).where(pages.c.number == number)).first()


def cached_among(connection: Connection, wanted: Iterable[str]) -> dict[str, Row[Any]]:
    """The number, kind, rank and text length of those of these URLs that are cached."""
    addresses = {url: address(url) for url in wanted}
    found = {
        row.address: row
        for batch in batches(list(set(addresses.values())))
        for row in connection.execute(_PAGE_FACTS.where(pages.c.address.in_(batch)))
    }
    return {url: found[reduced] for url, reduced in addresses.items() if reduced in found}


def latest_runs(connection: Connection, limit: int) -> Sequence[Row[Any]]:
    return connection.execute(select(runs).order_by(runs.c.id.desc()).limit(limit)).all()


def runs_after(connection: Connection, run_id: int, limit: int) -> Sequence[Row[Any]]:
    return connection.execute(select(runs).where(runs.c.id > run_id).order_by(runs.c.id).limit(limit)).all()


def _scanning(column: ColumnElement[str]) -> ColumnElement[str]:
    """Keeps the planner off the column's index. A forum may be most of a table, which is then best read in order."""
    return column.concat("")
