"""Opening the store."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection as SQLiteConnection

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from ontoforum.errors import UserError
from ontoforum.store.migrations import migrate

FILE_NAME = "ontoforum.sqlite3"
BUSY_SECONDS = 60


class StoreError(UserError):
    """The store cannot be opened, read or written."""


class Store:
    """One connection to the database in a data folder. All access goes through `reading` and `writing`."""

    def __init__(self, folder: Path | str, *, create: bool = False, url: str | None = None) -> None:
        self.folder = Path(folder).expanduser()
        self.path = self.folder / FILE_NAME
        if not create and not self.path.exists():
            raise StoreError(
                f"There is no store in {self.folder}. Run 'ontoforum crawl URL' first, or name its folder with --dir."
            )
        self._engine = create_engine(URL.create("sqlite", database=str(self.path)))
        event.listen(self._engine, "connect", _configure)
        with self._errors_explained():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._connection = self._engine.connect()
        try:
            migrate(self)
            with self._errors_explained():
                # Only now: a file that is refused above must stay as it was.
                self._connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                self._connection.commit()
        except UserError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view of the store, also while a crawl writes to it."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing. The lock is taken first, because upgrading a read lock fails without waiting."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def claim(self, forum_id: str) -> Callable[[], None] | None:
        """Become the forum's only crawler. Returns how to let go, or None if it has one. A claim dies with its process."""
        lock = FileLock(self.folder / "locks" / f"{forum_id}.lock", thread_local=False)
        try:
            with self._errors_explained():
                lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock.release

    def close(self) -> None:
        self._connection.close()
        self._engine.dispose()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._errors_explained(), self._connection.begin():
            self._connection.exec_driver_sql(begin)
            yield self._connection

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, FileExistsError, NotADirectoryError, PermissionError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            raise StoreError(
                f"The store {self.path} cannot be used: {cause}. Check the disk's free space and the folder's "
                "permissions. If the file is damaged, restore a backup or choose another data folder."
            ) from error


def _configure(connection: SQLiteConnection, _record: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand, so that they cover DDL too
    for pragma in (f"busy_timeout = {BUSY_SECONDS * 1000}", "foreign_keys = ON", "synchronous = NORMAL"):
        connection.execute(f"PRAGMA {pragma}")
