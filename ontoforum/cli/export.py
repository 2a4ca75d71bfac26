"""ontoforum export"""

from __future__ import annotations

from contextlib import suppress
from os.path import realpath
from pathlib import Path
from typing import Any

import click

from ontoforum.cli.common import dir_option
from ontoforum.cli.filters import filter_options
from ontoforum.errors import UserError
from ontoforum.exports.formats import WRITERS


@click.command()
@click.option("--format", "format_name", type=click.Choice(list(WRITERS)), default="jsonl", show_default=True)
@click.option(
    "-o",
    "--output",
    "path",
    type=click.Path(path_type=Path, readable=False),
    help="The file to write, instead of standard output. It is replaced only when the export is complete.",
)
@click.option("--query", "query_text", metavar="QUERY", help="Only posts that 'ontoforum search' finds for this.")
@filter_options
@dir_option
def export(format_name: str, path: Path | None, query_text: str | None, folder: Path, **filters: Any) -> None:
    """Write out the stored posts, thread by thread."""
    from ontoforum.exports.output import opened
    from ontoforum.store.database import Store
    from ontoforum.store.search import all_posts
    from ontoforum.store.search_filters import Filters
    from ontoforum.topics.query import parse_query

    query = None if query_text is None else parse_query(query_text)
    path = None if path is None or str(path) == "-" else path.expanduser()
    with suppress(BrokenPipeError), Store(folder) as store, store.reading() as connection:
        if path and _belongs_to(store.path, path):
            raise UserError(f"{path} is part of the store itself. Name another file.")
        records = all_posts(connection, query, Filters(**filters))
        with opened(path) as output:
            count = WRITERS[format_name](records, output)
        if path:
            click.echo(f"Wrote {count:,} {'post' if count == 1 else 'posts'} to {path}.", err=True)
        elif not count:
            click.echo("No posts match.", err=True)


def _belongs_to(database: Path, path: Path) -> bool:
    return realpath(path) in (realpath(database) + suffix for suffix in ("", "-wal", "-shm"))
