"""Any posts as a download."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ontoforum.exports import jsonl, spreadsheet
from ontoforum.store.content.post_records import FIELDS

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
_LINES = {"jsonl": jsonl.lines, "csv": spreadsheet.lines}
_CHUNK = 64 * 1024


def stream(format_name: str, records: Iterable[Mapping[str, Any]], fields: Sequence[str] = FIELDS) -> Iterator[bytes]:
    """The records in one of the formats of `MEDIA_TYPES`, in chunks. They are read only as the chunks are taken."""
    chunk = bytearray()
    for line in _LINES[format_name](records, fields):
        chunk += line
        if len(chunk) >= _CHUNK:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)
