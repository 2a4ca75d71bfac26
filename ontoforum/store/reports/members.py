"""What the store knows of a forum's people, as pseudonyms need it."""

from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, select

from ontoforum.store.schema import posts, threads
from ontoforum.store.sql import BATCH


def authors(connection: Connection, forum_id: str) -> list[str | None]:
    return list(connection.scalars(select(posts.c.author).filter_by(forum_id=forum_id).distinct()))


def number_before(connection: Connection, forum_id: str, newest: int) -> int:
    """The number after which the forum has just that many posts, or 0 if it has no more."""
    numbers = select(posts.c.number).filter_by(forum_id=forum_id).order_by(posts.c.number.desc())
    return connection.scalar(numbers.offset(newest).limit(1)) or 0


def posts_after(connection: Connection, forum_id: str, number: int) -> Iterator[Mapping[Any, Any]]:
    """The forum's posts that were stored after that one, in order, with the fields in which names occur."""
    fields = posts.c["number", "author", "position", "text", "quotes", "mentions"]
    # By the thread's forum, so that the database goes by the numbers and not through all of the forum's posts.
    later = (
        select(*fields, threads.c.title).join(threads).where(threads.c.forum_id == forum_id, posts.c.number > number)
    )
    return iter(connection.execute(later.order_by(posts.c.number).execution_options(yield_per=BATCH)).mappings())
