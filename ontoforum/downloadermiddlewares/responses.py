"""A look at a response on its way to the spider, for the few that a middleware has to understand."""

from scrapy.http import Response

from ontoforum.pages.decoding import decode, is_web_page
from ontoforum.pages.error_pages import Obstacle, find_obstacle
from ontoforum.pages.limits import TooLarge
from ontoforum.pages.page import Page


def content_type_of(response: Response) -> str | None:
    value = response.headers.get("Content-Type")
    return value.decode("latin-1") if value else None


def markup_of(response: Response) -> tuple[str, str]:
    """The page's text, which is empty if it is no web page, and its encoding."""
    content_type = content_type_of(response)
    return decode(response.body, content_type, None) if is_web_page(content_type, response.body) else ("", "utf-8")


def page_of(response: Response) -> Page | None:
    markup, _ = markup_of(response)
    try:
        return Page(markup, response.url) if markup else None
    except TooLarge:
        return None


def obstacle_in(page: Page | None) -> Obstacle | None:
    obstacle = find_obstacle(page.document) if page else None
    return obstacle if page and obstacle and page.kind != "thread" else None


def trouble_of(response: Response) -> str | None:
    """The problem, if the site cannot or will not answer just now."""
    if response.status != 429 and response.status < 500:
        return None
    if obstacle_in(page_of(response)) == "challenge":
        return "challenge"
    return "rate_limited" if response.status == 429 else "http_503"
