"""A post as people receive it: the same fields in feeds, exports and search results."""

from typing import Any

from sqlalchemy import Row, Select, select

from ontoforum.store.schema import forums, posts, threads

_COLUMNS = (
    posts.c.id,
    posts.c.thread_id,
    posts.c.forum_id,
    posts.c.position,
    posts.c.reply_to,
    forums.c.entry.label("forum"),
    threads.c.board,
    threads.c.title,
    posts.c.url,
    posts.c.author,
    posts.c.date,
    posts.c.date_text,
    posts.c.first_seen,
    posts.c.fetched_at,
    posts.c.revision,
    posts.c.status,
    forums.c.language,
    posts.c.members_only,
    posts.c.text,
    posts.c.html,
    posts.c.quotes,
    threads.c.rank,
    posts.c.concepts,
    posts.c.links,
    posts.c.files,
    posts.c.mentions,
    threads.c.relevant,
    posts.c.poll,
)
FIELDS = tuple(str(column.name) for column in _COLUMNS)


def select_posts() -> Select[Any]:
    """Posts with their threads and forums. Each row has the fields, and after them the post's `number`."""
    return select(*_COLUMNS, posts.c.number).select_from(
        posts.join(threads, threads.c.id == posts.c.thread_id).join(forums, forums.c.id == posts.c.forum_id)
    )


def record_of(row: Row[Any]) -> dict[str, Any]:
    """The fields of a row from `select_posts`, without the columns that follow them."""
    return dict(zip(FIELDS, row, strict=False))
