"""Settling posts and handing them to the feeds.

A post waits in the store's outbox while something that the crawl has yet to learn could change it: the template,
whether some of its lines are a signature or the forum's own words, which of its date's numbers is the day, in which
order replies are shown, or whether its thread is relevant.
"""

import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.run.facts import Run
from ontoforum.focus.modes import Focus
from ontoforum.learning.conventions import Conventions, Doubt, Evidence
from ontoforum.learning.extractor import Extractor
from ontoforum.pages.content.references import body_fields
from ontoforum.pages.content.text import compose, lines_of_markup
from ontoforum.pages.dates import find_dates
from ontoforum.pages.posts.extract import Post
from ontoforum.store import corrections
from ontoforum.store.content import forums, outbox, post_queries
from ontoforum.store.sql import batches

BATCH = 200
LONGEST_WAIT = 2.0  # seconds for which settled posts are left to make up a batch
POSTS_RECALLED = 3000
GROWTH = 1.2  # of the evidence, after which its conventions are drawn again
DATES: Doubt = ("dates", None)
NEXT_PAGE: Doubt = ("next page", None)


class Delivery:
    """Corrects stored posts as the crawl learns, and takes those that are settled out of the outbox."""

    def __init__(
        self, run: Run, extractor: Extractor, focus: Focus, conventions: Conventions, pseudonymize: bool = False
    ) -> None:
        self._run, self._extractor, self._focus = run, extractor, focus
        self.conventions = conventions  # as they are applied to all stored posts
        self.threads_read: set[str] = set()  # in this run, if it has a topic
        self._pseudonymize = pseudonymize
        self._evidence = Evidence()
        self._recalled: set[int] | None = None
        self._has_all = True  # whether the evidence covers every stored post
        self._judged = 0  # how many posts the conventions were drawn from
        self._doubts: dict[str, set[Doubt]] = {}  # by thread: those raised since it was last stored
        self._unsettled: dict[str, set[Doubt]] = {}
        self._ready: dict[str, int] = {}
        self._order_applied = self._run.profile.date_order
        self._last_sent = self._last_check = 0.0

    def learn_from(self, thread_id: str, posts: list[Post]) -> Conventions:
        """Take a page's posts as evidence. Returns the conventions by which they are to be stored."""
        recalled = self._recall()
        doubts = self._doubts[thread_id] = set()
        for post in posts:
            if hash((thread_id, post.html)) not in recalled:
                doubts |= self._evidence.observe(self.conventions.author(post.author), post.lines)
        if all(post.parent is None for post in posts):
            self._evidence.observe_order([post.date for post in posts])
        if self._evidence.posts >= GROWTH * self._judged:
            self._apply_conventions()
        return self.conventions

    def after_storing(self, thread_id: str, posts: list[Post], is_relevant: bool, is_last: bool = True) -> None:
        """With a topic, the posts of a thread that is not yet known to be relevant wait for the crawl's end."""
        self._apply_date_order()
        doubts = self._doubts.pop(thread_id, set())
        if self._run.topic:
            self.threads_read.add(thread_id)
            if not is_relevant:
                self._ready.pop(thread_id, None)
                self._unsettled.pop(thread_id, None)
                return
        doubts |= self._unsettled.pop(thread_id, set()) - {NEXT_PAGE}
        if any(post.date_text and not post.date for post in posts):
            doubts.add(DATES)
        if len(posts) > 1:
            doubts.add(("order", None))
        if (self.conventions.newest_first or self._run.topic) and not is_last:
            doubts.add(NEXT_PAGE)  # which may change their positions, or their thread's rank
        if self._is_settled(doubts):
            self._ready[thread_id] = self._ready.get(thread_id, 0) + len(posts)
        else:
            self._ready.pop(thread_id, None)
            self._unsettled[thread_id] = doubts

    def settled(self) -> Iterator[dict[str, Any]]:
        if not self._extractor.is_settled:
            return
        now = time.monotonic()
        if now - self._last_check > LONGEST_WAIT:
            self._last_check = now
            for thread_id in [name for name, doubts in self._unsettled.items() if self._is_settled(doubts)]:
                del self._unsettled[thread_id]
                self._ready[thread_id] = 1
        if self._ready and (sum(self._ready.values()) >= BATCH or now - self._last_sent > LONGEST_WAIT):
            self._last_sent = now
            self._apply_conventions()
            ready, self._ready = list(self._ready), {}
            yield from self._hand_over(ready)

    def apply_learned(self) -> None:
        """Bring the stored posts up to all that has been learned."""
        self._apply_date_order()
        self._apply_conventions()

    def recall_anew(self) -> None:
        """Take the evidence from the stored posts again, since another template has read some of them differently."""
        self._evidence, self._recalled, self._judged = self._evidence.of_order_alone(), None, 0
        self._recall()

    def rest(self) -> Iterator[dict[str, Any]]:
        """All undelivered posts, settled or not, those that an earlier run failed to deliver included."""
        self.apply_learned()
        self._ready, self._unsettled = {}, {}
        with self._run.store.reading() as connection:
            waiting = outbox.waiting_threads(connection, self._run.forum_id, self._run.id, self._focus.delivers_all)
        yield from self._hand_over(waiting)

    def _hand_over(self, thread_ids: list[str]) -> Iterator[dict[str, Any]]:
        for batch in batches(thread_ids):
            while True:
                with self._run.store.writing() as connection:
                    records = outbox.take(connection, batch, self._run.id, 10 * BATCH)
                self._run.count("posts/delivered", len(records))
                yield from records
                if len(records) < 10 * BATCH:
                    break

    def _is_settled(self, doubts: set[Doubt]) -> bool:
        if NEXT_PAGE in doubts or (DATES in doubts and self._run.profile.date_order is None):
            return False
        return not any(self._evidence.is_open(doubt) for doubt in doubts if doubt != DATES)

    def _recall(self) -> set[int]:
        """Take the posts of earlier runs as evidence, once. Returns marks by which they are known if met again."""
        if self._recalled is None:
            with self._run.store.reading() as connection:
                rows = post_queries.latest_markup(connection, self._run.forum_id, POSTS_RECALLED)
            for row in rows:
                self._evidence.observe(row.author, lines_of_markup(row.html, row.url))
            self._recalled = {hash((row.thread_id, row.html)) for row in rows}
            self._has_all = len(rows) < POSTS_RECALLED
        return self._recalled

    def _apply_conventions(self) -> None:
        """Draw the conventions again, and read the stored posts that a change bears on from their markup."""
        if self._evidence.posts == self._judged:
            return
        old = self.conventions
        self._judged = self._evidence.posts
        new = self.conventions = self._evidence.conventions(old, self._has_all)
        if new == old:
            return

        def correct(row: Row[Any]) -> dict[str, Any]:
            author = new.author(row.author)
            fields = body_fields(compose(lines_of_markup(row.html, row.url), new.boilerplate, author))
            if (fields["text"], fields["quotes"], author) == (row.text, row.quotes, row.author):
                return {}
            del fields["mentions"]  # they depend on the thread too
            return fields | {"author": author, "concepts": self._run.match(fields["text"]).concepts()}

        authors, markup = new.differences(old)
        with self._run.store.writing() as connection:
            corrections.reread(
                connection, self._run.forum_id, correct, authors=authors, markup=markup, pseudonymize=self._pseudonymize
            )
            forums.set_conventions(connection, self._run.forum_id, new.columns())
            if new.newest_first != old.newest_first:
                corrections.turn_threads(connection, self._run.forum_id)

    def _apply_date_order(self) -> None:
        order = self._run.profile.date_order
        if order == self._order_applied:
            return
        self._order_applied = order

        def resolve(text: str, fetched_at: datetime) -> str | None:
            dates = find_dates(text)
            return dates[0].resolve(fetched_at, order, self._run.profile.language) if dates else None

        with self._run.store.writing() as connection:
            corrections.redate(connection, self._run.forum_id, resolve)
