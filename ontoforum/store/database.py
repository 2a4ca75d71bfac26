"""Opening the store."""

from __future__ import annotations

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from ontoforum.errors import UserError
from ontoforum.store import compaction
from ontoforum.store.backends.base import Backend, NoStore, StoreError
from ontoforum.store.backends.sqlite import SQLite
from ontoforum.store.migrations import migrate

__all__ = ["FILE_NAME", "URL_VARIABLE", "NoStore", "Store", "StoreError"]

FILE_NAME = "ontoforum.sqlite3"
URL_VARIABLE = "ONTOFORUM_DATABASE_URL"
LONGEST_TRANSACTION = 0.25  # seconds, for which pages from an archive or the cache keep other writers waiting
_COMPACTING = "compaction"  # the name of a claim

logger = logging.getLogger(__name__)


class Store:
    """One connection to the database. All access goes through `reading` and `writing`."""

    def __init__(
        self, folder: Path | str, *, create: bool = False, url: str | None = None, finishes: bool = True
    ) -> None:
        """The store is in PostgreSQL if there is a `url`, by default the environment's. With "" it is in the folder.

        Opening it `finishes` a forgetting that was cut short, which one who opens it again and again should not try.
        """
        self.folder = Path(folder).expanduser()
        self.backend = _backend(self.folder, os.environ.get(URL_VARIABLE) if url is None else url)
        self.name = self.backend.name
        self._is_staging, self._waiting_since = False, 0.0
        self._deferred: list[Callable[[Connection], None]] = []
        with self._errors_explained():
            self._connection = self.backend.connect(create)
        try:
            migrate(self, create)
            with self._errors_explained():
                self.backend.adopt(self._connection)  # only now: a file that is refused above must stay as it was
            if finishes:
                self.finish_forgetting()
        except UserError:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view of the store, also while a crawl writes to it."""
        return self.staging() if self._is_staging else self._transaction(writes=False)

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing. On PostgreSQL others write at the same time: see `claim` and `sql.take_turns`."""
        if self._waiting_since:
            self.commit()
        return self._transaction(writes=True)

    @contextmanager
    def staging(self) -> Iterator[Connection]:
        """Write into one transaction that stays open until `commit` or `rollback`. A failure undoes all of it."""
        with self._errors_explained():
            try:
                if not self._is_staging:
                    self._is_staging = True
                    self.backend.begin(self._connection, writes=True)
                yield self._connection
            except BaseException:
                self.rollback()
                raise

    def defer(self, write: Callable[[Connection], None]) -> None:
        """Have a write made at the end of the staged transaction, after those that were deferred before it."""
        self._deferred.append(write)

    def commit(self, may_wait: bool = False) -> None:
        """What `may_wait` is committed together with what follows within a moment, and before any other write."""
        self._waiting_since = self._waiting_since or time.monotonic()
        if may_wait and time.monotonic() - self._waiting_since < LONGEST_TRANSACTION:
            return
        with self.staging() as connection:
            for write in self._deferred:
                write(connection)
            connection.commit()
        self._is_staging, self._waiting_since, self._deferred = False, 0.0, []

    def rollback(self) -> None:
        self._is_staging, self._waiting_since, self._deferred = False, 0.0, []
        with self._errors_explained():
            self._connection.rollback()

    def claim(self, forum_id: str) -> Callable[[], None] | None:
        """Become the forum's only crawler. Returns how to let go, or None if it has one.

        A claim dies with its process, or with its connection. In that case nothing can be written until it is let go.
        """
        if self._waiting_since:
            self.commit()
        with self._errors_explained():
            return self.backend.claim(self._connection, forum_id)

    def compact(self) -> None:
        """Rewrite the store's files without the bytes of what was deleted."""
        let_go = self.claim(_COMPACTING)
        try:
            self._compact()
        finally:
            if let_go:
                let_go()

    def finish_forgetting(self) -> None:
        """Compact the store if that is pending, unless another process is at it. A failure is only logged."""
        with self.reading() as connection:
            is_pending = bool(compaction.pending(connection))
        if is_pending and (let_go := self.claim(_COMPACTING)):
            logger.warning("An earlier 'forget' did not finish. The store is now rewritten without what it removed.")
            try:
                self._compact()
            except StoreError as error:
                logger.warning("%s", error)
            finally:
                let_go()

    def close(self) -> None:
        self._connection.close()
        self.backend.engine.dispose()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _compact(self) -> None:
        with self.reading() as connection:
            notes = compaction.pending(connection)
        if cause := self.backend.compact(self._connection):
            raise StoreError(
                f"What was forgotten is out of reach, but its bytes are still in {self.name}: {cause}. "
                "With the store idle, and twice its size free on the disk, run 'ontoforum forget --compact'."
            )
        with self.writing() as connection:
            compaction.settle(connection, notes)

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[Connection]:
        connection = self._connection
        assert not connection.in_transaction(), "transactions do not nest"
        with self._errors_explained():
            try:
                self.backend.begin(connection, writes)
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error, FileExistsError, NotADirectoryError, PermissionError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0].rstrip(".")
            raise StoreError(f"The store {self.name} cannot be used: {cause}. {self.backend.advice}") from error


def _backend(folder: Path, url: str | None) -> Backend:
    if not url:
        return SQLite(folder / FILE_NAME)
    from ontoforum.store.backends.postgres.server import PostgreSQL

    return PostgreSQL(url)
