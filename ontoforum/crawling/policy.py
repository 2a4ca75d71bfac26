"""Whether a page is requested: by the scope, the ITF regexes and the rank. The spider middleware asks."""

from __future__ import annotations

from collections import Counter

from ontoforum.crawling.scope import Scope
from ontoforum.focus.modes import Focus
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.urls.states import Problem, Purpose, Trait
from ontoforum.urls.targets import ENTRY, Target

WALLS_IN_A_BOARD = 10  # members-only threads in a row, after which the board's others are not asked for


class Policy:
    """Judges pages by a forum's patterns and a topic's focus. Either may be left out."""

    def __init__(self, patterns: Patterns | None = None, focus: Focus | None = None) -> None:
        self.patterns = patterns
        self.focus = focus or Focus()

    def admit(self, target: Target) -> Problem | None:
        """Let a request leave, or else return why it may not."""
        return self.refusal(target)

    def refusal(self, target: Target) -> Problem | None:
        """What `admit` would answer now."""
        return self._by_scope(target) or self._by_pattern(target) or target.problem or self._by_rank(target)

    def _by_scope(self, target: Target) -> Problem | None:
        return None

    def _by_pattern(self, target: Target) -> Problem | None:
        is_allowed = self.patterns is None or target.kind == "index" or self.patterns.allows(target.owner)
        return None if is_allowed else Problem.NO_PATTERN

    def _by_rank(self, target: Target) -> Problem | None:
        is_exempt = target.is_board or target.fetched_at or Trait.UNRANKED in target.purpose.traits
        return None if is_exempt else self.focus.refusal(target)


class CrawlPolicy(Policy):
    """The policy of a crawl of ontoforum's own, which also has a scope and hears how each request ended."""

    def __init__(self, patterns: Patterns | None, focus: Focus, scope: Scope) -> None:
        super().__init__(patterns, focus)
        self.scope = scope
        self._in_flight: set[Target] = set()
        self._walls: Counter[str | None] = Counter()

    @property
    def is_waiting(self) -> bool:
        """Whether any request that it has admitted is unanswered."""
        return bool(self._in_flight)

    def admit(self, target: Target) -> Problem | None:
        if not (problem := self.refusal(target)):
            self._in_flight.add(target)
        return problem

    def note_answer(self, target: Target) -> None:
        self._in_flight.discard(target)

    def note_reading(self, target: Target, problem: Problem | None) -> None:
        """Take in whether a page could be read."""
        if problem is Problem.LOGIN_WALL:
            self._walls[target.board] += 1
        elif problem is None:
            self._walls.pop(target.board, None)

    def _by_scope(self, target: Target) -> Problem | None:
        scope = self.scope
        if target.is_board:
            is_open = target.key == ENTRY or target.purpose is Purpose.FIND_BOARD or scope.covers(target.key)
            return None if is_open else Problem.OUTSIDE_SCOPE
        if not scope.covers(target.key if target.kind == "index" else target.board):
            return Problem.OUTSIDE_SCOPE
        if scope.is_too_old(target.latest):
            return Problem.TOO_OLD
        return Problem.LOGIN_WALL if target.kind == "thread" and self._walls[target.board] >= WALLS_IN_A_BOARD else None
