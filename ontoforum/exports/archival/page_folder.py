"""A folder of the cached pages as they were served, with an index."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ontoforum.exports import spreadsheet
from ontoforum.exports.source import ExportSource
from ontoforum.store.content.page_cache import decompress

COLUMNS = ("file", "url", "kind", "forum_id", "thread_id", "rank", "fetched_at", "status", "encoding", "members_only")
PAGES_A_FOLDER = 1000
LONGEST_HINT = 60


def write(source: ExportSource, folder: Path) -> None:
    with (folder / "index.csv").open("wb") as index:
        index.writelines(spreadsheet.lines(_saved(source, folder), COLUMNS))


def _saved(source: ExportSource, folder: Path) -> Iterator[dict[str, Any]]:
    for page in source.pages():
        # The number makes the name unique and no device's. The rest only helps a person to find the page.
        hint = re.sub("[^a-z0-9]+", "-", page.address.lower().partition("/")[2])[:LONGEST_HINT].strip("-")
        name = f"pages/{page.number // PAGES_A_FOLDER:04}/{page.number:07}-{hint or 'home'}.html"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(decompress(page.body))
        yield page._asdict() | {"file": name}
