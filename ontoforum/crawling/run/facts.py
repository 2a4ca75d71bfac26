"""The facts of one run over one forum, which every part of its crawl is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from ontoforum.coverage.accounts import Accounts
from ontoforum.crawling.options import Options
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile, stable_id
from ontoforum.store.changes import Changes
from ontoforum.store.database import Store
from ontoforum.store.reports.coverage import accounts_of
from ontoforum.store.updates import threads as thread_store
from ontoforum.topics.matches import Matches
from ontoforum.urls.states import State
from ontoforum.urls.targets import Target

if TYPE_CHECKING:
    from ontoforum.topics.topic import Topic


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """What a run goes by, and its counters. It gives no way to fetch, to queue or to learn."""

    id: int
    store: Store
    forum_id: str
    round: int  # one reading of the forum, in as many runs as that takes
    round_started: datetime
    options: Options
    topic: Topic | None
    has_login: bool
    board_interval: timedelta  # within which a board that shows no change is not read
    profile: Profile  # as far as the `Model` has learned it
    counts: Mapping[str, int]
    count_by: Callable[[str, int], None]
    note: Callable[[str], None]  # a remark for the user

    @property
    def patterns(self) -> Patterns:
        return self.profile.patterns

    @property
    def thread_pages_read(self) -> int:
        return self.counts.get("pages/thread", 0)

    @property
    def pages_read(self) -> int:
        return self.thread_pages_read + self.counts.get("pages/index", 0) + self.counts.get("pages/site", 0)

    def count(self, name: str, times: int = 1) -> None:
        if times:
            self.count_by(name, times)

    def uncount_failure(self, target: Target) -> None:
        """Take a page out of this round's failures, if it is among them."""
        if target.state is State.FAILED and target.round == self.round:
            self.count(f"failed/{target.problem}", -1)

    def match(self, text: str | None) -> Matches:
        return self.topic.matcher(self.profile.language).match(text) if self.topic and text else Matches()

    def thread_id(self, target: Target) -> str:
        return target.thread_id or stable_id(self.forum_id, target.key)

    def changes(self, *targets: Target) -> Changes:
        return Changes(self.forum_id, self.id, targets=list(targets))

    def settling(self) -> Changes:
        """The changes that settle the threads whose readings have broken off."""
        with self.store.reading() as connection:
            due = thread_store.due(connection, self.forum_id)
        return Changes(self.forum_id, self.id, deleted={thread_id: [] for thread_id in due})

    def accounts(self) -> Accounts:
        with self.store.reading() as connection:
            return accounts_of(connection, self.forum_id)
