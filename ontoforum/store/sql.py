"""SQL that the dialects spell differently, and values that all tables share."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import TypeVar, cast

from sqlalchemy import ColumnElement, Connection, Insert, Table, and_, case, func, select

from ontoforum.store.schema import LongKey

T = TypeVar("T")
BATCH = 500


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def upsert(
    connection: Connection, table: Table, key: tuple[str, ...], updated: tuple[str, ...] | None = None
) -> Insert:
    """Insert rows, or else overwrite the named columns of those that exist: by default, all that are not keys."""
    return _upsert(connection.dialect.name, table, key, updated)


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def unindexed(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """The same conditions, in a form for which the planner chooses no index."""
    return case((and_(*conditions), 1), else_=0) == 1


def take_turns(connection: Connection, name: str) -> None:
    """Wait for the other writers that have given this name, and keep them waiting until this transaction ends."""
    if is_postgres(connection):  # SQLite has only one writer at a time
        connection.execute(select(func.pg_advisory_xact_lock(lock_number("turn", name))))


def lock_number(purpose: str, name: str) -> int:
    """PostgreSQL's advisory locks go by 64 bits."""
    return int.from_bytes(hashlib.blake2b(f"ontoforum {purpose} {name}".encode(), digest_size=8).digest(), signed=True)


def batches(things: Sequence[T]) -> Iterator[Sequence[T]]:
    """The things in slices that are short enough to be one statement's parameters."""
    return (things[start : start + BATCH] for start in range(0, len(things), BATCH))


@cache
def _upsert(dialect: str, table: Table, key: tuple[str, ...], updated: tuple[str, ...] | None) -> Insert:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    is_hashed = {name: dialect == "postgresql" and isinstance(table.c[name].type, LongKey) for name in key}
    unique = [func.md5(table.c[name]) if is_hashed[name] else name for name in key]
    if updated is None:
        updated = tuple(column.name for column in table.columns if not column.primary_key and column.name not in key)
    if not updated:
        return cast(Insert, statement.on_conflict_do_nothing(index_elements=unique))
    overwritten = {name: statement.excluded[name] for name in updated}
    return cast(Insert, statement.on_conflict_do_update(index_elements=unique, set_=overwritten))
