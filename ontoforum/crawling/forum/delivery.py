"""Settling posts and handing them to the feeds.

A post waits in the store's outbox while something that the crawl has yet to learn could change it: whether its last
lines are a signature, which of its date's numbers is the day, or whether its thread is relevant.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ontoforum.crawling.forum.context import Context
from ontoforum.learning.signatures import Signatures
from ontoforum.pages.dates import find_dates
from ontoforum.pages.posts.extract import Post
from ontoforum.store import corrections
from ontoforum.store.content import forums, outbox, post_queries
from ontoforum.store.sql import batches

BATCH = 200
LONGEST_WAIT = 2.0  # seconds for which settled posts are left to make up a batch
RECHECKED_AT_ONCE = 300
TEXTS_RECALLED = 5000


class Delivery:
    """Corrects stored posts as the crawl learns, and takes those that are settled out of the outbox."""

    def __init__(self, context: Context, known_signatures: dict[str, list[str]], pseudonymize: bool = False) -> None:
        self.context = context
        self._pseudonymize = pseudonymize
        self.signatures = Signatures(known_signatures)
        self._unsettled: dict[str, tuple[set[str | None], bool]] = {}  # by thread: authors, and whether dates are open
        self._ready: dict[str, int] = {}
        self._found: set[str] = set()
        self._order_applied = context.profile.date_order
        self._last_sent = self._last_check = 0.0
        self._has_recalled = False

    def own_words(self, posts: list[Post]) -> list[str]:
        """The posts' texts without the signatures that are known by now."""
        if not self._has_recalled:
            self._has_recalled = True
            with self.context.store.reading() as connection:
                for author, text in post_queries.latest_texts(connection, self.context.forum_id, TEXTS_RECALLED):
                    self._observe(author, text)
        for post in posts:
            self._observe(post.author, post.text)
        if self._found:
            self._cut_signatures()
        return [self.signatures.trim(post.author, post.text) for post in posts]

    def after_storing(self, thread_id: str, posts: list[Post], is_relevant: bool) -> None:
        self._apply_date_order()
        if not is_relevant:
            return
        authors, open_dates = self._unsettled.pop(thread_id, (set(), False))
        authors |= {post.author for post in posts if "\n" in post.text}
        open_dates |= any(post.date_text and not post.date for post in posts)
        if self._is_settled(authors, open_dates):
            self._ready[thread_id] = self._ready.get(thread_id, 0) + len(posts)
        else:
            self._ready.pop(thread_id, None)
            self._unsettled[thread_id] = authors, open_dates

    def settled(self) -> Iterator[dict[str, Any]]:
        now = time.monotonic()
        if len(self._unsettled) < RECHECKED_AT_ONCE or now - self._last_check > LONGEST_WAIT:
            self._last_check = now
            for thread_id in [name for name, doubts in self._unsettled.items() if self._is_settled(*doubts)]:
                del self._unsettled[thread_id]
                self._ready[thread_id] = 1
        if self._ready and (sum(self._ready.values()) >= BATCH or now - self._last_sent > LONGEST_WAIT):
            self._last_sent = now
            ready, self._ready = list(self._ready), {}
            yield from self._hand_over(ready)

    def rest(self) -> Iterator[dict[str, Any]]:
        """All that is owed, settled or not, those that an earlier run failed to deliver included."""
        self._apply_date_order()
        self._ready, self._unsettled = {}, {}
        with self.context.store.reading() as connection:
            waiting = outbox.waiting_threads(connection, self.context.forum_id, self.context.run_id)
        yield from self._hand_over(waiting)

    def _hand_over(self, thread_ids: list[str]) -> Iterator[dict[str, Any]]:
        for batch in batches(thread_ids):
            while True:
                with self.context.store.writing() as connection:
                    records = outbox.take(connection, batch, self.context.run_id, 10 * BATCH)
                self.context.count("posts/delivered", len(records))
                yield from records
                if len(records) < 10 * BATCH:
                    break

    def _is_settled(self, authors: set[str | None], open_dates: bool) -> bool:
        return not (open_dates and self.context.profile.date_order is None) and not any(
            map(self.signatures.is_undecided, authors)
        )

    def _observe(self, author: str | None, text: str) -> None:
        if author and self.signatures.observe(author, text):
            self._found.add(author)

    def _cut_signatures(self) -> None:
        context = self.context
        with context.store.writing() as connection:
            for author in self._found:

                def correct(text: str, author: str = author) -> tuple[str, list[dict[str, Any]]]:
                    own = self.signatures.trim(author, text)
                    return own, context.match(own if own != text else None).concepts()

                corrections.retext(connection, context.forum_id, author, correct, pseudonymize=self._pseudonymize)
            forums.change(connection, context.forum_id, {"signatures": self.signatures.known})
        self._found.clear()

    def _apply_date_order(self) -> None:
        context = self.context
        order = context.profile.date_order
        if order == self._order_applied:
            return
        self._order_applied = order

        def resolve(text: str, fetched_at: datetime) -> str | None:
            dates = find_dates(text)
            return dates[0].resolve(fetched_at, order, context.profile.language) if dates else None

        with context.store.writing() as connection:
            corrections.redate(connection, context.forum_id, resolve)
