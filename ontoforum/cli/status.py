"""ontoforum status"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click
from sqlalchemy import Row

from ontoforum.cli.support.common import dir_option, echo_json, json_option, printable
from ontoforum.coverage.verdict import Coverage
from ontoforum.crawling.report import FINISHED
from ontoforum.scheduling.problems import ForumProblem, Health, check_forums, to_minute
from ontoforum.store.database import Store
from ontoforum.store.reports.status import all_forums, forum_status, found_urls, recent_runs
from ontoforum.store.search.filters import find_forum

JOB_FIELDS = ("url", "forum_id", "job_id", "node", "turn", "attempt", "seen_at", "outcome", "problem")
MOST_IN_FULL = 5  # forums; more are shown one a line
COLUMNS = "{:1} {:16}  {:16} {:>9} {:>11}  {:10}  {}"


@click.command()
@click.argument("forum", required=False)
@click.option("--urls", "list_urls", is_flag=True, help="List every URL with its kind, rank, state and amount of text.")
@click.option("--runs", "recent", type=click.IntRange(0), default=3, show_default=True, help="How many runs to show.")
@click.option("--brief/--full", default=None, help=f"One line a forum, the default for more than {MOST_IN_FULL}.")
@click.option(
    "--problems",
    is_flag=True,
    help="Only the failed and overdue runs, missing posts and new doubts. Exit with 1 if there is one.",
)
@dir_option
@json_option
def status(
    forum: str | None, list_urls: bool, recent: int, brief: bool | None, problems: bool, folder: Path, as_json: bool
) -> None:
    """Show what the store holds, for every forum or for FORUM, and how its runs went."""
    with Store(folder) as store, store.reading() as connection:
        chosen = [find_forum(connection, forum)] if forum else all_forums(connection)
        if list_urls:
            for found in (found for row in chosen for found in found_urls(connection, row.id)):
                if as_json:
                    echo_json(found)
                else:
                    _echo([_url_line(found)])
            return
        listed = _with_health(chosen, check_forums(connection, datetime.now(UTC)), with_jobs=not forum)
        shown = [it for it in listed if it["problems"] or not problems]
        is_list = problems and brief is None and not as_json
        rows = {} if is_list else {row.id: row for row in chosen}
        shown = [
            forum_status(connection, row, max(recent, 1)) | it if (row := rows.get(it["forum_id"])) else it
            for it in shown
        ]
        strays = [] if forum or problems else recent_runs(connection, None, recent)
    total = f"Forums: {len(listed):,}. With a problem: {sum(bool(it['problems']) for it in listed):,}."
    if as_json:
        for found in shown:
            if found["forum_id"] or problems:
                echo_json(found | {"runs": found.get("runs", [])[:recent]})
    elif is_list:
        _echo([*(line for it in shown for line in (it["entry"], *_problem_lines(it))), total])
    elif len(listed) > MOST_IN_FULL if brief is None else brief:
        _echo([*_table(shown), f"{total} For details, add --problems, --full or FORUM."])
    else:
        scheduled = {it["scheduled_job"]["url"] for it in listed if it["scheduled_job"]}
        _echo(line for found in shown for line in _forum_lines(found, recent))
        _echo(f"{run['url']}\n  {_run_line(run)}" for run in strays if run["url"] not in scheduled)
        _echo(["The store holds no forum yet. Run 'ontoforum crawl URL'."] * (not listed))
    if problems and shown:
        raise SystemExit(1)


def _with_health(forums: list[Row[Any]], healths: list[Health], with_jobs: bool) -> list[dict[str, Any]]:
    """Each forum's problems and job. `with_jobs` adds the scheduled URLs for which no forum is stored yet."""
    of_forum = defaultdict(list)  # a schedule may name two pages of one forum
    for health in healths:
        of_forum[health.forum_id].append(health)
    groups = [(row.entry, of_forum[row.id]) for row in forums]
    groups += [(it.url, [it]) for it in of_forum[None] if with_jobs]
    return [{"entry": entry} | _health_fields(group) for entry, group in groups]


def _health_fields(healths: list[Health]) -> dict[str, Any]:
    problems = list({it.name: it for health in healths for it in health.problems}.values())
    job = healths[-1].job
    return {
        "forum_id": healths[-1].forum_id,
        "scheduled_job": {name: getattr(job, name) for name in JOB_FIELDS} if job and job.attempt else None,
        "problem": problems[0].cause if problems else None,
        "problems": [asdict(it) for it in problems],
    }


def _echo(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def _table(shown: list[dict[str, Any]]) -> Iterator[str]:
    """A line for each forum. Those with a problem come last, where they stay in view."""
    yield COLUMNS.format("", "last run (UTC)", "outcome", "new posts", "posts", "verdict", "forum")
    for found in sorted(shown, key=lambda it: (bool(it["problems"]), it["entry"])):
        job = found["scheduled_job"] or {"turn": "", "outcome": "never run"}
        of_job = {"started_at": job["turn"], "outcome": job["outcome"] or "submitted", "counts": {}}
        run: dict[str, Any] = next(iter(found.get("runs", ())), of_job)
        kinds = ", ".join(dict.fromkeys(ForumProblem(**it).label for it in found["problems"]))
        yield COLUMNS.format(
            "!" * bool(kinds),
            to_minute(run["started_at"]),
            _outcome(run) or "running/killed",
            f"{run['counts'].get('posts/new', 0):,}",
            f"{found.get('posts', 0):,}",
            (found.get("coverage") or {}).get("verdict", ""),
            f"{found['entry']}  {kinds}".rstrip(),
        )


def _problem_lines(found: dict[str, Any]) -> list[str]:
    return [f"  ! {ForumProblem(**it)}" for it in found["problems"]]


def _job_line(job: dict[str, Any]) -> str:
    return f"job {job['job_id']}  {to_minute(job['turn'])} UTC  on {job['node']}  {job['outcome'] or 'submitted'}"


def _forum_lines(found: dict[str, Any], recent: int) -> Iterator[str]:
    yield f"{found['entry']}  {found.get('name') or ''}".rstrip()
    yield from _problem_lines(found)
    if found["forum_id"]:
        yield from _content_lines(found)
        yield from (f"  {_run_line(run)}" for run in found["runs"][:recent])
    if found["scheduled_job"]:
        yield f"  {_job_line(found['scheduled_job'])}"


def _content_lines(found: dict[str, Any]) -> Iterator[str]:
    if found["coverage"]:
        yield from (f"  {line}" for line in Coverage(**found["coverage"]).lines())
    deleted = f", and {found['posts_deleted']:,} deleted" if found["posts_deleted"] else ""
    yield f"  posts  {found['posts']:,} in {found['threads']:,} threads{deleted}"
    yield f"  cache  {found['pages']:,} pages, with {found['text_length']:,} characters of text"
    for kind in ("index", "thread"):
        states = [f"{row['count']:,} {_state(row)}" for row in found["urls"] if row["kind"] == kind]
        if states:
            yield f"  {kind:6} URLs: {', '.join(states)}"


def _state(row: dict[str, Any]) -> str:
    return f"{row['state']} ({row['reason'].replace('_', ' ')})" if row["reason"] else str(row["state"])


def _run_line(run: dict[str, Any]) -> str:
    counts = run["counts"]
    options = [
        f"{name}={','.join(value) if isinstance(value, list) else value}"
        for name, value in run["options"].items()
        if value not in ("new", "off")
    ]
    figures = f"{counts.get('requests', 0):,} requests, {counts.get('posts/new', 0):,} new posts"
    if counts.get("estimated_recall"):
        figures += f", estimated recall {counts['estimated_recall']:.0%}"
    if interval := counts.get("recall_interval"):
        figures += f" ({interval[0]:.0%} to {interval[1]:.0%}, by its own judgement)"
    started = to_minute(run["started_at"])
    outcome = _outcome(run) or "running, or killed"
    return f"run {run['id']}  {started} UTC  {outcome}: {figures}  [{' '.join(['v' + run['version'], *options])}]"


def _outcome(run: dict[str, Any]) -> str | None:
    return "previewed" if run["outcome"] == FINISHED and run["counts"].get("preview") else run["outcome"]


def _url_line(found: dict[str, Any]) -> str:
    rank = found["rank"] if found["page_rank"] is None else found["page_rank"]
    text = "" if found["text_length"] is None else f"{found['text_length']:,} chars"
    return f"{found['kind']:6} {rank:6.2f}  {_state(found):24} {text:>13}  {found['url']}"
