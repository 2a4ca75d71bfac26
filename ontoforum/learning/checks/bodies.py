"""Checks on the posts themselves: that none is lost, invented or run together, and that each is its author's words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product

from ontoforum.learning.checks.rows import MESSAGE
from ontoforum.learning.checks.samples import Reading, Sample, Site, form_of
from ontoforum.learning.checks.tally import Tallies, each_post, pages
from ontoforum.pages.content.text import WORD
from ontoforum.pages.layout.name_spans import CLEAR_NAME
from ontoforum.pages.outline import Element, between, is_hidden
from ontoforum.pages.posts.extract import PostParts
from ontoforum.urls.actions import is_sign_in
from ontoforum.urls.normalize import host_of

MEDIA = "img, video, audio, a[href]"
SHORTEST_NOTICE = 20  # letters; "Thank you" may well be in many threads
LONGEST_HEADING = 200


def unread_text(site: Site, reading: Reading) -> Tallies:
    for sample, parts in pages(site, reading):
        unread = len(site.unread(sample, site.completed(parts))) or int(not parts)
        yield sample, unread, unread + len(parts)


def counts(site: Site, reading: Reading) -> Tallies:
    """A number may count replies or all posts, and may leave out one kind, such as comments. The best fit is taken."""
    judged = [
        (sample, Counter(sample.element(part.body).steps for part in parts))
        for sample, parts in pages(site, reading)
        if sample.is_whole and sample.row.counts
    ]
    names = sorted({name for sample, _ in judged for name in sample.row.counts})
    places = sorted({place for _, kinds in judged for place in kinds})
    choices = [places, *([it] for it in places), *([it for it in places if it != out] for out in places)]

    def misses(name: str, counted: Sequence[str], opening: int) -> list[tuple[Sample, int, int]]:
        found = ((sample, sum(kinds[it] for it in counted) - opening) for sample, kinds in judged)
        spans = ((sample, posts, sample.row.counts.get(name, (0, posts))) for sample, posts in found)
        return [(sample, int(not span[0] <= posts <= span[1]), 1) for sample, posts, span in spans]

    shared = [name for name in names if 2 * sum(name in it.row.counts for it, _ in judged) > len(judged)]
    fits: Iterator[list[tuple[Sample, int, int]]] = (
        misses(*meaning) for meaning in product(shared, filter(None, choices) if places else [[]], (0, 1))
    )
    if MESSAGE in shared:
        fits = iter([misses(name, places, 0) for name in shared])
    yield from min(fits, key=lambda fit: sum(it[1] for it in fit), default=[])


def false_posts(site: Site, reading: Reading) -> Tallies:
    """A banner or an advertisement says the same in other threads, and a decoy is hidden or is only a number.

    A thread's heading repeats the byline of its first post. A whole kind is false if few have any text of their own.
    """
    threads: defaultdict[str, set[str]] = defaultdict(set)
    own: defaultdict[str, list[bool]] = defaultdict(list)
    for sample, parts in pages(site, reading):
        for part in parts:
            body = sample.element(part.body)
            threads[form_of(site.body_of(sample, part).text)].add(sample.thread)
            own[body.steps].append(site.has_own_text(sample, body))

    headings = {
        id(parts[0])
        for sample, parts in pages(site, reading)
        if len({sample.element(it.body).steps for it in parts[:2]}) > 1 and parts[0].when and parts[0].when.has_time
        if len({(it.author, site.moment(sample, it)) for it in parts[:2]}) == 1
    }

    def is_false(sample: Sample, part: PostParts) -> bool:
        text, body = site.body_of(sample, part).text, sample.element(part.body)
        is_telling = len(form := form_of(text)) > SHORTEST_NOTICE or (text.isdecimal() and not part.when)
        is_unseen = any(is_hidden(it.attributes) for it in islice(body.lineage(), 3))
        is_frame = len(own) > 1 and 4 * sum(own[body.steps]) < len(own[body.steps])
        return is_unseen or is_frame or id(part) in headings or (is_telling and len(threads[form]) > 1)

    return each_post(site, reading, is_false)


def merged_posts(site: Site, reading: Reading) -> Tallies:
    """A text that has another post's byline in it is several posts: a date like its own, or one beside a member."""
    for sample, parts in pages(site, reading):
        layout, merged = sample.page.layout, 0
        for part in parts:
            body, text = sample.element(part.body), site.body_of(sample, part).prose
            own = sample.element(part.date_node) if part.date_node is not None else body
            for span in between(layout.bylines, body.index, body.end):
                if span.is_other or span.when == part.when or not span.when.text or span.when.text not in text:
                    continue
                near = layout.outline.pieces[max(span.pieces.start - 2, body.first) : span.pieces.stop + 2]
                is_named = any(_is_member(sample, it.element) for it in near)
                merged += span.spare < 40 and (is_named or (own is not body and span.element.steps == own.steps))
        yield sample, merged, merged + len(parts)


def _is_member(sample: Sample, element: Element) -> bool:
    url = element.link and sample.page.document.absolute(element.link.get("href"))
    return bool(url) and host_of(url or "") == host_of(sample.page.url) and sample.name_score(element) > CLEAR_NAME


def _is_blank(site: Site, sample: Sample, part: PostParts) -> bool:
    body = site.body_of(sample, part)
    return not (body.text or body.quotes)


def blank_posts(site: Site, reading: Reading) -> Tallies:
    whole = [site.completed(parts) for parts in reading]
    return each_post(site, whole, lambda *post: _is_blank(site, *post) and not post[1].body.css_first(MEDIA))


def withheld_posts(site: Site, reading: Reading) -> Tallies:
    def asks_to_sign_in(sample: Sample, part: PostParts) -> bool:
        links = part.body.css("a[href]") if _is_blank(site, sample, part) else ()
        return any(is_sign_in(sample.page.document.absolute(it.attributes["href"]) or "") for it in links)

    return each_post(site, reading, asks_to_sign_in)


def foreign_words(site: Site, reading: Reading) -> Tallies:
    """A byline, a heading or a button that stays in the text opens or closes most posts alike."""

    def edges(sample: Sample, part: PostParts) -> set[tuple[int, str]]:
        lines = site.body_of(sample, part).text.split("\n")
        shown = part.when and part.when.text
        found = set()
        for end, line in enumerate((lines[0], lines[-1])):
            words = " ".join(WORD.findall(line[:LONGEST_HEADING].replace(part.author or "\0", "\0"))[:2])
            is_title = len(line) < LONGEST_HEADING and sample.is_title(form_of(line))
            found.add((end, "date" if shown and shown in line else "title" if is_title else words))
        return {edge for edge in found if edge[1]} if len(lines) > 1 else set()

    posts = [(part, edges(sample, part)) for sample, parts in pages(site, reading) for part in parts]
    authors: defaultdict[tuple[int, str], list[str | None]] = defaultdict(list)
    for part, own in posts:
        for edge in own:
            authors[edge].append(part.author)
    # One author may well end each post alike.
    usual = {
        it
        for it, some in authors.items()
        if len(some) > max(len(posts) / 2, 3) and (len(set(some)) > 2 or not any(some))
    }
    failing = {id(part) for part, own in posts if own & usual}
    return each_post(site, reading, lambda _, part: id(part) in failing)
