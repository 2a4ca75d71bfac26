"""The Scrapy extension through which a scheduled job tells the store that it lives, and how it ended.

Scrapyd cannot tell either: it calls a killed job finished, and forgets all jobs when it restarts.
"""

import asyncio
import logging
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from ontoforum.spiders.base import JobSpider
from ontoforum.store.database import Store, StoreError
from ontoforum.store.schedules import change_job

logger = logging.getLogger(__name__)
REPLACED = "replaced"


class JobReporter:
    """Writes a job's heartbeat and outcome to the store, and closes a job that was replaced."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._job_id = crawler.settings["ONTOFORUM_JOB"]
        self._beating: asyncio.Task[None] | None = None
        crawler.signals.connect(self._on_opened, signals.spider_opened)
        crawler.signals.connect(self._on_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def _on_opened(self) -> None:
        if not await self._is_still_wanted():
            raise CloseSpider(REPLACED)
        self._beating = asyncio.create_task(self._beat())

    async def _beat(self) -> None:
        assert self.crawler.engine is not None
        while True:
            await asyncio.sleep(self.crawler.settings.getfloat("ONTOFORUM_JOB_PULSE"))
            if not await self._is_still_wanted():
                self._beating = None
                await self.crawler.engine.close_spider_async(reason=REPLACED)
                return

    async def _is_still_wanted(self) -> bool:
        """A node that comes back still has the jobs which were given to others meanwhile."""
        if await asyncio.to_thread(self._report, has_started=True, pulse=True):
            return True
        logger.error(
            "This job stops because its store does not list it. Either another job has taken its place, "
            "or this node lacks the scheduler's ONTOFORUM_DATABASE_URL."
        )
        return False

    async def _on_closed(self, spider: JobSpider, reason: str) -> None:
        if self._beating:
            self._beating.cancel()
        failed = next((report for report in spider.reports if report.problem), None)
        ending = {"outcome": failed.outcome if failed else reason, "problem": failed and failed.problem}
        if forum_id := next((report.forum_id for report in spider.reports if report.forum_id), None):
            ending["forum_id"] = forum_id
        await asyncio.to_thread(self._report, has_started=True, **ending)

    def _report(self, **values: Any) -> bool:
        settings = self.crawler.settings
        try:
            with (
                Store(
                    settings["ONTOFORUM_DIR"],
                    create=True,
                    url=settings["ONTOFORUM_DATABASE_URL"] or None,
                    finishes=False,
                ) as store,
                store.writing() as connection,
            ):
                return change_job(connection, self._job_id, **values)
        except StoreError as error:
            logger.warning("%s", error)
            return True  # the crawl deals with an outage itself
