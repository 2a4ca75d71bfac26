"""The keyword index. Each database has its own, with the same matches and scores."""

from collections.abc import Sequence
from typing import Protocol

from sqlalchemy import Connection, Subquery

from ontoforum.query.tree import Query
from ontoforum.store.index import sqlite_keywords
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.sql import is_postgres

TITLE_WEIGHT = 2.0


class _Index(Protocol):
    def create(self, connection: Connection) -> None: ...
    def add(self, connection: Connection, entries: Sequence[IndexEntry]) -> None: ...
    def remove(self, connection: Connection, entries: Sequence[IndexEntry]) -> None: ...
    def matches(self, query: Query, title_weight: float) -> Subquery: ...


def create(connection: Connection) -> None:
    _index(connection).create(connection)


def add(connection: Connection, entries: Sequence[IndexEntry]) -> None:
    _index(connection).add(connection, entries)


def remove(connection: Connection, entries: Sequence[IndexEntry]) -> None:
    """Take entries out. They must be exactly as they were added: anything else damages an index that keeps no text."""
    _index(connection).remove(connection, entries)


def matches(connection: Connection, query: Query) -> Subquery:
    """The `number` and `score` of each indexed post that meets the query. The score is BM25: higher is better.

    A query that a post can meet with none of its terms, such as NOT spam, gives every score as 0.
    """
    return _index(connection).matches(query, TITLE_WEIGHT)


def _index(connection: Connection) -> _Index:
    if not is_postgres(connection):
        return sqlite_keywords
    from ontoforum.store.index import postgres_keywords

    return postgres_keywords
