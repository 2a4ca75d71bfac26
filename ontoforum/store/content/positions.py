"""A post's place in the conversation, where that is not its place on the pages."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from ontoforum.store.content import outbox
from ontoforum.store.schema import posts

_LIVE = select(posts.c.number, posts.c.page, posts.c.position, posts.c.date, posts.c.fetched_at).where(
    posts.c.thread_id == bindparam("thread"), posts.c.status == "live"
)


def turn(connection: Connection, thread_id: str, page: int | None = None, fetched_at: str | None = None) -> list[int]:
    """Number a thread whose replies are shown newest first. Returns the numbers of the posts that have moved.

    The posts of this fetch of the page are still numbered as they were shown; without a page, all are.
    """
    rows = connection.execute(_LIVE, {"thread": thread_id}).all()

    def is_as_shown(row: Any) -> bool:
        return page is None or (row.page, row.fetched_at) == (page, fetched_at)

    def age(row: Any) -> tuple[int, str, int]:
        return -row.page, row.fetched_at, -row.position if is_as_shown(row) else row.position

    ordered = sorted(rows, key=age)
    tops = sorted((row for row in rows if row.position == 1 and row.page == 1), key=is_as_shown)
    # The opening post usually stays on top.
    if tops and (tops[-1].date or "") <= min((row.date for row in rows if row.date), default=""):
        ordered.sort(key=lambda row: row is not tops[-1])
    return _renumber(connection, ordered)


def turn_back(connection: Connection, thread_id: str) -> list[int]:
    """Undo `turn`."""
    rows = connection.execute(_LIVE, {"thread": thread_id}).all()
    last = max(rows, key=lambda row: row.position, default=None)
    is_topped = last is not None and any(row.position == 1 and row.page == last.page for row in rows)
    return _renumber(
        connection, sorted(rows, key=lambda row: (not is_topped or row.position > 1, row.page, -row.position))
    )


def close_gaps(connection: Connection, pinned: Sequence[Any], last: int) -> int:
    """Move posts up into the positions that pinned posts have left, as far as `last`. Returns by how many places."""
    gone = sorted((post for post in pinned if post.position <= last), key=lambda post: -post.position)
    for post in gone:
        later = update(posts).where(
            posts.c.thread_id == post.thread_id, posts.c.position.between(post.position + 1, last)
        )
        moved = connection.scalars(later.values(position=posts.c.position - 1).returning(posts.c.number)).all()
        if post.first_seen == post.fetched_at:  # a feed may have got them in the wrong place
            outbox.add(connection, post.forum_id, post.thread_id, [post.number, *moved])
    return len(gone)


def _renumber(connection: Connection, ordered: Sequence[Any]) -> list[int]:
    moved = {row.number: position for position, row in enumerate(ordered, 1) if row.position != position}
    if moved:
        rows = [{"post": number, "position": position} for number, position in moved.items()]
        connection.execute(update(posts).where(posts.c.number == bindparam("post")), rows)
    return list(moved)
