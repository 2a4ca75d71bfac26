"""Running a page's scripts. The renderer has no network of its own: all that it loads is downloaded by Scrapy."""

import re
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.http import HtmlResponse, Response
from scrapy.utils.misc import build_from_crawler, load_object

from ontoforum.downloadermiddlewares.guard import IS_FILE, ORIGIN, RENDER, UNRENDERED, is_aside
from ontoforum.downloadermiddlewares.politeness import Closing
from ontoforum.downloadermiddlewares.responses import encoding_override, markup_of, obstacle_in, page_of
from ontoforum.rendering.visit import Renderer, Scripts, Visit

RENDERER = "ONTOFORUM_RENDERER"  # the setting that holds its class
SCRIPT = re.compile(rb"<script", re.IGNORECASE)
# These describe the empty shell, which stays the same when a post is added.
OF_THE_SHELL = ("ETag", "Last-Modified", "Content-Length")


class RenderMiddleware(BaseRedirectMiddleware):
    """Runs a page's scripts. One that leaves its page makes a redirect, which has to pass the usual checks."""

    _renderer: Renderer
    _scripts: Scripts
    enabled_setting = "ONTOFORUM_RENDERS"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._renderer = build_from_crawler(load_object(crawler.settings[RENDERER]), crawler)
        middleware._scripts = {}
        return middleware

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        is_wanted = request.meta.get(RENDER) or (ORIGIN in request.meta and not is_aside(request))
        if (
            IS_FILE in request.meta
            or request.meta.get(UNRENDERED)
            or not (is_wanted and response.status == 200 and SCRIPT.search(response.body))
        ):
            return response
        page = page_of(response, self.crawler.settings)
        # A browser would solve many a challenge, and the crawler does not get round them.
        if page is None or obstacle_in(page) == "challenge":
            return response
        visit = Visit(self.crawler, request, markup_of(response, self.crawler.settings)[0], self._scripts)
        try:
            markup = await self._renderer.render(visit)
            visit.check()
        except Closing:
            if is_aside(request):
                raise
            return request
        self.crawler.stats.inc_value("ontoforum/rendered")
        if visit.destination:
            return self._redirect(
                self._redirect_request_using_get(request, response, visit.destination), request, "script"
            )
        headers = response.headers.copy()
        for name in OF_THE_SHELL:
            headers.pop(name, None)
        # The user's encoding overrules this header too, so the page has to be in it.
        encoding = encoding_override(self.crawler.settings, response.url) or "utf-8"
        headers["Content-Type"] = f"text/html; charset={encoding}"
        body = markup.encode(encoding, "xmlcharrefreplace")
        return HtmlResponse(response.url, headers=headers, body=body, encoding=encoding)
