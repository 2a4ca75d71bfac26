"""Learning the template during a crawl: the pages that wait for it, and those to read again when it changes."""

from __future__ import annotations

from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.forum.context import Context
from ontoforum.learning.links.trees import without_reply_tree
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post, PostParts
from ontoforum.store.changes import Changes
from ontoforum.urls.states import Purpose
from ontoforum.urls.targets import Target

MOST_HELD = 12


class Templates:
    """Holds thread pages back until there is a template, reads them by it, and has them read again by a better one."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.held: list[tuple[Target, Result]] = []
        self._inductions = 0

    def hold(self, target: Target, result: Result, page: Page) -> Steps[bool]:
        """Keep a thread's page as a sample. Returns whether there are enough."""
        context = self.context
        context.extractor.study(page)
        self.held.append((target, result))
        if entry := result.cache_entry("thread"):
            entry.for_learning = True
            yield Changes(context.forum_id, context.run_id, entry)
        return context.extractor.ready or len(self.held) >= MOST_HELD

    def release(self) -> list[tuple[Target, Result]]:
        """Learn from the held pages, however few, and give them up."""
        self.context.extractor.conclude()
        held, self.held = self.held, []
        return held

    def read(self, target: Target, page: Page, parts: list[PostParts]) -> list[Post]:
        """The posts of a thread's page, given what the template has located."""
        is_whole = target.page == 1 and (target.posts or 0) > len(parts) and not page.pager and not target.messages
        expected = min(target.posts or 1, 1000 if is_whole else 2 if target.page == 1 and not target.messages else 1)
        posts = self.context.extractor.read(page, parts, expected=expected)
        if target.messages or target.page > 1 or (target.posts or 1) == 1:  # else a count says that both are posts
            posts = without_reply_tree(posts, target.title)
        return posts

    def review(self, is_idle: bool = False) -> Steps[bool]:
        """Queue the threads that an earlier template may have misread. Returns whether there are any."""
        context = self.context
        if not is_idle or self._inductions == context.extractor.inductions:
            return False
        self._inductions, changes = context.extractor.inductions, context.changes()
        off = [it.holding for it in context.accounts().threads if it.deserves_recount]
        for thread in context.threads([it.key for it in off if it.standing is Standing.READ]).values():
            context.queue(changes, thread, Purpose.REPAIR)
        yield changes
        return bool(changes.targets)
