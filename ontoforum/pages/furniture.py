"""What the software puts in or around a post's text: buttons, signatures, notes on editing, and hidden parts."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborNode

from ontoforum.pages.actions import is_action
from ontoforum.pages.dates import find_dates
from ontoforum.pages.document import letters, text_of
from ontoforum.pages.outline import is_hidden
from ontoforum.pages.vocabulary import BUTTONS, EDITED

SIGNATURE_NAMES = re.compile(r"signatur|(?<![a-z])(?:user|post)?sig(?![a-z])|firma", re.IGNORECASE)
UNSEEN_NAMES = re.compile(r"(?<![\w-])(?:sr-only|visually-?hidden|screen-reader-text|hidden|d-none$)(?![\w-])")
EDIT_NOTE_NAMES = re.compile(r"edited|last.?edit|edit.?(?:note|info|reason)", re.IGNORECASE)


def is_signature(node: LexborNode) -> bool:
    attributes = node.attributes
    names = " ".join(value for name, value in attributes.items() if value and name not in ("href", "title", "style"))
    return node.tag != "a" and node.tag != "img" and bool(SIGNATURE_NAMES.search(names[:300]))


def is_button_row(node: LexborNode) -> bool:
    """Nothing but links such as "Reply" and "Report"."""
    links = node.css("a")
    if not links or len(links) > 12:
        return False
    if sum(len(letters(link.text())) for link in links) < len(letters(node.text())):
        return False
    hrefs = [link.attributes.get("href") or "" for link in links]
    buttons = [
        text_of(link).casefold() in BUTTONS
        or ("://" not in link.text() and is_action(f"http://site/{href.split('//')[-1]}"))
        for link, href in zip(links, hrefs, strict=True)
    ]
    return sum(buttons) >= 0.6 * len(links)


def is_unseen(node: LexborNode, attributes: dict[str, str | None], names: str) -> bool:
    if is_hidden(attributes) or (names and UNSEEN_NAMES.search(names)):
        around = [node, node.parent, node.parent and node.parent.parent]
        return not any(part and "spoil" in (part.attributes.get("class") or "").lower() for part in around)
    return is_signature(node) or bool(EDIT_NOTE_NAMES.search(names) and len(text_of(node)) < 200)


def is_furniture(node: LexborNode, tag: str) -> bool:
    """A row of buttons, or a closing box that starts with a rule, as signatures do."""
    if tag not in ("div", "ul", "span", "footer", "menu"):
        return False
    if is_button_row(node):
        return True
    first = next((child for child in node.iter(include_text=True) if not child.is_empty_text_node), None)
    if tag != "div" or first is None or first.tag != "hr":
        return False
    later = node.next
    while later is not None and not later.text().strip():
        later = later.next
    return later is None


def is_edit_note(text: str) -> bool:
    if len(text) > 140 or not EDITED.search(text):
        return False
    dates = [date for date in find_dates(text) if not date.weak or EDITED.match(text)]
    # The software's note is little more than a name and a date; an author's own goes on to say something.
    return bool(dates) and len(text[: dates[0].start].split()) <= 9 and not re.search(r"\b(I|ich|je|my)\b", text)
