"""What a reader asks for, a screenful at a time: threads, URLs, cached pages and runs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select, update

from ontoforum.store.content.post_records import record_of, select_posts
from ontoforum.store.content.tombstones import FORUM
from ontoforum.store.content.urls import all_pages
from ontoforum.store.reports.tables import WHY
from ontoforum.store.schema import identities, launches, pages, posts, runs, threads, tombstones, urls
from ontoforum.store.sql import batches
from ontoforum.urls.normalize import address
from ontoforum.urls.targets import Target

# The website export runs these for every thread or link, and building a statement costs more than running it.
_PAGE_FACTS = select(*pages.c["address", "number", "thread_id", "kind", "rank", "text_length"]).where(
    pages.c.address.in_(bindparam("addresses"))
)
_THREAD = select(threads, WHY).where(threads.c.id == bindparam("thread"))
_LIVE_POSTS = select(func.count()).where(posts.c.thread_id == bindparam("thread"), posts.c.status == "live")


def post_records(connection: Connection, numbers: Sequence[int]) -> list[dict[str, Any]]:
    rows = {row.number: row for row in connection.execute(select_posts().where(posts.c.number.in_(numbers)))}
    return [record_of(rows[number]) for number in numbers]


def board_title(connection: Connection, forum_id: str | None, key: str) -> str | None:
    found: str | None = connection.scalar(
        select(urls.c.title).filter_by(forum_id=forum_id, kind="index", key=key, page=1)
    )
    return found


def permalinks(connection: Connection, thread_id: str) -> Sequence[Row[Any]]:
    """The `id` and `url` of a thread's posts, in order."""
    in_thread = select(*posts.c["id", "url"]).filter_by(thread_id=thread_id)
    return connection.execute(in_thread.order_by(posts.c.position, posts.c.number)).all()


def posts_numbered(connection: Connection, forum_id: str, number: str, post_id: str) -> Sequence[Row[Any]]:
    """The post that has this number throughout the forum, and the one with this id, as far as they are stored."""
    numbered = connection.scalar(select(identities.c.post_id).filter_by(forum_id=forum_id, mark=f"#{number}"))
    columns = posts.c["id", "thread_id", "url", "author", "text"]
    return connection.execute(select(*columns).where(posts.c.id.in_([numbered, post_id]))).all()


def load_thread(connection: Connection, thread_id: str) -> Row[Any] | None:
    return connection.execute(_THREAD, {"thread": thread_id}).first()


def thread_outline(connection: Connection, thread_id: str) -> Sequence[Any]:
    """All of a thread's posts in order, without their texts."""
    columns = (posts.c.id, posts.c.page, posts.c.position, posts.c.author, posts.c.status, posts.c.concepts)
    in_order = (posts.c.position, posts.c.number)
    return connection.execute(select(*columns).where(posts.c.thread_id == thread_id).order_by(*in_order)).all()


def load_posts(connection: Connection, ids: Sequence[str]) -> list[Row[Any]]:
    found = {row.id: row for row in connection.execute(select(posts).where(posts.c.id.in_(ids)))}
    return [found[name] for name in ids]


def count_live_posts(connection: Connection, thread_id: str) -> int:
    return connection.execute(_LIVE_POSTS, {"thread": thread_id}).scalar_one()


def thread_pages(connection: Connection, thread: Row[Any], key: str) -> list[Target]:
    """What the crawl knows of a thread's pages. A key that the forum has used for several threads goes on with @."""
    keyed = (urls.c.forum_id == thread.forum_id, urls.c.kind == "thread", urls.c.thread_id == thread.id)
    for has_key in (urls.c.key == key, urls.c.key.between(f"{key}@", f"{key}A")):
        if own := connection.scalar(select(urls.c.key).where(*keyed, has_key).limit(1)):
            return all_pages(connection, thread.forum_id, "thread", own)
    return []


def best_threads(connection: Connection, having: Mapping[str, str], limit: int, offset: int) -> Sequence[str]:
    """The ids of threads by falling rank. `having` gives values of the columns of `threads`."""
    chosen = (
        (threads.c[name] if "board" in having else _scanning(threads.c[name])) == value
        for name, value in having.items()
    )
    ordered = select(threads.c.id).where(*chosen).order_by(func.coalesce(threads.c.rank, 0).desc(), threads.c.id)
    return connection.scalars(ordered.limit(limit).offset(offset)).all()


def count_threads(connection: Connection, having: Mapping[str, str]) -> int:
    return connection.execute(select(func.count()).select_from(threads).filter_by(**having)).scalar_one()


def thread_rows(connection: Connection, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Each thread with its number of live posts and the date of its last."""
    found = {row.id: row._asdict() for row in connection.execute(select(threads).where(threads.c.id.in_(ids)))}
    live = func.count().filter(posts.c.status == "live")
    sizes = select(posts.c.thread_id, live.label("posts"), func.max(posts.c.date).label("latest"))
    for row in connection.execute(sizes.where(posts.c.thread_id.in_(ids)).group_by(posts.c.thread_id)):
        found[row.thread_id] |= row._asdict()
    return [{"posts": 0, "latest": None} | found[name] for name in ids]


def listed_urls(
    connection: Connection, forum_id: str, having: Mapping[str, str | None], limit: int, offset: int
) -> Sequence[Any]:
    """A forum's URLs by falling rank. `having` gives values of the columns of `urls`."""
    chosen = (_scanning(urls.c.forum_id) == forum_id, *(urls.c[name] == value for name, value in having.items()))
    columns = (
        urls.c.url,
        urls.c.kind,
        urls.c.page,
        urls.c.rank,
        urls.c.state,
        urls.c.reason,
        urls.c.title,
        urls.c.first_url,
    )
    in_order = (urls.c.rank.desc(), urls.c.kind, urls.c.key, urls.c.page)
    return connection.execute(select(*columns).where(*chosen).order_by(*in_order).limit(limit).offset(offset)).all()


def make_due(connection: Connection, forum_id: str) -> None:
    """Have the next round try again all that has failed or is short, however long it was to wait."""
    connection.execute(update(urls).where(urls.c.forum_id == forum_id, urls.c.retry_round > 0).values(retry_round=0))


def load_page(connection: Connection, number: int) -> Row[Any] | None:
    return connection.execute(select(pages).where(pages.c.number == number)).first()


def cached_among(connection: Connection, wanted: Iterable[str]) -> dict[str, Row[Any]]:
    """The number, thread, kind, rank and text length of those of these URLs that are cached."""
    addresses = {url: address(url) for url in wanted}
    found = {
        row.address: row
        for batch in batches(list(set(addresses.values())))
        for row in connection.execute(_PAGE_FACTS, {"addresses": batch})
    }
    return {url: found[reduced] for url, reduced in addresses.items() if reduced in found}


def load_run(connection: Connection, run_id: int) -> Row[Any] | None:
    return connection.execute(select(runs).filter_by(id=run_id)).first()


def latest_runs(connection: Connection, limit: int, **columns: Any) -> Sequence[Row[Any]]:
    """Of those whose columns have these values."""
    return connection.execute(select(runs).filter_by(**columns).order_by(runs.c.id.desc()).limit(limit)).all()


def unlaunched_runs(connection: Connection, limit: int) -> Sequence[Row[Any]]:
    """The latest runs that the web page did not start. One that found no forum goes by its URL."""
    of_launch = (launches.c.run_id == runs.c.id) | (runs.c.forum_id.is_(None) & (launches.c.url == runs.c.url))
    others = select(runs).where(~select(launches.c.number).where(of_launch).exists())
    others = others.where(runs.c.outcome.is_distinct_from("forgotten"))
    return connection.execute(others.order_by(runs.c.id.desc()).limit(limit)).all()


def barred_forums(connection: Connection) -> Sequence[Row[Any]]:
    """The `forum_id` and `host` of each forum that was forgotten."""
    return connection.execute(select(tombstones).filter_by(mark=FORUM).order_by(tombstones.c.host)).all()


def _scanning(column: ColumnElement[str]) -> ColumnElement[str]:
    """Keeps the planner off the column's index. A forum may be most of a table, which is then best read in order."""
    return column.concat("")
