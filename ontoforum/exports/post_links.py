"""Which stored thread or post a link in a post leads to, for the web page and the website alike."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import Connection, Row

from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import stable_id
from ontoforum.pages.content.quotations import POST_NUMBER
from ontoforum.pages.document import letters
from ontoforum.pages.posts.permalinks import POST_PARAMETER
from ontoforum.store.content import urls
from ontoforum.store.reports import browse
from ontoforum.urls.normalize import address, host_of, locator

THREADS_KEPT = 16  # whose permalinks stay in memory
URLS_KEPT = 4096
LETTERS_COMPARED = 30  # of a quotation's start
_LAST_SEGMENT = re.compile(r"[^/]+/?$")


class Linked(NamedTuple):
    """A stored thread, and one of its posts unless the link is to the thread as a whole."""

    thread_id: str
    post_id: str | None = None


class PostLinks:
    """Resolves the links in one forum's posts."""

    def __init__(self, connection: Connection, forum_id: str, patterns: Patterns | None) -> None:
        self._connection = connection
        self._forum_id = forum_id
        self._patterns = patterns
        self._permalinks = lru_cache(THREADS_KEPT)(partial(_by_permalink, connection))
        self._thread_at = lru_cache(URLS_KEPT)(self._find_thread)

    def resolve(self, post: Mapping[str, Any], url: str) -> Linked | None:
        """What a link in this post leads to, or None if the store does not hold that."""
        if host_of(url) not in (host_of(post["url"] or ""), self._patterns and self._patterns.host):
            return None
        page, _, fragment = url.partition("#")
        shown = self._thread_at(page)
        # A post's address may be its thread's, with the post's number after it.
        thread_id = shown or self._thread_above(page)
        permalinks = self._permalinks(thread_id or post["thread_id"])
        if linked := permalinks.get((address(page), fragment)):
            is_opening = linked == next(iter(permalinks.values()))
            return Linked(shown) if shown and is_opening and not fragment else linked
        named = POST_NUMBER.search(fragment[-100:]) or POST_PARAMETER.search(locator(page))
        if named := named or (None if shown else POST_NUMBER.search(locator(page)[-100:])):
            own_id = stable_id(thread_id or post["thread_id"], named[1])
            for held in browse.posts_numbered(self._connection, self._forum_id, named[1], own_id):
                # The number alone may be a blog's on the same host, or one that the forum's former software gave.
                if held.thread_id == thread_id or _is_spelling_of(url, held.url) or _is_quoted(held, post["quotes"]):
                    return Linked(held.thread_id, held.id)
        return permalinks.get((address(page), "")) or (Linked(thread_id) if thread_id and permalinks else None)

    def _find_thread(self, url: str) -> str | None:
        if self._patterns and self._patterns.role_of(url) == "thread":
            key = self._patterns.key(url, "thread")
            if first := urls.first_pages(self._connection, self._forum_id, "thread", [key]).get(key):
                return first.thread_id
        cached = browse.cached_among(self._connection, [url]).get(url)
        return cached.thread_id if cached else None

    def _thread_above(self, url: str) -> str | None:
        above = _LAST_SEGMENT.sub("", url.partition("?")[0])
        is_entry = self._patterns is None or address(above) == address(self._patterns.entry)
        return None if is_entry else self._thread_at(above) or self._thread_at(above.removesuffix("/"))


def _by_permalink(connection: Connection, thread_id: str) -> dict[tuple[str, str], Linked]:
    """A thread's posts by address and fragment. An address alone stands for the first post that has it."""
    found: dict[tuple[str, str], Linked] = {}
    for post in browse.permalinks(connection, thread_id):
        page, _, fragment = post.url.partition("#")
        for anchor in ("", fragment):
            found.setdefault((address(page), anchor), Linked(thread_id, post.id))
    return found


def _is_spelling_of(url: str, permalink: str) -> bool:
    link, own = urlsplit(url), urlsplit(permalink)
    has_same_anchor = bool(own.fragment) and link.fragment == own.fragment
    return (has_same_anchor and link.path.rstrip("/") == own.path.rstrip("/")) or address(url) == address(permalink)


def _is_quoted(held: Row[Any], quotes: Sequence[Mapping[str, Any]]) -> bool:
    starts = (letters(quote["text"])[:LETTERS_COMPARED] for quote in quotes)
    is_credited = bool(held.author) and any(quote["author"] == held.author for quote in quotes)
    return is_credited or any(len(start) == LETTERS_COMPARED and start in letters(held.text) for start in starts)
