"""Which counts on a list of boards are whose: a board's own, its category's, or a sub-board's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontoforum.learning.itf.patterns import Patterns
from ontoforum.pages.layout.records import Record
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.links.row_counts import Advertised, are_peers, read_row_counts, shared_row
from ontoforum.pages.links.titles import Link
from ontoforum.pages.outline import Element
from ontoforum.pages.page import Page
from ontoforum.urls.targets import SHARED_WITH

LABELS = ("threads", "posts", "replies")
COUNTS_AFTER_NAME = re.compile(r"\w \(\d[\d,.]* ?[,/] ?\d[\d,.]*\)$")
BARE = Advertised(None, None, None, (), (), False, {})


def read_board_rows(patterns: Patterns, page: Page, group: LinkGroup) -> Iterator[tuple[Record, Advertised]]:
    """The row of each link, and what it says. Boards that only have a total between them each get that, as shared."""
    layout, names = page.layout, [link.element for link in group.links]
    keys = {link.element: patterns.key(link.url, "index") for link in group.links}
    inside = ((it, keys[row.pivot]) for it in page.site_links if (row := group.row_of(it.element)))
    apart = {link.element.index for link, board in inside if _names_another(patterns, link, board)}
    records = [_below_heading(page, it, names[place + 1 : place + 2]) for place, it in enumerate(group.rows)]
    rows = read_row_counts(layout, records, apart)
    # Cut between the names in it, one row leaves its counts to the first or last of them, and the others bare.
    is_uneven = len({tuple(it.counts) for it in rows}) > 1
    for name, record, said in zip(names, records, rows, strict=True):
        shared = shared_row(layout, names, name) if is_uneven else None
        if shared is None:
            yield record, said
            continue
        (whole,) = read_row_counts(layout, [shared], apart)
        if are_peers(layout, list(filter(shared.holds, names))):
            first = SHARED_WITH + keys[shared.pivot]
            total = {label + first: it for label, it in whole.counts.items() if label in LABELS}
            yield shared._replace(pivot=name), replace(BARE, counts=total)
        elif name is shared.pivot:
            yield shared, whole
        else:
            yield Record(name, shared.start, name.end), BARE


def board_size(row: Advertised) -> tuple[int | None, int | None]:
    """The threads and posts that a board's row counts. Of two bare numbers, the lesser is its threads."""
    if row.posts is None and row.replies is not None:
        return row.threads, row.replies + (row.threads or 0)
    if row.threads is None and row.posts is None and len(row.numbers) == 2:
        return min(row.numbers), max(row.numbers)
    return row.threads, row.posts


def as_heading(row: Record, inner: Record, is_same_list: bool) -> Record | None:
    """What is left of a row that is a category's heading, as it has the next board's row within it."""
    start = inner.start
    if inner.holds(row.pivot) and not is_same_list:  # the row of a category's only board reaches over the heading
        start = row.pivot.common_ancestor(inner.pivot).branch_to(inner.pivot).index
    return row._replace(end=start) if row.pivot.index < start < row.end else None


def _names_another(patterns: Patterns, link: Link, board: str) -> bool:
    """Whether a link in a board's row is to a sub-board or a thread, so that a number in it is not the board's."""
    if role := patterns.role_of(link.url):
        return (role, patterns.key(link.url, role)) != ("index", board)
    return bool(COUNTS_AFTER_NAME.search(link.label))  # no pattern may know the sub-boards yet


def _below_heading(page: Page, row: Record, following: Sequence[Element]) -> Record:
    """The first row of a category may have been cut with the category's box, and so with its heading."""
    box = page.layout.outline.elements[row.start]
    if not (following and box.holds(row.pivot) and box.holds(following[0])):
        return row
    return row._replace(start=row.pivot.common_ancestor(following[0]).branch_to(row.pivot).index)
