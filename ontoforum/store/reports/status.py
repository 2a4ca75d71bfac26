"""What the store holds for each forum, and how its runs went."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, func, select

from ontoforum.store.content.forums import doubts_of
from ontoforum.store.reports.coverage import coverage_of
from ontoforum.store.schema import forums, pages, posts, runs, threads, urls
from ontoforum.store.sql import BATCH
from ontoforum.urls.normalize import address

QUIET_RUNS = 3  # in a row without a new post, after which a forum counts as quiet


def all_forums(connection: Connection) -> list[Row[Any]]:
    return list(connection.execute(select(forums).order_by(forums.c.entry)))


def forum_status(connection: Connection, forum: Row[Any], recent: int = 5) -> dict[str, Any]:
    by_status = select(posts.c.status, func.count()).where(posts.c.forum_id == forum.id).group_by(posts.c.status)
    held = {status: count for status, count in connection.execute(by_status)}  # noqa: C416
    cached = select(func.count(), func.coalesce(func.sum(pages.c.text_length), 0)).where(pages.c.forum_id == forum.id)
    page_count, text_length = connection.execute(cached).one()
    states = (urls.c.kind, urls.c.state, urls.c.reason)
    found = (
        select(*states, func.count().label("count"))
        .where(urls.c.forum_id == forum.id)
        .group_by(*states)
        .order_by(*(state.nulls_first() for state in states))
    )
    last = recent_runs(connection, forum.id, max(recent, QUIET_RUNS))
    coverage = None if forum.is_site else coverage_of(connection, forum)
    return {
        "forum_id": forum.id,
        "entry": forum.entry,
        "name": forum.name,
        "language": forum.language,
        "threads": connection.scalar(select(func.count()).select_from(threads).where(threads.c.forum_id == forum.id)),
        "posts": held.get("live", 0),
        "posts_deleted": held.get("deleted", 0),
        "posts_advertised": coverage and coverage.posts_listed,
        "coverage": coverage and asdict(coverage),
        "doubts": doubts_of(forum) or [],
        "pages": page_count,
        "text_length": int(text_length),
        "urls": [dict(row) for row in connection.execute(found).mappings()],
        "stopped_yielding": len(last) >= QUIET_RUNS
        and not any(run["counts"].get("posts/new") for run in last[:QUIET_RUNS]),
        "runs": last[:recent],
    }


def latest_results(connection: Connection, finished: str, lacking: Collection[str]) -> Sequence[Row[Any]]:
    """Each forum with its `doubts` and `new_doubts`, and with how its runs have ended.

    `outcome` and `started_at` are those of its latest run that has ended. `full_outcome` is that of the latest which
    ended as `finished` or as one of `lacking`. A run that reads only the cache, or one thread or page, does not count.
    Nor is an archive's run `lacking`, since no later run could fill its holes.
    """
    each = runs.alias()

    def latest(*conditions: ColumnElement[bool]) -> ScalarSelect[int]:
        is_whole = each.c.options["only"].as_string().is_(None)
        is_live = each.c.options["refresh"].as_string().is_distinct_from("cache")
        is_preview = (each.c.outcome == finished) & each.c.counts["preview"].as_string().is_not(None)
        chosen = select(each.c.id).where(each.c.forum_id == forums.c.id, is_whole, is_live, is_preview.is_not(True))
        return chosen.where(*conditions).order_by(each.c.id.desc()).limit(1).correlate(forums).scalar_subquery()

    is_of_site = each.c.options["wayback"].as_string().is_(None) & each.c.counts["captures/read"].as_string().is_(None)
    is_lacking = each.c.outcome.in_(lacking) & is_of_site
    full = runs.alias()
    query = (
        select(*forums.c["id", "entry", "is_site"], runs.c.outcome, runs.c.started_at)
        .add_columns(full.c.outcome.label("full_outcome"))
        .add_columns(*(forums.c.conventions[name].label(name) for name in ("doubts", "new_doubts")))
        .select_from(forums)
        .outerjoin(runs, runs.c.id == latest(each.c.outcome.is_not(None)))
        .outerjoin(full, full.c.id == latest((each.c.outcome == finished) | is_lacking))
    )
    return connection.execute(query.order_by(forums.c.entry)).all()


def latest_without_forum(connection: Connection, outcomes: Collection[str]) -> Sequence[Row[Any]]:
    """Each URL's latest run that found no forum and had one of these outcomes, the oldest first."""
    latest = select(func.max(runs.c.id)).where(runs.c.forum_id.is_(None), runs.c.outcome.in_(outcomes))
    chosen = select(*runs.c["url", "outcome", "started_at"]).where(runs.c.id.in_(latest.group_by(runs.c.url)))
    return connection.execute(chosen.order_by(runs.c.id)).all()


def recent_runs(connection: Connection, forum_id: str | None, limit: int) -> list[dict[str, Any]]:
    """A forum's runs, the latest first. With no forum, the runs that found none."""
    query = select(runs).where(runs.c.forum_id == forum_id).order_by(runs.c.id.desc()).limit(limit)
    return [dict(row) for row in connection.execute(query).mappings()]


def found_urls(connection: Connection, forum_id: str) -> Iterator[dict[str, Any]]:
    """Every URL with its kind, rank and state, and how much text its page has if it is cached."""
    columns = (urls.c.url, urls.c.kind, urls.c.page, urls.c.rank, urls.c.state, urls.c.reason, urls.c.title)
    query = select(*columns).where(urls.c.forum_id == forum_id).order_by(urls.c.kind, urls.c.key, urls.c.page)
    for row in connection.execute(query.execution_options(yield_per=BATCH)).mappings():
        cached = connection.execute(
            select(pages.c.text_length, pages.c.rank).where(pages.c.address == address(row["url"]))
        ).first()
        yield dict(row) | {"text_length": cached and cached.text_length, "page_rank": cached and cached.rank}
