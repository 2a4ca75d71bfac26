"""A page's links to its own site, and those among them that may be the titles of boards or threads."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from ontoforum.pages.dates import find_dates
from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.links.pagination import is_pager_label, turns_back
from ontoforum.pages.outline import HEADINGS, INLINE, Element
from ontoforum.pages.vocabulary import BUTTONS
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import host_of, is_file, locator, skeleton, without_session

DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Link:
    """A link to one of the site's own pages."""

    url: str
    label: str  # empty for a picture or an icon
    element: Element
    place: str  # the tags that lead to it; the same on every page with this layout
    jumps: bool  # whether it leads to a place within its page

    @property
    def look(self) -> str:
        """What a reader knows it by on any page: its words without numbers, or else its picture or its classes."""
        if self.label:
            return DIGITS.sub("#", self.label.casefold())[:60]
        parts = [self.element, *self.element.children[:1]]
        names = (part.get(name).rpartition("/")[2] for part in parts for name in ("aria-label", "alt", "src", "class"))
        return f"<{DIGITS.sub('#', ' '.join(filter(None, names)))[:60]}>"

    @property
    def signature(self) -> str:
        """Its look and the skeleton of its URL, which the same control has on every page."""
        return f"{self.look} {skeleton(locator(self.url))}"

    @property
    def may_be_requested(self) -> bool:
        return not is_file(self.url) and not is_action(self.url)


def site_links(layout: Layout) -> list[Link]:
    """Every link that stays on the page's host."""
    document, outline = layout.document, layout.outline
    host = host_of(document.base)
    places: dict[int, str] = {}
    links = []
    for element in layout.links:
        href = element.get("href")
        url = None if href.startswith("#") else document.absolute(href)
        if url and host_of(url) == host:
            label = outline.text(element) if element.last - element.first < 6 else _headline(layout, element)
            url, jump, _ = without_session(url).partition("#")
            links.append(Link(url, label, element, _place_of(element, places), bool(jump)))
    return links


def titled_links(links: list[Link]) -> list[Link]:
    """The links whose label could be a title.

    A thread may be called "4th of July", "Thanks" or "Login". It shows that it is a title by standing, dressed alike,
    in a column whose other links plainly are.
    """
    plain: defaultdict[tuple[object, ...], list[Link]] = defaultdict(list)
    odd: defaultdict[tuple[object, ...], list[Link]] = defaultdict(list)
    for link in links:
        if link.label and link.may_be_requested and not _sounds_like_a_control(link.label):
            plain[_column_of(link)].append(link)
        elif link.label and not link.jumps and not is_action(link.url, link.label):
            odd[_column_of(link)].append(link)
    titled = [link for column in plain.values() for link in column]
    urls = {link.url for link in titled}
    for name, column in odd.items():
        in_block = Counter(block_of(link.element) for link in (*plain.get(name, ()), *column))
        alone = [link for link in column if in_block[block_of(link.element)] == 1 and link.url not in urls]
        # Dates or buttons that fill a column are what they seem.
        if len(column) <= 2 * len(plain.get(name, ())) and max(Counter(it.look for it in column).values()) < 3:
            titled += alone
    return sorted(titled, key=lambda link: link.element.index)


def _sounds_like_a_control(label: str) -> bool:
    if label.casefold() in BUTTONS or is_pager_label(label) or turns_back(label):
        return True
    return len(label) < 50 and any(len(date.text) > 0.75 * len(label) for date in find_dates(label))


def _column_of(link: Link) -> tuple[object, ...]:
    parent = link.element.parent
    return link.place, skeleton(locator(link.url)), link.element.classes[:1], parent and parent.classes[:1]


def block_of(element: Element) -> int:
    """The number of the nearest element around it that is not inline."""
    return next(part.index for part in element.lineage() if part.tag not in INLINE)


def _headline(layout: Layout, card: Element) -> str:
    """A link may wrap a whole row. Its title is then its heading, or its first text."""
    inner = layout.outline.elements[card.index : card.end]
    heading = next((element for element in inner if element.tag in HEADINGS), None)
    return layout.outline.text(heading) if heading else layout.outline.pieces[card.first].text


def _place_of(element: Element, known: dict[int, str]) -> str:
    chain = []
    place = ""
    for part in element.lineage():
        if part.index in known:
            place = known[part.index]
            break
        chain.append(part)
    for part in reversed(chain):
        if part.tag == "td" and part.parent and len(part.parent.children) < 12:
            place += f"/td{part.order - len(part.parent.children)}"
        elif part.tag not in INLINE:
            place += f"/{part.tag}"
        known[part.index] = place
    return place
