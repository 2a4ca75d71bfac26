"""Driving one host's work, which is written as a single sequence of steps, with results that come when they will."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from typing import Any, TypeVar

from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.store.changes import Changes
from ontoforum.urls.states import Problem

T = TypeVar("T")
Item = dict[str, Any]
Output = Changes | Fetch | Item
# Work that yields a fetch for learning waits for its result. Work that yields None waits for any other result.
Work = Generator[Output | None, Result | None, None]


class Job:
    """Runs a generator of work, and lets it wait for results."""

    def __init__(self) -> None:
        self.arrived: deque[tuple[Fetch, Result]] = deque()
        self.is_done = False
        self._work: Work | None = None
        self._awaited: Fetch | None = None
        self._answer: Result | None = None
        self._is_waiting = False

    def work(self) -> Work:
        raise NotImplementedError

    def wind_up(self, reason: str) -> Work:
        """What is left to do when the crawl is cut short. Nothing more is fetched."""
        raise NotImplementedError

    def complete(self, changes: Changes) -> Changes:
        """The changes, with whatever else has to be stored together with them."""
        return changes

    def receive(self, fetch: Fetch, result: Result) -> None:
        if fetch is self._awaited:
            self._awaited, self._answer = None, result
        else:
            self.arrived.append((fetch, result))
            self._is_waiting = False

    @property
    def can_advance(self) -> bool:
        return not self.is_done and self._awaited is None and not self._is_waiting

    def advance(self) -> Iterator[Output]:
        """Go on as far as the results so far allow. Each set of changes must be committed before the next is taken."""
        self._work = self._work or self.work()
        while self.can_advance:
            answer, self._answer = self._answer, None
            try:
                output = self._work.send(answer)
            except StopIteration:
                self.is_done = True
                return
            if output is None:
                self._is_waiting = not self.arrived
                continue
            if isinstance(output, Fetch) and output.target is None:
                self._awaited = output
            if not isinstance(output, Changes) or self.complete(output):
                yield output

    def cut_short(self, reason: str) -> Iterator[Changes | Item]:
        if self.is_done:
            return
        self.is_done = True
        if self._work:
            self._work.close()
        for output in without_fetches(self.wind_up(reason)):
            if not isinstance(output, Changes) or self.complete(output):
                yield output


def without_fetches(work: Generator[Fetch | T | None, Any, None]) -> Iterator[T]:
    """What the work gives if each of its fetches is dropped."""
    answer = None
    while True:
        try:
            output, answer = work.send(answer), None
        except StopIteration:
            return
        if isinstance(output, Fetch):
            answer = Result(problem=Problem.DROPPED)
        elif output is not None:
            yield output
