"""Small questions that a crawl asks about the posts it holds."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from ontoforum.store.schema import posts, threads, urls
from ontoforum.urls.states import State


def post_ids_on_page(connection: Connection, thread_id: str, page: int) -> set[str]:
    on_page = (posts.c.thread_id == thread_id, posts.c.page == page, posts.c.status == "live")
    return set(connection.scalars(select(posts.c.id).where(*on_page)))


def thread_opened_by(
    connection: Connection, forum_id: str, author: str | None, text: str, date: str | None, title: str | None
) -> str | None:
    """The thread that starts with this very post, whatever its URL was then."""
    query = select(posts.c.thread_id, posts.c.text, posts.c.date).join(threads, threads.c.id == posts.c.thread_id)
    query = query.where(
        posts.c.forum_id == forum_id, posts.c.author == author, posts.c.position == 1, threads.c.title == title
    )
    for row in connection.execute(query):
        shared = min(len(row.date or ""), len(date or ""), len("2000-01-01T00:00"))
        if text.startswith(row.text) and (row.date or "")[:shared] == (date or "")[:shared]:
            return str(row.thread_id)
    return None


def thread_url(connection: Connection, thread_id: str) -> str | None:
    """Where the thread was last read."""
    url: str | None = connection.scalar(select(threads.c.url).where(threads.c.id == thread_id))
    return url


def failures(connection: Connection, forum_id: str, in_round: int) -> Counter[str]:
    """How many pages a round has given up on, by reason."""
    failed = (urls.c.forum_id == forum_id, urls.c.state == State.FAILED, urls.c.round == in_round)
    return Counter(connection.scalars(select(urls.c.reason).where(*failed)))


def has_threads(connection: Connection, forum_id: str) -> bool:
    return connection.scalar(select(threads.c.id).where(threads.c.forum_id == forum_id).limit(1)) is not None


def posts_held(connection: Connection, forum_id: str) -> dict[str, int]:
    """How many live posts each thread has."""
    live = (posts.c.forum_id == forum_id, posts.c.status == "live")
    counted = select(posts.c.thread_id, func.count()).where(*live).group_by(posts.c.thread_id)
    return {thread_id: count for thread_id, count in connection.execute(counted)}  # noqa: C416


def latest_markup(connection: Connection, forum_id: str, limit: int) -> Sequence[Any]:
    """Thread, author, URL and markup of the posts that were stored last."""
    query = select(posts.c.thread_id, posts.c.author, posts.c.url, posts.c.html).where(
        posts.c.forum_id.concat("") == forum_id
    )
    return connection.execute(query.order_by(posts.c.number.desc()).limit(limit)).all()
