"""Everything that one page alone can tell."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from ontoforum.pages.bodies import Column, find_bodies
from ontoforum.pages.dates import settle_order
from ontoforum.pages.decoding import decode
from ontoforum.pages.document import Document
from ontoforum.pages.features import measure
from ontoforum.pages.kind import Kind, chances
from ontoforum.pages.layout import Layout
from ontoforum.pages.link_groups import Link, LinkGroup, find_link_groups, titled_links
from ontoforum.pages.pagers import PagerLink, find_pager_links
from ontoforum.pages.posts import Post, PostParts, locate_posts, read_posts, written_dates
from ontoforum.pages.trail import Crumb, find_trail


class Page:
    """A document with its analysis. Each part is worked out when it is first asked for."""

    def __init__(self, html: str, url: str, fetched_at: datetime | None = None) -> None:
        self.url = url
        self.document = Document(html, url, fetched_at)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.document)

    @cached_property
    def columns(self) -> list[Column]:
        return find_bodies(self.layout)

    @cached_property
    def post_parts(self) -> list[PostParts]:
        return locate_posts(self.layout, self.columns)

    @cached_property
    def links(self) -> list[Link]:
        return titled_links(self.layout)

    @cached_property
    def groups(self) -> list[LinkGroup]:
        return find_link_groups(self.layout, self.links)

    @cached_property
    def pager(self) -> list[PagerLink]:
        return find_pager_links(self.document)

    @cached_property
    def trail(self) -> list[Crumb]:
        return find_trail(self.document)

    @cached_property
    def features(self) -> dict[str, float]:
        return measure(self.layout, self.columns, self.post_parts, self.groups)

    @cached_property
    def chances(self) -> dict[Kind, float]:
        return chances(self.features)

    @property
    def kind(self) -> Kind:
        return max(self.chances, key=self.chances.__getitem__)


@dataclass(frozen=True, slots=True)
class PageAnalysis:
    kind: Kind
    posts: list[Post]


def analyze_page(html: str | bytes, url: str, *, fetched_at: datetime | None = None) -> PageAnalysis:
    """Tell a page's kind and, for a thread, its posts. Nothing is fetched.

    Dates such as "yesterday" count from `fetched_at` (UTC if it has no zone). Without it they are None.
    """
    if fetched_at and fetched_at.tzinfo is None:
        fetched_at = fetched_at.replace(tzinfo=UTC)
    page = Page(html if isinstance(html, str) else decode(html, None)[0], url, fetched_at)
    if page.kind != "thread":
        return PageAnalysis(page.kind, [])
    order = settle_order(written_dates(page.post_parts), page.document.language)
    return PageAnalysis("thread", read_posts(page.document, page.post_parts, order))
