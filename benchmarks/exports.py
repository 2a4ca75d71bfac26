"""The peak memory of each format's export: python -m benchmarks.exports FOLDER"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ontoforum.exports.formats import FORMATS

# A process starts with its parent's peak, so a small one stands between the caller and the export.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def measure(folder: Path | str) -> dict[str, float]:
    """Megabytes of resident memory, by format. Each export is written to a temporary folder and removed."""
    exports = {name: ["--format", name] for name in FORMATS} | {"jsonl, pseudonymized": ["--pseudonymize"]}
    return {name: peak_megabytes(folder, options) for name, options in exports.items()}


def peak_megabytes(folder: Path | str, options: list[str]) -> float:
    with TemporaryDirectory() as scratch:
        export = [sys.executable, "-m", "ontoforum", "export", "--dir", str(folder), "-o", f"{scratch}/out", *options]
        environment = os.environ | {"ONTOFORUM_PSEUDONYM_KEY": "a key for the benchmark"}
        return int(subprocess.check_output([sys.executable, "-c", METER, *export], env=environment)) / 1e6


def main() -> None:
    for name, megabytes in measure(sys.argv[1]).items():
        print(f"{name:24}{megabytes:7.0f} MB")


if __name__ == "__main__":
    main()
