"""Slow results, worked out once for each state of the store, and never at the cost of a waiting page."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

_Value = TypeVar("_Value")

MOST_KEPT = 200  # results; each list of posts has a count of its own
# A crawl changes the store all the time. Slow work then rests this many times as long as it took.
REST = 4
SLOW = 3.0  # seconds


@dataclass(slots=True)
class _Task:
    value: Any = None
    error: Exception | None = None
    state: Hashable = None
    started: float = 0.0
    rests_until: float = 0.0
    is_running: bool = False
    done: threading.Event = field(default_factory=threading.Event)


class Background:
    """Works out named results in threads, and serves the latest one meanwhile."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, _Task] = {}
        self._lock = threading.Lock()

    def result(
        self, name: Hashable, state: Hashable, work: Callable[[], _Value], patience: float = 0.0
    ) -> tuple[_Value | None, bool]:
        """The latest result, if there is one, and whether it is that of this state.

        It waits only until the work is `patience` seconds old, so that slow work does not hold up page after page.
        """
        with self._lock:
            task = self._tasks[name] = self._tasks.pop(name, _Task())  # the last to be dropped
            if len(self._tasks) > MOST_KEPT:
                del self._tasks[next(iter(self._tasks))]
            if task.state != state and not task.is_running and time.monotonic() >= task.rests_until:
                task.is_running, task.started, task.done = True, time.monotonic(), threading.Event()
                threading.Thread(target=self._run, args=(task, state, work), daemon=True).start()
        task.done.wait(max(task.started + patience - time.monotonic(), 0))
        with self._lock:
            error, task.error = task.error, None
            if error:
                raise error
            return task.value, task.state == state

    def clear(self) -> None:
        """Drop every result, as when it may name something that has been forgotten."""
        with self._lock:
            self._tasks = {}

    def wait(self) -> None:
        """Block until all work that has begun is done."""
        with self._lock:
            ends = [task.done for task in self._tasks.values()]
        for done in ends:
            done.wait()

    def _run(self, task: _Task, state: Hashable, work: Callable[[], Any]) -> None:
        value, error = task.value, None
        try:
            value = work()
        except Exception as raised:  # the next page to ask shows it, and the one after tries again
            error, state = raised, None
        took = time.monotonic() - task.started
        with self._lock:
            task.value, task.error, task.state, task.is_running = value, error, state, False
            task.rests_until = time.monotonic() + REST * took if took > SLOW and not error else 0.0
            task.done.set()
