"""Being a good guest: robots.txt with its Crawl-delay, and pauses when a host asks for them."""

from __future__ import annotations

import asyncio
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler

from ontoforum.middlewares.guard import IS_SEED, ORIGIN, Refused, describe
from ontoforum.pages.urls import host_of

CRAWL_DELAY = "ontoforum_crawl_delay"
FIRST_BACKOFF = 2.0  # seconds; it doubles with each refusal in a row
LONGEST_BACKOFF = 120.0
FOLLOWED_REDIRECTS = 5


class RobotsMiddleware(RobotsTxtMiddleware):
    """Scrapy's own lets requests that wait for robots.txt pass unchecked, and reads an error page as its rules."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules: dict[str, asyncio.Task[RobotParser | None]] = {}

    async def robot_parser(self, request: Request) -> RobotParser | None:
        parts = urlparse_cached(request)
        origin = f"{parts.scheme}://{parts.netloc}"
        if origin not in self._rules:
            self._rules[origin] = asyncio.ensure_future(self._fetch_rules(origin, request))
        rules = self._rules[origin]
        try:
            return rules.result() if rules.done() else await asyncio.shield(rules)
        except Exception:
            if self._rules.get(origin) is rules:
                del self._rules[origin]
            raise

    async def _fetch_rules(self, origin: str, cause: Request) -> RobotParser | None:
        """As RFC 9309 says: without a robots.txt all is allowed, and while it cannot be read, nothing is."""
        assert self.crawler.engine is not None and self.crawler.stats is not None
        url = f"{origin}/robots.txt"
        meta = {"dont_obey_robotstxt": True, "dont_merge_cookies": True, "redirect_ttl": FOLLOWED_REDIRECTS}
        meta |= {key: cause.meta[key] for key in ("proxy",) if key in cause.meta}
        if ORIGIN in cause.meta:
            meta |= {ORIGIN: cause.meta[ORIGIN], IS_SEED: True, "redirect_urls": []}
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            response = await self.crawler.engine.download_async(
                Request(url, NO_CALLBACK, priority=self.DOWNLOAD_PRIORITY, meta=meta)
            )
        except IgnoreRequest:
            return None
        except Exception as error:
            raise Refused("unreachable", describe(error)) from error
        if response.status >= 500 or response.status == 429:
            raise Refused(
                "rate_limited" if response.status == 429 else "http_503", f"robots.txt answers {response.status}"
            )
        if response.status != 200:
            return None
        parser: RobotParser = build_from_crawler(self._parserimpl, self.crawler, response.body)
        await self.crawler.signals.send_catch_log_async(signals.robots_parsed, robotparser=parser, request=cause)
        return parser


class PaceMiddleware:
    """Holds back all of a host's requests for its Crawl-delay, its Retry-After, or a backoff after 429 and 503."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._longest_wait = crawler.settings.getfloat("ONTOFORUM_LONGEST_WAIT")
        self._delays: dict[str, float] = {}
        self._not_before: dict[str, float] = {}
        self._refusals: dict[str, int] = {}
        crawler.signals.connect(self._note_crawl_delay, signals.robots_parsed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        host = _host_of(request)
        while (wait := self._not_before.get(host, 0) - time.monotonic()) > 0:
            if wait > max(self._longest_wait, self._delays.get(host, 0)):
                raise Refused("rate_limited", f"it asks for a pause of {wait:,.0f} seconds")
            if _is_closing(self.crawler):
                raise Refused("closed")
            await asyncio.sleep(min(wait, 0.25))
        if delay := self._delays.get(host):
            request.meta[CRAWL_DELAY] = delay
            self._not_before[host] = time.monotonic() + delay

    def process_response(self, request: Request, response: Response) -> Response:
        host = _host_of(request)
        if response.status not in (429, 503):
            self._refusals.pop(host, None)
            return response
        self._refusals[host] = times = self._refusals.get(host, 0) + 1
        pause = retry_after(response.headers.get("Retry-After"))
        if pause is None:
            pause = min(FIRST_BACKOFF * 2 ** min(times - 1, 10), LONGEST_BACKOFF, self._longest_wait)
        self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + pause)
        assert self.crawler.stats is not None and self.crawler.engine is not None
        self.crawler.stats.inc_value("ontoforum/pauses")
        # Requests that are already in the downloader's queue have to wait as well.
        slot = self.crawler.engine.downloader.slots.get(request.meta.get("download_slot", ""))
        if slot and slot.delay and pause <= self._longest_wait:
            slot.lastseen = max(slot.lastseen, time.monotonic() + pause - slot.delay) if slot.queue else slot.lastseen
        return response

    def _note_crawl_delay(self, robotparser: Any, request: Request) -> None:
        settings = self.crawler.settings
        if delay := robotparser.crawl_delay(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]):
            host = _host_of(request)
            self._delays[host] = delay
            self._not_before[host] = max(self._not_before.get(host, 0), time.monotonic() + delay)


def retry_after(value: bytes | None) -> float | None:
    """The header's seconds, or the time until its date."""
    text = (value or b"").decode("latin-1").strip()
    if text.isdecimal():
        return float(text[:12])
    try:
        moment = parsedate_to_datetime(text)
    except (TypeError, ValueError, OverflowError):
        return None
    return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0.0)


def _host_of(request: Request) -> str:
    """A request to a rendering service counts against the host that it renders."""
    rendered = request.meta.get("splash", {}).get("args", {}).get("url")
    return host_of(rendered or request.url)


def _is_closing(crawler: Crawler) -> bool:
    """Scrapy waits for requests in flight before it says that it closes, so there is no signal to listen for."""
    engine = crawler.engine
    slot = getattr(engine, "_slot", None)
    return engine is None or not engine.running or slot is None or slot.closing is not None
