"""What a browser loads to show a page: its style sheets and images, and what those style sheets name."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from ontoforum.pages.document import absolute_url

_IN_STYLE = re.compile(r"""url\(\s*["']?([^"')\s]{1,2000})|@import\s+["']([^"']{1,2000})""", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_NAMED_BY = {
    'link[rel~="stylesheet" i][href], link[rel~="icon" i][href]': "href",
    'img[src], input[type="image" i][src]': "src",
    "[background]": "background",
}


def of_page(tree: LexborHTMLParser, url: str) -> Iterator[str]:
    base = _base_of(tree, url)
    for selector, attribute in _NAMED_BY.items():
        yield from _absolute(base, (node.attributes[attribute] for node in tree.css(selector)))
    for node in tree.css('style, [style*="url(" i]'):
        yield from of_style(node.text() if node.tag == "style" else node.attributes["style"] or "", base)


def of_style(style: str, url: str) -> Iterator[str]:
    """
    >>> list(of_style("@import 'b.css'; /* url(old.png) */ p { background: url(../i.png#x) }", "http://a.test/s/a.css"))
    ['http://a.test/s/b.css', 'http://a.test/i.png']
    """
    return _absolute(url, (found[1] or found[2] for found in _IN_STYLE.finditer(_COMMENT.sub("", style))))


def links_of(tree: LexborHTMLParser, url: str) -> Iterator[str]:
    """Where a page's links lead."""
    return _absolute(_base_of(tree, url), (node.attributes["href"] for node in tree.css("a[href]")))


def _base_of(tree: LexborHTMLParser, url: str) -> str:
    named = tree.css_first("base[href]")
    return absolute_url(url, named.attributes["href"] if named is not None else None) or url


def _absolute(base: str, links: Iterator[str | None]) -> Iterator[str]:
    urls = (absolute_url(base, link) for link in links if link and not link.startswith("#"))
    return (url.partition("#")[0] for url in urls if url)
