"""What an export holds and which runs it came from, so that a corpus can be cited and made again."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ontoforum import __version__
from ontoforum.exports.source import ExportSource
from ontoforum.store.sql import timestamp


def manifest_of(source: ExportSource, options: Mapping[str, Any], files: Sequence[str]) -> bytes:
    """The JSON that describes an export. Its counts are complete only once the export is written."""
    given = {name: value for name, value in options.items() if value not in (None, ()) and value is not False}
    if source.pseudonyms and "author" in given:
        given["author"] = "[hidden]"
    manifest = {
        "ontoforum": __version__,
        "exported_at": timestamp(),
        "options": given,
        "files": files,
        "counts": source.counts,
        "coverage": list(source.selected.coverage(source.forum_ids)),
        "runs": list(source.selected.runs(source.forum_ids)),
    }
    return json.dumps(manifest, indent=2).encode() + b"\n"
