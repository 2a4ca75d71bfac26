"""The lines that a post is made of, and the quotations that are marked only by ">"."""

import re
from dataclasses import dataclass, field

from ontoforum.pages.attribution import credited_name, is_credit
from ontoforum.pages.dates import find_dates
from ontoforum.pages.document import fold_spaces

PLAIN_TEXT = "pre"  # the place of the lines of a mail
RULE = re.compile(r"[-_=—]{3,}")
QUOTE_MARKS = re.compile(r"(?!>>\d+\b)(?:> ?)+")  # ">>7" points to a post


@dataclass(frozen=True, slots=True)
class BodyLink:
    """A link in a post's body, and whether it stays on the site."""

    href: str
    url: str | None
    is_local: bool
    label: str
    classes: str


@dataclass(slots=True)
class Line:
    """A line of a post, a block of code, or a quotation."""

    text: str
    gap: bool  # whether an empty line stands before it
    place: str = ""  # the innermost named element that holds it, such as "div.caption"
    links: tuple[BodyLink, ...] = ()
    is_code: bool = False
    quotation: "Quotation | None" = None  # such a line has no text
    is_ruled_off: bool = False  # an <hr> stands above it


@dataclass(slots=True)
class Quotation:
    """The lines of a quotation, and what its credit says."""

    author: str | None
    source: str | None = None  # the site's number for the quoted post, where the credit links to it
    lines: list[Line] = field(default_factory=list)


def with_marked_lines_as_quotes(lines: list[Line]) -> list[Line]:
    """Lines that start with '>' are a quotation, as in e-mail."""
    result: list[Line] = []
    quoted: list[str] = []
    author = None
    for line in [*lines, Line("", gap=False)]:
        marks = None if line.is_code else QUOTE_MARKS.match(line.text)
        if marks and (quoted or re.search(r"\w", line.text)):
            if not quoted:
                author = _take_credit(result)
            quoted.append(line.text[marks.end() :])
            continue
        if quoted:
            result.append(
                Line("", gap=True, quotation=Quotation(author, None, [Line("\n".join(quoted).strip(), False)]))
            )
            quoted, line.gap = [], True
        result.append(line)
    return result[:-1]


def _take_credit(lines: list[Line]) -> str | None:
    """Remove the credit that ends the lines, which a mail program may have wrapped, and return its name."""
    end = len(lines) - (len(lines) > 1 and RULE.fullmatch(lines[-1].text) is not None)
    for start in range(max(end - 2, 0), end):
        credit = fold_spaces(" ".join(line.text for line in lines[start:end]))
        is_wrapped = not lines[end - 1].gap and find_dates(lines[start].text) and not find_dates(lines[end - 1].text)
        if (start == end - 1 or is_wrapped) and is_credit(credit) and lines[end - 1].text:
            del lines[start:]
            return credited_name(credit)
    return None
