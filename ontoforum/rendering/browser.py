"""render=browser: the system's Chromium, through scrapy-playwright."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Self

from playwright.async_api import Error, Page, Route
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler  # type: ignore[import-untyped]

from ontoforum.downloadermiddlewares.guard import Refused, describe
from ontoforum.downloadermiddlewares.politeness import Closing, is_closing
from ontoforum.rendering.visit import Visit
from ontoforum.urls.states import Problem

TICK = 0.05


class BrowserRenderer:
    """Renders a page in a Chromium tab whose requests go through the visit."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._quiet = crawler.settings.getfloat("ONTOFORUM_RENDER_WAIT")
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def render(self, visit: Visit) -> str:
        tab = _Tab(visit, self._quiet)
        rendering = asyncio.ensure_future(self._show(tab, visit.url))
        spent = 0.0
        try:
            while not (await asyncio.wait([rendering], timeout=TICK))[0]:
                # The time that polite downloads take is not the page's fault.
                spent += 0 if visit.loading else TICK
                if is_closing(self.crawler):
                    raise Closing
                if spent > self._timeout:
                    raise Refused(Problem.SCRIPT_TIMEOUT)
            return rendering.result()
        except Error as error:
            if is_closing(self.crawler):
                raise Closing from None
            raise Refused(Problem.UNREACHABLE, f"Chromium failed: {describe(error)}") from error
        finally:
            rendering.cancel()
            await tab.close()

    async def _show(self, tab: _Tab, url: str) -> str:
        meta = {
            "playwright": True,
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False},
            "playwright_page_init_callback": tab.open,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_include_page": True,
        }
        request = Request(url, meta=meta)
        await self._handler.download_request(request)
        return await tab.settled(request.meta["playwright_page"])

    async def _close(self) -> None:
        with suppress(Exception):  # Ctrl-C reaches the browser too, which is then gone already
            await self._handler.close()


class _Tab:
    def __init__(self, visit: Visit, quiet: float) -> None:
        self._visit, self._quiet = visit, quiet
        self._page: Page | None = None
        self._has_document = self._tried_to_leave = False
        self._last_load = 0.0

    async def open(self, page: Page, request: Request) -> None:
        self._page = page
        await page.route("**", partial(self._answer, page))

    async def settled(self, page: Page) -> str:
        """The markup, once the page has asked for nothing in a while. One that tried to leave has no load event."""
        self._last_load = time.monotonic()
        while self._visit.loading or time.monotonic() - self._last_load < self._quiet:
            await asyncio.sleep(TICK)
            if await page.evaluate("document.readyState") != "complete" and not self._tried_to_leave:
                self._last_load = time.monotonic()
        return await page.content()

    async def close(self) -> None:
        with suppress(Exception):
            if self._page:
                await self._page.close()

    async def _answer(self, page: Page, route: Route, *_: object) -> None:
        asked, visit = route.request, self._visit
        with suppress(Error):  # the page may be closed by now
            if asked.is_navigation_request() and asked.frame == page.main_frame:
                if not self._has_document:
                    self._has_document = True
                    await route.fulfill(content_type="text/html; charset=utf-8", body=visit.markup)
                    return
                self._tried_to_leave = True
                if asked.method == "GET":
                    visit.leave_for(asked.url)
                await route.fulfill(status=204)  # the browser stays where it is
                return
            resource = None
            if asked.resource_type in ("script", "xhr", "fetch") and asked.method in ("GET", "POST"):
                posted = (asked.post_data_buffer or b"") if asked.method == "POST" else None
                resource = await visit.load(asked.url, asked.resource_type == "script", asked.headers, posted)
                self._last_load = time.monotonic()
            if resource:
                await route.fulfill(status=resource.status, content_type=resource.content_type, body=resource.body)
            elif asked.resource_type == "stylesheet":
                await route.fulfill(content_type="text/css", body="")  # bundlers wait for their styles
            else:
                await route.abort()
