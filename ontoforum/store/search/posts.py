"""Finding posts: the best few for a search, or all of them for an export."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import CTE, ColumnElement, Connection, Row, func, literal, select, union_all

from ontoforum.query.expansion import Expansion, Reason
from ontoforum.query.snippets import MarkedText, Snippet
from ontoforum.query.tree import And, Or, Query, Term, is_met_by_nothing, wanted_terms
from ontoforum.store.content.post_records import record_of, select_posts
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import Keeps
from ontoforum.store.schema import forums, posts
from ontoforum.store.search.common_terms import too_common
from ontoforum.store.search.filters import Filters, conditions_of
from ontoforum.store.search.narrowing import narrowing
from ontoforum.store.sql import is_postgres

# The hits that a quick search ranks together. Each takes longer with many terms, and longer still with a filter.
RANKED_AT_ONCE, RANKED_WITH_MANY_TERMS, RANKED_WITH_FILTER = 40_000, 10_000, 2_000
COUNTED_UNRANKED = 1_000  # hits that need no word, and so have no score
SMALL_STORE = 150_000  # posts, whose hits are always ranked together
FEW_TERMS = 3
SHORT_PREFIX = 3  # characters; it stands for many terms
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
    """One page of a search's hits, and how many there are."""

    total: int  # whatever the limit and the offset, unless there are more
    hits: Iterator[Hit]  # read from the store as they are taken, so within the search's transaction
    has_more: bool = False  # a quick search has stopped counting at the total
    caveat: str | None = None  # says so if the hits are not in the order of their scores throughout


def search_posts(
    connection: Connection,
    query: Query | Expansion,
    filters: Filters,
    *,
    limit: int = 10,
    offset: int = 0,
    quick: bool = False,
) -> Results:
    """The live posts that meet the query and the filters, best first.

    A `quick` search of a large store ranks them in batches, in the order in which they were stored, and counts no
    further than the page needs. It has the same hits, but may leave the commonest terms out of their scores.
    """
    wanted, weights = (query.query, query.weights) if isinstance(query, Expansion) else (query, None)
    stored = connection.scalar(select(func.max(posts.c.number))) or 0
    quick = quick and stored > SMALL_STORE and not is_postgres(connection)  # which has to score every match in any case
    keeps = narrowing(connection, wanted, filters, in_batches=quick)
    ranked_by = list(weights or (() if is_met_by_nothing(wanted) else wanted_terms(wanted)))
    ignored = too_common(connection, ranked_by, stored, is_weighted=weights is not None) if quick else []
    if ignored:
        ranked_by = [term for term in ranked_by if term not in ignored]
        weights = {term: weights[term] if weights else 1 for term in ranked_by}
    size = _batch_size(ranked_by, filters) if quick else _MOST_ROWS
    offset, end = min(offset, _MOST_ROWS - 1), min(offset + limit, _MOST_ROWS)
    page: list[Row[Any]] = []
    total = 0
    for start in range(offset - offset % size, end, size):
        found = _scored(connection, wanted, weights, keeps, start, size + 1)  # the last only shows that more follow
        # All uses of `found` share one evaluation, which makes the count almost free.
        count = select(func.count()).select_from(found).scalar_subquery().label("found")
        part = select(found).order_by(found.c.number).limit(size).subquery() if quick else found
        first = max(offset, start)
        ranked = select(part, count).order_by(part.c.score.desc(), part.c.number)
        rows = connection.execute(ranked.offset(first - start).limit(end - first)).all()
        page += rows
        total = start + rows[0].found if rows else 0
        if total <= start + size:
            break
    if offset and not page:
        every = keyword_index.matches(connection, wanted, keeps).subquery()
        total = connection.execute(select(func.count()).select_from(every)).scalar_one()
    has_more, caveats = total > start + size, []
    if total > size and ranked_by:
        caveats.append(f"This search ranks its hits {size:,} at a time, in the order in which they were stored.")
    if total > 1 and ignored:
        caveats.append(f"The order of the hits ignores very common terms: {', '.join(it.label for it in ignored)}.")
    return Results(total - has_more, _hits(connection, page, query), has_more, " ".join(caveats) or None)


def all_posts(connection: Connection, query: Query | Expansion | None, filters: Filters) -> Iterator[dict[str, Any]]:
    """Every live post that meets the query and the filters, by thread and position, without holding them all."""
    statement = select_posts().where(posts.c.status != "deleted", *conditions_of(connection, filters))
    if isinstance(query, Expansion):
        query = query.query
    if query is not None:
        statement = statement.where(posts.c.number.in_(keyword_index.matches(connection, query)))
    statement = statement.order_by(posts.c.thread_id, posts.c.position, posts.c.number)
    return map(record_of, connection.execute(statement.execution_options(yield_per=_BATCH)))


def post_languages(connection: Connection) -> list[str]:
    """For `expand`: the languages of the store's forums."""
    return list(connection.scalars(select(forums.c.language).distinct().where(forums.c.language.is_not(None))))


def _batch_size(terms: Sequence[Term], filters: Filters) -> int:
    if not terms:
        return COUNTED_UNRANKED
    if filters != Filters():
        return RANKED_WITH_FILTER
    has_slow_term = any(len(it.words) > 1 or (it.prefix and len(it.words[-1]) <= SHORT_PREFIX) for it in terms)
    return RANKED_WITH_MANY_TERMS if len(terms) > FEW_TERMS or has_slow_term else RANKED_AT_ONCE


def _scored(
    connection: Connection, query: Query, weights: Mapping[Term, float] | None, keeps: Keeps, start: int, count: int
) -> CTE:
    """The `number` and `score` of so many hits, from that one on in the order of their numbers."""
    if weights is None and not is_met_by_nothing(query):
        return keyword_index.scores(connection, query, keeps).offset(start).limit(count).cte()
    hits = keyword_index.matches(connection, query, keeps).offset(start).limit(count).cte()
    unscored = select(hits.c.number, literal(0.0).label("score"))
    if not weights:
        return unscored.cte()

    def is_hit(number: ColumnElement[int]) -> list[ColumnElement[bool]]:
        # The index is read between the ends. The sum keeps the planner from asking it post by post.
        lowest, highest = (select(end(hits.c.number)).scalar_subquery() for end in (func.min, func.max))
        return [number.between(lowest, highest), (number + 0).in_(select(hits.c.number))]

    # BM25 is a sum over terms, so the terms of one weight are scored together, and the parts are added up.
    # Those that every hit has form a group of their own, which far fewer other posts match.
    required = set(query.parts) if isinstance(query, And) else set()
    groups: dict[tuple[float, bool], list[Term]] = {}
    for term, weight in weights.items():
        groups.setdefault((weight, term in required), []).append(term)
    parts = [unscored]
    for (weight, is_required), terms in groups.items():
        group = (And if is_required else Or)(tuple(terms))
        found = keyword_index.scores(connection, group, is_hit).order_by(None).subquery()
        parts.append(select(found.c.number, found.c.score * weight))
    rows = union_all(*parts).subquery()
    return select(rows.c.number, func.sum(rows.c.score).label("score")).group_by(rows.c.number).cte()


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
