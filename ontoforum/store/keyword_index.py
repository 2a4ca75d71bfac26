"""The keyword index, and all that is particular to SQLite's FTS5."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from ontoforum.topics.search_words import spaced_words


class Entry(NamedTuple):
    number: int  # posts.number
    title: str  # the thread's title for its opening post, and empty for the rest
    text: str


def create(connection: Connection) -> None:
    # The index keeps no text. It is given finished words, which the ascii tokeniser only splits at the spaces.
    connection.exec_driver_sql(
        """CREATE VIRTUAL TABLE keywords USING fts5(title, text, content='', tokenize="ascii tokenchars '+#'")"""
    )


def add(connection: Connection, entries: Sequence[Entry]) -> None:
    _write(connection, "INSERT INTO keywords (rowid, title, text) VALUES (?, ?, ?)", entries)


def remove(connection: Connection, entries: Sequence[Entry]) -> None:
    """The entries must be exactly as they were added: anything else damages an index that keeps no text."""
    _write(connection, "INSERT INTO keywords (keywords, rowid, title, text) VALUES ('delete', ?, ?, ?)", entries)


def _write(connection: Connection, statement: str, entries: Sequence[Entry]) -> None:
    # FTS5 writes out a segment whenever a number is lower than the one before.
    rows = [(number, title and spaced_words(title), spaced_words(text)) for number, title, text in sorted(entries)]
    if rows:
        connection.exec_driver_sql(statement, rows)
