"""WARC 1.1: each cached response, and after it a metadata record with what was found on the page."""

from __future__ import annotations

import gzip
import hashlib
import re
from base64 import b32encode
from collections.abc import Iterator
from datetime import UTC, datetime
from http.client import responses
from typing import BinaryIO
from uuid import uuid4

from w3lib.url import safe_url_string

from ontoforum import __version__
from ontoforum.exports import jsonl
from ontoforum.exports.software import software_of
from ontoforum.exports.source import ExportSource
from ontoforum.store.content.page_cache import Download, download_of

# The cache holds bodies unpacked, so these would mislead a reader.
_OF_THE_TRANSFER = ("content-encoding", "transfer-encoding")
_LINE_BREAKS = re.compile(r"[\r\n\0]+")


def write(source: ExportSource, output: BinaryIO) -> None:
    for record in _records(source):
        # Readers seek to a record, so each is compressed on its own.
        output.write(gzip.compress(record, 6) if source.is_gzipped else record)


def _records(source: ExportSource) -> Iterator[bytes]:
    info_id, now = _new_id(), datetime.now(UTC)
    info = f"software: ontoforum/{__version__}\r\nformat: WARC File Format 1.1\r\n"
    yield _record("warcinfo", info_id, now, "application/warc-fields", info.encode(), {})
    for page in source.pages():
        download, response_id = download_of(page, page.url), _new_id()
        about = {"WARC-Target-URI": safe_url_string(page.url), "WARC-Warcinfo-ID": info_id}
        yield _record(
            "response",
            response_id,
            download.fetched_at,
            "application/http; msgtype=response",
            _http_head(download) + download.body,
            about | {"WARC-Payload-Digest": _digest(download.body)},
        )
        facts = {name: getattr(page, name) for name in ("kind", "forum_id", "thread_id", "rank", "members_only")}
        facts |= {"software": software_of(download.body), "posts": source.selected.posts_on(page)}
        about |= {"WARC-Refers-To": response_id}
        yield _record("metadata", _new_id(), download.fetched_at, "application/json", jsonl.encoded(facts), about)


def _http_head(download: Download) -> bytes:
    lines = [f"HTTP/1.1 {download.status} {responses.get(download.status, '')}"]
    length = str(len(download.body))
    for name, value in download.headers:
        is_untrue = name.lower() in _OF_THE_TRANSFER or (name.lower() == "content-length" and value != length)
        lines.append(f"{'X-Archive-Orig-' * is_untrue}{name}: {value}")
    if download.header("content-length") != length:
        lines.append(f"Content-Length: {length}")
    return "".join(_LINE_BREAKS.sub(" ", line) + "\r\n" for line in [*lines, ""]).encode("latin-1", "replace")


def _record(kind: str, name: str, date: datetime, media_type: str, block: bytes, more: dict[str, str]) -> bytes:
    headers = {
        "WARC-Type": kind,
        "WARC-Record-ID": name,
        "WARC-Date": date.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        **more,
        "WARC-Block-Digest": _digest(block),
        "Content-Type": media_type,
        "Content-Length": len(block),
    }
    head = "".join(f"{header}: {value}\r\n" for header, value in headers.items())
    return b"WARC/1.1\r\n%b\r\n%b\r\n\r\n" % (head.encode(), block)


def _new_id() -> str:
    return f"<{uuid4().urn}>"


def _digest(data: bytes) -> str:
    return "sha1:" + b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()
