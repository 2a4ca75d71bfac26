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
from ontoforum.store.content.posts import TELLING_TEXT, ThreadPage
from ontoforum.store.sql import timestamp
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

MOST_READINGS = 3  # of one thread in a run; a stale page and a fresh one could pass a post to and fro for ever


def find_moved_posts(
    context: Context, changes: Changes, target: Target, stored: ThreadPage, posts: list[Post]
) -> Steps[Problem | None]:
    """Note which of a page's new posts have left another thread. Returns a problem if the page is not to be stored."""
    with context.store.reading() as connection:
        copies = post_queries.copies_elsewhere(connection, context.forum_id, stored.thread["id"], stored.posts)
    keys = {row.id: post.key for row, post in zip(stored.posts, posts, strict=True)}
    sources = set()
    for post, old in copies:
        key, is_alike = keys[post.id], (post.author, post.text) == (old.author, old.text)
        # Some forums number each thread's posts from 1, so that only a larger number proves it to be the same post.
        is_numbered = key is not None and not (key.isdecimal() and int(key[:9]) <= 2 * old.position + 10)
        is_akin = post.author == old.author or (post.text == old.text and (is_numbered or len(old.text) > TELLING_TEXT))
        if (
            post.id in stored.moved
            or old.id in stored.moved.values()
            or (key and stable_id(old.thread_id, key) != (old.alias or old.id))
            or not (
                is_alike or (is_akin and (is_numbered or (key is None and len(post.date or "") > post_queries.DAY)))
            )
        ):
            continue
        if is_numbered and post is stored.posts[0] and _is_alias(context, target, old):
            return Problem.NOT_FOUND if target.fetched_at else Problem.DUPLICATE
        has_left = is_numbered or old.status != "live" or (yield from _has_left(context, old, stored.thread["url"]))
        if has_left is None:
            return Problem.ERROR_PAGE
        if has_left:
            stored.moved[post.id] = old.id
            sources.add(old.thread_id)
    for thread_id in sorted(sources):
        for source in context.find(thread_id=thread_id, page=1, state=State.FETCHED):
            context.sources_read[thread_id] += 1
            if context.sources_read[thread_id] <= MOST_READINGS:
                context.queue(changes, source, Purpose.RECOUNT)
    return None


def _is_alias(context: Context, target: Target, old: Row[Any]) -> bool:
    """Whether another thread has just shown this post. A merged thread's address may show the other's pages."""
    if old.status != "live" or old.fetched_at < timestamp(context.fetcher.started) or target.page > 1:
        return False
    is_listed = any(it.listed_round == context.round for it in context.find(thread_id=old.thread_id, page=1))
    return bool(old.position == 1) and (target.listed_round != context.round or is_listed)


def _has_left(context: Context, old: Row[Any], for_thread: str) -> Steps[bool | None]:
    """Whether the page that showed a post no longer does. None if it gives no healthy answer."""
    pages = context.find(thread_id=old.thread_id, page=old.page)
    if not pages or pages[0].problem is Problem.NOT_FOUND:
        return True
    result = context.fetcher.cached(pages[0].url, since=context.fetcher.started) or (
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
    return not any(_may_be(post, old) for post in shown)


def _may_be(post: Post, old: Row[Any]) -> bool:
    """Whether it is the stored post, perhaps edited or under a new name."""
    if post.text.startswith(old.text):
        return bool(post.author == old.author or len(old.text) > TELLING_TEXT)
    return post.is_timed and (post.author, post.date) == (old.author, old.date)
