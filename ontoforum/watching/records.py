"""A match as people receive it: the same in a webhook, a listing, the web page and the feed."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, Row

from ontoforum.pseudonyms.posts import Pseudonyms
from ontoforum.query.percolation import query_of
from ontoforum.query.snippets import MarkedText, Snippet
from ontoforum.query.tree import wanted_terms
from ontoforum.store.content.post_records import record_of
from ontoforum.store.watches.watch_filters import rule_in


class Records:
    """Turns the rows of `select_matches` into records."""

    def __init__(self, folder: Path, *, pseudonymize: bool = False, key: str | None = None) -> None:
        """`pseudonymize` hides the names in every match, and not only where its watch or its crawl asked for it."""
        self._folder, self._hides_all, self._key = folder, pseudonymize, key

    def of(self, connection: Connection, row: Row[Any]) -> dict[str, Any]:
        post = record_of(row)
        if self._hides_all or row.pseudonymize:
            self._pseudonyms.learn(connection, row.forum_id)
            post = self._pseudonyms.applied_to(post)
        return {
            "id": hashlib.sha256(f"{row.watch_id} {row.id}".encode()).hexdigest()[:32],
            "watch": row.name,
            "query": row.query,
            "matched_at": row.matched_at,
            "post": post,
        }

    @cached_property
    def _pseudonyms(self) -> Pseudonyms:
        return Pseudonyms.for_news(self._folder, key=self._key)


def snippet_of(row: Row[Any], record: dict[str, Any]) -> Snippet:
    return MarkedText(record["post"]["text"], wanted_terms(query_of(rule_in(row.rule)))).snippet()


def delivery_of(row: Row[Any]) -> str | None:
    return "delivered" if row.delivered_at else "waiting" if row.due_at else None


def shown_webhook(url: str) -> str:
    """A webhook's host alone, since the rest of its address is often its secret."""
    return urlsplit(url).netloc.rpartition("@")[2]
