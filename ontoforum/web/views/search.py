"""Searching and narrowing the posts, and downloading what was found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from dataclasses import fields
from itertools import chain
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from sqlalchemy import Row

from ontoforum.errors import UserError
from ontoforum.exports.streams import MEDIA_TYPES, stream
from ontoforum.query.expansion import Expansion, Reason, expand
from ontoforum.query.parser import parse_query
from ontoforum.query.snippets import MarkedText
from ontoforum.query.tree import Query
from ontoforum.store.database import StoreError
from ontoforum.store.reports import browse
from ontoforum.store.reports.status import all_forums
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import Hit, all_posts, post_languages, search_posts
from ontoforum.web import figures
from ontoforum.web.paging import Paging
from ontoforum.web.site import connection, figure, offered_ontologies, site

blueprint = Blueprint("search", __name__)

HITS_A_PAGE = 20
MOST_LISTED = 2000  # without keywords there is no best, and sorting a whole forum by date takes too long
MOST_SUGGESTED = 300
FILTERS = tuple(field.name for field in fields(Filters) if field.name != "min_rank")


@blueprint.get("/")
def search() -> str | tuple[str, int]:
    forums = all_forums(connection())
    if not forums:
        return render_template("welcome.html", folder=site().folder)
    shown: dict[str, Any] = {"forums": forums, "hits": None, "problem": None, **_suggestions(forums)}
    shown["filters"] = {name: value for name in FILTERS if (value := _argument(name))}
    try:
        query, filters = _query(), _filters()
        if query is not None or filters != Filters():
            shown |= _results(query, filters)
    except StoreError:
        raise
    except UserError as error:
        return render_template("search.html", **shown | {"problem": str(error)}), 400
    return render_template("search.html", **shown)


@blueprint.get("/posts.<format_name>")
def download(format_name: str) -> Response:
    if format_name not in MEDIA_TYPES:
        abort(404, f"Posts can be downloaded as {' or '.join(MEDIA_TYPES)}. 'ontoforum export' has more formats.")
    own, query, filters = site(), _query(), _filters()

    def chunks() -> Generator[bytes]:
        with own.reading() as view:
            yield from stream(format_name, all_posts(view, query, filters))

    rest = chunks()
    first = next(rest, b"")  # so that a bad filter gets its message, and not half a file
    headers = {"Content-Disposition": f"attachment; filename=posts.{format_name}"}
    response = Response(chain([first], rest), headers=headers, content_type=MEDIA_TYPES[format_name])
    response.call_on_close(rest.close)
    return response


def _argument(name: str) -> str | None:
    return request.args.get(name, "").strip() or None


def _filters() -> Filters:
    named: dict[str, Any] = {name: _argument(name) for name in FILTERS}
    return Filters(**named)


def _query() -> Query | Expansion | None:
    text, name = _argument("q"), _argument("ontology")
    if text is None or name is None:
        return parse_query(text) if text else None
    if name not in offered_ontologies():
        raise UserError("That ontology is not on offer. Choose one from the list, or start the server with --ontology.")
    # A forum's own topic has its lexicon too.
    saved = (forum.options for forum in all_forums(connection()) if forum.options.get("ontology") == [name])
    topic = site().topics.of(next(saved, {"ontology": [name]}))
    assert topic is not None
    return expand(parse_query(text), topic.ontology, post_languages(connection()))


def _results(query: Query | Expansion | None, filters: Filters) -> dict[str, Any]:
    paging, is_cut = Paging.asked(HITS_A_PAGE), False
    if query is None:
        numbers = browse.filtered_posts(connection(), filters, MOST_LISTED + 1)
        total, is_cut = min(len(numbers), MOST_LISTED), len(numbers) > MOST_LISTED
        posts = browse.post_records(connection(), numbers[:total][paging.offset : paging.offset + paging.size])
        hits = [Hit(post, 0.0, MarkedText(post["text"], ()).snippet(), {}) for post in posts]
    else:
        results = search_posts(connection(), query, filters, limit=paging.size, offset=paging.offset)
        total, hits = results.total, list(results.hits)
    widened: list[Reason] = query.reasons_for(query.reasons) if isinstance(query, Expansion) else []
    warnings = query.warnings() if isinstance(query, Expansion) else []
    return {"hits": hits, "total": total, "is_cut": is_cut, "paging": paging, "widened": widened, "warnings": warnings}


def _suggestions(forums: list[Row[Any]]) -> dict[str, Any]:
    """The boards and concepts that the filters can take, the largest first."""
    contents = figure(figures.contents) or {}
    chosen = [own for name, own in contents.items() if name == _argument("forum")] or contents.values()
    boards: Counter[str | None] = Counter()
    concepts: Counter[str] = Counter()
    labels: dict[str, str] = {}
    for own in chosen:
        boards += own.boards
        concepts += own.census.concepts
        labels |= own.census.labels
    return {
        "contents": contents,
        "boards": [(name, count) for name, count in boards.most_common(MOST_SUGGESTED) if name],
        "concepts": concepts.most_common(MOST_SUGGESTED),
        "labels": labels,
        "own_ontology": next((name for forum in forums for name in forum.options.get("ontology", ())), None),
    }
