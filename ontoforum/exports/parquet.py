"""Parquet, with quotations, concepts, links and files as lists of structs."""

import json
from itertools import islice
from typing import Any, BinaryIO

from ontoforum.errors import UserError
from ontoforum.exports.source import ExportSource

try:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter
except ImportError:
    raise UserError("The parquet format needs pyarrow. Run: pip install 'ontoforum[parquet]'") from None

POSTS_CONVERTED_AT_ONCE = 200
ROW_GROUP_BYTES = 16 * 2**20

# The rest is text. So are dates, which differ in their precision and in whether they have a zone.
_TYPES = {
    "position": pa.int64(),
    "revision": pa.int64(),
    "members_only": pa.bool_(),
    "rank": pa.float64(),
    "relevant": pa.bool_(),
    "quotes": pa.list_(
        pa.struct([("author", pa.string()), ("text", pa.string()), ("offset", pa.int64()), ("depth", pa.int64())])
    ),
    "links": pa.list_(pa.struct([("url", pa.string()), ("text", pa.string())])),
    "files": pa.list_(pa.struct([("url", pa.string()), ("name", pa.string()), ("kind", pa.string())])),
    "mentions": pa.list_(pa.string()),
    "poll": pa.struct(
        [("question", pa.string()), ("options", pa.list_(pa.struct([("text", pa.string()), ("votes", pa.int64())])))]
    ),
    "concepts": pa.list_(
        pa.struct(
            [("iri", pa.string()), ("label", pa.string()), ("count", pa.int64()), ("words", pa.list_(pa.string()))]
        )
    ),
}
# The writer holds every row group's statistics until the end, so only short columns have them.
_WITH_STATISTICS = ["thread_id", "forum_id", "date", "rank"]


def write(source: ExportSource, output: BinaryIO) -> None:
    schema = pa.schema([(name, _TYPES.get(name, pa.string())) for name in source.fields])
    posts = source.posts()
    group: list[Any] = []
    size = 0
    with ParquetWriter(output, schema, compression="zstd", write_statistics=_WITH_STATISTICS) as writer:
        while rows := list(islice(posts, POSTS_CONVERTED_AT_ONCE)):
            try:
                group.append(pa.RecordBatch.from_pylist(rows, schema))
            except UnicodeEncodeError:
                group.append(pa.RecordBatch.from_pylist(_without_surrogates(rows), schema))
            size += group[-1].nbytes
            if size >= ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))


def _without_surrogates(rows: list[dict[str, Any]]) -> Any:
    return json.loads(json.dumps(rows, ensure_ascii=False).encode(errors="replace"))
