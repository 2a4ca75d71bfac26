"""Turn a response's bytes into text, as a browser does."""

import codecs
import re

from w3lib.encoding import html_to_unicode, read_bom, resolve_encoding, to_unicode

from ontoforum.errors import UserError

HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    r"<(?:!doctype\s+html|html|head|body|meta|title|script|style|link|table|div|center|font|h[1-6]|br|[abp])[\s>/]",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
HEAD_BYTES = 16_384
# The Encoding Standard has these two, but neither gives readable text.
UNREADABLE = ("replacement", "x-user-defined")


def decode(body: bytes, content_type: str | None, encoding: str | None = None) -> tuple[str, str]:
    """The text, and Python's name for its encoding.

    A byte order mark decides, then the header, then the page's own declaration, and last Firefox's detector.
    `encoding` overrules them all. It is a name that this function or `encoding_named` has returned.
    """
    if encoding:
        return to_unicode(body.removeprefix(codecs.BOM_UTF8), encoding).removeprefix("\ufeff"), encoding
    # The detector (frostwork 0.2.2) panics on a page that is cut right after this tag's name.
    encoding, text = html_to_unicode(content_type, body[:-5] if body[-5:].lower() == b"<meta" else body)
    return text, encoding


def encoding_named(label: str) -> str:
    """Python's name for the encoding that the user has given as ONTOFORUM_ENCODING."""
    name = resolve_encoding(label) if label.isascii() else None
    if name is None or name in UNREADABLE:
        raise UserError(
            f"ONTOFORUM_ENCODING is {label!r}, which is no encoding of web pages. "
            "Name one such as utf-8, windows-1251 or shift_jis."
        )
    return name


def is_web_page(content_type: str | None, body: bytes) -> bool:
    """Whether the response is HTML or XHTML. The body is looked at only where the server names no type."""
    media_type = re.split("[;,]", content_type or "")[0].strip().lower()
    if "/" in media_type and media_type not in ("*/*", "unknown/unknown", "application/unknown"):
        return media_type in ("text/html", "application/xhtml+xml")
    start, _ = decode(body[:HEAD_BYTES], None, read_bom(body)[0] or "utf-8")
    return HTML_START.match(start) is not None
