"""The same store on SQLite and on PostgreSQL: python -m benchmarks.postgres [POSTS]

It times a crawl, the copy and each kind of search, against a throw-away server on this machine.
"""

from __future__ import annotations

import os
import random
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from benchmarks.search import measure
from ontoforum.store.copying import copy_store
from ontoforum.store.database import URL_VARIABLE, Store
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import posts, threads
from tests.offline import crawl, stored_posts
from tests.postgres import running_cluster
from tests.synthetic import generate
from tests.web.visitor import TRAITS

WORDS_A_POST, VOCABULARY, POSTS_A_THREAD = 60, 50_000, 20


def main(count: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as name, running_cluster() as cluster:
        folder, url = Path(name), cluster.new_database()
        _crawl("", folder, "first.test")
        with Store(folder, url="") as source, Store(folder, create=True, url=url) as target:
            _grow(source, stored_posts(folder)[0]["forum_id"], count)
            started = time.perf_counter()
            copy_store(source, target, lambda _table, _rows: None)
            print(f"{f'copy of {count:,} posts':36}{time.perf_counter() - started:9.1f} s")
            for label, place in (("SQLite", ""), ("PostgreSQL", url)):
                started = time.perf_counter()
                pages = _crawl(place, folder, "second.test")
                print(f"{'crawl into ' + label:36}{(time.perf_counter() - started) * 1000 / pages:9.1f} ms a page")
            print(f"{'search, ms':36}{'SQLite':>9}{'PostgreSQL':>12}")
            on_server = measure(target)
            for kind, milliseconds in measure(source).items():
                print(f"{kind:36}{milliseconds:9.1f}{on_server[kind]:12.1f}")


def _crawl(url: str, folder: Path, host: str) -> int:
    os.environ[URL_VARIABLE] = url
    forum = generate(3, origin=f"http://{host}", **TRAITS | {"threads": 300})
    return len(crawl(forum, folder, ontology="health", focus="order").asked)


def _grow(store: Store, forum_id: str, count: int) -> None:
    """Adds posts whose words follow Zipf's law."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnop", k=rng.randint(3, 9))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    with store.writing() as connection:
        model = connection.execute(posts.select().limit(1)).one()._asdict()
        for first in range(10**4, 10**4 + count, POSTS_A_THREAD):
            thread = {"id": f"t{first}", "forum_id": forum_id, "url": "", "board": f"board {first % 7}", "rank": 1}
            rows = [
                model
                | {"number": number, "id": f"p{number}", "thread_id": thread["id"], "indexed_title": ""}
                | {"author": f"user {number % 997}", "position": number - first + 1}
                | {"text": " ".join(rng.choices(words, cum_weights=weights, k=WORDS_A_POST))}
                for number in range(first, first + POSTS_A_THREAD)
            ]
            connection.execute(threads.insert(), thread)
            connection.execute(posts.insert(), rows)
            keyword_index.add(connection, [IndexEntry(row["number"], "", row["text"]) for row in rows])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
