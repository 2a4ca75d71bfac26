"""What the store knows of a forum's boards and threads, as far as the plan goes by it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ontoforum.reconcile.observations import Observation
from ontoforum.reconcile.threads import Discrepancies

Kind = Literal["index", "thread"]


@dataclass(slots=True, eq=False)
class Thread:
    """A thread that some listing or link has named."""

    key: str
    board: str | None = None
    listed: int | None = None  # its posts, by its row, unless that is rounded
    latest: str | None = None  # by its row
    held: int = 0  # live posts
    pages: int = 1
    read_at: str = ""  # when a page of it was last fetched
    is_read: bool = True  # to its end, with no page waiting, failed or left out
    is_gone: bool = False  # it was read once, and is not found now
    lost_page: int = 0  # a later one that the page before has promised, and that is empty or not found
    is_reread: bool = False
    is_pinned: bool = False
    listed_round: int | None = None  # None if no listing has it
    discrepancies: Discrepancies = field(default_factory=Discrepancies)

    @property
    def shown(self) -> int:
        """How many posts its pages show."""
        found = self.discrepancies
        return self.held - len(found.missing) + found.forgotten + found.removed


@dataclass(slots=True, eq=False)
class Board:
    """A board, with the counts of its row unless they are rounded."""

    key: str
    parent: str | None = None
    threads: int | None = None
    posts: int | None = None
    latest: str | None = None
    pages: int = 1
    read_at: str = ""  # its first page
    is_read: bool = True
    is_gone: bool = False  # it is not found
    lost_page: int = 0  # as of a thread
    is_reread: bool = False
    listed_round: int | None = None  # in which a listing last had a row with its counts or date
    observations: Sequence[Observation] = ()  # of this round

    @property
    def row(self) -> str:
        return f"{self.threads} {self.posts} {self.latest}"


@dataclass(frozen=True, slots=True)
class Inquiry:
    """What has been done about a finding, so that the same one is pursued ever more rarely."""

    kind: Kind
    key: str
    finding: str
    round: int  # in which it was made, or last pursued
    tries: int = 0
    is_change: bool = False  # the forum has changed: it is not just that its count was always off
    page: int = 0  # of a board: the last that the search has reached, while it goes on
    row: str = ""  # of a board that was short when it had been read to its end


@dataclass(slots=True)
class Forum:
    """All that the plan goes by."""

    boards: Sequence[Board]
    threads: Sequence[Thread]
    inquiries: Sequence[Inquiry] = ()
    round: int = 1
    round_started: str = ""
    run_started: str = ""
    has_failures: bool = False  # some page has failed that may yet be had
    is_partly_hidden: bool = False  # a login has shown more than this run can see
