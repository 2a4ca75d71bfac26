"""Copying a SQLite store into an empty one in PostgreSQL."""

from collections.abc import Callable
from contextlib import ExitStack

from sqlalchemy import Connection, Table, column, func, inspect, literal, select, table

from ontoforum.errors import UserError
from ontoforum.store.database import Store
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.reports.status import all_forums
from ontoforum.store.schema import concepts, file_contents, mentions, metadata, pages, posts
from ontoforum.store.sql import BATCH, take_turns

_AT_ONCE = {pages: 50, file_contents: 2}  # their rows are large
_DERIVED = (concepts, mentions)  # the target's triggers fill these
_given_out = table("sqlite_sequence", column("name"), column("seq"))


def copy_store(source: Store, target: Store, tell: Callable[[str, int], None]) -> None:
    """Copy a store into an empty one, all or nothing, in constant memory. `tell` gets each table's name and rows."""
    tables = [each for each in metadata.sorted_tables if each not in _DERIVED]
    with ExitStack() as held:
        _keep_crawls_out(source, held)
        reader, writer = held.enter_context(source.reading()), held.enter_context(target.writing())
        take_turns(writer, "copy")
        if any(writer.scalar(select(literal(1)).select_from(each).limit(1)) for each in tables):
            raise UserError(f"{target.name} already holds a store, which was left as it is. Copy into an empty one.")
        for each in tables:
            count = _copy_rows(each, reader, writer)
            _continue_numbering(each, reader, writer)
            tell(each.name, count)
        writer.exec_driver_sql("ANALYZE")


def _keep_crawls_out(source: Store, held: ExitStack) -> None:
    """What a crawl stored after the copy had begun would be left behind."""
    with source.reading() as connection:
        forums = all_forums(connection)
    for forum in forums:
        if (let_go := source.claim(forum.id)) is None:
            raise UserError(f"{forum.entry} is being crawled. Stop that crawl or wait for it, then copy again.")
        held.callback(let_go)


def _copy_rows(which: Table, reader: Connection, writer: Connection) -> int:
    count, at_once = 0, _AT_ONCE.get(which, BATCH)
    for rows in reader.execute(select(which).execution_options(yield_per=at_once)).partitions():
        writer.execute(which.insert(), [row._asdict() for row in rows])
        if which is posts:
            keyword_index.add(writer, [IndexEntry(row.number, row.indexed_title, row.text) for row in rows])
        count += len(rows)
    return count


def _continue_numbering(which: Table, reader: Connection, writer: Connection) -> None:
    if (number := which.autoincrement_column) is None:
        return
    last = reader.scalar(select(func.max(number))) or 0
    if inspect(reader).has_table(_given_out.name):  # numbers of deleted rows that must not come again
        last = max(last, reader.scalar(select(_given_out.c.seq).where(_given_out.c.name == which.name)) or 0)
    writer.execute(select(func.setval(func.pg_get_serial_sequence(which.name, number.name), last + 1, False)))
