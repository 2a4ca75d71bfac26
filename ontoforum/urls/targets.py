"""A page that a crawl knows of, and the steps that it can take from one state to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from ontoforum.urls.states import Problem, Purpose, State, Trait

ENTRY = ""  # the entry's key among the boards
SHARED_WITH = " shared with "  # in a count's name, before the key of the first of the boards whose total it is
NEVER_QUEUED = -1  # as a round
LONGEST_WAIT = 64  # rounds


@dataclass(slots=True)
class LinkPath:
    """How a page of a site that is no forum was reached, and what it turned out to be."""

    distance: int = 0  # irrelevant pages in a row before it
    stale: int = 0  # pages in a row before it that showed nothing new
    suspicion: int = 0  # gathered by the pages in a row before it that each opened new branches
    digest: str | None = None
    is_hub: bool = False

    def or_shorter(self, other: LinkPath) -> LinkPath:
        return LinkPath(
            min(self.distance, other.distance), min(self.stale, other.stale), min(self.suspicion, other.suspicion)
        )


@dataclass(slots=True, weakref_slot=True, eq=False)
class Target:
    """One page of a board or a thread. The `urls` table in the store's schema explains the other fields."""

    kind: Literal["index", "thread"]
    key: str
    page: int
    url: str
    first_url: str | None = None
    state: State = State.PENDING
    purpose: Purpose = Purpose.NEW
    problem: Problem | None = None  # while it is pending: what the page that links to it holds against it
    rank: float = 0.0
    title: str | None = None
    board: str | None = None
    breadcrumbs: list[list[str]] | None = None  # above a board: each a label and a URL
    is_pinned: bool = False
    thread_id: str | None = None
    threads: int | None = None
    posts: int | None = None
    latest: str | None = None
    activity: str | None = None
    path: LinkPath = field(default_factory=LinkPath)
    round: int = NEVER_QUEUED
    fetched_at: str | None = None
    counts: dict[str, list[int]] | None = None
    shown: int | None = None
    last_page: int | None = None
    last_number: int | None = None
    messages: list[tuple[str, int | None]] | None = None
    attempts: int = 0
    retry_round: int | None = None
    listed_round: int | None = None

    @property
    def owner(self) -> str:
        """The URL of its board's or thread's first page."""
        return self.first_url or self.url

    @property
    def is_board(self) -> bool:
        """Whether it is a board's first page, which stands for the board."""
        return self.kind == "index" and self.page == 1

    @property
    def is_not_found(self) -> bool:
        return self.state is State.FAILED and self.problem is Problem.NOT_FOUND

    @property
    def rereads(self) -> bool:
        return Trait.REREADS in self.purpose.traits

    def queue(self, in_round: int, purpose: Purpose = Purpose.NEW, objection: Problem | None = None) -> None:
        self.state, self.purpose, self.problem, self.round = State.PENDING, purpose, objection, in_round

    def skip(self, problem: Problem) -> None:
        self.state, self.problem = State.SKIPPED, problem

    def give_up(self, problem: Problem) -> None:
        """It was requested and gave nothing, which is a failure unless the problem is harmless."""
        self.state, self.problem = State.SKIPPED if Trait.HARMLESS in problem.traits else State.FAILED, problem

    def finish(self, fetched_at: str | None) -> None:
        """It was read. A sample is remembered as one, and so is a thread that no listing has."""
        self.state, self.problem, self.fetched_at = State.FETCHED, None, fetched_at
        if self.purpose is not Purpose.REPAIR:
            self.attempts, self.retry_round = 0, None
        if self.purpose not in (Purpose.SAMPLE, Purpose.UNLISTED):
            self.purpose = Purpose.NEW

    def postpone(self, in_round: int) -> None:
        """Count an attempt that has not settled it. The first two cost no wait, and then the waits double."""
        self.attempts += 1
        skipped = 0 if self.attempts < 3 else min(2 ** max(self.attempts - 4, 0), LONGEST_WAIT)
        self.retry_round = in_round + 1 + skipped

    def is_due(self, in_round: int) -> bool:
        return (self.retry_round or 0) <= in_round
