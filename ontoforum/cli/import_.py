"""ontoforum import"""

import sys
import time
from pathlib import Path
from typing import Any

import click

from ontoforum.archives.archive import Archive
from ontoforum.cli.common import dir_option, json_option, printable
from ontoforum.cli.crawl import argument_options, feed_option, given_arguments, print_reports, settings_option
from ontoforum.cli.running import INTERRUPTED, PRINT_EVERY, REDRAW_EVERY, exit_status, run_spider
from ontoforum.crawling.options import SCOPE, STEERING, TOPIC, Options
from ontoforum.errors import UserError
from ontoforum.seeds import clean_url
from ontoforum.spiders.archive import ArchiveSpider

MOST_DAMAGE_SHOWN = 20


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--url", metavar="URL", help="Only the forum that this is a page of, instead of all in the archive.")
@argument_options(*TOPIC, *STEERING, *SCOPE)
@click.option("--no-files", is_flag=True, help="Leave out the attachments, pictures and styles that the archive has.")
@feed_option
@settings_option
@dir_option
@json_option
def import_(
    paths: tuple[str, ...],
    no_files: bool,
    folder: Path,
    settings: tuple[str, ...],
    output: str | None,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Read the forums in WARC and WACZ files, and in folders made by wget or HTTrack.

    Nothing is requested. Run it again to resume.
    """
    given = given_arguments(arguments) | {"files": "off" if no_files else "all"}
    url = Options.parse(given, ArchiveSpider.arguments).url
    archive, status = None, INTERRUPTED
    try:
        archive = Archive(paths, folder.expanduser(), None if url is None else clean_url(url))
        _index(archive)
        reports, _ = run_spider(ArchiveSpider, given | {"archive": archive}, folder, settings, output)
        print_reports(reports, as_json)
        _print_damage(archive)
        status = exit_status(reports)
    except KeyboardInterrupt:
        click.echo("\nStopped. The same command goes on from here.", err=True)
    except (UserError, OSError) as error:
        status = 1
        if isinstance(error, UserError):
            raise
        raise UserError(
            f"{error.filename or 'The import'}: {error.strerror or error}. "
            "Check that you may read the archive, and that the data folder is on a disk with free space."
        ) from error
    finally:
        if archive:
            archive.close(keep=status == INTERRUPTED)
    raise SystemExit(status)


def _index(archive: Archive) -> None:
    on_terminal = sys.stderr.isatty()
    due = time.monotonic() + 1
    for share in archive.index():
        if time.monotonic() > due:
            due = time.monotonic() + (REDRAW_EVERY if on_terminal else PRINT_EVERY)
            line = f"Indexing the archive: {archive.catalogue.size():,} found" + (f", {share:.0%}" if share else "")
            click.echo(f"\r\x1b[K{line}" if on_terminal else line, nl=not on_terminal, err=True)
    if on_terminal:
        click.echo("\r\x1b[K", nl=False, err=True)


def _print_damage(archive: Archive) -> None:
    count, first = archive.catalogue.damage(MOST_DAMAGE_SHOWN)
    if count:
        click.echo(
            f"Warning: {count:,} damaged or unreadable part{'s' * (count > 1)} of the archive left out:", err=True
        )
    for place, cause in first:
        click.echo(printable(f"  {place}: {cause}"), err=True)
    if count > len(first):
        click.echo(f"  and {count - len(first):,} more", err=True)
