"""Finding the elements that hold the posts' text, from one page alone.

The posts are the column with the most prose in which each element has a date and a name of its own close by.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from ontoforum.pages.content.boilerplate import is_signature
from ontoforum.pages.content.quotations import QUOTE_NAMES
from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.layout.name_spans import CLEAR_NAME, NAME_MARKUP
from ontoforum.pages.layout.records import Record, records_around
from ontoforum.pages.outline import Element, between, is_hidden
from ontoforum.pages.posts.candidates import are_lines, candidate_columns, outermost, share_of_teasers
from ontoforum.pages.posts.comments import find_comments

COLUMNS_WEIGHED = 24
MOST_PLAUSIBLE = 1.8
BODY_NAMES = re.compile(r"content|body|text|message|msg|comment|post", re.IGNORECASE)
SCHEMA_BODIES = frozenset(("text", "articleBody", "commentText", "reviewBody"))


@dataclass(frozen=True, slots=True)
class Column:
    """Records whose pivots are bodies, with the shares of them that have a date, a name, and a link to elsewhere."""

    records: list[Record]
    score: float
    dated: float
    named: float
    teasers: float


def find_bodies(layout: Layout) -> list[Column]:
    """The column of posts, with that of an opening post and that of comments if they have markup of their own."""
    candidates = candidate_columns(layout)
    columns = _post_columns(layout, candidates)
    records = find_comments(layout, candidates, [record for column in columns for record in column.records])
    return [*columns, Column(records, 0.0, 1.0, 1.0, 0.0)] if records else columns


def column_of(layout: Layout, bodies: list[Element]) -> Column:
    """The column of these elements, which something other than this page's analysis takes for bodies."""
    end = len(layout.outline.elements)
    records = records_around(bodies) if len(bodies) > 1 else [_lone_record(layout, bodies[0], 0, end)]
    return Column([_below_title(layout, records[0]), *records[1:]], 0.0, 1.0, 1.0, 0.0)


def _post_columns(layout: Layout, candidates: list[list[Element]]) -> list[Column]:
    main = _best(layout, candidates, 0, len(layout.outline.elements))
    if main is None:
        return []
    if are_lines(layout, main.records):
        above = _best(layout, candidates, 0, main.records[0].start)
        main = above if above and _are_posts(layout, above) else main
    start, end = main.records[0].start, main.records[-1].end
    opening = _best(layout, candidates, 0, start, alone=True) if _has_byline(layout, 0, start) else None
    if opening and _is_opening_post(layout, opening, main):
        return [opening, main]
    replies = _best(layout, candidates, end, len(layout.outline.elements)) if len(main.records) == 1 else None
    if replies and _are_posts(layout, replies) and _has_own_byline(layout, replies.records[0], main.records[0].pivot):
        return [main, replies]
    return [main]


def _has_byline(layout: Layout, start: int, end: int) -> bool:
    return any(not span.is_other for span in between(layout.bylines, start, end))


def _best(layout: Layout, candidates: list[list[Element]], start: int, end: int, alone: bool = False) -> Column | None:
    flow = layout.flow
    within = {}
    for column in candidates:
        if part := [element for element in column if start <= element.index and element.end <= end]:
            if alone:
                part = [max(part, key=lambda element: flow[element.index])]
            within[tuple(part)] = part

    def promise(column: list[Element]) -> float:
        worth = sum([_worth(flow[element.index]) for element in column])
        return worth * min(1, (len(layout.bylines) + 1) / len(column)) if layout.bylines else worth

    def heaviest(column: list[Element]) -> float:
        return sum([flow[element.index] for element in column]) / len(column)

    columns = sorted(within.values(), key=promise, reverse=True)
    weighed = columns[:COLUMNS_WEIGHED] + sorted(columns[COLUMNS_WEIGHED:], key=heaviest, reverse=True)[:4]
    best = None
    for column in weighed:
        best = _weigh(layout, column, start, end, best.score if best else 0.0) or best
    return best and _widened(layout, best, start, end)


def _worth(flow: float) -> float:
    """Many short messages outweigh one long text."""
    return math.pow(math.log1p(flow / 4), 1.5)


def _weigh(layout: Layout, bodies: list[Element], start: int, end: int, rival: float = -1.0) -> Column | None:
    """None as soon as it is clear that the column cannot score more than `rival`. The cheap factors come first."""
    step = 1 if len(bodies) <= 12 else len(bodies) // 12 + 1
    score = sum([_worth(layout.flow[body.index]) for body in bodies])
    if score * MOST_PLAUSIBLE * _for_date(1) * _for_name(1) <= rival:
        return None
    score *= _uniformity(bodies) ** 2
    plausibilities = [_plausibility(layout, body) for body in bodies[::step]]
    if score * fmean(plausibilities) * _for_date(1) * _for_name(1) <= rival:
        return None
    records = records_around(bodies) if len(bodies) > 1 else [_lone_record(layout, bodies[0], start, end)]
    records[0] = _below_title(layout, records[0])
    sample = records[::step]
    dated = fmean([_date_evidence(layout, record) for record in sample])
    score *= _for_date(dated)
    score *= fmean([factor * _closeness(layout, record) for factor, record in zip(plausibilities, sample, strict=True)])
    if score * _for_name(1) <= rival:
        return None
    named = fmean([_name_evidence(layout, record) for record in sample])
    teasers = share_of_teasers(layout, sample)
    score *= _for_name(named) * (1 - 0.85 * teasers)
    return Column(records, score, dated, named, teasers) if score > rival else None


def _for_date(share: float) -> float:
    return 0.12 + share**2


def _for_name(share: float) -> float:
    return 0.25 + share**2


def _below_title(layout: Layout, record: Record) -> Record:
    """The breadcrumbs above the page's title are no part of its first post, unless a byline is among them."""
    heading = layout.heading
    if not heading or not record.start < heading.index < record.pivot.index or heading.tag > "h2":
        return record
    above = Record(record.pivot, record.start, heading.index)
    if layout.bylines_in(above) or any(name.score > CLEAR_NAME for name in layout.names.within(above)):
        return record
    return Record(record.pivot, heading.index, record.end)


def _uniformity(bodies: list[Element]) -> float:
    """Elements that share one class of several may be different things, such as posts and previews of posts."""
    classes = [frozenset(body.classes) for body in bodies]
    usual = Counter(classes).most_common(1)[0][0]
    return fmean(1.0 if 2 * len(own & usual) >= len(own | usual) else 0.4 for own in classes)


def _lone_record(layout: Layout, body: Element, start: int, end: int) -> Record:
    """With no neighbour to compare it with, a post reaches as far as it takes to find a date and a name."""
    record = fallback = Record(body, body.index, body.end)
    for ancestor in body.lineage():
        if body.depth - ancestor.depth > 9:
            break
        record = Record(body, max(ancestor.index, start), min(ancestor.end, end))
        if len(between(layout.outline.pieces, record.start, record.end)) > 100 + body.last - body.first:
            break
        if fallback.start != body.index and len(layout.bylines_in(record)) > len(layout.bylines_in(fallback)) + 2:
            break  # it has run into a list of other things
        dated = _date_evidence(layout, record) > 0.6
        if (dated or not layout.bylines) and _name_evidence(layout, record) > 0.8:
            return record
        if fallback.start == body.index and dated:
            fallback = record
    return fallback


def _date_evidence(layout: Layout, record: Record) -> float:
    date_spans = [span for span in layout.bylines_in(record) if not span.is_other]
    outside = [span for span in date_spans if not record.pivot.holds(span.element)]
    if not outside:
        return 0.55 if date_spans else 0.0
    if all(span.when.words and span.when.words.weak and not span.when.machine for span in outside):
        return 0.7
    return 1.0 if len(outside) <= 6 else 0.65


def _closeness(layout: Layout, record: Record) -> float:
    """A byline belongs to the first prose of its record. What follows that is a signature, or no part of the post."""
    body = record.pivot
    opening = layout.outline.elements[record.start].first
    gaps = [
        sum(layout.prose[span.pieces.stop : body.first])
        if span.pieces.stop <= body.first
        else sum(layout.prose[opening : body.first]) + 0.1 * sum(layout.prose[body.last : span.pieces.start])
        for span in layout.bylines_in(record)
        if not span.is_other
    ]
    return max(1 / (1 + max(min(gaps, default=0) - 15, 0) / 30), 0.25)


def _name_evidence(layout: Layout, record: Record) -> float:
    best = 0.0
    for name in layout.names.each_within(record):
        best = max(best, min(name.score / CLEAR_NAME, 1) * (0.6 if record.pivot.holds(name.element) else 1))
        if best == 1:
            break
    return best


def _plausibility(layout: Layout, body: Element) -> float:
    factor = 1.0
    if body.get("itemprop") in SCHEMA_BODIES:
        factor *= 1.6
    elif BODY_NAMES.search(body.names):
        factor *= 1.1
    if body.last - body.first == 1 and NAME_MARKUP.search(body.names) and not BODY_NAMES.search(body.names):
        factor *= 0.1
    near = list(islice(body.lineage(), 3))
    if any(ancestor.attributes and is_signature(ancestor.node) for ancestor in near[:2]):
        factor *= 0.2
    if any(is_hidden(ancestor.attributes) for ancestor in near):
        factor *= 0.4
    if layout.outline.in_margin(body):
        factor *= 0.3
    if layout.heading and body.index < layout.heading.index:
        factor *= 0.5
    # Of two elements with the same prose, the inner one has less else in it.
    return min(factor * (1 + 0.002 * body.depth), MOST_PLAUSIBLE)


def _widened(layout: Layout, column: Column, start: int, end: int) -> Column:
    """A quotation or a code box can outweigh the few words around it. The body is what holds those words too."""
    bodies = [record.pivot for record in column.records]
    for _ in range(3):
        parents = [body.parent for body in bodies if body.parent]
        if len(outermost(parents)) < len(bodies) or any(part.index < start or part.end > end for part in parents):
            break
        if any(_adds_byline(layout, record, parent) for record, parent in zip(column.records, parents, strict=True)):
            break
        bodies = parents
        if any(
            _has_loose_prose(layout, parent, record.pivot)
            for record, parent in zip(column.records, parents, strict=True)
        ):
            return _weigh(layout, bodies, start, end) or column
    return column


def _adds_byline(layout: Layout, record: Record, parent: Element) -> bool:
    added = [span.element for span in between(layout.bylines, parent.index, parent.end)]
    added += [name.element for name in layout.names.within(record) if name.score >= CLEAR_NAME]
    return any(parent.holds(element) and not record.pivot.holds(element) for element in added)


def _has_loose_prose(layout: Layout, parent: Element, body: Element) -> bool:
    boxed = (
        body.tag in ("blockquote", "pre", "code", "li")
        or QUOTE_NAMES.search(body.get("class"))
        or not body.names.strip()
    )
    loose = 0.0
    for number in range(parent.first, parent.last):
        element = layout.outline.pieces[number].element
        if element is parent or (element.tag == "p" and element.parent is parent and not element.get("class")):
            loose += layout.prose[number]
    return loose >= (1 if boxed else 15)


def _are_posts(layout: Layout, column: Column) -> bool:
    in_margin = layout.outline.in_margin(column.records[0].pivot)
    has_bylines = column.dated > 0.8 and column.named > 0.5
    return has_bylines and column.teasers < 0.5 and not in_margin and not are_lines(layout, column.records)


def _has_own_byline(layout: Layout, record: Record, other: Element) -> bool:
    return any(
        span.element.common_ancestor(record.pivot).depth >= span.element.common_ancestor(other).depth
        for span in layout.bylines_in(record)
        if not span.is_other
    )


def _is_opening_post(layout: Layout, opening: Column, replies: Column) -> bool:
    """A text with its own date and name, under the title. A mere header repeats those of the first post."""
    body = opening.records[0].pivot
    like_replies = body.classes and body.classes == replies.records[0].pivot.classes
    if not _are_posts(layout, opening) or (layout.heading and body.end <= layout.heading.index):
        return False
    if layout.flow[body.index] < (1 if like_replies or body.get("itemprop") in SCHEMA_BODIES else 12):
        return False
    own, first = (layout.bylines_in(column.records[0]) for column in (opening, replies))
    same_date = {span.when.machine or span.when.text for span in own} <= {
        span.when.machine or span.when.text for span in first
    }
    names = [
        max(layout.names.within(column.records[0]), key=lambda name: name.score, default=None)
        for column in (opening, replies)
    ]
    same_name = bool(names[0] and names[1] and names[0].text == names[1].text)
    return bool(like_replies) or not (same_date and same_name)
