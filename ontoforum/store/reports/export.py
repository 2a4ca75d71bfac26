"""What an export reads: the chosen posts, the pages that show them and the runs behind them. Nothing is held whole."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select, tuple_

from ontoforum.errors import UserError
from ontoforum.query.tree import Query
from ontoforum.store.content.post_records import record_of, select_posts
from ontoforum.store.index import keyword_index
from ontoforum.store.reports.coverage import coverage_of
from ontoforum.store.reports.methods import topics_of
from ontoforum.store.reports.tables import Tables
from ontoforum.store.schema import forums, pages, posts, runs
from ontoforum.store.search.filters import Filters, conditions_of, find_forum
from ontoforum.store.sql import unindexed
from ontoforum.urls.normalize import address

_POSTS_AT_ONCE = 200
_PAGES_AT_ONCE = 5


@dataclass(frozen=True, slots=True)
class Selection:
    """Which posts the user wants exported."""

    filters: Filters
    query: Query | None = None
    with_deleted: bool = False
    changed_since: str | None = None  # a run's number, or "last"
    with_members_only: bool = True


class Selected:
    """A selection in one view of the store. Making it checks the selection, before any output is touched."""

    def __init__(self, connection: Connection, selection: Selection) -> None:
        self.connection = connection
        filters = selection.filters
        self._conditions = conditions_of(connection, filters)
        self._forum_id = None if filters.forum is None else find_forum(connection, filters.forum).id
        self._is_whole = replace(selection, with_deleted=False) == Selection(Filters(forum=filters.forum))
        self.first_run = None if selection.changed_since is None else self._run_named(selection.changed_since)
        if self.first_run is not None:
            self._conditions.append(posts.c.run_id >= self.first_run)
        if selection.query is not None:
            self._conditions.append(posts.c.number.in_(keyword_index.matches(connection, selection.query)))
        self._of_any_audience = list(self._conditions)
        self._leaves_out_members_only = not selection.with_members_only
        if self._leaves_out_members_only:
            self._conditions.append(~posts.c.members_only)
        self._of_any_status = list(self._conditions)
        self._leaves_out_deleted = self.first_run is None and not selection.with_deleted
        if self._leaves_out_deleted:
            for conditions in (self._conditions, self._of_any_audience):
                conditions.append(posts.c.status != "deleted")
        self.tables = Tables(connection, self._conditions, filters)
        self.topics = partial(topics_of, connection)

    def posts(self) -> Iterator[dict[str, Any]]:
        ordered = select_posts().where(*self._conditions).order_by(posts.c.thread_id, posts.c.position, posts.c.number)
        return map(record_of, self._streamed(ordered, _POSTS_AT_ONCE))

    def deleted_left_out(self, of_pages: bool = False) -> int:
        """How many more posts the selection would have with the deleted ones. A whole forum's pages leave out none."""
        if not self._leaves_out_deleted or (of_pages and self._is_whole):
            return 0
        # Deleted posts are few and have an index, where that of a forum would lead through all its posts.
        return self._count(posts.c.status == "deleted", *map(unindexed, self._of_any_status))

    def members_only_left_out(self) -> int:
        return self._count(posts.c.members_only, *self._of_any_audience) if self._leaves_out_members_only else 0

    def posts_without_page(self) -> int:
        """How many of the selection's posts are on none of its `pages`."""
        fetches = select(pages.c.thread_id, pages.c.fetched_at).distinct().subquery()
        on_page = (fetches.c.thread_id == posts.c.thread_id) & (fetches.c.fetched_at == posts.c.fetched_at)
        chosen = self._of_any_status if self._is_whole else self._conditions
        lacking = select(posts.c.url, posts.c.status).outerjoin(fetches, on_page).where(fetches.c.thread_id.is_(None))
        rows = self._streamed(lacking.where(*chosen), _POSTS_AT_ONCE)
        is_read = select(posts.c.id).filter_by(thread_id=pages.c.thread_id, fetched_at=pages.c.fetched_at).exists()
        by_permalink = select(pages.c.address).where(pages.c.thread_id.is_not(None), ~is_read)  # as in `posts_on`
        addresses = set(self.connection.scalars(by_permalink)) if self._is_whole else set()
        return sum(row.status == "deleted" or address(row.url) not in addresses for row in rows)

    def authors(self) -> Iterator[tuple[str, str | None]]:
        """Each forum's id with each of its authors' names."""
        named = select(posts.c.forum_id, posts.c.author).where(*self._conditions).distinct()
        return ((row.forum_id, row.author) for row in self._streamed(named, _POSTS_AT_ONCE))

    def pages(self, with_bodies: bool = True) -> Iterator[Row[Any]]:
        """All the cached pages of the store or of one forum. With a narrower selection, those that show its posts."""
        conditions: list[ColumnElement[bool]] = [] if self._forum_id is None else [pages.c.forum_id == self._forum_id]
        if not self._is_whole:
            fetches = select(posts.c.thread_id, posts.c.fetched_at).where(*self._conditions)
            conditions.append(tuple_(pages.c.thread_id, pages.c.fetched_at).in_(fetches))
        columns = (column for column in pages.c if with_bodies or column is not pages.c.body)
        return self._streamed(select(*columns).where(*conditions).order_by(pages.c.number), _PAGES_AT_ONCE)

    def posts_on(self, page: Row[Any]) -> list[dict[str, Any]]:
        """The posts that a cached page shows: those with the time of its fetch, or else with a permalink to it."""
        if page.thread_id is None:
            return []
        in_thread = select_posts().where(posts.c.thread_id == page.thread_id).order_by(posts.c.position)
        rows = self.connection.execute(in_thread.where(posts.c.fetched_at == page.fetched_at)).all() or [
            row for row in self._streamed(in_thread, _POSTS_AT_ONCE) if address(row.url) == page.address
        ]
        return [record_of(row) for row in rows]

    def runs(self, forum_ids: Collection[str]) -> Iterator[dict[str, Any]]:
        """The runs of these forums, oldest first."""
        ordered = select(runs).where(runs.c.id >= (self.first_run or 0)).order_by(runs.c.id)
        return (row._asdict() for row in self._streamed(ordered, _POSTS_AT_ONCE) if row.forum_id in forum_ids)

    def forums(self, forum_ids: Collection[str]) -> list[Row[Any]]:
        return [row for row in self.connection.execute(select(forums).order_by(forums.c.entry)) if row.id in forum_ids]

    def coverage(self, forum_ids: Collection[str]) -> Iterator[dict[str, Any]]:
        """The verdict of each of these forums as a whole, with its figures."""
        for forum in self.forums(forum_ids):
            if not forum.is_site:
                yield {"forum_id": forum.id, "entry": forum.entry} | asdict(coverage_of(self.connection, forum))

    def _count(self, *conditions: ColumnElement[bool]) -> int:
        return self.connection.execute(select(func.count()).select_from(posts).where(*conditions)).scalar_one()

    def _streamed(self, statement: Select[Any], at_once: int) -> Iterator[Row[Any]]:
        return iter(self.connection.execute(statement.execution_options(yield_per=at_once)))

    def _run_named(self, name: str) -> int:
        own = runs.c.forum_id.in_(select(forums.c.id)) if self._forum_id is None else runs.c.forum_id == self._forum_id
        last = self.connection.scalar(select(func.max(runs.c.id)).where(own))
        if last is None:
            raise UserError("No run has crawled a forum yet. Run 'ontoforum crawl URL' first.")
        if name == "last":
            return int(last)
        newest = self.connection.execute(select(func.max(runs.c.id))).scalar_one()
        if not (name.isdecimal() and len(name) < 19 and 1 <= int(name) <= newest):
            raise UserError(
                f"There is no run {name!r}. Give 'last', or a number up to {newest} from 'ontoforum status'."
            )
        return int(name)
