"""Other sets of posts than a reading has: with the text that it leaves unread, or without one of its kinds."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ontoforum.learning.checks.samples import Reading, Sample, Site
from ontoforum.pages.content.quotations import QUOTE_NAMES
from ontoforum.pages.layout.measures import RICH_TEXT
from ontoforum.pages.outline import Element
from ontoforum.pages.posts.candidates import outermost
from ontoforum.pages.posts.extract import PostParts, locate_posts
from ontoforum.pages.posts.locate import column_of

TYPED = RICH_TEXT | {"blockquote", "table", "details"}  # what authors can make, unless it has a name
WRITTEN_NAMES = re.compile(rf"{QUOTE_NAMES.pattern}|code|spoil", re.IGNORECASE)
PLACES_TRIED = 12
LEVELS = 3  # a box with words, and so many around it, may be a post's body
MOST_POSTS = 0.5  # the share of a kind of post in which a box of the forum's own stands

Bodies = list[list[Element]]  # those of each sample


def bodies_of(site: Site, reading: Reading) -> Bodies:
    return [[sample.element(part.body) for part in parts] for sample, parts in zip(site.samples, reading, strict=True)]


def other_bodies(site: Site, reading: Reading, analysed: Reading) -> Iterator[Bodies]:
    """Each is one step away: a kind of post is left out, or what stands in some place is added or taken alone.

    The places are those with somebody's words, and those in which page analysis has found posts. The last set has
    all places with words at once.
    """
    present = bodies_of(site, reading)
    kinds = sorted({body.steps for bodies in present for body in bodies})
    for kind in kinds if len(kinds) > 1 else ():
        yield [[body for body in bodies if body.steps != kind] for bodies in present]
    unread = [
        box
        for sample, parts in zip(site.samples, reading, strict=True)
        for box in site.unread(sample, site.completed(parts))
    ]
    written = [box for sample in site.samples for box in site.words[sample]]
    proposed = sorted({body.steps for bodies in bodies_of(site, analysed) for body in bodies}.difference(kinds))
    for place in dict.fromkeys([*_places_around(unread), *_places_around(written)[: PLACES_TRIED // 2], *proposed]):
        found = [_at(sample, {place}) for sample in site.samples]
        yield found
        yield [
            sorted([*new, *(it for it in old if not any(_overlap(it, body) for body in new))], key=lambda it: it.index)
            for old, new in zip(present, found, strict=True)
        ]
    yield [_at(sample, {box.steps for box in written}) for sample in site.samples]


def clutter(site: Site, reading: Reading) -> float:
    """The share of posts whose bodies hold words of the frame, or a byline. Of two right bodies, the inner has less."""

    def is_cluttered(sample: Sample, part: PostParts) -> bool:
        body = sample.element(part.body)
        return bool(part.foreign) or any(form and site.is_frame(form) for form in sample.forms[body.first : body.last])

    found = [is_cluttered(sample, it) for sample, parts in zip(site.samples, reading, strict=True) for it in parts]
    return sum(found) / max(len(found), 1)


def posts_at(site: Site, bodies: Bodies) -> Reading:
    """The posts that have these bodies, each with the byline that its page alone suggests."""
    reading = []
    for sample, own in zip(site.samples, bodies, strict=True):
        kinds: defaultdict[str, list[Element]] = defaultdict(list)
        for body in own:
            kinds[body.steps].append(body)
        layout = sample.page.layout
        parts = locate_posts(layout, [column_of(layout, some) for some in kinds.values()], need_bylines=False)
        for part in parts:
            if not is_nearest(sample.element(part.body), own, sample.element(part.author_node or part.body)):
                part.author = part.author_node = None
            if not is_nearest(sample.element(part.body), own, sample.element(part.date_node or part.body)):
                part.when = part.date_node = None
        reading.append(parts)
    return reading


def is_nearest(body: Element, rivals: Iterable[Element], element: Element) -> bool:
    """Whether no other post has a better claim to an element, by sharing a smaller box with it."""
    depth = element.common_ancestor(body).depth
    return all(element.common_ancestor(rival).depth <= depth for rival in rivals)


def without_forums_boxes(site: Site, reading: Reading) -> Reading:
    """The reading with the boxes in its bodies marked as foreign that hold a byline, or most posts' label."""
    posts = [(sample, part) for sample, parts in zip(site.samples, reading, strict=True) for part in parts]
    kinds = Counter(sample.element(part.body).steps for sample, part in posts)
    labelled = {
        id(part): [*_labelled_boxes(site, sample, part), *_unseen_parts(sample, part)] for sample, part in posts
    }
    times = Counter(name for boxes in labelled.values() for name in {name for name, _ in boxes})

    def cleaned(sample: Sample, part: PostParts) -> PostParts:
        least = max(MOST_POSTS * kinds[sample.element(part.body).steps], 3)
        boxes = [box for name, box in labelled[id(part)] if times[name] >= least]
        boxes += _byline_boxes(site, sample, part)
        known = {node.mem_id for node in part.foreign}
        return replace(part, foreign=[*part.foreign, *(it.node for it in boxes if it.node.mem_id not in known)])

    return [[cleaned(sample, part) for part in parts] for sample, parts in zip(site.samples, reading, strict=True)]


def _places_around(boxes: Sequence[Element]) -> list[str]:
    """The places of the boxes and of those around them, the commonest and then the innermost first."""
    around = {part: level for box in boxes for level, part in enumerate(islice(box.lineage(), LEVELS))}
    parts = (part for part in sorted(around, key=around.__getitem__) if part.tag not in ("tr", "tbody"))
    times = Counter(place for part in parts for place in [part.step] * ("." in part.step) + [part.steps])
    return [place for place, _ in times.most_common(PLACES_TRIED)]


def _at(sample: Sample, places: Collection[str]) -> list[Element]:
    """The outermost elements in these places, each of which is the steps to an element or its own step alone."""
    steps = {place.partition(" < ")[0] for place in places}
    elements = (it for it in sample.page.layout.outline.elements if it.step in steps)
    return outermost(it for it in elements if it.step in places or it.steps in places)


def _overlap(one: Element, other: Element) -> bool:
    return one.holds(other) or other.holds(one)


def _has_words(site: Site, sample: Sample, box: Element) -> bool:
    return any(box.holds(it) for it in site.words[sample]) or sum(map(len, sample.forms[box.first : box.last])) > 250


def _labelled_boxes(site: Site, sample: Sample, part: PostParts) -> Iterator[tuple[tuple[str, ...], Element]]:
    """The boxes at either end of a body that begin with words of the frame or are the title, each with what it is."""
    body, title = sample.element(part.body), sample.title
    filled = [child for child in body.children if child.last > child.first]
    for box in dict.fromkeys([*filled[:4], *filled[-4:]]):
        text = "".join(sample.forms[box.first : box.last])
        opening = "title" if title and text.endswith(title) and len(text) < len(title) + 8 else sample.forms[box.first]
        is_typed = (box.tag in TYPED and not box.names.strip()) or WRITTEN_NAMES.search(box.names)
        is_label = opening == "title" or (site.is_frame(opening) and not is_typed)
        if is_label and box.last - box.first < body.last - body.first and not _has_words(site, sample, box):
            yield (body.steps, box.steps, opening), box


def _unseen_parts(sample: Sample, part: PostParts) -> Iterator[tuple[tuple[str, ...], Element]]:
    """What a style rule keeps readers from seeing, such as junk that is meant to spoil copies."""
    body, unseen = sample.element(part.body), sample.page.document.unseen_classes
    for element in sample.page.layout.outline.elements[body.index + 1 : body.end] if unseen else ():
        is_part = element.last - element.first < body.last - body.first and not WRITTEN_NAMES.search(element.names)
        if is_part and unseen.intersection(element.get("class").split()) and not element.link:
            yield (body.steps, element.step), element


def _byline_boxes(site: Site, sample: Sample, part: PostParts) -> Iterator[Element]:
    """For a name or a date inside the body, the largest box around it that has nobody's words."""
    body = sample.element(part.body)
    for mark in (sample.element(node) for node in (part.author_node, part.date_node) if node is not None):
        inside = [it for it in mark.lineage() if it is not body and body.holds(it)]
        short = [
            it for it in inside if it.last - it.first < body.last - body.first and not _has_words(site, sample, it)
        ]
        yield from short[-1:]
