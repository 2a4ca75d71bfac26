"""A sorted mapping in a temporary file, so that an export's memory does not grow with the forum."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any, Self


class DiskMap:
    """Maps text to JSON values. The first value of a key stays, and the file goes with the `with` block."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE map (key BLOB PRIMARY KEY, value TEXT)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    def add(self, key: str, value: Any = True) -> bool:
        """Returns whether the key is new."""
        row = (_packed(key), json.dumps(value))
        return bool(self._database.execute("INSERT OR IGNORE INTO map VALUES (?, ?)", row).rowcount)

    def get(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM map WHERE key = ?", (_packed(key),)).fetchone()
        return row and json.loads(row[0])

    def items(self, prefix: str = "", reverse: bool = False) -> Iterator[tuple[str, Any]]:
        """Those whose key has the prefix, in the order of the keys' bytes."""
        query = f"SELECT key, value FROM map WHERE key >= ? AND key < ? ORDER BY key {'DESC' * reverse}"
        rows = self._database.execute(query, (_packed(prefix), _packed(prefix) + b"\xff"))
        return ((key.decode(errors="surrogatepass"), json.loads(value)) for key, value in rows)


def _packed(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
