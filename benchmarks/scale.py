"""Crawl generated forums of two sizes with the real command, and time search, the web page and exports on the larger.

usage: python -m benchmarks.scale [POSTS ...] [--keep FOLDER]
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import exports, search, web
from ontoforum.store.database import Store
from tests.commands import FULL_SPEED, environment
from tests.synthetic import generate, serve

POSTS_A_THREAD = 12
# An ordinary forum, with none of the traps: this is about size.
TRAITS = {
    "urls": "slug-dot-id",
    "numbering": "from-one",
    "pager": "numbers",
    "past_end": "missing",
    "markup": "articles",
    "listing": "table",
    "opening": "same",
    "classes": "meaningful",
    "language": "en",
    "structure": "flat",
    "signatures": "marked",
    "counts": "replies",
    "session_ids": "none",
    "boards": 12,
    "posts_per_page": 20,
    "threads_per_page": 50,
    "mean_posts": POSTS_A_THREAD,
}


def crawl(posts: int, folder: Path) -> dict[str, float]:
    forum = generate(1, threads=posts // POSTS_A_THREAD, **TRAITS)
    with serve(forum):
        command = [sys.executable, "-m", "ontoforum", "crawl", forum.entry, "--dir", str(folder), "--json", *FULL_SPEED]
        command += ["-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8"]
        with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            counts = json.loads(process.stdout.read())["counts"]
            usage = os.wait4(process.pid, 0)[2]
    return {
        "posts in the forum": forum.post_count,
        "posts stored": counts["posts/new"],
        "requests": counts["requests"],
        "CPU ms a page": 1000 * (usage.ru_utime + usage.ru_stime) / counts["requests"],
        "peak MB": usage.ru_maxrss / 1024,
    }


def show(title: str, figures: dict[str, float]) -> None:
    print(title, *(f"  {name}: {round(value, 1):,}" for name, value in figures.items()), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="leave the stores in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pace = []
        for posts in arguments.posts:
            folder = (arguments.keep or Path(scratch)) / str(posts)
            show(f"Crawl of about {posts:,} posts", figures := crawl(posts, folder))
            pace.append(figures["CPU ms a page"])
        print(f"Time a page, largest forum against smallest: {pace[-1] / pace[0]:.2f}x")
        with Store(folder) as store:
            show("Search, ms", search.measure(store))
        show("Web pages, ms", web.measure(folder))
        show("Exports, peak MB", exports.measure(folder))


if __name__ == "__main__":
    main()
