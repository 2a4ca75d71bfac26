"""A table in CSV: how many posts hold each concept in each month, beside all of that month's posts."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, BinaryIO

from ontoforum.exports import spreadsheet
from ontoforum.exports.source import ExportSource

COLUMNS = ("month", "concept", "iri", "posts", "topic_posts", "all_posts")


def write(source: ExportSource, output: BinaryIO) -> None:
    for forum in source.selected.tables.totals():
        source.counts.update(posts=forum.posts, undated_posts=forum.undated)
        source.forum_ids.add(forum.forum_id)
    output.writelines(spreadsheet.lines(_rows(source), COLUMNS))


def _rows(source: ExportSource) -> Iterator[dict[str, Any]]:
    """A concept has a row for every month with posts, so that a plot shows where it is absent."""
    tables = source.selected.tables
    all_posts, topic_posts = tables.all_posts_by_month(), tables.topic_posts_by_month()
    months = sorted(all_posts.keys() | topic_posts.keys())
    for (label, iri), rows in groupby(tables.concepts_by_month(), lambda row: (row.label, row.iri)):
        held = {row.month: row.posts for row in rows}
        for month in months:
            source.counts["rows"] += 1
            counts = (it.get(month, 0) for it in (held, topic_posts, all_posts))
            yield dict(zip(COLUMNS, (month, label, iri, *counts), strict=True))
