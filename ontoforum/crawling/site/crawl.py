"""The crawl of a site that is no forum. Each page is stored as a thread of one post."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.options import Options
from ontoforum.crawling.run import backlog
from ontoforum.crawling.run.crawl import Crawl, Start
from ontoforum.crawling.run.ranking import complete_sample
from ontoforum.crawling.scope import Scope
from ontoforum.crawling.setup import Setup, focus_for
from ontoforum.crawling.site.frontier import SiteFrontier, SitePolicy
from ontoforum.crawling.site.traps import FARM, digest_of
from ontoforum.focus.site import SiteFocus, Verdict, is_stuffed, section_of
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import stable_id
from ontoforum.pages.article import Anchor, SitePage
from ontoforum.pages.error_pages import TERSE_PAGE, find_obstacle
from ontoforum.pages.page import Page
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.store.content.posts import PostRow, ThreadPage
from ontoforum.store.sql import timestamp
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import address, host_of
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import LinkPath, Target

LEAST_PROSE = 200  # characters
SHELL_TEXT = 30  # characters, as in "Loading, please wait"
HUB_LINKS = 3
DIVE = 0.02  # among equal links the deeper goes first, which soon shows whether a branch has a bottom
RECONSIDERED = (Problem.TOO_FAR, Problem.UNLIKELY, Problem.BELOW_AVERAGE)


def page_problem(page: Page, shown: SitePage) -> Problem | None:
    """An article may well be about captchas or missing pages, so only a terse page is taken at its word."""
    obstacle = find_obstacle(page.document) if len(shown.text) < TERSE_PAGE else None
    return None if obstacle is Problem.NEEDS_SCRIPT and len(shown.text) > SHELL_TEXT else obstacle


class SiteCrawl(Crawl):
    """Crawls a site in rounds, as a forum is. The entry is the first seed, and every page a thread."""

    def __init__(self, start: Start, setup: Setup) -> None:
        super().__init__(start, setup)
        self._closing_steps = [
            partial(complete_sample, self.run, self.targets, setup.sample_share),
            partial(backlog.queue_stale, self.run, self.targets),
        ]
        frontier, policy, focus = self.targets.frontier, self.targets.policy, self.targets.focus
        assert isinstance(frontier, SiteFrontier)
        assert isinstance(policy, SitePolicy)
        assert isinstance(focus, SiteFocus)
        self._frontier, self._focus, self._traps, self._aliases = frontier, focus, policy.traps, policy.aliases
        self._aliases.add(address(self.run.profile.entry))
        self._mentions: Counter[str] = Counter()

    @classmethod
    def new_frontier(
        cls, setup: Setup, options: Options, patterns: Patterns, boards: dict[str, Target]
    ) -> SiteFrontier:
        focus = SiteFocus(focus_for(options, setup.threshold))
        return SiteFrontier(SitePolicy(focus, Scope(options, patterns, boards)))

    def begin(self, has_new_options: bool, seeded: Sequence[str]) -> Changes:
        known = self._frontier.known
        with self.run.store.reading() as connection:
            known |= {target.key: target for target in urls.find(connection, self.run.forum_id)}
        for target in known.values():
            self._traps.recall(target)
        changes = super().begin(has_new_options, ())
        for target in list(known.values()):
            path = target.path
            if target.state is State.FETCHED and path.is_hub and target.round < self.run.round != self.forum.round:
                self.targets.queue(changes, target, Purpose.UPDATE)
            elif (
                has_new_options
                and path.distance > 1
                and (target.state is State.PENDING or target.problem is Problem.TOO_FAR)
            ):
                path.distance = 1  # it was measured for another topic
                self.targets.queue(changes, target)
        for url in seeded:
            name = address(url)
            if name not in self._aliases and (
                name not in known or known[name].problem in (*RECONSIDERED, Problem.LINK_FARM)
            ):
                self.targets.queue(changes, Target("thread", name, 1, url, rank=1.0, board=section_of(url) or None))
        return changes

    def read(self, target: Target, result: Result) -> Steps[None]:
        if result.is_unchanged:
            result = self._from_cache(target, result)
        if result.page is None:
            yield self.failures.fail(target, result.problem or Problem.NOT_A_PAGE)
            yield from self.failures.check_refusals()
            return
        page = SitePage(result.page)
        is_away = host_of(page.url) != self.run.patterns.host
        if problem := Problem.OFF_SITE if is_away else page_problem(result.page, page):
            yield self.failures.fail(target, problem)
            return
        self.failures.note_success(target)
        yield from self._read_page(target, result, page)

    def on_idle(self) -> Steps[bool]:
        """A site gives no counts to check against. Its pages are gone when the server says so."""
        if self.stopped:
            return False
        if self.verdicts and (changes := self.verdicts.reconsider()).targets:
            yield changes
            return True
        while self._closing_steps:
            yield self._closing_steps.pop(0)()
            if self.targets.frontier:
                return True
        gone = [
            it
            for it in self.targets.find(state=State.FAILED, reason=Problem.NOT_FOUND, round=self.run.round)
            if it.thread_id
        ]
        for page in gone:
            page.skip(Problem.NOT_FOUND)
        deleted = {name: [stable_id(name, "page")] for name in map(self.run.thread_id, gone)}
        yield Changes(self.run.forum_id, self.run.id, deleted=deleted, targets=gone)
        return False

    def _read_page(self, target: Target, result: Result, page: SitePage) -> Steps[None]:
        path = target.path
        changes = self.run.changes(target)
        if address(page.url) != target.key:
            self._aliases.add(address(page.url))
        path.digest = digest_of(page)
        is_copy = self._traps.is_copy(target, path.digest) and not target.fetched_at
        thread_id = self.run.thread_id(target)
        verdict = self._focus.read(target, page, path.distance, self.run.match)
        path.is_hub |= self._follow(changes, target, path, page, verdict) >= HUB_LINKS
        if is_copy:
            target.skip(Problem.DUPLICATE)
            self.run.count(f"dropped/{Problem.DUPLICATE}")
            yield changes
            return
        is_relevant = self._store(changes, target, result, page, verdict)
        self.run.count("pages/site")
        yield changes
        self.delivery.after_storing(thread_id, [], is_relevant)

    def _store(self, changes: Changes, target: Target, result: Result, page: SitePage, verdict: Verdict) -> bool:
        """Returns whether the page is known to be relevant."""
        assert result.download is not None
        thread_id = target.thread_id = self.run.thread_id(target)
        section = section_of(page.url) or None
        relevant = self._focus.is_sure(verdict.score)
        thread = {"id": thread_id, "forum_id": self.run.forum_id, "url": page.url, "title": page.title}
        thread_row: dict[str, Any] = thread | {"board": section, "board_key": section}
        thread_row |= {"score": verdict.score, "rank": verdict.rank} | ({"relevant": True} if relevant else {})
        name, concepts = stable_id(thread_id, "page"), verdict.text.concepts()
        post = PostRow(name, name, None, page.url, None, None, None, page.text, page.html, [], concepts, key=name)
        fetched_at = timestamp(result.download.fetched_at)
        changes.thread = ThreadPage(thread_row, 1, [post], fetched_at, result.download.members_only)
        changes.page = result.cache_entry("other", verdict.rank, thread_id)
        target.finish(fetched_at)
        return relevant

    def _follow(self, changes: Changes, source: Target, path: LinkPath, page: SitePage, verdict: Verdict) -> int:
        """Queue the page's links. Returns how many pages it lists, if it is a list, or else was the first to name."""
        frontier = self._frontier
        anchors = {name: anchor for name, anchor in page.anchors.items() if self._is_page(name, anchor)}
        listed = [name for name, anchor in anchors.items() if not anchor.in_menu and not anchor.is_flip]
        branches = sum(name not in frontier.known for name in listed)
        rejoins = any(name in frontier.waiting and self._mentions[name] == 1 for name in listed)
        self._mentions.update(page.anchors.keys())
        is_hollow = len(page.text) < LEAST_PROSE or is_stuffed(verdict.text)
        is_seed = not path.distance and source.title is None
        suspicion = 0 if is_seed else self._traps.suspicion_below(page.url, path, branches, rejoins, is_hollow)
        stale = 0 if self._traps.has_news(page) else path.stale + 1
        for name, anchor in anchors.items():
            old = frontier.known.get(name)
            if old and (old.fetched_at or not (name in frontier.waiting or old.problem in RECONSIDERED)):
                continue
            target = self._focus.target_of(verdict, anchor, self.run.match)
            onward = LinkPath(target.path.distance, stale, 0 if anchor.in_menu or anchor.is_flip else suspicion)
            rank = target.rank + DIVE * min(onward.suspicion / FARM, 1)
            objection = None if is_seed else verdict.objection
            if old:
                before = old.path
                is_better = target.rank > old.rank or onward.distance < before.distance or stale < before.stale
                if objection or not (is_better or old.problem is Problem.BELOW_AVERAGE):
                    continue
                rank = max(rank, old.rank)
                onward = onward.or_shorter(before)
            target.rank, target.path = rank, onward
            if not (old and old.state is State.SKIPPED and self.targets.policy.refusal(target)):
                frontier.known[name] = target
                self.targets.queue(changes, target, objection=objection)
        return len(listed) if is_hollow and not stale else branches * (not stale)

    def _is_page(self, name: str, anchor: Anchor) -> bool:
        """Whether a link leads to another page of the site. Those that do not are counted once."""
        if host_of(anchor.url) != self.run.patterns.host:
            reason = "off_site"
        elif anchor.is_file or is_action(anchor.url):
            reason = "file" if anchor.is_file else "action"
        else:
            return name not in self._aliases
        self.run.count(f"dropped/{reason}", int(name not in self._mentions))
        return False
