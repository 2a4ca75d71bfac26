"""The ontoforum command. Each subcommand is the function of its name in the module of its name."""

from __future__ import annotations

import io
import sys
from importlib import import_module
from typing import Any

import click

from ontoforum import __version__
from ontoforum.cli.common import printable
from ontoforum.errors import UserError

COMMANDS = (
    "crawl",
    "preview",
    "status",
    "profile",
    "search",
    "terms",
    "export",
    "forget",
    "serve",
    "watch",
    "schedule",
    "copy",
)


class Commands(click.Group):
    """Imports each subcommand when it is asked for, and turns a `UserError` into click's error message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"ontoforum.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a forum's text need not fit the terminal's encoding
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=Commands)
@click.version_option(__version__, message="ontoforum %(version)s")
def main() -> None:
    """Crawl any web forum into clean posts, and search them."""
