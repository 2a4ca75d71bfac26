"""From a post's lines to the author's own words and the quotations among them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.content.boilerplate import is_edit_note
from ontoforum.pages.content.lines import PLAIN_TEXT, BodyLink, Line
from ontoforum.pages.content.reader import read_lines

SIGNATURE_RULE = re.compile(r"--|_{12,50}")
ANY_RULE = re.compile(r"—|([-_=~*—–─·•])\1{2,120}")
DRAWN_RULE = "hr"
LINES_UNDER_A_RULE = 6
LINES_UNDER_A_KNOWN_RULE = 25
LONGEST_LABEL = 200
CAPTION = "a"
NAVIGATION = "(link)"  # the form of a line that has nothing but links within the site
ADDRESS = re.compile(r"://|\bwww\.")
SIZE = re.compile(r"\d[\d.,]* ?(?:[kmg]i?[bo]|[кмг]б|bytes)\b", re.IGNORECASE)
FILE_AND_SIZE = re.compile(rf"^.*\.\w{{2,4}}(?= ?[(\[] ?\d)|{SIZE.pattern}|\d+", re.IGNORECASE)
WORD = re.compile(r"[^\W\d_]+")
MAIL_RULE = re.compile(r"[-_=*]{8}")
MAIL_FIELD = re.compile(r"[\w -]{2,15}: .{0,200}|\S+(?: at \S+)?")
NOTE_LINES = 7


@dataclass(frozen=True, slots=True)
class Quote:
    """A quotation within a post, and whom it is credited to."""

    author: str | None
    text: str
    source: str | None = None  # the site's number for the quoted post, where the credit links to it
    offset: int = 0  # how many characters of the post's text stand before it
    depth: int = 0  # how many quotations it is inside


@dataclass(frozen=True, slots=True)
class Body:
    """The author's own words, with their links, and the quotations apart from them."""

    text: str
    quotes: tuple[Quote, ...]
    links: tuple[BodyLink, ...] = ()
    prose: str = ""  # the text without its code


@dataclass(frozen=True, slots=True)
class Boilerplate:
    """What only a whole forum shows about its posts. The default is what is assumed of a page that stands alone."""

    labels: Collection[str] = frozenset()  # the forms of the lines that the software puts in posts
    rules: Collection[str] | None = None  # the lines under which it puts signatures; None for the customary ones
    signatures: Mapping[str, list[str]] = field(default_factory=dict)  # by author
    marks: Collection[str] = frozenset()  # what else sets its signatures off: see `closing_marks`


CUSTOMARY_BOILERPLATE = Boilerplate()


def read_body(node: LexborNode, without: Collection[int] = ()) -> Body:
    """A post's own text and its quotations. `without` holds the `mem_id` of nodes that are not the author's."""
    return compose(read_lines(node, without))


def lines_of_markup(markup: str, url: str = "") -> list[Line]:
    """The lines of a post's stored markup."""
    body = LexborHTMLParser(f"<body>{markup}").body
    return [] if body is None else read_lines(body, base=url)


def is_same_post(one: Mapping[Any, Any], other: Mapping[Any, Any]) -> bool:
    """Whether two readings of a post differ only in what was taken from its markup, so that nobody has edited it."""
    return _is_shown_in(one, other["html"]) and _is_shown_in(other, one["html"])


def _is_shown_in(post: Mapping[Any, Any], markup: str) -> bool:
    shown = "".join(_all_words(lines_of_markup(markup)))
    for text in (post["text"], *(quote["text"] for quote in post["quotes"])):
        start = 0
        for line in ("".join(line.split()) for line in text.split("\n")):
            if (start := shown.find(line, start)) < 0:
                return False
            start += len(line)
    return True


def _all_words(lines: Sequence[Line]) -> Iterator[str]:
    for line in lines:
        yield from _all_words(line.quotation.lines) if line.quotation else line.text.split()


def compose(lines: Sequence[Line], boilerplate: Boilerplate = CUSTOMARY_BOILERPLATE, author: str | None = None) -> Body:
    own = _without_signature(_without_labels(lines, boilerplate.labels), boilerplate, author)
    text, quotes = "", []
    for line in own:
        if line.text:
            text += ("\n\n" if line.gap else "\n") + line.text if text else line.text
        else:
            quotes += _quotes_in(line, boilerplate, len(text), 0)
    prose = "\n".join([line.text for line in own if not line.is_code and not line.place.startswith("code")])
    return Body(text, tuple(quotes), tuple(link for line in own for link in line.links), prose)


def place_of(line: Line) -> str:
    """Where a line stands, for telling labels. A link to a file with its size needs no element of its own."""
    if line.place or not line.links:
        return "" if line.place == PLAIN_TEXT else line.place
    is_caption = len(line.links) == 1 and line.links[0].is_local and line.text.startswith(line.links[0].label)
    return CAPTION if is_caption and SIZE.search(line.text[:LONGEST_LABEL]) else ""


def form_of(line: Line) -> str | None:
    """A line's place and its first words, without what varies in a label: numbers, file names and the site's links.

    None if it cannot be a label.
    """
    place = place_of(line)
    if not place or place.startswith("code") or len(line.text) > LONGEST_LABEL:
        return None
    if ADDRESS.search(line.text) or not all(link.is_local for link in line.links):
        return None  # an address, or a link to another site, is the author's however it is dressed
    text = line.text
    own_links = [it.label for it in line.links if it.label and not it.label.startswith("@")]
    for label in own_links:
        text = text.replace(label, " ")
    words = WORD.findall(FILE_AND_SIZE.sub(" ", text))[:2]
    return f"{place} {' '.join(words) or NAVIGATION}" if words or own_links else None


def closing_notes(lines: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """Where each block that a mailing list may have appended starts, and its form, from the last backwards.

    Such a block is a rule, a line of words, and then only fields and addresses.
    """
    end = len(lines)
    for start in range(end - 2, -1, -1):
        if lines[start].place != PLAIN_TEXT or end - start > NOTE_LINES:
            return
        if MAIL_RULE.match(lines[start].text) and end - start > 1:
            if not all(MAIL_FIELD.fullmatch(line.text) for line in lines[start + 2 : end]):
                return
            yield start, f"{PLAIN_TEXT} {lines[start].text} {lines[start + 1].text[:LONGEST_LABEL]}"
            end = start


def last_rule(lines: Sequence[Line]) -> int | None:
    """The place of the last line that could be the rule above a signature."""
    places = range(len(lines) - 2, max(len(lines) - 2 - LINES_UNDER_A_KNOWN_RULE, -1), -1)
    return next((it for it in places if SIGNATURE_RULE.fullmatch(lines[it].text) and not lines[it].is_code), None)


def closing_marks(lines: Sequence[Line]) -> dict[str, int]:
    """What may set a signature off, with the place where that would start.

    A mark is the last line of ornaments, the last <hr>, or the kind of element that holds the last lines.
    """
    marks: dict[str, int] = {}
    last = len(lines) - 1
    box = lines[last].place if lines and lines[last].place != PLAIN_TEXT else ""
    for place in range(last, max(last - LINES_UNDER_A_KNOWN_RULE, 0), -1):
        line = lines[place]
        if line.is_code or line.quotation:
            break
        if place < last and ANY_RULE.fullmatch(line.text):
            marks.setdefault(line.text, place)
        if line.is_ruled_off:
            marks.setdefault(DRAWN_RULE, place)
        if box and lines[place - 1].place != box:
            marks[box], box = place, ""
    return marks


def _without_labels(lines: Sequence[Line], labels: Collection[str]) -> list[Line]:
    if not labels:
        return list(lines)
    for start, form in list(closing_notes(lines)):
        if form not in labels:
            break
        lines = lines[:start]
    return [line for line in lines if form_of(line) not in labels]


def _without_signature(lines: list[Line], boilerplate: Boilerplate, author: str | None) -> list[Line]:
    """Drop the software's note on editing, and a signature that is known or stands under the forum's rule."""
    lines = _without_edit_note(lines)
    if boilerplate.marks and (starts := [at for mark, at in closing_marks(lines).items() if mark in boilerplate.marks]):
        return _without_edit_note(lines[: min(starts)])
    for signature in boilerplate.signatures.get(author or "", ()):
        ending = [line for line in signature.split("\n") if line]
        if len(lines) > len(ending) and [line.text for line in lines[-len(ending) :]] == ending:
            return _without_edit_note(lines[: -len(ending)])
    place = last_rule(lines)
    if place is None:
        return lines
    if boilerplate.rules is None:
        is_signed = place > 0 and len(lines) - place <= LINES_UNDER_A_RULE + 1
    else:
        is_signed = lines[place].text in boilerplate.rules
    return _without_edit_note(lines[:place]) if is_signed else lines


def _without_edit_note(lines: list[Line]) -> list[Line]:
    while len(lines) > 1 and not lines[-1].is_code and is_edit_note(lines[-1].text):
        if not all(link.is_local for link in lines[-1].links):
            break  # it says when some other page was updated
        lines = lines[:-1]
    return lines


def _quotes_in(line: Line, boilerplate: Boilerplate, offset: int, depth: int) -> list[Quote]:
    assert line.quotation
    lines = _without_labels(line.quotation.lines, boilerplate.labels)
    text = "".join(("\n\n" if it.gap else "\n") + it.text for it in lines if it.text).lstrip("\n")
    own = [Quote(line.quotation.author, text, line.quotation.source, offset, depth)] if text else []
    return own + [
        quote for it in lines if it.quotation for quote in _quotes_in(it, boilerplate, offset, depth + len(own))
    ]
