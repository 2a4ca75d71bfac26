"""Cached pages and what was forgotten: whether a page shows any of it, and the page with that cut out."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ontoforum.pages.content.redact import page_without
from ontoforum.pages.decoding import decode
from ontoforum.pages.document import absolute_url, fold_spaces, letters
from ontoforum.pages.outline import INLINE
from ontoforum.store.content.page_cache import REDACTED, Download
from ontoforum.store.content.tombstones import Forgotten, mark, sentence_marks
from ontoforum.urls.normalize import address

WORDS_IN_A_BYLINE = 16
WORDS_IN_A_NAME = 5
LABELS_KEPT = 10_000
_OF_THE_ORIGINAL = ("etag", "last-modified", "content-length", REDACTED.lower())
_TAG = re.compile(r"<[^<>]*>")
_INLINE_TAG = re.compile(rf"</?(?:{'|'.join(INLINE)})\b[^<>]*>", re.IGNORECASE)
# It starts with the sign, which is found much sooner than any of the names in any case.
_ATTRIBUTE = re.compile(
    r"""=(?:(?<=\b(href)=)|(?<=\btitle=)|(?<=\balt=)|(?<=\bcontent=))(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE
)


def shows_forgotten(forgotten: Forgotten, download: Download, encoding: str) -> bool:
    """Whether a page has a forgotten sentence or name, or a forgotten thread's title or link."""
    links, labels = _links_and_labels(download, encoding)
    return bool(forgotten.among(links.union(*map(_marks_of_label, labels))))


class PageScan:
    """`shows_forgotten` for a pass over the cache. It judges a repeated label once.

    Of names it looks only for `authors`, who are being forgotten now: no cached page shows an earlier one.
    """

    def __init__(self, forgotten: Forgotten, authors: Sequence[str]) -> None:
        self._forgotten = forgotten
        self._is_forgotten = lru_cache(LABELS_KEPT)(lambda it: bool(forgotten.among(_marks_of_label(it, authors))))

    def shows_forgotten(self, download: Download, encoding: str) -> bool:
        links, labels = _links_and_labels(download, encoding)
        return bool(self._forgotten.among(links)) or any(map(self._is_forgotten, labels))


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


def _links_and_labels(download: Download, encoding: str) -> tuple[set[str], set[str]]:
    """The marks of a page's links, and its pieces of text as they stand in the markup."""
    markup, url = decode(download.body, None, encoding)[0], download.url
    links, labels = {mark("link", address(url))}, {*_TAG.split(markup), *_TAG.split(_INLINE_TAG.sub("", markup))}
    for is_link, *spellings in set(_ATTRIBUTE.findall(markup)):
        if is_link:
            href = html.unescape("".join(spellings)).partition("#")[0]
            if link := absolute_url(url, href):
                links.add(mark("link", address(link)))
        else:
            labels.add("".join(spellings))
    return links, labels


def _marks_of_label(label: str, authors: Sequence[str] | None = None) -> Iterator[str]:
    """Given `authors`, a label that has none of their names gives no mark of a name."""
    if not (text := fold_spaces(html.unescape(label))):
        return
    yield mark("title", letters(text))
    for ends in sentence_marks(text):
        yield from ends
    may_name = authors is None or any(name in text for name in authors)
    if may_name and len(words := text.split()) <= WORDS_IN_A_BYLINE:
        for start in range(len(words)):
            for end in range(start + 1, min(start + WORDS_IN_A_NAME, len(words)) + 1):
                name = " ".join(words[start:end])
                yield from (mark("author", spelling) for spelling in {name, name.strip("@,:;.()»«：，")})
