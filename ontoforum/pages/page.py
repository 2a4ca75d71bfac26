"""Everything that one page alone can tell."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from ontoforum.pages.classifier.features import other_features, post_features
from ontoforum.pages.classifier.model import Kind, chances, is_plainly_thread
from ontoforum.pages.dates import settle_order
from ontoforum.pages.decoding import decode
from ontoforum.pages.document import Document
from ontoforum.pages.embedded import Embedded
from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.limits import TooLarge, check_size
from ontoforum.pages.links.breadcrumbs import Crumb, find_breadcrumbs
from ontoforum.pages.links.groups import LinkGroup, find_link_groups
from ontoforum.pages.links.pagination import PagerLink, find_pager_links
from ontoforum.pages.links.titles import Link, site_links, titled_links
from ontoforum.pages.posts.extract import Post, PostParts, locate_posts, read_posts, written_dates
from ontoforum.pages.posts.locate import Column, find_bodies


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
    def site_links(self) -> list[Link]:
        return site_links(self.layout)

    @cached_property
    def links(self) -> list[Link]:
        return titled_links(self.site_links)

    @cached_property
    def groups(self) -> list[LinkGroup]:
        return find_link_groups(self.layout, self.links)

    @cached_property
    def pager(self) -> list[PagerLink]:
        return find_pager_links(self.document)

    @cached_property
    def breadcrumbs(self) -> list[Crumb]:
        return find_breadcrumbs(self.document)

    @property
    def section(self) -> str | None:
        """The name of the thread's board according to embedded JSON, JSON-LD or meta tags."""
        return Embedded(self.document).section

    @cached_property
    def features(self) -> dict[str, float]:
        return self._post_features | other_features(self.layout, self.columns, self.groups)

    @cached_property
    def _post_features(self) -> dict[str, float]:
        return post_features(self.layout, self.columns, self.post_parts)

    @cached_property
    def chances(self) -> dict[Kind, float]:
        if is_plainly_thread(self._post_features):
            return {"index": 0.01, "thread": 0.98, "other": 0.01}
        found = chances(self.features)
        # The classifier has learned that posts are dated, but a page for browsers without scripts may show no date.
        if found["thread"] < 0.5 and self._is_undated_conversation():
            return {"index": 0.1, "thread": 0.8, "other": 0.1}
        return found

    @property
    def kind(self) -> Kind:
        return max(self.chances, key=self.chances.__getitem__)

    def _is_undated_conversation(self) -> bool:
        features, parts = self.features, self.post_parts
        if not parts or self.columns[-1].dated or features["posts_teasers"] or features["posts_named"] < 0.9:
            return False
        if len(parts) == 1:
            # An article has its title in its own box, while a thread's stands above the posts.
            record, heading = self.columns[0].records[0], self.layout.heading
            return bool(features["posts_called_so"] and heading and heading.end <= record.start)
        # A list of members has names and texts too, but names each of them once, with a link.
        has_links = any(name.element.link for name in self.layout.names.within(self.columns[-1].records[0]))
        return features["posts_prose_share"] > 0.6 and (not has_links or len({it.author for it in parts}) < len(parts))


@dataclass(frozen=True, slots=True)
class PageAnalysis:
    """What `analyze_page` found: the page's kind and its posts."""

    kind: Kind
    posts: list[Post]


def analyze_page(html: str | bytes, url: str, *, fetched_at: datetime | None = None) -> PageAnalysis:
    """Tell a page's kind and, for a thread, its posts. Nothing is fetched.

    Dates such as "yesterday" count from `fetched_at` (UTC if it has no zone). Without it they are None.
    A page that exceeds the limits is of the kind "other". With a `url` that is not http(s), links cannot be judged.
    """
    if fetched_at and fetched_at.tzinfo is None:
        fetched_at = fetched_at.replace(tzinfo=UTC)
    try:
        check_size(html)
        page = Page(html if isinstance(html, str) else decode(html, None)[0], url, fetched_at)
    except TooLarge:
        return PageAnalysis("other", [])
    parts = page.post_parts if page.kind == "thread" else []
    order = settle_order(written_dates(parts), page.document.language)
    return PageAnalysis(page.kind, read_posts(page.document, parts, order))
