"""One page in a renderer, and what its scripts may load."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urldefrag

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from ontoforum.downloadermiddlewares.guard import ANY_SITE, ORIGIN, Refused, describe, fetch_aside
from ontoforum.downloadermiddlewares.politeness import Closing
from ontoforum.downloadermiddlewares.responses import content_type_of, trouble_of
from ontoforum.urls.actions import is_action, is_sign_in
from ontoforum.urls.normalize import host_of, same_site
from ontoforum.urls.states import Problem

logger = logging.getLogger(__name__)

MOST_LOADS = 100  # for one page, which may otherwise poll for ever
KEPT_SCRIPT_BYTES = 32 * 1024 * 1024
# Scrapy has its own values for these.
NOT_PASSED_ON = ("cookie", "user-agent", "host", "accept-encoding", "content-length", "connection", "if-", "sec-")


@dataclass(frozen=True, slots=True)
class Resource:
    """The answer to a request that a page's script made."""

    status: int
    content_type: str
    body: bytes


Scripts = dict[str, Resource]


class Renderer(Protocol):
    """Runs the scripts of a page."""

    async def render(self, visit: Visit) -> str:
        """The page's markup when its scripts have run."""


class Visit:
    """Loads what one page's scripts ask for, under the crawl's rules, and notes where they want to go."""

    def __init__(self, crawler: Crawler, request: Request, markup: str, scripts: Scripts) -> None:
        self.url = urldefrag(request.url).url
        self.markup = markup
        self.scripts = scripts  # shared by the whole crawl, so that each is downloaded once
        self.destination: str | None = None
        self.loading = 0
        self._crawler, self._request = crawler, request
        self._loads = 0
        self._trouble: IgnoreRequest | None = None

    def leave_for(self, url: str) -> None:
        """Note that a script wants to show another page. For an action link, the page is taken as it stands."""
        if host_of(url) and urldefrag(url).url != self.url and (is_sign_in(url) or not is_action(url)):
            self.destination = self.destination or url

    async def load(
        self, url: str, is_script: bool, headers: Mapping[str, str] | None = None, posted: bytes | None = None
    ) -> Resource | None:
        """Fetch a resource for the page, or None if it may not or cannot. Only scripts may come from another site."""
        if is_script and url in self.scripts:
            return self.scripts[url]
        self._loads += 1
        if self._loads > MOST_LOADS or self._trouble or not host_of(url):
            return None
        is_own = same_site(url, self.url)
        # Some pages ask for their data by POST. Without cookies, that cannot act in the user's name.
        as_guest = posted is not None or not is_own or bool(self._request.meta.get("dont_merge_cookies"))
        self.loading += 1
        try:
            response = await fetch_aside(
                self._crawler,
                self._request,
                url,
                {ORIGIN: self.url, ANY_SITE: is_script, "dont_merge_cookies": as_guest, "dont_retry": not is_own},
                method="GET" if posted is None else "POST",
                body=posted,
                headers={
                    name: it for name, it in (headers or {}).items() if not name.lower().startswith(NOT_PASSED_ON)
                },
            )
        except Exception as error:
            self._note_failure(url, error, is_own)
            return None
        finally:
            self.loading -= 1
        if is_own and (trouble := trouble_of(response, self._crawler.settings)):
            self._trouble = Refused(trouble)
        resource = Resource(response.status, content_type_of(response) or "text/plain", response.body)
        if is_script and response.status == 200:
            self.scripts[url] = resource
            while sum(len(script.body) for script in self.scripts.values()) > KEPT_SCRIPT_BYTES:
                del self.scripts[next(iter(self.scripts))]
        return resource

    def check(self) -> None:
        """Raise the failure of a page whose data did not come, which must not pass for one without posts."""
        if self._trouble:
            raise self._trouble

    def _note_failure(self, url: str, error: Exception, is_own: bool) -> None:
        logger.debug("Not loaded for %s: %s (%s)", self.url, url, describe(error))
        self._crawler.stats.inc_value("ontoforum/not_loaded")
        if isinstance(error, Closing):
            self._trouble = error
        elif is_own and not isinstance(error, IgnoreRequest):
            self._trouble = Refused(Problem.UNREACHABLE, describe(error))
        elif is_own and isinstance(error, Refused) and error.reason in (Problem.RATE_LIMITED, Problem.UNREACHABLE):
            self._trouble = error
