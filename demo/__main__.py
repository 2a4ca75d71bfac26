"""Crawl the demo forum from a deep page, and show what was learned and found."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from demo.forum import DemoForum

_RESULTS = Path("ontoforum-data", "demo")
_FULL_SPEED = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False"]


def demonstrate(forum: DemoForum) -> int:
    _RESULTS.mkdir(parents=True, exist_ok=True)
    folder = os.path.relpath(tempfile.mkdtemp(prefix="run-", dir=_RESULTS))
    steps = [
        ["crawl", forum.deep_url, "--ontology", "health", "--dir", folder, *_FULL_SPEED],
        ["profile", forum.entry, "--dir", folder],
        ["status", "--dir", folder],
        ["search", "migraine", "--dir", folder],
    ]
    for step in steps:
        print(f"\n$ {shlex.join(['ontoforum', *step])}", flush=True)
        if status := subprocess.run([sys.executable, "-m", "ontoforum", *step], check=False).returncode:
            print(f"\nThe demo stopped: `ontoforum {step[0]}` ended with status {status}.", file=sys.stderr)
            return 1
    print(f"\nThe results stay in {folder}.")
    return 0


def serve(forum: DemoForum) -> int:
    print(f"Sign in as {forum.member_name} with the password {forum.member_password}. Ctrl-C stops it.", flush=True)
    with suppress(KeyboardInterrupt):
        threading.Event().wait()
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m demo", description=__doc__)
    parser.add_argument("--serve", action="store_true", help="only serve the forum, until Ctrl-C")
    run = serve if parser.parse_args().serve else demonstrate
    try:
        with tempfile.TemporaryDirectory(prefix="ontoforum-demo-") as folder, DemoForum(folder) as forum:
            print(f"A django-machina forum is running at {forum.entry}", flush=True)
            return run(forum)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
