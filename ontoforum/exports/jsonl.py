"""JSON Lines: one post a line, in UTF-8."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from ontoforum.exports.source import ExportSource

# JSON allows these as they are, but they would steer a terminal or make some readers see the end of a line.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def write(source: ExportSource, output: BinaryIO) -> None:
    output.writelines(lines(source.posts(), source.fields))


def lines(records: Iterable[Mapping[str, Any]], fields: Sequence[str]) -> Iterator[bytes]:
    return (encoded({name: record[name] for name in fields}) + b"\n" for record in records)


def encoded(value: object) -> bytes:
    line = _encode(value)
    if not line.isascii() or "\x7f" in line:
        line = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
    return line.encode(errors="backslashreplace")  # half a surrogate pair becomes its JSON escape
