"""Write requirements.txt: what pip would install now for the project with its development extra.

usage: python -m scripts.lock
"""

import json
import subprocess
import sys
from pathlib import Path

HEADER = "# The pinned set for development and CI. It is made from pyproject.toml by 'make lock'.\n"


def main() -> None:
    command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--dry-run",
        "--ignore-installed",
        "--report=-",
        ".[dev]",
    ]
    packages = [item["metadata"] for item in json.loads(subprocess.check_output(command))["install"]]
    pins = sorted(f"{it['name'].lower()}=={it['version']}" for it in packages if it["name"] != "ontoforum")
    # From Python 3.14 on, zstd is in the standard library and its backport cannot be installed.
    lines = [f"{pin}; python_version < '3.14'" if pin.startswith("backports") else pin for pin in pins]
    Path("requirements.txt").write_text(HEADER + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
