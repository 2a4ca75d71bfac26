"""The store as a PostgreSQL database that several machines share."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy import URL, Connection, NullPool, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from ontoforum.store.backends.base import StoreError
from ontoforum.store.backends.postgres.compaction import compact
from ontoforum.store.backends.postgres.dialect import adapt
from ontoforum.store.sql import lock_number

# Each end gives the other up after a minute's silence: that is how the claims of a vanished machine expire.
# The URL's own parameters win over these.
CLIENT_SETTINGS = {
    "application_name": "ontoforum",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
SESSION_SETTINGS = {
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "60000",
    "jit": "off",  # compiling a search takes longer than running it
}


class PostgreSQL:
    """The backend for a server. A claim is an advisory lock of the session that writes, so no write outlives it."""

    advice = (
        "Check that the server is running and has free space, and that ONTOFORUM_DATABASE_URL is right. "
        "Then run the same command again: nothing that was stored is lost."
    )
    elsewhere = "correct ONTOFORUM_DATABASE_URL"

    def __init__(self, text: str) -> None:
        url = _parsed(text)
        self.name = URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()
        self._claims: dict[str, object] = {}  # each with the session that took it
        options = [f"-c {name}={value}" for name, value in SESSION_SETTINGS.items()]
        options += url.normalized_query.get("options", [os.environ.get("PGOPTIONS", "")])
        query = {**CLIENT_SETTINGS, **url.query, "options": " ".join(options), "client_encoding": "utf8"}
        try:
            # Transactions are begun by hand, each with its own isolation.
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg", query=query),
                isolation_level="AUTOCOMMIT",
                poolclass=NullPool,
                use_native_hstore=False,
            )
        except ImportError:
            raise StoreError("PostgreSQL needs its driver. Run: pip install 'ontoforum[postgres]'") from None
        except ArgumentError:
            raise _malformed() from None
        adapt(self.engine)

    def connect(self, create: bool) -> Connection:
        try:
            connection = self.engine.connect()
        except UnicodeError:  # in the host's name
            raise _malformed() from None
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        connection.rollback()
        if encoding != "UTF8":
            connection.close()
            raise StoreError(
                f"The database {self.name} is encoded in {encoding}, which cannot hold every forum's text. "
                "Make one with 'createdb --encoding UTF8 --template template0'."
            )
        return connection

    def adopt(self, connection: Connection) -> None:
        pass

    def begin(self, connection: Connection, writes: bool) -> None:
        statement = f"BEGIN ISOLATION LEVEL {'READ COMMITTED' if writes else 'REPEATABLE READ'}"
        try:
            connection.exec_driver_sql(statement)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            connection.rollback()  # the server may only have restarted since the last transaction
            connection.exec_driver_sql(statement)
        if writes and any(session is not _session(connection) for session in self._claims.values()):
            raise StoreError(
                f"The connection to {self.name} was lost, and with it the right to write: another node may have "
                "taken over. Run the same command again: nothing that was stored is lost."
            )

    def claim(self, connection: Connection, name: str) -> Callable[[], None] | None:
        if name in self._claims:  # a session may take its own lock any number of times
            return None
        was_idle = not connection.in_transaction()
        try:
            if was_idle:
                self.begin(connection, writes=False)
            if not connection.scalar(select(func.pg_try_advisory_lock(lock_number("claim", name)))):
                return None
        finally:
            if was_idle:
                connection.rollback()
        self._claims[name] = _session(connection)
        return partial(self._release_lock, connection, name)

    def compact(self, connection: Connection) -> str | None:
        return compact(connection)

    def _release_lock(self, connection: Connection, name: str) -> None:
        """Never fails: a session that has ended holds no lock."""
        session = self._claims.pop(name, None)
        if connection.closed or connection.invalidated or session is not _session(connection):
            return
        was_idle = not connection.in_transaction()
        with suppress(DBAPIError):
            connection.execute(select(func.pg_advisory_unlock(lock_number("claim", name))))
        if was_idle:
            connection.rollback()


def _session(connection: Connection) -> object:
    return connection.connection.driver_connection


def _parsed(text: str) -> URL:
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise _malformed() from None
    # With a bare @ in the password, the rest of it would be taken for the host, and shown.
    is_ambiguous = text.count("@") > 1 or "@" in f"{url.host}{url.database}"
    if url.get_backend_name() not in ("postgresql", "postgres") or is_ambiguous:
        raise _malformed()
    return url


def _malformed() -> StoreError:
    """Without the URL, in which no one can tell which part is the password."""
    return StoreError(
        "The database URL cannot be read. Write ONTOFORUM_DATABASE_URL as postgresql://USER:PASSWORD@HOST:PORT/NAME, "
        "with %40 for an @ in the name or password."
    )
