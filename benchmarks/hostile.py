"""The invariant "every post, or not complete", over hostile forums whose seeds development has not used.

usage: python -m benchmarks.hostile [FORUMS [FIRST_SEED]]
"""

import sys
import tempfile
from collections import Counter
from statistics import fmean

from tests.hostile import trial
from tests.synthetic import generate_hostile

FIRST_SEED = 920_000


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    first = int(sys.argv[2]) if len(sys.argv) > 2 else FIRST_SEED
    ends: Counter[tuple[str, str]] = Counter()
    efficiency = []
    for seed in range(first, first + count):
        forum = generate_hostile(seed)
        with tempfile.TemporaryDirectory() as folder:
            result = trial(forum, folder)
        is_scripted = "script_pager" in forum.traits.hostile
        state = "whole" if not result.mistakes else "short, with a script for a pager" if is_scripted else "not whole"
        ends[state, result.verdict or result.outcome] += 1
        efficiency.append(forum.efficiency)
        if result.is_silent or state == "not whole":
            print(f"seed {seed}: {result.verdict}, {result.mistakes[0]}, {forum.traits.hostile}", flush=True)
    print(f"{count} hostile forums, mean efficiency {fmean(efficiency):.3f}")
    for (state, verdict), forums in sorted(ends.items()):
        print(f"  {forums:4} {state}: {verdict}")


if __name__ == "__main__":
    main()
