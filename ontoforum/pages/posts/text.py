"""From a post's markup to the author's own words and the quotations among them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.pages.attribution import credited_name, is_credit
from ontoforum.pages.dates import find_dates
from ontoforum.pages.document import fold_spaces, text_of
from ontoforum.pages.outline import HEADINGS, INLINE
from ontoforum.pages.posts.boilerplate import closing_edit_note, is_boilerplate, is_edit_note, is_unseen
from ontoforum.pages.vocabulary import CODE_LABEL, UNFOLD_LABEL

DEEPEST = 120  # below this, markup is flattened, which keeps the recursion bounded
PARAGRAPHS = HEADINGS | {"p", "ul", "ol", "dl", "table", "pre", "hr", "figure", "details", "blockquote"}
CONTROLS = frozenset(("button", "input", "noscript", "nav", "meta", "link", "dialog"))
BOXES = frozenset(("div", "aside", "table", "fieldset", "figure", "section", "dl"))
QUOTE_NAMES = re.compile(r"quote|zitat|citation", re.IGNORECASE)
SIGNATURE_RULE = re.compile(r"--|_{12,20}")
RULE = re.compile(r"[-_=—]{3,}")
QUOTE_MARKS = re.compile(r"(?:> ?)+")
POST_NUMBER = re.compile(r"(\d+)\D*$")


@dataclass(frozen=True, slots=True)
class Quote:
    """A quotation within a post, and whom it is credited to."""

    author: str | None
    text: str
    source: str | None = None  # the site's number for the quoted post, where the credit links to it


@dataclass(frozen=True, slots=True)
class Body:
    """The author's own words, and the quotations apart from them."""

    text: str
    quotes: tuple[Quote, ...]


@dataclass(slots=True)
class _Line:
    text: str
    gap: bool  # whether an empty line stands before it
    verbatim: bool = False
    link: str | None = None
    quotes: tuple[Quote, ...] = ()  # a line with quotations stands for them, and has no text


def read_body(node: LexborNode, without: Collection[int] = ()) -> Body:
    """A post's own text and its quotations. `without` holds the `mem_id` of nodes that are not the author's."""
    note = closing_edit_note(node)
    reader = _Reader(without if note is None else {*without, note.mem_id}, len(text_of(node)))
    if _is_plain_text(node):
        reader.read_plain_text(node)
    else:
        reader.read_children(node, 0)
    lines = reader.finish()
    if len(lines) > 1 and not lines[0].verbatim and is_edit_note(lines[0].text, timed=True):
        del lines[0]
    return _body_of(_without_closing_notes(lines))


def _is_plain_text(body: LexborNode) -> bool:
    """Whether the whole message is preformatted, as a mail is. A block of code is marked as code."""
    block = body if body.tag == "pre" else body.css_first("pre:not([class])")
    if block is None or block.css_first("code") is not None or (block.parent != body and block != body):
        return False
    return len(text_of(block)) == len(text_of(body))


class _Reader:
    def __init__(self, without: Collection[int], size: int, within: str | None = None) -> None:
        self.within = within  # the class of the quotation that is being read, if any
        self.without = without
        self.size = size
        self.lines: list[_Line] = []
        self.words: list[str] = []
        self.link: str | None = None
        self.gap = False
        self.bullet = ""
        self.indent = 0

    def finish(self) -> list[_Line]:
        self.end_line()
        return _with_marked_lines_as_quotes(self.lines)

    def end_line(self, gap: bool = False) -> bool:
        text = fold_spaces("".join(self.words)).strip("\u200b\ufeff ") if self.words else ""
        if text:
            self.lines.append(_Line(self.bullet + text, self.gap, link=self.link))
            self.gap, self.bullet = False, ""
        self.words, self.link = [], None
        self.gap |= gap
        return bool(text)

    def read_children(self, parent: LexborNode, depth: int) -> None:
        for node in parent.iter(include_text=True):
            tag = node.tag
            if self.without and node.mem_id in self.without:
                continue
            if tag == "-text":
                self.words.append(node.text_content or "")
            elif tag == "br":
                if not self.end_line():
                    self.gap = True
            elif tag and tag[0] != "-" and tag not in CONTROLS:
                self.read_element(node, tag, depth + 1)

    def read_element(self, node: LexborNode, tag: str, depth: int) -> None:
        attributes = node.attributes
        names = attributes.get("class") or ""
        if (attributes and is_unseen(node, attributes, names)) or (tag != "p" and is_boilerplate(node, tag)):
            return
        if depth > DEEPEST:
            self.words.append(node.text())
        elif tag == "img":
            self.words.append(_emoji(attributes))
        elif tag == "pre" or (tag == "code" and (node.css_first("br") or "\n" in node.text().strip())):
            self.read_code(node)
        elif tag == "blockquote" or (tag in BOXES and self.is_quote_box(node, names)):
            self.read_quote(node, depth)
        elif tag in INLINE and tag != "cite":
            if tag == "a":
                self.link = attributes.get("href")
            self.read_children(node, depth)
        elif tag in ("ul", "ol"):
            self.read_list(node, tag == "ol", depth)
        elif tag in ("td", "th"):
            self.words.append(" ")
            self.read_children(node, depth)
        else:
            self.end_line(tag in PARAGRAPHS and not self.indent)
            self.read_children(node, depth)
            self.end_line(tag in PARAGRAPHS and not self.indent)

    def read_list(self, node: LexborNode, numbered: bool, depth: int) -> None:
        self.end_line(not self.indent)
        self.indent += 1
        number = 0
        for item in node.iter(include_text=True):
            if item.tag == "li":
                self.end_line()
                number += 1
                self.bullet = "  " * (self.indent - 1) + (f"{number}. " if numbered else "- ")
            if item.tag == "-text":
                self.words.append(item.text_content or "")
            elif item.is_element_node:
                self.read_element(item, item.tag or "", depth + 1)
        self.indent -= 1
        self.end_line(not self.indent)
        self.bullet = ""

    def read_plain_text(self, node: LexborNode) -> None:
        for line in node.text().splitlines():
            if line.strip():
                self.lines.append(_Line(line.rstrip(), self.gap))
            self.gap = not line.strip()

    def read_code(self, node: LexborNode) -> None:
        self.end_line(gap=True)
        if self.lines and CODE_LABEL.fullmatch(self.lines[-1].text):
            self.lines.pop()
        parts = [""]
        for part in node.traverse(include_text=True):
            if part.tag == "-text":
                parts.append(part.text_content or "")
            elif part.tag == "br" or (part.tag in ("div", "p", "li") and not parts[-1].endswith("\n")):
                parts.append("\n")
        if code := "".join(parts).replace("\xa0", " ").strip("\r\n").rstrip():
            self.lines.append(_Line(code, gap=True, verbatim=True))

    def is_quote_box(self, node: LexborNode, names: str) -> bool:
        if is_credit(text := text_of(node)) and all(text_of(box) in ("", text) for box in node.css("div, p, td")):
            return False  # only the heading of a quotation that follows
        # Inside a quotation, boxes named after it are mostly its own heading and content.
        if QUOTE_NAMES.search(names) and self.within in (None, names):
            # A wrapper may be named for its quoting function, so the name alone does not take away a whole post.
            return len(text) < self.size or node.css_first("blockquote, cite") is not None
        filled = [child for child in islice(node.iter(include_text=True), 12) if child.text().strip()]
        head = filled[0] if filled else None
        if len(filled) == 2 and filled[1].tag == "blockquote" and filled[0].tag in ("div", "header", "cite"):
            return len(text_of(filled[0])) < 80  # a heading and a quotation, in a box of their own
        while head is not None and head.tag == "tbody":
            head = head.css_first("tr")
        if head is None or head.tag in ("-text", "blockquote") or not is_credit(text_of(head)):
            return False
        return len(text_of(head)) < len(text) < self.size

    def read_quote(self, node: LexborNode, depth: int) -> None:
        self.end_line(gap=True)
        inner = _Reader(self.without, self.size, node.attributes.get("class") or "")
        inner.read_children(node, depth)
        lines = inner.finish()
        if len(lines) > 1 and UNFOLD_LABEL.fullmatch(lines[-1].text):
            lines.pop()
        attributes = node.attributes
        author = next((value for name, value in attributes.items() if value and _names_author(name, value)), None)
        link = attributes.get("cite")
        marked = node.css_first("cite, header, legend, footer, figcaption")
        credits: list[_Line] = []
        while lines and len(credits) < 3 and _opens_quote(lines, marked, node, bool(credits)):
            credits.append(lines.pop(0))
        if lines and not credits and marked is not None and len(lines) > 1 and lines[-1].text == text_of(marked):
            credits.append(lines.pop())
        if not credits and self.lines and not self.lines[-1].verbatim and is_credit(self.lines[-1].text):
            credits.append(self.lines.pop())
        for credit in credits:
            author, link = author or credited_name(credit.text), link or credit.link
        number = POST_NUMBER.search((link or "")[-100:])
        body = _body_of(lines)
        source = number[1] if number else None
        if body.text:
            quotes = (Quote(author, body.text, source), *body.quotes)
        else:  # a box around the quotation proper
            quotes = tuple(
                replace(quote, author=quote.author or author, source=quote.source or source) if not place else quote
                for place, quote in enumerate(body.quotes)
            )
        if quotes:
            self.lines.append(_Line("", gap=True, quotes=quotes))
        elif credits:
            self.lines.append(_Line("", gap=True, quotes=(Quote(None, " ".join(line.text for line in credits)),)))
        self.gap = True


def _opens_quote(lines: list[_Line], marked: LexborNode | None, box: LexborNode, credited: bool) -> bool:
    """Whether the first of a quotation's lines is its credit."""
    text = lines[0].text
    if not text or len(text) > 150:
        return False
    if is_credit(text):
        return True
    if credited or len(lines) < 2:
        return False
    heads_the_quotation = box.tag != "blockquote" and bool(lines[1].quotes) and len(lines) == 2
    return heads_the_quotation or (marked is not None and text == text_of(marked))


def _names_author(attribute: str, value: str) -> bool:
    names = attribute.endswith(("author", "username", "-user")) or attribute == "data-quote"
    return names and not value.isdigit()


def _emoji(attributes: dict[str, str | None]) -> str:
    """An emoji drawn as a picture is still a character of the text."""
    alt = attributes.get("alt") or ""
    return (
        alt
        if alt and len(alt) <= 8 and all(ord(character) > 0x2000 and not character.isalnum() for character in alt)
        else ""
    )


def _with_marked_lines_as_quotes(lines: list[_Line]) -> list[_Line]:
    """Lines that start with '>' are a quotation, as in e-mail."""
    result: list[_Line] = []
    quoted: list[str] = []
    author = None
    for line in [*lines, _Line("", gap=False)]:
        marks = None if line.verbatim else QUOTE_MARKS.match(line.text)
        if marks and (quoted or re.search(r"\w", line.text)):
            if not quoted:
                author = _take_credit(result)
            quoted.append(line.text[marks.end() :])
            continue
        if quoted:
            result.append(_Line("", gap=True, quotes=(Quote(author, "\n".join(quoted).strip()),)))
            quoted, line.gap = [], True
        result.append(line)
    return result[:-1]


def _take_credit(lines: list[_Line]) -> str | None:
    """Remove the credit that ends the lines, which a mail program may have wrapped, and return its name."""
    end = len(lines) - (len(lines) > 1 and RULE.fullmatch(lines[-1].text) is not None)
    for start in range(max(end - 2, 0), end):
        credit = fold_spaces(" ".join(line.text for line in lines[start:end]))
        is_wrapped = not lines[end - 1].gap and find_dates(lines[start].text) and not find_dates(lines[end - 1].text)
        if (start == end - 1 or is_wrapped) and is_credit(credit) and lines[end - 1].text:
            del lines[start:]
            return credited_name(credit)
    return None


def _without_closing_notes(lines: list[_Line]) -> list[_Line]:
    """Drop the software's note on editing, and a signature under its traditional rule."""
    while len(lines) > 1 and is_edit_note(lines[-1].text) and not lines[-1].verbatim:
        lines.pop()
    for place in range(len(lines) - 2, max(len(lines) - 8, 0), -1):
        if SIGNATURE_RULE.fullmatch(lines[place].text):
            return _without_closing_notes(lines[:place])
    return lines


def _body_of(lines: list[_Line]) -> Body:
    parts: list[str] = []
    for line in lines:
        if line.text:
            parts += ["\n\n" if line.gap else "\n", line.text]
    return Body("".join(parts[1:]), tuple(quote for line in lines for quote in line.quotes))
