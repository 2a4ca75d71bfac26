"""ontoforum status"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ontoforum.cli.common import dir_option, echo_json, json_option, printable


@click.command()
@click.argument("forum", required=False)
@click.option("--urls", "list_urls", is_flag=True, help="List every URL with its kind, rank, state and amount of text.")
@click.option("--runs", "recent", type=click.IntRange(0), default=3, show_default=True, help="How many runs to show.")
@dir_option
@json_option
def status(forum: str | None, list_urls: bool, recent: int, folder: Path, as_json: bool) -> None:
    """Show what the store holds, for every forum or for FORUM, and how its runs went."""
    from ontoforum.store.database import Store
    from ontoforum.store.search_filters import find_forum
    from ontoforum.store.status import all_forums, forum_status, found_urls, recent_runs

    with Store(folder) as store, store.reading() as connection:
        chosen = [find_forum(connection, forum)] if forum else all_forums(connection)
        for row in chosen:
            for found in found_urls(connection, row.id) if list_urls else [forum_status(connection, row, recent)]:
                if as_json:
                    echo_json(found)
                else:
                    click.echo(printable(_url_line(found) if list_urls else "\n".join(_forum_lines(found))))
        if not (as_json or forum or list_urls):
            for run in recent_runs(connection, None, recent):
                click.echo(printable(f"{run['url']}\n  {_run_line(run)}"))
            if not chosen:
                click.echo("The store holds no forum yet. Run 'ontoforum crawl URL'.")


def _forum_lines(found: dict[str, Any]) -> Iterator[str]:
    warning = "  ! STOPPED YIELDING: no new post in its last runs" * found["stopped_yielding"]
    yield f"{found['entry']}  {found['name'] or ''}{warning}"
    advertised = found["posts_advertised"]
    share = f" of {advertised:,} advertised ({found['posts'] / advertised:.0%})" if advertised else ""
    deleted = f", and {found['posts_deleted']:,} deleted" if found["posts_deleted"] else ""
    yield f"  posts  {found['posts']:,}{share} in {found['threads']:,} threads{deleted}"
    yield f"  cache  {found['pages']:,} pages, with {found['text_length']:,} characters of text"
    for kind in ("index", "thread"):
        states = [f"{row['count']:,} {_state(row)}" for row in found["urls"] if row["kind"] == kind]
        if states:
            yield f"  {kind:6} URLs: {', '.join(states)}"
    yield from (f"  {_run_line(run)}" for run in found["runs"])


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
    started = run["started_at"][:16].replace("T", " ")
    outcome = run["outcome"] or "running, or killed"
    return f"run {run['id']}  {started} UTC  {outcome}: {figures}  [{' '.join(['v' + run['version'], *options])}]"


def _url_line(found: dict[str, Any]) -> str:
    rank = found["rank"] if found["page_rank"] is None else found["page_rank"]
    text = "" if found["text_length"] is None else f"{found['text_length']:,} chars"
    return f"{found['kind']:6} {rank:6.2f}  {_state(found):24} {text:>13}  {found['url']}"
