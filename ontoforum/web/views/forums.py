"""The forums, and for each what was learned, fetched and left out."""

from typing import Any

from flask import Blueprint, render_template, request

from ontoforum.store.reports import browse
from ontoforum.store.reports.status import all_forums, recent_runs
from ontoforum.urls.normalize import origin_of
from ontoforum.web import charts, figures
from ontoforum.web.paging import Paging
from ontoforum.web.site import connection, figure, forum_or_404

blueprint = Blueprint("forums", __name__, url_prefix="/forums")

ROWS_A_PAGE = 50
CONCEPTS_CHARTED = 6
RUNS_SHOWN = 8


@blueprint.get("/")
def forums() -> str:
    return render_template("forums.html", forums=all_forums(connection()), contents=figure(figures.contents) or {})


@blueprint.get("/<forum_id>")
def forum(forum_id: str) -> str:
    row = forum_or_404(forum_id)
    record = figure(figures.crawl_record, forum_id)
    contents = _contents(forum_id)
    return render_template(
        "forum.html",
        forum=row,
        origin=origin_of(row.entry),
        record=record,
        contents=contents,
        runs=recent_runs(connection(), forum_id, RUNS_SHOWN),
        cached_entry=browse.cached_among(connection(), [row.entry]).get(row.entry),
        harvest=charts.harvest_rate(record.harvest) if record and record.harvest else None,
        **_over_time(contents),
    )


@blueprint.get("/<forum_id>/threads")
def threads(forum_id: str) -> str:
    row, paging, board = forum_or_404(forum_id), Paging.asked(ROWS_A_PAGE), request.args.get("board") or None
    found = browse.best_threads(connection(), forum_id, board, paging.size + 1, paging.offset)
    total = paging.offset + len(found)
    if contents := _contents(forum_id):
        total = max(total * bool(found), contents.boards[board] if board else contents.boards.total())
    shown = found[: paging.size]
    return render_template(
        "threads.html", forum=row, threads=shown, board=board, contents=contents, paging=paging, total=total
    )


@blueprint.get("/<forum_id>/urls")
def urls(forum_id: str) -> str:
    row, paging = forum_or_404(forum_id), Paging.asked(ROWS_A_PAGE)
    having: dict[str, str | None] = {
        name: value for name in ("kind", "state", "reason") if (value := request.args.get(name))
    }
    found = browse.listed_urls(connection(), forum_id, having, paging.size + 1, paging.offset)
    record = figure(figures.crawl_record, forum_id)
    groups = record.status["urls"] if record else []
    counted = sum(group["count"] for group in groups if having.items() <= group.items())
    return render_template(
        "urls.html",
        forum=row,
        urls=found[: paging.size],
        cached=browse.cached_among(connection(), [url.url for url in found]),
        states=sorted({group["state"] for group in groups}),
        having=having,
        paging=paging,
        total=max(counted, (paging.offset + len(found)) * bool(found)),
    )


def _contents(forum_id: str) -> figures.Contents | None:
    return (figure(figures.contents) or {}).get(forum_id)


def _over_time(contents: figures.Contents | None) -> dict[str, Any]:
    periods = charts.periods_of(contents.census.months) if contents else []
    if not (contents and periods):
        return {"activity": None, "trends": []}
    census = contents.census
    trends = [
        (iri, census.labels[iri], count, charts.over_time(census.concept_months[iri], periods))
        for iri, count in census.concepts.most_common(CONCEPTS_CHARTED)
    ]
    return {"activity": charts.over_time(census.months, periods), "trends": trends, "periods": periods}
