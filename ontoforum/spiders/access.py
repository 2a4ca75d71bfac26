"""Settings for signing in and for rendering, which depend on a crawl's options."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from ontoforum.access.membership import MEMBERSHIP, read_membership
from ontoforum.addon import add_defaults, read_number
from ontoforum.crawling.needs import Needs
from ontoforum.crawling.options import Options
from ontoforum.downloadermiddlewares.responses import SAVED_ENCODINGS
from ontoforum.errors import UserError
from ontoforum.seeds import Seed
from ontoforum.urls.normalize import host_of

DEFAULTS = {
    "ONTOFORUM_COOKIES": None,
    "ONTOFORUM_KEEP_COOKIES": False,
    "ONTOFORUM_LOGIN_URL": None,
    "ONTOFORUM_CREDENTIALS": None,
    "ONTOFORUM_SIGNED_IN_TEXT": None,
    "ONTOFORUM_CHROMIUM": None,
    "ONTOFORUM_RENDER_WAIT": 0.5,
    "SPLASH_URL": "http://127.0.0.1:8050",
}
ALWAYS = {
    # After decompression, and before refreshes and retries.
    "ontoforum.downloadermiddlewares.politeness.ChallengeMiddleware": 585,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "ontoforum.downloadermiddlewares.cookies.CookiesMiddleware": 700,
}
# Both come to a response after retries, redirects and decompression, and the login is judged on the rendered page.
SIGN_IN = {"ontoforum.downloadermiddlewares.signin.SignInMiddleware": 110}
RENDERING = {"ontoforum.rendering.middleware.RenderMiddleware": 540}
RENDERERS = {
    "splash": ("scrapy_splash", "ontoforum.rendering.splash.SplashRenderer"),
    "browser": ("scrapy_playwright", "ontoforum.rendering.browser.BrowserRenderer"),
}
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def configure(crawler: Crawler, options: Options, seeds: Sequence[Seed]) -> None:
    """Called while the crawler's settings can still be changed. Bad input raises UserError."""
    settings = crawler.settings
    settings.setdict({name: os.environ.get(name) or value for name, value in DEFAULTS.items()}, "addon")
    read_number(settings, "ONTOFORUM_LONGEST_WAIT")
    try:
        keep_in = Path(settings["ONTOFORUM_DIR"]) if settings.getbool("ONTOFORUM_KEEP_COOKIES") else None
    except ValueError:
        raise UserError("ONTOFORUM_KEEP_COOKIES is a switch. Set it to True or False.") from None
    membership = read_membership(settings, [seed.url for seed in seeds], keep_in)
    if (membership.sites or membership.http_auth) and not settings.getbool("COOKIES_ENABLED"):
        raise UserError("Signing in needs cookies. Leave COOKIES_ENABLED on.")
    settings.set(MEMBERSHIP, membership, "addon")
    add_defaults(settings, "DOWNLOADER_MIDDLEWARES", {**ALWAYS, **(SIGN_IN if membership.sites else {})})
    if options.render and options.render != "off":
        _configure_rendering(settings, options.render)


def configure_saved(settings: BaseSettings, needs: Mapping[str, Needs]) -> None:
    """Add what the stored forums need, by host. A crawl has one renderer, and Chromium does all that Splash does."""
    settings.set(SAVED_ENCODINGS, {host: it.encoding or None for host, it in needs.items()}, "addon")
    if (renderers := {it.render for it in needs.values() if it.render}) and not settings.getbool("ONTOFORUM_RENDERS"):
        _configure_rendering(settings, "browser" if "browser" in renderers else "splash")


def _configure_rendering(settings: BaseSettings, name: str) -> None:
    add_defaults(settings, "DOWNLOADER_MIDDLEWARES", {**RENDERING})
    package, renderer = RENDERERS[name]
    if find_spec(package) is None:
        raise UserError(f"render={name} needs an extra package. Install it with: pip install 'ontoforum[{name}]'")
    read_number(settings, "ONTOFORUM_RENDER_WAIT")
    settings.setdict({"ONTOFORUM_RENDERS": True, "ONTOFORUM_RENDERER": renderer}, "addon")
    if name == "splash":
        if not host_of(settings["SPLASH_URL"]):
            raise UserError(f"SPLASH_URL is no web address. Write it like {DEFAULTS['SPLASH_URL']}")
        add_defaults(settings, "DOWNLOAD_SLOTS", {"splash": {"delay": 0, "concurrency": 4}})
    else:
        name = "PLAYWRIGHT_LAUNCH_OPTIONS"
        options = _launch_options(settings) | settings.getdict(name)
        options["args"] = [*options.get("args", ()), *NO_NETWORK]
        settings.set(name, options, settings.getpriority(name) or "addon")


def _launch_options(settings: BaseSettings) -> dict[str, Any]:
    named = settings["ONTOFORUM_CHROMIUM"] or settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS").get("executable_path")
    program = next(filter(None, map(shutil.which, [named] if named else CHROMIUM_NAMES)), None)
    if program is None:
        raise UserError(
            f"render=browser needs Chromium, and {named or 'none'} {'is no program' if named else 'was found'}. "
            "Install it, or name its program in ONTOFORUM_CHROMIUM."
        )
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium has no sandbox
    return {"executable_path": program, "chromium_sandbox": not is_root, "handle_sigint": False}
