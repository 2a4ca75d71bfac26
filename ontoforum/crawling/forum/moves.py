"""Posts that turn up in another thread, as after a merge or a split. They keep their ids. A cross-post is no move."""

from __future__ import annotations

from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.forum.context import Context
from ontoforum.learning.profile import stable_id
from ontoforum.pages.posts.extract import Post
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.store.content.posts import ThreadPage
from ontoforum.urls.states import Problem, Purpose, State


def find_moved_posts(context: Context, changes: Changes, stored: ThreadPage, posts: list[Post]) -> Steps[bool]:
    """Note which of a page's new posts have left another thread. Returns False if that cannot be told just now."""
    with context.store.reading() as connection:
        copies = post_queries.copies_elsewhere(connection, context.forum_id, stored.thread["id"], stored.posts)
    keys = {row.id: post.key for row, post in zip(stored.posts, posts, strict=True)}
    for post, old in copies:
        key = keys[post.id]
        if (
            post.id in stored.moved
            or old.id in stored.moved.values()
            or (key and stable_id(old.thread_id, key) != (old.alias or old.id))
        ):
            continue
        # Some forums number each thread's posts from 1, so that only a larger number proves it to be the same post.
        is_proved = old.status != "live" or (key is not None and key not in (str(old.position), str(old.position - 1)))
        has_left = True if is_proved else (yield from _has_left(context, old, stored.thread["url"]))
        if has_left is None:
            return False
        if has_left:
            stored.moved[post.id] = old.id
            for source in context.find(thread_id=old.thread_id, page=1, state=State.FETCHED):
                context.queue(changes, source, Purpose.RECOUNT)
    return True


def _has_left(context: Context, old: Row[Any], for_thread: str) -> Steps[bool | None]:
    """Whether the page that showed a post no longer does. None if it gives no healthy answer."""
    pages = context.find(thread_id=old.thread_id, page=old.page)
    if not pages or pages[0].problem is Problem.NOT_FOUND:
        return True
    result = context.fetcher.cached(pages[0].url, since=context.round_started) or (
        yield from context.fetcher.get(pages[0].url)
    )
    if result.page is None or result.problem:
        return True if result.problem is Problem.NOT_FOUND else None
    page, patterns = result.page, context.patterns
    if patterns.role_of(page.url) == "index" or patterns.key(page.url, "thread") == patterns.key(for_thread, "thread"):
        return True
    shown = context.extractor.read(page, context.extractor.locate(page))
    if not shown:
        return True if old.page > 1 else None
    return not any(post.author == old.author and post.text.startswith(old.text) for post in shown)
