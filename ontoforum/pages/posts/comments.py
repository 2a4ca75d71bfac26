"""Comments that hang under posts in markup of their own, which the column of posts leaves out."""

import re
from collections.abc import Sequence
from itertools import islice

from ontoforum.pages.content.boilerplate import is_signature
from ontoforum.pages.content.quotations import QUOTE_NAMES
from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.layout.name_spans import CLEAR_NAME
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import Element, between, is_hidden

COMMENT_NAMES = re.compile(r"comment|repl(?:y|ies)|answer", re.IGNORECASE)
LEVELS = 4  # between a comment's text and the box that also holds its byline
LEAST_PROSE = 3


def find_comments(layout: Layout, candidates: Sequence[Sequence[Element]], posts: Sequence[Record]) -> list[Record]:
    """The like boxes below posts of which each is called a comment, and has words, a name and a date of its own."""
    boxes = [box for box in _boxes_with_bylines(layout, posts) if _is_called_comment(layout, box)]
    best: list[Record] = []
    most = 0.0
    for column in candidates if boxes else ():
        held = [(box, [it for it in between(column, box.index, box.end) if it is not box]) for box in boxes]
        records = [Record(own[0], box.index, box.end) for box, own in held if len(own) == 1]
        records = [record for record in records if _has_own_words(layout, record)]
        if (prose := sum(layout.flow[record.pivot.index] for record in records)) > most:
            best, most = records, prose
    return best


def _boxes_with_bylines(layout: Layout, posts: Sequence[Record]) -> list[Element]:
    """For each date below a post's text, the largest box around it with no other date and no post."""
    bodies = [record.pivot for record in posts]
    spans = [span for span in layout.bylines if not span.is_other]
    boxes: list[Element] = []
    for span in spans:
        above = between(bodies, 0, span.place + 1)
        if not above or above[-1].holds(span.element):
            continue
        box = None
        for part in islice(span.element.lineage(), 2 * LEVELS):
            dates = {it.when.machine or it.when.text for it in between(spans, part.index, part.end)}
            if len(dates) > 1 or between(bodies, part.index, part.end):
                break
            box = part
        # A post's only date is its own, even where it stands below the text.
        record = posts[len(above) - 1]
        is_spare = box and any(not box.holds(it.element) for it in between(spans, record.start, box.index))
        is_near = box and above[-1].depth - above[-1].common_ancestor(box).depth <= LEVELS
        if box and is_spare and is_near and box not in boxes:
            boxes.append(box)
    return boxes


def _is_called_comment(layout: Layout, box: Element) -> bool:
    inside = layout.outline.elements[box.index : box.end]
    is_foreign = is_hidden(box.attributes) or is_signature(box.node) or QUOTE_NAMES.search(box.names)
    return not (is_foreign or layout.outline.in_margin(box)) and any(
        COMMENT_NAMES.search(it.names) for it in inside[:4]
    )


def _has_own_words(layout: Layout, record: Record) -> bool:
    """Whether the pivot has prose, and the name and the date stand beside it. Under a headline it is a preview."""
    body = record.pivot
    names = [name for name in layout.names.within(record) if not body.holds(name.element)]
    titles = (link for link in layout.links_in(record) if not body.holds(link) and not link.get("href").startswith("#"))
    return (
        layout.flow[body.index] >= LEAST_PROSE
        and any(name.score >= CLEAR_NAME for name in names)
        and not any(name.score >= CLEAR_NAME and name.element.holds(body) for name in layout.names.within(record))
        and any(not body.holds(span.element) for span in layout.bylines_in(record))
        and not any(len(layout.outline.text(it)) > 40 and it.first not in layout.dated_pieces for it in titles)
    )
