"""Telling articles with comments, and products with reviews, from threads."""

import re
from collections.abc import Sequence

from ontoforum.learning.links.trees import are_messages
from ontoforum.pages.outline import span_between
from ontoforum.pages.page import Page
from ontoforum.pages.vocabulary import FORUM
from ontoforum.urls.normalize import address, locator

BLOG_SIGNS = re.compile(
    r"/(?:19|20)\d\d/\d\d/|/(?:blog|news|shop|products?|articles?)/|BlogPosting|NewsArticle|/Product"
)
EXCERPT = 80  # characters


def looks_like_blog(listing: Page, samples: Sequence[Page]) -> bool:
    """Articles with comments are laid out like threads, but they say that they are articles, and nothing says forum."""
    if not samples or _says_forum(listing):
        return False
    # Q&A sites use the microformat of articles too. But anybody may ask there, and their listings show no excerpts.
    titles, layout = listing.groups[0], listing.layout
    people = {
        it.url for group in listing.groups if group.people > 0.5 for it in group.links if titles.row_of(it.element)
    }
    prose = sum(
        layout.prose[place] for row in titles.rows for place in span_between(layout.outline.pieces, row.start, row.end)
    )
    by_microformat = len(people) < 2 or prose > EXCERPT * len(titles.rows)
    return all(_is_article(page, by_microformat) for page in samples)


def shows_discussion(listing: Page, samples: Sequence[Page]) -> bool:
    """Whether pages that each have a title and words of their own are a forum's, since those of any site do."""
    is_signed = any(part.author and part.when for it in samples for part in it.post_parts)
    is_answered = any(len(it.post_parts) > 1 for it in samples) or are_messages(listing.groups[0].links)
    return _says_forum(listing) or is_signed or is_answered


def _says_forum(listing: Page) -> bool:
    document = listing.document
    return FORUM.search(f"{address(listing.url)} {document.window_title} {document.heading}") is not None


def _is_article(page: Page, by_microformat: bool) -> bool:
    document = page.document
    types = document.linked_data + " ".join(
        node.attributes["itemtype"] or "" for node in document.tree.css("[itemtype]")
    )
    if "DiscussionForumPosting" in types or "QAPage" in types:
        return False
    is_entry = by_microformat and document.tree.css_first(".hentry, .h-entry") is not None
    return is_entry or BLOG_SIGNS.search(f"{locator(page.url)} {types}") is not None
