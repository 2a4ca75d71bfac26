"""Read a user's text or CSV file the way that people, Windows and spreadsheets save it."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from pathlib import Path

from ontoforum.errors import UserError

Row = tuple[int, list[str]]

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
    text = decode(data)
    if "\x00" in text:
        raise UserError(f"The {what} {path} is not a text file. Save it as plain text or CSV (UTF-8).")
    return text


def read_rows(path: str | Path, what: str) -> list[Row]:
    """The rows as (line number, trimmed cells), without empty rows, trailing empty cells and `#` comments.

    Title rows do not disturb the choice of delimiter. They are returned like any other row, since only the
    caller knows what its header or its data look like.
    """
    text = read_text(path, what)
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


def decode(data: bytes) -> str:
    """Unicode in any of its encodings, or else a Windows code page. Line ends become line feeds."""
    if encoding := _wide_encoding(data):
        text = data.decode(encoding, "replace")
    else:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = _decode_code_page(data.removeprefix(codecs.BOM_UTF8))
    # Joined files carry a byte order mark in the middle, and old DOS tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of every ASCII character.
    sample = data[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) / 40, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_code_page(data: bytes) -> str:
    """Western text has an accent here and there. Only whole words of high bytes are worth a guess."""
    high = re.findall(rb"[\x80-\xff]+", data)
    if sum(len(run) for run in high if len(run) > 2) > sum(map(len, high)) / 2:
        from charset_normalizer import from_bytes

        guess = from_bytes(data, cp_isolation=["cp1251", "cp932", "gb18030", "cp950", "cp949", "cp1253"]).best()
        if guess is not None:
            return str(guess)
    return data.decode("cp1252", "replace")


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
