"""An edge list in CSV: who answers, quotes or mentions whom."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, BinaryIO

from ontoforum.exports import spreadsheet
from ontoforum.exports.source import ExportSource

COLUMNS = ("source", "target", "kind", "date", "post_id", "target_post_id", "thread_id", "forum_id")


def write(source: ExportSource, output: BinaryIO) -> None:
    output.writelines(spreadsheet.lines(_edges(source), COLUMNS))


def _edges(source: ExportSource) -> Iterator[dict[str, Any]]:
    tables = source.selected.tables
    opening_post = lru_cache(1)(tables.opening_post)
    for post in tables.answers():
        source.counts["posts"] += 1
        source.forum_ids.add(post.forum_id)
        targets = [("reply", post.parent_author, post.reply_to)]
        if not post.reply_to and post.position > 1 and (opening := opening_post(post.thread_id)):
            targets = [("thread", opening.author, opening.id)]
        targets += [("quote", quote["author"], None) for quote in post.quotes if not quote.get("depth")]
        targets += [("mention", name, None) for name in post.mentions]
        for kind, name, target_id in dict.fromkeys(targets):
            if post.author and name:
                names = [
                    source.pseudonyms.of(post.forum_id, it) if source.pseudonyms else it for it in (post.author, name)
                ]
                source.counts["rows"] += 1
                yield dict(
                    zip(
                        COLUMNS,
                        (*names, kind, post.date, post.id, target_id, post.thread_id, post.forum_id),
                        strict=True,
                    )
                )
