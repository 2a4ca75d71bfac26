"""Matching time per post as the watches grow in number: python -m benchmarks.watches [COUNT...]

Posts are words drawn by their frequency in English. The time is that of finding a post's watches through the index in
an SQLite store, from cutting the post into words to checking each query that the index offers.
"""

from __future__ import annotations

import random
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice
from tempfile import TemporaryDirectory

import wordfreq

from ontoforum.query.percolation import Candidate
from ontoforum.store.database import Store
from ontoforum.store.watches import watch_queries
from ontoforum.store.watches.watch_queries import Watch
from ontoforum.watching.definitions import Definer

COUNTS = (100, 100_000, 1_000_000)
TARGET_COUNT, TARGET_MILLISECONDS = 100_000, 2.0
VOCABULARY, POSTS, WORDS_A_POST, POSTS_A_PAGE = 100_000, 2000, 100, 20
SAVED_AT_ONCE = 20_000
# Capitals stand for subjects: the words of rank 1,000 to 20,000. Small letters stand for the rarer words.
SHAPES = ("{a}", "{A} {B}", "{A} {B} {C}", '"{A} {B}"', "({A} OR {B}) {C}", "{A} {B} -{C}", "{A} {b:.5}*", "{a} OR {b}")


def main(counts: Sequence[int] = COUNTS) -> None:
    words = [word for word in wordfreq.top_n_list("en", VOCABULARY) if word.isascii() and word.isalpha()]
    chance = random.Random(0)
    weights = list(accumulate(wordfreq.word_frequency(word, "en") for word in words))
    posts = [" ".join(chance.choices(words, cum_weights=weights, k=WORDS_A_POST)) for _ in range(POSTS)]
    defined, held = _watches(words, chance), 0
    print(f"{'watches':>10}{'ms a post':>12}{'of it CPU':>12}{'matches a post':>17}")
    with TemporaryDirectory() as folder, Store(folder, create=True, url="") as store:
        for wanted in sorted(counts):
            while held < wanted:
                with store.writing() as connection:
                    held += watch_queries.save(connection, list(islice(defined, min(SAVED_AT_ONCE, wanted - held))))[0]
            elapsed, cpu, found = _measure(store, posts)
            target = f"   (target: {TARGET_MILLISECONDS} ms)" if wanted == TARGET_COUNT else ""
            print(f"{wanted:>10,}{elapsed:>12.2f}{cpu:>12.2f}{found:>17.2f}{target}", flush=True)


def _watches(words: list[str], chance: random.Random) -> Iterator[Watch]:
    definer, subjects, rare = Definer(), words[1000:20_000], words[20_000:]
    for number in count():
        chosen = dict(zip("ABCab", chance.sample(subjects, 3) + chance.sample(rare, 2), strict=True))
        yield definer.watch(f"watch {number}", chance.choice(SHAPES).format(**chosen))


def _measure(store: Store, posts: list[str]) -> tuple[float, float, float]:
    """For each post: the milliseconds that passed, those of CPU, and the matches."""
    start, cpu_start, found = time.perf_counter(), time.process_time(), 0
    for first in range(0, len(posts), POSTS_A_PAGE):
        with store.reading() as connection:
            page = [Candidate("", text) for text in posts[first : first + POSTS_A_PAGE]]
            found += sum(map(len, watch_queries.met_by(connection, page)))
    elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    return 1000 * elapsed / len(posts), 1000 * cpu / len(posts), found / len(posts)


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or COUNTS)
