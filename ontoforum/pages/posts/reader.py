"""From a post's markup to lines, each with its place in the markup, its links, or the quotation that it stands for."""

import re
from collections.abc import Collection
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.pages.attribution import credited_name, is_credit
from ontoforum.pages.document import absolute_url, fold_spaces, text_of
from ontoforum.pages.outline import HEADINGS, INLINE, NUMBERED_CLASS
from ontoforum.pages.posts.boilerplate import closing_edit_note, is_boilerplate, is_edit_note, is_unseen
from ontoforum.pages.posts.lines import PLAIN_TEXT, BodyLink, Line, Quotation, with_marked_lines_as_quotes
from ontoforum.pages.vocabulary import CODE_LABEL, UNFOLD_LABEL
from ontoforum.urls.normalize import host_of

DEEPEST = 120  # below this, markup is flattened, which keeps the recursion bounded
PARAGRAPHS = HEADINGS | {"p", "ul", "ol", "dl", "table", "pre", "hr", "figure", "details", "blockquote"}
CONTROLS = frozenset(("button", "input", "noscript", "nav", "meta", "link", "dialog"))
BOXES = frozenset(("div", "aside", "table", "fieldset", "figure", "section", "dl"))
# Not where it is a verb, as in "select-to-quote".
QUOTE_NAMES = re.compile(r"(?<!to)(?<!to[-_])(?<!no)(?<!no[-_])quote|zitat|citation", re.IGNORECASE)
CAPTIONS = frozenset(("summary", "legend", "figcaption"))
LONGEST_HEADING = 80
POST_NUMBER = re.compile(r"(\d+)\D*$")


def read_lines(body: LexborNode, without: Collection[int] = (), base: str = "") -> list[Line]:
    """`without` holds the `mem_id` of nodes that are not the author's. Links are relative to `base`."""
    note = closing_edit_note(body)
    reader = _Reader(without if note is None else {*without, note.mem_id}, body, base)
    if _is_plain_text(body):
        reader.read_plain_text(body)
    else:
        reader.read_children(body, 0)
    lines = reader.finish()
    if len(lines) > 1 and not lines[0].is_code and is_edit_note(lines[0].text, timed=True):
        del lines[0]
    return lines


def _is_plain_text(body: LexborNode) -> bool:
    """Whether the whole message is preformatted, as a mail is. A block of code is marked as code."""
    block = body if body.tag == "pre" else body.css_first("pre:not([class])")
    if block is None or block.css_first("code") is not None or (block.parent != body and block != body):
        return False
    return len(text_of(block)) == len(text_of(body))


class _Reader:
    """Walks a body, or one quotation in it, and collects its lines."""

    def __init__(self, without: Collection[int], body: LexborNode, base: str, within: str | None = None) -> None:
        self.within = within  # the class of the quotation that is being read, if any
        self.without = without
        self.body = body
        self.base = base
        self.lines: list[Line] = []
        self.words: list[str] = []
        self.links: list[BodyLink] = []
        self.place = self.block = ""  # the innermost named element, and the innermost named block
        self.places: set[str] = set()  # of the words of this line
        self.gap = False
        self.bullet = ""
        self.indent = 0

    def finish(self) -> list[Line]:
        self.end_line()
        return with_marked_lines_as_quotes(self.lines)

    def add_words(self, words: str) -> None:
        self.words.append(words)
        if not words.isspace():
            self.places.add(self.place)

    def end_line(self, gap: bool = False) -> bool:
        text = fold_spaces("".join(self.words)).strip("\u200b\ufeff ") if self.words else ""
        if text:
            place = self.places.pop() if len(self.places) == 1 else self.block
            self.lines.append(Line(self.bullet + text, self.gap, place, tuple(self.links)))
            self.gap, self.bullet = False, ""
        self.words, self.links, self.places = [], [], set()
        self.gap |= gap
        return bool(text)

    def read_children(self, parent: LexborNode, depth: int) -> None:
        for node in parent.iter(include_text=True):
            tag = node.tag
            if self.without and node.mem_id in self.without:
                continue
            if tag == "-text":
                self.add_words(node.text_content or "")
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
        is_inline = tag in INLINE and tag != "cite"
        if depth > DEEPEST:
            self.add_words(node.text())
        elif tag == "img":
            self.words.append(_emoji(attributes))
        elif tag == "pre" or (tag == "code" and (node.css_first("br") or "\n" in node.text().strip())):
            self.read_code(node)
        elif tag == "blockquote" or (tag in BOXES and self.is_quote_box(node, names)):
            self.read_quote(node, depth)
        elif tag == "a":
            if href := attributes.get("href"):
                url = absolute_url(self.base, href)
                is_local = host_of(url) == host_of(self.base) if url else "//" not in href
                self.links.append(BodyLink(href, url, is_local, text_of(node), names))
            self.read_children(node, depth)
        else:
            breaks = not is_inline and tag not in ("td", "th")
            gap = tag in PARAGRAPHS and not self.indent
            if breaks:
                self.end_line(gap)
            elif not is_inline:
                self.words.append(" ")
            outer = self.place, self.block
            if names.strip() or tag in CAPTIONS or tag == "code":
                self.place = tag + "".join("." + NUMBERED_CLASS.sub(r"\1", name) for name in names.split()[:1])
                self.block = self.place if breaks else self.block
            if tag in ("ul", "ol"):
                self.read_list(node, tag == "ol", depth)
            else:
                self.read_children(node, depth)
            if breaks:
                self.end_line(gap)
            self.place, self.block = outer

    def read_list(self, node: LexborNode, numbered: bool, depth: int) -> None:
        self.indent += 1
        number = 0
        for item in node.iter(include_text=True):
            if item.tag == "li":
                self.end_line()
                number += 1
                self.bullet = "  " * (self.indent - 1) + (f"{number}. " if numbered else "- ")
            if item.tag == "-text":
                self.add_words(item.text_content or "")
            elif item.is_element_node and item.mem_id not in self.without:
                self.read_element(item, item.tag or "", depth + 1)
        self.indent -= 1
        self.end_line(not self.indent)
        self.bullet = ""

    def read_plain_text(self, node: LexborNode) -> None:
        for line in node.text().splitlines():
            if line.strip():
                self.lines.append(Line(line.rstrip(), self.gap, PLAIN_TEXT))
            self.gap = not line.strip()

    def read_code(self, node: LexborNode) -> None:
        self.end_line(gap=True)
        # "Below is the code:" is the author's, unless it stands in a box.
        label = self.lines[-1] if self.lines else None
        if label and CODE_LABEL.fullmatch(label.text) and (label.place or " " not in label.text.partition(":")[0]):
            self.lines.pop()
        parts = [""]
        for part in node.traverse(include_text=True):
            if part.tag == "-text":
                parts.append(part.text_content or "")
            elif part.tag == "br" or (part.tag in ("div", "p", "li") and not parts[-1].endswith("\n")):
                parts.append("\n")
        if code := "".join(parts).replace("\xa0", " ").strip("\r\n").rstrip():
            self.lines.append(Line(code, gap=True, is_code=True))

    def is_quote_box(self, node: LexborNode, names: str) -> bool:
        rows = node.css_first("tbody") if node.tag == "table" else None
        filled = [child for child in islice((rows or node).iter(include_text=True), 12) if child.text().strip()]
        head = text_of(filled[0]) if len(filled) > 1 and filled[0].tag not in ("-text", "blockquote") else ""
        if not head and not QUOTE_NAMES.search(names):
            return False
        if is_credit(text := text_of(node)) and all(text_of(box) in ("", text) for box in node.css("div, p, td")):
            return False  # only the heading of a quotation that follows
        # Inside a quotation, boxes named after it are mostly its own heading and content.
        if QUOTE_NAMES.search(names) and self.within in (None, names):
            # A wrapper may be named for its quoting function, so the name alone does not take away a whole post.
            is_headed = head.endswith(":") and len(head) < LONGEST_HEADING and "class" in filled[0].attrs
            if is_headed or len(text) < len(text_of(self.body)) or node.css_first("blockquote, cite") is not None:
                return True
        if len(filled) == 2 and 0 < len(head) < LONGEST_HEADING and filled[0].tag in ("div", "header", "cite", "tr"):
            cell = filled[1].css_first("td") if rows else None
            if filled[1].tag == "blockquote" or (cell is not None and _is_named_quote(cell)):
                return True  # a heading and a quotation, in a box of their own
        is_pair = len(filled) == 2 and filled[0].tag != "p" and filled[1].tag in ("div", "table", "tr")
        return is_credit(head) and (is_pair or len(text) < len(text_of(self.body)))

    def read_quote(self, node: LexborNode, depth: int) -> None:
        self.end_line(gap=True)
        inner = _Reader(self.without, self.body, self.base, node.attributes.get("class") or "")
        inner.read_children(node, depth)
        lines = inner.finish()
        if len(lines) > 1 and UNFOLD_LABEL.fullmatch(lines[-1].text):
            lines.pop()
        attributes = node.attributes
        author = next((value for name, value in attributes.items() if value and _names_author(name, value)), None)
        link = attributes.get("cite")
        marked = node.css_first("cite, header, legend, footer, figcaption")
        credits: list[Line] = []
        while lines and len(credits) < 3 and _opens_quote(lines, marked, node, bool(credits)):
            credits.append(lines.pop(0))
        if lines and not credits and marked is not None and len(lines) > 1 and lines[-1].text == text_of(marked):
            credits.append(lines.pop())
        if not credits and self.lines and not self.lines[-1].is_code and is_credit(self.lines[-1].text):
            credits.append(self.lines.pop())
        for credit in credits:
            author, link = author or credited_name(credit.text), link or (credit.links[-1].href if credit.links else "")
        number = POST_NUMBER.search((link or "")[-100:])
        source = number[1] if number else None
        if lines and (first := lines[0].quotation) and not any(line.text for line in lines):
            # A box around the quotation proper.
            first.author, first.source = first.author or author, first.source or source
            self.lines += lines
        elif lines:
            self.lines.append(Line("", gap=True, quotation=Quotation(author, source, lines)))
        elif credits:
            self.lines.append(Line("", gap=True, quotation=Quotation(None, None, credits)))
        self.gap = True


def _is_named_quote(node: LexborNode) -> bool:
    return QUOTE_NAMES.search(node.attributes.get("class") or "") is not None


def _opens_quote(lines: list[Line], marked: LexborNode | None, box: LexborNode, credited: bool) -> bool:
    """Whether the first of a quotation's lines is its credit."""
    text = lines[0].text
    if not text or len(text) > 150:
        return False
    if is_credit(text):
        return True
    if credited or len(lines) < 2:
        return False
    is_heading = text.endswith(":") and lines[0].place != lines[1].place and bool(lines[0].place or box.tag == "table")
    heads_the_quotation = is_heading or (box.tag != "blockquote" and bool(lines[1].quotation) and len(lines) == 2)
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
