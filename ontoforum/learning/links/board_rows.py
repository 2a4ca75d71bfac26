"""Which counts on a list of boards are whose: a board's own, its category's, or a sub-board's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.lists import TAGS, Lists, own_groups
from ontoforum.learning.profile import Profile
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


def unmatched_boards(profile: Profile, page: Page, lists: Lists) -> Iterator[tuple[Link, Record, Advertised]]:
    """The rows that stand where boards may and have a board's counts, though no regex has their links.

    A page that failed during learning gave no regex. As a board it is reported, and asked for again.
    """
    patterns = profile.patterns
    places = {*profile.places["index"], *(it.place for role, it in lists if role == "index")}
    for group in () if profile.edited else (it for it in page.groups if it.place in places or it is page.groups[0]):
        unknown = {it.url for it in group.links if not (patterns.role_of(it.url) or TAGS.search(it.url))}
        if not unknown or group not in own_groups(page, profile):
            continue
        # A category's heading or a member's name may stand in the row of a likelier title, whose counts they are.
        titles = [link.element for _, it in lists if it.score > group.score for link in it.links]
        is_placed = group.place in places and group.place not in profile.places["thread"]
        for link, (record, row) in zip(group.links, read_board_rows(patterns, page, group), strict=True):
            is_counted = row.threads or (is_placed and any(board_size(row)))
            if link.url in unknown and is_counted and not any(map(record.holds, titles)):
                yield link, record, row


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
