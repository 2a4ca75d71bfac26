"""The formats by name. Each is a module with a `write` that streams posts out and returns how many there were."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, BinaryIO

from ontoforum.exports import jsonl

WRITERS: dict[str, Callable[[Iterable[Mapping[str, Any]], BinaryIO], int]] = {"jsonl": jsonl.write}
