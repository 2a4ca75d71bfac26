"""Read a user's text or CSV file the way that people, Windows and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import logging
import re
from collections import Counter
from pathlib import Path

from w3lib.encoding import html_to_unicode

from ontoforum.errors import UserError

logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DELIMITERS = "\t;,|"
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t;,]*(?=\n|$)', re.IGNORECASE)
# Forums put commas and semicolons in their URLs, so a line that is one URL says nothing about the delimiter.
LONE_URL = re.compile(r'(?!.*[;,|]https?://)(?:https?://|[\w.-]+\.\w+[:/])[^\s"]*[^\s";,|]', re.IGNORECASE)
SAMPLE_LINES = 500


def read_text(path: str | Path, what: str) -> str:
    """The file's text, with plain line feeds. `what` names the file in errors, as in "seed list"."""
    data = read_bytes(path, what)
    if data.startswith(WORKBOOK_SIGNATURES):
        raise UserError(f"The {what} {path} is a workbook or an archive. Save it as CSV (UTF-8) and name that file.")
    return decode(data, path, what)


def read_rows(path: str | Path, what: str) -> list[Row]:
    return rows_of(read_text(path, what), path, what)


def rows_of(text: str, path: str | Path, what: str) -> list[Row]:
    """The rows as (line number, trimmed cells), without empty rows, trailing empty cells and `#` comments.

    Title rows do not disturb the choice of delimiter. They are returned like any other row, since only the
    caller knows what its header or its data look like.
    """
    declared = SEPARATOR_LINE.match(text)
    lines = io.StringIO(text[declared.end() :] if declared else text).readlines()
    # Comments are blanked before parsing, so that a quotation mark in one cannot open a cell.
    lines = ["\n" if line.lstrip().startswith("#") else line for line in lines]
    reader = csv.reader(lines, delimiter=declared[1] if declared else _delimiter_of(lines), skipinitialspace=True)
    rows: list[Row] = []
    start = 1
    try:
        for raw_cells in reader:
            if reader.line_num > start and "".join(lines[start - 1 : reader.line_num]).count('"') % 2:
                raise csv.Error("a quotation mark is never closed")
            cells = [cell.strip() for cell in raw_cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith("#"):
                rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"The {what} {path} is not valid CSV at line {start}: {error}. Correct that line.") from error
    return rows


def read_bytes(path: str | Path, what: str, at_most: int = -1) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(at_most)
    except FileNotFoundError:
        raise UserError(f"The {what} {path} does not exist. Check the path, which starts from {Path.cwd()}.") from None
    except IsADirectoryError:
        raise UserError(f"The {what} {path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise UserError(f"The {what} {path} cannot be read: {error.strerror}. Check the path and its access.") from None


def decode(data: bytes, path: str | Path, what: str) -> str:
    """The text, with plain line feeds. No message quotes it, since it may hold a password."""
    encoding, text = html_to_unicode(None, data)
    # Joined files carry a byte order mark in the middle, and old DOS tools end a file with Ctrl-Z.
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if "\0" in text:
        raise UserError(
            f"The {what} {path} is not a text file, or is in UTF-32 or in UTF-16 without a byte order mark. "
            "Save it as text in UTF-8."
        )
    if "\ufffd" in text:
        try:
            data.decode(encoding)  # published files do contain that character
        except UnicodeDecodeError:
            line = text.count("\n", 0, text.index("\ufffd")) + 1
            raise UserError(
                f"The {what} {path} claims to be in {encoding}, but line {line} is not. Save it as UTF-8."
            ) from None
    if not (encoding.startswith("utf") or text.isascii()):
        # A few words can fit several code pages, and only their author knows which is meant.
        advice = "If its letters come out wrong, save it as UTF-8."
        logger.warning("The %s %s is read as %s, which it declares or seems to be in. %s", what, path, encoding, advice)
    return text


def _delimiter_of(lines: list[str]) -> str:
    """The delimiter that gives the most rows the same number of cells; a tab, which is harmless, if none does."""
    filled = [line for line in lines if line.strip()][:SAMPLE_LINES]
    telling = [line for line in filled if not LONE_URL.fullmatch(line.strip())]

    def agreement(delimiter: str) -> tuple[int, int]:
        try:
            widths = Counter(len(row) for row in csv.reader(telling, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return 0, 0
        return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))

    return max(DELIMITERS, key=agreement)
