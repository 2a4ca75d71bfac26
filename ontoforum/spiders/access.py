"""Settings for signing in and for rendering, which depend on a crawl's options."""

from __future__ import annotations

from collections.abc import Sequence

from scrapy.crawler import Crawler

from ontoforum.crawling.options import Options
from ontoforum.seeds import Seed


def configure(crawler: Crawler, options: Options, seeds: Sequence[Seed]) -> None:
    """Called while the crawler's settings can still be changed. Bad input raises UserError."""
