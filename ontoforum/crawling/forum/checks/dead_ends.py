"""Further pages that were missing or empty. That ends a board or thread, but may also have been a bad day."""

from __future__ import annotations

from ontoforum.coverage.accounts import NEARLY_FULL, Account
from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.links.page_flipping import PageFlipper
from ontoforum.store.changes import Changes
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import Target

RETRIES = 2


class DeadEnds:
    """Asks for such pages again in later rounds, and takes back what their absence has taught."""

    def __init__(self, run: Run, targets: Targets, flipper: PageFlipper) -> None:
        self._run, self._targets, self._flipper = run, targets, flipper
        self._retried: list[Target] = []

    def accept_empty(self) -> Changes:
        """An empty page that a pager promised is the end after all, if the page before it has proved not to be full."""
        changes = self._run.changes()
        empty = [
            it for it in self._targets.find(kind="index", state=State.FAILED, reason=Problem.NO_POSTS) if it.page > 1
        ]
        boards = {it.holding.key: it.holding for it in self._accounts("index")} if empty else {}
        sizes = [it.page_size for it in boards.values() if it.page_size and it.pages > 2]
        for page in empty:
            if not page.fetched_at and 0 < (boards[page.key].shown or 0) < NEARLY_FULL * min(sizes, default=0):
                self._run.uncount_failure(page)
                page.skip(Problem.NOTHING_NEW)
                changes.targets.append(page)
        return changes

    def retry(self) -> Changes:
        """A short page that offers a further one shows that the pager always does, so that nothing is retried."""
        changes = self._run.changes()
        missing = [it for it in self._targets.find(state=State.SKIPPED, reason=Problem.NOTHING_NEW) if it.attempts]
        for kind in sorted({it.kind for it in missing if it.attempts <= RETRIES and it.round < self._run.round}):
            holdings = {it.holding.key: it.holding for it in self._accounts(kind) if it.holding.shown}
            longest = max((max(it.shown or 0, it.page_size or 0) for it in holdings.values()), default=0)
            ends = [it for it in missing if it.kind == kind and it.key in holdings]
            ends = [it for it in ends if holdings[it.key].pages == it.page - 1]
            if all(2 * (holdings[it.key].shown or 0) > longest for it in ends):
                self._retried += [it for it in ends if it.attempts <= RETRIES and it.round < self._run.round]
        for target in self._retried:
            self._targets.queue(changes, target, Purpose.RECHECK)
        return changes

    def follow_up(self) -> Changes:
        """Where a page has come after all, its like may have been given up on elsewhere. The cache shows where."""
        changes = self._run.changes()
        for kind in sorted({it.kind for it in self._retried if it.fetched_at}):
            self._flipper.reconsider(kind)
            for holding in (it.holding for it in self._accounts(kind) if it.is_full):
                if holding.standing is Standing.READ and holding.held:
                    for last in self._targets.find(kind=kind, key=holding.key, page=holding.pages):
                        self._targets.queue(changes, last, Purpose.REPAIR)
        return changes

    def _accounts(self, kind: str) -> list[Account]:
        accounts = self._run.accounts()
        return accounts.boards if kind == "index" else accounts.threads
