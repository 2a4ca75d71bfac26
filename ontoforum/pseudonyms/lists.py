"""The user's own lists: words to keep, and further names to hide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ontoforum.errors import UserError
from ontoforum.pseudonyms.spelling import key_of
from ontoforum.textfiles import read_rows

KEEP_FILE, HIDE_FILE = "keep-words.txt", "hide-names.txt"  # in the data folder
HEADERS = frozenset(("name", "names", "word", "words", "original", "keep", "hide"))


@dataclass(frozen=True, slots=True)
class WordLists:
    """The entries of both lists, by their keys."""

    keep: dict[str, str] = field(default_factory=dict)
    hide: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, keep: Iterable[str] = (), hide: Iterable[str] = ()) -> WordLists:
        lists = cls(*({key: entry for entry in entries if (key := key_of(entry))} for entries in (keep, hide)))
        if both := lists.keep.keys() & lists.hide.keys():
            raise UserError(f"{lists.hide[min(both)]!r} is both kept and hidden. Take it out of one of the lists.")
        return lists

    @classmethod
    def read(cls, folder: Path, keep: Iterable[Path] = (), hide: Iterable[Path] = ()) -> WordLists:
        """The data folder's lists, if it has any, together with the files that are named."""

        def entries(own: Path, named: Iterable[Path], what: str) -> list[str]:
            return [entry for path in [*[own] * own.exists(), *named] for entry in _entries(path, what)]

        return cls.of(
            entries(folder / KEEP_FILE, keep, "list of words to keep"),
            entries(folder / HIDE_FILE, hide, "list of names to hide"),
        )


def _entries(path: Path, what: str) -> Iterator[str]:
    """Every cell below the header, if there is one. Of a table, such as the list of replacements, only one column."""
    rows = [cells for _, cells in read_rows(path, what)]
    headers = (
        (start, column)
        for start, cells in enumerate(rows[:5])
        for column, cell in enumerate(cells)
        if cell.casefold() in HEADERS and (not start or len(cells) > 1)
    )
    if (header := next(headers, None)) is None:
        return (cell for cells in rows for cell in cells)
    start, column = header
    is_table = len(rows[start]) > 1
    return (cell for cells in rows[start + 1 :] for cell in (cells[column : column + 1] if is_table else cells))
