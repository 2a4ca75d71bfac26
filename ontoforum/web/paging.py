"""Long lists, a page at a time."""

from __future__ import annotations

from dataclasses import dataclass

from flask import request

LAST_PAGE = 10**9


@dataclass(frozen=True, slots=True)
class Paging:
    """Which page of a list is shown, and how long a page is."""

    number: int
    size: int

    @classmethod
    def asked(cls, size: int) -> Paging:
        return cls(min(max(request.args.get("page", 1, type=int), 1), LAST_PAGE), size)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def last(self, total: int) -> int:
        return max(-(-total // self.size), 1)

    def nearby(self, total: int) -> list[int | None]:
        """The numbers to offer, with None for each gap."""
        last = self.last(total)
        shown: list[int | None] = []
        for number in sorted({1, last, *range(max(self.number - 2, 1), min(self.number + 2, last) + 1)}):
            shown += [number] if number == 1 or number - 1 in shown else [None, number]
        return shown
