"""Boards that have no page of their own, and are only a label in the rows of a list of all threads."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ontoforum.learning.links.sketch import Sketch
from ontoforum.pages.layout.records import Record
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.outline import span_between
from ontoforum.pages.page import Page

BOARD_NAMES = re.compile(r"categor|board|forum|section", re.IGNORECASE)
LONGEST_LABEL = 60
ROWS_A_BOARD = 3  # at least, on average
FEWEST_BOARDS = 3  # unless the markup calls them so, since two words may be "open" and "closed"


def labels_in(page: Page, row: Record) -> dict[str, str]:
    """The row's short texts that are no links, dates or numbers, by the tag and class of their elements."""
    layout, labels = page.layout, {}
    for place in span_between(layout.outline.pieces, row.start, row.end):
        text, element = layout.outline.pieces[place].text, layout.outline.pieces[place].element
        if not (element.link or place in layout.dated_pieces or text[0].isdigit() or len(text) > LONGEST_LABEL):
            cell = f"{element.tag}{element.order}" if element.tag == "td" else element.tag
            labels[".".join([cell, *element.classes[:1]])] = text
    return labels


def board_label(page: Page, rows: LinkGroup, threads: Mapping[str, Sketch]) -> str | None:
    """The element that names each row's board: most rows have it, with the same few words again and again.

    So may their authors' names, but those are on the `threads` that the rows lead to, which are given by their URLs.
    """
    columns: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for link, row in zip(rows.links, rows.rows, strict=True):
        for name, text in labels_in(page, row).items():
            columns[name][link.url] = text
    for name, column in sorted(columns.items(), key=lambda it: not BOARD_NAMES.search(it[0])):
        boards, sampled = len(set(column.values())), column.keys() & threads.keys()
        if len(column) >= max(0.8 * len(rows.links), ROWS_A_BOARD * boards) and boards > 1 and sampled:
            is_nobody = not any(_shows(threads[url].texts, column[url]) for url in sampled)
            if BOARD_NAMES.search(name) or (is_nobody and boards >= FEWEST_BOARDS):
                return name
    return None


def _shows(texts: Sequence[str], label: str) -> bool:
    """Whether a page has the label, or its last word, as it has the name in "by ann"."""
    word = re.sub(r"\d", "", label).strip().rpartition(" ")[2]
    return any(word in text for text in texts if len(text) < 2 * LONGEST_LABEL)
