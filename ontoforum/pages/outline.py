"""The page as a tree of plain objects, numbered in document order, on which layout is measured."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from operator import attrgetter
from typing import Protocol, TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode

INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite code del dfn em font i img ins kbd label mark nobr q s samp small span strike
    strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
NUMBERED_CLASS = re.compile(r"^(\D{2,})\d+$")
# Classes that differ from post to post, or that carry a post's or a user's number.
FICKLE_CLASS = re.compile(
    r"^\D{2,}\d{3,}$|[-_]\d+$|(?:^|[-_]|row|bg)(?:odd|even|alt|first|last|new|old|unread|o(?:n|ff)line)(?:$|[-_\d])",
    re.I,
)
FROM_FIRST_DIGIT = re.compile(r"\d.*")
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
MARGIN_NAMES = re.compile(
    r"sidebar|side-bar|widget|related|similar|recommend|navbar|footer|cookie|modal", re.IGNORECASE
)
MARGIN_ROLES = frozenset(("navigation", "complementary", "contentinfo", "banner", "dialog", "menu"))


def is_hidden(attributes: dict[str, str | None]) -> bool:
    style = attributes.get("style")
    return "hidden" in attributes or bool(style and HIDING_STYLE.search(style))


@lru_cache(maxsize=4096)
def _classes(value: str | None) -> tuple[str, ...]:
    """Without the numbers that tell rows or users apart, as in bg2 and user-17."""
    return tuple(NUMBERED_CLASS.sub(r"\1", name) for name in (value or "").split())


@lru_cache(maxsize=4096)
def _names_a_margin(names: str) -> bool:
    return bool(MARGIN_NAMES.search(names))


@lru_cache(maxsize=4096)
def step_of(tag: str, classes: str, identifier: str) -> str:
    """What an element and its like on other pages are called: the tag, with a steady class or an id's stem."""
    steady = (name for name in classes.split() if not FICKLE_CLASS.search(name))
    name = next(steady, "") or (identifier[:1] if identifier[:1].isdecimal() else identifier)
    return f"{tag}.{FROM_FIRST_DIGIT.sub('#', name)}" if name else tag


class Element:
    """An HTML element. With its descendants it has the numbers `index` up to `end`; its texts, `first` up to `last`."""

    def __init__(self, node: LexborNode, tag: str, parent: Element | None, index: int, first: int) -> None:
        self.node = node
        self.tag = tag
        self.attributes = attributes = node.attributes
        self.classes = _classes(attributes["class"]) if "class" in attributes else ()
        self.parent = parent
        self.order: int = len(parent.children) if parent else 0  # its place among its siblings
        self.children: list[Element] = []
        self.index = self.place = self.end = index
        self.first = self.last = first
        self.depth: int = parent.depth + 1 if parent else 0
        self.path = 0  # equal for elements that are reached through the same tags
        self.link: Element | None = self if tag == "a" and "href" in attributes else parent and parent.link

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    @property
    def names(self) -> str:
        """What the markup calls the element."""
        get = self.attributes.get
        return f"{get('class') or ''} {get('id') or ''} {get('itemprop') or ''}"

    @cached_property
    def step(self) -> str:
        """What it and its like are called. A bare cell goes by its column."""
        step = step_of(self.tag, self.get("class"), self.get("id"))
        return f"td{self.order}" if step == "td" else step

    @cached_property
    def steps(self) -> str:
        """Where it and its like stand on any page: the steps up to the second element that has a name."""
        parts: list[Element] = []
        for part in islice(self.lineage(), 5):
            if sum("." in it.step for it in parts) < 2:
                parts.append(part)
        return " < ".join(part.step for part in parts)

    def holds(self, other: Element) -> bool:
        return self.index <= other.index < self.end

    def lineage(self) -> Iterator[Element]:
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def common_ancestor(self, other: Element) -> Element:
        element = self
        while element.parent and not element.index <= other.index < element.end:
            element = element.parent
        return element

    def branch_to(self, descendant: Element) -> Element:
        """The child that holds the descendant."""
        while descendant.parent and descendant.parent is not self and descendant is not self:
            descendant = descendant.parent
        return descendant


@dataclass(slots=True)
class Piece:
    """One text node. Pieces with the same `run` read as one phrase: no line break or link edge is between them."""

    text: str
    element: Element
    run: int
    place: int  # the number of the last element that opened before it


class Placed(Protocol):
    """Anything that stands at a numbered place in the document."""

    @property
    def place(self) -> int: ...


P = TypeVar("P", bound=Placed)


def between(things: Sequence[P], start: int, end: int) -> Sequence[P]:
    """Those of the things, which are in document order, that stand among the elements from start up to end."""
    span = span_between(things, start, end)
    return things[span.start : span.stop]


def span_between(things: Sequence[Placed], start: int, end: int) -> range:
    return range(bisect_left(things, start, key=_place), bisect_left(things, end, key=_place))


_place = attrgetter("place")


class Outline:
    """A page's elements and texts, each in a list in document order."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.elements: list[Element] = []
        self.pieces: list[Piece] = []
        self._margins: dict[int, bool] = {}
        root = tree.body or tree.root
        if root is not None:
            self._read(root)

    def text(self, element: Element) -> str:
        return " ".join([piece.text for piece in self.pieces[element.first : element.last]])

    def in_margin(self, element: Element) -> bool:
        """Whether the element is in a menu, a sidebar or the like. A wrapper of most of the page is none of these."""
        if element.index in self._margins:
            return self._margins[element.index]
        chain = []
        verdict = False
        for ancestor in element.lineage():
            if ancestor.index in self._margins:
                verdict = self._margins[ancestor.index]
                break
            chain.append(ancestor)
        for ancestor in reversed(chain):
            verdict = self._margins[ancestor.index] = verdict or self._is_margin(ancestor)
        return verdict

    def _is_margin(self, element: Element) -> bool:
        if element.tag in ("nav", "aside", "footer") or element.get("role") in MARGIN_ROLES:
            return element.last - element.first < 0.7 * len(self.pieces)
        return (
            element.last - element.first < 0.4 * len(self.pieces)
            and bool(element.attributes)
            and _names_a_margin(element.names)
        )

    def _read(self, root: LexborNode) -> None:
        elements, pieces = self.elements, self.pieces
        paths: dict[tuple[int, str], int] = {}
        top = Element(root, "body", None, 0, 0)
        elements.append(top)
        run = 0
        node = root.first_child
        while True:
            if node is None:
                top.end, top.last = len(elements), len(pieces)
                if top.parent is None:
                    return
                run += top.tag not in INLINE or top.tag == "a"
                node, top = top.node.next, top.parent
            elif (tag := node.tag) == "-text":
                if (text := node.text_content) and not text.isspace():
                    pieces.append(Piece(" ".join(text.split()), top, run, len(elements) - 1))
                node = node.next
            elif not tag or tag[0] == "-":
                node = node.next
            else:
                element = Element(node, tag, top, len(elements), len(pieces))
                element.path = paths.setdefault((top.path, tag), len(paths) + 1)
                top.children.append(element)
                elements.append(element)
                run += tag not in INLINE or tag == "a"
                node, top = node.first_child, element
