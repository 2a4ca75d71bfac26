"""Finding posts: the best few for a search, or all of them for an export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Subquery, func, literal, select, union_all

from ontoforum.query.expansion import Expansion, Reason
from ontoforum.query.snippets import MarkedText, Snippet
from ontoforum.query.tree import Or, Query, Term, wanted_terms
from ontoforum.store.content.post_records import record_of, select_posts
from ontoforum.store.index import keyword_index
from ontoforum.store.schema import forums, posts
from ontoforum.store.search.filters import Filters, conditions_of
from ontoforum.store.sql import is_postgres

_BATCH = 500
_MOST_ROWS = 2**60  # databases refuse a limit or offset beyond 64 bits


@dataclass(frozen=True, slots=True)
class Hit:
    """A post that a search found, with its score and its snippet."""

    post: dict[str, Any]
    score: float
    snippet: Snippet
    counts: dict[str, int]  # how often each keyword occurs, by the keyword as it was written
    reasons: Sequence[Reason] = ()  # in a search by concept, the concepts that brought the post


@dataclass(frozen=True, slots=True)
class Results:
    """One page of a search's hits, and how many there are in all."""

    total: int  # whatever the limit and the offset
    hits: Iterator[Hit]  # read from the store as they are taken, so within the search's transaction


def search_posts(
    connection: Connection, query: Query | Expansion, filters: Filters, *, limit: int = 10, offset: int = 0
) -> Results:
    """The live posts that meet the query and the filters, best first."""
    scored = _blended(connection, query) if isinstance(query, Expansion) else keyword_index.matches(connection, query)
    found = _narrowed(connection, scored, conditions_of(connection, filters)).cte("found")
    total = select(func.count()).select_from(found)
    # Both uses of `found` share one evaluation, which makes the total almost free.
    ranked = select(found, total.scalar_subquery().label("total")).order_by(found.c.score.desc(), found.c.number)
    page = connection.execute(ranked.limit(min(limit, _MOST_ROWS)).offset(min(offset, _MOST_ROWS))).all()
    if not page:
        return Results(connection.execute(total).scalar_one() if offset else 0, iter(()))
    return Results(page[0].total, _hits(connection, page, query))


def all_posts(connection: Connection, query: Query | Expansion | None, filters: Filters) -> Iterator[dict[str, Any]]:
    """Every live post that meets the query and the filters, by thread and position, without holding them all."""
    statement = select_posts().where(posts.c.status != "deleted", *conditions_of(connection, filters))
    if isinstance(query, Expansion):
        query = query.query
    if query is not None:
        statement = statement.where(posts.c.number.in_(select(keyword_index.matches(connection, query).c.number)))
    statement = statement.order_by(posts.c.thread_id, posts.c.position, posts.c.number)
    return map(record_of, connection.execute(statement.execution_options(yield_per=_BATCH)))


def post_languages(connection: Connection) -> list[str]:
    """For `expand`: the languages of the store's forums."""
    return list(connection.scalars(select(forums.c.language).distinct().where(forums.c.language.is_not(None))))


def _blended(connection: Connection, expansion: Expansion) -> Subquery:
    """BM25 is a sum over terms, so the terms of one weight are scored together, and the parts are added up."""
    query, parts = expansion.query, []
    # If any one term makes a hit, as for a single keyword, the scored parts find the hits too.
    enough = set(query.parts) if isinstance(query, Or) and expansion.weights.keys() >= set(query.parts) else set()
    groups: dict[tuple[float, bool], list[Term]] = {}
    for term, weight in expansion.weights.items():
        groups.setdefault((weight, term in enough), []).append(term)
    if not enough:
        hits = keyword_index.matches(connection, query)
        parts.append(select(hits.c.number, literal(0.0).label("score"), literal(1).label("is_hit")))
    for (weight, is_hit), terms in groups.items():
        found = keyword_index.matches(connection, Or(tuple(terms)))
        score = found.c.score * weight
        parts.append(select(found.c.number, score.label("score"), literal(int(is_hit)).label("is_hit")))
    rows = union_all(*parts).subquery()
    summed = select(rows.c.number, func.sum(rows.c.score).label("score")).group_by(rows.c.number)
    return summed.having(func.max(rows.c.is_hit) == 1).subquery()


def _narrowed(connection: Connection, scored: Subquery, conditions: list[ColumnElement[bool]]) -> Select[Any]:
    # The few deleted posts are listed from an index, which spares an unfiltered search from reading any post.
    deleted = select(posts.c.number).where(posts.c.status == "deleted")
    if is_postgres(connection):  # whose NOT IN turns quadratic once the list outgrows its memory
        statement = select(scored).where(~deleted.where(posts.c.number == scored.c.number).exists())
    else:
        statement = select(scored).where(scored.c.number.not_in(deleted))
    if conditions:
        return statement.where(select(posts.c.number).where(posts.c.number == scored.c.number, *conditions).exists())
    return statement


def _hits(connection: Connection, page: Sequence[Row[Any]], query: Query | Expansion) -> Iterator[Hit]:
    for start in range(0, len(page), _BATCH):
        scores = {row.number: row.score for row in page[start : start + _BATCH]}
        rows = {row.number: row for row in connection.execute(select_posts().where(posts.c.number.in_(scores)))}
        for number, score in scores.items():
            yield _explained(record_of(rows[number]), score, query)


def _explained(post: dict[str, Any], score: float, query: Query | Expansion) -> Hit:
    typed = wanted_terms(query.original if isinstance(query, Expansion) else query)
    terms = list(query.weights) if isinstance(query, Expansion) else typed
    text = MarkedText(post["text"], terms)
    title = MarkedText((post["title"] or "") if post["position"] == 1 else "", terms)
    found = text.terms() + title.terms()
    counts = {term.label: text.count(term) + title.count(term) for term in typed + found}
    reasons = query.reasons_for(found) if isinstance(query, Expansion) else ()
    return Hit(post, score, (title if found and not text.terms() else text).snippet(), counts, reasons)
