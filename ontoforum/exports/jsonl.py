"""JSON Lines: one post a line, in UTF-8."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

# JSON allows these as they are, but they would steer a terminal or make some readers see the end of a line.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def write(records: Iterable[Mapping[str, Any]], output: BinaryIO) -> int:
    count = 0
    for record in records:
        line = _encode(record)
        if not line.isascii() or "\x7f" in line:
            line = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
        output.write(line.encode(errors="backslashreplace") + b"\n")  # half a surrogate pair becomes its JSON escape
        count += 1
    return count
