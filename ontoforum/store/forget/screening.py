"""Keeping what was forgotten out of what a crawl stores."""

from dataclasses import asdict, replace

from sqlalchemy import delete, select

from ontoforum.reconcile.identity import Basis, Match
from ontoforum.store.content.page_cache import CacheEntry
from ontoforum.store.content.posts import PostRow, ThreadPage, Written
from ontoforum.store.content.tombstones import FORUM, Forgotten, mark, post_marks
from ontoforum.store.forget.pages import redacted, shows_forgotten
from ontoforum.store.forget.quotations import unquoted
from ontoforum.store.schema import posts, threads
from ontoforum.store.updates import identities, writer


def cacheable(forgotten: Forgotten, entry: CacheEntry, thread: ThreadPage | None) -> CacheEntry | None:
    """The entry, with what was forgotten cut out of its page, or None if that cannot be done."""
    if forgotten.among([FORUM]) or (is_forgotten_thread(forgotten, thread) if thread else entry.kind == "thread"):
        return None  # a thread's page without its posts was fetched for learning, and they are not known yet
    gone: list[str] = []
    staying: list[str] = []
    for post, screened in zip(thread.posts, _screened(forgotten, thread), strict=True) if thread else ():
        assert thread is not None
        if screened.tombstone:
            gone.append(post.text)
        else:
            gone += unquoted(forgotten, asdict(post), thread.thread["id"]).gone
            staying.append(screened.text)
    if gone:
        download = redacted(forgotten, entry.download, entry.encoding, gone, staying)
        return replace(entry, download=download) if download else None
    return None if shows_forgotten(forgotten, entry.download, entry.encoding) else entry


def is_forgotten_thread(forgotten: Forgotten, page: ThreadPage) -> bool:
    return bool(forgotten.among([mark("thread", page.thread["id"])]))


def save_page(forgotten: Forgotten, page: ThreadPage, run_id: int | None, written: Written) -> bool:
    """Store a page without what was forgotten. Returns whether its thread has any post left."""
    connection, thread_id = forgotten.connection, page.thread["id"]
    screened = _screened(forgotten, page)
    writer.save_page(connection, replace(page, posts=screened), run_id, written)
    is_empty = ~select(posts.c.id).where(posts.c.thread_id == thread_id).exists()
    return not (
        page.is_last and connection.execute(delete(threads).where(threads.c.id == thread_id, is_empty)).rowcount
    )


def _screened(forgotten: Forgotten, page: ThreadPage) -> list[PostRow]:
    matching, thread_id, screened = identities.match(forgotten.connection, page), page.thread["id"], []
    for post, match, own_mark in zip(page.posts, matching.matches, matching.marks, strict=True):
        if _is_forgotten(forgotten, post, match, own_mark, thread_id):
            screened.append(replace(post, tombstone=mark("post", match.id)))
        else:
            values = unquoted(forgotten, asdict(post), thread_id).values
            screened.append(replace(post, mentions=forgotten.without_authors(post.mentions), **values))
    return screened


def _is_forgotten(forgotten: Forgotten, post: PostRow, match: Match, own_mark: str, thread_id: str) -> bool:
    """A post that the store holds is another than the forgotten one, however like it."""
    marks = [mark("author", name) for name in (post.author, post.shown_author) if name]
    if match.basis in (Basis.SAME, Basis.REPEAT, Basis.MOVED):
        return bool(forgotten.among(marks))
    marks += [mark("post", name) for name in (post.id, post.spare_id, match.id)]
    number = own_mark if own_mark.startswith("#") else None
    marks += post_marks(thread_id, number, post.author, post.date, post.text, post.is_timed)
    return bool(forgotten.among(marks)) or forgotten.has_all_of(post.text)
