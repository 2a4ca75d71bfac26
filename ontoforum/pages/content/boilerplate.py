"""What the software puts in or around a post's text: buttons, signatures, notes on editing, and hidden parts."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from ontoforum.pages.dates import find_dates
from ontoforum.pages.document import absolute_url, letters, text_of
from ontoforum.pages.outline import HEADINGS, is_hidden
from ontoforum.pages.vocabulary import BUTTONS, EDITED
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import host_of

SIGNATURE_NAMES = re.compile(r"signatur|(?<![a-z])(?:(?:user|post)?sig|firma)(?![a-z])", re.IGNORECASE)
# The attributes that say what an element is. Others may hold an author's name or words.
NAMING = ("class", "id", "itemprop", "component", "data-role", "data-type", "data-testid")
# An author's news, such as "Updated the BIOS on 3 May" or "It was modified on 3 May".
OWN_NEWS = re.compile(
    r"\b(?:I|[Ii]ch|[Jj]e|[Mm]y|[Ww]e)\b|(?i:(?:updated|modified|edited) (?:the|to|an?|it|this|that|our|with|and)\b"
    r"|^(?!.*\b(?:post|message|topic|thread|reply|comment|last)\b).*\w (?:updated|modified)\b)"
)
ATTACHMENT_NAMES = re.compile(r"(?<!has[-_])(?<!with[-_])attach", re.IGNORECASE)
LONGEST_CAPTION = 250
LINE_NUMBERS = re.compile(r"line.?n(?:os?\b|um)|gutter", re.IGNORECASE)
UNSEEN_NAMES = re.compile(r"(?<![\w-])(?:sr-only|visually-?hidden|screen-reader-text|hidden|d-none$)(?![\w-])")
INVISIBLE = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*0(?:px|pt|em)?\s*(?:;|$)|(?:left|text-indent)\s*:\s*-\d{4})"
)
BUTTON_BOXES = frozenset(("div", "ul", "span", "footer", "menu"))
LONGEST_BUTTON = 40
TOGGLES = 'button, input[type="button"], [onclick], a[href="#"], a[href^="javascript"]'
EDIT_NOTE_NAMES = re.compile(r"edited|last.?edit|edit.?(?:note|info|reason)", re.IGNORECASE)


def is_signature(node: LexborNode) -> bool:
    attributes = node.attributes
    names = " ".join([value for name in NAMING if (value := attributes.get(name))])
    return _names_a_signature(names[:300]) and node.tag not in ("a", "img", *HEADINGS)


@lru_cache(maxsize=2048)
def _names_a_signature(names: str) -> bool:
    return SIGNATURE_NAMES.search(names) is not None


def is_button_row(node: LexborNode, base: str = "") -> bool:
    """Whether a node holds nothing but links such as "Reply" and "Report", none of which leaves the site at `base`."""
    links = node.css("a")
    if not links or len(links) > 12:
        return False
    if sum(len(letters(link.text())) for link in links) < len(letters(node.text())):
        return False
    hrefs = [link.attributes.get("href") or "" for link in links]
    if base and any(host_of(absolute_url(base, href) or base) != host_of(base) for href in hrefs):
        return False
    buttons = [
        text_of(link).casefold() in BUTTONS
        or (
            len(text_of(link)) < LONGEST_BUTTON
            and "://" not in link.text()
            and is_action(f"http://site/{href.split('//')[-1]}")
        )
        for link, href in zip(links, hrefs, strict=True)
    ]
    return sum(buttons) >= 0.6 * len(links)


def is_unseen(node: LexborNode, attributes: dict[str, str | None], names: str) -> bool:
    if is_hidden(attributes) or (names and UNSEEN_NAMES.search(names)):
        around = [node, node.parent, node.parent and node.parent.parent]
        is_spoiler = any(part and "spoil" in (part.attributes.get("class") or "").lower() for part in around)
        return not (
            is_spoiler or (node.tag == "div" and is_hidden(attributes) and any(map(_follows_toggle, around[:2])))
        )
    if INVISIBLE.search(attributes.get("style") or "") and not any(child.css("[style]") for child in node.iter()):
        return True
    return is_signature(node) or (_may_name_a_note(names) and _is_note(node, names))


@lru_cache(maxsize=2048)
def _may_name_a_note(names: str) -> bool:
    return any(it.search(names) for it in (EDIT_NOTE_NAMES, ATTACHMENT_NAMES, LINE_NUMBERS))


def _is_note(node: LexborNode, names: str) -> bool:
    """Whether it is a note on editing, a box around files with their captions, or the line numbers beside code."""
    text = text_of(node)
    if ATTACHMENT_NAMES.search(names) and node.tag in ("div", "dl", "ul", "fieldset", "table", "section"):
        return len(text) < LONGEST_CAPTION * max(len(node.css("a, img")), 1)
    return bool(EDIT_NOTE_NAMES.search(names) and len(text) < 200) or bool(
        LINE_NUMBERS.search(names) and text.replace(" ", "").isdecimal()
    )


def is_fold(node: LexborNode) -> bool:
    """Whether a box is the heading or the hidden part of a spoiler, which may borrow the style of a quotation."""
    if "spoil" in ((node.parent and node.parent.attributes.get("class")) or "").lower():
        return node.parent is not None and node.parent.css_first('input[type="button"], button') is not None
    hidden = node.css_first('div[style*="none"]')
    if hidden is not None and is_hidden(hidden.attributes) and text_of(hidden) == text_of(node):
        return _follows_toggle(node)
    return node.css_first('input[type="button"]') is not None and len(text_of(node)) < LONGEST_BUTTON


def _follows_toggle(node: LexborNode | None) -> bool:
    """Whether a control that unfolds something stands just before the node."""
    before = node and node.prev
    while before is not None and (before.is_empty_text_node or before.tag in ("br", "-comment")):
        before = before.prev
    return before is not None and before.is_element_node and len(text_of(before)) < 80 and bool(before.css(TOGGLES))


def is_boilerplate(node: LexborNode, tag: str) -> bool:
    """A row of buttons, or a closing box that starts with a rule."""
    return tag in BUTTON_BOXES and (is_button_row(node) or (tag == "div" and is_ruled_ending(node)))


def is_ruled_ending(node: LexborNode) -> bool:
    """Whether it is a closing box that starts with a rule, as signatures do."""
    first = next((child for child in node.iter(include_text=True) if not child.is_empty_text_node), None)
    if first is None or first.tag != "hr":
        return False
    later = node.next
    while later is not None and not later.text().strip():
        later = later.next
    return later is None


def closing_edit_note(body: LexborNode) -> LexborNode | None:
    """A box at the end of a post with a note on editing in an element of its own, and the reason below it."""
    box = body.last_child
    if box is not None and box.is_empty_text_node:
        box = box.prev
    if box is None or box.tag not in ("span", "div", "small", "footer") or len(text := text_of(box)) > 250:
        return None
    head = next(box.iter(), None)
    note = "" if head is None else text_of(head)
    return box if text.startswith(note) and is_edit_note(note) and text != text_of(body) else None


def is_edit_note(text: str, timed: bool = False) -> bool:
    """Whether a text is the software's note of an edit. With `timed`, it has to give the time of day."""
    if len(text) > 140 or not EDITED.occur_in(text):
        return False
    dates = [date for date in find_dates(text) if (date.has_time if timed else not date.weak or EDITED.begin(text))]
    # The software's note is little more than a name and a date; an author's own goes on to say something.
    return bool(dates) and len(text[: dates[0].start].split()) <= 9 and not OWN_NEWS.search(text)
