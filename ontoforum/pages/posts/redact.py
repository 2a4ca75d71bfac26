"""Whose a stored quotation is, and taking it out of a post's markup."""

from collections.abc import Mapping, Sequence
from html import escape, unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.attribution import credited_name, is_credit
from ontoforum.pages.document import letters, text_of

Quotes = Sequence[Mapping[str, Any]]


def names_in(quote: Mapping[str, Any]) -> set[str]:
    """Whom a quotation is credited to, also where the credit was taken for its first line."""
    first_line = quote["text"].partition("\n")[0]
    name = quote["author"] or (credited_name(first_line) if is_credit(first_line) else None)
    return {name} if name else set()


def without_quotes(markup: str, own_text: str, gone: Quotes, kept: Quotes) -> str:
    """The markup without the quotations that are `gone` and their credits.

    Where they cannot be cut out cleanly, plain markup is made anew from what stays.
    """
    staying = _lines(own_text, *(quote["text"] for quote in kept))
    body = LexborHTMLParser(markup).body
    assert body is not None
    for quote in gone:
        if box := _box_of(body, _lines(quote["text"]), staying):
            credit = box.prev
            while credit is not None and not credit.text().strip():
                credit = credit.prev
            if credit is not None and is_credit(text_of(credit)):
                credit.decompose()
            box.decompose()
    cut = body.inner_html or ""
    left = letters(body.text()), letters(unescape(cut))  # attributes may name the author too
    allowed = letters("".join([*staying, *(quote["author"] or "" for quote in kept)]))
    leaving = _lines(*(f"{quote['text']}\n{quote['author'] or ''}" for quote in gone))
    is_clean = not any(line in text for line in leaving if line not in allowed for text in left)
    if is_clean and cut != markup and all(line in left[0] for line in staying):
        return cut
    return "".join(f"<blockquote>{_plain(quote['text'])}</blockquote>" for quote in kept) + _plain(own_text)


def _box_of(body: LexborNode, lines: list[str], staying: list[str]) -> LexborNode | None:
    """The outermost element that holds these lines and none of the others."""
    others = [line for line in staying if not any(line in own for own in lines)]
    for node in body.css("blockquote, aside, div, table, fieldset, figure, section, dl, p") if lines else ():
        text = letters(node.text())
        if all(line in text for line in lines) and not any(line in text for line in others):
            return node
    return None


def _lines(*texts: str) -> list[str]:
    return [bare for text in texts for line in text.split("\n") if (bare := letters(line))]


def _plain(text: str) -> str:
    return "".join("<p>" + escape(part).replace("\n", "<br>") + "</p>" for part in text.split("\n\n") if part)
