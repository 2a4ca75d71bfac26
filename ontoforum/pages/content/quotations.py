"""Which boxes are quotations, and which of their lines only say who is quoted."""

import re
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.pages.attribution import credited_name, is_credit
from ontoforum.pages.content.boilerplate import is_fold
from ontoforum.pages.content.lines import Line, Quotation
from ontoforum.pages.document import letters, text_of
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.vocabulary import UNFOLD_LABEL

BOXES = frozenset(("div", "aside", "table", "fieldset", "figure", "section", "dl"))
# Not where it is a verb, as in "select-to-quote".
QUOTE_NAMES = re.compile(r"(?<!to)(?<!to[-_])(?<!no)(?<!no[-_])quote|zitat|citation", re.IGNORECASE)
CREDIT_NAMES = re.compile(r"head|title|top(?!ic)|author|user(?!.?content)|attribution|posted.?by", re.IGNORECASE)
UNFOLD_NAMES = re.compile(r"expand|toggle|switch", re.IGNORECASE)
POST_NUMBER = re.compile(r"(\d+)\D*$")
LONGEST_HEADING = 80
LONGEST_CREDIT = 150
MOST_CREDITS = 3  # lines


def is_quote_box(node: LexborNode, body: LexborNode, within: str | None) -> bool:
    """`within` is the class of the quotation that the node is in, if any."""
    names = node.attributes.get("class") or ""
    is_named = bool(names and QUOTE_NAMES.search(names))
    rows = node.css_first("tbody") if node.tag == "table" else None
    filled = [child for child in islice((rows or node).iter(include_text=True), 12) if child.text().strip()]
    head = text_of(filled[0]) if len(filled) > 1 and filled[0].tag not in ("-text", "blockquote") else ""
    if not (is_named or (head and node.tag != "td")):
        return False
    text = text_of(node)
    if is_named and (is_fold(node) or _is_heading(node, names, text)):
        return False
    if is_credit(text) and all(text_of(box) in ("", text) for box in node.css("div, p, td")):
        return False  # only the heading of a quotation that follows
    # Inside a quotation, boxes named after it are mostly its own heading and content.
    if is_named and within in (None, names):
        # A wrapper may be named for its quoting function, so the name alone does not take away a whole post.
        is_headed = head.endswith(":") and len(head) < LONGEST_HEADING
        is_headed = is_headed and ("class" in filled[0].attrs or is_credit(head))
        if is_headed or len(text) < len(text_of(body)) or node.css_first("blockquote, cite") is not None:
            return True
    if len(filled) == 2 and 0 < len(head) < LONGEST_HEADING and filled[0].tag in ("div", "header", "cite", "tr"):
        cell = filled[1].css_first("td") if rows else None
        if filled[1].tag == "blockquote" or (cell is not None and _is_named_quote(cell)):
            return True  # a heading and a quotation, in a box of their own
    is_pair = len(filled) == 2 and filled[0].tag != "p" and filled[1].tag in ("div", "table", "tr")
    return is_credit(head) and (is_pair or len(text) < len(text_of(body)))


def add_quotation(before: list[Line], box: LexborNode, lines: list[Line]) -> None:
    """Append the box's `lines` to those `before` it as a quotation. Its credit is taken from either."""
    if len(lines) > 1 and _unfolds(lines[-1], lines[-2]):
        lines.pop()
    attributes = box.attributes
    given = next((value for name, value in attributes.items() if value and _names_author(name, value)), None)
    credits = _take_credits(before, box, lines)
    author = given or next(filter(None, map(_name_in, credits)), None)
    link = attributes.get("cite") or next((it.links[-1].href for it in credits if it.links), "")
    number = POST_NUMBER.search(link[-100:])
    source = number[1] if number else None
    if lines and (first := lines[0].quotation) and not any(line.text for line in lines):
        # A box around the quotation proper.
        is_wrapper = box.tag != "blockquote" and len(lines) == 1
        first.author, first.source = (is_wrapper and given) or first.author or author, first.source or source
        before += lines
    elif lines:
        before.append(Line("", gap=True, quotation=Quotation(author, source, lines)))
    elif credits:
        before.append(Line("", gap=True, quotation=Quotation(None, None, credits)))


def _take_credits(before: list[Line], box: LexborNode, lines: list[Line]) -> list[Line]:
    marked = box.css_first("cite, header, legend, footer, figcaption")
    caption = "" if marked is None else letters(marked.text())
    credits: list[Line] = []
    while lines and len(credits) < MOST_CREDITS and _opens_quote(lines, caption, box, credits):
        credits.append(lines.pop(0))
    if not credits and caption and len(lines) > 1 and letters(lines[-1].text) == caption:
        credits.append(lines.pop())
    above = before[-1] if before and not before[-1].is_code else None
    is_headed = above and QUOTE_NAMES.search(above.place) and CREDIT_NAMES.search(above.place)
    if above and (is_headed or (not credits and is_credit(above.text))):
        credits.append(before.pop())
    return credits


def _opens_quote(lines: Sequence[Line], caption: str, box: LexborNode, credits: Sequence[Line]) -> bool:
    """Whether the first of a quotation's lines is its credit. `caption` has the letters of its <cite> or the like."""
    first = lines[0]
    if not first.text or len(first.text) > LONGEST_CREDIT:
        return False
    if is_credit(first.text):
        return True
    if len(lines) < 2:
        return False
    if caption and caption.startswith(letters("".join(it.text for it in (*credits, first)))):
        return bool(letters(first.text))
    if credits:
        return False
    is_apart = first.place != lines[1].place
    is_heading = first.text.endswith(":") and is_apart and bool(first.place or box.tag == "table")
    heads_another = box.tag != "blockquote" and bool(lines[1].quotation) and len(lines) == 2
    return is_heading or heads_another or (is_apart and bool(CREDIT_NAMES.search(first.place.partition(".")[2])))


def _is_heading(node: LexborNode, names: str, text: str) -> bool:
    """Whether the box is named as the heading of the quotation that follows it."""
    if len(text) > LONGEST_CREDIT or not CREDIT_NAMES.search(names.split()[0]):
        return False
    later = node.next
    while later is not None and not later.is_element_node and not (later.text_content or "").strip():
        later = later.next
    return later is not None and later.is_element_node and (later.tag == "blockquote" or _is_named_quote(later))


def _is_named_quote(node: LexborNode) -> bool:
    return QUOTE_NAMES.search(node.attributes.get("class") or "") is not None


def _unfolds(last: Line, above: Line) -> bool:
    """Whether a quotation's last line is the control that shows all of it."""
    is_marked = last.place != above.place and len(last.text) < 40 and UNFOLD_NAMES.search(last.place)
    return bool(is_marked or UNFOLD_LABEL.fullmatch(last.text))


def _name_in(credit: Line) -> str | None:
    """In an unknown language, only a link to a profile tells the name from the words around it."""
    linked = (it.label for it in credit.links if it.is_local and it.label and leads_to_profile(it.href))
    return credited_name(credit.text if is_credit(credit.text) else next(linked, credit.text))


def _names_author(attribute: str, value: str) -> bool:
    names = attribute.endswith(("author", "username", "-user")) or attribute == "data-quote"
    return names and not value.isdigit() and not value.startswith("@")
