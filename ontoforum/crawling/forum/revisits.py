"""What follows when a thread that is read again no longer has the pages that it had."""

from __future__ import annotations

from ontoforum.crawling.forum.context import Context, PageSeries
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.store.content.deletions import Ending, Vanished
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

RECHECKS = 3  # of a last page that may be stale; after them, the listing is taken to be wrong


class Revisits:
    """Keeps a stored thread right when its pages have shifted or gone."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.ended_early: set[str] = set()  # the keys of threads whose pager and count both promised more

    def note_missing(self, changes: Changes, target: Target, series: PageSeries | None) -> None:
        """Act on a thread's page that has just been given up on."""
        thread_id = self.context.thread_id(target)
        if target.page == 1:
            if target.fetched_at and target.problem is Problem.NOT_FOUND and self.other_key(thread_id, target):
                self.retire(changes, target.key, 2, Problem.NOT_FOUND)
                target.skip(Problem.DUPLICATE)
        elif target.problem is Problem.ANOTHER_THREAD and target.rereads:
            changes.vanished.append(Vanished(thread_id, from_page=target.page))  # they were never this thread's
            self.retire(changes, target.key, target.page + 1, Problem.NOTHING_NEW)
        elif target.fetched_at and target.problem in (Problem.NOT_FOUND, Problem.NOTHING_NEW, Problem.NO_POSTS):
            self.read_again(changes, target)
        elif target.problem is Problem.NOTHING_NEW and target.rereads:
            self.end_reading(changes, target, series or PageSeries(), target.page + 1)
            is_short = series is not None and series.posts < (target.posts or 0) - 1
            if series and is_short and (series.last_page or 0) >= target.page and target.purpose is not Purpose.REFRESH:
                self.ended_early.add(target.key)
            if target.listed_round != self.context.round and not self.context.flipper.overshoots("thread"):
                changes.ended = None  # the pager promised more, and no listing is at hand to say that it erred

    def end_reading(self, changes: Changes, target: Target, series: PageSeries, from_page: int) -> None:
        """The thread has no further page, so that posts which this reading lacked may be gone."""
        context = self.context
        self.retire(changes, target.key, from_page, Problem.NOTHING_NEW)
        changes.ended = Ending(context.thread_id(target))
        if target.listed_round == context.round:
            least = target.posts or 0
            if series.posts < least:
                meaning = context.meaning("threads", "posts", "replies")
                least -= meaning is None or meaning.name != meaning.counted == "posts"  # "replies" may count all
            changes.ended = Ending(context.thread_id(target), least, target.latest)

    def read_again(self, changes: Changes, target: Target) -> None:
        """Read a thread from its first page, since its later pages no longer show what they did."""
        first = self.context.threads([target.key]).get(target.key)
        if first and first.state is not State.PENDING:
            self.context.queue(changes, first, Purpose.UPDATE)

    def recheck(self, last: Target, purpose: Purpose, attempts: int) -> None:
        """Have a later round read a last page again. Only a listing that has changed is worth more than one try."""
        attempts = {Purpose.UPDATE: 0, Purpose.RECHECK: attempts}.get(purpose, RECHECKS - 1)
        if attempts < RECHECKS:
            last.purpose, last.attempts, last.retry_round = Purpose.RECHECK, attempts + 1, self.context.round + 1

    def retire(self, changes: Changes, key: str, from_page: int, problem: Problem) -> None:
        """These pages are no longer the thread's, so neither an update nor a reading of the cache may use them."""
        for page in self.context.pages_of("thread", key):
            if page.page >= from_page and page.state is not State.PENDING:
                page.skip(problem)
                page.attempts = 0
                changes.targets.append(page)

    def other_key(self, thread_id: str, target: Target) -> str | None:
        """The key under which the thread was last read, if a change of URL scheme has given it two."""
        with self.context.store.reading() as connection:
            url = post_queries.thread_url(connection, thread_id)
        if url is None or url == target.owner:
            return None
        key = self.context.patterns.key(url, "thread")
        return None if key == target.key.partition("@")[0] else key

    def had_posts(self, target: Target) -> bool:
        if target.kind != "thread":
            return False
        with self.context.store.reading() as connection:
            return bool(post_queries.post_ids_on_page(connection, self.context.thread_id(target), target.page))
