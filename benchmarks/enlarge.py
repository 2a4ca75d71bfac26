"""Make a store of any size quickly, by copying a small crawl's rows: python -m benchmarks.enlarge FOLDER [POSTS]

It is one forum with a topic. Each copy of a thread has its own ids, URLs, authors' names and dates, and the same words.
"""

from __future__ import annotations

import sys
from typing import Any

from sqlalchemy import Connection, Table, func, select

from benchmarks.scale import POSTS_A_THREAD, TRAITS
from ontoforum.query.tokens import spaced_words
from ontoforum.store.database import Store
from ontoforum.store.schema import pages, posts, threads, urls
from tests.offline import crawl
from tests.synthetic import generate

CRAWLED = 10_000  # posts
TOPIC_WORDS = ("migraine", "asthma", "cephalalgia", "ibuprofen")
# What a copy changes, in SQL. `:copy` is its number, and `:last` the highest row number of the original.
_NUMBER = "number + :copy * :last"
_OWN = "{} || '~' || :copy".format
CHANGES = {
    threads: {"id": _OWN("id"), "url": _OWN("url")},
    urls: {name: _OWN(name) for name in ("key", "url", "first_url", "thread_id")},
    pages: {"number": _NUMBER} | {name: _OWN(name) for name in ("address", "url", "thread_id")},
    posts: {"number": _NUMBER, "date": "date(date, -:copy || ' days') || substr(date, 11)"}
    | {name: _OWN(name) for name in ("id", "thread_id", "reply_to", "author")},
}


def build(folder: str, size: int) -> None:
    forum = generate(1, threads=min(size, CRAWLED) // POSTS_A_THREAD, topic_words=TOPIC_WORDS, **TRAITS)
    crawl(forum, folder, ontology="health", focus="order")
    with Store(folder) as store, store.writing() as connection:
        held = connection.execute(select(posts.c.number, posts.c.indexed_title, posts.c.text)).all()
        words = sorted((number, spaced_words(title), spaced_words(text)) for number, title, text in held)
        copies = range(1, -(-size // len(held)))
        for table, changes in CHANGES.items():
            _copy(connection, table, changes, copies)
        for copy in copies:
            rows = [(number + copy * words[-1][0], *texts) for number, *texts in words]
            connection.exec_driver_sql("INSERT INTO keywords (rowid, title, text) VALUES (?, ?, ?)", rows)
        print(f"{connection.scalar(select(func.count()).select_from(posts)):,} posts")


def _copy(connection: Connection, table: Table, changes: dict[str, str], copies: range) -> None:
    names = [f'"{column.name}"' for column in table.c]
    values = [changes.get(column.name, name) for column, name in zip(table.c, names, strict=True)]
    last: Any = connection.exec_driver_sql(f"SELECT max(rowid) FROM {table.name}").scalar()
    original = "rowid <= :last" + " AND kind = 'thread'" * ("kind" in table.c)
    statement = f"INSERT INTO {table.name} ({', '.join(names)}) SELECT {', '.join(values)} FROM {table.name}"
    for copy in copies:
        connection.exec_driver_sql(f"{statement} WHERE {original}", {"copy": copy, "last": last})


if __name__ == "__main__":
    build(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
