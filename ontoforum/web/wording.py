"""Numbers, dates, links and the store's codes, as the templates show them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from flask import request

from ontoforum.urls.normalize import host_of

REASONS = {
    "barren_board": "Its board had stopped giving relevant threads.",
    "low_rank": "The thread's earlier pages were not on the topic.",
    "below_average": "The page that links to it ranked below the running average.",
    "outside_scope": "Its board is outside the chosen boards.",
    "too_old": "It has not been active since the chosen date.",
    "duplicate": "It is another address of a page that the store has.",
    "nothing_new": "It lies past the last page, or repeats an earlier one.",
    "another_thread": "It looked like a next page, but belongs to another thread.",
    "no_pattern": "It matches none of the learned patterns.",
    "no_posts": "No posts were found on it.",
    "robots_txt": "The site's robots.txt does not allow it.",
    "off_site": "It leads to another site.",
    "login_wall": "It is for members only.",
    "needs_script": "It is an empty shell that scripts fill in.",
    "not_found": "The server says that it does not exist.",
    "not_a_page": "It is a file, and no web page.",
    "forbidden": "The server refused it.",
    "challenge": "The server asked for a challenge to be solved.",
    "rate_limited": "The server asked for fewer requests.",
    "unreachable": "The server did not answer.",
    "sample": "Drawn at random from the skipped threads, to estimate the recall.",
    "recall": "Skipped at first, and taken up later.",
    "relevant": "Skipped at first, and then found to be relevant or asked for.",
    "update": "The listing shows new posts in it.",
    "unlisted": "It is linked to, but no board lists it.",
}
OUTCOMES = {"shutdown": "stopped", "cut_short": "stopped", "closespider_pagecount": "page limit reached"}


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def words(code: str) -> str:
    return code.replace("_", " ")


def reason(code: str | None) -> str:
    if code and code.startswith("http_"):
        return f"The server answered with status {code.removeprefix('http_')}."
    return REASONS.get(code or "", "")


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
