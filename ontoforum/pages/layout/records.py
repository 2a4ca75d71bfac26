"""Cutting a page into records, such as posts or rows, given one element of each."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ontoforum.pages.outline import Element

LONGEST_HEADER = 6  # siblings that can stand before a record's main part and still belong to it


class Record(NamedTuple):
    """The elements numbered from `start` up to `end`, around the `pivot` by which the record was found."""

    pivot: Element
    start: int
    end: int

    def holds(self, element: Element) -> bool:
        return self.start <= element.index < self.end


def records_around(pivots: Sequence[Element]) -> list[Record]:
    """Two or more pivots, in order and none inside another, part the page between them.

    A record need not be one element: its heading may be a row of its own, and its replies may be inside it.
    """
    pairs = list(pairwise(pivots))
    shared = [left.common_ancestor(right) for left, right in pairs]
    closing = [ancestor.branch_to(left) for ancestor, (left, _) in zip(shared, pairs, strict=True)]
    opening = [ancestor.branch_to(right) for ancestor, (_, right) in zip(shared, pairs, strict=True)]
    gaps = [_siblings_between(left, right) for left, right in zip(closing, opening, strict=True)]
    # An opening post may stand apart, so the list is judged by the records that are in it.
    parent = Counter(shared).most_common(1)[0][0] if len(shared) > 2 else shared[-1]
    inner = [place for place, ancestor in enumerate(shared) if ancestor is parent]
    shortest = min((gaps[place] for place in inner), key=len)
    header = _header_length(_siblings_before(closing[inner[0]]), shortest)
    before = _siblings_before(closing[0])
    starts = [before[-header].index if header and inner[0] == 0 else closing[0].index]
    if _rise(pivots[0], closing[0]) + 1 < _rise(pivots[1], opening[0]) and len(before) < LONGEST_HEADER:
        starts = [shared[0].index]  # the second record is a reply inside the first
    for gap, branch, ancestor in zip(gaps, opening, shared, strict=True):
        own = gap[-header:] if header and ancestor.path == parent.path else []
        starts.append(own[0].index if own else branch.index)
    footer = _siblings_after(opening[-1])[: max(len(shortest) - header, 0)] if shared[-1] is parent else []
    ends = [*starts[1:], (footer[-1] if footer else opening[-1]).end]
    return [Record(*parts) for parts in zip(pivots, starts, ends, strict=True)]


def _rise(pivot: Element, ancestor: Element) -> int:
    return pivot.depth - ancestor.depth


def _header_length(before: list[Element], gap: list[Element]) -> int:
    """What stands before the first record just as it stands before the second belongs to the record it precedes."""
    length = 0
    for first, second in zip(reversed(before), reversed(gap), strict=False):
        if first.tag != second.tag or not _alike(first, second):
            break
        length += 1
    return length


def _alike(left: Element, right: Element) -> bool:
    small, large = sorted((left.last - left.first, right.last - right.first))
    return large <= 3 * small + 1 and abs(len(left.children) - len(right.children)) <= 2


def _siblings_before(element: Element) -> list[Element]:
    return element.parent.children[max(element.order - LONGEST_HEADER, 0) : element.order] if element.parent else []


def _siblings_after(element: Element) -> list[Element]:
    return element.parent.children[element.order + 1 :] if element.parent else []


def _siblings_between(left: Element, right: Element) -> list[Element]:
    return left.parent.children[left.order + 1 : right.order] if left.parent else []
