"""What a forum's template still fails of the checks by more than chance would explain."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ontoforum.learning.checks.samples import Sample, Site
from ontoforum.learning.checks.table import CHECKS, Check
from ontoforum.learning.checks.tally import Finding
from ontoforum.learning.template.choice import read_samples
from ontoforum.learning.template.model import Template

FEWEST = 3  # failures, below which any share may be chance
MOSTLY = 0.5


class Failure(NamedTuple):
    """A check that fails, for about how many posts, and the URL of a page that shows it."""

    check: Check
    posts: int
    example: str


def find_failures(
    site: Site, template: Template | None, posts: int, latest: Collection[Sample] = ()
) -> Iterator[Failure]:
    """The checks that fail on the samples of a forum that holds so many `posts`.

    The `latest` samples are also judged by themselves, so that a new theme shows while most pages are still old.
    """
    for sample in site.samples:  # a number with no label may be that of views, which no template would fit
        counts = {name: span for name, span in sample.row.counts.items() if not name.startswith("column")}
        sample.row = replace(sample.row, counts=counts)
    reading = read_samples(site, template)
    for check in CHECKS:
        tallies = list(check.tally(site, reading))
        whole, recent = Finding.of(tallies), Finding.of([it for it in tallies if it[0] in latest])
        if whole.failed >= min(FEWEST, len(site.samples)) and whole.share > check.limit and whole.example:
            yield Failure(check, round(whole.share * posts) or whole.failed, whole.example.page.url)
        elif recent.failed >= FEWEST and recent.share > max(check.limit, MOSTLY) and recent.example:
            yield Failure(check, recent.failed, recent.example.page.url)
