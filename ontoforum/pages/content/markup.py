"""A post's markup as it is stored, from which alone the post can be read again."""

import re
from collections.abc import Sequence
from html import escape, unescape

from selectolax.lexbor import LexborNode

from ontoforum.pages.document import absolute_url

DEEPEST = 50
LINKING_TAG = re.compile(r"<(?:a|img|source|video|audio)\s[^<>]*>")
RELATIVE_URL = re.compile(r'(?<=\s)(href|src)="(?!#|\w+:)([^"]+)"')


def standalone_markup(body: LexborNode, foreign: Sequence[LexborNode], base: str) -> str:
    """The body's markup with absolute URLs, and without the `foreign` nodes, such as a byline."""
    markup = _without(body, foreign) if foreign else body.inner_html or ""

    def absolute(found: re.Match[str]) -> str:
        url = absolute_url(base, unescape(found[2]))
        return f'{found[1]}="{escape(url)}"' if url else found[0]

    markup = LINKING_TAG.sub(lambda tag: RELATIVE_URL.sub(absolute, tag[0]), markup)
    return f"<pre>{markup}</pre>" if body.tag == "pre" else markup.strip()


def _without(body: LexborNode, foreign: Sequence[LexborNode]) -> str:
    """The page's tree stays as it is, since the page may yet serve as an example."""
    dropped = {node.mem_id for node in foreign}
    holders = {body.mem_id}
    for node in foreign:
        while node.parent is not None and (node := node.parent).mem_id not in holders:
            holders.add(node.mem_id)

    def inside(node: LexborNode, depth: int) -> str:
        kept = (child for child in node.iter(include_text=True) if child.mem_id not in dropped)
        return "".join(around(it, depth) if it.mem_id in holders and depth < DEEPEST else it.html or "" for it in kept)

    def around(node: LexborNode, depth: int) -> str:
        end = f"</{node.tag}>"
        return (node.html or "").removesuffix((node.inner_html or "") + end) + inside(node, depth + 1) + end

    return inside(body, 0)
