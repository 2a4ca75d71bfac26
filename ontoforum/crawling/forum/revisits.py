"""What follows when a thread that is read again no longer has the pages that it had."""

from __future__ import annotations

from ontoforum.crawling.forum.context import Context
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries, posts, urls
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target


class Revisits:
    """Keeps a stored thread right when its pages have shifted or gone."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def note_missing(self, changes: Changes, target: Target) -> None:
        """Act on a thread's page that has just been given up on."""
        context = self.context
        if target.problem not in (Problem.NOT_FOUND, Problem.NOTHING_NEW, Problem.NO_POSTS):
            return
        thread_id = context.thread_id(target)
        if target.page > 1 and target.fetched_at:
            self.read_again(changes, target)
        elif target.page > 1 and target.problem is Problem.NOTHING_NEW and target.rereads:
            self.retire(changes, target.key, target.page + 1, Problem.NOTHING_NEW)
            # Ahead of the page's own changes, which is safe: after a crash it is fetched again.
            with context.store.writing() as connection:
                posts.end_reading(connection, thread_id, context.run_id, changes.written)
        elif target.fetched_at and target.problem is Problem.NOT_FOUND:
            if self.other_key(thread_id, target):
                target.skip(Problem.DUPLICATE)
            else:
                changes.vanished = thread_id
            self.retire(changes, target.key, 2, Problem.NOT_FOUND)

    def read_again(self, changes: Changes, target: Target) -> None:
        """Read a thread from its first page, since its later pages no longer show what they did."""
        context = self.context
        with context.store.reading() as connection:
            first = urls.first_pages(connection, context.forum_id, "thread", [target.key]).get(target.key)
        if first and first.state is not State.PENDING:
            context.queue(changes, first, Purpose.UPDATE)

    def retire(self, changes: Changes, key: str, from_page: int, problem: Problem) -> None:
        """These pages are no longer the thread's, so neither an update nor a reading of the cache may use them."""
        with self.context.store.reading() as connection:
            pages = urls.all_pages(connection, self.context.forum_id, "thread", key)
        for page in pages:
            if page.page >= from_page and page.state is not State.PENDING:
                page.skip(problem)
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
        if target.kind != "thread" or not target.rereads:
            return False
        with self.context.store.reading() as connection:
            return bool(post_queries.post_ids_on_page(connection, self.context.thread_id(target), target.page))
