"""Whether the real forums give the same posts from any start, and whether a wrong selector raises a doubt.

usage: python -m benchmarks.learning CORPORA starts|selectors [FORUM ...]
"""

import argparse
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ontoforum.crawling.teaching.cache import Cached
from ontoforum.crawling.teaching.teach import load
from ontoforum.learning.template.model import Finder
from ontoforum.store.content import forums
from ontoforum.store.database import Store
from tests.offline import crawl, stored_posts
from tests.scorers import REAL_FORUMS, Recorded

COMPARED = ("id", "text", "author", "date")
WITH_WRONG_SELECTORS = (
    *("gameplay", "sakura", "hmail", "lsqa", "momopeds"),
    *("opendcl", "radixtalk", "squarepenguin", "tracks", "webmidi"),
)


def starts(forum: Recorded, folder: Path) -> str:
    """The share of the posts on which crawls from the entry and from two threads agree."""
    origin = forum.recording.header["origin"]
    threads = [origin + row["path"] for row in forum.recording.responses.values() if row["kind"] == "thread"]
    results = []
    for place, url in enumerate([forum.entry, *Random(1).sample(threads, 2)]):
        crawl(forum, folder / str(place), url, window=8)
        results.append({tuple(post[name] for name in COMPARED) for post in stored_posts(folder / str(place))})
    return f"{len(set.intersection(*results)) / max(map(len, results)):.4f}"


def selectors(forum: Recorded, folder: Path) -> str:
    """For each part, a random selector by which the forum fails, and the doubts that it raises."""
    crawl(forum, folder / "right", window=8)
    with Store(folder / "right") as store:
        repeated = _repeated(Cached.named(store, None))
    lines = (next(_wrong(forum, folder, part, repeated), "none is wrong") for part in ("body", "author", "date"))
    return "".join(f"\n  {line}" for line in lines)


def _repeated(cached: Cached) -> list[str]:
    """The selectors that have text at least half as often as a long thread's page has posts."""
    template = cached.profile.template
    assert template is not None
    pages = filter(None, map(cached.page, sorted(cached.urls("thread"))[:30]))
    document = max((it.document for it in pages), key=lambda it: len(template.locate(it)))
    nodes = (it for it in document.tree.css("[class]") if it.text(strip=True))
    counts = Counter(f"{it.tag}.{name}" for it in nodes for name in (it.attributes["class"] or "").split())
    posts = len(template.locate(document))
    return sorted(it for it, count in counts.items() if 2 * count >= posts and re.fullmatch(r"\w+\.[a-zA-Z][\w-]*", it))


def _wrong(forum: Recorded, folder: Path, part: str, repeated: list[str]) -> Iterator[str]:
    for place, selector in enumerate(Random(part).sample(repeated, len(repeated))):
        with Store(shutil.copytree(folder / "right", folder / f"{part}{place}")) as store:
            cached = Cached.named(store, None)
            profile = cached.profile
            profile.edited, template = True, profile.template
            assert template is not None
            if part == "body":
                template.body = [selector]
            else:
                template.finders[part] = [Finder(selector, template.finders[part][0].side)]
            load(Cached.named(store, None), profile)
            crawl(forum, store, refresh="cache")
            if not forum.passes([it for it in stored_posts(store) if it["status"] == "live"]):
                with store.reading() as connection:
                    doubts = forums.doubts_of(forums.load(connection, cached.id)) or []
                yield f"{part} {selector}: {', '.join(it['check'] for it in doubts) or 'NO DOUBT'}"


def _measured(arguments: argparse.Namespace, name: str) -> str:
    measure = starts if arguments.measure == "starts" else selectors
    with TemporaryDirectory() as folder:
        return f"{name} {measure(Recorded(arguments.corpora, name), Path(folder))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("measure", choices=("starts", "selectors"))
    parser.add_argument("forums", nargs="*")
    arguments = parser.parse_args()
    names = arguments.forums or (REAL_FORUMS if arguments.measure == "starts" else WITH_WRONG_SELECTORS)
    with ProcessPoolExecutor() as pool:
        for line in pool.map(partial(_measured, arguments), names):
            print(line, flush=True)


if __name__ == "__main__":
    main()
