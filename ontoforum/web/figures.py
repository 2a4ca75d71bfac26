"""What the pages show of the whole store. Each function here is slow on a large one, and is asked for with `figure`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from ontoforum.focus.scores import USUAL_THRESHOLD
from ontoforum.store.content import forums
from ontoforum.store.reports import totals
from ontoforum.store.reports.boards import BoardSummary, summarise_boards
from ontoforum.store.reports.status import all_forums, forum_status
from ontoforum.store.reports.totals import Census
from ontoforum.web.class_tree import ClassTree
from ontoforum.web.site import Site

# These modes pass every thread on as relevant, so the harvest goes by the threads' own scores.
LEAST_SCORES = {"order": USUAL_THRESHOLD, "average": 1.0}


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
    """How the crawl of one forum has gone: its status, its boards and its harvest."""

    status: dict[str, Any]
    boards: list[BoardSummary]
    harvest: list[tuple[int, int]]
    least_score: float | None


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


def crawl_record(_site: Site, connection: Connection, forum_id: str) -> CrawlRecord | None:
    forum = forums.load(connection, forum_id)
    if forum is None:
        return None
    least_score = LEAST_SCORES.get(forum.options.get("focus")) if forum.options.get("terms") else None
    return CrawlRecord(
        forum_status(connection, forum, recent=0),
        summarise_boards(connection, forum_id),
        totals.harvest(connection, forum_id, least_score),
        least_score,
    )
