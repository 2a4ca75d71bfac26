"""ontoforum crawl"""

from pathlib import Path
from typing import Any

import click

from ontoforum.cli.common import dir_option, echo_json, json_option, printable

settings_option = click.option(
    "-s", "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A Scrapy or ontoforum setting."
)
render_option = click.option("--render", metavar="MODE", help="For forums that scripts build: splash or browser.")


@click.command()
@click.argument("url", required=False)
@click.option("--seeds", metavar="FILE", help="A list of URLs to start from, instead of URL.")
@click.option("--ontology", multiple=True, metavar="NAMES", help="Files or bundled names: health, vehicles, space.")
@click.option("--keywords", multiple=True, metavar="WORDS", help="Classes of the ontology, or plain terms without one.")
@click.option("--lexicon", metavar="FILE", help="A CSV of your own terms.")
@click.option("--focus", metavar="MODE", help="With a topic: tunnel (the default), order or average.")
@click.option("--recall", metavar="SHARE", help="With tunnel: the share of the relevant threads to aim for, not 0.85.")
@click.option("--boards", multiple=True, metavar="BOARDS", help="Only these boards, by name or URL.")
@click.option("--exclude-boards", multiple=True, metavar="BOARDS", help="Never these boards.")
@click.option("--since", metavar="DATE", help="Only threads that were active since then.")
@click.option(
    "--refresh", metavar="WHICH", help="Also read known threads again: all, an age such as 30d, or cache (no request)."
)
@render_option
@click.option("-O", "--output", metavar="FILE", help="Also write the new and changed posts to this file.")
@settings_option
@dir_option
@json_option
def crawl(folder: Path, settings: tuple[str, ...], output: str | None, as_json: bool, **arguments: Any) -> None:
    """Crawl the forum that URL is a page of. Run it again to resume or update.

    Lists are comma-separated.
    """
    from ontoforum.cli.running import exit_status, run_spider
    from ontoforum.spiders.forum import ForumSpider

    given = {
        name: ",".join(value) if isinstance(value, tuple) else value for name, value in arguments.items() if value != ()
    }
    reports, _ = run_spider(ForumSpider, given, folder, settings, output)
    for report in reports:
        if as_json:
            fields = ("url", "forum_id", "outcome", "problem", "counts", "notes")
            echo_json({name: getattr(report, name) for name in fields} | report.topic_figures())
        elif report.forum_id and report.counts["requests"] + report.counts["pages/thread"]:
            click.echo(printable("\n".join(report.summary())))
    raise SystemExit(exit_status(reports))
