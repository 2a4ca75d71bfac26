"""Cookies, and the other headers that say who the user is. They go to the user's own forum and nowhere else."""

import logging
import re
from collections.abc import Iterable
from functools import cached_property
from http.cookiejar import Cookie, DefaultCookiePolicy

from scrapy import Request
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached
from w3lib.http import basic_auth_header

from ontoforum.access.membership import MEMBERSHIP, Membership, cookies_of
from ontoforum.downloadermiddlewares.guard import SHOWS_MEMBER, SIGNED_IN
from ontoforum.urls.normalize import origin_of, same_site, without_session

logger = logging.getLogger(__name__)

MEMBER = "member"  # the key of the jar that holds the user's login
TOKEN = re.compile(r"(?<![%a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{20,}", re.IGNORECASE)


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Keeps cookies as Scrapy does, with a jar for the user's login that no other site or port is served from."""

    @cached_property
    def _membership(self) -> Membership:
        membership: Membership = self.crawler.settings[MEMBERSHIP]
        self.debug = self.debug and not membership.sites
        self.jars[MEMBER] = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        for cookie in membership.cookies:
            self.jars[MEMBER].set_cookie(cookie)
        return membership

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if self._membership.site_of(request.url):
            request.meta["cookiejar"] = MEMBER
        elif request.meta.get("cookiejar") == MEMBER:
            del request.meta["cookiejar"]
        http_auth = self._membership.http_auth
        if http_auth and (secret := http_auth.get(origin_of(request.url))):
            name, _, password = secret.partition(":")
            request.headers["Authorization"] = basic_auth_header(name, password, "utf-8")
            request.meta[SIGNED_IN] = request.meta[SHOWS_MEMBER] = True
        return super().process_request(request)

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        self._take_back(request)
        if request.meta.get("cookiejar") == MEMBER and (location := response.headers.get("Location")):
            # Redirects are logged, and some forums repeat the session's cookie in them.
            response.headers["Location"] = without_session(location.decode("latin-1")).encode("latin-1")
        result = super().process_response(request, response)
        if request.meta.get("cookiejar") == MEMBER and "Set-Cookie" in response.headers:
            self._keep(self._membership.site_of(request.url) or "")
        return result

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_back(request)

    def blank_tokens(self, body: bytes) -> bytes:
        """Zero the member's tokens in a page: forums repeat them in links and forms, which would be cached."""
        for cookie in self.jars[MEMBER]:
            for token in TOKEN.findall(cookie.value or ""):
                body = body.replace(token.encode(), b"0" * len(token))
        return body

    def _keep(self, site: str) -> None:
        """At once, and not when the crawl ends: it may be killed."""
        if kept := self._membership.kept.get(site):
            try:
                kept.save(cookies_of(site, self.jars[MEMBER]))
            except OSError as error:
                del self._membership.kept[site]
                logger.warning("The cookies cannot be kept in %s: %s.", kept.path.parent, error.strerror)

    def _take_back(self, request: Request) -> None:
        """A retry or a redirect copies the request, perhaps to another port, to an action link or into JOBDIR."""
        request.headers.pop("Cookie", None)
        if self._membership.http_auth:
            request.headers.pop("Authorization", None)

    def _process_cookies(self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request) -> None:
        """Scrapy's own downloads the list of public suffixes, in the middle of the crawl and past its proxy."""
        own = f"http://{urlparse_cached(request).hostname}"
        for cookie in cookies:
            if not cookie.domain_specified or same_site(f"http://{cookie.domain.removeprefix('.')}", own):
                jar.set_cookie_if_ok(cookie, request)
