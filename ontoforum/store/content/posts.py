"""Storing one page of a thread, so that each post is held once, in its place, with its earlier texts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, Update, bindparam, func, or_, select, update

from ontoforum.pages.posts.text import is_same_post
from ontoforum.store.content import outbox, positions, replies
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import posts, revisions, threads
from ontoforum.store.sql import upsert


@dataclass(slots=True)
class PostRow:
    """A post as it is to be stored."""

    id: str
    spare_id: str  # in case the site's number turns out to belong to another post of the thread
    reply_to: str | None
    url: str
    author: str | None
    date: str | None
    date_text: str | None
    text: str
    html: str
    quotes: list[dict[str, Any]]
    concepts: list[dict[str, Any]]
    links: list[dict[str, Any]] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    poll: dict[str, Any] | None = None
    shown_author: str | None = None  # with the forum's note, such as "(not verified)"


@dataclass(slots=True)
class ThreadPage:
    """One page of a thread as it is to be stored."""

    thread: dict[str, Any]  # columns of the thread, `id`, `forum_id` and `title` among them
    page: int
    posts: list[PostRow]
    fetched_at: str
    members_only: bool = False
    is_last: bool = True
    newest_first: bool = False  # the forum shows replies in that order


@dataclass(slots=True)
class Written:
    """What a write amounted to, and what the keyword index has to do about it."""

    new: int = 0
    changed: int = 0
    deleted: int = 0
    matches: int = 0  # of watches, for their webhooks
    unindex: list[IndexEntry] = field(default_factory=list)
    index: list[IndexEntry] = field(default_factory=list)


_NEARBY = select(posts).where(
    posts.c.thread_id == bindparam("thread"),
    or_(posts.c.page == 1, posts.c.page.between(bindparam("low"), bindparam("high"))),
)
_THREAD = select(threads.c.reading_started).where(threads.c.id == bindparam("thread"))
_INSERT = posts.insert()
_EARLIER = (posts.c.thread_id == bindparam("thread"), posts.c.page < bindparam("page"))
_LAST_PAGE_BEFORE = select(func.max(posts.c.page)).where(*_EARLIER)
_ON_PAGE = select(posts.c.id, posts.c.number, posts.c.position, posts.c.fetched_at).where(
    posts.c.thread_id == bindparam("thread"), posts.c.page == bindparam("page"), posts.c.status == "live"
)
_VANISH = (
    update(posts)
    .where(posts.c.thread_id == bindparam("thread"), posts.c.status == "live")
    .values(status="deleted", run_id=bindparam("run"))
    .returning(posts.c.number, posts.c.forum_id)
)
_VANISH_IF_UNSEEN = _VANISH.where(posts.c.fetched_at < bindparam("since"))
_WITH_IDS = select(posts).where(posts.c.id.in_(bindparam("ids")))


def save_page(connection: Connection, page: ThreadPage, run_id: int | None, written: Written) -> None:
    thread_id = page.thread["id"]
    known = connection.execute(_THREAD, {"thread": thread_id}).all()
    held = _held_near(connection, page) if known else {}
    start, before = _posts_before(connection, page) if page.page > 1 else (0, None)
    reading = known[0][0] if known else None
    # A reading that has missed a page cannot tell which posts have vanished.
    reading = page.fetched_at if page.page == 1 else reading if reading and before and before >= reading else None
    reading = reading and min(reading, page.fetched_at)  # learning may have fetched a later page first
    thread = page.thread | {"reading_started": None if page.is_last else reading}
    connection.execute(upsert(connection, threads, ("id",), tuple(thread)), [thread])
    fresh: list[dict[str, Any]] = []
    pairs = _pair(page, held)
    if pinned := [old for _, old in pairs if old is not None and _was_shown_earlier(old, page, held)]:
        start -= positions.close_gaps(connection, pinned, start)
    replies.resolve(
        connection, thread_id, page.page, [(post, post.id if old is None else old.id) for post, old in pairs]
    )
    for position, (post, old) in enumerate(pairs, start + 1):
        title = (page.thread["title"] or "") if position == 1 else ""
        values = _values(post, page) | {"position": position, "indexed_title": title}
        if old is None:
            fresh.append(values | {"id": post.id, "first_seen": page.fetched_at, "revision": 1, "run_id": run_id})
        else:
            _see_again(connection, old, values, run_id, written)
    if fresh:
        connection.execute(_INSERT, fresh)
        numbers = {
            row[0]: row[1] for row in connection.execute(_ON_PAGE, {"thread": thread_id, "page": page.page}).all()
        }
        written.index += [IndexEntry(numbers[row["id"]], row["indexed_title"], row["text"]) for row in fresh]
        written.new += len(fresh)
        outbox.add(connection, page.thread["forum_id"], thread_id, [numbers[row["id"]] for row in fresh])
    # What an earlier reading of this very fetch found, and this one does not, was never a post.
    kept = {old.id for _, old in pairs if old is not None}
    if misread := [
        row.id
        for row in held.values()
        if (row.page, row.fetched_at) == (page.page, page.fetched_at) and row.id not in kept
    ]:
        _mark(connection, _VANISH.where(posts.c.id.in_(misread)), written, thread=thread_id, run=run_id)
    if known and reading and page.is_last:
        mark_deleted(connection, thread_id, run_id, written, unseen_since=reading)
    if page.newest_first:
        positions.turn(connection, thread_id, page.page, page.fetched_at)


def end_reading(connection: Connection, thread_id: str, run_id: int | None, written: Written) -> None:
    """The page that was stored last has turned out to be the thread's last, though it offered another."""
    if started := connection.scalar(_THREAD, {"thread": thread_id}):
        mark_deleted(connection, thread_id, run_id, written, unseen_since=started)
        connection.execute(update(threads).where(threads.c.id == thread_id).values(reading_started=None))


def mark_deleted(
    connection: Connection, thread_id: str, run_id: int | None, written: Written, unseen_since: str | None = None
) -> None:
    """Posts that have vanished are kept."""
    if unseen_since:
        _mark(connection, _VANISH_IF_UNSEEN, written, thread=thread_id, run=run_id, since=unseen_since)
    else:
        _mark(connection, _VANISH, written, thread=thread_id, run=run_id)


def _mark(connection: Connection, statement: Update, written: Written, **values: Any) -> None:
    rows = connection.execute(statement, values).all()
    if rows:
        written.deleted += len(rows)
        outbox.add(connection, rows[0].forum_id, values["thread"], [row.number for row in rows])


def _held_near(connection: Connection, page: ThreadPage) -> dict[str, Row[Any]]:
    where = {"thread": page.thread["id"], "low": page.page - 1, "high": page.page + 1}
    held = {row.id: row for row in connection.execute(_NEARBY, where)}
    if others := [name for post in page.posts if post.id not in held for name in (post.id, post.spare_id)]:
        held |= {row.id: row for row in connection.execute(_WITH_IDS, {"ids": others})}
    return held


def _posts_before(connection: Connection, page: ThreadPage) -> tuple[int, str | None]:
    """How many posts precede the page, and when the page before it was fetched. A missing one is taken to be full."""
    [(last_page,)] = connection.execute(_LAST_PAGE_BEFORE, {"thread": page.thread["id"], "page": page.page}).all()
    if last_page is None:
        return (page.page - 1) * len(page.posts), None
    rows = connection.execute(_ON_PAGE, {"thread": page.thread["id"], "page": last_page}).all()
    # Posts that the latest fetch of that page did not show have moved or vanished.
    latest = max((fetched_at for *_, fetched_at in rows), default=None)
    taken = [position for *_, position, fetched_at in rows if fetched_at == latest]
    missing = page.page - 1 - last_page
    return max(taken, default=0) + missing * len(taken), None if missing else latest


def _pair(page: ThreadPage, held: dict[str, Row[Any]]) -> list[tuple[PostRow, Row[Any] | None]]:
    """Each post that belongs to this page, with the row that already holds it."""
    claimed = {post.id for post in page.posts}
    opening = next((row for row in held.values() if row.position == 1 and row.status == "live"), None)
    pairs: list[tuple[PostRow, Row[Any] | None]] = []
    for post in page.posts:
        old = held.get(post.id)
        if old is not None and _is_another_post(old, post):
            post.id, old = post.spare_id, held.get(post.spare_id)
        if old is None:
            if page.page > 1 and opening is not None and _says_the_same(opening, post):
                continue
            # A new theme may number the posts differently.
            earlier = (row for row in held.values() if row.id not in claimed and row.page >= page.page)
            old = next((row for row in earlier if _says_the_same(row, post)), None)
        # A post that was pinned above an earlier page belongs where it follows an older one.
        is_in_place = pairs and old is not None and old.position > 1 and (pairs[-1][0].date or "~") < (post.date or "")
        if old is None or is_in_place or not _was_shown_earlier(old, page, held):
            claimed.add(post.id if old is None else old.id)
            pairs.append((post, old))
    return pairs


def _was_shown_earlier(old: Row[Any], page: ThreadPage, held: dict[str, Row[Any]]) -> bool:
    """As the opening post is where every page repeats it. A post that has moved was not on that page's last fetch."""
    if old.page >= page.page or old.status != "live":
        return False
    return all(row.fetched_at <= old.fetched_at for row in held.values() if row.page == old.page)


def _is_another_post(old: Row[Any], post: PostRow) -> bool:
    return bool(
        old.text != post.text and old.author != post.author and (old.date, old.date_text) != (post.date, post.date_text)
    )


def _says_the_same(old: Row[Any], post: PostRow) -> bool:
    same_time = old.date_text == post.date_text or not (old.date and post.date) or old.date[:16] == post.date[:16]
    # An earlier reading may have taken another name or other words from the same markup.
    same_author = old.author == post.author or bool(old.date_text and old.date_text == post.date_text)
    if old.author == post.author and old.text.split() == post.text.split():
        return bool(same_time)
    return bool(same_time and same_author and post.html and old.html == post.html and old.url == post.url)


def _values(post: PostRow, page: ThreadPage) -> dict[str, Any]:
    return {
        "forum_id": page.thread["forum_id"],
        "thread_id": page.thread["id"],
        "page": page.page,
        "reply_to": post.reply_to,
        "url": post.url,
        "author": post.author,
        "date": post.date,
        "date_text": post.date_text,
        "fetched_at": page.fetched_at,
        "status": "live",
        "members_only": page.members_only,
        "text": post.text,
        "html": post.html,
        "quotes": post.quotes,
        "concepts": post.concepts,
        "links": post.links,
        "files": post.files,
        "mentions": post.mentions,
        "poll": post.poll,
    }


def _see_again(
    connection: Connection, old: Row[Any], values: dict[str, Any], run_id: int | None, written: Written
) -> None:
    values["reply_to"] = old.reply_to or values["reply_to"]
    values["members_only"] &= old.members_only
    if old.date and len(values["date"] or "") <= len(old.date) and old.fetched_at != values["fetched_at"]:
        values["date"] = old.date  # "2 hours ago" said more than "3 years ago" does now
    edited = old.text.split() != values["text"].split() or _quoted(old.quotes) != _quoted(values["quotes"])
    if edited and old.fetched_at != values["fetched_at"] and not is_same_post(old._mapping, values):
        kept = {name: getattr(old, name) for name in ("revision", "fetched_at", "text", "html", "quotes")}
        connection.execute(revisions.insert().values(post_id=old.id, **kept))
        values["revision"] = old.revision + 1
    if (old.text, old.indexed_title) != (values["text"], values["indexed_title"]):
        written.unindex.append(IndexEntry(old.number, old.indexed_title, old.text))
        written.index.append(IndexEntry(old.number, values["indexed_title"], values["text"]))
    if edited or old.status != "live" or old.author != values["author"] or old.date != values["date"]:
        written.changed += 1
        values["run_id"] = run_id
        outbox.add(connection, old.forum_id, old.thread_id, [old.number])
    connection.execute(update(posts).where(posts.c.number == old.number), values)


def _quoted(quotes: Sequence[dict[str, Any]]) -> list[list[str]]:
    return [quote["text"].split() for quote in quotes]
