"""Bringing stored posts up to what a crawl has learned since it stored them. None of this is a revision."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from ontoforum.store.content import outbox
from ontoforum.store.content.posts import Written
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import posts, threads
from ontoforum.store.sql import batches
from ontoforum.store.watches import watch_matches

Concepts = list[dict[str, Any]]


def retext(
    connection: Connection,
    forum_id: str,
    author: str,
    correct: Callable[[str], tuple[str, Concepts]],
    *,
    pseudonymize: bool = False,
) -> None:
    """Replace the text of an author's posts, as when their signature has become known."""
    written = Written()
    columns = (posts.c.number, posts.c.thread_id, posts.c.text, posts.c.indexed_title)
    for row in connection.execute(select(*columns).where(posts.c.forum_id == forum_id, posts.c.author == author)).all():
        text, concepts = correct(row.text)
        if text != row.text:
            connection.execute(update(posts).where(posts.c.number == row.number).values(text=text, concepts=concepts))
            written.unindex.append(IndexEntry(row.number, row.indexed_title, row.text))
            written.index.append(IndexEntry(row.number, row.indexed_title, text))
            outbox.add(connection, forum_id, row.thread_id, [row.number])
    keyword_index.remove(connection, written.unindex)
    keyword_index.add(connection, written.index)
    watch_matches.note(connection, written.index, written.unindex, pseudonymize=pseudonymize)


def redate(connection: Connection, forum_id: str, resolve: Callable[[str, datetime], str | None]) -> None:
    """Date the posts that had no date, as when the order of day and month has become known."""
    undated = (posts.c.forum_id == forum_id, posts.c.date.is_(None), posts.c.date_text.is_not(None))
    columns = (posts.c.number, posts.c.thread_id, posts.c.date_text, posts.c.fetched_at)
    for row in connection.execute(select(*columns).where(*undated)).all():
        if date := resolve(row.date_text, datetime.fromisoformat(row.fetched_at)):
            connection.execute(update(posts).where(posts.c.number == row.number).values(date=date))
            outbox.add(connection, forum_id, row.thread_id, [row.number])


def thread_ids(connection: Connection, forum_id: str) -> list[str]:
    return list(connection.scalars(select(threads.c.id).where(threads.c.forum_id == forum_id)))


def texts_by_thread(connection: Connection, ids: Sequence[str]) -> Iterator[tuple[str, list[Any]]]:
    columns = (
        posts.c.thread_id,
        posts.c.number,
        posts.c.page,
        posts.c.author,
        posts.c.text,
        posts.c.concepts,
        threads.c.title,
    )
    for batch in batches(ids):
        query = select(*columns).join(threads, threads.c.id == posts.c.thread_id)
        query = query.where(posts.c.thread_id.in_(batch), posts.c.status == "live").order_by(
            posts.c.thread_id, posts.c.position
        )
        for thread_id, rows in groupby(connection.execute(query).all(), lambda row: row.thread_id):
            yield thread_id, list(rows)


def set_concepts(connection: Connection, concepts: dict[int, Concepts]) -> None:
    if concepts:
        rows = [{"post": number, "concepts": found} for number, found in concepts.items()]
        connection.execute(update(posts).where(posts.c.number == bindparam("post")), rows)


def set_threads(connection: Connection, values: dict[str, dict[str, Any]]) -> None:
    """Set the same columns of many threads."""
    if values:
        rows = [{"thread": thread_id, **columns} for thread_id, columns in values.items()]
        connection.execute(update(threads).where(threads.c.id == bindparam("thread")), rows)


def thread_scores(connection: Connection, forum_id: str) -> Sequence[Any]:
    columns = (threads.c.id, threads.c.board_key, threads.c.score, threads.c.rank, threads.c.relevant)
    return connection.execute(select(*columns).where(threads.c.forum_id == forum_id)).all()


def set_board(connection: Connection, forum_id: str, board_key: str, new_key: str, name: str | None) -> None:
    """File the threads of one board under another."""
    connection.execute(
        update(threads).filter_by(forum_id=forum_id, board_key=board_key).values(board_key=new_key, board=name)
    )
