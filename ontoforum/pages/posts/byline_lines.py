"""The lines of a body that are its post's byline, where the text has no element to itself."""

from collections.abc import Sequence
from itertools import takewhile

from selectolax.lexbor import LexborNode

from ontoforum.pages.attribution import bare_name
from ontoforum.pages.document import fold_spaces, letters
from ontoforum.pages.layout.date_spans import When
from ontoforum.pages.outline import INLINE

LINES_AT_AN_END = 4
LONGEST_REST = 60  # letters beside the name and the date, such as a subject or "900 days ago"


def byline_lines(body: LexborNode, author: str | None, when: When | None) -> list[LexborNode] | None:
    """The nodes of the short lines at either end that show the date, and of one beside them that is the author's name.

    None if they are all that the body has, or if the date's line goes on with somebody's words.
    """
    lines = _lines(body)
    texts = [fold_spaces(" ".join(node.text(separator=" ") for node in line)) for line in lines]
    name, date = letters(author or ""), letters((when and when.text) or "")
    ends = list(dict.fromkeys([*range(len(lines))[:LINES_AT_AN_END], *range(len(lines))[: -LINES_AT_AN_END - 1 : -1]]))
    dated = [at for at in ends if date and date in letters(texts[at])][:1]
    named = [at for at in ends if name and name in letters(texts[at])]
    if dated and dated[0] not in named:
        named = [at for at in named if abs(at - dated[0]) <= 2 and bare_name(texts[at]) == author]
    chosen = {*dated, *([] if set(dated) & set(named) else named[:1])}
    rests = (letters(texts[at]).replace(date, "").replace(name, "") for at in chosen)
    if len(chosen) == len(lines) or any(len(rest) > LONGEST_REST for rest in rests):
        return None
    return [node for at in sorted(chosen) for node in lines[at]]


def loose_byline(body: LexborNode, author: str | None, when: When | None) -> list[LexborNode]:
    """The bare texts at either end of a body that are only its date, its author, or the small words between them."""
    texts = [(node, fold_spaces(node.text_content)) for node in body.iter(include_text=True) if node.tag == "-text"]
    texts = [(node, text) for node, text in texts if text]
    shown = when and when.text
    if len(texts) + bool(body.css_first("p")) < 2:
        return []

    def is_byline(pair: tuple[LexborNode, str]) -> bool:
        text = pair[1]
        is_short = len(text) < 20 or bool(shown and shown in text and len(text) < len(shown) + 50)
        return is_short and bare_name(text) in ("", author)

    return [node for node, _ in [*takewhile(is_byline, texts[:3]), *filter(is_byline, texts[1:][-1:])]]


def _lines(body: LexborNode) -> Sequence[list[LexborNode]]:
    """The body's children, parted at line breaks and around blocks, without the empty lines."""
    lines: list[list[LexborNode]] = [[]]
    for node in body.iter(include_text=True):
        if node.tag == "-text" or node.tag in INLINE:
            lines[-1].append(node)
        elif node.is_element_node:
            lines += [[node], []]
    return [line for line in lines if any(node.text().strip() for node in line)]
