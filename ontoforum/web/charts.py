"""Where a chart's marks go, in percent, so that the SVG stretches and its text does not."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

MOST_MONTHS = 72  # beyond which a bar is a year
MOST_TICKS = 4


class Bar(NamedTuple):
    """One bar of a chart, with its tooltip."""

    left: float
    width: float
    height: float
    title: str
    period: str | None = None


@dataclass(frozen=True, slots=True)
class Chart:
    """The bars, axis labels and optional line that a template draws."""

    bars: list[Bar]
    top: str
    middle: str
    ticks: list[tuple[float, str]]
    line: str = ""  # the points of a polyline


def periods_of(months: Mapping[str, int]) -> list[str]:
    """Every month from the first to the last, or every year if those are many or some dates have no month."""
    dated = sorted(month for month in months if month[:4].isdecimal())
    if not dated:
        return []
    years = range(int(dated[0][:4]), int(dated[-1][:4]) + 1)
    every = [f"{year:04}-{month:02}" for year in years for month in range(1, 13)]
    every = [month for month in every if dated[0] <= month <= dated[-1]]
    return every if len(every) <= MOST_MONTHS and set(dated) <= set(every) else [f"{year:04}" for year in years]


def over_time(months: Mapping[str, int], periods: Sequence[str]) -> Chart:
    counts: Counter[str] = Counter()
    for month, count in months.items():
        counts[month[: len(periods[0])]] += count
    top, width = _round_up(max(counts[period] for period in periods)), 100 / len(periods)
    bars = [
        Bar(place * width, width, 100 * counts[period] / top, f"{period}: {counts[period]:,}", period)
        for place, period in enumerate(periods)
        if counts[period]
    ]
    stride = math.ceil(len(periods) / MOST_TICKS)
    ticks = [((place + 0.5) * width, periods[place]) for place in range(stride // 2, len(periods), stride)]
    return Chart(bars, f"{top:,}", f"{top // 2:,}", ticks)


def harvest_rate(steps: Sequence[tuple[int, int]]) -> Chart:
    """Bars for each stretch of the crawl, and a line for the crawl so far."""
    ends = list(accumulate(fetched for fetched, _ in steps))
    total = ends[-1]
    bars = [
        Bar(
            100 * (end - fetched) / total,
            100 * fetched / total,
            100 * wanted / fetched,
            f"Pages {end - fetched + 1:,} to {end:,}: {wanted:,} of {fetched:,}",
        )
        for end, (fetched, wanted) in zip(ends, steps, strict=True)
    ]
    so_far = zip(bars, ends, accumulate(wanted for _, wanted in steps), strict=True)
    line = " ".join(f"{bar.left + bar.width / 2:.2f},{100 - 100 * wanted / end:.2f}" for bar, end, wanted in so_far)
    marks = range(0, total, _round_up(math.ceil(total / (MOST_TICKS + 1))))[1:]
    return Chart(bars, "100%", "50%", [(100 * mark / total, f"{mark:,}") for mark in marks], line)


def _round_up(value: int) -> int:
    """To an even number with one leading digit."""
    unit: int = 10 ** (len(str(value)) - 1)
    rounded = max(math.ceil(value / unit) * unit, 2)
    return rounded + rounded % 2
