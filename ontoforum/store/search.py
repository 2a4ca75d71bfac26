"""Finding posts: the best few for a search, or all of them for an export."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Subquery, func, select

from ontoforum.store import keyword_index
from ontoforum.store.post_records import record_of, select_posts
from ontoforum.store.schema import posts
from ontoforum.store.search_filters import Filters, conditions_of
from ontoforum.topics.query_snippets import MarkedText, Snippet
from ontoforum.topics.query_tree import Query, Term, wanted_terms

_BATCH = 500
_MOST_ROWS = 2**60  # databases refuse a limit or offset beyond 64 bits


@dataclass(frozen=True, slots=True)
class Hit:
    post: dict[str, Any]
    score: float
    snippet: Snippet
    counts: dict[str, int]  # how often each keyword occurs, by the keyword as it was written


@dataclass(frozen=True, slots=True)
class Results:
    total: int  # whatever the limit and the offset
    hits: Iterator[Hit]  # read from the store as they are taken, so within the search's transaction


def search_posts(
    connection: Connection, query: Query, filters: Filters, *, limit: int = 10, offset: int = 0
) -> Results:
    """The live posts that meet the query and the filters, best first."""
    # Scoring, narrowing and explaining are separate steps: any table of numbers and scores can take the first place.
    found = _narrowed(keyword_index.matches(query), conditions_of(connection, filters)).cte("found")
    total = select(func.count()).select_from(found)
    # Both uses of `found` share one evaluation, which makes the total almost free.
    ranked = select(found, total.scalar_subquery().label("total")).order_by(found.c.score.desc(), found.c.number)
    page = connection.execute(ranked.limit(min(limit, _MOST_ROWS)).offset(min(offset, _MOST_ROWS))).all()
    if not page:
        return Results(connection.execute(total).scalar_one() if offset else 0, iter(()))
    return Results(page[0].total, _hits(connection, page, wanted_terms(query)))


def all_posts(connection: Connection, query: Query | None, filters: Filters) -> Iterator[dict[str, Any]]:
    """Every live post that meets the query and the filters, by thread and position, without holding them all."""
    statement = select_posts().where(posts.c.status != "deleted", *conditions_of(connection, filters))
    if query is not None:
        statement = statement.where(posts.c.number.in_(select(keyword_index.matches(query).c.number)))
    statement = statement.order_by(posts.c.thread_id, posts.c.position, posts.c.number)
    return map(record_of, connection.execute(statement.execution_options(yield_per=_BATCH)))


def _narrowed(scored: Subquery, conditions: list[ColumnElement[bool]]) -> Select[Any]:
    # The few deleted posts are listed from an index, which spares an unfiltered search from reading any post.
    deleted = select(posts.c.number).where(posts.c.status == "deleted")
    statement = select(scored).where(scored.c.number.not_in(deleted))
    if conditions:
        return statement.where(select(posts.c.number).where(posts.c.number == scored.c.number, *conditions).exists())
    return statement


def _hits(connection: Connection, page: Sequence[Row[Any]], terms: list[Term]) -> Iterator[Hit]:
    for start in range(0, len(page), _BATCH):
        scores = {row.number: row.score for row in page[start : start + _BATCH]}
        rows = {row.number: row for row in connection.execute(select_posts().where(posts.c.number.in_(scores)))}
        for number, score in scores.items():
            yield _explained(record_of(rows[number]), score, terms)


def _explained(post: dict[str, Any], score: float, terms: list[Term]) -> Hit:
    text = MarkedText(post["text"], terms)
    title = MarkedText((post["title"] or "") if post["position"] == 1 else "", terms)
    counts = {term.label: text.count(term) + title.count(term) for term in terms}
    only_in_title = any(counts.values()) and not any(map(text.count, terms))
    return Hit(post, score, (title if only_in_title else text).snippet(), counts)
