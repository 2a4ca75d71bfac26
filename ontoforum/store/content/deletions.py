"""Posts that a forum no longer shows. They are noted as unseen first, and marked deleted only once that is proved."""

from typing import NamedTuple

from sqlalchemy import Connection, select, update

from ontoforum.store.content import outbox
from ontoforum.store.schema import gaps, posts, threads

MINUTE = len("2000-01-01T00:00")


class Ending(NamedTuple):
    """That a thread has been read to its last page, with what its listing has just said of it."""

    thread_id: str
    least_posts: int = 0
    latest: str | None = None


class Vanished(NamedTuple):
    """Posts of one thread that are proved to be gone: all of them, unless a field narrows that."""

    thread_id: str
    unseen_since: str | None = None
    from_page: int = 1
    ids: tuple[str, ...] | None = None
    spares_members: bool = False  # a guest's reading says nothing of what only a member has seen


def note_unseen(connection: Connection, ending: Ending) -> None:
    """After a reading that missed no page, note the posts that it lacked, unless the listing speaks for them."""
    this = threads.c.id == ending.thread_id
    if not (started := connection.scalar(select(threads.c.reading_started).where(this))):
        return
    live = select(posts.c.fetched_at, posts.c.date).filter_by(thread_id=ending.thread_id, status="live")
    rows = connection.execute(live).all()
    seen = [(row.date or "")[:MINUTE] for row in rows if row.fetched_at >= started]
    unseen = {(row.date or "")[:MINUTE] for row in rows if row.fetched_at < started}
    forgotten = (
        connection.scalars(select(gaps.c.id).filter_by(thread_id=ending.thread_id, status="live")).all()
        if unseen
        else ()
    )
    is_last_post_unseen = bool(ending.latest) and (ending.latest or "")[:MINUTE] in unseen - set(seen)
    is_lacking = unseen and len(seen) + len(forgotten) >= ending.least_posts and not is_last_post_unseen
    connection.execute(
        update(threads).where(this).values(reading_started=None, unseen_since=started if is_lacking else None)
    )


def awaiting_proof(connection: Connection, forum_id: str) -> list[Vanished]:
    """The threads in which a reading has lacked posts."""
    noted = select(threads.c.id, threads.c.unseen_since).filter_by(forum_id=forum_id)
    return [Vanished(*row) for row in connection.execute(noted.where(threads.c.unseen_since.is_not(None)))]


def is_between_pages(connection: Connection, vanished: Vanished) -> bool:
    """Whether a lacking post stood where two pages meet. If one of them was stale, it may have slipped between them."""
    live = select(posts.c.page, posts.c.position, posts.c.fetched_at).filter_by(
        thread_id=vanished.thread_id, status="live"
    )
    rows = connection.execute(live).all()
    page_at = {row.position: row.page for row in rows if row.fetched_at >= vanished.unseen_since}
    lacking = (row.position for row in rows if row.fetched_at < vanished.unseen_since)
    return any(place in page_at and page_at.get(place - 1, 1) < page_at[place] for place in lacking)


def mark_deleted(connection: Connection, vanished: Vanished, run_id: int | None) -> int:
    """The posts are kept, and go to the feeds once more. Returns how many there were."""
    chosen = (
        update(posts).filter_by(thread_id=vanished.thread_id, status="live").where(posts.c.page >= vanished.from_page)
    )
    if vanished.unseen_since:
        chosen = chosen.where(posts.c.fetched_at < vanished.unseen_since)
        connection.execute(update(threads).filter_by(id=vanished.thread_id).values(unseen_since=None))
    if vanished.spares_members:
        chosen = chosen.filter_by(members_only=False)
    if vanished.ids is not None:
        chosen = chosen.where(posts.c.id.in_(vanished.ids))
    rows = connection.execute(
        chosen.values(status="deleted", run_id=run_id).returning(posts.c.number, posts.c.forum_id)
    ).all()
    if rows:
        outbox.add(connection, rows[0].forum_id, vanished.thread_id, [row.number for row in rows])
    return len(rows)
