"""Link groups: links that stand in the same place in a page's rows and whose URLs are built alike."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import attrgetter

from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.layout.name_spans import CLEAR_NAME, leads_to_profile
from ontoforum.pages.layout.records import Record, records_around
from ontoforum.pages.links.titles import Link, block_of
from ontoforum.pages.outline import HEADINGS, INLINE, Element, between, span_between
from ontoforum.pages.vocabulary import LATEST
from ontoforum.urls.normalize import locator, shape_of, skeleton, split_locator

# The letters beside an id that say what it is the id of, as in thread-5.html, t5-title or title-t5.html.
MARKER = re.compile(r"^([a-z]{1,12})[-_]?\d+(?![a-z]{2}|[a-z]\d|[a-z]$)|[-_]([a-z]{1,2})\d+(?:\.\w+)?$")
ID_AND_SLUG = re.compile(r"\d+(?:[-_.]|$)")
WORD = re.compile(r"[a-z_]+", re.IGNORECASE)
ABBREVIATED = ("...", "…")
COMMON_SHARE = 0.25


@dataclass
class LinkGroup:
    """Links in one place of a page, each with its row."""

    place: str  # the tags that lead to the links, and "#" if they have fragments; the same on every such page
    links: list[Link]
    rows: list[Record]
    dated: float  # the share of rows with a date
    counted: float  # the share of rows with a number
    people: float  # the share of links that are somebody's name
    in_margin: bool
    score: float  # how much the links look like the titles of a listing
    recurs: bool = False  # some link stands in its place more than once, as a row's board does and no title

    def surrounds(self, other: LinkGroup) -> bool:
        """Whether the other group's links are merely more columns of this one's rows."""
        around = [self.row_of(link.element) for link in other.links]
        if sum(row is not None for row in around) <= 0.5 * len(around):
            return False
        # Boards under a category's heading have whole rows of their own, which that heading is not in.
        apart = sum(row is not None and not own.holds(row.pivot) for row, own in zip(around, other.rows, strict=True))
        is_list = other.people < 0.5 and max(other.dated, other.counted) > 0.5 and not other.jumps
        return not (is_list and apart >= 0.5 * len(around))

    @cached_property
    def shape(self) -> str:
        return shape_of(*(link.url for link in self.links), keeps_ids=True)

    @property
    def jumps(self) -> bool:
        """Whether the links lead to single posts."""
        return self.place.endswith("#")

    def row_of(self, element: Element) -> Record | None:
        place = bisect_right(self.rows, element.index, key=attrgetter("start"))
        return self.rows[place - 1] if place and element.index < self.rows[place - 1].end else None


def find_link_groups(layout: Layout, links: list[Link]) -> list[LinkGroup]:
    """The groups, those first that most look like the titles of a listing."""
    columns: defaultdict[tuple[str, str, bool], list[Link]] = defaultdict(list)
    for link in links:
        columns[link.place, skeleton(locator(link.url)), _is_above_heading(layout, link)].append(link)
    groups = [
        _group(layout, place + suffix, some)
        for (place, *_), column in columns.items()
        for part in _split(column)
        for suffix, some in _by_rank_in_cell(part)
    ]
    repeated = {place for (place, _), times in Counter((it.place, it.url) for it in links).items() if times > 1}
    for group in groups:
        group.recurs = group.links[0].place in repeated
    groups.sort(key=lambda group: -group.score)
    leading = groups[:8]
    later = [group for group in leading if any(_comes_after(group, other) for other in leading)]
    for group in later:
        group.score *= 0.2
    return sorted(groups, key=lambda group: -group.score)


def _is_above_heading(layout: Layout, link: Link) -> bool:
    """What stands above the page's own title is mostly its menu. A heading that is a link is a row's."""
    heading = layout.heading
    if heading is None or heading.first > 0.6 * len(layout.outline.pieces):
        return False
    return link.element.index < heading.index and not between(layout.links, heading.index, heading.end)


def _by_rank_in_cell(column: list[Link]) -> list[tuple[str, list[Link]]]:
    """Where most cells have one link, those that follow it in a few are no rows, but sub-boards or the like."""
    first: dict[int, Link] = {}
    cells = _cells(column)
    later = [link for link in column if first.setdefault(cells[link.element.index], link).url != link.url]
    if not later or len({cells[link.element.index] for link in later}) > 0.5 * len(first):
        return [("", column)]
    return [("", [link for link in column if link not in later]), ("+", later)]


def _cells(column: list[Link]) -> dict[int, int]:
    """By each link's element, the number of its block, or of an earlier block of another class in the same row."""
    blocks = [next(part for part in link.element.lineage() if part.tag not in INLINE) for link in column]
    parents = [block.parent.index if block.parent else -1 for block in blocks]
    are_parts_of_rows = 2 * len(set(parents)) > len(column)
    tops: dict[int, Element] = {}
    cells = {}
    for link, block, parent in zip(column, blocks, parents, strict=True):
        top = tops.setdefault(parent, block)
        is_lesser = (
            are_parts_of_rows
            and block.tag == "div"
            and top.classes
            and block.classes
            and set(top.classes).isdisjoint(block.classes)
        )
        cells[link.element.index] = (top if is_lesser else block).index
    return cells


def _split(column: list[Link]) -> Iterator[list[Link]]:
    """Part /topic/x from /user/y, but not /health/1-x from /cars/2-y where each board has only a few."""
    signs = [_signs(link.url) for link in column]
    if len(column) == 2:  # no word can recur, so only their labels show that /c/books/4 and /c/cars/6 have slugs
        labels = (link.label.lower() for link in column)
        signs = [["" if it == label else it for it in sign] for label, sign in zip(labels, signs, strict=True)]
    # A slug is one page's. A last segment that recurs under many paths names a view, as in may/by-date.html.
    endings = [locator(link.url).rstrip("/").rpartition("/")[2] for link in column]
    paths = Counter(ending for ending, _ in {(ending, link.url) for ending, link in zip(endings, column, strict=True)})
    if min(paths.values()) > 1 and not any(map(str.isdecimal, paths)):
        signs = [[ending, *sign] for ending, sign in zip(endings, signs, strict=True)]
    for position in range(min(map(len, signs))):
        times = Counter(sign[position] for sign in signs)
        least = max(COMMON_SHARE * len(column), 1 if len(column) < 3 and position < len(signs[0]) - 1 else 2)
        common = {value for value, count in times.items() if value and count >= least}
        if common and len(times) > 1:
            parts: defaultdict[Hashable, list[Link]] = defaultdict(list)
            for link, sign in zip(column, signs, strict=True):
                parts[sign[position] if sign[position] in common else None].append(link)
            for part in parts.values():
                yield from _split(part)
            return
    yield column


def _signs(url: str) -> list[str]:
    """The plain words in a URL that may name a section or a view. Its last segment is a slug, but may bear a marker."""
    leads, values = split_locator(locator(url))
    signs = [value if WORD.fullmatch(value) else "" for value in values]
    last = max((place for place, value in enumerate(values) if value), default=0)
    marker = MARKER.search(values[last]) if values else None
    if values and not leads[last].endswith("="):
        signs[last] = ""
    numbered = "numbered" if values and ID_AND_SLUG.match(values[last]) else ""
    return [*signs, numbered, marker[1] or marker[2] if marker else ""]


def _group(layout: Layout, place: str, column: list[Link]) -> LinkGroup:
    best: dict[str, Link] = {}
    for link in column:
        if link.url not in best or (best[link.url].jumps and not link.jumps):
            best[link.url] = link
    links = sorted(best.values(), key=lambda link: link.element.index)
    elements = [link.element for link in links]
    place += "#" * (2 * sum(link.jumps for link in links) > len(links))
    in_margin = _mean(map(layout.outline.in_margin, elements[:: len(elements) // 10 + 1])) > 0.5
    if in_margin and len(links) < 3:  # most groups are such stray entries of a menu, and need no closer look
        rows = [Record(element, element.index, element.end) for element in elements]
        return LinkGroup(place, links, rows, 0.0, 0.0, 0.0, True, 0.1 * len(links))
    rows = _rows(layout, elements)
    sample = rows[:: len(rows) // 10 + 1]
    dated = _mean(bool(span_between(layout.date_spans, row.start, row.end)) for row in sample)
    counted = _mean(_has_count(layout, row) for row in sample)
    labels = sum(math.sqrt(min(len(label.encode()), 50)) for label in {link.label for link in links})
    # A long menu must not outweigh a short listing.
    bare = 0.5 * (labels * (1 - max(dated, counted))) ** 0.6
    is_run_on = 2 * len({block_of(element) for element in elements}) <= len(elements)
    in_margin |= not (dated or counted) and _is_above_heading(layout, links[0])
    score = labels * (0.55 * dated + 0.45 * counted) + bare * (0.5 if is_run_on else 1)
    score *= (0.2 if in_margin else 1) * (len(links) / len(column)) ** 0.5
    people = _mean(_is_person(layout, link) for link in links[:: len(links) // 6 + 1])
    score *= (1 - 0.85 * people) * _mean(map(_title_likeness, links[:: len(links) // 6 + 1]))
    return LinkGroup(place, links, rows, dated, counted, people, in_margin, score)


def _rows(layout: Layout, elements: list[Element]) -> list[Record]:
    if len(elements) > 1 and all(left.end <= right.index for left, right in pairwise(elements)):
        return [_narrowed(layout, row) for row in records_around(elements)]
    return [lone_row(layout, element) for element in elements]


def _narrowed(layout: Layout, row: Record) -> Record:
    """A row that is alone in its table reaches over the table's heading, and over whatever stands before the next."""
    for part in row.pivot.lineage():
        if part.index < row.start:
            break
        if part.tag in ("tr", "li") and _is_whole_row(layout, part, row.pivot):
            return Record(row.pivot, part.index, part.end)
    return row


def lone_row(layout: Layout, element: Element) -> Record:
    """The nearest box with a date and a count in it, or else with either, and any cell beside it that adds a date."""
    best, most, is_whole = element, (0, False), False
    for part in element.lineage():
        if element.depth - part.depth > 7 or part.last - part.first > 30 or element.first - part.first > 4:
            break
        if layout.heading and part.holds(layout.heading):
            break
        shown = (
            len(between(layout.date_spans, part.index, part.end)),
            _has_count(layout, Record(element, part.index, part.end)),
        )
        if is_whole:
            # The title's cell may have the thread's first date and a pager, and the next cell its last post.
            if part.last - best.last > 8 or part.first < best.first:
                break
            is_better = shown[0] > most[0]
        else:
            is_whole = all(shown)
            is_better = is_whole or (shown > most and part.last - part.first < 12)
        if is_better:
            best, most = part, shown
    return Record(element, best.index, best.end)


def _is_whole_row(layout: Layout, part: Element, link: Element) -> bool:
    return _has_count(layout, Record(link, part.index, part.end)) and bool(
        between(layout.date_spans, part.index, part.end)
    )


def _has_count(layout: Layout, row: Record) -> bool:
    return bool(span_between(layout.numbers, row.start, row.end))


def _is_person(layout: Layout, link: Link) -> bool:
    element = link.element
    if len(link.label) > 30:
        return False
    names = layout.names.within(Record(element, element.index, element.end))
    kind_of_page = locator(link.url).lower().replace(link.label.lower(), "")[:60]
    return any(name.score > CLEAR_NAME + 0.3 for name in names) or (
        len(link.label.split()) < 3 and leads_to_profile(kind_of_page)
    )


def _title_likeness(link: Link) -> float:
    element = link.element
    near = [part for part in element.lineage() if element.depth - part.depth < 3]
    likeness = 0.4 if link.jumps else 1.0
    if link.label.endswith(ABBREVIATED) or link.label[:3].lower() in ("re:", "aw:"):
        likeness *= 0.5
    if any(_names_the_latest(part.get("class")) for part in near) or _names_the_latest(element.get("title")[:30]):
        likeness *= 0.4
    return likeness * (1.3 if any(part.tag in HEADINGS for part in near) else 1)


@lru_cache(maxsize=2048)
def _names_the_latest(names: str) -> bool:
    return bool(LATEST.search(names.replace("-", "").replace("_", "")))


def _comes_after(group: LinkGroup, other: LinkGroup) -> bool:
    """In a row, the title comes before the latest post, however much longer that one's label is."""
    if other is group or other.score < 0.25 * group.score or len(other.links) < 0.8 * len(group.links):
        return False
    if not other.surrounds(group):
        return False
    rows = [other.row_of(link.element) for link in group.links]
    following = {
        row.start for row, link in zip(rows, group.links, strict=True) if row and row.pivot.index < link.element.index
    }
    return len(following) > 0.7 * len(group.links)


def _mean(values: Iterable[float]) -> float:
    numbers = list(values)
    return sum(numbers) / len(numbers)
