"""The JSON that a page carries for its scripts or for search engines, and what it tells of posts and boards."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from typing import Any

from ontoforum.pages.dates import parse_machine_date
from ontoforum.pages.document import Document, fold_spaces, letters

Json = dict[str, Any]

ASSIGNED = re.compile(r"[=(]\s*(?=[{\[]\s*[\"{])")
ASSIGNMENTS_TRIED = 20
TAG = re.compile(r"<[^<>]*>")
LETTERS_COMPARED = 200
CREATED_KEY = re.compile(r"creat|publish|posted|^(?:post_?)?(?:date|time)(?:stamp)?(?:_?iso)?$", re.IGNORECASE)
AUTHOR_KEYS = ("author", "creator", "user", "username")
NAME_KEYS = ("name", "title", "displayName", "username")
TITLE_KEYS = ("title", "headline", "name", "subject")
SECTION_KEYS = ("articlesection", "category", "categories", "board", "forum", "section", "ispartof", "tags")
WHOLE_SITES = ("WebSite", "Organization")


@dataclass(frozen=True, slots=True)
class PostData:
    """What the JSON says of one post."""

    date: str | None
    key: str | None
    author: str | None


class Embedded:
    """Finds a post's or a thread's record in a page's JSON by its words, whatever the JSON's schema."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def posts(self, texts: Sequence[str]) -> list[PostData | None]:
        """For each text, the dated record that holds it. Equal texts take their records in turn."""
        holders: dict[str, list[PostData]] = {}
        for record in self._records:
            if date := _date_of(record):
                data = PostData(date, _key_of(record), self._name_under(record, AUTHOR_KEYS))
                for opening in {_opening(_plain(value)) for value in record.values() if isinstance(value, str)}:
                    if data not in holders.setdefault(opening, []):
                        holders[opening].append(data)
        holders.pop("", None)
        # A thread's record may repeat its first post, and comes before the posts' own.
        openings = [_opening(text) for text in texts]
        for opening, found in holders.items():
            del found[: max(len(found) - openings.count(opening), 0)]
        return [holders[opening].pop(0) if holders.get(opening) else None for opening in openings]

    @cached_property
    def section(self) -> str | None:
        """The name of the board that the page's thread is in."""
        document = self._document
        title = letters(document.heading)
        own = [it for it in self._records if any(letters(_text(it.get(key))) == title != "" for key in TITLE_KEYS)]
        names = [
            *(self._name_under(record, SECTION_KEYS[:-1]) for record in own),
            document.attribute('meta[property$="article:section"], meta[itemprop="articleSection"]', "content"),
            *self._trail()[:0:-1],
            *(self._name_under(record, SECTION_KEYS[-1:]) for record in own),
        ]
        return next((name for name in names if name and letters(name) != title), None)

    @cached_property
    def _records(self) -> list[Json]:
        return list(_objects([value for script in self._document.scripts for value in _values_in(script)]))

    def _trail(self) -> list[str]:
        trail = next((it for it in self._records if it.get("@type") == "BreadcrumbList"), {})
        return [_name(step) or _name(step.get("item")) for step in _listed(trail.get("itemListElement"))]

    def _name_under(self, record: Json, keys: Sequence[str]) -> str | None:
        fields = {name.lower(): value for name, value in record.items()}
        for key in keys:
            value = fields.get(key)
            value = value[0] if isinstance(value, list) and value else value
            if isinstance(value, str) and not value.isdecimal() and "://" not in value:
                return _text(value)
            # Of a board and its sub-board, the latter comes last.
            for entry in reversed(_listed(fields.get(key))):
                if entry.get("@type") not in WHOLE_SITES and (name := _name(entry) or self._name_of_reference(entry)):
                    return name
        return None

    def _name_of_reference(self, reference: Json) -> str:
        """A record may stand elsewhere, and be referred to by its id and type."""
        wanted = {key: reference[key] for key in ("id", "@id", "type") if key in reference}
        same = (it for it in self._records if wanted and all(it.get(key) == wanted[key] for key in wanted))
        return next(filter(None, map(_name, same)), "")


def _values_in(script: str) -> Iterator[Any]:
    """A script's JSON: all of it, or the literals that it assigns or passes on."""
    decoder, end = json.JSONDecoder(strict=False), 0
    script = "=" + script
    for _ in range(ASSIGNMENTS_TRIED):
        if not (found := ASSIGNED.search(script, end)):
            return
        try:
            value, end = decoder.raw_decode(script, found.end())
        except (ValueError, RecursionError):
            end = found.end()
        else:
            yield value


def _objects(value: Any) -> Iterator[Json]:
    """All objects in document order. JSON:API's `attributes` and `relationships` count as their object's own fields."""
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            for key in ("attributes", "relationships"):
                if isinstance(value.get(key), dict):
                    value = value.pop(key) | value
            yield value
            stack += reversed(value.values())
        elif isinstance(value, list):
            stack += reversed(value)


def _listed(value: Any) -> list[Json]:
    value = value.get("data", value) if isinstance(value, dict) else value
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, dict)]


def _text(value: Any) -> str:
    return fold_spaces(unescape(value[:300]).encode(errors="replace").decode()) if isinstance(value, str) else ""


def _name(record: Any) -> str:
    return next(filter(None, (_text(record.get(key)) for key in NAME_KEYS)), "") if isinstance(record, dict) else ""


def _plain(markup: str) -> str:
    return unescape(TAG.sub("", markup))


def _opening(text: str) -> str:
    return letters(text[: 20 * LETTERS_COMPARED])[:LETTERS_COMPARED]


def _date_of(record: Json) -> str | None:
    values = (str(value) for key, value in record.items() if isinstance(value, str | int) and CREATED_KEY.search(key))
    return next(filter(None, (parse_machine_date(value) for value in values if 6 <= len(value) <= 60)), None)


def _key_of(record: Json) -> str | None:
    key = record.get("id")
    return str(key) if isinstance(key, str | int) and str(key).isalnum() else None
