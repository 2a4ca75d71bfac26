"""Giving an element of its own to what a page leaves without one, so that a selector can find it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import unescape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.dates import find_dates
from ontoforum.pages.outline import INLINE

SCRIPTED_DATE = re.compile(
    r"""(?i:date|time)\w*\(\s*["']?([12]\d{9}(?:\d{3})?|\d{4}-\d\d-\d\d[T ][\d:.+Z-]+)["']?\s*[,)*]"""
)
LONGEST_DATE_SCRIPT = 400
LISTS = ("ul", "ol", "dl")
LOOSE_TAGS = INLINE | {"-text", "-comment", "p", "br", "pre", "blockquote", "center", *LISTS}
HEADS = ":is(h2, h3, h4, h5, :is(h1, h2, h3, h4, h5, hr) + p):has(+ :is(p, blockquote, pre, ul, ol):not([class]))"
LONGEST_BYLINE = 120
MAIL_HEADERS = re.compile(
    r"(<pre\b[^<>]*>)\s{0,9}((?:(?:<\w+>)?[A-Z][\w-]{1,30}(?:</\w+>)?:.*\n(?:[ \t]+\S.*\n){0,20}){3,40})\r?\n", re.I
)
FIELD_START = re.compile(r"\n(?![ \t])")
TAG = re.compile(r"<[^<>]*>")
TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)


def mark_scripted_dates(tree: LexborHTMLParser, scripts: Iterable[LexborNode]) -> None:
    """Put a <time> before each short script that hands a timestamp to a function, and so writes a date there."""
    for script in scripts:
        if len(text := script.text()) <= LONGEST_DATE_SCRIPT and (found := SCRIPTED_DATE.search(text)):
            time = tree.create_node("time")
            time.attrs["datetime"] = found[1]
            script.insert_before(time)


def box_loose_text(tree: LexborHTMLParser) -> None:
    """Put a box around rich text that stands in the page's body between two rules, as old boards print a message."""
    for rule in tree.css("body > hr, body > :is(center, font, form) > hr")[:-1]:
        run, node = [], rule.next
        while node is not None and node.tag in LOOSE_TAGS:
            run.append(node)
            node = node.next
        filled = [it for it in run if it.tag != "-comment" and it.text().strip()]
        tags = [it.tag for it in filled]
        is_boxed = tags == ["pre"] or ("-text" not in tags and tags[-1:] == ["blockquote"] and tags.count("p") == 1)
        linked = sum(len(link.text()) for it in filled if it.is_element_node for link in it.css("a"))
        words = sum(len(it.text().strip()) for it in filled if it.tag not in LISTS)
        if node is not None and node.tag == "hr" and not is_boxed and words > linked:
            _box_after(tree, rule, run, "between-rules")


def box_paragraphs(tree: LexborHTMLParser) -> None:
    """Put a box around the paragraphs that follow each dated heading or line, where posts have no box of their own."""
    heads: defaultdict[int, list[LexborNode]] = defaultdict(list)
    for head in tree.css(HEADS):
        if head.parent is not None and _is_byline(head):
            heads[head.parent.mem_id].append(head)
    for some in heads.values():
        starts = {head.mem_id for head in some}
        is_list = len(some) > 1 or any(it.tag == "h1" for it in (some[0].parent or some[0]).iter())
        for head in some if is_list else ():
            run, node = [], head.next
            while node is not None and node.tag in LOOSE_TAGS and node.mem_id not in starts and not _is_named(node):
                run.append(node)
                node = node.next
            if [it.tag for it in run if it.text().strip()] not in ([], ["pre"], ["blockquote"]):
                _box_after(tree, head, run, "under-byline")


def _is_byline(node: LexborNode) -> bool:
    text = " ".join(node.text().split())
    longest = LONGEST_BYLINE * (2 if _is_named(node) else 1)  # the forum's own line may go on with a note of editing
    return len(text) < longest and any(date.has_day and not date.weak for date in find_dates(text))


def _is_named(node: LexborNode) -> bool:
    return node.is_element_node and "class" in node.attributes


def _box_after(tree: LexborHTMLParser, before: LexborNode, nodes: Iterable[LexborNode], name: str) -> None:
    box = tree.create_node("div")
    box.attrs["class"] = name
    for node in nodes:
        box.insert_child(node)
        node.decompose()
    before.insert_after(box)


def with_mail_headers_apart(html: str) -> str:
    """The markup with the headers of the page's own mail taken out of the <pre> that has its text, a line each."""
    found = MAIL_HEADERS.search(html) if "Subject" in html else None
    lines = FIELD_START.split(found[2].strip()) if found else []
    fields = {name.lower(): _words(value) for name, _, value in (TAG.sub("", line).partition(":") for line in lines)}
    title = TITLE.search(html) if fields.keys() >= {"from", "date", "subject"} else None
    if not (found and title and fields["subject"] in _words(title[1])):
        return html
    headers = "".join(f"<li>{line}</li>" for line in lines)
    return f'{html[: found.start()]}<ul class="mail-headers">{headers}</ul>{found[1]}{html[found.end() :]}'


def _words(markup: str) -> str:
    return " ".join(unescape(markup).split())
