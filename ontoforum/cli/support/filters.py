"""The options that narrow a search or an export. Their names are the fields of `Filters`."""

from collections.abc import Callable
from typing import TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., None])

_OPTIONS = (
    click.option("--forum", metavar="FORUM", help="Only this forum: its id, its entry URL, its name or a part of one."),
    click.option("--board", metavar="NAME", help="Only this board."),
    click.option("--author", metavar="NAME", help="Only posts by this author."),
    click.option("--since", metavar="DATE", help="Only posts of this date or later: 2024, 2024-03 or 2024-03-31."),
    click.option("--until", metavar="DATE", help="Only posts of this date or earlier."),
    click.option("--concept", metavar="CLASS", help="Only posts in which the crawl found this class: an IRI or label."),
    click.option("--narrower", is_flag=True, help="With --concept: also the classes below it."),
    click.option("--relevant/--not-relevant", default=None, help="Only threads that are on the topic, or are not."),
    click.option("--min-rank", type=float, metavar="RANK", help="Only threads with at least this rank."),
)


def filter_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
