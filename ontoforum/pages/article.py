"""A page of any site: its main text, and its links with their words."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ontoforum.pages.content.boilerplate import UNSEEN_NAMES
from ontoforum.pages.content.text import read_body
from ontoforum.pages.document import fold_spaces
from ontoforum.pages.outline import HEADINGS, INLINE, Element, is_hidden
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, is_file

MENU_NAMES = re.compile(r"(?<![a-z])(?:menu|nav|navigation|breadcrumbs?)(?![a-z])", re.IGNORECASE)
DOWNLOAD = re.compile(
    r"[^?#]*//[^?#]*/[^?#]*\.(?:tar|tgz|bz2|xz|zst|iso|dmg|msi|deb|rpm|apk|jar|whl|bin|csv|tsv|txt|rtf|pptx?|od[pst]"
    r"|epub|ps|ics|tiff?|avif|wav|ogg|flac|m4[av]|webm|mkv|wmv|mpe?g|woff2?|ttf)(?:[?#]|$)",
    re.IGNORECASE,
)
LINKED_SHARE = 0.8  # of a block's text, from which it is a list of links
LONGEST_LABEL = 300


@dataclass(frozen=True, slots=True)
class Anchor:
    """A link of a page, with its words and its role there."""

    url: str
    label: str
    in_menu: bool = False
    is_flip: bool = False  # to another page of the same list
    is_file: bool = False


class SitePage:
    """Reads a page that need not be a forum's for its title, its main text and its links."""

    def __init__(self, page: Page) -> None:
        self.url = page.url
        self.title = page.document.heading
        self._page = page
        self._outline = page.document.outline
        self._hidden: set[int] = set()
        self._menus: set[int] = set()
        for element in self._outline.elements[1:]:
            span = range(element.index, element.end)
            if element.index not in self._hidden and _is_unseen(element):
                self._hidden.update(span)
            if element.index not in self._menus and self._is_menu(element):
                self._menus.update(span)

    @cached_property
    def text(self) -> str:
        """The main text, without menus, hidden text and lists of links, which speak of other pages."""
        if self._main is None:
            return ""
        pieces = self._outline.pieces
        sizes = [0, *accumulate(len(piece.text) for piece in pieces)]
        linked = [0, *accumulate(len(piece.text) * bool(piece.element.link) for piece in pieces)]

        def is_link_list(element: Element) -> bool:
            if element.tag in INLINE or element.tag in HEADINGS:
                return False
            size, in_links = (sums[element.last] - sums[element.first] for sums in (sizes, linked))
            return in_links > LINKED_SHARE * size and size - in_links < LONGEST_LABEL

        inside = self._outline.elements[self._main.index + 1 : self._main.end]
        without = {it.node.mem_id for it in inside if it.index in self._menus or is_link_list(it)}
        if is_link_list(self._main):
            without |= {it.node.mem_id for it in inside if it.link}
        body = read_body(self._main.node, without)
        return "\n\n".join(filter(None, [body.text, *(quote.text for quote in body.quotes)]))

    @property
    def html(self) -> str:
        return (self._main and self._main.node.inner_html) or ""

    @cached_property
    def phrases(self) -> list[str]:
        """All that the page shows outside its menus, the labels of links included."""
        apart = self._hidden | self._menus
        return [piece.text for piece in self._outline.pieces if piece.element.index not in apart]

    @cached_property
    def anchors(self) -> dict[str, Anchor]:
        """The links by address, without hidden ones: those are bait, unless they are in a menu that folds out."""
        flips = {address(link.url) for link in self._page.pager}
        found: dict[str, Anchor] = {}
        for element in self._outline.elements:
            if element.link is not element and element.tag != "area":
                continue
            in_menu = element.index in self._menus
            url = self._page.document.absolute(element.attributes.get("href"))
            if url is None or (element.index in self._hidden and not in_menu):
                continue
            name, label = address(url), self._label(element)
            if name not in found or len(label) > len(found[name].label):
                is_download = "download" in element.attributes or is_file(url) or bool(DOWNLOAD.match(url))
                found[name] = Anchor(url.partition("#")[0], label, in_menu, name in flips, is_download)
        return found

    @cached_property
    def _main(self) -> Element | None:
        elements = self._outline.elements
        marked = (it for it in elements if it.tag == "main" or it.get("role") == "main")
        shown = (it for it in marked if it.last > it.first and it.index not in self._hidden)
        return next(shown, elements[0] if elements else None)

    def _is_menu(self, element: Element) -> bool:
        if element.tag in ("nav", "aside", "footer") or self._outline.in_margin(element):
            return True
        if element.tag == "header":
            return not any(it.tag in ("main", "article") for it in element.lineage())
        is_small = element.last - element.first < 0.7 * len(self._outline.pieces)
        return is_small and bool(element.attributes) and MENU_NAMES.search(element.names) is not None

    def _label(self, link: Element) -> str:
        label = self._outline.text(link) or link.get("aria-label") or link.get("title") or link.get("alt")
        return fold_spaces(label or " ".join(child.get("alt") for child in link.children))[:LONGEST_LABEL]


def _is_unseen(element: Element) -> bool:
    return is_hidden(element.attributes) or UNSEEN_NAMES.search(element.get("class")) is not None
