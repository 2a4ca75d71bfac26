"""Compiled ontologies and term tables, kept as JSON. Any entry may be missing or damaged: it is then made again."""

from __future__ import annotations

import hashlib
import json
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ontoforum import __version__

# Raise this whenever the same files would compile to something else.
FORMAT = 4
ENTRIES_KEPT = 40


class Cache:
    """Keeps JSON values by key in a folder. Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def get(self, *key: object) -> Any:
        if self.folder is None:
            return None
        path = self.folder / _file_name(key)
        try:
            checksum, _, content = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        with suppress(OSError):
            path.touch()
        return json.loads(content) if checksum == _checksum(content) else None

    def put(self, value: object, *key: object) -> None:
        """Keep a value if possible: a read-only or full disk costs time, not the crawl."""
        if self.folder is None:
            return
        content = json.dumps(value, separators=(",", ":")).encode()
        draft = self.folder / f"{uuid.uuid4().hex}.topic.jsonl"
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_checksum(content) + b"\n" + content)
            draft.replace(self.folder / _file_name(key))
            by_last_use = sorted(self.folder.glob("*.topic.jsonl"), key=lambda path: path.stat().st_mtime)
            for stale in by_last_use[:-ENTRIES_KEPT]:
                stale.unlink()


def _file_name(key: object) -> str:
    return hashlib.sha256(json.dumps([FORMAT, __version__, key]).encode()).hexdigest()[:32] + ".topic.jsonl"


def _checksum(content: bytes) -> bytes:
    return str(zlib.crc32(content)).encode()
