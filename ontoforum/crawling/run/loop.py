"""The loop of every crawl: keep a few requests in flight, and hand each answer to the crawl."""

from __future__ import annotations

import time
from collections import deque

from ontoforum.crawling.engine.job import Work
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.report import Report
from ontoforum.crawling.run.crawl import Crawl
from ontoforum.crawling.setup import Setup
from ontoforum.store.content import forums
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import Target

RECORDED_EVERY = 1.0  # seconds


def fetch_all(crawl: Crawl, arrived: deque[tuple[Fetch, Result]], setup: Setup, report: Report) -> Work:
    """Run the crawl until it has no closing step left. The driver puts the answers into `arrived`."""
    in_flight, recorded = 0, 0.0
    while True:
        while in_flight < setup.window and (fetch := (yield from crawl.next_fetch())):
            in_flight += 1
            yield fetch
        if not setup.pseudonymize:  # which waits for the end, when the most names are known
            yield from crawl.delivery.settled()
        if not in_flight:
            if not (yield from crawl.on_idle()):
                return
            continue
        while not arrived:
            yield None
        if refused := take_refusals(arrived, report):
            in_flight -= len(refused)
            yield crawl.skip(refused)
            continue
        fetch, result = arrived.popleft()
        assert fetch.target is not None
        in_flight -= 1
        crawl.targets.policy.note_answer(fetch.target)
        yield from crawl.read(fetch.target, result)
        if time.monotonic() - recorded > RECORDED_EVERY:
            recorded = time.monotonic()
            with setup.store.writing() as connection:
                forums.record_run(connection, crawl.run.id, {**report.counts, "waiting": len(crawl.targets.frontier)})


def take_refusals(arrived: deque[tuple[Fetch, Result]], report: Report) -> list[tuple[Target, Problem]]:
    """Take the policy's refusals out of what has arrived. The middleware has put them in the stats already."""
    refused = [
        (it.target, result.problem) for it, result in arrived if result.is_refusal and it.target and result.problem
    ]
    if refused:
        others = [pair for pair in arrived if not pair[1].is_refusal]
        arrived.clear()
        arrived.extend(others)
        report.counts.update(f"dropped/{problem}" for _, problem in refused)
    return refused
