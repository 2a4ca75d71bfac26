"""The spider middleware that decides what is followed."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware


class FocusMiddleware(BaseSpiderMiddleware):
    """Applies a forum's URL patterns and the topic's rank threshold, and counts what it drops and why."""

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        check = getattr(self.crawler.spider, "refusal", None)
        reason = check(request) if check else None
        if reason is None:
            return request
        assert self.crawler.stats is not None
        self.crawler.stats.inc_value(f"ontoforum/dropped/{reason}")
        return None
