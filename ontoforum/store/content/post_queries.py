"""Small questions that a crawl asks about the posts it holds."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, or_, select

from ontoforum.store.content.posts import PostRow
from ontoforum.store.schema import posts, threads, urls
from ontoforum.urls.states import State

DAY = len("2000-01-01")

_IDS_ON_PAGE = (
    select(func.coalesce(posts.c.alias, posts.c.id))
    .where(posts.c.thread_id == bindparam("thread"), posts.c.page == bindparam("page"), posts.c.status == "live")
    .order_by(posts.c.position)
)


def post_ids_on_page(connection: Connection, thread_id: str, page: int) -> list[str]:
    """The ids that the live posts of a page have in their thread, in order."""
    return list(connection.scalars(_IDS_ON_PAGE, {"thread": thread_id, "page": page}))


def posts_before(connection: Connection, thread_id: str, page: int) -> int:
    """How many live posts the thread's earlier pages have."""
    counted = select(func.count()).select_from(posts).filter_by(thread_id=thread_id, status="live")
    return connection.scalar(counted.where(posts.c.page < page)) or 0


def texts_before(connection: Connection, thread_id: str, page: int) -> list[str]:
    """The texts that the latest fetch of the page before this one showed, in order."""
    previous = (posts.c.thread_id == thread_id, posts.c.page == page - 1, posts.c.status == "live")
    rows = connection.execute(
        select(posts.c.fetched_at, posts.c.text).where(*previous).order_by(posts.c.position)
    ).all()
    latest = max((row.fetched_at for row in rows), default=None)
    return [row.text for row in rows if row.fetched_at == latest]


def texts_of(connection: Connection, thread_id: str) -> list[str]:
    return list(connection.scalars(select(posts.c.text).filter_by(thread_id=thread_id, status="live")))


def copies_elsewhere(
    connection: Connection, forum_id: str, thread_id: str, rows: Sequence[PostRow]
) -> list[tuple[PostRow, Row[Any]]]:
    """For each post that is new to its thread, those of other threads with its time, and its author or text."""
    held = set(
        connection.scalars(select(func.coalesce(posts.c.alias, posts.c.id)).where(posts.c.thread_id == thread_id))
    )
    names = ("id", "alias", "thread_id", "page", "position", "status", "author", "text", "date", "fetched_at")
    columns = (posts.c[name] for name in names)
    others = select(*columns).where(posts.c.forum_id == forum_id, posts.c.thread_id != thread_id)
    pairs = []
    for post in (post for post in rows if post.id not in held):
        alike = (posts.c.author == post.author, posts.c.text == post.text)
        day = (post.date or "")[:DAY]
        # The index of dates finds a day's posts at once, whereas one author may have written thousands.
        conditions = (posts.c.date >= day, posts.c.date <= f"{day}T99", or_(*alike)) if len(day) == DAY else alike
        found = connection.execute(others.where(*conditions))
        pairs += [(post, row) for row in found if is_same_date(row.date, post.date)]
    return pairs


def is_same_date(one: str | None, other: str | None) -> bool:
    """As far as the less precise of the two goes, and no further than the minute."""
    shared = min(len(one or ""), len(other or ""), len("2000-01-01T00:00"))
    return (one or "")[:shared] == (other or "")[:shared]


def thread_opened_by(
    connection: Connection, forum_id: str, author: str | None, text: str, date: str | None, title: str | None
) -> str | None:
    """The thread that starts with this very post, whatever its URL was then."""
    query = select(posts.c.thread_id, posts.c.text, posts.c.date).join(threads, threads.c.id == posts.c.thread_id)
    query = query.where(posts.c.forum_id == forum_id, posts.c.position == 1, threads.c.title == title)
    if author:  # on another kind of page, the template may not have found it yet
        query = query.where(posts.c.author == author)
    for row in connection.execute(query):
        if text.startswith(row.text) and is_same_date(row.date, date):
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


def has_members_posts(connection: Connection, forum_id: str, thread_id: str | None = None) -> bool:
    """Whether the forum, or this thread of it, has live posts that were only ever seen with a login."""
    query = select(posts.c.id).filter_by(forum_id=forum_id, status="live", members_only=True)
    return connection.scalar((query.filter_by(thread_id=thread_id) if thread_id else query).limit(1)) is not None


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


def lacking_bylines(connection: Connection, forum_id: str) -> tuple[int, dict[str, tuple[int, str]]]:
    """How many live posts the forum has, and by the name of each check how many fail it, with the URL of one."""
    live = select(func.count(), func.min(posts.c.url)).where(posts.c.forum_id == forum_id, posts.c.status == "live")
    gaps = {"missing_authors": posts.c.author.is_(None), "missing_dates": posts.c.date.is_(None)}
    found = {name: connection.execute(live.where(gap)).one() for name, gap in gaps.items()}
    return connection.scalar(live) or 0, {name: (row[0], row[1]) for name, row in found.items()}
