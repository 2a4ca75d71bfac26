"""robots.txt and the sitemaps that it names."""

from collections.abc import Iterable
from html import escape

from tests.synthetic.view import View

_THREADS_A_FILE = 15


def site_file(view: View) -> str | None:
    """The text of robots.txt or of a sitemap, if that is what was asked for and the forum has one."""
    style, content = view.traits.sitemap, view.content
    if style == "none" or not view.path.startswith(("/robots.txt", "/sitemap")):
        return None
    if view.path == "/robots.txt":
        return f"User-agent: *\nDisallow: /static/\n\nSitemap: {view.origin}/sitemap.xml\n"
    numbers = sorted(content.activity)
    parts = {
        f"/sitemap-{start // _THREADS_A_FILE + 1}.xml": numbers[start : start + _THREADS_A_FILE]
        for start in range(0, len(numbers), _THREADS_A_FILE)
    }
    others = dict.fromkeys([view.addresses.entry, "/about", *map(view.addresses.page, content.boards)])
    pages = [_location(view, address) for address in others]
    match style, view.path:
        case "plain", "/sitemap.xml":
            return _document("urlset", "url", pages + _threads(view, numbers))
        case "index", "/sitemap.xml":
            return _document("sitemapindex", "sitemap", [_location(view, it) for it in ("/sitemap-pages.xml", *parts)])
        case "index", "/sitemap-pages.xml":
            return _document("urlset", "url", pages)
        case "index", path if path in parts:
            return _document("urlset", "url", _threads(view, parts[path]))
    return None


def _location(view: View, address: str) -> str:
    return f"<loc>{escape(view.origin + address)}</loc>"


def _threads(view: View, numbers: Iterable[int]) -> list[str]:
    return [
        f"{_location(view, view.addresses.page(thread))}<lastmod>{thread.posts[-1].date.isoformat()}</lastmod>"
        for thread in map(view.content.thread, numbers)
    ]


def _document(root: str, tag: str, entries: list[str]) -> str:
    lines = "".join(f"<{tag}>{entry}</{tag}>\n" for entry in entries)
    opening = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{opening}\n{lines}</{root}>\n'
