"""What an import says of the archive itself."""

import sys
import time

import click

from ontoforum.archives.archive import Archive
from ontoforum.cli.support.common import printable
from ontoforum.cli.support.running import PRINT_EVERY, REDRAW_EVERY

MOST_DAMAGE_SHOWN = 20


def index_with_progress(archive: Archive) -> None:
    on_terminal = sys.stderr.isatty()
    due = time.monotonic() + 1
    for share in archive.index():
        if time.monotonic() > due:
            due = time.monotonic() + (REDRAW_EVERY if on_terminal else PRINT_EVERY)
            line = f"Indexing the archive: {archive.catalogue.size():,} found" + (f", {share:.0%}" if share else "")
            click.echo(f"\r\x1b[K{line}" if on_terminal else line, nl=not on_terminal, err=True)
    if on_terminal:
        click.echo("\r\x1b[K", nl=False, err=True)


def print_damage(archive: Archive) -> None:
    count, first = archive.catalogue.damage(MOST_DAMAGE_SHOWN)
    if count:
        click.echo(
            f"Warning: {count:,} damaged or unreadable part{'s' * (count > 1)} of the archive left out:", err=True
        )
    for place, cause in first:
        click.echo(printable(f"  {place}: {cause}"), err=True)
    if count > len(first):
        click.echo(f"  and {count - len(first):,} more", err=True)
