"""The stored pictures and attachments of posts."""

from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from flask import Blueprint, Response, abort, send_file

from ontoforum.store.content import files
from ontoforum.web.site import connection

blueprint = Blueprint("files", __name__)

# The forum chose the type, so only these are believed. All else, SVG and HTML included, is a download.
SHOWN = {f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
LONGEST_NAME = 120


@blueprint.get("/files/<digest>")
def file(digest: str) -> Response:
    held = files.with_digest(connection(), digest) or abort(404, "The store holds no such file.")
    kind = held.content_type.partition(";")[0].strip().lower()
    name = "".join(filter(str.isprintable, PurePosixPath(unquote(urlsplit(held.url).path)).name))[-LONGEST_NAME:]
    answer = send_file(
        BytesIO(files.content(connection(), digest)),
        kind if kind in SHOWN else files.UNKNOWN_TYPE,
        as_attachment=kind not in SHOWN,
        download_name=name or digest,
        etag=digest,
    )
    answer.headers.update(
        {"Content-Security-Policy": "sandbox; default-src 'none'", "Cache-Control": "private, no-cache"}
    )
    return answer
