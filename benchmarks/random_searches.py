"""The CPU time of the first page of random searches, most of them broad.

usage: python -m benchmarks.random_searches FOLDER [SEED]

Words come from random posts, so each is as likely as it is common. Filters come from other posts, so they may conflict.
"""

import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, func, select

from ontoforum.query.expansion import Expansion, expand
from ontoforum.query.parser import parse_query
from ontoforum.query.tokens import words_of
from ontoforum.query.tree import Query
from ontoforum.store.content.post_records import select_posts
from ontoforum.store.database import Store
from ontoforum.store.schema import posts
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import search_posts
from ontoforum.topics.topic import load_topic

SEARCHES, GOAL = 600, 200  # ms
LONGEST = 20  # words
# Each makes a query from some words in a row.
KINDS: dict[str, Callable[[list[str]], str]] = {
    "word": lambda words: words[0],
    "three words": lambda words: " ".join(words[:3]),
    "sentence": " ".join,
    "any word": " OR ".join,
    "phrase": lambda words: f'"{" ".join(words[: 2 + len(words) % 3])}"',
    "prefix": lambda words: f"{words[0][: 1 + len(words) % 4]}*",
    "without": lambda words: f"{words[0]} -{words[1]} -{words[2]}",
    "concept and words": lambda words: "headache " + " ".join(words[: len(words) // 3]),
    "concept or words": lambda words: "headache OR " + " OR ".join(words[: len(words) // 3]),
}


def searches(connection: Connection, rng: random.Random) -> Iterator[tuple[str, str, Query | Expansion, Filters]]:
    """The kind, text, query and filters of each."""
    last, ontology = connection.execute(select(func.max(posts.c.number))).scalar_one(), load_topic(["health"]).ontology

    def any_post() -> Row[Any]:
        return connection.execute(select_posts().where(posts.c.number >= rng.randint(1, last)).limit(1)).one()

    for kind in rng.choices(list(KINDS), k=SEARCHES):
        while len(words := words_of(any_post().text)) < LONGEST:
            pass
        start = rng.randint(0, len(words) - LONGEST)
        query = parse_query(text := KINDS[kind](words[start : start + rng.randint(5, LONGEST)]))
        post = any_post()
        values = {
            "forum": post.forum_id,
            "board": post.board,
            "author": post.author,
            rng.choice(["since", "until"]): (any_post().date or "")[:10] or None,
            "relevant": any_post().relevant,
            "min_rank": any_post().rank,
            "concept": next((it["iri"] for it in any_post().concepts), None),
        }
        filters = Filters(**dict(rng.sample(list(values.items()), rng.choice([0, 0, 1, 2, 3]))))
        yield kind, text, expand(query, ontology, ["en"]) if kind.startswith("concept") else query, filters


def milliseconds(connection: Connection, query: Query | Expansion, filters: Filters) -> float:
    start = time.process_time()
    list(search_posts(connection, query, filters, quick=True).hits)
    return (time.process_time() - start) * 1000


def main(folder: str, seed: str = "0") -> None:
    times: dict[str, list[float]] = {kind: [] for kind in [*KINDS, "all"]}
    with Store(folder) as store, store.reading() as connection:
        for kind, text, query, filters in searches(connection, random.Random(int(seed))):
            if (taken := milliseconds(connection, query, filters)) > GOAL:
                print(f"{taken:6.0f} ms: {text}", dict(asdict(filters).items() - asdict(Filters()).items()))
            times[kind].append(taken)
            times["all"].append(taken)
    print(f"{'ms':20}{'median':>8}{'longest':>8}  over {GOAL}")
    for kind, own in times.items():
        print(f"{kind:20}{statistics.median(own):8.0f}{max(own):8.0f}  {sum(it > GOAL for it in own)} of {len(own)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
