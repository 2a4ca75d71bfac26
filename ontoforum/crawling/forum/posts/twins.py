"""Asking a thread whether it still shows a post that has turned up in another. That tells a move from a cross-post."""

from __future__ import annotations

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.health import is_about
from ontoforum.crawling.forum.posts.rows import post_rows
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.conventions import Conventions
from ontoforum.learning.extractor import Extractor
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.reconcile.identity import Basis, Held, Match
from ontoforum.reconcile.plan import PATIENCE
from ontoforum.store.content.posts import ThreadPage
from ontoforum.store.sql import timestamp
from ontoforum.store.updates import identities
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import Target


class Twins:
    """Completes the matching of one page, where the store alone cannot."""

    def __init__(
        self,
        run: Run,
        targets: Targets,
        fetcher: LearningFetcher,
        extractor: Extractor,
        conventions: Conventions,
        target: Target,
        page: Page,
    ) -> None:
        self._run, self._targets, self._fetcher, self._extractor = run, targets, fetcher, extractor
        self.conventions, self.target, self.page = conventions, target, page
        self._shown: dict[tuple[str, int], set[str] | None] = {}  # by thread and page; None for no healthy answer

    def settle(self, stored: ThreadPage) -> Steps[Problem | None]:
        """Returns a problem if the page is not to be stored."""
        with self._run.store.reading() as connection:
            matches = identities.match(connection, stored).matches
        if self.target.page == 1 and (yield from self._is_another_address(matches)):
            return Problem.NOT_FOUND if self.target.fetched_at else Problem.DUPLICATE
        for match in matches:
            old = match.held if match.basis is Basis.TWIN else None
            is_in_doubt = old is not None and not self._is_cross_post(match is matches[0], old)
            if old and is_in_doubt and (yield from self._ask(old)) is None and self.target.attempts <= PATIENCE:
                return Problem.ERROR_PAGE
        for place, match in enumerate(matches):
            shown = self._shown.get((match.held.thread_id, match.held.page)) if match.held else None
            if match.is_new and match.held and shown is not None and match.held.id not in shown:
                matches[place] = match.moved()
        return None

    def _is_another_address(self, matches: list[Match]) -> Steps[bool]:
        """Whether the page is one of another thread, as that of a merged thread's old address may be."""
        top, target = matches[0].held, self.target
        if not top or matches[0].basis is not Basis.MOVED or top.status != "live" or self._has_own_title(top):
            return False
        is_held_there = all(it.held and it.held.thread_id == top.thread_id for it in matches)
        if target.listed_round is None and is_held_there and top.fetched_at >= timestamp(self._fetcher.started):
            return True
        return {it.id for it in matches if it.held} <= ((yield from self._ask(top)) or set())

    def _is_cross_post(self, is_on_top: bool, old: Held) -> bool:
        """Two threads that this run has found listed with one title and one opening post."""
        is_fresh = old.fetched_at >= timestamp(self._fetcher.started)
        return is_fresh and is_on_top and self.target.page == old.position == 1 and not self._has_own_title(old)

    def _has_own_title(self, old: Held, page: Page | None = None) -> bool:
        """Whether the page bears its own thread's title, and that is not the other thread's."""
        titles = [letters(it.title or "") for it in self._targets.find(thread_id=old.thread_id, page=1)]
        return letters(self.target.title or "") not in titles and is_about(page or self.page, self.target.title)

    def _ask(self, old: Held) -> Steps[set[str] | None]:
        """The ids of the posts that are now on the page that had this one."""
        if (old.thread_id, old.page) not in self._shown:
            self._shown[old.thread_id, old.page] = yield from self._fetch(old)
        return self._shown[old.thread_id, old.page]

    def _fetch(self, old: Held) -> Steps[set[str] | None]:
        patterns = self._run.patterns
        sources = self._targets.find(thread_id=old.thread_id, page=old.page)
        if not sources:
            return set()
        self._fetcher.forget(sources[0].url)
        result = yield from self._fetcher.get(sources[0].url)
        if result.page is None or result.problem:
            return set() if result.problem is Problem.NOT_FOUND else None
        page = result.page
        leads_here = patterns.key(page.url, "thread") == patterns.key(self.target.owner, "thread")
        if leads_here or patterns.role_of(page.url) == "index" or self._has_own_title(old, page):
            return set()
        if not (posts := self._extractor.read(page, self._extractor.locate(page))):
            return set() if old.page > 1 else None
        thread = {"id": old.thread_id, "forum_id": self._run.forum_id}
        now = ThreadPage(thread, old.page, post_rows(old.thread_id, posts, self.conventions), timestamp())
        with self._run.store.reading() as connection:
            return {it.held.id for it in identities.match(connection, now).matches if it.held}
