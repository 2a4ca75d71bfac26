"""The boards and the period that a user is allowed, or wants, to collect."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ontoforum.crawling.options import Options
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.pages.document import letters
from ontoforum.urls.normalize import address
from ontoforum.urls.targets import ENTRY, Target


class Scope:
    """Tells which boards and dates the options take in."""

    def __init__(self, options: Options, patterns: Patterns, boards: Mapping[str, Target]) -> None:
        self.wanted = options.boards or ()
        self.unwanted = options.exclude_boards or ()
        self.since = options.since
        self._patterns = patterns
        self._boards = boards

    @property
    def limits_boards(self) -> bool:
        return bool(self.wanted or self.unwanted)

    def excludes(self, label: str, url: str) -> bool:
        return any(self._is_named(name, label, url) for name in self.unwanted)

    def includes(self, label: str, url: str) -> bool:
        return any(self._is_named(name, label, url) for name in self.wanted)

    def is_excluded(self, key: str | None) -> bool:
        return bool(self.unwanted) and any(self.excludes(*place) for place in self._lineage(key))

    def covers(self, key: str | None) -> bool:
        """Whether the board's threads are wanted. Those of no known board are not, once any board is named."""
        if not self.limits_boards:
            return True
        if key is None or (key == ENTRY and len(self._boards) > 1) or self.is_excluded(key):
            return False
        return not self.wanted or any(self.includes(*place) for place in self._lineage(key))

    def is_too_old(self, latest: str | None) -> bool:
        shared = min(len(latest or ""), len(self.since or ""))
        return bool(latest and self.since and latest[:shared] < self.since[:shared])

    def missing(self, names: tuple[str, ...]) -> list[str]:
        """The names that no board has, so far."""
        places = {place for key in self._boards for place in self._lineage(key)}
        return [name for name in names if not any(self._is_named(name, *place) for place in places)]

    def _lineage(self, key: str | None) -> Iterator[tuple[str, str]]:
        seen = set()
        while key is not None and key not in seen and (board := self._boards.get(key)):
            seen.add(key)
            if key != ENTRY:
                yield board.title or "", board.url
            yield from ((label, url) for label, url in board.breadcrumbs or ())
            key = board.board

    def _is_named(self, name: str, label: str, url: str) -> bool:
        if not name.startswith(("http://", "https://")):
            return letters(name) == letters(label) if letters(name) else name == label
        patterns = self._patterns
        return address(name) == address(url) or (
            patterns.rule_for(name, "index") is not None and patterns.key(name, "index") == patterns.key(url, "index")
        )
