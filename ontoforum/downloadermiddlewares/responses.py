"""A look at a response on its way to the spider, for the few that a middleware has to understand."""

from scrapy.http import Response
from scrapy.settings import BaseSettings

from ontoforum.pages.decoding import decode, encoding_named, is_web_page
from ontoforum.pages.error_pages import find_obstacle
from ontoforum.pages.limits import TooLarge
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import host_of
from ontoforum.urls.states import Problem

SAVED_ENCODINGS = "ONTOFORUM_SAVED_ENCODINGS"  # the setting that holds them, by host


def content_type_of(response: Response) -> str | None:
    value = response.headers.get("Content-Type")
    return value.decode("latin-1") if value else None


def named_encoding(settings: BaseSettings) -> str | None:
    """The encoding in which the user wants every page read. "" drops the one that a forum has saved."""
    label: str | None = settings["ONTOFORUM_ENCODING"]
    return label and encoding_named(label)


def encoding_override(settings: BaseSettings, url: str) -> str | None:
    """The encoding in which this page is to be read whatever it declares, if any."""
    return named_encoding(settings) or (settings[SAVED_ENCODINGS] or {}).get(host_of(url))


def markup_of(response: Response, settings: BaseSettings) -> tuple[str, str]:
    """The page's text, which is empty if it is no web page, and its encoding."""
    content_type = content_type_of(response)
    if not is_web_page(content_type, response.body):
        return "", "utf-8"
    return decode(response.body, content_type, encoding_override(settings, response.url))


def page_of(response: Response, settings: BaseSettings) -> Page | None:
    markup, _ = markup_of(response, settings)
    try:
        return Page(markup, response.url) if markup else None
    except TooLarge:
        return None


def obstacle_in(page: Page | None) -> Problem | None:
    obstacle = find_obstacle(page.document) if page else None
    return obstacle if page and obstacle and page.kind != "thread" else None


def trouble_of(response: Response, settings: BaseSettings) -> Problem | None:
    """The problem, if the site cannot or will not answer just now."""
    if response.status != 429 and response.status < 500:
        return None
    if obstacle_in(page_of(response, settings)) is Problem.CHALLENGE:
        return Problem.CHALLENGE
    return Problem.RATE_LIMITED if response.status == 429 else Problem.UNAVAILABLE
