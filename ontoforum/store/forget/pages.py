"""Cached pages and what was forgotten: whether a page shows any of it, and the page with that cut out."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from ontoforum.pages.decoding import decode
from ontoforum.pages.document import fold_spaces, letters
from ontoforum.pages.outline import INLINE
from ontoforum.pages.posts.redact import page_without
from ontoforum.store.content.page_cache import REDACTED, Download
from ontoforum.store.content.tombstones import Forgotten, mark, sentence_marks
from ontoforum.urls.normalize import address

WORDS_IN_A_BYLINE = 16
WORDS_IN_A_NAME = 5
_OF_THE_ORIGINAL = ("etag", "last-modified", "content-length", REDACTED.lower())
_TAG = re.compile(r"<[^<>]*>")
_INLINE_TAG = re.compile(rf"</?(?:{'|'.join(INLINE)})\b[^<>]*>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(href|title|alt|content)=(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)


def shows_forgotten(forgotten: Forgotten, download: Download, encoding: str) -> bool:
    """Whether a page has a forgotten sentence or name, or a forgotten thread's title or link."""
    return bool(forgotten.among(_marks_of_page(decode(download.body, None, encoding)[0], download.url)))


def redacted(
    forgotten: Forgotten, download: Download, encoding: str, gone: Sequence[str], staying: Sequence[str]
) -> Download | None:
    """The page without the posts and quotations whose texts are `gone`, or None if anything forgotten would be left."""
    markup = page_without(decode(download.body, None, encoding)[0], gone, staying)
    if markup is None:
        return None
    headers = [*(it for it in download.headers if it[0].lower() not in _OF_THE_ORIGINAL), (REDACTED, "forgotten")]
    cut = replace(download, body=markup.encode(encoding, "xmlcharrefreplace"), headers=headers)
    return None if shows_forgotten(forgotten, cut, encoding) else cut


def _marks_of_page(markup: str, url: str) -> Iterator[str]:
    yield mark("link", address(url))
    labels = _TAG.split(markup)
    for name, *spellings in _ATTRIBUTE.findall(markup):
        if name.lower() == "href":
            with suppress(ValueError):
                yield mark("link", address(urljoin(url, html.unescape("".join(spellings)))))
        else:
            labels.append("".join(spellings))
    labels += _TAG.split(_INLINE_TAG.sub("", markup))
    for text in {fold_spaces(html.unescape(label)) for label in set(labels)} - {""}:
        yield mark("title", letters(text))
        for ends in sentence_marks(text):
            yield from ends
        if len(words := text.split()) <= WORDS_IN_A_BYLINE:
            for start in range(len(words)):
                for end in range(start + 1, min(start + WORDS_IN_A_NAME, len(words)) + 1):
                    name = " ".join(words[start:end])
                    yield from (mark("author", spelling) for spelling in {name, name.strip("@,:;.()»«：，")})
