"""Telling threads from listings by comparing a site's pages: what all have is the forum's, and the rest their own."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from ontoforum.pages.document import letters, text_of
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.outline import INLINE, span_between
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, shape_of

DIGITS = re.compile(r"\d+")
TITLE_COMPARED = 20  # letters; listings cut titles short, and put flags before them
LONGEST_TITLE = 300  # characters
EXCERPT = 300  # characters of prose that one row of a listing may have
NOTICE = 40  # characters that even an empty page has
FEWEST_MARKS = 3


class Sketch:
    """What is compared between pages: their texts, their links and their frame."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def frame(self) -> frozenset[str]:
        """The ways to its elements, and their classes. Pages that one template has made share most."""
        paths, names = {-1: ""}, set[str]()
        for element in self.page.layout.outline.elements:
            above = paths[element.parent.index if element.parent else -1]
            paths[element.index] = above if element.tag in INLINE else f"{above}/{element.tag}"
            names.update(f"{element.tag}.{name}" for name in element.classes[:1])
        return frozenset({*paths.values(), *names})

    @cached_property
    def texts(self) -> list[str]:
        return [DIGITS.sub("", piece.text) for piece in self.page.layout.outline.pieces]

    @cached_property
    def linked(self) -> set[str]:
        return {link.url for link in self.page.site_links}

    @cached_property
    def names(self) -> list[str]:
        """The URLs that the page gives itself."""
        page, title = self.page, letters(self.page.document.heading)
        selves = [link.url for link in page.links if title and letters(link.label) == title]
        return [page.url, *filter(None, [page.document.canonical]), *selves]

    def bears(self, label: str) -> bool:
        """Whether a link's words are the page's title, in its window or in any text that links to no other page."""
        stem = letters(label)
        return bool(stem) and (stem[:TITLE_COMPARED] in self._titles or stem[-TITLE_COMPARED:] in self._titles)

    def is_twin_of(self, other: Sketch) -> bool:
        """Whether they are one page under two addresses."""
        if self.page.document.window_title != other.page.document.window_title:
            return False
        lists = [[link.url in other.linked for link in it.links] for it in self.page.groups[:3] if not it.in_margin]
        is_alike = all(2 * sum(it) >= len(it) for it in lists) and self._prose([other]) < 0.2 * self._prose([])
        return is_alike or address(self.page.url) == address(other.page.url)

    def has_rows(self, urls: set[str]) -> bool:
        """Whether its longest list has these links, and it links to hardly any more of their kind."""
        kinds = {shape_of(url) for url in urls}
        own = {it.url for it in self.page.links if not it.jumps and shape_of(it.url) in kinds}
        return len(urls) > 1 and urls <= own and len(urls) > 0.5 * len(own)

    def own_list(self, groups: Iterable[LinkGroup], shape: str, others: Collection[Sketch]) -> LinkGroup | None:
        """The first group that may be titles which this page lists. Its own link has this `shape`.

        Not so are the links that others have in the same place, its peers from their lists, its replies and its posts.
        """
        subject = letters(self.page.document.heading)[-TITLE_COMPARED:] or "\0"
        placed = {(link.place, link.url) for it in others for link in it.page.site_links}
        for group in (it for it in groups if not it.in_margin and it.people < 0.9):
            titles = {title for it in group.links if (title := letters(DIGITS.sub("", it.label)))}
            if group.jumps and 2 * len(titles) <= len(group.links):
                continue  # permalinks, which all have one sign or a number
            peers = set[str]().union(*(it.linked for it in others if group.shape == shape))
            known = [
                (it.place, it.url) in placed or it.url in peers or subject in letters(it.label) for it in group.links
            ]
            if 2 * sum(known) <= len(known):
                return group
        return None

    def prose_share(self, rows: LinkGroup | None, others: Collection[Sketch]) -> float:
        """From 0 if what only this page has is a list of titles, to 1 if it is somebody's words."""
        weights, pieces = self._own_weights(others), self.page.layout.outline.pieces
        spans = [span_between(pieces, row.start, row.end) for row in rows.rows] if rows and len(rows.rows) > 1 else []
        prose = sum(weights) - sum(min(sum(weights[span.start : span.stop]), EXCERPT) for span in spans)
        titles = sum(len(label) for label in {link.label for link in rows.links}) if rows else 0
        return max(prose, 0) / (max(prose, 0) + titles + NOTICE)

    def likeness(self, threads: Collection[Sketch], listings: Iterable[Sketch]) -> float | None:
        """How much it has of the frame that those threads share and the listings lack, if there is such a frame."""
        marks = frozenset.intersection(*(it.frame for it in threads)).difference(*(it.frame for it in listings))
        return len(marks & self.frame) / len(marks) if len(marks) >= FEWEST_MARKS else None

    @cached_property
    def _titles(self) -> str:
        document = self.page.document
        headings = map(text_of, document.tree.css("h1, h2, h3")[:12])
        plain = (it.text for it in document.outline.pieces if not it.element.link and len(it.text) < LONGEST_TITLE)
        return " ".join(map(letters, (document.window_title, *headings, *plain)))

    def _own_weights(self, others: Iterable[Sketch]) -> list[float]:
        shared = set[str]().union(*(it.texts for it in others))
        return [weight * (text not in shared) for text, weight in zip(self.texts, self.page.layout.prose, strict=True)]

    def _prose(self, others: Iterable[Sketch]) -> float:
        return sum(self._own_weights(others))
