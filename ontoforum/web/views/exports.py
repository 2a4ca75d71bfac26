"""Downloading what a search has found, or a whole forum, in any of the export's formats."""

import shutil
from collections import deque
from collections.abc import Generator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, send_file
from sqlalchemy import Connection

from ontoforum.exports import spreadsheet
from ontoforum.exports.formats import FORMATS
from ontoforum.exports.manifest import checksums_in, manifest_of
from ontoforum.exports.output import MANIFEST
from ontoforum.exports.publisher import Publisher
from ontoforum.exports.source import ExportSource
from ontoforum.exports.streams import MEDIA_TYPES, stream
from ontoforum.pseudonyms import report
from ontoforum.pseudonyms.posts import AUTHORS, STRICT, Pseudonyms
from ontoforum.query.expansion import Expansion
from ontoforum.store.reports.export import Selected, Selection
from ontoforum.web import asked, figures
from ontoforum.web.site import connection, figure, site

blueprint = Blueprint("exports", __name__)

# Each format's label, what it is for, and the name of its file. A folder comes as a ZIP file.
OFFERS = {
    "csv": ("CSV", "A row for each post, for spreadsheets", "posts.csv"),
    "jsonl": ("JSON Lines", "Every field of every post, for programs", "posts.jsonl"),
    "parquet": ("Parquet", "Typed columns, for pandas, R and DuckDB", "posts.parquet"),
    "convokit": ("ConvoKit", "A corpus for the conversation toolkit", "convokit.zip"),
    "replies": ("Replies", "Who answers, quotes or mentions whom, as an edge list", "replies.csv"),
    "trends": ("Trends", "Posts by concept and month, beside all posts", "trends.csv"),
    "sioc": ("SIOC", "Linked data, in Turtle", "posts.ttl"),
    "warc": ("WARC", "The cached pages, as a web archive", "pages.warc"),
    "wacz": ("WACZ", "The same with an index, for ReplayWeb.page", "pages.wacz"),
    "website": ("Website", "A static copy with a search, to read or publish", "website.zip"),
    "mbox": ("mbox", "A mail for each post, for mail programs", "posts.mbox"),
    "pages": ("Pages", "The cached pages, as files", "pages.zip"),
}


@blueprint.get("/export")
def formats(problem: str | None = None) -> str:
    selection = _selection()
    selected = Selected(connection(), replace(selection, with_deleted=False))
    return render_template(
        "export.html",
        offers={name: (FORMATS[name], *OFFERS[name]) for name in OFFERS},
        filters=asked.filters_as_typed(),
        deleted=selected.deleted_left_out(),
        left_out=figure(figures.left_out, selection),
        problem=problem,
    )


@blueprint.get("/posts.<format_name>")
def download(format_name: str) -> Response | tuple[str, int]:
    if format_name not in FORMATS:
        abort(404, f"There is no such format. The formats are: {', '.join(FORMATS)}.")
    pseudonymize, selection = _mode(), _selection()
    if FORMATS[format_name].is_public and not asked.argument("members_only"):
        selection = replace(selection, with_members_only=False)
    if pseudonymize and FORMATS[format_name].is_raw:
        label = OFFERS[format_name][0]
        return formats(f"{label} holds raw pages, which show every name. Choose another, or no pseudonyms."), 400
    return (_streamed if format_name in MEDIA_TYPES else _written)(format_name, selection, pseudonymize)


@blueprint.get("/replacements.csv")
def replacements() -> Response:
    """The private list of what a download with pseudonyms replaces."""
    source = _source(connection(), _selection(), site().folder, _mode() or STRICT)
    assert source.pseudonyms is not None
    source.fields = ("text",)
    deque(source.posts(), maxlen=0)
    lines = spreadsheet.lines(report.replacements(source.pseudonyms), report.COLUMNS)
    headers = {"Content-Disposition": "attachment; filename=replacements.csv"}
    return Response(b"".join(lines), headers=headers, content_type=MEDIA_TYPES["csv"])


def _mode() -> str | None:
    """Only its own name asks for the weaker form."""
    named = asked.argument("pseudonymize")
    return named and (AUTHORS if named == AUTHORS else STRICT)


def _selection() -> Selection:
    query = asked.query()
    return Selection(
        asked.filters(), query.query if isinstance(query, Expansion) else query, bool(asked.argument("deleted"))
    )


def _source(view: Connection, selection: Selection, folder: Path, pseudonymize: str | None) -> ExportSource:
    source = ExportSource(Selected(view, selection))
    if pseudonymize:
        source.pseudonyms = Pseudonyms.of_folder(folder, pseudonymize)
    return source


def _streamed(name: str, selection: Selection, pseudonymize: str | None) -> Response:
    own = site()

    def chunks() -> Generator[bytes]:
        with own.reading() as view:
            yield from stream(name, _source(view, selection, own.folder, pseudonymize).posts())

    rest = chunks()
    first = next(rest, b"")  # so that a bad filter gets its message, and not half a file
    headers = {"Content-Disposition": f"attachment; filename={OFFERS[name][2]}"}
    response = Response(chain([first], rest), headers=headers, content_type=MEDIA_TYPES[name])
    response.call_on_close(rest.close)
    return response


def _written(name: str, selection: Selection, pseudonymize: str | None) -> Response:
    """Written whole first. The open file outlives its folder, so nothing is left behind however the download ends."""
    form, source = FORMATS[name], _source(connection(), selection, site().folder, pseudonymize)
    if form.is_public:
        source.publisher = Publisher(*map(asked.argument, Publisher._fields))
    with TemporaryDirectory(prefix="ontoforum-", ignore_cleanup_errors=True) as scratch:
        path = Path(scratch, name)
        if form.is_folder:
            path.mkdir()
            source.count_omissions(form.is_raw)
            form.writer()(source, path)
            options: dict[str, Any] = {"format": name, **request.args, "pseudonymize": pseudonymize}
            options |= source.publisher._asdict()
            (path / MANIFEST).write_bytes(manifest_of(source, options, checksums_in(path)))
            path = Path(shutil.make_archive(str(path), "zip", scratch, name))
        else:
            with path.open("wb") as output:
                form.writer()(source, output)
        answer = send_file(path.open("rb"), "application/octet-stream", True, OFFERS[name][2])
        answer.content_length = path.stat().st_size
    return answer
