"""ontoforum copy"""

from __future__ import annotations

import os
from pathlib import Path

import click

from ontoforum.cli.support.common import dir_option, echo_json, json_option
from ontoforum.errors import UserError
from ontoforum.pseudonyms.keys import KEY_FILE
from ontoforum.store.copying import copy_store
from ontoforum.store.database import URL_VARIABLE, Store


@click.command()
@click.argument("url", required=False)
@dir_option
@json_option
def copy(url: str | None, folder: Path, as_json: bool) -> None:
    """Copy the data folder's store into the empty PostgreSQL database at URL.

    URL is by default ONTOFORUM_DATABASE_URL. Every id stays the same, and crawls go on where they were.
    The folder is left as it is.
    """

    def tell(table: str, rows: int) -> None:
        if as_json:
            echo_json({"table": table, "rows": rows})
        elif rows:
            click.echo(f"{rows:>12,}  {table}")

    if not (url := url or os.environ.get(URL_VARIABLE)):
        raise UserError(f"Name the database to copy into: set {URL_VARIABLE} to postgresql://USER:PASSWORD@HOST/NAME.")
    with Store(folder, url="") as source, Store(folder, create=True, url=url) as target:
        copy_store(source, target, tell)
    click.echo(
        f"Copied the store into {target.name}. Every command uses it while {URL_VARIABLE} names it.", err=as_json
    )
    if (key := source.folder / KEY_FILE).exists():
        click.echo(f"To keep the pseudonyms, set ONTOFORUM_PSEUDONYM_KEY on every node to the text of {key}.", err=True)
