"""What an example says about links: outright, or because the page that it is on has to be a thread's."""

from __future__ import annotations

from ontoforum.crawling.engine.health import is_about
from ontoforum.crawling.teaching.cache import Cached
from ontoforum.errors import UserError
from ontoforum.learning.examples import Example, TaughtLinks
from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.page_flipping import steps_from, tokens_of
from ontoforum.learning.links.taught import link_named, with_its_like
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator, skeleton

LISTINGS_SEARCHED = 200


def named_links(forum: Cached, profile: Profile, example: Example, page: Page) -> list[TaughtLinks]:
    if (link := link_named(page, example.words)) is None:
        raise UserError(
            f"{example.url} has no link {example.words!r} within its site. Give a link's words, or its address."
        )
    if not link.may_be_requested:
        raise UserError(f"{link.url} is a file or would do something, so it is never requested. Choose another link.")
    if example.kind != "next_link":
        return [with_its_like(page, link, "thread" if example.kind == "thread_link" else "index")]
    is_thread = profile.patterns.role_of(example.url) == "thread" or profile.patterns.is_flip(example.url, "thread")
    role: Role = "thread" if is_thread or (not profile.patterns.allows(page.url) and page.kind == "thread") else "index"
    is_first = profile.patterns.is_first_page(example.url, role)
    owner = example.url if is_first else forum.page_url(_first_page(forum, profile, page, role) or page.url)
    return [TaughtLinks("thread_flip" if role == "thread" else "index_flip", [link.url], link.signature, owner)]


def implied_links(forum: Cached, profile: Profile, example: Example, page: Page) -> list[TaughtLinks]:
    """A page with a post is a thread's first page or a further one. Returns what the patterns lack for that."""
    patterns, url = profile.patterns, example.url
    if patterns.is_first_page(url, "thread"):
        return []
    first = _first_page(forum, profile, page, "thread")
    if first and patterns.is_flip(url, "thread"):
        return []
    found: list[TaughtLinks] = []
    if not first:
        listing, link = _listed(forum, page)
        first = link.url if link and listing and _is_within(link.url, url) else url
        like = with_its_like(listing, link, "thread") if listing and link else TaughtLinks("thread", [])
        found.append(TaughtLinks("thread", list(dict.fromkeys([first, *like.urls])), like.place))
    if address(first) != address(url):
        shape, owner = skeleton(locator(url)), forum.page_url(first)
        pager = [it for it in (forum.page(owner) or page).site_links if skeleton(locator(it.url)) == shape]
        onward = [it for it in pager if _is_within(first, it.url) and (steps_from(first, it.url) or 0) > 0]
        nearest = min(onward, key=lambda it: steps_from(first, it.url) or 0, default=None)
        found.append(TaughtLinks("thread_flip", [url], nearest.signature if nearest else "", owner))
    return found


def _first_page(forum: Cached, profile: Profile, page: Page, role: Role) -> str | None:
    """A further page's link to its first, if the patterns know that, or the URL that has redirected there."""
    links = dict.fromkeys(it.url for it in page.site_links if _is_within(it.url, page.url))
    return next(
        (it for it in links for url in (it, forum.page_url(it)) if profile.patterns.is_first_page(url, role)), None
    )


def _is_within(first: str, url: str) -> bool:
    """Whether a URL has all that a first page's has, but for a 0 or a 1 that numbers that page.

    >>> _is_within("http://a.test/?topic=7.0", "http://a.test/?topic=7.20")
    True
    >>> _is_within("http://a.test/t/1", "http://a.test/t/7")
    False
    """
    lacking = tokens_of(first) - tokens_of(url)
    return not lacking or (lacking <= {"0", "1"} and any(map(str.isdecimal, tokens_of(first) - lacking)))


def _listed(forum: Cached, page: Page) -> tuple[Page | None, Link | None]:
    """A cached listing with its link to the page's thread, or else with one that is built like the page's URL."""
    like: tuple[Page | None, Link | None] = (None, None)
    own, rule = tokens_of(page.url), forum.profile.patterns.rule_from([page.url])
    for listing in filter(None, map(forum.page, [*forum.urls("index"), *forum.urls("other")][:LISTINGS_SEARCHED])):
        titled = [it for it in listing.links if it.label and not it.jumps]
        to_it = [
            it for it in titled if _is_within(it.url, page.url) and is_about(page, it.label) and it.url != listing.url
        ]
        trail = {address(it.url) for it in (*listing.breadcrumbs, *page.breadcrumbs[:-1])}
        if to_it := [it for it in to_it if address(it.url) not in trail and len(it.label) > 3]:
            link = max(to_it, key=lambda it: len(tokens_of(it.url)))
            if len(own - tokens_of(link.url)) <= 2 and forum.profile.patterns.role_of(link.url) != "index":
                return listing, link
        if like[1] is None:
            like = listing, next((it for it in titled if rule.match(locator(it.url))), None)
    return like
