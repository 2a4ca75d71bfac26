"""The pending pages, best first. A board's promise changes as it is crawled, so each board has a queue of its own."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import count

from ontoforum.urls.states import Trait
from ontoforum.urls.targets import Target


class Frontier:
    """A priority queue of targets, whose priorities may change while they wait."""

    def __init__(self, priority: Callable[[Target], float], standing: Callable[[Target], float]) -> None:
        """`standing` orders each queue, and `priority` chooses among their heads."""
        self._priority, self._standing = priority, standing
        self._queues: dict[tuple[bool, str, str | None, bool], list[tuple[float, int, Target]]] = {}
        self._arrivals = count()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, target: Target) -> None:
        board = target.key if target.kind == "index" else target.board
        queue = self._queues.setdefault(
            (Trait.BACKLOG in target.purpose.traits, target.kind, board, target.page > 1), []
        )
        heapq.heappush(queue, (-self._standing(target), next(self._arrivals), target))
        self._size += 1

    def reorder(self) -> None:
        """Take note that standings have changed."""
        for queue in self._queues.values():
            queue[:] = [(-self._standing(target), arrival, target) for _, arrival, target in queue]
            heapq.heapify(queue)

    def pop(self) -> Target | None:
        """Pages that are only read again wait until all that is new has been fetched."""
        if not self._queues:
            return None
        name = max(self._queues, key=lambda name: (not name[0], self._priority(self._queues[name][0][2])))
        target = heapq.heappop(self._queues[name])[2]
        if not self._queues[name]:
            del self._queues[name]
        self._size -= 1
        return target
