"""Run the benchmarks, each in a process of its own.

usage: python -m benchmarks [NAME ...]
"""

import subprocess
import sys

from tests.corpora import CORPORA

# Each with whether it is given the corpora's folder.
BENCHMARKS = {
    "recordings": True,
    "tuning": False,
    "generated": False,
    "histories": False,
    "hostile": False,
    "faults": False,
    "ontologies": False,
    "concept_search": True,
    "review": True,
    "watches": False,
    "postgres": False,
    "nodes": False,
    "archives.forums": True,
    "archives.memory": False,
    "features": False,
    "scale": False,
}


def main() -> None:
    names = sys.argv[1:] or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        raise SystemExit(f"There is no benchmark '{unknown[0]}'. Choose from: {', '.join(BENCHMARKS)}.")
    for name in names:
        print(f"\n== {name}", flush=True)
        if BENCHMARKS[name] and not CORPORA.exists():
            print(f"Skipped: the corpora are not in {CORPORA}. Set ONTOFORUM_CORPORA to their folder.")
            continue
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *[str(CORPORA)] * BENCHMARKS[name]], check=True)


if __name__ == "__main__":
    main()
