"""The keyword index on SQLite."""

from collections.abc import Sequence

from sqlalchemy import CompoundSelect, Connection, Float, Integer, Select, column, func, select, table

from ontoforum.query.tokens import spaced_words
from ontoforum.query.tree import And, Not, Or, Query, Term
from ontoforum.store.index.entry import IndexEntry, Keeps

# Prefixes up to this length have lists of their own: merging those of t* takes a second on a million posts.
LISTED_PREFIX = 2
# The column named after the table is FTS5's handle for matching and scoring.
_keywords = table("keywords", column("rowid", Integer), column("keywords"))
_indexed = table("keywords_docsize", column("id", Integer))  # FTS5's own table, with a short row for each post


def create(connection: Connection) -> None:
    # The index keeps no text. It is given finished words, which the ascii tokeniser only splits at the spaces.
    lengths = " ".join(map(str, range(1, LISTED_PREFIX + 1)))
    options = f"""content='', prefix='{lengths}', tokenize="ascii tokenchars '+#'\""""
    connection.exec_driver_sql(f"CREATE VIRTUAL TABLE keywords USING fts5(title, text, {options})")


def add(connection: Connection, entries: Sequence[IndexEntry]) -> None:
    _write(connection, "INSERT INTO keywords (rowid, title, text) VALUES (?, ?, ?)", entries)


def remove(connection: Connection, entries: Sequence[IndexEntry]) -> None:
    _write(connection, "INSERT INTO keywords (keywords, rowid, title, text) VALUES ('delete', ?, ?, ?)", entries)


def matches(query: Query, keeps: Keeps) -> Select[int] | CompoundSelect[int]:
    expression, inverted = _compile(query)
    if not inverted:
        return _found(expression, keeps)
    # With an order, EXCEPT merges the two lists as it goes. NOT IN would first read all of the second.
    every = select(_indexed.c.id.label("number")).where(*keeps(_indexed.c.id))
    return every.except_(_found(expression, lambda _: ()).order_by(None)).order_by("number")


def scores(query: Query, keeps: Keeps, title_weight: float) -> Select[int, float]:
    expression, inverted = _compile(query)
    assert not inverted
    score = -func.bm25(_keywords.c.keywords, title_weight, 1.0, type_=Float)
    return _found(expression, keeps).add_columns(score.label("score"))


def _found(expression: str, keeps: Keeps) -> Select[int]:
    number = _keywords.c.rowid
    return select(number.label("number")).where(_keywords.c.keywords.match(expression), *keeps(number)).order_by(number)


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
