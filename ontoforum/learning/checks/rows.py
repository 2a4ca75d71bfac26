"""What a listing's rows say of their threads, against which the posts that were read are checked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import get_args

from ontoforum.pages.dates import DateOrder
from ontoforum.pages.document import Document, letters
from ontoforum.pages.layout.date_spans import When
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import Element, between
from ontoforum.pages.page import Page

DAY = len("2000-01-01")
MESSAGE = "message"  # as a count, the one post of a page where each message has its own
TAG = re.compile(r"(?<![a-z])(?:tag(?:s|ged)?|labels?|categor(?:y|ies)|prefix)(?![a-z])", re.IGNORECASE)
LONGEST_ROW = 120  # elements


@dataclass(frozen=True, slots=True)
class Row:
    """A thread's counts, and the names and days beside its title."""

    counts: Mapping[str, Sequence[int]] = field(default_factory=dict)
    names: Mapping[str, float] = field(default_factory=dict)  # by their letters: how much each looks like a name
    days: frozenset[str] = frozenset()


def days_of(when: When, document: Document, order: DateOrder | None) -> set[str]:
    """The days that a date may stand for. One that is counted back from now, or is a month, gives none."""
    orders = [order] if order else get_args(DateOrder)
    dates = [] if when.is_relative else [when.resolve(document.fetched_at, it, document.language) for it in orders]
    return {date[:DAY] for date in dates if date and len(date) >= DAY}


class Rows:
    """A listing's rows, by the key that `key_of` gives for a thread's URL."""

    def __init__(self, listing: Page, key_of: Callable[[str], str | None], is_board: Callable[[str], bool]) -> None:
        self._listing = listing
        self.records = _find_rows(listing, key_of)
        self._no_names = {
            it.element for it in listing.site_links if is_board(it.url) or TAG.search(it.url + it.element.names)
        }
        self._times = Counter(letters(piece.text) for piece in listing.layout.outline.pieces if not piece.element.link)

    def read(self, key: str, order: DateOrder | None) -> Row:
        """The row's names and days. Its counts are stored with the thread."""
        layout, row = self._listing.layout, self.records[key]
        names: dict[str, float] = {}
        for name in layout.names.within(row):
            text, link = letters(name.text), name.element.link
            is_label = not link and self._times[text] > max(0.7 * len(self.records), 1)
            if text and not (is_label or link is row.pivot or link in self._no_names):
                names[text] = max(names.get(text, name.score), name.score)
        spans = (it for it in between(layout.date_spans, row.start, row.end) if it.element.link is not row.pivot)
        return Row({}, names, frozenset(day for it in spans for day in days_of(it.when, layout.document, order)))


def _find_rows(listing: Page, key_of: Callable[[str], str | None]) -> dict[str, Record]:
    """A thread that is listed twice has its largest row."""
    linked = [(key, link.element) for link in listing.site_links if link.label and (key := key_of(link.url))]
    runs = [(key, [element for _, element in run]) for key, run in groupby(linked, lambda pair: pair[0])]
    boxes = []
    for place, (_, elements) in enumerate(runs):
        others = [run[-1 if step < 0 else 0] for step in (-1, 1) for _, run in runs[place + step :][:1]]
        boxes.append(_largest_box(elements[0], [it for it in others if it not in elements]))
    rows: dict[str, Record] = {}
    for (key, elements), box, following in zip_longest(runs, boxes, boxes[1:]):
        # In a tree, a line's name and date stand between its link and the lines below it.
        end = min(following.index if following else box.end + LONGEST_ROW, (box.parent or box).end)
        row = Record(elements[0], box.index, max(min(end, box.index + LONGEST_ROW), elements[0].end))
        if not listing.layout.outline.in_margin(box):
            rows[key] = max(rows.get(key, row), row, key=lambda it: it.end - it.start)
    return rows


def _largest_box(link: Element, neighbours: Sequence[Element]) -> Element:
    box = link
    for part in link.lineage():
        if any(map(part.holds, neighbours)) or part.end - part.index > LONGEST_ROW:
            break
        box = part
    return box
