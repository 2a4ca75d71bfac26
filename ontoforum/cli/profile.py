"""ontoforum profile"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ontoforum.cli.support.common import dir_option, echo_json, json_option, printable
from ontoforum.cli.support.rereading import read_cache_again
from ontoforum.crawling.teaching import teach as teaching
from ontoforum.crawling.teaching.cache import Cached
from ontoforum.errors import UserError
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile
from ontoforum.store.database import Store


@click.command()
@click.argument("forum", required=False)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the profile to this file, for editing.")
@click.option(
    "--load", type=click.Path(path_type=Path), help="Take an edited profile back. It is then used as it stands."
)
@click.option(
    "--relearn", is_flag=True, help="Drop the patterns and the template, so that the next crawl learns them anew."
)
@click.option("--try", "is_trial", is_flag=True, help="With --load, only show what would change.")
@dir_option
@json_option
def profile(
    forum: str | None,
    output: Path | None,
    load: Path | None,
    relearn: bool,
    is_trial: bool,
    folder: Path,
    as_json: bool,
) -> None:
    """Show what was learned about FORUM: its id, its entry or a part of it. With one forum stored, leave it out."""
    if is_trial and not load:
        raise UserError("--try shows what a profile would change. Name one with --load.")
    given = replace(Profile.read(load), edited=True) if load else None
    with Store(folder, create=bool(given) and not is_trial) as store:
        stored = Cached.named(store, forum, given.entry if given else None)
        new = given or (_blank(stored.profile) if relearn else None)
        effect = teaching.load(stored, new, is_trial) if new else None
    if effect and load:
        click.echo(printable(repr(effect)), err=not is_trial)
        if is_trial:
            return
        if new and new.template:
            read_cache_again(effect.entry, folder)
    learned = (new or stored.profile).to_dict()
    if output:
        try:
            output.write_text(json.dumps(learned, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        except OSError as error:
            raise UserError(f"{output} cannot be written: {error.strerror}. Choose another file.") from None
        click.echo(f"Wrote {output}. After editing it, load it with --load.", err=True)
    elif as_json:
        echo_json(learned)
    else:
        click.echo(printable("\n".join(f"{label:18} {value}" for label, value in _rows(learned))))


def _blank(old: Profile) -> Profile:
    """What the user has taught stays."""
    return Profile(Patterns(old.entry), old.name, captions=old.captions, examples=old.examples)


def _rows(learned: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The label and the value of each line that shows a profile."""
    for name in ("entry", "name", "language", "date_order"):
        yield name.replace("_", " "), learned[name] or "unknown"
    if learned["edited"]:
        yield "edited", "yes: used as it stands"
    for name, rules in learned["patterns"].items():
        for rule in rules:
            yield name.replace("_flip", " pagination").replace("_", " "), rule["regex"]
            yield from (("", f"  e.g. {example}") for example in rule["examples"][:1])
    yield from ((name, learned[name]["selector"]) for name in ("title", "board") if name in learned)
    if "examples" in learned:
        yield "examples", f"{len(learned['examples'])}, which 'ontoforum teach --list' shows"
    for role, looks in learned.get("next_links", {}).items():
        yield from ((f"{role} next link", look) for look in looks)
    for name, finders in (learned["template"] or {}).items():
        if finders is True:
            yield "post bylines", "cut from the text"
        elif finders:
            yield f"post {name}", ", else ".join(it if isinstance(it, str) else _in_words(it) for it in finders)


def _in_words(finder: dict[str, Any]) -> str:
    places = (f"{selector} ({side} the body)" for side, selector in finder.items() if side not in ("within", "label"))
    return " ".join(places) + (f" after {finder['label']!r}" if "label" in finder else "")
