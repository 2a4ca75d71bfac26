"""Throughput of the service on one Scrapyd node and on two: python -m benchmarks.nodes

Small generated forums are crawled at full speed into one PostgreSQL. Each node is held to one core of this machine,
which also runs the database and the forums.
"""

from __future__ import annotations

import os
import resource
import shutil
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from ontoforum.scheduling.plan import read_plan
from ontoforum.scheduling.scheduler import Round
from ontoforum.store.database import Store
from scripts.local_scrapyd import LocalScrapyd
from tests.commands import environment
from tests.postgres import Cluster
from tests.scheduling.service import build_egg, jobs_in, posts_in, small_forum, write_schedule
from tests.synthetic import Forum, serve

FORUMS = 50
JOBS_A_NODE = 4


def measure(label: str, count: int, forums: list[Forum], folder: Path, url: str, egg: Path, hours_on: int = 0) -> None:
    """One turn of the schedule, from the first submission to the end of the last job."""
    cores = sorted(os.sched_getaffinity(0))
    variables = environment(ONTOFORUM_DATABASE_URL=url, PYTHONPATH="")
    had, asked = len(posts_in(folder, url)), sum(len(forum.log) for forum in forums)
    with ExitStack() as stack:
        nodes = [
            LocalScrapyd(folder / f"{label}-{count}-{n}", 0, variables, max_proc=JOBS_A_NODE) for n in range(count)
        ]
        for number, node in enumerate(nodes):
            stack.enter_context(node).deploy("--egg", str(egg))
            os.sched_setaffinity(node.process.pid, {cores[number % len(cores)]})
        plan = read_plan(write_schedule(folder / "lab.toml", nodes, [forum.entry for forum in forums]))
        store = stack.enter_context(Store(folder, url=url))
        started, cpu_before = time.monotonic(), _cpu_of_children()
        now = datetime.now(UTC) + timedelta(hours=hours_on)
        Round(plan, store, now, lambda _: None).run()
        while not all(job.outcome for job in jobs_in(folder, url).values()):
            if time.monotonic() - started > 3600:
                raise SystemExit("Some jobs have not ended within an hour.")
            time.sleep(1)
        seconds = time.monotonic() - started
        Round(plan, store, now, lambda _: None).run()
    cpu = _cpu_of_children() - cpu_before
    finished = sum(job.outcome == "finished" for job in jobs_in(folder, url).values())
    posts, requests = len(posts_in(folder, url)) - had, sum(len(forum.log) for forum in forums) - asked
    print(
        f"{label:12}{count} node(s): {finished} of {len(forums)} forums finished, {requests:,} requests, "
        f"{posts:,} new posts, {seconds:.0f} s, {len(forums) / seconds * 3600:,.0f} forums an hour, "
        f"{cpu / len(forums):.2f} s of node CPU a forum",
        flush=True,
    )


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not initdb:
        raise SystemExit("This benchmark needs PostgreSQL. Run .ci/install-postgres.")
    forums = [small_forum(seed) for seed in range(FORUMS)]
    print(f"{FORUMS} forums with {sum(forum.post_count for forum in forums):,} posts")
    with ExitStack() as stack:
        folder, cluster = Path(stack.enter_context(TemporaryDirectory())), Cluster(Path(initdb).resolve().parent)
        stack.callback(cluster.remove)
        cluster.create()
        egg = build_egg(folder)
        for forum in forums:
            stack.enter_context(serve(forum))
        for count in (1, 2):
            measure("first crawl", count, forums, folder, url := cluster.new_database(), egg)
        for forum in forums:
            forum.add_reply(forum.threads[0])
        measure("update", 2, forums, folder, url, egg, hours_on=1)
    print(f"largest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
