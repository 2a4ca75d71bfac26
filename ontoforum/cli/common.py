"""Options and output that the commands share."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

DEFAULT_FOLDER = "ontoforum-data"
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(path_type=Path),
    default=DEFAULT_FOLDER,
    envvar="ONTOFORUM_DIR",
    show_default=True,
    help="The data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


def printable(text: str) -> str:
    """Text from a forum must not be able to steer the terminal."""
    return CONTROL_CHARACTERS.sub("", text)


def echo_json(row: Mapping[str, Any]) -> None:
    line = json.dumps(row, ensure_ascii=False)
    click.echo(CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", line).encode())
