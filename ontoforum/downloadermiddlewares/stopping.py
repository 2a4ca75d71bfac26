"""Stopping promptly: Scrapy alone would wait for each download in flight, up to its timeout."""

import asyncio
import time

from scrapy import Request
from scrapy.core.downloader import Downloader, Slot
from scrapy.http import Response

from ontoforum.downloadermiddlewares.politeness import Closing

GRACE = 2.0  # seconds for which an answer is still waited for
_LOOK_EVERY = 0.25


class StoppableDownloader(Downloader):
    """Abandons a download that outlasts the order to stop. The page stays pending, so the next run fetches it."""

    async def _download(self, slot: Slot, request: Request) -> Response:
        download = asyncio.ensure_future(super()._download(slot, request))
        last_running = time.monotonic()
        while not (await asyncio.wait([download], timeout=_LOOK_EVERY))[0]:
            if self.crawler.engine.running:
                last_running = time.monotonic()
            elif time.monotonic() - last_running > GRACE:
                download.cancel()
                raise Closing
        return download.result()
