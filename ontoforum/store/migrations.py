"""The store's format, as an ordered list of steps. A released step never changes: add another."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Column, Connection, Integer, MetaData, Table, func, inspect, select, update
from sqlalchemy.schema import CreateColumn

from ontoforum.store import corrections
from ontoforum.store.backends.base import Backend, NoStore, StoreError
from ontoforum.store.index import concept_index, keyword_index
from ontoforum.store.schema import file_contents, file_urls, forums, metadata, posts, runs, term_sets, threads, urls
from ontoforum.store.sql import take_turns

applied = Table("migrations", MetaData(), Column("version", Integer, primary_key=True, autoincrement=False))


def _to_format_2(connection: Connection) -> None:
    """Add what the accounts need, and have the next crawl read every listing to its end to fill that in."""
    _add_columns(connection, forums, "unexplained", "login")
    _add_columns(connection, urls, "counts", "shown", "last_page", "last_number", "messages")
    _add_columns(connection, urls, "attempts", "retry_round", "listed_round")
    _add_columns(connection, threads, "unseen_since")
    _add_columns(connection, posts, "alias")
    metadata.tables["launches"].create(connection)
    connection.exec_driver_sql("DROP INDEX posts_by_date")
    next(index for index in posts.indexes if index.name == "posts_in_time").create(connection)
    on_page = (posts.c.thread_id == urls.c.thread_id, posts.c.page == urls.c.page, posts.c.status == "live")
    shown = select(func.count()).where(*on_page).scalar_subquery()
    connection.execute(update(urls).where(urls.c.kind == "thread", urls.c.state == "fetched").values(shown=shown))
    connection.execute(update(urls).where(urls.c.kind == "index").values(fetched_at=None))
    _add_columns(connection, forums, "conventions")
    _add_columns(connection, posts, "links", "files", "mentions", "poll")
    corrections.fill_from_markup(connection)
    metadata.create_all(connection, [file_contents, file_urls], checkfirst=False)
    _add_columns(connection, term_sets, "links")
    _add_columns(connection, runs, "settings")
    _keep_verdicts_of_topics(connection)


def _keep_verdicts_of_topics(connection: Connection) -> None:
    """Format 1 called every thread relevant unless `tunnel` had judged it. Its summaries drew these lines instead."""
    for forum in connection.execute(select(forums.c.id, forums.c.options)).all():
        least = {"order": 1.6, "average": 1.0}.get(forum.options.get("focus"))
        if least or not forum.options.get("terms"):
            verdict = threads.c.score >= least if least and forum.options.get("terms") else None
            connection.execute(update(threads).where(threads.c.forum_id == forum.id).values(relevant=verdict))


def _add_columns(connection: Connection, table: Table, *names: str) -> None:
    for name in names:
        column = CreateColumn(table.c[name]).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {column}")


# UPGRADES[n] takes a store from version n + 1 to n + 2. A new store is created in the latest format at once.
UPGRADES: list[Callable[[Connection], None]] = [_to_format_2]


class _Store(Protocol):
    name: str
    backend: Backend

    def reading(self) -> AbstractContextManager[Connection]: ...
    def writing(self) -> AbstractContextManager[Connection]: ...


def migrate(store: _Store, create: bool) -> None:
    """Bring the store to the latest format. Each step commits together with its record."""
    latest = len(UPGRADES) + 1
    with store.reading() as connection:
        version = _version(connection, store)
    if version > latest:
        raise StoreError(
            f"The store {store.name} has format {version}, and this ontoforum reads up to {latest}. "
            "Upgrade ontoforum. The store was left untouched."
        )
    if not version and not create:
        raise NoStore(
            f"There is no store in {store.name}. Run 'ontoforum crawl URL' first, or {store.backend.elsewhere}."
        )
    while version < latest:
        with store.writing() as connection:
            take_turns(connection, "migrations")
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
    concept_index.create(connection)
    return latest


def _version(connection: Connection, store: _Store) -> int:
    tables = inspect(connection).get_table_names()
    if applied.name in tables:
        return connection.scalar(select(func.max(applied.c.version))) or 0
    if tables:
        raise StoreError(f"{store.name} is some other program's database. Choose an empty one for the store.")
    return 0
