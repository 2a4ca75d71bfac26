"""CSV as Excel wants it: UTF-8 with a byte order mark, and no cell that it would run or spill."""

from __future__ import annotations

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from ontoforum.exports import jsonl

if TYPE_CHECKING:
    from ontoforum.exports.source import ExportSource

LONGEST_CELL = 32_767  # in UTF-16 units; Excel spills the rest into a new row, where it could start a formula
CUT_MARK = " [cut]"
_FORMULA = re.compile(r"[\t\r\n]|[\s\u200b\ufeff]*[-=+@－＝＋＠]")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def write(source: ExportSource, output: BinaryIO) -> None:
    output.writelines(lines(source.posts(), source.fields, lambda: source.counts.update(["cut_cells"])))


def lines(
    records: Iterable[Mapping[str, Any]], fields: Sequence[str], on_cut: Callable[[], None] = lambda: None
) -> Iterator[bytes]:
    line = io.StringIO()
    writer = csv.writer(line)

    def row(cells: Iterable[object]) -> bytes:
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        return line.getvalue().encode(errors="replace")

    yield BOM_UTF8 + row(fields)
    for record in records:
        yield row([_cell(record[name], on_cut) for name in fields])


def _cell(value: object, on_cut: Callable[[], None]) -> object:
    if isinstance(value, bool | list | dict):
        text = jsonl.encoded(value).decode()
    elif isinstance(value, str):
        text = _CONTROLS.sub("", value)
        text = f"'{text}" if _FORMULA.match(text) else text
    else:
        return value
    if 2 * len(text) > LONGEST_CELL and len(units := text.encode("utf-16-le", "replace")) > 2 * LONGEST_CELL:
        on_cut()
        return units[: 2 * (LONGEST_CELL - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
    return text
