"""Storing one page of a thread: its observation, and the difference that it makes to the posts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, update

from ontoforum.pages.content.text import is_same_post
from ontoforum.reconcile.identity import Basis, Match
from ontoforum.reconcile.observations import FORGOTTEN, REMOVED, Observation, latest
from ontoforum.store.content import outbox, replies
from ontoforum.store.content.posts import Matching, PostRow, ThreadPage, Written
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import posts, revisions, threads
from ontoforum.store.sql import batches, upsert
from ontoforum.store.updates import identities
from ontoforum.store.updates import threads as thread_store
from ontoforum.store.updates.observations import Log

_THREAD = select(threads.c.title, threads.c.board).where(threads.c.id == bindparam("thread"))
_INSERT = posts.insert()
_UPDATE = update(posts).where(posts.c.number == bindparam("post"))
_BY_ID = select(posts).where(posts.c.id.in_(bindparam("ids")))
_NUMBERS = select(posts.c.id, posts.c.number).where(
    posts.c.thread_id == bindparam("thread"), posts.c.page == bindparam("page")
)


def save_page(connection: Connection, page: ThreadPage, run_id: int | None, written: Written) -> None:
    _PageWriter(connection, page, run_id, written).write()


def save_end(
    connection: Connection, forum_id: str, thread_id: str, end: Observation, run_id: int | None, written: Written
) -> None:
    """Store that a thread does not have a page."""
    Log(connection, forum_id, "thread", thread_id).add(end)
    thread_store.settle(connection, forum_id, thread_id, run_id, written)


def refile(connection: Connection, thread_id: str, board_key: str | None, board: str | None) -> None:
    """Put a thread into another board. If that has another name, its posts go to the feeds again."""
    old = connection.execute(_THREAD, {"thread": thread_id}).first()
    connection.execute(update(threads).filter_by(id=thread_id).values(board_key=board_key, board=board))
    if old and old.board != board:
        outbox.add_threads(connection, [thread_id])


class _PageWriter:
    def __init__(self, connection: Connection, page: ThreadPage, run_id: int | None, written: Written) -> None:
        self.connection, self.page, self.run_id, self.written = connection, page, run_id, written
        self.forum_id, self.thread_id = page.thread["forum_id"], page.thread["id"]
        self.matching: Matching = identities.match(connection, page)
        pages = latest(self.matching.near)
        self.before, self.own = pages.get(page.page - 1), pages.get(page.page)
        self.has_later = any(number > page.page for number in pages)
        # While this holds, the page only repeats or prolongs the thread, and the positions need no reconciling.
        self.is_regular = not page.newest_first

    def write(self) -> None:
        connection, page, matching = self.connection, self.page, self.matching
        self._save_thread()
        entries = [_entry(*pair) for pair in zip(page.posts, matching.matches, strict=True)]
        entries += [REMOVED + name for name in page.stubs]
        seen = Observation(page.page, page.fetched_at, tuple(entries), "", page.is_last, page.is_behind)
        seen = replace(seen, expects_news=page.expects_news, members_only=page.members_only)
        same_fetch = next((it for it in matching.near if (it.page, it.time) == (seen.page, seen.time)), None)
        if same_fetch and page.is_from_cache:
            seen = replace(same_fetch, entries=seen.entries)
        self._save_posts(same_fetch)
        Log(connection, self.forum_id, "thread", self.thread_id).add(seen, matching.near)
        # What an earlier reading of this very fetch found, and this one does not, was never a post.
        if misread := [it.id for it in matching.unmatched if it.fetched_at == page.fetched_at and it.status == "live"]:
            thread_store.delete_posts(connection, self.forum_id, self.thread_id, misread, self.run_id, self.written)
        is_regular = self.is_regular and self._prolongs(seen)
        if not seen.is_last:
            if not is_regular:
                thread_store.postpone(connection, self.forum_id, self.thread_id)
        elif not is_regular or (matching.near and thread_store.is_noted(connection, self.thread_id)):
            thread_store.settle(connection, self.forum_id, self.thread_id, self.run_id, self.written)

    def _prolongs(self, seen: Observation) -> bool:
        """Whether an observation leaves all that is known of the thread as it is, but for new posts at its end."""
        own, matches = self.own, self.matching.matches
        if seen.is_behind or any(entry[0] in (FORGOTTEN, REMOVED) for entry in seen.entries):
            return False
        if own and not (seen.extends(own) and seen.time >= own.time):
            return False
        added = matches[len(own.entries) if own else 0 :]
        if not added:
            return not seen.expects_news and not (seen.is_last and self.has_later)
        is_opening = added[0].basis is Basis.REPEAT and added[0].held is not None and added[0].held.position == 1
        follows = seen.page == 1 or (self.before is not None and bool(self.before.entries))
        return follows and not self.has_later and all(it.is_new for it in added[is_opening:])

    def _save_thread(self) -> None:
        connection, thread = self.connection, self.page.thread
        old = connection.execute(_THREAD, {"thread": self.thread_id}).first() if self.matching.near else None
        connection.execute(upsert(connection, threads, ("id",), tuple(thread)), [thread])
        if old and tuple(old) != (thread["title"], thread.get("board")):
            outbox.add_threads(connection, [self.thread_id])
            self.is_regular = False

    def _save_posts(self, same_fetch: Observation | None) -> None:
        connection, page, matching = self.connection, self.page, self.matching
        own: list[tuple[PostRow, Match, int]] = []
        position = matching.start
        for post, match in zip(page.posts, matching.matches, strict=True):
            position += match.basis is not Basis.REPEAT and not post.is_placeholder
            if not (
                match.basis is Basis.REPEAT or post.tombstone or post.is_placeholder or match.id in matching.strays
            ):
                own.append((post, match, position))
        replies.resolve(connection, self.thread_id, page.page, [(post, match.id) for post, match, _ in own])
        self._add([(post, match.id, position) for post, match, position in own if match.is_new])
        self._see_again([it for it in own if not it[1].is_new], same_fetch)
        stored = {match.id for _, match, _ in own}
        marks = zip(matching.marks, matching.matches, strict=True)
        identities.register(connection, self.forum_id, {mark: it.id for mark, it in marks if it.id in stored})

    def _add(self, new: Sequence[tuple[PostRow, str, int]]) -> None:
        if not new:
            return
        connection, page = self.connection, self.page
        first: dict[str, Any] = {"first_seen": page.fetched_at, "revision": 1, "run_id": self.run_id}
        rows = [self._values(post, name) | self._place(position) | first | {"id": name} for post, name, position in new]
        connection.execute(_INSERT, rows)
        numbers = dict(connection.execute(_NUMBERS, {"thread": self.thread_id, "page": page.page}).all())
        self.written.index += [IndexEntry(numbers[row["id"]], row["indexed_title"], row["text"]) for row in rows]
        self.written.new += len(rows)
        outbox.add(connection, self.forum_id, self.thread_id, [numbers[row["id"]] for row in rows])

    def _see_again(self, known: Sequence[tuple[PostRow, Match, int]], same_fetch: Observation | None) -> None:
        """An older fetch changes nothing, and the same one revives only what it was not taken to show before."""
        connection, time = self.connection, self.page.fetched_at
        names = [match.id for _, match, _ in known]
        held = {row.id: row for ids in batches(names) for row in connection.execute(_BY_ID, {"ids": ids})}
        updates, changed = [], []
        for post, match, position in known:
            old = held[match.id]
            was_shown = same_fetch is not None and old.id in same_fetch.entries
            if time < old.fetched_at or (old.status != "live" and was_shown):
                continue
            values = self._values(post, old.id) | {"post": old.number, "revision": old.revision, "run_id": old.run_id}
            if old.status == "live" and old.thread_id == self.thread_id:
                values |= {"position": old.position, "indexed_title": old.indexed_title}
            else:
                values |= self._place(position)
                self.is_regular = False
            if old.thread_id != self.thread_id:
                thread_store.postpone(connection, self.forum_id, old.thread_id)
            if self._revise(old, values):
                values["run_id"] = self.run_id
                changed.append(old.number)
            updates.append(values)
        if updates:
            connection.execute(_UPDATE, updates)
        self.written.changed += len(changed)
        outbox.add(connection, self.forum_id, self.thread_id, changed)

    def _revise(self, old: Row[Any], values: dict[str, Any]) -> bool:
        """Keep what the stored post knows better, and its text if that was edited. Returns whether it has changed."""
        is_later = old.fetched_at != values["fetched_at"]
        values["reply_to"] = old.reply_to or values["reply_to"]
        values["members_only"] &= old.members_only
        if old.date and len(values["date"] or "") <= len(old.date) and is_later:
            values["date"] = old.date  # "2 hours ago" said more than "3 years ago" does now
        is_edited = old.text.split() != values["text"].split() or _quoted(old.quotes) != _quoted(values["quotes"])
        if is_edited and is_later and not is_same_post(old._mapping, values):
            kept = {name: getattr(old, name) for name in ("revision", "fetched_at", "text", "html", "quotes")}
            self.connection.execute(revisions.insert().values(post_id=old.id, **kept))
            values["revision"] = old.revision + 1
        if (old.text, old.indexed_title) != (values["text"], values["indexed_title"]):
            self.written.unindex.append(IndexEntry(old.number, old.indexed_title, old.text))
            self.written.index.append(IndexEntry(old.number, values["indexed_title"], values["text"]))
        return is_edited or any(
            getattr(old, name) != values[name] for name in ("status", "thread_id", "author", "date")
        )

    def _place(self, position: int) -> dict[str, Any]:
        return {"position": position, "indexed_title": (self.page.thread["title"] or "") if position == 1 else ""}

    def _values(self, post: PostRow, name: str) -> dict[str, Any]:
        page = self.page
        return {
            "forum_id": self.forum_id,
            "thread_id": self.thread_id,
            "page": page.page,
            "alias": None if post.id == name else post.id,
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


def _entry(post: PostRow, match: Match) -> str:
    return FORGOTTEN + post.tombstone if post.tombstone else REMOVED * post.is_placeholder + match.id


def _quoted(quotes: Sequence[dict[str, Any]]) -> list[list[str]]:
    return [quote["text"].split() for quote in quotes]
