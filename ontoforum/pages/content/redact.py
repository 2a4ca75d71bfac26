"""Whose a stored quotation is, and taking quotations out of a post, and posts out of a page."""

import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.pages.attribution import credited_name, is_credit
from ontoforum.pages.document import letters, text_of

Quotes = Sequence[Mapping[str, Any]]

TELLING_LINE = 12  # letters; a shorter one may be anywhere on a page
SHORTEST_POST = 6
_QUOTE_TAG = re.compile(
    r"""\[/quote\] | \[quote\b
    (?: \ ?(?:author|name|user)?= ["'“]? (?P<author>[^\]"”;,\n]{0,80}?) (?= '?[\]"”;,] | '?\ \w+= ) )?
    [^\]\n]{0,200} \]""",
    re.IGNORECASE | re.VERBOSE,
)
_FROM = ("From: ", "Von: ", "De: ", "De : ", "От: ")
SIGNS_OF_TYPED_QUOTES = ("[quote", "[QUOTE", "[Quote", *_FROM)
_APPENDED_MAIL = re.compile(rf"^(?:---[^\n]{{5,80}}---\n+)?(?:{'|'.join(_FROM)})(?=.*\n+\w+ ?: )", re.MULTILINE)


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
    body = _body_of(markup)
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
    return _plain_post(own_text, kept)


def typed_quotes(text: str) -> list[dict[str, Any]]:
    """The quotations that stand in a post's own text: BBCode that the forum shows as typed, and an appended mail.

    >>> typed_quotes('[quote="Ann"]Why?[/quote] No.')
    [{'author': 'Ann', 'text': 'Why?', 'span': (0, 25)}]
    """
    found: list[dict[str, Any]] = []
    opened: list[re.Match[str]] = []
    for tag in _QUOTE_TAG.finditer(text):
        if tag[0][1] != "/":
            opened.append(tag)
        elif opened:
            found.append(_typed(opened.pop(), tag.start(), tag.end()))
    found += [_typed(tag, len(text), len(text)) for tag in opened]  # never closed
    if mail := _APPENDED_MAIL.search(text):
        found.append({"author": None, "text": text[mail.start() :], "span": (mail.start(), len(text))})
    return found


def without_typed_quotes(markup: str, text: str, gone: Quotes, kept: Quotes) -> dict[str, Any]:
    """A post's `text`, `html` and `quotes` without some of its `typed_quotes`."""
    left = _without_spans(text, gone)
    start = len(left) - len(left.lstrip())
    places = (len(_without_spans(text[: quote.get("offset", 0)], gone)) - start for quote in kept)
    left = left.strip()
    quotes = [{**quote, "offset": min(max(place, 0), len(left))} for quote, place in zip(kept, places, strict=True)]
    words = {letters(quote["text"]) for quote in gone}
    in_markup = [quote for quote in typed_quotes(markup) if letters(_body_of(quote["text"]).text()) in words]
    body = _body_of(_without_spans(markup, in_markup))
    shown = letters(body.text())
    is_clean = len(in_markup) >= len(gone) and all(line in shown for line in _lines(left))
    return {"text": left, "html": body.inner_html or "" if is_clean else _plain_post(left, quotes), "quotes": quotes}


def page_without(markup: str, gone: Sequence[str], staying: Sequence[str]) -> str | None:
    """A page without the boxes of the texts that are `gone`, or None if those cannot be told from the others.

    Scripts and descriptions go too, since they may repeat any post.
    """
    tree = LexborHTMLParser(markup)
    tree.strip_tags(["script", "template"], recursive=True)
    for meta in tree.css('meta[name*="description" i], meta[property*="description" i], meta[itemprop]'):
        meta.decompose()
    assert tree.body is not None
    shown, lines = letters(tree.body.text()), _lines(*gone)
    longest = [_longest_line(text) for text in gone]
    others = [line for text in staying if (line := _longest_line(text)) and line in shown]
    if not others or any(len(line) < SHORTEST_POST or line not in shown or line in others for line in longest):
        return None
    leaving = {*longest, *(line for line in lines if len(line) >= TELLING_LINE)}
    waiting = list(tree.body.iter(include_text=True))
    while waiting:
        text = letters((node := waiting.pop()).text())
        if not any(line in text for line in leaving):
            continue
        if any(line in text and text.count(line) == shown.count(line) for line in others):  # not only quoted here
            waiting += node.iter(include_text=True)
        else:
            node.decompose()
    cut = tree.html or ""
    left = letters(tree.body.text()), letters(unescape(cut))  # attributes may repeat the words too
    is_clean = not any(line in text for line in leaving for text in left)
    return cut if is_clean and all(line in left[0] for line in others) else None


def texts_shown(markup: str, texts: Sequence[str]) -> list[str]:
    """Those of the texts that a page seems to have. One with no words may be anywhere."""
    shown = letters(unescape(re.sub("<[^<>]*>", "", markup)))
    return [text for text in texts if _longest_line(text) in shown]


def _longest_line(text: str) -> str:
    return max(_lines(text), key=len, default="")


def _typed(opening: re.Match[str], end_of_text: int, end: int) -> dict[str, Any]:
    author = (opening["author"] or "").strip() or None
    return {"author": author, "text": opening.string[opening.end() : end_of_text], "span": (opening.start(), end)}


def _without_spans(text: str, quotes: Quotes) -> str:
    pieces, done = [], 0
    for start, end in sorted(quote["span"] for quote in quotes):
        pieces.append(text[done:start])
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _body_of(markup: str) -> LexborNode:
    body = LexborHTMLParser(f"<body>{markup}").body
    assert body is not None
    return body


def _plain_post(own_text: str, quotes: Quotes) -> str:
    return "".join(f"<blockquote>{_plain(quote['text'])}</blockquote>" for quote in quotes) + _plain(own_text)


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
