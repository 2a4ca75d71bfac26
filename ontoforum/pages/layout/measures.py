"""Measurements of a page that both its posts and its link groups are found with."""

import re
from collections import Counter
from functools import cached_property

from ontoforum.pages.document import Document, letters
from ontoforum.pages.layout.date_spans import DateSpan, find_date_spans
from ontoforum.pages.layout.name_spans import Names
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import HEADINGS, INLINE, Element, Piece, between

DIGITS = re.compile(r"\d+")
RICH_TEXT = INLINE | {"p", "ul", "ol", "li", "pre", "center", "br"}
SHORT_TEXT = 20


class Layout:
    """Measures a document's dates, names, numbers and prose, each when it is first asked for."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.outline = document.outline

    @cached_property
    def date_spans(self) -> list[DateSpan]:
        return find_date_spans(self.outline)

    @cached_property
    def dated_pieces(self) -> set[int]:
        return {number for span in self.date_spans for number in span.pieces}

    @cached_property
    def numbers(self) -> list[Piece]:
        """The short texts with a number that is neither a date nor part of a title, as counts are."""
        dated = self.dated_pieces
        return [
            piece
            for place, piece in enumerate(self.outline.pieces)
            if len(piece.text) < 50 and place not in dated
            if (piece.text[0].isdecimal() if piece.element.link else DIGITS.search(piece.text))
        ]

    @cached_property
    def bylines(self) -> list[DateSpan]:
        """The stamps that can date a record: not those in a sentence or a quotation."""
        return [span for span in self.date_spans if span.spare <= 70 and not self._is_quoted(span.element)]

    @cached_property
    def links(self) -> list[Element]:
        return [element for element in self.outline.elements if element.link is element]

    @cached_property
    def names(self) -> Names:
        return Names(self.document, self.links, self.dated_pieces)

    @cached_property
    def prose(self) -> list[float]:
        """For each text, how much of it somebody may have written as a message: not links, labels, dates or titles."""
        pieces = self.outline.pieces
        forms = [DIGITS.sub("", piece.text) if len(piece.text) < 100 else piece.text for piece in pieces]
        # The same words in another place are a quotation; in the same place, they are the software's.
        repeats = Counter(zip(forms, [piece.element.path for piece in pieces], strict=True))
        title = letters(self.document.heading)
        weights = []
        for piece, form in zip(pieces, forms, strict=True):
            weight = float(len(form) if form.isascii() else len(form.encode()) * 0.7)
            if piece.element.link:
                weight *= 0.05
            if (count := repeats[form, piece.element.path]) > 1:
                weight /= count * count
            if len(form) < SHORT_TEXT:
                weight *= 0.15 if form.endswith((":", ": ")) else 0.5
            if title and 0 <= len(piece.text) - len(title) < 30 and letters(piece.text).endswith(title):
                weight = 0
            weights.append(weight)
        for span in self.bylines:
            for number in span.pieces:
                weights[number] *= 0.05 if span.spare < 35 else 0.5
        return weights

    @cached_property
    def flow(self) -> list[float]:
        """For each element, the prose that flows in it as rich text. Prose in a box of its own counts for little."""
        elements = self.outline.elements
        flow = [0.0] * len(elements)
        for piece, weight in zip(self.outline.pieces, self.prose, strict=True):
            flow[piece.element.index] += weight
        for element in reversed(elements):
            if element.parent and flow[element.index]:
                flow[element.parent.index] += flow[element.index] * _share_passed_up(element)
        return flow

    @cached_property
    def heading(self) -> Element | None:
        """The element that shows the page's own title."""
        title = letters(self.document.heading)
        shown = [
            element
            for element in self.outline.elements
            if element.tag in HEADINGS and title and title in letters(self.outline.text(element))
        ]
        return min(shown, key=lambda element: element.tag, default=None)

    def bylines_in(self, record: Record) -> list[DateSpan]:
        return list(between(self.bylines, record.start, record.end))

    def links_in(self, record: Record) -> list[Element]:
        return list(between(self.links, record.start, record.end))

    def _is_quoted(self, element: Element) -> bool:
        for ancestor in element.lineage():
            if ancestor.tag in ("blockquote", "pre"):
                return True
            if element.depth - ancestor.depth > 5:
                break
        return False


def _share_passed_up(element: Element) -> float:
    named = "class" in element.attributes or "id" in element.attributes or "itemprop" in element.attributes
    if element.tag in RICH_TEXT:
        return (0.8 if element.tag in INLINE or element.tag == "p" else 0.3) if named else 1.0
    if element.tag == "blockquote" or element.tag in HEADINGS:
        return 0.4
    return 0.1 if named or element.tag in ("td", "tr", "article", "section", "dd") else 0.6
