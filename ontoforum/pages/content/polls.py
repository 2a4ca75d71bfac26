"""A thread's poll: its question, and its options with their votes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from ontoforum.pages.document import Document, fold_spaces, text_of
from ontoforum.pages.outline import MARGIN_NAMES

POLL_BOXES = ':is(div, form, table, section, fieldset):is([class*="poll" i], [id*="poll" i], [action*="poll" i])'
POLL_NAME = re.compile(r"(?<![A-Za-z])poll(?!ut|en|ing)|Poll(?![a-z])")
QUESTIONS = ('[class*="question" i], [id*="question" i]', "h2, h3, h4, legend, caption, th", "strong, b, p")
FIGURES = re.compile(r"[\W\d]*(?:\d ?[^\W\d]{0,10})?[\W\d]*")
VOTES = re.compile(r"(?<![\d.,])(\d{1,3}(?:,\d{3})+|\d{1,9})(?![\d.,]* ?%)")


@dataclass(frozen=True, slots=True)
class Option:
    """One answer of a poll. Its votes are None where the page does not show them."""

    text: str
    votes: int | None


@dataclass(frozen=True, slots=True)
class Poll:
    """A question with its options."""

    question: str | None
    options: tuple[Option, ...]


def find_poll(document: Document, bodies: Sequence[LexborNode]) -> tuple[int, Poll | None]:
    """The page's poll, and the place of the post that holds it. One outside all posts is the first post's."""
    places = {body.mem_id: place for place, body in enumerate(bodies)}
    for box in document.tree.css(POLL_BOXES)[:20]:
        around = [box]
        while (parent := around[-1].parent) is not None and parent.tag != "body":
            around.append(parent)
        holder = next((places[node.mem_id] for node in around if node.mem_id in places), None)
        in_margin = any(node.tag == "aside" or MARGIN_NAMES.match(_names(node)) for node in around[:4])
        is_own = holder is not None or not (in_margin or any(it.mem_id in places for it in box.css("*")))
        if POLL_NAME.search(_names(box)) and is_own and (options := _options(box)):
            return holder or 0, Poll(_question(box, options), options)
    return 0, None


def _names(node: LexborNode) -> str:
    return " ".join(filter(None, map(node.attributes.get, ("class", "id", "action"))))


def _options(box: LexborNode) -> tuple[Option, ...]:
    for rows in ("li", "dt", "tr", "label", '[class*="option"]'):
        options = tuple(filter(None, (_option(row) for row in box.css(rows)[:100] if len(row.css(rows)) == 1)))
        if len(options) > 1:
            return options
    return ()


def _option(row: LexborNode) -> Option | None:
    """A row is an option if it has figures after its words, or can be ticked."""
    cells, later = [row], row.next
    while row.tag == "dt" and later is not None and later.tag != "dt":
        cells, later = [*cells, later], later.next
    nodes = (node for cell in cells if cell.is_element_node for node in cell.traverse(include_text=True))
    texts = [text for node in nodes if node.tag == "-text" and (text := fold_spaces(node.text_content))]
    # An option may be a bare number, but so may its serial number.
    labels = [text for text in texts if "%" not in text or not FIGURES.fullmatch(text)]
    words = next((text for text in labels if not FIGURES.fullmatch(text)), labels[0] if labels else None)
    texts = texts[texts.index(words) :] if words else []
    figures = " ".join(text for text in texts[1:] if FIGURES.fullmatch(text))
    is_tickable = row.tag in ("li", "label") or row.css_first('input[type="radio"], input[type="checkbox"]')
    if words is None or words.endswith(":") or not (is_tickable or any(map(str.isdigit, figures))):
        return None
    votes = VOTES.search(figures)
    return Option(words, int(votes[1].replace(",", "")) if votes else None)


def _question(box: LexborNode, options: Sequence[Option]) -> str | None:
    texts = (text_of(node) for selector in QUESTIONS for node in box.css(selector))
    return next(
        (
            it
            for it in texts
            if len(it) > 4 and not any(it.startswith(own.text + " ") or it == own.text for own in options)
        ),
        None,
    )
