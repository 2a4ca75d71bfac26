"""Scrapy builds a record for each response and each item, even when its level keeps it out of the log."""

from __future__ import annotations

from typing import Any

from scrapy.logformatter import LogFormatter


class WithoutDebugLines(LogFormatter):
    def crawled(self, *_: Any, **__: Any) -> Any:
        return None

    def scraped(self, *_: Any, **__: Any) -> Any:
        return None
