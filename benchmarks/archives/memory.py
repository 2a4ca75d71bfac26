"""The peak memory of importing a WARC of 200 MB and one of 2 GB, and of exporting the result again.

usage: python -m benchmarks.archives.memory [MEGABYTES ...]
"""

import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks import exports
from benchmarks.archives.forums import metered
from benchmarks.scale import TRAITS
from tests.archives.importing import record
from tests.synthetic import generate

THREADS_A_MEGABYTE = 2  # the rest is a picture on each thread's first page, as most of a real archive is media


def write_archive(path: Path, megabytes: int) -> int:
    """Returns the number of posts in it."""
    forum, rng = generate(1, threads=THREADS_A_MEGABYTE * megabytes, **TRAITS), Random(1)
    with path.open("wb") as warc:
        for url in (forum.entry, *(url for board in forum.boards for url in forum.page_urls(board))):
            warc.write(record(url, forum.peek(url).body.encode()))
        for thread in forum.threads:
            picture = f"{forum.origin}/uploads/{thread.id}.jpg"
            for url in forum.page_urls(thread):
                warc.write(
                    record(url, forum.peek(url).body.replace("</body>", f'<img src="{picture}"></body>').encode())
                )
            bytes_ = rng.randbytes(10**6 // THREADS_A_MEGABYTE)
            warc.write(record(picture, bytes_, [("Content-Type", "image/jpeg")], gzip=False))
    return forum.post_count


def main() -> None:
    peaks = []
    for megabytes in map(int, sys.argv[1:] or (200, 2000)):
        with tempfile.TemporaryDirectory() as scratch:
            posts = write_archive(warc := Path(scratch, "forum.warc"), megabytes)
            run = metered("import", warc, "--dir", store := Path(scratch, "data"))
            print(f"{warc.stat().st_size / 1e6:6,.0f} MB with {posts:7,} posts: {run}", flush=True)
            for name in ("wacz", "website", "mbox"):
                print(
                    f"  export as {name}: peak {exports.peak_megabytes(store, ['--format', name]):.0f} MB", flush=True
                )
        peaks.append(run.peak_megabytes)
    print(f"Peak memory of the import, largest archive against smallest: {peaks[-1] / peaks[0]:.2f}x")


if __name__ == "__main__":
    main()
