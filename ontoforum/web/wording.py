"""Numbers, dates, links and the store's codes, as the templates show them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from flask import request

from ontoforum.urls.normalize import host_of
from ontoforum.urls.states import reason_named

OUTCOMES = {"shutdown": "stopped", "cut_short": "stopped", "closespider_pagecount": "page limit reached"}


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def words(code: str) -> str:
    return code.replace("_", " ")


def reason(code: str | None) -> str:
    return reason_named(code).sentence


def outcome(code: str | None) -> str:
    return OUTCOMES.get(code, words(code)) if code else "running, or killed"


def web_link(url: str | None) -> str:
    """Only http and https may become a link: a forum's javascript: URL must not."""
    return url if url and host_of(url) else "#"


def topic(options: Mapping[str, Any]) -> str:
    files = [*options.get("ontology", ()), *filter(None, [options.get("lexicon")])]
    parts = (", ".join(PurePath(name).name for name in files), ", ".join(options.get("keywords", ())))
    return ": ".join(filter(None, parts))


def here_with(path: str | None = None, **changed: Any) -> str:
    """This page's address with some arguments changed, or dropped if None, and back on its first page."""
    arguments = request.args.to_dict() | {"page": None, "post": None} | changed
    query = urlencode({name: value for name, value in arguments.items() if value not in (None, "")})
    return (path or request.script_root + request.path) + "?" * bool(query) + query


FILTERS: dict[str, Callable[..., str]] = {
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "rank": lambda value: "–" if value is None else f"{value:.2f}",
    "moment": lambda text: (text or "")[:16].replace("T", " "),
    "file_name": lambda path: PurePath(path).name,
    "forum_name": lambda forum: forum.name or host_of(forum.entry) or forum.entry,
    **{function.__name__: function for function in (counted, words, reason, outcome, web_link, topic)},
}
