"""Turn a response's bytes into text, also where the server or the page names the wrong charset."""

import codecs
import re
from collections.abc import Iterable

from ontoforum.pages.legibility import COMMON_LETTERS, legibility

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# As in browsers, a label stands for the wider encoding that pages with that label really use.
WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "cp950",
}
LABELS_UNKNOWN_TO_PYTHON = {"31j": "cp932", "iso-8859-8-i": "iso8859-8", "ks_c_5601-1987": "cp949"}
WEB_ENCODING = re.compile(r"utf-8$|cp\d+|iso8859|iso2022_jp|koi8|gb1|euc_j|big5|mac-")
HEADER_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
PAGE_CHARSET = re.compile(rb"""<(?:meta|\?xml)\b[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.I)
HTML_START = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|meta|title|script|style|link|table|div|center|font|h[1-6]|br|[abp])[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
WORD_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][\x80-\xff0-9@-~]*")
HEAD_BYTES = 16_384
SAMPLE_BYTES = 2_000
LEGIBLE = 0.5
FLAWLESS = 0.96
# A declaration is overruled only by a clearly better reading, and only on this many bytes of evidence.
CLEARLY_BETTER = 0.3
ENOUGH_TO_OVERRULE = 24
ENOUGH_FOR_SMALL_DIFFERENCES = 150


def decode(body: bytes, content_type: str | None, fallback: str | None = None) -> tuple[str, str]:
    """The text, and Python's name for its encoding. `fallback` is an encoding that worked on this forum before."""
    if wide := _wide_encoding(body):
        return body.decode(wide, "replace").removeprefix("\ufeff"), wide
    # A template's UTF-8 mark can head a page in another encoding, so it proves nothing by itself.
    unmarked = body.removeprefix(codecs.BOM_UTF8)
    if not body.isascii():
        text = unmarked.decode("utf-8", "replace")
        if "\ufffd" not in text or _is_damaged_utf8(unmarked, text):
            return text, "utf-8"
    claims = _claims(unmarked, content_type, fallback)
    if body.isascii():
        encoding = "iso2022_jp" if b"\x1b$B" in body else claims[0] if claims else "utf-8"
    else:
        encoding = _legacy_encoding(unmarked, [claim for claim in claims if claim not in ("utf-8", "iso2022_jp")])
    return unmarked.decode(encoding, "replace"), encoding


def is_web_page(content_type: str | None, body: bytes) -> bool:
    """Whether the response is HTML or XHTML. The body is looked at only where the server names no type."""
    media_type = re.split("[;,]", content_type or "")[0].strip().lower()
    if "/" in media_type and media_type not in ("*/*", "unknown/unknown", "application/unknown"):
        return media_type in ("text/html", "application/xhtml+xml")
    start = body[:HEAD_BYTES]
    if wide := _wide_encoding(start):
        start = start.decode(wide, "replace").encode()
    return HTML_START.match(start.removeprefix(codecs.BOM_UTF8)) is not None


def _wide_encoding(body: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS:
        if body.startswith(mark):
            return encoding
    if body[:6:2] == b"\0\0\0" and b"\0" not in body[1:6:2]:
        return "utf-16-be"
    return "utf-16-le" if body[1:6:2] == b"\0\0\0" and b"\0" not in body[:6:2] else None


def _is_damaged_utf8(body: bytes, text: str) -> bool:
    """Forums cut titles in the middle of a character. Other encodings seldom give a valid sequence by chance."""
    broken = text.count("\ufffd") - body.count("\ufffd".encode())
    whole = len(text) - len(text.encode("ascii", "ignore")) - broken
    return whole >= broken * (1 if broken <= 2 else 2)


def _claims(body: bytes, content_type: str | None, fallback: str | None) -> list[str]:
    """The encodings that the header, the page and the forum's past suggest, the most credible first."""
    in_header = HEADER_CHARSET.search(content_type or "")
    in_page = PAGE_CHARSET.search(body, 0, HEAD_BYTES)
    labels = (in_header[1] if in_header else None, in_page[1].decode() if in_page else None)
    declared = [encoding for label in labels if (encoding := _encoding_named(label))]
    # Servers and templates say Latin-1 by default, whereas anything else was chosen.
    declared.sort(key=lambda encoding: encoding == "cp1252")
    return list(dict.fromkeys(filter(None, [*declared, _encoding_named(fallback)])))


def _encoding_named(label: str | None) -> str | None:
    label = re.sub("^(x-)?(windows-?|win-?|cp-)?", "", (label or "").lower())
    try:
        name = codecs.lookup(f"cp{label}" if label.isdecimal() else LABELS_UNKNOWN_TO_PYTHON.get(label, label)).name
    except (LookupError, ValueError):
        return None
    name = WIDER.get(name, name)
    is_usable = WEB_ENCODING.match(name) and b"<a>".decode(name, "replace") == "<a>"
    return name if is_usable else None


def _legacy_encoding(body: bytes, claims: list[str]) -> str:
    sample = _sample(body)
    scores: dict[str, float] = {}
    for claim in claims:
        scores[claim] = legibility(sample, claim)
        if scores[claim] >= (FLAWLESS if claim == "cp1252" else LEGIBLE):
            return claim
    scores |= {encoding: legibility(sample, encoding) for encoding in COMMON_LETTERS if encoding not in scores}
    best = max(scores, key=scores.__getitem__)
    for claim in claims:
        if _decodes(sample, claim) and not _is_overruled(claim, scores[claim], scores[best], len(sample)):
            return claim
    return best if scores[best] >= LEGIBLE else _detected(sample, scores) or best


def _is_overruled(claim: str, score: float, best_score: float, evidence: int) -> bool:
    if claim == "cp1252":
        # Hungarian and Turkish differ from Latin-1 in only a few letters.
        if best_score >= FLAWLESS and evidence >= ENOUGH_FOR_SMALL_DIFFERENCES:
            return best_score - score > 1 - FLAWLESS
    elif evidence < ENOUGH_TO_OVERRULE:
        return False
    return best_score >= max(LEGIBLE, score + CLEARLY_BETTER)


def _sample(body: bytes) -> bytes:
    """The words that are not ASCII, since markup would drown them."""
    sample = bytearray()
    for word in WORD_BEYOND_ASCII.finditer(body):
        sample += word[0][:SAMPLE_BYTES] + b" "
        if len(sample) >= SAMPLE_BYTES:
            break
    return bytes(sample)


def _decodes(sample: bytes, encoding: str) -> bool:
    return sample.decode(encoding, "replace").count("\ufffd") * 50 <= len(sample)


def _detected(sample: bytes, encodings: Iterable[str]) -> str | None:
    from charset_normalizer import from_bytes

    guess = from_bytes(sample, cp_isolation=list(encodings)).best()
    return _encoding_named(guess.encoding) if guess else None
