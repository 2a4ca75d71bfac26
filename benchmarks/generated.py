"""The whole crawl against generated forums whose seeds neither development nor training has used.

usage: python -m benchmarks.generated [FORUMS]
"""

from __future__ import annotations

import sys
import tempfile
from collections import Counter
from statistics import fmean

from tests.offline import crawl
from tests.scoring import STRUCTURAL, count_mistakes
from tests.synthetic import generate

FIRST_SEED = 500_000
STARTS = ("thread", "entry", "index", "other", "home")


def measure(title: str, count: int, **traits: int) -> None:
    forums_with: Counter[str] = Counter()
    efficiency, coverage = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        forum = generate(seed, **traits)
        with tempfile.TemporaryDirectory() as folder:
            mistakes = count_mistakes(forum, crawl(forum, folder, forum.start_url(STARTS[seed % 5], seed)).items)
        forums_with.update(list(mistakes))
        forums_with["no mistake at all"] += not mistakes
        forums_with["every post once and in its place"] += not any(mistakes[kind] for kind in STRUCTURAL)
        efficiency.append(forum.efficiency)
        coverage.append(forum.coverage)
    print(f"{count} {title}: mean coverage {fmean(coverage):.3f}, mean efficiency {fmean(efficiency):.3f}")
    for kind, forums in forums_with.most_common():
        print(f"  {forums:4} with {kind}")


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    measure("forums", count)
    measure("forums of six threads", count, threads=6)


if __name__ == "__main__":
    main()
