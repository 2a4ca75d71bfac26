"""The store's format, as an ordered list of steps. A released step never changes: add another."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, Integer, MetaData, Table, func, inspect, select

from ontoforum.errors import UserError
from ontoforum.store import keyword_index, tombstones  # noqa: F401 - its tables join the metadata
from ontoforum.store.schema import metadata

if TYPE_CHECKING:
    from ontoforum.store.database import Store

applied = Table("migrations", MetaData(), Column("version", Integer, primary_key=True, autoincrement=False))

# UPGRADES[n] takes a store from version n + 1 to n + 2. A new store is created in the latest format at once.
UPGRADES: list[Callable[[Connection], None]] = []


def migrate(store: Store) -> None:
    """Bring the store to the latest format. Each step commits together with its record."""
    latest = len(UPGRADES) + 1
    with store.reading() as connection:
        version = _version(connection, store)
    if version > latest:
        raise UserError(
            f"The store {store.path} has format {version}, and this ontoforum reads up to {latest}. "
            "Upgrade ontoforum. The store was left untouched."
        )
    while version < latest:
        with store.writing() as connection:
            version = _version(connection, store)  # another process may have been faster
            if version < latest:
                version = _step(connection, version, latest)
                connection.execute(applied.insert().values(version=version))


def _step(connection: Connection, version: int, latest: int) -> int:
    if version:
        UPGRADES[version - 1](connection)
        return version + 1
    applied.create(connection)
    metadata.create_all(connection, checkfirst=False)
    keyword_index.create(connection)
    return latest


def _version(connection: Connection, store: Store) -> int:
    tables = inspect(connection).get_table_names()
    if applied.name in tables:
        return connection.scalar(select(func.max(applied.c.version))) or 0
    if tables:
        raise UserError(f"{store.path} is some other program's database. Choose another data folder.")
    return 0
