"""Columns: elements with prose in them that are built, named or placed alike. One of them may be the posts.

Others only point to posts: teasers, and the lines of a reply tree.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, partial
from itertools import islice

from ontoforum.pages.content.boilerplate import is_button_row
from ontoforum.pages.document import letters
from ontoforum.pages.layout.measures import DIGITS, Layout
from ontoforum.pages.layout.name_spans import CLEAR_NAME
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import HEADINGS, INLINE, Element, between
from ontoforum.pages.vocabulary import BUTTONS
from ontoforum.urls.actions import is_action

NEVER_BODIES = HEADINGS | {"a", "b", "i", "em", "strong", "br", "hr", "img", "meta", "link", "input", "button", "label"}
NEVER_BODIES |= {"ul", "ol", "tr", "tbody", "table", "body"}
PLAIN_TEXT = INLINE | {"p"}


def candidate_columns(layout: Layout) -> list[list[Element]]:
    """The lists of like elements that may be the posts' bodies: each in document order, and none nested."""
    flow = layout.flow
    columns: defaultdict[Hashable, list[Element]] = defaultdict(list)
    for element in layout.outline.elements:
        is_box = element.tag not in NEVER_BODIES and (element.attributes or element.tag not in PLAIN_TEXT)
        if is_box and (element.children or element.last > element.first) and not _is_menu_entry(element):
            for key in _keys(element):
                columns[key].append(element)
    with_prose = {element for element in layout.outline.elements if flow[element.index] >= 0.5}
    has_content = cache(partial(_has_content, layout))
    distinct = dict.fromkeys(tuple(column) for column in columns.values() if not with_prose.isdisjoint(column))
    kept = dict.fromkeys(tuple(outermost(filter(has_content, column))) for column in distinct)
    return [list(column) for column in kept]


def _is_menu_entry(element: Element) -> bool:
    """A short part of a link, or a list item that is one link and nothing else."""
    if element.last - element.first > 1:
        return False
    if element.link:
        return element.link.last - element.link.first <= 2
    only = element.children[0] if element.tag == "li" and len(element.children) == 1 else None
    return only is not None and only.link is only and (only.first, only.last) == (element.first, element.last)


def _has_content(layout: Layout, element: Element) -> bool:
    pieces = layout.outline.pieces[element.first : min(element.last, element.first + 13)]
    if not 0 < len(pieces) <= 12 or layout.flow[element.index] > 4:
        return True
    return any(not piece.element.link and letters(piece.text) for piece in pieces) or not is_button_row(element.node)


def _keys(element: Element) -> Iterator[Hashable]:
    tag, parent = element.tag, element.parent
    classes = element.classes
    for name in classes:
        yield tag, name
        yield element.path, name
    if identifier := element.get("id"):
        yield tag, "#", DIGITS.sub("", identifier)
    if role := element.get("itemprop"):
        yield "itemprop", role
    if parent:
        around = parent.classes[:1]
        yield tag, classes, parent.tag, around
        yield element.path, classes, around
        place = element.order
        if not classes and (record := _numbered_box_around(element)):
            # However deep a reply is indented, its text is in the same place within it.
            rank = sum(sibling.tag == tag for sibling in parent.children[:place]) if place < 8 else 8
            yield DIGITS.sub("", record.get("id")), element.depth - record.depth, tag, rank
        yield (
            element.path,
            classes[:1],
            "after",
            parent.children[place - 1].tag if place else None,
            parent.order if parent.tag == "td" else 0,
        )
        if len(parent.children) <= 8:
            yield element.path, place, len(parent.children) if tag == "td" else classes[:1]
            yield element.path, place - len(parent.children), classes[:1]
            if not classes and parent.parent:
                yield tag, place, parent.tag, parent.parent.tag
                yield tag, place, parent.tag, parent.order
                yield element.path, place, "in", parent.order


def _numbered_box_around(element: Element) -> Element | None:
    above = islice(element.lineage(), 1, 5)
    return next((part for part in above if part.get("id")[-1:].isdigit()), None)


def outermost(elements: Iterable[Element]) -> list[Element]:
    kept: list[Element] = []
    for element in elements:
        if not kept or element.index >= kept[-1].end:
            kept.append(element)
    return kept


def share_of_teasers(layout: Layout, records: list[Record]) -> float:
    """A text under a headline that leads to some other page is a preview or a description, not a post."""
    headlines = {label for record in records if (label := _headline(layout, record))}
    return len(headlines) / len(records) if len(headlines) > 1 or len(records) == 1 else 0.0


def _headline(layout: Layout, record: Record) -> str | None:
    body = record.pivot
    is_titled = layout.heading and record.start <= layout.heading.index < body.index
    if is_titled and not all(piece.element.link for piece in layout.outline.pieces[body.first : body.last][:3]):
        return None  # its headline is the page's own
    title = letters(layout.document.heading)[:20]
    for link in between(layout.links, record.start, record.pivot.index + 3):
        label, href = layout.outline.text(link), link.get("href")
        if len(label.encode()) < 14 or (title and title in letters(label)) or href.startswith("#"):
            continue
        if _leads_into(layout, record, href.partition("#")[2]):
            continue  # a post's own subject
        names = layout.names.within(Record(link, link.index, link.end))
        if link.first in layout.dated_pieces or any(name.score > 1.5 for name in names) or label.casefold() in BUTTONS:
            continue
        if "nofollow" not in link.get("rel") and not is_action(layout.document.absolute(href) or ""):
            return label
    return None


def _leads_into(layout: Layout, record: Record, fragment: str) -> bool:
    around = layout.outline.elements[max(record.start - 1, 0) : record.pivot.index] if fragment else ()
    return any(fragment in (it.get("id"), it.get("name")) for it in around)


def are_lines(layout: Layout, records: list[Record]) -> bool:
    """Whether the records only point to messages, as a reply tree's do: each is a subject, a name and a date."""
    title = letters(layout.document.heading)

    def is_line(record: Record) -> bool:
        names = layout.names.within(record)
        best = min(max((name.score for name in names), default=0), CLEAR_NAME - 0.5)
        byline = {name.piece for name in names if name.score >= best and name.score > 0.5}
        said = [
            letters(piece.text)
            for number, piece in enumerate(
                layout.outline.pieces[record.pivot.first : record.pivot.last], record.pivot.first
            )
            if "://" in piece.text or not (piece.element.link or number in layout.dated_pieces or number in byline)
        ]
        return not any(len(text) > 2 and not text.isdigit() and text not in title for text in said)

    sample = records[:12]
    return sum(map(is_line, sample)) > 0.7 * len(sample) and any(it.pivot.last > it.pivot.first for it in sample)
