"""Threads that no listing has had: those that a seed, a "last post" link, a sidebar or the sitemap names."""

from __future__ import annotations

from collections import deque

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.targets import Targets
from ontoforum.pages.vocabulary import FORUM
from ontoforum.store.changes import Changes
from ontoforum.store.sql import batches
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import same_site
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

FRUITLESS_SITEMAPS = 4  # files that name no thread; a list of sitemaps is one
FIRST_BATCH = 10


class Unlisted:
    """Queues such threads a batch at a time, for as long as they turn out to be threads."""

    def __init__(self, run: Run, targets: Targets, fetcher: LearningFetcher, model: Model) -> None:
        self._run, self._targets, self._fetcher, self._model = run, targets, fetcher, model
        self.seeded: list[str] = []
        self._batch: list[Target] = []
        self._has_read_sitemaps = False
        self._in_sitemaps: set[str] = set()  # the keys of threads

    def queue(self) -> Changes:
        changes = self._run.changes()
        if self._targets.scope.limits_boards or self._targets.scope.since:
            return changes
        waiting = [*self._seeds(changes), *self._targets.find(state=State.UNLISTED)]
        if waiting:
            replies = self._targets.reply_keys()
            for target in (it for it in waiting if it.key in replies):
                target.skip(Problem.DUPLICATE)
                changes.targets.append(target)
        was_fruitless = len(self._batch) >= FIRST_BATCH and not any(it.fetched_at for it in self._batch)
        if not was_fruitless and (waiting := [it for it in waiting if it.state is State.UNLISTED]):
            waiting.sort(key=lambda it: it.key not in self._in_sitemaps)
            self._batch = waiting[: max(4 * len(self._batch), FIRST_BATCH)]
            for target in self._batch:
                self._targets.queue(changes, target, Purpose.UNLISTED)
        return changes

    def read_sitemaps(self) -> Steps[bool]:
        """Read those that robots.txt names, once for a forum and at each full refresh. True if they had news."""
        patterns = self._run.patterns
        is_due = self._model.learner.table.sitemap is None or self._run.options.refresh == "all"
        is_narrowed = self._targets.scope.limits_boards or self._targets.scope.since
        if self._has_read_sitemaps or not is_due or is_narrowed or not self._fetcher.sitemaps:
            return False
        self._has_read_sitemaps, self._batch = True, []
        waiting, asked, named, unknown = deque(self._fetcher.sitemaps), set[str](), 0, 0
        budget = FRUITLESS_SITEMAPS
        while waiting and budget:
            if (url := waiting.popleft()) in asked or not same_site(url, self._run.profile.entry) or is_action(url):
                continue
            asked.add(url)
            result = yield Fetch(url, is_sitemap=True)
            assert result is not None
            waiting += sorted(result.sitemaps, key=lambda it: not (FORUM.search(it) or "topic" in it or "thread" in it))
            # One regex may match all of a thread's pages. The shortest URL is then its first.
            threads = (it for it in result.locations if self._may_open_thread(it) and not is_action(it))
            found = {patterns.key(it, "thread"): it for it in sorted(threads, key=len, reverse=True)}
            budget -= found.keys() <= self._in_sitemaps
            self._in_sitemaps.update(found)
            for keys in batches(sorted(found)):
                known = self._targets.threads(keys)
                fresh = [
                    Target("thread", key, 1, found[key], state=State.UNLISTED, round=self._run.round)
                    for key in keys
                    if key not in known
                ]
                named, unknown = named + len(keys), unknown + len(fresh)
                yield self._run.changes(*fresh)
        self._model.learner.table.sitemap = {"threads": named, "unlisted": unknown}
        self._model.add_links(changes := self._run.changes())
        yield changes
        return unknown > 0

    def _may_open_thread(self, url: str) -> bool:
        patterns = self._run.patterns
        has_id = patterns.role_of(url) == "thread" and patterns.id_in(url, "thread") is not None
        return has_id or patterns.is_first_page(url, "thread")

    def _seeds(self, changes: Changes) -> list[Target]:
        patterns = self._run.patterns
        seeded, self.seeded = self.seeded, []
        found = {patterns.key(url, "thread"): url for url in reversed(seeded) if patterns.is_first_page(url, "thread")}
        known = self._targets.threads(list(found))
        for target in known.values():
            if target.problem in (Problem.UNLIKELY, Problem.BELOW_AVERAGE):
                self._targets.queue(changes, target, Purpose.RELEVANT)
        return [Target("thread", key, 1, url, state=State.UNLISTED) for key, url in found.items() if key not in known]
