"""Other authors or dates than a reading has: each is what stands in one place beside the posts of all samples."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

from ontoforum.learning.checks.samples import FIELD, Reading, Sample, Site, form_of
from ontoforum.learning.template.bodies import is_nearest
from ontoforum.pages.attribution import bare_name
from ontoforum.pages.layout.name_spans import DRESSING
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import Element, between
from ontoforum.pages.posts.extract import PostParts

Byline = Literal["author", "date"]
Option = tuple[Element, range, dict[str, Any]]  # an element, the texts that show it, and the fields that it would set

TEXTS_AROUND = 60
TEXTS_INSIDE = 8  # at either end of a body
NOTHING: dict[Byline, dict[str, Any]] = {
    "author": {"author": None, "author_node": None},
    "date": {"when": None, "date_node": None},
}


def other_bylines(site: Site, reading: Reading, byline: Byline) -> Iterator[Reading]:
    """Each is one step away: for one kind of post, a column replaces what was read, fills its gaps, or is left out."""
    columns: defaultdict[Hashable, dict[int, dict[str, Any]]] = defaultdict(dict)
    for sample, parts in zip(site.samples, reading, strict=True):
        bodies = [sample.element(part.body) for part in parts]
        for number, (part, body) in enumerate(zip(parts, bodies, strict=True)):
            kind, seen = body.steps, Counter[Hashable]()
            columns[kind][id(part)] = NOTHING[byline]
            for element, texts, fields in _options(sample, bodies, number, byline):
                for slot in _slots(site, sample, body, element, texts):
                    seen[slot] += 1
                    columns[kind, slot, seen[slot]][id(part)] = fields
    lacking = {id(part) for parts in reading for part in parts if not getattr(part, next(iter(NOTHING[byline])))}
    distinct = {tuple((post, id(fields)) for post, fields in column.items()): column for column in columns.values()}
    for column in distinct.values():
        if len(column) > 1 or len(site.samples) == 1:  # beside one post, anything may stand by chance
            yield _with(reading, column)
    for column in distinct.values():  # last, as these contradict the posts that have the part, and the first wins a tie
        if 0 < len(gaps := {post: column[post] for post in lacking.intersection(column)}) < len(column):
            yield _with(reading, gaps)


def _with(reading: Reading, column: dict[int, dict[str, Any]]) -> list[list[PostParts]]:
    return [[replace(it, **column[id(it)]) if id(it) in column else it for it in parts] for parts in reading]


def _options(sample: Sample, bodies: Sequence[Element], number: int, byline: Byline) -> Iterator[Option]:
    """The names or dates between a post's neighbours that are nearer to it than to them, and those at its own edges."""
    body, outline = bodies[number], sample.page.layout.outline
    rivals = [*bodies[max(number - 1, 0) : number], *bodies[number + 1 : number + 2]]
    start = max((it.end for it in rivals if it.index < body.index), default=0)
    end = min((it.index for it in rivals if it.index > body.index), default=len(outline.elements))
    find = _names if byline == "author" else _dates
    for element, texts, fields in find(sample, Record(body, start, end)):
        distance = max(body.first - texts.start, texts.start - body.last)
        is_at_edge = min(texts.start - body.first, body.last - texts.start) < TEXTS_INSIDE
        if distance < TEXTS_AROUND and is_at_edge and is_nearest(body, rivals, element):
            yield element, texts, fields


def _names(sample: Sample, record: Record) -> Iterator[Option]:
    for name in sample.page.layout.names.each_within(record, least=-math.inf):
        found = FIELD.fullmatch(name.text)
        if text := bare_name(found[2]) if found else name.text:
            yield name.element, range(name.piece, name.piece + 1), {"author": text, "author_node": name.element.node}


def _dates(sample: Sample, record: Record) -> Iterator[Option]:
    for span in between(sample.page.layout.bylines, record.start, record.end):
        if not span.is_other:
            yield span.element, span.pieces, {"when": span.when, "date_node": span.element.node}


def _slots(site: Site, sample: Sample, body: Element, element: Element, texts: range) -> Iterator[Hashable]:
    """Where a text stands: its side of the body, the forum's label before it, and the blocks around it.

    Its own inline element counts in one slot and not in the other, as a guest's name has another than a member's.
    """
    side = 0 if body.holds(element) else 1 if element.index > body.index else -1
    around = [it for it in islice(element.lineage(), 6) if it.tag not in DRESSING or it.classes]
    found = FIELD.match(sample.page.layout.outline.pieces[texts.start].text) if texts else None
    for blocks in dict.fromkeys((tuple(around[:2]), tuple(it for it in around if it.tag not in DRESSING)[:2])):
        before = sample.forms[texts.start - 1] if texts and blocks and texts.start > blocks[0].first else ""
        label = form_of(found[1]) if found else before if site.is_frame(before) else ""
        yield side, label, *(it.step for it in blocks)
