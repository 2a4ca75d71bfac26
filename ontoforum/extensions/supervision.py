"""The extension by which the process that started a crawl follows it and stops it."""

from __future__ import annotations

import asyncio
import json
import os
import re
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, fields
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from ontoforum.downloadermiddlewares.politeness import PaceMiddleware

SETTING = "ONTOFORUM_SUPERVISED"
PREFIX = "supervision: "  # of each line that this writes to standard output, before its JSON
EVERY = 0.5  # seconds
_STATUS = "downloader/response_status_count/"
_NO_ANSWER = re.compile(r"downloader/exception_type_count/(?!ontoforum|.*IgnoreRequest)")  # those were never sent


class Supervision:
    """Prints the crawl's progress and at last its reports, and stops it once its standard input is closed.

    The input also closes when the supervisor dies, so no crawl outlives it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._telling: asyncio.Task[None] | None = None
        crawler.signals.connect(self._on_engine_started, signals.engine_started)
        crawler.signals.connect(self._on_engine_stopped, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool(SETTING):
            raise NotConfigured
        return cls(crawler)

    def _on_engine_started(self) -> None:
        self._telling = asyncio.ensure_future(self._keep_telling())
        threading.Thread(target=_stop_at_end_of_input, daemon=True).start()

    def _on_engine_stopped(self) -> None:
        if self._telling:
            self._telling.cancel()
        spider: Any = self.crawler.spider
        _tell(
            self._progress()
            | {"reports": [{it.name: getattr(report, it.name) for it in fields(report)} for report in spider.reports]}
        )

    async def _keep_telling(self) -> None:
        while True:
            _tell(self._progress())
            await asyncio.sleep(EVERY)

    def _progress(self) -> dict[str, Any]:
        spider: Any = self.crawler.spider
        stats, pace = self.crawler.stats.get_stats(), self.crawler.get_downloader_middleware(PaceMiddleware)
        answers = {name.removeprefix(_STATUS): count for name, count in stats.items() if name.startswith(_STATUS)}
        return {
            "counts": {name.partition("/")[2]: it for name, it in stats.items() if name.startswith("ontoforum/")},
            "refusals": {status: count for status, count in answers.items() if _is_refusal(int(status))},
            "unanswered": sum(count for name, count in stats.items() if _NO_ANSWER.match(name)),
            "pause": pace.pause_left() if pace else 0.0,
            "waiting": spider.pages_waiting(),
            "run_ids": spider.run_ids,
        }


def _is_refusal(status: int) -> bool:
    return status in (401, 403, 429) or status >= 500


def _tell(news: dict[str, Any]) -> None:
    with suppress(OSError):  # the supervisor has gone
        sys.stdout.write(f"\n{PREFIX}{json.dumps(news, default=asdict)}\n")
        sys.stdout.flush()


def _stop_at_end_of_input() -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    signal.raise_signal(signal.SIGINT)
