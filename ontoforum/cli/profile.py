"""ontoforum profile"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from sqlalchemy import Row

from ontoforum.cli.support.common import dir_option, echo_json, json_option, printable
from ontoforum.coverage.doubts import Doubt
from ontoforum.crawling.forum.samples import CachedSamples
from ontoforum.errors import UserError
from ontoforum.learning.profile import Profile, forum_id
from ontoforum.store.content import forums
from ontoforum.store.database import Store
from ontoforum.store.reports.status import all_forums
from ontoforum.store.search.filters import find_forum


@click.command()
@click.argument("forum", required=False)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the profile to this file, for editing.")
@click.option(
    "--load", type=click.Path(path_type=Path), help="Take an edited profile back. It is then used as it stands."
)
@click.option(
    "--relearn", is_flag=True, help="Drop the patterns and the template, so that the next crawl learns them anew."
)
@dir_option
@json_option
def profile(
    forum: str | None, output: Path | None, load: Path | None, relearn: bool, folder: Path, as_json: bool
) -> None:
    """Show what was learned about FORUM: its id, its entry or a part of it. With one forum stored, leave it out."""
    with Store(folder) as store:
        row = _chosen(store, forum)
        learned = row.profile
        if load or relearn:
            blank = {"entry": row.entry, "name": row.name, "patterns": {}}
            learned = _replace(store, row, Profile.read(load) if load else Profile.from_dict(blank), bool(load))
    if output:
        try:
            output.write_text(json.dumps(learned, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        except OSError as error:
            raise UserError(f"{output} cannot be written: {error.strerror}. Choose another file.") from None
        click.echo(f"Wrote {output}. After editing it, take it back with --load.", err=True)
    elif as_json:
        echo_json(learned)
    else:
        click.echo(printable("\n".join(_lines(learned))))


def _chosen(store: Store, name: str | None) -> Row[Any]:
    with store.reading() as connection:
        rows = all_forums(connection)
        fitting = [row for row in rows if name is None or Profile.from_dict(row.profile).patterns.allows(name)]
        if len(fitting) == 1:
            return fitting[0]
        if name is None:
            raise UserError(f"The store holds {len(rows)} forums. Name one; 'ontoforum status' lists them.")
        return find_forum(connection, name)


def _replace(store: Store, row: Row[Any], new: Profile, is_edited: bool) -> dict[str, Any]:
    if forum_id(new.entry) != forum_id(row.entry):
        raise UserError(f"That is the profile of {new.entry}, not of {row.entry}. Name the forum that it belongs to.")
    new.edited = is_edited
    let_go = store.claim(row.id)
    if let_go is None:
        raise UserError(
            f"{row.entry} is being crawled, which would overwrite the profile. Wait for the crawl, or stop it."
        )
    try:
        with store.writing() as connection:
            # The next crawl reads every listing again, since the new patterns may find more in them.
            forums.change(connection, row.id, forums.profile_columns(new.to_dict()) | {"round_started": None})
            forums.reopen_listings(connection, row.id)
        if new.template:
            doubts = CachedSamples(store, row.id, new).doubts()
            with store.writing() as connection:
                forums.set_doubts(connection, row.id, doubts)
            for doubt in doubts:
                click.echo(printable(str(Doubt(**doubt))), err=True)
    finally:
        let_go()
    return new.to_dict()


def _lines(learned: dict[str, Any]) -> Iterator[str]:
    for name in ("entry", "name", "language", "date_order"):
        yield f"{name.replace('_', ' '):12} {learned[name] or 'unknown'}"
    if learned["edited"]:
        yield "edited       yes: used as it stands"
    for name, rules in learned["patterns"].items():
        for rule in rules:
            yield f"{name.replace('_', ' '):12} {rule['regex']}"
            yield from (f"{'':12}   e.g. {example}" for example in rule["examples"][:1])
    for role, looks in learned.get("next_links", {}).items():
        yield from (f"{role + ' next':12} {look}" for look in looks)
    for name, finders in (learned["template"] or {}).items():
        if isinstance(finders, bool):
            yield from ["post bylines are cut from the text"] * finders
            continue
        shown = [finder if isinstance(finder, str) else _in_words(finder) for finder in finders]
        if shown:
            yield f"post {name:7} {', else '.join(shown)}"


def _in_words(finder: dict[str, Any]) -> str:
    places = (f"{selector} ({side} the body)" for side, selector in finder.items() if side not in ("within", "label"))
    return " ".join(places) + (f" after {finder['label']!r}" if "label" in finder else "")
