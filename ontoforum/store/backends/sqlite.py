"""The store as one SQLite file in the data folder."""

import json
import sqlite3
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from ontoforum.store.backends.base import NoStore, StoreError

OLDEST_VERSION = (3, 35)  # for RETURNING
PRAGMAS = (
    "busy_timeout = 60000",  # ms
    "foreign_keys = ON",
    "synchronous = NORMAL",
    "cache_size = -16000",  # kB
    "wal_autocheckpoint = 4000",  # pages; a crawl writes the same ones again and again
)


class SQLite:
    """The backend for a file on this machine."""

    advice = (
        "Check the disk's free space and the folder's permissions. "
        "If the file is damaged, restore a backup or choose another data folder."
    )
    elsewhere = "name its folder with --dir"

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = str(path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # Each post has five lists, nearly all of which are empty.
            json_serializer=lambda value: "[]" if value == [] else json.dumps(value),
            json_deserializer=lambda text: [] if text == "[]" else json.loads(text),
        )
        event.listen(self.engine, "connect", _configure)

    def connect(self, create: bool) -> Connection:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and ontoforum needs 3.35 or later. Use a newer "
                "Python, such as uv's or conda's, or keep the store in PostgreSQL with ONTOFORUM_DATABASE_URL."
            )
        folder = self._path.parent
        if not create and not self._path.exists():
            raise NoStore(f"There is no store in {folder}. Run 'ontoforum crawl URL' first, or {self.elsewhere}.")
        folder.mkdir(parents=True, exist_ok=True)
        return self.engine.connect()

    def adopt(self, connection: Connection) -> None:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.commit()

    def begin(self, connection: Connection, writes: bool) -> None:
        # A writer takes the lock first, because upgrading a read lock fails without waiting.
        connection.begin()
        _driver(connection).execute("BEGIN IMMEDIATE" if writes else "BEGIN")

    def claim(self, connection: Connection, name: str) -> Callable[[], None] | None:
        lock = FileLock(self._path.parent / "locks" / f"{name}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock.release

    def compact(self, connection: Connection) -> str | None:
        """Clear what was deleted out of the index's old segments, the free pages and the log."""
        database = _driver(connection)
        try:
            database.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
            database.execute("VACUUM")
            is_busy = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.Error as error:
            return str(error)
        return "another program is reading it" if is_busy else None


def _driver(connection: Connection) -> sqlite3.Connection:
    database: sqlite3.Connection | None = connection.connection.driver_connection
    assert database is not None
    return database


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand, so that they cover DDL too
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
