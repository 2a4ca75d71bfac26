"""ontoforum crawl"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from ontoforum.cli.common import dir_option, echo_json, json_option, printable
from ontoforum.crawling.report import Report

Command = TypeVar("Command", bound=Callable[..., Any])

settings_option = click.option(
    "-s", "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A Scrapy or ontoforum setting."
)
render_option = click.option("--render", metavar="MODE", help="For forums that scripts build: splash or browser.")
feed_option = click.option("-O", "--output", metavar="FILE", help="Also write the new and changed posts to this file.")
_TOPIC_AND_SCOPE = (
    click.option("--ontology", multiple=True, metavar="NAMES", help="Files or bundled names: health, vehicles, space."),
    click.option(
        "--keywords", multiple=True, metavar="WORDS", help="Classes of the ontology, or plain terms without one."
    ),
    click.option("--lexicon", metavar="FILE", help="A CSV of your own terms."),
    click.option("--focus", metavar="MODE", help="With a topic: tunnel (the default), order or average."),
    click.option(
        "--recall", metavar="SHARE", help="With tunnel: the share of the relevant threads to aim for, as in 0.9."
    ),
    click.option("--boards", multiple=True, metavar="BOARDS", help="Only these boards, by name or URL."),
    click.option("--exclude-boards", multiple=True, metavar="BOARDS", help="Never these boards."),
    click.option("--since", metavar="DATE", help="Only threads that were active since then."),
)


def topic_options(command: Command) -> Command:
    for option in reversed(_TOPIC_AND_SCOPE):
        command = option(command)
    return command


@click.command()
@click.argument("url", required=False)
@click.option("--seeds", metavar="FILE", help="A list of URLs to start from, instead of URL.")
@topic_options
@click.option(
    "--refresh", metavar="WHICH", help="Also read known threads again: all, an age such as 30d, or cache (no request)."
)
@render_option
@click.option("--files", is_flag=True, help="Also fetch attachments, pictures and styles from the forum's own site.")
@click.option("--all-files", is_flag=True, help="The same, and from other hosts too.")
@feed_option
@settings_option
@dir_option
@json_option
def crawl(
    folder: Path,
    settings: tuple[str, ...],
    output: str | None,
    as_json: bool,
    files: bool,
    all_files: bool,
    **arguments: Any,
) -> None:
    """Crawl the forum that URL is a page of. Run it again to resume or update.

    Lists are comma-separated.
    """
    from ontoforum.cli.running import exit_status, run_spider
    from ontoforum.spiders.forum import ForumSpider

    given = given_arguments(arguments) | {"files": "all" if all_files else "site" if files else "off"}
    reports, _ = run_spider(ForumSpider, given, folder, settings, output)
    print_reports(reports, as_json)
    raise SystemExit(exit_status(reports))


def given_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: ",".join(it) if isinstance(it, tuple) else it for name, it in arguments.items() if it != ()}


def print_reports(reports: Sequence[Report], as_json: bool) -> None:
    for report in reports:
        if as_json:
            fields = ("url", "forum_id", "outcome", "problem", "counts", "estimated_recall", "notes")
            echo_json({name: getattr(report, name) for name in fields})
        elif report.forum_id and report.counts["requests"] + report.counts["pages/thread"] + report.total("captures/"):
            click.echo(printable("\n".join(report.summary())))
