"""Applying the filters to what the keyword index finds, in whichever way is quicker. The hits are the same either way.

A match can be read and checked, or looked up in a list of candidates from an index. Reading is quicker if there are few
matches, and where the filters keep so many posts that a batch of hits is soon full.
"""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, func, literal, or_, select

from ontoforum.query.tree import Query, wanted_terms
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import Keeps
from ontoforum.store.schema import posts
from ontoforum.store.search.filters import Criterion, Filters, criteria_of
from ontoforum.store.sql import is_postgres

FEW_MATCHES = 5000  # so many are simply read
# The posts of a forum or a year lie together, so each stretch of post numbers is judged by a sample of its own.
STRETCHES, SAMPLED = 16, 40
DENSE = SAMPLED // 5
LISTING, READING = 4, 40  # a post, in the time of one step through an index


def narrowing(connection: Connection, query: Query, filters: Filters, in_batches: bool) -> Keeps:
    """The conditions that keep those of the query's matches that are live and meet the filters."""
    criteria = criteria_of(connection, filters)
    if is_postgres(connection):  # whose planner has statistics to choose by
        own = [it.condition for it in criteria]
        return lambda number: [~_is_met(number, posts.c.status == "deleted"), *[_is_met(number, *own)] * bool(own)]
    is_broad = criteria and _may_match_over(connection, query, FEW_MATCHES)
    filtered = _quickest(connection, query, criteria, in_batches) if is_broad else _by_reading(criteria)
    # The few deleted posts have an index, which spares an unfiltered search from reading any post.
    deleted = select(posts.c.number).where(posts.c.status == "deleted")
    # The sum hides the row id from the planner, which must never probe the keyword index post by post.
    return lambda number: [*filtered(number + 0), (number + 0).not_in(deleted)]


def _quickest(connection: Connection, query: Query, criteria: Sequence[Criterion], in_batches: bool) -> Keeps:
    """The conditions in the form that takes fewest steps, as far as a sample of the posts can tell."""
    step = (connection.scalar(select(func.max(posts.c.number))) or 0) // (STRETCHES * SAMPLED) + 1
    length, sampled = step * SAMPLED, posts.c.number.in_(range(0, step * STRETCHES * SAMPLED, step))
    rows = connection.execute(select(*(it.check for it in criteria), posts.c.number).where(sampled)).all()
    kept = [row for row in rows if all(row[:-1])]
    counts = Counter(row.number // length for row in kept)
    dense = {stretch for stretch, count in counts.items() if in_batches and count >= DENSE}

    def steps(at: int) -> int:
        passed = [row for row in rows if row[at]]
        found = kept if criteria[at].checks_others else passed
        return criteria[at].steps * len(passed) + LISTING * sum(row.number // length not in dense for row in found)

    def is_dense(number: ColumnElement[int]) -> ColumnElement[bool]:
        return literal(sum(1 << stretch for stretch in dense)).bitwise_rshift(number // length).bitwise_and(1) == 1

    best = min(range(len(criteria)), key=steps)
    if not _may_match_over(connection, query, step * steps(best) // READING):
        return _by_reading(criteria)
    listed = criteria[best].candidates.correlate(None)
    if not dense:
        others = _by_reading([*criteria[:best], *criteria[best + 1 :]])
        return lambda number: [number.in_(listed), *others(number)]
    elsewhere = listed.where(~is_dense(listed.selected_columns[0]))
    return lambda number: [or_(is_dense(number), number.in_(elsewhere)), *_by_reading(criteria)(number)]


def _may_match_over(connection: Connection, query: Query, count: int) -> bool:
    """A prefix is taken to: the index would merge the lists of all its words just to tell."""
    beyond = keyword_index.matches(connection, query).limit(1).offset(count)
    return any(term.prefix for term in wanted_terms(query)) or connection.scalar(beyond) is not None


def _by_reading(criteria: Sequence[Criterion]) -> Keeps:
    return lambda number: [_is_met(number, *(it.check for it in criteria))] if criteria else []


def _is_met(number: ColumnElement[int], *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return select(posts.c.number).where(posts.c.number == number, *conditions).exists()
