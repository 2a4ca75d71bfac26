"""SQL that the dialects spell differently, and values that all tables share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import TypeVar

from sqlalchemy import Connection, Insert, Table
from sqlalchemy.dialects import sqlite

T = TypeVar("T")
BATCH = 500


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def upsert(
    connection: Connection, table: Table, key: tuple[str, ...], updated: tuple[str, ...] | None = None
) -> Insert:
    """Insert rows, or else overwrite the named columns of those that exist: by default, all that are not keys."""
    return _upsert(connection.dialect.name, table, key, updated)


def batches(things: Sequence[T]) -> Iterator[Sequence[T]]:
    """A statement takes only so many parameters."""
    return (things[start : start + BATCH] for start in range(0, len(things), BATCH))


@cache
def _upsert(dialect: str, table: Table, key: tuple[str, ...], updated: tuple[str, ...] | None) -> Insert:
    statement = sqlite.insert(table)
    if updated is None:
        updated = tuple(column.name for column in table.columns if not column.primary_key and column.name not in key)
    if not updated:
        return statement.on_conflict_do_nothing(index_elements=key)
    return statement.on_conflict_do_update(
        index_elements=key, set_={name: statement.excluded[name] for name in updated}
    )
