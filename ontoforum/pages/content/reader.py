"""From a post's markup to lines, each with its place in the markup, its links, or the quotation that it stands for."""

import re
from collections.abc import Collection

from selectolax.lexbor import LexborNode

from ontoforum.pages.content.boilerplate import (
    BUTTON_BOXES,
    closing_edit_note,
    is_button_row,
    is_edit_note,
    is_ruled_ending,
    is_unseen,
)
from ontoforum.pages.content.lines import PLAIN_TEXT, BodyLink, Line, with_marked_lines_as_quotes
from ontoforum.pages.content.quotations import BOXES, QUOTE_NAMES, add_quotation, is_quote_box
from ontoforum.pages.document import absolute_url, fold_spaces, text_of
from ontoforum.pages.outline import HEADINGS, INLINE, NUMBERED_CLASS
from ontoforum.pages.vocabulary import CODE_LABEL
from ontoforum.urls.normalize import host_of

DEEPEST = 120  # below this, markup is flattened, which keeps the recursion bounded
PARAGRAPHS = HEADINGS | {"p", "ul", "ol", "dl", "table", "pre", "hr", "figure", "details", "blockquote"}
CONTROLS = frozenset(("button", "input", "noscript", "nav", "meta", "link", "dialog", "annotation"))
PHRASING = (INLINE - {"cite"}) | {"ruby", "rb", "rt", "rp", "math", "mrow", "mi", "mn", "mo", "semantics"}
CAPTIONS = frozenset(("summary", "legend", "figcaption"))
CODE_PLACE = re.compile(r"(?<!bb)(?<!my)code", re.IGNORECASE)


def read_lines(body: LexborNode, without: Collection[int] = (), base: str = "") -> list[Line]:
    """`without` holds the `mem_id` of nodes that are not the author's. Links are relative to `base`."""
    note = closing_edit_note(body)
    reader = _Reader(without if note is None else {*without, note.mem_id}, body, base)
    if _is_plain_text(body):
        reader.read_plain_text(body)
    else:
        reader.is_mail = _is_cut_plain_text(body)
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
    return block == body or len(block.text().strip()) == len(body.text().strip())


def _is_cut_plain_text(body: LexborNode) -> bool:
    """Whether it is a mail whose archive has put the quoted parts in boxes, between the preformatted ones."""
    if body.css_first("blockquote > pre:not([class])") is None:
        return False
    parts = [it for it in body.iter(include_text=True) if it.tag != "-comment" and it.text().strip()]
    return all(it.tag in ("pre", "blockquote", "tt") for it in parts) and body.css_first("code") is None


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
        self.gap = self.is_ruled_off = self.is_mail = False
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
            if self.lines and CODE_PLACE.search(place) and self.lines[-1].place not in ("", place):
                self.drop_code_label()
            line = Line(self.bullet + text, self.gap, place, tuple(self.links), is_ruled_off=self.is_ruled_off)
            self.lines.append(line)
            self.gap, self.bullet, self.is_ruled_off = False, "", False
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
        if (attributes and is_unseen(node, attributes, names)) or (
            tag in BUTTON_BOXES and is_button_row(node, self.base)
        ):
            return
        if tag == "div" and self.within is None and (self.lines or self.places) and is_ruled_ending(node):
            return
        is_inline = tag in PHRASING
        if depth > DEEPEST:
            self.add_words(node.text())
        elif tag == "img":
            self.words.append(_emoji(attributes))
        elif tag in ("video", "audio") and node.css_first("a") is None:
            return  # its text is for browsers that cannot play it
        elif tag == "pre" and self.is_mail:
            self.read_plain_text(node)
        elif tag == "pre" or self.is_code_block(node, tag):
            self.read_code(node)
        elif tag == "blockquote" or self.is_quotation(node, tag, names):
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
            self.is_ruled_off |= tag == "hr"

    def is_code_block(self, node: LexborNode, tag: str) -> bool:
        if tag == "ol":  # which is there only to number the lines
            return CODE_PLACE.search(self.block) is not None
        return tag == "code" and (node.css_first("br") is not None or "\n" in node.text().strip())

    def is_quotation(self, node: LexborNode, tag: str, names: str) -> bool:
        if tag == "span" and names and QUOTE_NAMES.search(names):
            return self.within is None and not self.places and bool(self.lines) and self.lines[-1].text.endswith(":")
        return (tag in BOXES or (tag == "td" and bool(names))) and is_quote_box(node, self.body, self.within)

    def read_list(self, node: LexborNode, numbered: bool, depth: int) -> None:
        self.indent += 1
        number = _number(node, "start", 1) - 1
        for item in node.iter(include_text=True):
            if item.tag == "li":
                self.end_line()
                number = _number(item, "value", number + 1)
                self.bullet = "  " * (self.indent - 1) + (f"{number}. " if numbered else "- ")
            if item.tag == "-text":
                self.add_words(item.text_content or "")
            elif item.is_element_node and item.mem_id not in self.without:
                self.read_element(item, item.tag or "", depth + 1)
        self.indent -= 1
        self.end_line(not self.indent)
        self.bullet = ""

    def read_plain_text(self, node: LexborNode) -> None:
        self.end_line()
        for line in node.text().splitlines():
            if line.strip():
                self.lines.append(Line(line.rstrip(), self.gap, PLAIN_TEXT))
            self.gap = not line.strip()

    def drop_code_label(self) -> None:
        # "Below is the code:" is the author's, unless it stands in a box.
        label = self.lines[-1] if self.lines else None
        if label and CODE_LABEL.fullmatch(label.text) and (label.place or " " not in label.text.partition(":")[0]):
            self.lines.pop()

    def read_code(self, node: LexborNode) -> None:
        self.end_line(gap=True)
        self.drop_code_label()
        parts = [""]
        for part in node.traverse(include_text=True):
            if part.tag == "-text":
                parts.append(part.text_content or "")
            elif part.tag == "br" or (part.tag in ("div", "p", "li") and not parts[-1].endswith("\n")):
                parts.append("\n")
        if code := "".join(parts).replace("\xa0", " ").strip("\r\n").rstrip():
            self.lines.append(Line(code, gap=True, is_code=True))

    def read_quote(self, node: LexborNode, depth: int) -> None:
        self.end_line(gap=True)
        inner = _Reader(self.without, self.body, self.base, node.attributes.get("class") or "")
        inner.is_mail = self.is_mail
        inner.read_children(node, depth)
        add_quotation(self.lines, node, inner.finish())
        self.gap = True


def _number(node: LexborNode, attribute: str, default: int) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _emoji(attributes: dict[str, str | None]) -> str:
    """An emoji drawn as a picture is still a character of the text."""
    alt = attributes.get("alt") or ""
    return (
        alt
        if alt and len(alt) <= 8 and all(ord(character) > 0x2000 and not character.isalnum() for character in alt)
        else ""
    )
