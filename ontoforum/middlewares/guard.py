"""Where a request may go. Redirects pass here too, which the spider middleware never sees."""

from __future__ import annotations

import asyncio
import ipaddress
import re
import socket
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from ontoforum.crawling.fetching import same_site
from ontoforum.pages.actions import is_action
from ontoforum.pages.urls import host_of

ORIGIN = "ontoforum_origin"  # the URL that the crawl asked for
IS_SEED = "ontoforum_seed"
SIGNED_IN = "ontoforum_signed_in"
LOGIN = re.compile(r"log.?[io]n|sign.?in|anmeld|connexion|auth", re.IGNORECASE)


class Refused(IgnoreRequest):
    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason} {detail}".strip())
        self.reason = reason
        self.detail = detail


def describe(error: BaseException | None) -> str:
    text = " ".join(str(error).split())
    if "certificate" in text.lower():
        return "its certificate is not valid"
    return text.strip(". ")[:160] if text and "Failure" not in text else type(error).__name__


class GuardMiddleware:
    """Keeps the crawl's requests to http(s), to their site, and off action links and private addresses."""

    def __init__(self, crawler: Crawler) -> None:
        self._own_slots = crawler.settings.getdict("DOWNLOAD_SLOTS")
        self._private_seeds: set[str] = set()
        self._is_private: dict[str, bool] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        meta, parts = request.meta, urlparse_cached(request)
        origin = meta.get(ORIGIN)
        if parts.scheme in ("http", "https") and parts.hostname not in self._own_slots and "splash" not in meta:
            meta["download_slot"] = host_of(request.url)  # a host is a name and a port
        if origin is None or meta.get("_splash_processed"):
            return
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Refused("off_site")
        is_redirect = "redirect_urls" in meta
        if is_redirect and not meta[IS_SEED] and not same_site(request.url, origin):
            raise Refused("login_wall" if LOGIN.search(request.url) else "off_site")
        if is_action(request.url) and (is_redirect or not meta[IS_SEED]):
            if not meta[IS_SEED]:
                raise Refused("login_wall" if LOGIN.search(request.url) else "action")
            meta["dont_merge_cookies"] = True
            request.headers.pop("Cookie", None)
        await self._check_address(parts.hostname, origin, is_given=meta[IS_SEED] and not is_redirect)

    async def _check_address(self, name: str, origin: str, is_given: bool) -> None:
        """The user may name a private address. A public site may not lead to one."""
        if name not in self._is_private:
            self._is_private[name] = await resolves_to_private(name)
        if not self._is_private[name]:
            return
        origin_name = host_of(origin).rpartition(":")[0] if re.search(r":\d+$", host_of(origin)) else host_of(origin)
        if is_given:
            self._private_seeds.add(origin_name)
        elif not any(same_site(f"http://{origin_name}/", f"http://{seed}/") for seed in self._private_seeds):
            raise Refused("private_address")


async def resolves_to_private(name: str) -> bool:
    try:
        addresses = [ipaddress.ip_address(name)]
    except ValueError:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            return False  # the download will say so, unless a proxy knows the name
        addresses = [ipaddress.ip_address(str(entry[4][0]).partition("%")[0]) for entry in found]
    return any(not (getattr(address, "ipv4_mapped", None) or address).is_global for address in addresses)
