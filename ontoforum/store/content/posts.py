"""Storing one page of a thread, so that each post is held once, in its place, with its earlier texts."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, or_, select, update

from ontoforum.pages.posts.text import is_same_post
from ontoforum.store.content import outbox, positions, replies
from ontoforum.store.content.deletions import Vanished, mark_deleted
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
    unnumbered: Collection[str] = ()  # the ids that were made from author and time, as the site gives no number
    moved: dict[str, str] = field(default_factory=dict)  # by a post's id here, its id in the thread that it has left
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


TELLING_TEXT = 30  # characters, which two posts of a thread do not share by chance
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
_LATEST_FETCHES = (
    select(posts.c.page, func.max(posts.c.fetched_at))
    .where(posts.c.thread_id == bindparam("thread"), posts.c.page.in_(bindparam("pages")))
    .group_by(posts.c.page)
)
_FURTHER_AWAY = select(posts).where(
    posts.c.id.in_(bindparam("ids"))
    | (
        (posts.c.thread_id == bindparam("thread"))
        & (posts.c.alias.in_(bindparam("ids")) | posts.c.date.concat("").in_(bindparam("dates")))
    )
)


def save_page(connection: Connection, page: ThreadPage, run_id: int | None, written: Written) -> None:
    thread_id = page.thread["id"]
    known = connection.execute(_THREAD, {"thread": thread_id}).all()
    held = _held_near(connection, page) if known or page.moved else {}
    start, before = _posts_before(connection, page) if page.page > 1 else (0, None)
    reading = known[0][0] if known else None
    # A reading that has missed a page cannot tell which posts have vanished.
    reading = page.fetched_at if page.page == 1 else reading if reading and before and before >= reading else None
    reading = reading and min(reading, page.fetched_at)  # learning may have fetched a later page first
    thread = page.thread | {"reading_started": reading if known or not page.is_last else None}
    connection.execute(upsert(connection, threads, ("id",), tuple(thread)), [thread])
    fresh: list[dict[str, Any]] = []
    earlier = _shown_earlier(connection, page, held)
    pairs = _pair(page, held, earlier, start)
    if pinned := [old for _, old in pairs if old is not None and old.id in earlier]:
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
            values["alias"] = None if post.id == old.id else post.id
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
        if (row.thread_id, row.page, row.fetched_at) == (thread_id, page.page, page.fetched_at) and row.id not in kept
    ]:
        written.deleted += mark_deleted(connection, Vanished(thread_id, ids=tuple(misread)), run_id)
    if page.newest_first:
        positions.turn(connection, thread_id, page.page, page.fetched_at)


def _held_near(connection: Connection, page: ThreadPage) -> dict[str, Row[Any]]:
    """The stored posts that this page may show, by the ids that they have in this thread."""
    where = {"thread": page.thread["id"], "low": page.page - 1, "high": page.page + 1}
    rows = list(connection.execute(_NEARBY, where))
    near = {row.alias or row.id for row in rows}
    if others := [
        name
        for post in page.posts
        if post.id not in near or post.id in page.unnumbered
        for name in (post.id, post.spare_id)
    ]:
        # Where ids are made from the author, only its time finds a post whose author has a new name.
        dates = [post.date for post in page.posts if post.id in page.unnumbered and post.id not in near and post.date]
        rows += connection.execute(_FURTHER_AWAY, where | {"ids": [*others, *page.moved.values()], "dates": dates})
    arrivals = {old: new for new, old in page.moved.items()}
    held = {row.id: row for row in rows if row.thread_id != page.thread["id"] and row.id not in arrivals}
    shown = {name for post in page.posts for name in (post.id, post.spare_id)}
    for row in [row for row in rows if row.id not in held]:
        has_old_name = row.id in shown and row.alias not in shown  # its author has it back, or the page is stale
        held[arrivals.get(row.id) or (row.id if has_old_name else row.alias or row.id)] = row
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


def _pair(
    page: ThreadPage, held: dict[str, Row[Any]], earlier: set[str], start: int
) -> list[tuple[PostRow, Row[Any] | None]]:
    """Each post that belongs to this page, with the row that already holds it. `start` posts precede the page."""
    own = {name: row for name, row in held.items() if row.thread_id == page.thread["id"] or name in page.moved}
    shown = {post.id for post in page.posts}
    unclaimed = {row.id: row for name, row in own.items() if name not in shown}
    opening = next((row for row in own.values() if row.position == 1 and row.id in earlier), None)
    # A page may begin with what an earlier one had, unless it is just one more of the post that it follows.
    before = next((row for row in own.values() if row.position == start and row.id in earlier), None)
    overlaps = any(
        top.id in held and held[top.id].id in earlier and not (before is not None and _says_the_same(before, top))
        for top in page.posts[:1]
    )
    pairs: list[tuple[PostRow, Row[Any] | None]] = []
    for post in page.posts:
        is_on_top, place = post is page.posts[0], start + len(pairs) + 1
        if is_on_top and opening is not None and _says_the_same(opening, post):
            continue  # every page repeats it
        old = held.get(post.id)
        is_repeat = overlaps and old is not None and len(post.text) > TELLING_TEXT and _says_the_same(old, post)
        if old is not None and post.id in page.unnumbered and old.id in earlier and not is_repeat:
            # One author, one time and the same words, but another place.
            post.id = post.spare_id = hashlib.blake2b(f"{post.id} {place}".encode(), digest_size=10).hexdigest()
            old = own.get(post.id)
        elif old is not None and (post.id not in own or _is_another_post(old, post)):
            post.id, old = post.spare_id, own.get(post.spare_id)
        if old is None:
            later = [row for row in unclaimed.values() if row.id not in earlier]
            # A new theme may number the posts differently. Without numbers, an edit or a new name changes the id.
            old = next((row for row in later if _says_the_same(row, post)), None)
            if old is None and post.id in page.unnumbered:
                old = next((row for row in later if _is_changed_copy(row, post, place)), None)
        # A post that was pinned above an earlier page belongs where it follows an older one.
        is_in_place = pairs and old is not None and old.position > 1 and (pairs[-1][0].date or "~") < (post.date or "")
        if old is None or is_in_place or old.id not in earlier:
            unclaimed.pop(old.id if old else "", None)
            pairs.append((post, old))
    return pairs


def _shown_earlier(connection: Connection, page: ThreadPage, held: dict[str, Row[Any]]) -> set[str]:
    """The posts that the latest fetch of an earlier page had. One that has moved on was not on that fetch."""
    rows = [row for row in held.values() if row.page < page.page and row.thread_id == page.thread["id"]]
    where = {"thread": page.thread["id"], "pages": list({row.page for row in rows})}
    latest = {number: time for number, time in connection.execute(_LATEST_FETCHES, where)} if rows else {}  # noqa: C416
    return {row.id for row in rows if row.status == "live" and row.fetched_at == latest[row.page]}


def _is_changed_copy(old: Row[Any], post: PostRow, place: int) -> bool:
    """Whether it is the stored post with another text, or under another name."""
    if old.position == place and len(post.text) > TELLING_TEXT and old.text.split() == post.text.split():
        return True
    is_timed = len(post.date or "") > len("2000-01-01")
    is_added_to = len(old.text) > TELLING_TEXT and post.text.startswith(old.text)
    if not _is_same_time(old, post) or not (
        old.position == place or is_added_to or (is_timed and old.date == post.date)
    ):
        return False
    if is_timed and (old.date, old.position) == (post.date, place) and old.status == "live":
        return True
    return bool(old.author == post.author or (post.text and old.text.split() == post.text.split()))


def _is_same_time(old: Row[Any], post: PostRow) -> bool:
    return bool(old.date_text == post.date_text or not (old.date and post.date) or old.date[:16] == post.date[:16])


def _is_another_post(old: Row[Any], post: PostRow) -> bool:
    return bool(
        old.text != post.text and old.author != post.author and (old.date, old.date_text) != (post.date, post.date_text)
    )


def _says_the_same(old: Row[Any], post: PostRow) -> bool:
    same_time = _is_same_time(old, post)
    # An earlier reading may have taken another name or other words from the same markup.
    same_author = old.author == post.author or bool(old.date_text and old.date_text == post.date_text)
    if old.author == post.author and old.text.split() == post.text.split():
        return same_time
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
    if (
        edited
        or old.status != "live"
        or old.thread_id != values["thread_id"]
        or old.author != values["author"]
        or old.date != values["date"]
    ):
        written.changed += 1
        values["run_id"] = run_id
        outbox.add(connection, old.forum_id, values["thread_id"], [old.number])
    connection.execute(update(posts).where(posts.c.number == old.number), values)


def _quoted(quotes: Sequence[dict[str, Any]]) -> list[list[str]]:
    return [quote["text"].split() for quote in quotes]
