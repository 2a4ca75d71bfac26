"""Random histories of changes and bad days, and the invariants that they violate.

usage: python -m benchmarks.histories [HISTORIES [FIRST_SEED]]

A single history is also told step by step.
"""

import sys
import tempfile
from collections import defaultdict
from time import perf_counter

from tests.histories import History, kind_of

FIRST_SEED = 710_000


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    first = int(sys.argv[2]) if len(sys.argv) > 2 else FIRST_SEED
    by_kind: dict[str, dict[int, str]] = defaultdict(dict)
    clean, started = 0, perf_counter()
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            history = History(seed, folder)
            violations = history.play()
        clean += not violations
        for violation in violations:
            by_kind[kind_of(violation)][seed] = violation.partition(": ")[2]
        if count == 1:
            print(*history.story, sep="\n")
    print(f"{clean} of {count} histories violate nothing ({perf_counter() - started:.0f} s)")
    for kind, examples in sorted(by_kind.items(), key=lambda item: -len(item[1])):
        print(f"  {len(examples):4} {kind}")
        for seed in list(examples)[:3]:
            print(f"         seed {seed}: {examples[seed]}")


if __name__ == "__main__":
    main()
