"""Copy real forums with wget and HTTrack, and score the import of each copy beside a live crawl.

usage: python -m benchmarks.archives.forums CORPORA [FORUM ...] [--httrack] [--keep FOLDER]
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from tests.archives.tools import httrack, wget
from tests.commands import FULL_SPEED, environment, json_lines, ontoforum

FORUMS = ("emojibattler", "expressjs", "kotik", "ugubuntu", "hmail", "squarepenguin", "momopeds")
ONLY_PAGES = ("-*.css*", "-*.js*", "-*.png", "-*.gif", "-*.jpg")  # the recordings have nothing else
# A process starts with its parent's peak, so a small one stands between the caller and the command.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Run(NamedTuple):
    outcome: str
    posts: int
    pages: int
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        pace = f"{self.pages:6,} pages, {self.pages / self.cpu_seconds:3.0f} a CPU second"
        return f"{self.posts:7,} posts, {pace}, peak {self.peak_megabytes:3.0f} MB, {self.outcome}"


def metered(*words: object) -> Run:
    command = [sys.executable, "-c", METER, sys.executable, "-m", "ontoforum", *map(str, words), "--json"]
    *lines, usage = subprocess.check_output(command, env=environment(), text=True).splitlines()
    reports = list(map(json.loads, lines))
    posts, *pages = (
        sum(it["counts"].get(name, 0) for it in reports) for name in ("posts/new", "pages/index", "pages/thread")
    )
    return Run(" ".join(it["outcome"] for it in reports), posts, sum(pages), *map(float, usage.split()))


def trial(lab: Path, name: str, folder: Path, with_httrack: bool) -> None:
    scorer = importlib.import_module("score_wild")
    recording = scorer.load(lab / "wild" / f"{name}.jsonl.xz")
    for row in recording.responses.values():
        if row.get("location", "").startswith("http") and not row["location"].startswith(recording.header["origin"]):
            row["location"] = "/elsewhere"  # wget would follow it there
    with scorer.Replay(recording) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        entry = server.url(recording.header["entry"])
        runs = {"live": metered("crawl", entry, "--dir", folder / "live", *FULL_SPEED)}
        copies = dict(zip(("wget folder", "wget WARC"), wget(entry, folder / "copies"), strict=True))
        copies |= {"HTTrack": httrack(entry, folder / "copies" / "httrack", *ONLY_PAGES)} if with_httrack else {}
        server.shutdown()
    copies["own WARC"] = folder / "copies" / "own.warc.gz"
    ontoforum("export", "--dir", folder / "live", "--format", "warc", "-o", copies["own WARC"])
    runs |= {kind: metered("import", path, "--dir", folder / kind) for kind, path in copies.items()}
    posts = {kind: json_lines(ontoforum("export", "--dir", folder / kind).stdout) for kind in runs}
    for kind, run in runs.items():
        figures = scorer.post_figures(recording.content["threads"], posts[kind])
        live = {it["id"]: it["url"] for it in posts["live"]}
        figures["same ids"] = sum(it["id"] in live for it in posts[kind]) / len(live)
        figures["same URLs"] = sum(live.get(it["id"]) == it["url"] for it in posts[kind]) / len(live)
        scores = "".join(f"{it} {figures[it]:.3f}  " for it in ("found", "real", "exact", "same ids", "same URLs"))
        print(f"{name:14}{kind:12}{scores}{run}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("forums", nargs="*", default=FORUMS)
    parser.add_argument("--httrack", action="store_true", help="with HTTrack too, which takes a few pages a second")
    parser.add_argument("--keep", type=Path, help="leave the copies and stores in this folder")
    arguments = parser.parse_args()
    sys.path.insert(0, str(lab := arguments.corpora / "forumlab"))
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.forums:
            trial(lab, name, (arguments.keep or Path(scratch)).resolve() / name, arguments.httrack)


if __name__ == "__main__":
    main()
