"""Posts: the parts of the page that make one up, and reading them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.pages.content.lines import Line
from ontoforum.pages.content.markup import standalone_markup
from ontoforum.pages.content.polls import Poll, find_poll
from ontoforum.pages.content.reader import read_lines
from ontoforum.pages.content.references import File, answered_posts, files_of
from ontoforum.pages.content.text import Quote, compose
from ontoforum.pages.dates import DateOrder, DateText
from ontoforum.pages.document import Document, letters, text_of
from ontoforum.pages.embedded import Embedded
from ontoforum.pages.layout.date_spans import DateSpan, When
from ontoforum.pages.layout.measures import DIGITS, Layout
from ontoforum.pages.layout.name_spans import NameSpan
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import HEADINGS, INLINE, Element
from ontoforum.pages.posts.byline_lines import loose_byline
from ontoforum.pages.posts.bylines import choose_authors, choose_dates
from ontoforum.pages.posts.locate import Column
from ontoforum.pages.posts.permalinks import choose_anchors, choose_permalinks, identify

INDENT = re.compile(r"(?:margin|padding)-(?:left|inline-start)\s*:\s*(\d+)")
INTERRUPTIONS = "table, blockquote, pre, div"
POST_NUMBER = re.compile(r"(?:#|№|No\.?) ?(\d{1,3}(?:[,. ]\d{3})*|\d+)|(\d+) ?[#楼樓]")
LEVEL = re.compile(r"(?:depth|level|indent)[-_]?(\d+)")


@dataclass(frozen=True, slots=True)
class Post:
    """One post, as its page shows it."""

    text: str
    quotes: tuple[Quote, ...]
    author: str | None
    date: str | None
    date_text: str | None
    url: str
    html: str = field(repr=False)
    is_timed: bool = field(repr=False)  # the page gives the minute, and not counted back from now
    key: str | None = field(repr=False)  # the site's own number for the post
    parent: int | None = field(repr=False)  # the place on the page of the post under which it is indented
    lines: Sequence[Line] = field(default=(), repr=False, compare=False)
    files: tuple[File, ...] = field(default=(), repr=False)
    poll: Poll | None = field(default=None, repr=False)
    answers: str | None = field(default=None, repr=False)  # the site's number for the post that it says it answers


@dataclass(slots=True)
class PostParts:
    """Where one post is on the page, whether analysis or a template found it."""

    body: LexborNode
    author: str | None = None
    when: When | None = None
    author_node: LexborNode | None = None
    date_node: LexborNode | None = None
    link: LexborNode | None = None
    anchor: LexborNode | None = None
    foreign: list[LexborNode] = field(default_factory=list)  # nodes in the body that are not the author's words
    key: str | None = None  # the post's number, where only embedded JSON has it

    def node_of(self, part: str) -> LexborNode | None:
        """The element of its "author", "date", "link" or "anchor"."""
        return {"author": self.author_node, "date": self.date_node, "link": self.link, "anchor": self.anchor}[part]

    def has(self, part: str) -> bool:
        """Whether it has that part. An author or a date may come from the page's JSON, with no element."""
        return {"author": self.author, "date": self.when}.get(part, self.node_of(part)) is not None


def locate_posts(layout: Layout, columns: Sequence[Column], need_bylines: bool = True) -> list[PostParts]:
    parts: dict[int, PostParts] = {}
    for column in columns:
        later = (record for other in columns if other is not column for record in other.records)
        records = _without_nested(column.records, [record.start for record in later])
        authors = choose_authors(layout, records)
        date_spans = choose_dates(layout, records, authors)
        links = choose_permalinks(layout, records, date_spans)
        anchors = choose_anchors(layout, records)
        recurring = _recurring_parts(layout, [record.pivot for record in records])
        for record, author, span, link, anchor in zip(records, authors, date_spans, links, anchors, strict=True):
            body = record.pivot
            if need_bylines and len(records) > 2 and not (author or span):
                continue  # an advertisement or a column heading, dressed like a post
            foreign = [part.node for part in recurring if body.holds(part)]
            foreign += _byline_in_body(layout, body, author, span)
            part = PostParts(
                body.node, link=link.node if link else None, anchor=anchor.node if anchor else None, foreign=foreign
            )
            if author:
                part.author, part.author_node = author.text, author.element.node
            if span:
                part.when, part.date_node = span.when, span.element.node
            parts[body.index] = part
    return with_embedded_data(layout.document, [parts[index] for index in sorted(parts)])


def _without_nested(records: Sequence[Record], others: Sequence[int]) -> list[Record]:
    """A post ends where the first comment on it starts."""
    return [
        it._replace(end=min((at for at in others if it.pivot.end <= at < it.end), default=it.end)) for it in records
    ]


def with_embedded_data(document: Document, parts: list[PostParts]) -> list[PostParts]:
    """Complete the posts that show no date from their records in the page's JSON."""
    if document.scripts and not all(part.when for part in parts):
        for part, data in zip(parts, Embedded(document).posts([part.body.text() for part in parts]), strict=True):
            if data and not part.when:
                part.when, part.key, part.author = When(machine=data.date), data.key, part.author or data.author
    return parts


def written_dates(parts: Iterable[PostParts]) -> list[DateText]:
    """The dates in words on which the order of day and month can be judged."""
    return [date for part in parts if part.when for date in (part.when.words, part.when.tooltip) if date]


def read_posts(
    document: Document, parts: Sequence[PostParts], order: DateOrder | None, language: str | None = None
) -> list[Post]:
    parts = _with_opening_first(_without_pinned_copies(parts))
    named = [identify(document, part.link, part.anchor) for part in parts]
    keys = [key or part.key for (_, key), part in zip(named, parts, strict=True)]
    parents, parts = _parents(parts), with_continuations(parts)
    bodies = [part.body for part in parts]
    polled, poll = find_poll(document, bodies)
    facts = zip(parents, files_of(document, bodies), answered_posts(document, bodies, keys), strict=True)
    posts: list[Post] = []
    for place, (part, (parent, files, answers)) in enumerate(zip(parts, facts, strict=True)):
        lines = read_lines(part.body, {node.mem_id for node in part.foreign}, document.base)
        body, when = compose(lines), part.when or When()
        post = Post(
            body.text,
            body.quotes,
            part.author,
            when.resolve(document.fetched_at, order, document.language or language),
            when.text,
            url=named[place][0],
            html=standalone_markup(part.body, part.foreign, document.base),
            is_timed=when.has_time and not when.is_relative,
            key=keys[place],
            parent=parent,
            lines=lines,
            files=files,
            poll=poll if place == polled else None,
            answers=answers,
        )
        posts.append(post)
    return posts


def _without_pinned_copies(parts: Sequence[PostParts]) -> Sequence[PostParts]:
    """A reply that is also shown at the top of its page counts where it stands among the others."""

    def content(part: PostParts) -> list[str | None]:
        return [part.body.text(), *(picture.attributes.get("src") for picture in part.body.css("img"))]

    def is_repeated(place: int) -> bool:
        one = parts[place]
        same = [
            (it.author, it.when) == (one.author, one.when) and content(it) == content(one) for it in parts[place + 1 :]
        ]
        # The same words just below are a double post.
        return bool(one.when and one.when.has_time) and any(same) and not same[0]

    return [part for place, part in enumerate(parts) if place > 1 or not is_repeated(place)]


def _with_opening_first(parts: Sequence[PostParts]) -> Sequence[PostParts]:
    """A reply that is pinned above the post numbered 1 goes below it, until its own place is seen."""
    numbers = [shown_number(part) for part in parts[:3]]
    is_pinned = len(numbers) > 2 and numbers[1:] == [1, 2] and (numbers[0] or 0) > 2
    return [parts[1], parts[0], *parts[2:]] if is_pinned else parts


def shown_number(part: PostParts) -> int | None:
    """The number by which a post's permalink counts it, as in "#17"."""
    label = POST_NUMBER.fullmatch(text_of(part.link)) if part.link is not None else None
    return int(re.sub(r"\D", "", label[0])[:9]) if label else None


def with_continuations(parts: Sequence[PostParts]) -> list[PostParts]:
    """A quotation or a box of code may cut a body in several like elements. The body is then what holds them all."""
    taken = {part.body.mem_id for part in parts}
    whole = []
    for part in parts:
        body, parent = part.body, part.body.parent
        siblings = list(islice(parent.iter(include_text=True), 200)) if parent and body.attrs.get("class") else []
        like = [
            place
            for place, node in enumerate(siblings)
            if node.tag == body.tag and node.attrs.get("class") == body.attrs["class"]
        ]
        inner = siblings[like[0] : like[-1] + 1] if len(like) > 1 else []
        is_cut = any(node.is_element_node and node.css_first(INTERRUPTIONS) for node in inner if node.tag != body.tag)
        if parent and is_cut and sum(node.mem_id in taken for node in siblings) == 1:
            part = replace(part, body=parent, foreign=[*part.foreign, *siblings[: like[0]], *siblings[like[-1] + 1 :]])
        whole.append(part)
    return whole


def _byline_in_body(layout: Layout, body: Element, author: NameSpan | None, span: DateSpan | None) -> list[LexborNode]:
    """Where a post has no element for its text alone, its byline and heading have to be cut out."""
    marks = [mark.element for mark in (author, span) if mark and body.holds(mark.element)]
    title = letters(layout.document.heading)
    cut = [body.branch_to(mark) for mark in marks if mark is not body]
    cut = [part if len(layout.outline.text(part)) < 200 else marks[0] for part in cut]
    nodes = [part.node for part in cut]
    for child in body.children[:3]:
        opens = child.first == body.first or (marks and child.first <= body.first + 6)
        is_subject = title and letters(layout.outline.text(child)).endswith(title)
        if (
            opens
            and is_subject
            and (child.tag in HEADINGS or marks)
            and child.last - child.first < body.last - body.first
        ):
            nodes.append(child.node)
    if marks:
        last = max([part.index for part in cut if sum(layout.prose[body.first : part.first]) < 10], default=0)
        nodes += [child.node for child in body.children if child.index < last]
        nodes += loose_byline(body.node, author.text if author else None, span.when if span else None)
    return nodes


def _recurring_parts(layout: Layout, bodies: list[Element]) -> list[Element]:
    """Boxes that say the same in nearly every post, such as buttons, belong to the software."""
    if len(bodies) < 2:
        return []
    boxes = [
        ((child.tag, child.get("class"), DIGITS.sub("", layout.outline.text(child))), child)
        for body in bodies
        for child in body.children
        if child.get("class") and child.tag != "blockquote" and 0 < child.last - child.first < body.last - body.first
        if child.tag not in INLINE or child.last == body.last
    ]
    times = Counter(form for form, _ in boxes)
    return [child for form, child in boxes if times[form] >= max(2, 0.8 * len(bodies)) and len(form[2]) < 120]


def _parents(parts: Sequence[PostParts]) -> list[int | None]:
    """For each post, the one under which it is indented."""
    levels = [_level(part.body) for part in parts] if len(parts) > 1 else []
    parents: list[int | None] = [None] * len(parts)
    # An opening post that stands apart from all the others has markup of its own; it is not what they are indented in.
    apart = bool(levels) and levels[0] < min(levels[1:])
    trail: list[int] = []
    for place in range(apart, len(levels)):
        while trail and levels[trail[-1]] >= levels[place]:
            trail.pop()
        parents[place] = trail[-1] if trail else None
        trail.append(place)
    return parents


def _level(body: LexborNode) -> tuple[int, int]:
    """How deep a post is in the markup, and how far its style moves it in."""
    depth = indent = 0
    node: LexborNode | None = body
    while node is not None:
        if depth < 5 and node.is_element_node:
            attributes = node.attributes
            found = INDENT.search(attributes.get("style") or "") or LEVEL.search(attributes.get("class") or "")
            indent += int(found[1][:4]) if found else 0
        depth, node = depth + 1, node.parent
    return depth, indent
