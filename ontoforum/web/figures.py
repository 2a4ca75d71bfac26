"""What the pages show of the whole store. Each function here is slow on a large one, and is asked for with `figure`."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from ontoforum.crawling.teaching import overview as read
from ontoforum.crawling.teaching.cache import Cached
from ontoforum.store.content import files, forums
from ontoforum.store.reports import totals
from ontoforum.store.reports.audit import audit_of
from ontoforum.store.reports.boards import BoardSummary, estimate_requests, summarise_boards
from ontoforum.store.reports.export import Selected, Selection
from ontoforum.store.reports.methods import topics_of
from ontoforum.store.reports.newest import count_posts
from ontoforum.store.reports.status import all_forums, forum_status
from ontoforum.store.reports.totals import Census
from ontoforum.store.search.filters import Filters
from ontoforum.urls.states import Problem
from ontoforum.web.class_tree import ClassTree
from ontoforum.web.site import Site


@dataclass(frozen=True, slots=True)
class Contents:
    """What one forum holds, counted by month, board and class."""

    census: Census
    boards: Counter[str | None]  # threads by the name of their board
    tree: ClassTree | None
    topic_problem: str | None

    @property
    def posts(self) -> int:
        return self.census.months.total()


@dataclass(frozen=True, slots=True)
class CrawlRecord:
    """How the crawl of one forum has gone: its status, its audit and its harvest rate."""

    status: dict[str, Any]
    audit: dict[str, Any] | None  # a plain site has none
    harvest: list[tuple[int, int]]
    topic: dict[str, Any] | None  # the figures of the last run that judged its threads
    files: tuple[int, int]  # how many, and their bytes
    file_failures: Counter[Problem]


@dataclass(frozen=True, slots=True)
class Preview:
    """A forum's boards, and what crawling them all would cost."""

    boards: list[BoardSummary]
    requests: int
    is_lower_bound: bool


@dataclass(frozen=True, slots=True)
class LeftOut:
    """How many of a download's posts some formats lack."""

    members_only: int
    without_page: int


def contents(site: Site, connection: Connection) -> dict[str, Contents]:
    """What each forum holds, by its id."""
    counted, boards = totals.take_census(connection), totals.threads_by_board(connection)
    found = {}
    for forum in all_forums(connection):
        own = counted.get(forum.id) or Census()
        topic, problem = site.topics.if_readable(forum.options)
        if topic:
            topic.matcher(forum.language)  # so that the first thread page need not wait for it
        tree = ClassTree(topic, own) if topic else None
        found[forum.id] = Contents(own, boards.get(forum.id, Counter()), tree, problem)
    return found


def overview(site: Site, connection: Connection, forum_id: str) -> dict[str, Any]:
    with site.open_store() as store:
        return read.overview(Cached(store, forums.load(connection, forum_id)))


def crawl_record(_site: Site, connection: Connection, forum_id: str) -> CrawlRecord | None:
    forum = forums.load(connection, forum_id)
    if forum is None:
        return None
    topic = next(iter(topics_of(connection, [forum_id])), None)
    audit = None if forum.is_site else audit_of(connection, forum)
    harvest = totals.harvest(connection, forum_id, "terms" in forum.options)
    of_files = files.totals(connection, forum_id), files.failures(connection, forum_id)
    return CrawlRecord(forum_status(connection, forum, recent=0), audit, harvest, topic, *of_files)


def preview(_site: Site, connection: Connection, forum_id: str) -> Preview:
    boards = summarise_boards(connection, forum_id)
    return Preview(boards, *estimate_requests(connection, forum_id, boards))


def post_count(_site: Site, connection: Connection, filters: Filters) -> int:
    return count_posts(connection, filters)


def left_out(_site: Site, connection: Connection, selection: Selection) -> LeftOut:
    return LeftOut(
        Selected(connection, replace(selection, with_members_only=False)).members_only_left_out(),
        Selected(connection, replace(selection, with_deleted=False)).posts_without_page(),
    )
