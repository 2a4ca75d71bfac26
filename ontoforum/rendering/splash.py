"""render=splash: a Splash server, through scrapy-splash.

Splash cannot hand a request back to us and wait. So it is given the page and refused all else, and names what it
missed. Scrapy downloads that, and the page is rendered again, until nothing is missing.
"""

import base64
import json
from contextlib import suppress
from typing import Any, Self

import scrapy.utils.url
import w3lib.url
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from ontoforum.downloadermiddlewares.guard import Refused
from ontoforum.downloadermiddlewares.politeness import Closing
from ontoforum.pages.document import fold_spaces
from ontoforum.rendering.visit import Resource, Visit
from ontoforum.urls.normalize import origin_of
from ontoforum.urls.states import Problem

# scrapy-splash 0.11 imports this from where Scrapy no longer has it.
vars(scrapy.utils.url).setdefault("canonicalize_url", w3lib.url.canonicalize_url)

from scrapy_splash import SlotPolicy, SplashMiddleware  # type: ignore[import-untyped]  # noqa: E402

SLOT = "splash"
MOST_ROUNDS = 10
# Marks a request for data. Its value is the URL without the time that scripts add, which differs in each round.
DATA = "X-Ontoforum-Data"
LUA = """
function main(splash, args)
  local missing, destination = {}, nil
  splash.images_enabled = false
  local function supply(request)
    if string.sub(request.url, 1, 5) == "data:" then return true end
    if request.method ~= "GET" then return false end
    local key = request.headers["X-Ontoforum-Data"] or request.url
    local known = args.resources[key]
    if known then request:set_url(known) else missing[key] = {url = request.url, headers = request.headers} end
    return known
  end
  splash:on_request(function(request)
    -- After an error in this callback, Splash would send the request.
    local ok, supplied = pcall(supply, request)
    if not (ok and supplied) then request:abort() end
  end)
  splash:on_navigation_locked(function(request) destination = destination or request.url end)
  splash:set_content{args.markup, mime_type = "text/html; charset=utf-8", baseurl = args.url}
  splash:lock_navigation()
  splash:wait(args.wait)
  return {markup = splash:html(), missing = missing, destination = destination}
end
"""
# What is handed over as a data: URL has no status and no headers. The policy is for WebSockets, unseen by Lua.
PRELUDE = """<!DOCTYPE html><meta http-equiv="Content-Security-Policy"
content="connect-src http: https:; frame-src 'none'; child-src 'none'; object-src 'none'; media-src 'none'"><script>
(function (answers, xhr, open) {
  function answer(request) { return request.readyState > 1 && answers[request.asked] || [0, null]; }
  xhr.open = function (method, url) {
    var link = document.createElement("a");
    link.href = url;
    this.asked = link.href.replace(/#.*/, "").replace(/=1\\d{12}/g, "=");
    open.apply(this, arguments);
    this.setRequestHeader("X-Ontoforum-Data", this.asked);
  };
  Object.defineProperty(xhr, "status", {get: function () { return answer(this)[0]; }});
  xhr.getResponseHeader = function (name) { return /^content-type$/i.test(name) ? answer(this)[1] : null; };
  xhr.getAllResponseHeaders = function () { return "content-type: " + answer(this)[1] + "\\r\\n"; };
  document.head.innerHTML = "";
})(%s, XMLHttpRequest.prototype, XMLHttpRequest.prototype.open);
</script>"""


class SplashRenderer:
    """Renders a page in Splash, in rounds, fetching between them what its scripts asked for."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._splash = SplashMiddleware.from_crawler(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def render(self, visit: Visit) -> str:
        resources: dict[str, Resource | None] = {
            url: script for url, script in visit.scripts.items() if _is_named(url, visit.markup)
        }
        for _ in range(MOST_ROUNDS):
            result = await self._run(visit, {url: resource for url, resource in resources.items() if resource})
            missing = (result["missing"] or {}).items()
            wanted = {key: it for key, it in missing if key not in resources and _is_needed(it["headers"])}
            for key, asked in wanted.items():
                is_script = not asked["headers"].pop(DATA, None)
                resources[key] = await visit.load(asked["url"], is_script, asked["headers"])
            visit.check()
            if not any(resources[key] for key in wanted):
                break
        if destination := result.get("destination"):
            visit.leave_for(destination)
        return str(result["markup"])

    async def _run(self, visit: Visit, resources: dict[str, Resource]) -> dict[str, Any]:
        settings = self.crawler.settings
        answers = json.dumps({url: (it.status, it.content_type) for url, it in resources.items()})
        arguments = {
            "lua_source": LUA,
            "markup": PRELUDE % answers.replace("<", "\\u003c") + visit.markup,
            "resources": {url: _as_data_url(resource) for url, resource in resources.items()},
            "wait": settings.getfloat("ONTOFORUM_RENDER_WAIT"),
            "timeout": min(settings.getfloat("DOWNLOAD_TIMEOUT"), 60),
        }
        meta = {
            "splash": {"endpoint": "execute", "args": arguments, "slot_policy": SlotPolicy.SCRAPY_DEFAULT},
            "download_slot": SLOT,
            "proxy": None,
            **dict.fromkeys(("allow_offsite", "autothrottle_dont_adjust_delay", "dont_cache", "dont_retry"), True),
        }
        # Called and not installed: as a middleware, it relies on parts of Scrapy that are gone.
        call = self._splash.process_request(Request(visit.url, NO_CALLBACK, meta=meta), self.crawler.spider)
        place = f"Splash at {origin_of(call.url)}"
        try:
            response = await self.crawler.engine.download_async(call)
        except Closing:
            raise
        except Exception as error:
            raise Refused(Problem.UNREACHABLE, f"{place} does not answer; start it, or set SPLASH_URL") from error
        if response.status == 504:
            raise Refused(Problem.SCRIPT_TIMEOUT)
        with suppress(ValueError):
            if response.status == 200 and isinstance(result := json.loads(response.body), dict) and "markup" in result:
                return result
        raise Refused(
            Problem.UNREACHABLE,
            f"{place} answers {response.status}: {fold_spaces(response.body[:200].decode('latin-1'))}",
        )


def _is_needed(headers: dict[str, str]) -> bool:
    """Scripts and data, but no styles, frames or pictures."""
    return DATA in headers or headers.get("Accept", "*/*") == "*/*"


def _is_named(url: str, markup: str) -> bool:
    return url.partition("?")[0].rpartition("/")[2] in markup


def _as_data_url(resource: Resource) -> str:
    return f"data:{resource.content_type.replace(' ', '')};base64,{base64.b64encode(resource.body).decode()}"
