"""What `Store` needs from a database system."""

from collections.abc import Callable
from typing import Protocol

from sqlalchemy import Connection, Engine

from ontoforum.errors import UserError


class StoreError(UserError):
    """The store cannot be opened, read or written."""


class NoStore(StoreError):
    """No crawl has made the store yet."""


class Backend(Protocol):
    """Connects to one kind of database, and provides its transactions, claims and compaction."""

    name: str  # for messages, so without a password
    engine: Engine
    advice: str  # what to try when the database fails
    elsewhere: str  # how to choose another store

    def connect(self, create: bool) -> Connection: ...

    def adopt(self, connection: Connection) -> None:
        """Set the database up for use, once it has proved to be a store that this version may change."""

    def begin(self, connection: Connection, writes: bool) -> None:
        """Start a transaction, which the caller ends."""

    def claim(self, connection: Connection, name: str) -> Callable[[], None] | None: ...

    def compact(self, connection: Connection) -> str | None:
        """Rid the files of what was deleted. Returns what prevented it, if anything did."""
