"""Posts and threads, newest first, a page at a time and in true order however many there are."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select

from ontoforum.store.schema import posts, threads
from ontoforum.store.search.filters import Filters, conditions_of, find_forum
from ontoforum.store.sql import is_postgres, unindexed

FEW = 2000  # so many posts are quicker to sort than to pick out of all posts in the order of their dates
_NEWEST_FIRST = (posts.c.date.desc(), posts.c.thread_id.desc(), posts.c.position.desc())


def newest_posts(connection: Connection, filters: Filters, limit: int, offset: int) -> tuple[list[int], int | None]:
    """The numbers of a page of the live posts that meet the filters, and how many do, unless they are many."""
    conditions = _conditions(connection, filters)
    some = select(posts.c.number).where(*conditions).limit(FEW + 1)
    numbers = connection.scalars(some).all()
    if len(numbers) <= FEW:
        chosen = select(posts.c.number).where(posts.c.number.in_(numbers))
        in_order = chosen.order_by(posts.c.date.is_(None), *_NEWEST_FIRST)
        return list(connection.scalars(in_order.limit(limit).offset(offset))), len(numbers)
    if not filters.author:  # whose own index is the shorter way
        period = conditions_of(connection, Filters(since=filters.since, until=filters.until))
        conditions = [*period, unindexed(*conditions)]
    dated, undated = _in_time(select(posts.c.number).where(*conditions))
    page = list(connection.scalars(dated.limit(limit).offset(offset)))
    if len(page) < limit:
        skipped = 0 if page else offset - _count(connection, dated)
        page += connection.scalars(undated.limit(limit - len(page)).offset(skipped))
    return page, None


def count_posts(connection: Connection, filters: Filters) -> int:
    return _count(connection, select(posts.c.number).where(*_conditions(connection, filters)))


def newest_threads(connection: Connection, having: Mapping[str, str], limit: int, offset: int) -> list[str]:
    """The ids of a page of threads, by their last post. `having` gives values of the columns of `threads`."""
    own = [posts.c.forum_id == having["forum_id"]]
    if len(having) > 1:
        own.append(posts.c.thread_id.in_(select(threads.c.id).filter_by(**having)))
    seen: set[str] = set()

    def first_met(statement: Select[Any]) -> Iterator[str]:
        with connection.execute(statement.execution_options(yield_per=500)) as rows:
            for thread_id in rows.scalars():
                if thread_id not in seen:
                    seen.add(thread_id)
                    yield thread_id

    parts = _in_time(select(posts.c.thread_id).where(unindexed(*own)))
    return list(islice(chain.from_iterable(map(first_met, parts)), offset, offset + limit))


def _conditions(connection: Connection, filters: Filters) -> list[ColumnElement[bool]]:
    """Only the indexes need be read for these. That of the forums is left for when nothing narrower is named."""
    if filters.forum and not filters.author and filters != Filters(filters.forum):
        in_forum = unindexed(posts.c.forum_id == find_forum(connection, filters.forum).id)
        conditions = [*conditions_of(connection, replace(filters, forum=None)), in_forum]
    else:
        conditions = conditions_of(connection, filters)
    if is_postgres(connection):  # whose NOT IN turns quadratic once the list outgrows its memory
        return [*conditions, posts.c.status != "deleted"]
    deleted = posts.alias()
    return [*conditions, posts.c.number.not_in(select(deleted.c.number).where(deleted.c.status == "deleted"))]


def _in_time(statement: Select[Any]) -> tuple[Select[Any], Select[Any]]:
    """Those with a date, and those without: the databases disagree on where nulls stand in an index."""
    ordered = statement.order_by(*_NEWEST_FIRST)
    return ordered.where(posts.c.date.is_not(None)), ordered.where(posts.c.date.is_(None))


def _count(connection: Connection, statement: Select[Any]) -> int:
    return connection.execute(select(func.count()).select_from(statement.order_by(None).subquery())).scalar_one()
