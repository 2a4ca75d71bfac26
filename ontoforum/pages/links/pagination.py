"""Links to the other pages of a board or a thread: a row of numbers, a lone "next", or a link in the head."""

from __future__ import annotations

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from ontoforum.pages.document import Document, text_of
from ontoforum.pages.vocabulary import MORE, NEXT, NEXT_ARROWS, POST_COUNT, PREVIOUS, REPLY_COUNT, THREAD_COUNT
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, host_of, repeats_itself, without_session

PAGE_NUMBER = re.compile(
    r"\W{0,2}(?:page|seite|página|pagina|стр\.?|第)? ?(\d{1,3}[,. ]\d{3}|\d{1,6}) ?[页頁]?\W{0,2}", re.IGNORECASE
)
PAGER_NAMES = re.compile(r"pag(?:er|in|e[_-]?(?:nav|link|list))|pages\b", re.IGNORECASE)
NEXT_NAMES = re.compile(r"(?<![a-z])next(?![a-z])|next[_-]?page", re.IGNORECASE)
SCRIPTED = """:is(a, button, input[type="submit"], input[type="button"], [onclick], [data-page]):is(
    :not([href]), [href=""], [href^="#"], [href^="javascript:" i])"""
ARROWS_AND_DOTS = " <>«»‹›→←▶►❯⟩〉＞▸⇒.…()[]-"
BACK_ARROWS = " <>«»‹›←→◀◄❮⟨〈＜◂⇐|-"
SKIPPING_ARROWS = ("»", ">>")


@dataclass(frozen=True, slots=True)
class PagerLink:
    """A link that is labelled as a page number or as the next page."""

    url: str
    number: int | None  # the page number in its label; None for a "next" link
    strength: int  # how surely it belongs to a pager, from 1 to 3
    node: LexborNode


def is_pager_label(label: str) -> bool:
    if len(label) > 20:
        return False
    return (
        label in NEXT_ARROWS
        or (len(label) < 7 and label.isdecimal())
        or label.strip(ARROWS_AND_DOTS).casefold() in NEXT
    )


def turns_back(label: str) -> bool:
    """Whether a link is a pager's "previous", "first" or "last", which must not pass for a title."""
    if len(label) > 24:
        return False
    words = label.strip(BACK_ARROWS).casefold()
    return not words or words in PREVIOUS or (words == "back" and len(label) > len(words))


def find_pager_links(document: Document) -> list[PagerLink]:
    """Every link that is labelled as a page number or as the next page. Not all of them page this page."""
    found = []
    own, host = address(document.url), host_of(document.base)
    for node in document.tree.css('a[href], link[rel~="next"][href]'):
        attributes = node.attributes
        href = attributes["href"] or ""
        if not href or href[0] == "#":
            continue
        label = text_of(node)
        if len(label) > 40:
            continue
        number = PAGE_NUMBER.fullmatch(label) if label and label[0] != "#" else None
        strength = _number_strength(node) if number else _next_strength(node, attributes, label)
        url = document.absolute(href) if strength else None
        if url and host_of(url) == host:
            url = without_session(url).partition("#")[0]
            if (
                address(url) != own
                and not (is_action(url) and is_action(url, document.heading))
                and not repeats_itself(url)
            ):
                found.append(PagerLink(url, _value(number) if number else None, strength, node))
    return found


def last_scripted_page(document: Document, current: int) -> int | None:
    """The last page that the controls of a pager offer which have no address, and so work by script or by a form."""
    last = current
    for node in document.tree.css(SCRIPTED):
        attributes = node.attributes
        label = text_of(node) or attributes.get("value") or ""
        names = f"{attributes.get('class')} {node.parent and node.parent.attributes.get('class')}"
        if len(label) > 40:
            continue
        if "disabled" in attributes or "disabled" in names or attributes.get("aria-disabled") == "true":
            continue
        if number := PAGE_NUMBER.fullmatch(label):
            row = node.parent and (node.parent.parent if node.parent.tag == "li" else node.parent)
            numbers = re.findall(r"\d+", row.text(separator=" ")) if row and label[0] != "#" else []
            last = max(last, _value(number)) if {str(current), str(current + 1)} <= set(numbers) else last
        elif _next_strength(node, attributes, label) > 1 or _offers_more(label):
            last = max(last, current + 1)
    return last if last > current else None


def _offers_more(label: str) -> bool:
    """Whether a control's words are like "Show 9 more replies"."""
    return MORE.search(label) is not None and any(it.search(label) for it in (REPLY_COUNT, POST_COUNT, THREAD_COUNT))


def _value(number: re.Match[str]) -> int:
    return int(re.sub(r"\D", "", number[1]))


def _number_strength(node: LexborNode) -> int:
    if "next" in (node.attributes.get("rel") or "") or _in_named_pager(node):
        return 3
    return 1 if "#" in (node.attributes.get("href") or "") else 2


def _next_strength(node: LexborNode, attributes: dict[str, str | None], label: str) -> int:
    if "next" in (attributes.get("rel") or "").split():
        return 3
    if label.strip(ARROWS_AND_DOTS).casefold() in NEXT:
        return 2
    if label and label not in NEXT_ARROWS:
        return 0
    inner = node.css_first("img, i, span")
    described = [attributes] if inner is None else [attributes, inner.attributes]
    for part in described:
        words = part.get("title") or part.get("aria-label") or part.get("alt") or ""
        if words.strip(ARROWS_AND_DOTS).casefold() in NEXT or words in NEXT_ARROWS:
            return 2
        if "next" in (names := f"{part.get('class')} {part.get('src')}").lower() and NEXT_NAMES.search(names):
            return 2
    return 0 if not label else 1 if label in SKIPPING_ARROWS else 2


def _in_named_pager(node: LexborNode) -> bool:
    part: LexborNode | None = node
    for _ in range(4):
        if part is None or not part.is_element_node:
            break
        if PAGER_NAMES.search(part.attributes.get("class") or ""):
            return True
        part = part.parent
    return False
