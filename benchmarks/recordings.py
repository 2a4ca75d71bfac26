"""Quality and CPU time on the recorded forums and saved pages.

usage: python -m benchmarks.recordings CORPORA [PART ...]
parts: real cpu pages scrambled starts weather update focus
"""

from __future__ import annotations

import hashlib
import json
import lzma
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from ontoforum.learning.entry import fallback_entry
from ontoforum.urls.normalize import address
from tests.scorers import (
    ENGINES,
    REAL_FORUMS,
    score_pages,
    score_real_forum,
    score_recordings,
    topic_arguments,
    update_recording,
)

CLASSES = re.compile(r'(\bclass=")([^"]*)')


def show(title: str, figures: dict[str, float], *names: str) -> None:
    print(f"{title:34}", *(f"{name}={figures[name]:g}" for name in names or figures), flush=True)


def real(corpora: Path) -> None:
    ratios = []
    for name in REAL_FORUMS:
        figures = score_real_forum(corpora, name)
        ratios.append(figures["cpu_s"] / score_real_forum(corpora, name, "--baseline")["cpu_s"])
        show(name, figures | {"cpu_ratio": round(ratios[-1], 2)})
    print(f"CPU against the baseline: {median(ratios):.2f}x at the median, {max(ratios):.2f}x at worst")


def cpu(corpora: Path) -> None:
    ours = score_recordings(corpora, "--start", "thread")
    baseline = score_recordings(corpora, "--baseline")["mean"]["cpu_s"]
    for engine, figures in ours.items():
        show(engine, figures)
    print(f"CPU against the baseline's {baseline:g} s: {ours['mean']['cpu_s'] / baseline:.2f}x")


def pages(corpora: Path) -> None:
    show("saved pages", score_pages(corpora))


def scrambled(corpora: Path) -> None:
    """Each class name becomes a meaningless one, the same on every page."""

    def scramble(found: re.Match[str]) -> str:
        names = (hashlib.sha256(name.encode()).digest()[:7] for name in found[2].split())
        return found[1] + " ".join("".join(chr(ord("a") + byte % 26) for byte in name) for name in names)

    with tempfile.TemporaryDirectory() as scratch:
        lab = Path(shutil.copytree(corpora / "forumlab", Path(scratch, "forumlab"), copy_function=shutil.copyfile))
        for path in (lab / "recordings").iterdir():
            header, *rows = _rows(path)
            with lzma.open(path, "wt", encoding="utf-8", preset=0) as lines:
                for row in [header, *(row | {"body": CLASSES.sub(scramble, row["body"])} for row in rows)]:
                    print(json.dumps(row), file=lines)
        for engine, figures in score_recordings(Path(scratch), "--start", "thread").items():
            show(f"{engine}, classes scrambled", figures)


def starts(corpora: Path) -> None:
    cases = [("home", 1), *((start, seed) for start in ("index", "other") for seed in (1, 2, 3))]
    runs = [score_recordings(corpora, "--start", start, "--seed", seed) for start, seed in cases]
    missed = [
        (engine, *case)
        for case, run in zip(cases, runs, strict=True)
        for engine in ENGINES
        if run[engine]["coverage"] < 0.99
    ]
    total = len(cases) * len(ENGINES)
    print(f"{total - len(missed)} of {total} runs reach coverage 0.99; missed: {missed}")
    right = []
    for engine in ENGINES:
        header, *rows = _rows(corpora / "forumlab" / "recordings" / f"{engine}.jsonl.xz")
        paths = [row["path"] for row in random.Random(1).sample(rows, 100)]
        entry = address(header["origin"] + header["entry"])
        right += [address(fallback_entry(header["origin"] + path)) == entry for path in paths]
    print(f"The fallback rule alone finds the entry from {sum(right) / len(right):.0%} of 100 random URLs of each")


def weather(corpora: Path) -> None:
    for name in ("flaky", "sessions"):
        figures = score_recordings(corpora, "--weather", name)
        show(
            name,
            figures["mean"] | {"least found": min(it["found"] for it in figures.values())},
            "least found",
            "efficiency",
        )


def update(corpora: Path) -> None:
    for engine in ENGINES:
        with tempfile.TemporaryDirectory() as folder:
            requests, posts = update_recording(corpora, engine, Path(folder))
        show(f"{engine}, unchanged", {"requests": requests, "posts": len(posts)})


def focus(corpora: Path) -> None:
    for mode in ("tunnel", "order", "average"):
        for topic in ("sci.med", "sci.space"):
            figures = score_recordings(corpora, *topic_arguments(corpora, topic, f"-a focus={mode}"))["mean"]
            show(f"{mode}, {topic}", figures, "recall", "precision", "strays", "cost", "cost_to_90")
    for topic in ("sci.med", "sci.space"):
        show(f"no focus, {topic}", score_recordings(corpora, "--topic", topic)["mean"], "cost_to_90")


def _rows(path: Path) -> list[dict]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def main() -> None:
    parts = {part.__name__: part for part in (real, cpu, pages, scrambled, starts, weather, update, focus)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]).resolve())


if __name__ == "__main__":
    main()
