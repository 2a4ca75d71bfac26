"""What a site calls each post: its permalink and its number."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.pages.document import Document, letters
from ontoforum.pages.layout.date_spans import DateSpan
from ontoforum.pages.layout.measures import DIGITS, Layout
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import Element
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import host_of, locator, without_session

POST_LABEL = re.compile(r"(?:#|№|No\.?) ?[\d,]*|¶|permalink|link", re.IGNORECASE)
POST_PARAMETER = re.compile(r"[?&;](?:p|pid|post|post_?id|msg|comment)=(\d+)", re.IGNORECASE)
NOT_A_POST = re.compile(r"user|author|avatar|member|uid|gpt|(?<![a-z])ads?(?![a-z])", re.IGNORECASE)
HASH = re.compile(r"(?<![0-9a-z])(?=[a-z]*\d)(?=\d*[a-z])[0-9a-z]{6,}$")


def choose_permalinks(
    layout: Layout, records: Sequence[Record], date_spans: Sequence[DateSpan | None]
) -> list[Element | None]:
    links = [[link for link in layout.links_in(record) if not record.pivot.holds(link)] for record in records]
    times = Counter(href for own in links for href in {link.get("href") for link in own})
    chosen: list[Element | None] = []
    for record, own, span in zip(records, links, date_spans, strict=True):
        parts = layout.outline.elements[max(record.start - 2, 0) : record.end]
        anchors = {_anchor_name(part.node) for part in parts if _may_be_anchor(part)}
        scored = [(_permalink_score(layout, link, span, anchors), link) for link in own if times[link.get("href")] == 1]
        score, link = max(scored, key=lambda pair: pair[0], default=(0, None))
        chosen.append(link if score >= 2 else None)
    return chosen


def choose_anchors(layout: Layout, records: Sequence[Record]) -> list[Element | None]:
    """The elements whose ids name the posts: of those that are named alike in every record, the longest numbers."""
    columns: defaultdict[str, dict[int, Element]] = defaultdict(dict)
    elements = layout.outline.elements
    for number, record in enumerate(records):
        earlier = records[number - 1].pivot if number else None
        around = [part for part in islice(record.pivot.lineage(), 12) if not (earlier and part.holds(earlier))]
        around = around[: 8 if len(records) > 1 else 1 + sum(part.index >= record.start for part in around)]
        marker = [part for part in elements[max(record.start - 1, 0) : record.start] if part.tag == "a"]
        for part in [*around, *marker, *elements[record.start : record.pivot.index]]:
            if _names_a_post(part):
                name = _anchor_name(part.node)
                columns[name.replace(_token(name) or "", "")].setdefault(number, part)

    def merit(column: dict[int, Element]) -> tuple[int, bool, int]:
        tokens = {number: anchor_number(part.node) or "" for number, part in column.items()}
        # A number that is drawn at random for each printing of the page neither rises nor stands anywhere else.
        rises = len(tokens) > 2 and sorted(tokens.values(), key=lambda it: (len(it), it)) == list(tokens.values())
        recurs = all(_times_named(elements, records[number], token) > 1 for number, token in tokens.items())
        return len(set(tokens.values())), rises or recurs, min(map(len, tokens.values()))

    def count_posts(column: dict[int, Element]) -> int:
        """A pinned post is shown twice, under one name."""
        return len({(_anchor_name(it.node), layout.outline.text(records[n].pivot)) for n, it in column.items()})

    ranked = sorted(columns.values(), key=merit, reverse=True)
    usable = [column for column in ranked[:3] if merit(column)[0] == count_posts(column)]
    return [next((column[number] for column in usable if number in column), None) for number in range(len(records))]


def _times_named(elements: Sequence[Element], record: Record, token: str) -> int:
    return sum(
        token in f"{it.get('id')} {it.get('name')} {it.get('href')}" for it in elements[record.start : record.end]
    )


def identify(document: Document, link: LexborNode | None, anchor: LexborNode | None) -> tuple[str, str | None]:
    """A post's URL, and the site's own number for it."""
    name = _anchor_name(anchor) if anchor is not None else ""
    page = without_session(document.url).partition("#")[0]
    url = document.absolute(link.attributes.get("href")) if link is not None else None
    if url is None:
        return (f"{page}#{name}" if name else page), _token(name)
    url = without_session(url)
    if number := _token(url.partition("#")[2]):
        return url, number
    # The number must not depend on the page's own URL, since a post may be met under several.
    text, anchored = locator(url), _token(name)
    numbers = [named[1]] if (named := POST_PARAMETER.search(text)) else DIGITS.findall(text)
    if anchored in numbers or (locator(page).startswith(text) and anchored):
        return url, anchored
    return url, max([*numbers[-1:], *filter(None, [anchored])], key=len, default=None)


def anchor_number(anchor: LexborNode) -> str | None:
    """The post's number in an element's id or name."""
    return _token(_anchor_name(anchor))


def _permalink_score(layout: Layout, link: Element, span: DateSpan | None, anchors: set[str]) -> float:
    href = link.get("href")
    url = layout.document.absolute(href)
    if url is None or href == "#" or host_of(url) != host_of(layout.document.base) or is_action(url):
        return 0
    fragment = href.partition("#")[2]
    score = 2.5 * bool(fragment and fragment in anchors and _token(fragment))
    label = layout.outline.text(link)
    score += 2 * bool(POST_LABEL.fullmatch(label))
    score += 2 * bool(_token(fragment) and label and letters(label).endswith(letters(layout.document.heading)))
    score += 2 * bool(span and link.holds(span.element))
    score += 2 * bool("bookmark" in link.get("rel") or "permalink" in link.names.lower())
    return score - 0.2 * href.startswith("#")


def _names_a_post(element: Element) -> bool:
    name = _anchor_name(element.node) if _may_be_anchor(element) else ""
    return bool(name and _token(name) and not NOT_A_POST.search(name))


def _may_be_anchor(element: Element) -> bool:
    return "id" in element.attributes or "name" in element.attributes


def _anchor_name(node: LexborNode) -> str:
    attributes = node.attributes
    return attributes.get("id") or (attributes.get("name") if node.tag == "a" else None) or ""


@lru_cache(maxsize=2048)
def _token(name: str) -> str | None:
    """The part of an anchor's name that tells posts apart."""
    name = name[-200:]
    if (found := HASH.search(name)) and not re.fullmatch(r"[a-z]+\d+", found[0]):
        return found[0]
    return max(reversed(DIGITS.findall(name)), key=len, default=None)
