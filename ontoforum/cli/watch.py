"""ontoforum watch"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from sqlalchemy import Row

from ontoforum.cli.support.common import (
    dir_option,
    echo_json,
    highlighted,
    json_option,
    one_line,
    printable,
    query_text,
    warn,
)
from ontoforum.cli.support.filters import filter_options
from ontoforum.cli.terms import topic_from_options
from ontoforum.errors import UserError
from ontoforum.store.database import Store
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import post_languages
from ontoforum.store.watches import watch_filters, watch_matches, watch_queries
from ontoforum.store.watches.watch_deliveries import hasten
from ontoforum.store.watches.watch_matches import summaries
from ontoforum.store.watches.watch_queries import Watch
from ontoforum.watching.definitions import Definer
from ontoforum.watching.records import Records, delivery_of, shown_webhook, snippet_of

WARNINGS_SHOWN = 20
_DEFINING_OPTIONS = (
    click.option("--ontology", "ontologies", multiple=True, metavar="A,B", help="Also match synonyms and subclasses."),
    click.option("--lexicon", metavar="FILE", help="A CSV file of your own terms, to match as well."),
    click.option("--webhook", metavar="URL", help="Send each match there, as JSON."),
    click.option("--pseudonymize", is_flag=True, help="Replace names, contacts and permalinks in the matches."),
    click.option("--replace", is_flag=True, help="Change a watch of the same name. Its matches stay."),
    filter_options,
    dir_option,
)


def _defining_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_DEFINING_OPTIONS):
        command = option(command)
    return command


@click.group()
def watch() -> None:
    """Keep queries that every new post is matched against."""


# -word is part of the query, as in a search.
@watch.command(context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("words", metavar="QUERY...", nargs=-1, required=True)
@_defining_options
def add(name: str, words: tuple[str, ...], **options: Any) -> None:
    """Watch for posts that meet a query, which is written as for a search."""
    text = query_text(words)
    query_text((name,))  # a mistyped option is no name
    added, changed, _ = _save(lambda definer: [definer.watch(name, text)], **options)
    done = "Added" if added else "Changed" if changed else "Kept"
    click.echo(f"{done} the watch {name!r}. It applies to the posts that crawls store from now on.")


@watch.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@_defining_options
def import_(file: Path, **options: Any) -> None:
    """Add the watches of a CSV file with the columns name, query and optionally webhook."""
    added, changed, kept = _save(lambda definer: definer.watches_in(file), **options)
    click.echo(f"Watches added: {added:,}. Changed: {changed:,}. Already there: {kept:,}.")


@watch.command("list")
@json_option
@dir_option
def list_(as_json: bool, folder: Path) -> None:
    """List the watches, with their numbers of matches."""
    row = None
    with Store(folder) as store, store.reading() as connection:
        for row in summaries(connection):
            if as_json:
                shown = {name: value for name, value in row._asdict().items() if name not in ("number", "id", "rule")}
                echo_json(shown | {"filters": watch_filters.filters_in(row.rule)})
            else:
                click.echo(_described(row))
    if row is None:
        click.echo("There is no watch. Add one with 'ontoforum watch add NAME QUERY'.", err=True)


@watch.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@dir_option
def remove(names: tuple[str, ...], folder: Path) -> None:
    """Remove watches and their matches. The posts stay."""
    with Store(folder) as store, store.writing() as connection:
        numbers = list({watch_queries.find(connection, name).number for name in names})
        watch_queries.remove(connection, numbers)
    click.echo(f"Watches removed: {len(numbers):,}.")


@watch.command()
@click.argument("name", required=False)
@click.option(
    "--limit", type=click.IntRange(1, 2**60), metavar="N", help="Show the newest N. By default 20; with --json, all."
)
@click.option("--pseudonymize", is_flag=True, help="Replace names, contacts and permalinks.")
@json_option
@dir_option
def matches(name: str | None, limit: int | None, pseudonymize: bool, as_json: bool, folder: Path) -> None:
    """Show the matches of one watch or of all, newest first."""
    with Store(folder) as store, store.reading() as connection:
        number = None if name is None else watch_queries.find(connection, name).number
        records, shown = Records(store.folder, pseudonymize=pseudonymize), 0
        for row in watch_matches.newest(connection, number, limit or (None if as_json else 20)):
            record, shown = records.of(connection, row), shown + 1
            if as_json:
                echo_json(record | {"delivery": delivery_of(row)})
                continue
            post, pieces = record["post"], snippet_of(row, record).pieces()
            facts = (post["author"], (post["date"] or "")[:10], post["board"], delivery_of(row))
            lines = (
                click.style(one_line(f"[{row.name}] {post['title'] or '(no title)'}"), bold=True),
                one_line(", ".join(filter(None, facts))),
                "".join(highlighted(printable(piece)) if marked else printable(piece) for piece, marked in pieces),
                post["url"] and click.style(one_line(post["url"]), dim=True),
            )
            click.echo("\n   ".join(filter(None, lines)) + "\n")
        if not shown:
            click.echo("No matches yet. A watch sees only the posts that are stored after it was added.", err=True)
        elif not as_json:
            click.echo(f"Matches shown: {shown:,} of {watch_matches.count(connection, number):,}.")


@watch.command()
@click.option("--now", is_flag=True, help="Also those whose next attempt is not due yet.")
@dir_option
def send(now: bool, folder: Path) -> None:
    """Send the matches that wait for their webhook. Crawls do so too."""
    from ontoforum.watching.webhooks import send_due

    with Store(folder) as store:
        if now:
            with store.writing() as connection:
                hasten(connection)
        sent = send_due(store)
    click.echo(f"Delivered: {sent.delivered:,}. Waiting: {sent.waiting:,}.")
    if sent.problems:
        listed = "; ".join(f"{host}: {problem}" for host, problem in sent.problems.items())
        raise UserError(f"Not every webhook took its matches ({listed}). They are kept: send again later.")
    if sent.waiting:
        click.echo("Those are not due yet. To send them anyway, add --now.", err=True)


def _save(
    define: Callable[[Definer], list[Watch]],
    ontologies: tuple[str, ...],
    lexicon: str | None,
    webhook: str | None,
    pseudonymize: bool,
    replace: bool,
    folder: Path,
    **filters: Any,
) -> tuple[int, int, int]:
    """How many were added, changed and left as they were."""
    sources = [*ontologies, *filter(None, [lexicon])]
    topic = topic_from_options(ontologies, (), lexicon, folder) if sources else None
    with Store(folder, create=True) as store:
        with store.reading() as connection:
            languages, limits = post_languages(connection), watch_filters.checked(connection, Filters(**filters))
        definer = Definer(languages, topic.ontology if topic else None, sources, webhook, pseudonymize, limits)
        defined = define(definer)
        with store.writing() as connection:
            added, changed = watch_queries.save(connection, defined, replace=replace)
    warnings = [*(topic.warnings if topic else ()), *definer.warnings]
    warn(
        warnings[:WARNINGS_SHOWN] + [f"and {len(warnings) - WARNINGS_SHOWN:,} more."] * (len(warnings) > WARNINGS_SHOWN)
    )
    return added, changed, len(defined) - added - changed


def _described(row: Row[Any]) -> str:
    facts = (
        f"matches: {row.matches:,}",
        watch_filters.in_words(watch_filters.filters_in(row.rule)),
        row.sources and f"widened by {', '.join(row.sources)}",
        row.pseudonymize and "pseudonyms",
        row.webhook and f"webhook at {shown_webhook(row.webhook)}",
        row.waiting and f"waiting: {row.waiting:,}" + (f" ({row.problem})" if row.problem else ""),
    )
    return f"{click.style(row.name, bold=True)}: {one_line(row.query)}\n   {one_line('; '.join(filter(None, facts)))}"
