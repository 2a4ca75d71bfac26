"""The form of a check's answer: for each sample, how many things fail it and how many it could judge."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ontoforum.learning.checks.samples import Reading, Sample, Site
from ontoforum.pages.posts.extract import PostParts

Tallies = Iterator[tuple[Sample, int, int]]


class Finding(NamedTuple):
    """How many things failed a check, of how many, and the sample where most did."""

    failed: int
    judged: int
    example: Sample | None

    @classmethod
    def of(cls, tallies: Sequence[tuple[Sample, int, int]]) -> Finding:
        worst = max(tallies, key=lambda it: it[1])[0] if tallies else None
        return cls(sum(it[1] for it in tallies), sum(it[2] for it in tallies), worst)

    @property
    def share(self) -> float:
        return self.failed / self.judged if self.judged else 0.0


def pages(site: Site, reading: Reading) -> Iterator[tuple[Sample, Sequence[PostParts]]]:
    return zip(site.samples, reading, strict=True)


def each_post(site: Site, reading: Reading, fails: Callable[[Sample, PostParts], object]) -> Tallies:
    for sample, parts in pages(site, reading):
        yield sample, sum(bool(fails(sample, part)) for part in parts), len(parts)
