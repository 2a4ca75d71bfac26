"""Undoing the links that wget and HTTrack have rewritten to lead to their files."""

import os
import re
from collections.abc import Iterator
from html import escape, unescape
from urllib.parse import unquote_to_bytes

from ontoforum.archives.captures import url_of
from ontoforum.archives.catalogue import Catalogue
from ontoforum.archives.mirror_names import httrack_stem

_TAG = re.compile(rb"""<[a-zA-Z][^<>"']*(?:(?:"[^"<]*"|'[^'<]*')[^<>"']*)*>""")
_LINK = re.compile(
    rb"""(?P<lead>\s(?:href|src|action|background|poster)\s*=\s*(?P<quote>["']?)|content=["']\d+; ?url=)"""
    rb"""(?P<link>(?<=")[^"]+|(?<=')[^']+|[^\s"'>]+)""",
    re.IGNORECASE,
)
_STYLE_LINK = re.compile(rb"""(?P<lead>url\(\s*["']?|@import\s+["'])(?P<link>[^\s"')]+)""", re.IGNORECASE)
_OWN_URL = re.compile(rb"""<meta\s[^<>]*og:url[^<>]*content=["']([^"']+)""", re.IGNORECASE)
_BASE = re.compile(rb"""<base\s[^<>]*href=["']?https?:""", re.IGNORECASE)
_ADDED = re.compile(rb"<!-- Mirrored from [^>]*-->|<!-- (?:Created|/?Added) by HTTrack[^>]*-->")
_NOT_LOCAL = re.compile(rb"[/?#]|https?:|mailto:|javascript:|data:", re.IGNORECASE)


def links_in(page: bytes) -> Iterator[bytes]:
    """What a page links to and says that it is, as written."""
    yield from (_plain(found["link"]) for found in _LINK.finditer(page))
    yield from map(_plain, _OWN_URL.findall(page))


def local_path(link: bytes, path: bytes) -> bytes | None:
    """The file that a link in the file at `path` names. It is only ever looked up, and never opened."""
    if _NOT_LOCAL.match(link):
        return None
    return os.path.normpath(path.rpartition(os.sep.encode())[0] + b"/" + unquote_to_bytes(link))


def restored(body: bytes, path: bytes, is_page: bool, catalogue: Catalogue) -> bytes:
    """A page or style sheet with the original URL in each link that leads to a file of its mirror."""
    known: dict[bytes, str | None] = {}

    def original(found: re.Match[bytes]) -> bytes:
        link, mark, fragment = _plain(found["link"]).partition(b"#")
        if link not in known:
            known[link] = _original_url(link, path, catalogue) if link else None
        if (url := known[link]) is None:
            return found[0]
        url = (url + url_of(mark + fragment)).replace("'", "%27")
        return found["lead"] + (escape(url) if is_page else url).encode()

    if not is_page:
        return _STYLE_LINK.sub(original, body)
    if _BASE.search(body):
        return body  # a copier that rewrites links takes this out
    return _TAG.sub(lambda tag: _LINK.sub(original, tag[0]), _ADDED.sub(b"", body))


def _original_url(link: bytes, path: bytes, catalogue: Catalogue) -> str | None:
    name, mark, query = link.partition(b"?")
    if (whole := local_path(link, path)) and (found := catalogue.at_path(whole)):
        return found.url
    # HTTrack keeps the query in the link, and a hash of it in the file's name. The file may never have been fetched.
    file = local_path(name, path) if mark else None
    if not file or not (stem := httrack_stem(file, query)):
        found = catalogue.at_path(file) if file else None
        return found.url if found and found.url.endswith("?" + url_of(query)) else None
    if found := catalogue.at_path(file):
        return found.url
    like = catalogue.named_like(stem, len(file)) or catalogue.at_path(stem + b".html")
    return f"{like.url.partition('?')[0]}?{url_of(query)}" if like else None


def _plain(link: bytes) -> bytes:
    """Without entities, and otherwise in the page's own encoding. "&copy=1" is a parameter."""
    return re.sub(rb"&#?\w+;", lambda it: unescape(it[0].decode()).encode(), link).strip() if b"&" in link else link
