"""The keyword index on SQLite."""

from collections.abc import Sequence

from sqlalchemy import Connection, Float, Integer, Subquery, column, func, literal, select, table

from ontoforum.query.tokens import spaced_words
from ontoforum.query.tree import And, Not, Or, Query, Term
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import posts

# The column named after the table is FTS5's handle for matching and scoring.
_keywords = table("keywords", column("rowid", Integer), column("keywords"))


def create(connection: Connection) -> None:
    # The index keeps no text. It is given finished words, which the ascii tokeniser only splits at the spaces.
    connection.exec_driver_sql(
        """CREATE VIRTUAL TABLE keywords USING fts5(title, text, content='', tokenize="ascii tokenchars '+#'")"""
    )


def add(connection: Connection, entries: Sequence[IndexEntry]) -> None:
    _write(connection, "INSERT INTO keywords (rowid, title, text) VALUES (?, ?, ?)", entries)


def remove(connection: Connection, entries: Sequence[IndexEntry]) -> None:
    _write(connection, "INSERT INTO keywords (keywords, rowid, title, text) VALUES ('delete', ?, ?, ?)", entries)


def matches(query: Query, title_weight: float) -> Subquery:
    expression, inverted = _compile(query)
    found = _keywords.c.keywords.match(expression)
    if inverted:
        others = posts.c.number.not_in(select(_keywords.c.rowid).where(found))
        return select(posts.c.number, literal(0.0).label("score")).where(others).subquery()
    # The sum hides the row id from the planner, which must never probe the index post by post:
    # each probe would run the query again to weigh its terms.
    number = _keywords.c.rowid + 0
    score = -func.bm25(_keywords.c.keywords, title_weight, 1.0, type_=Float)
    return select(number.label("number"), score.label("score")).where(found).subquery()


def _compile(query: Query) -> tuple[str, bool]:
    """An FTS5 expression, and whether the query means all the other posts. FTS5's NOT can only subtract."""
    match query:
        case Term(words, prefix):
            return f'"{" ".join(words)}"{"*" * prefix}', False  # no word holds a quotation mark
        case Not(part):
            expression, inverted = _compile(part)
            return expression, not inverted
        case And(parts) | Or(parts):
            compiled = [_compile(part) for part in parts]
            plain = [expression for expression, inverted in compiled if not inverted]
            negated = [expression for expression, inverted in compiled if inverted]
            if isinstance(query, And):
                return _all_but(plain, negated) if plain else _any(negated), not plain
            return _all_but(negated, plain) if negated else _any(plain), bool(negated)  # De Morgan


def _all_but(required: list[str], excluded: list[str]) -> str:
    every = f"({' AND '.join(required)})"
    return f"{every} NOT {_any(excluded)}" if excluded else every  # NOT binds tightest


def _any(expressions: list[str]) -> str:
    return f"({' OR '.join(expressions)})"


def _write(connection: Connection, statement: str, entries: Sequence[IndexEntry]) -> None:
    # FTS5 writes out a segment whenever a number is lower than the one before.
    rows = [(number, title and spaced_words(title), spaced_words(text)) for number, title, text in sorted(entries)]
    if rows:
        connection.exec_driver_sql(statement, rows)
