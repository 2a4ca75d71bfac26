"""Keeping what was forgotten out of what a crawl stores."""

from dataclasses import asdict, replace

from sqlalchemy import Connection, delete, select, update

from ontoforum.store.content import posts as post_store
from ontoforum.store.content.page_cache import CacheEntry
from ontoforum.store.content.posts import PostRow, ThreadPage, Written
from ontoforum.store.content.tombstones import FORUM, Forgotten, content_mark, mark, passage_mark
from ontoforum.store.forget.pages import redacted, shows_forgotten
from ontoforum.store.forget.quotations import unquoted
from ontoforum.store.schema import gaps, outbox, posts, revisions, threads
from ontoforum.store.sql import upsert

_STAND_IN = "forgotten"  # as its URL
_UNTOUCHED = -1  # as its run


def cacheable(forgotten: Forgotten, entry: CacheEntry, thread: ThreadPage | None) -> CacheEntry | None:
    """The entry, with what was forgotten cut out of its page, or None if that cannot be done."""
    if forgotten.among([FORUM]) or (is_forgotten_thread(forgotten, thread) if thread else entry.kind == "thread"):
        return None  # a thread's page without its posts was fetched for learning, and they are not known yet
    gone: list[str] = []
    staying: list[str] = []
    for post in thread.posts if thread else ():
        assert thread is not None
        if _is_forgotten(forgotten, post, thread.thread["id"]):
            gone.append(post.text)
        else:
            values, quoted = unquoted(forgotten, asdict(post), thread.thread["id"])
            gone += quoted
            staying.append(values.get("text", post.text))
    if gone:
        download = redacted(forgotten, entry.download, entry.encoding, gone, staying)
        return replace(entry, download=download) if download else None
    return None if shows_forgotten(forgotten, entry.download, entry.encoding) else entry


def is_forgotten_thread(forgotten: Forgotten, page: ThreadPage) -> bool:
    return bool(forgotten.among([mark("thread", page.thread["id"])]))


def save_page(forgotten: Forgotten, page: ThreadPage, run_id: int | None, written: Written) -> bool:
    """Store a page without what was forgotten. Returns whether its thread has any post left.

    Positions, repeated posts and deletions are all worked out from the stored neighbours. So for the length of this
    write, each forgotten post has a stand-in, which holds only its place and its mark.
    """
    connection, thread_id = forgotten.connection, page.thread["id"]
    before = _put_stand_ins(connection, page)
    post_store.save_page(connection, replace(page, posts=_screened(forgotten, page)), run_id, written)
    stand_ins = (posts.c.thread_id == thread_id, posts.c.url == _STAND_IN)
    rows = connection.execute(select(posts).where(*stand_ins)).all()
    if rows:
        places = [{name: getattr(row, name) for name in gaps.columns.keys()} for row in rows]  # noqa: SIM118
        connection.execute(upsert(connection, gaps, ("id",)), places)
        ids = select(posts.c.id).where(*stand_ins)
        replies = update(posts).where(posts.c.thread_id == thread_id, posts.c.reply_to.in_(ids))
        connection.execute(replies.values(reply_to=None))
        connection.execute(delete(outbox).where(outbox.c.number.in_(select(posts.c.number).where(*stand_ins))))
        connection.execute(delete(revisions).where(revisions.c.post_id.in_(ids)))
        connection.execute(delete(posts).where(*stand_ins))
    numbers = {row.number for row in rows}
    written.index = [entry for entry in written.index if entry.number not in numbers]
    written.unindex = [entry for entry in written.unindex if entry.number not in numbers]
    for row in rows:
        if row.run_id != _UNTOUCHED:
            count = "new" if row.id not in before else "deleted" if row.status == "deleted" else "changed"
            setattr(written, count, getattr(written, count) - 1)
    is_empty = ~select(posts.c.id).where(posts.c.thread_id == thread_id).exists()
    return not (
        page.is_last and connection.execute(delete(threads).where(threads.c.id == thread_id, is_empty)).rowcount
    )


def _is_forgotten(forgotten: Forgotten, post: PostRow, thread_id: str) -> bool:
    marks = [mark("post", post.id), mark("post", post.spare_id), mark("author", post.author)]
    marks += [mark("author", post.shown_author)] if post.shown_author else []
    return bool(forgotten.among([*marks, content_mark(thread_id, post.author, post.date, post.text)]))


def _screened(forgotten: Forgotten, page: ThreadPage) -> list[PostRow]:
    thread_id, screened = page.thread["id"], []
    for post in page.posts:
        if _is_forgotten(forgotten, post, thread_id):
            words = passage_mark(thread_id, post.text)
            screened.append(PostRow(post.id, post.spare_id, None, _STAND_IN, None, None, None, words, "", [], []))
        else:
            screened.append(replace(post, **unquoted(forgotten, asdict(post), thread_id).values))
        if (mentions := forgotten.without_authors(screened[-1].mentions)) != screened[-1].mentions:
            screened[-1] = replace(screened[-1], mentions=mentions)
    return screened


def _put_stand_ins(connection: Connection, page: ThreadPage) -> set[str]:
    places = connection.execute(select(gaps).where(gaps.c.thread_id == page.thread["id"])).all()
    if places:
        blank = {"forum_id": page.thread["forum_id"], "url": _STAND_IN, "run_id": _UNTOUCHED, "html": ""}
        blank |= {"first_seen": page.fetched_at, "revision": 1, "members_only": False, "quotes": [], "concepts": []}
        connection.execute(upsert(connection, threads, ("id",), ()), page.thread)
        connection.execute(posts.insert(), [blank | place._asdict() for place in places])
    return {place.id for place in places}
