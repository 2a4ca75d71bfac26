"""Matches as an Atom feed (RFC 4287). Whatever a forum wrote is of type "text", which no reader may take for markup."""

import re
from collections.abc import Sequence
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from ontoforum import __version__
from ontoforum.urls.normalize import host_of

MEDIA_TYPE = "application/atom+xml"
NEVER = "1970-01-01T00:00:00Z"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def feed_of(records: Sequence[dict[str, Any]], title: str, own_url: str, page_url: str) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", uuid5(NAMESPACE_URL, own_url).urn)
    _add(feed, "title", title, type="text")
    _add(feed, "updated", max((record["matched_at"] for record in records), default=NEVER))
    _add(feed, "link", rel="self", href=own_url)
    _add(feed, "link", rel="alternate", href=page_url)
    _add(feed, "generator", "ontoforum", version=__version__)
    for record in records:
        post, entry = record["post"], SubElement(feed, "entry")
        _add(entry, "id", UUID(record["id"]).urn)
        _add(entry, "title", post["title"] or "(no title)", type="text")
        _add(entry, "updated", record["matched_at"])
        _add(SubElement(entry, "author"), "name", post["author"] or "(unknown)")
        if host_of(post["url"] or ""):  # a forum's javascript: URL must not become a link
            _add(entry, "link", rel="alternate", href=post["url"])
        _add(entry, "category", term=record["watch"])
        _add(entry, "content", post["text"], type="text")
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> None:
    allowed = {name: _NOT_XML.sub("", value) for name, value in attributes.items()}
    SubElement(parent, tag, allowed).text = _NOT_XML.sub("", text)
