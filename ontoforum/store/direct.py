"""The few statements that every crawled page needs, run without SQLAlchemy's work for each call.

On SQLite that work takes as long as the statement itself. A server's round trip dwarfs it, so there nothing changes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Insert, Select
from sqlalchemy.dialects import sqlite

from ontoforum.store.sql import is_postgres

Values = Mapping[str, Any]


class _Compiled(NamedTuple):
    sql: str
    names: Sequence[str]
    fixed: Values  # those that the statement itself holds, such as a limit
    converters: Sequence[tuple[int, Callable[[Any], Any]]]

    def parameters(self, values: Values) -> list[Any]:
        given = {**self.fixed, **values} if self.fixed else values
        row = [given[name] for name in self.names]
        for place, convert in self.converters:
            row[place] = convert(row[place])
        return row


def insert(connection: Connection, statement: Insert, rows: Sequence[Values]) -> None:
    """The statement must be a lasting object, and each row must name the same columns, all with defaults among them."""
    if rows and is_postgres(connection):
        connection.execute(statement, list(rows))
    elif rows:
        compiled = _compile(statement, tuple(rows[0]))
        _driver(connection).executemany(compiled.sql, map(compiled.parameters, rows))


def fetch(connection: Connection, statement: Select[*tuple[Any, ...]], **values: Any) -> Sequence[Sequence[Any]]:
    """The rows of a lasting statement that selects only text and numbers."""
    if is_postgres(connection):
        return connection.execute(statement, values).all()
    compiled = _compile(statement, ())
    rows: list[Sequence[Any]] = _driver(connection).execute(compiled.sql, compiled.parameters(values)).fetchall()
    return rows


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection


@cache
def _compile(statement: Any, columns: tuple[str, ...]) -> _Compiled:
    dialect = sqlite.dialect()
    compiled = statement.compile(dialect=dialect, column_keys=list(columns))
    binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
    fixed = {name: bind.value for name, bind in binds if bind.value is not None}
    converters = enumerate(bind.type.dialect_impl(dialect).bind_processor(dialect) for _, bind in binds)
    return _Compiled(str(compiled), compiled.positiontup, fixed, [pair for pair in converters if pair[1]])
