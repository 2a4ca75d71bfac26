"""The invariant "every post, or not complete", when one of the first boards or threads that a crawl asks for is broken.

usage: python -m benchmarks.faults [FORUMS [FIRST_SEED]]
"""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.hostile import Trial, trial
from tests.synthetic import faults, generate

FIRST_SEED = 1_500_000
PAGES_BROKEN = 7  # one at a time


def _tried(seed: int) -> list[tuple[str, Trial, Trial]]:
    """For each broken page, the first crawl and a healthy one after it. Empty unless a healthy first is complete."""
    forum, asked, results = generate(seed, threads=10 + 10 * (seed % 3), mean_posts=2.0), list[str](), []
    with tempfile.TemporaryDirectory() as folder:
        if trial(forum, folder, answer=asked.append).verdict != "complete":
            return []
    urls = [url for url in dict.fromkeys(asked) if forum.peek(url).kind in ("index", "thread")]
    for place, url in enumerate(urls[:PAGES_BROKEN]):
        name, trouble = list(faults.TROUBLES.items())[(seed + place) % len(faults.TROUBLES)]
        with tempfile.TemporaryDirectory() as folder:
            first = trial(forum, folder, answer=trouble(forum, faults.only(url)))
            results.append((f"seed {seed}, {name} at {url}", first, trial(forum, folder)))
    return results


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    start = int(sys.argv[2]) if len(sys.argv) > 2 else FIRST_SEED
    ends: Counter[str] = Counter()
    with ProcessPoolExecutor() as pool:
        for results in pool.map(_tried, range(start, start + count)):
            for name, first, second in results:
                is_silent = first.is_silent or second.is_silent
                ends.update({"crawls": 1, "wrongly complete": is_silent, "whole after an update": not second.mistakes})
                if is_silent or second.mistakes:
                    print(f"{name}: {first.verdict}, then {second.verdict}, {second.mistakes[:1]}", flush=True)
    print(", ".join(f"{number} {words}" for words, number in ends.items()))


if __name__ == "__main__":
    main()
