"""The breadcrumb trail: the pages above this one, from the top down."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.pages.document import Document, fold_spaces, text_of
from ontoforum.pages.links.pagination import is_pager_label
from ontoforum.pages.vocabulary import TRAIL_MARKS
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import without_session

MARKED_TRAILS = """:is([itemtype*="BreadcrumbList"], [class*="crumb" i], [id*="crumb" i], [aria-label*="crumb" i],
    [class*="pathway" i])"""
POINTING_MARKS = TRAIL_MARKS - set("|")
LONGEST_TRAIL = 9


@dataclass(frozen=True, slots=True)
class Crumb:
    """One link in the breadcrumbs."""

    url: str
    label: str


def find_breadcrumbs(document: Document) -> list[Crumb]:
    """The longest trail that is marked as one, or else one that is shaped like one."""
    marked = [_crumbs(document, _trail_around(node)) for node in document.tree.css(MARKED_TRAILS)[:12]]
    return (
        max(filter(_may_be_trail, marked), key=len, default=[]) or _listed_trail(document) or _unmarked_trail(document)
    )


def _may_be_trail(crumbs: list[Crumb]) -> bool:
    """A menu can be named or drawn like a trail, but only a menu offers to log in."""
    return len(crumbs) <= LONGEST_TRAIL and not any(
        is_action(it.url) and (is_action(it.url, it.label) or it is not crumbs[-1]) for it in crumbs
    )


def _listed_trail(document: Document) -> list[Crumb]:
    """A short list of links with no separators in its text: an ordered one, or one that ends in the page's title."""
    for node in document.tree.css("ol, ul")[:20]:
        items = [item for item in islice(node.iter(), LONGEST_TRAIL + 1) if item.tag == "li"]
        if 0 < len(items) <= LONGEST_TRAIL and all(
            len(item.css("a")) <= 1 and len(text_of(item)) < 150 for item in items
        ):
            is_ordered = (
                node.tag == "ol" and all(item.css_first("a") for item in items[:-1]) and len(text_of(items[0])) < 60
            )
            ends_here = len(items) > 1 and items[-1].css_first("a") is None and text_of(items[-1]) == document.heading
            is_pager = any(text_of(item).isdigit() for item in items)
            if (
                (is_ordered or ends_here)
                and not is_pager
                and (crumbs := _crumbs(document, node))
                and len(crumbs[0].url) <= len(document.url) + 10
            ):
                return crumbs
    return []


def _trail_around(node: LexborNode) -> LexborNode:
    """Sometimes each crumb is marked, and not the trail."""
    if node.parent is None:
        return node
    names = node.attributes.get("class")
    twins = [
        it for it in islice(node.parent.iter(), 2 * LONGEST_TRAIL) if names and it.attributes.get("class") == names
    ]
    is_crumb = node.tag in ("a", "li") or (node.tag == "span" and len(twins) > 1 and len(node.css("a")) <= 1)
    return node.parent if is_crumb else node


def _unmarked_trail(document: Document) -> list[Crumb]:
    """Links with nothing but arrows between them."""
    trail: list[LexborNode] = []
    best: list[LexborNode] = []
    pointed = False
    body = document.tree.body
    for count, node in enumerate(body.traverse(include_text=True) if body is not None else ()):
        if node.tag == "a" and text_of(node) and "href" in node.attributes:
            trail = [*trail, node] if pointed else [node]
            trail = [] if is_action(document.absolute(node.attributes["href"]) or "") else trail
            pointed = False
            if 1 < len(trail) <= LONGEST_TRAIL and len(trail) > len(best):
                best = trail
        elif (
            node.tag == "-text"
            and (text := fold_spaces(node.text_content))
            and not (trail and _is_inside(node, trail[-1]))
        ):
            pointed = bool(trail) and (set(text) <= POINTING_MARKS or text == "->")
            if (not best and trail and len(text) > 1 and text[0] in "»>›→►" and text[1] == " ") or (
                pointed and not best and text in "»>›→►"
            ):
                best = trail
            trail = trail if pointed else []
        if count > 3000 or (best and trail is not best and len(best) > 1):
            break
    return [crumb for node in best for crumb in _crumbs(document, node)]


def _is_inside(node: LexborNode, link: LexborNode) -> bool:
    part = node.parent
    for _ in range(4):
        if part is None or part.mem_id == link.mem_id:
            return part is not None
        part = part.parent
    return False


def _crumbs(document: Document, node: LexborNode) -> list[Crumb]:
    crumbs: dict[str, Crumb] = {}
    for link in node.css('[itemprop="itemListElement"] a[href]') or node.css("a[href]"):
        href, label = link.attributes["href"] or "", text_of(link)
        url = None if href.startswith("#") or is_pager_label(label) else document.absolute(href)
        if url:
            url = without_session(url).partition("#")[0]
            crumbs.setdefault(url, Crumb(url, label))
    return list(crumbs.values())
