"""Deleted rows stay in a table's files until the table is rewritten."""

from __future__ import annotations

import time
from contextlib import suppress

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from ontoforum.store.index.postgres_keywords import keywords
from ontoforum.store.schema import metadata

PATIENCE = 10.0  # seconds to wait for other sessions
# A rewrite keeps the rows that an older transaction may still see, or that a writer anywhere on the server predates.
_IS_ANY_OLDER = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) < %(mark)s::xid8 OR EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL
        AND age(backend_xmin) > age(%(mark)s::xid8::xid))"""


def compact(connection: Connection) -> str | None:
    """Rewrite the tables without what was deleted, outside any transaction. Returns what prevented it, if anything."""
    try:
        connection.exec_driver_sql(f"SET lock_timeout = '{PATIENCE}s'")
        return _outlast_others(connection) or _rewrite(connection)
    except DBAPIError as error:
        return " ".join(str(error.orig).split())
    finally:
        connection.rollback()
        with suppress(DBAPIError):
            connection.exec_driver_sql("RESET lock_timeout")
        connection.rollback()


def _outlast_others(connection: Connection) -> str | None:
    mark = connection.exec_driver_sql("SELECT pg_current_xact_id()::text").scalar()
    deadline = time.monotonic() + PATIENCE
    while connection.exec_driver_sql(_IS_ANY_OLDER, {"mark": mark}).scalar():
        if time.monotonic() > deadline:
            return "another program is reading it"
        time.sleep(0.05)
    return None


def _rewrite(connection: Connection) -> str | None:
    def file_of(name: str) -> object:
        return connection.exec_driver_sql("SELECT pg_relation_filenode(%s)", (name,)).scalar()

    for table in (*metadata.sorted_tables, keywords):
        name = connection.dialect.identifier_preparer.format_table(table)
        before = file_of(name)
        connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {name}")
        if file_of(name) == before:  # the server only warns of this
            return "only the user who owns its tables may rewrite them"
    return None
