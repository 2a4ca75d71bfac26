"""WARC 1.1: each cached response, and after it a metadata record with what was found on the page."""

from __future__ import annotations

import re
from datetime import UTC
from http.client import responses
from io import BytesIO
from typing import BinaryIO

from w3lib.url import safe_url_string
from warcio import StatusAndHeaders, WARCWriter

from ontoforum import __version__
from ontoforum.exports import jsonl
from ontoforum.exports.archival.software import software_of
from ontoforum.exports.source import ExportSource
from ontoforum.store.content.page_cache import Download, download_of

# The cache holds bodies unpacked, so these would mislead a reader.
_OF_THE_TRANSFER = ("content-encoding", "transfer-encoding")
_LINE_BREAKS = re.compile(r"[\r\n\0]+")


class _Head(StatusAndHeaders):  # type: ignore[misc]
    """An HTTP head in the server's own bytes. warcio would percent-encode, or fail on, those beyond ASCII."""

    def to_ascii_bytes(self, filter_func: object = None) -> bytes:
        return f"{self.to_str()}\r\n".encode("latin-1", "replace")


def write(source: ExportSource, output: BinaryIO) -> None:
    writer = WARCWriter(output, gzip=source.is_gzipped, warc_version="1.1")

    def add(uri: str | None, kind: str, body: bytes, headers: dict[str, str], head: _Head | None = None) -> str:
        record = writer.create_warc_record(
            uri, kind, BytesIO(body), len(body), warc_headers_dict=headers, http_headers=head
        )
        writer.write_record(record)
        return str(record.rec_headers["WARC-Record-ID"])

    info = f"software: ontoforum/{__version__}\r\nformat: WARC File Format 1.1\r\n"
    info_id = add(None, "warcinfo", info.encode(), {})
    for page in source.pages():
        download = download_of(page, page.url)
        date = download.fetched_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        about = {"WARC-Date": date, "WARC-Warcinfo-ID": info_id}
        response_id = add(safe_url_string(page.url), "response", download.body, about, _http_head(download))
        facts = {name: getattr(page, name) for name in ("kind", "forum_id", "thread_id", "rank", "members_only")}
        facts |= {"software": software_of(download.body), "posts": source.selected.posts_on(page)}
        about |= {"WARC-Refers-To": response_id, "Content-Type": "application/json"}
        # With the page's URI on this record, pywb would replay it in place of the page.
        add(None, "metadata", jsonl.encoded(facts), about)


def _http_head(download: Download) -> _Head:
    headers, length = [], str(len(download.body))
    for name, value in download.headers:
        is_untrue = name.lower() in _OF_THE_TRANSFER or (name.lower() == "content-length" and value != length)
        headers.append(("X-Archive-Orig-" * is_untrue + _LINE_BREAKS.sub(" ", name), _LINE_BREAKS.sub(" ", value)))
    if download.header("content-length") != length:
        headers.append(("Content-Length", length))
    return _Head(f"{download.status} {responses.get(download.status, '')}", headers, protocol="HTTP/1.1")
