"""Hiding the people in a post's markup."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.attribution import LONGEST_NAME
from ontoforum.pages.document import absolute_url, letters, text_of
from ontoforum.pseudonyms.redactor import PROFILE_LINK, PROFILE_URL, Redactor

TELLING_LINE = 12  # letters; a shorter one is in any long text by chance
LAST_LETTERS = 60
_NAMES_A_PERSON = re.compile(r"mention|username|avatar", re.IGNORECASE)
_ADDRESSES = ("href", "src")
_KEPT_ATTRIBUTES = frozenset((*_ADDRESSES, "alt", "title", "class", "lang", "dir", "colspan", "rowspan"))
_SEPARATOR = "\n\x1f\n"  # between text nodes. It counts as white space, so nothing is found across it.


def unlink_people(tree: LexborHTMLParser, redactor: Redactor, base: str) -> None:
    """Turn each link to a person into its label, and have the redactor take that for a name."""
    for link in tree.css("a"):
        label = text_of(link)
        if not (label.startswith("@") or redactor.is_person(label) or _leads_to_a_person(link)):
            redactor.add_link(absolute_url(base, link.attributes.get("href")) or "", label)
            continue
        name = label.removeprefix("@").strip()
        is_address = not name or "://" in name
        if not is_address and len(name) <= LONGEST_NAME and _is_local(link, redactor):
            redactor.add_people([name])
        link.replace_with(PROFILE_LINK if is_address else label)


def cut_signature(tree: LexborHTMLParser, texts: Sequence[str]) -> None:
    """Remove the words that follow the last line of the post's text and quotations."""
    assert tree.body is not None
    bare = [letters(text) for text in texts]
    whole, endings = "\n".join(bare), "\n".join(text[-LAST_LETTERS:] for text in bare)
    nodes = [node for node in tree.body.traverse(include_text=True) if node.tag == "-text"]
    for place in reversed(range(len(nodes))):
        lines = (nodes[place].text_content or "").split("\n")
        for end in range(len(lines), 0, -1):
            line = letters(lines[end - 1])
            if line and line in (endings if len(line) < TELLING_LINE else whole):
                _cut_after(nodes[place], lines, end, nodes[place + 1 :])
                return


def hidden_markup(tree: LexborHTMLParser, redactor: Redactor, base: str) -> str:
    """The markup, with its text redacted and without the attributes that may tell of a person."""
    assert tree.body is not None
    tree.merge_text_nodes()
    nodes = list(tree.body.traverse(include_text=True))
    texts = [node for node in nodes if node.tag == "-text"]
    before = [(node.text_content or "").replace("\x1f", " ") for node in texts]
    after = redactor.hidden(_SEPARATOR.join(before)).split(_SEPARATOR) if texts else []
    for node in nodes:
        if node.tag == "-comment":
            node.remove()
        elif node.is_element_node:
            _hide_attributes(node, redactor, base)
    for node, old, new in zip(texts, before, after, strict=True):
        if new != old:
            node.replace_with(new)
    return tree.body.inner_html or ""


def _cut_after(last: LexborNode, lines: list[str], end: int, later: list[LexborNode]) -> None:
    for node in later:
        if letters(node.text_content or ""):
            if node.parent is not None and "href" in node.parent.attributes:
                del node.parent.attrs["href"]
            node.remove()
    if letters("".join(lines[end:])):
        last.replace_with("\n".join(lines[:end]))


def _hide_attributes(node: LexborNode, redactor: Redactor, base: str) -> None:
    """Software puts names and member numbers in attributes of its own, so only the plain ones stay."""
    is_portrait = node.tag == "img" and _leads_to_a_person(node)
    for name, value in node.attributes.items():
        if is_portrait or name not in _KEPT_ATTRIBUTES:
            del node.attrs[name]
        elif value and name in _ADDRESSES:
            if not value.startswith("data:image/") and redactor.is_telling(absolute_url(base, value) or value):
                del node.attrs[name]
        elif value and (hidden := redactor.hidden(value)) != value:
            node.attrs[name] = hidden


def _is_local(link: LexborNode, redactor: Redactor) -> bool:
    """Whether the label can be taken for a member's name. That of a link to another site may be "my page"."""
    href = link.attributes.get("href") or ""
    return "//" not in href or text_of(link).startswith("@") or redactor.leads_to_forum(href)


def _leads_to_a_person(node: LexborNode) -> bool:
    attributes = node.attributes
    if _NAMES_A_PERSON.search(f"{attributes.get('class')} {attributes.get('src')}"):
        return True
    return bool(PROFILE_URL.search("/" + unquote(attributes.get("href") or "")))
