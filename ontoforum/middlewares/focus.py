"""The spider middleware that decides what is followed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from ontoforum.spiders.base import JobSpider

if TYPE_CHECKING:
    from ontoforum.middlewares.steering import Steering


class FocusMiddleware(BaseSpiderMiddleware):
    """Applies a forum's URL patterns and the topic's rank threshold, and counts what it drops and why.

    ontoforum's own spiders are asked, since they hold the patterns and the topic. Any other is steered by settings.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._steering: Steering | None = None
        if not isinstance(crawler.spider, JobSpider):
            from ontoforum.middlewares import steering

            self._steering = steering.Steering(crawler.settings)

    def process_spider_input(self, response: Response) -> None:
        # Here, because a page from which the spider follows nothing still tells what its section yields.
        if self._steering:
            self._steering.read(response)

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        spider = self.crawler.spider
        if isinstance(spider, JobSpider):
            reason = spider.refusal(request)
        else:
            reason = self._steering.steer(request, response) if self._steering else None
        if reason is None:
            return request
        assert self.crawler.stats is not None
        self.crawler.stats.inc_value(f"ontoforum/dropped/{reason}")
        return None
