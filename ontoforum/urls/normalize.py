"""Comparing URLs. They are requested as written, and reduced only here."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from tldextract import TLDExtract

PARTS = re.compile(r"(?P<scheme>https?)://(?:[^/?#@]*@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?", re.I)
# A session is a well-known name, or a short name with a long random value. `sid=12` may well be a section.
SESSION = re.compile(
    r"(?<=[?&;])(?:(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|sess(?:ion)?_?(?:id|hash|key)|utm_\w+|fbclid|gclid)"
    r"=[^&;#?]*|(?:s|\w{0,12}sid|sess\w{0,6})=(?![a-z]+-[a-z]+-)[0-9a-z,-]{16,128}(?![^&;#?]))[&;]?",
    re.IGNORECASE,
)
LOOSE_ENDS = re.compile(r"(?<![?&;])[?&;]+(?=#|$)|;(?=\?)|(?<=\?)[&;]+")
DEFAULT_PAGE = re.compile(r"/(?:index|default)\.(?:php\d?|html?|aspx?|jsp|cgi|pl)$", re.IGNORECASE)
DEFAULT_PORTS = {"http": ":80", "https": ":443"}
FILE = re.compile(
    r"[.=](?:jpe?g|png|gif|webp|svg|ico|bmp|pdf|zip|rar|7z|gz|mp[34]|avi|mov|docx?|xlsx?|exe|css|js|json|xml|rss2?|atom)"
    r"(?:[?&]|$)|/(?:feeds?|rss|atom)(?:\.php|/|$)",
    re.IGNORECASE,
)
QUERY_DELIMITERS = re.compile(r"([?&;,](?:[\w\[\].-]+=)?|/)")
SCRIPT = re.compile(r"[A-Za-z_]+\.(?:php\d?|cgi|pl|aspx?|jsp|cfm)")
PLAIN_VALUE = re.compile(r"[#._-]*[A-Za-z_]{0,16}(?:[#._-]*#[#._-]*[a-z]{0,4})*(?:\.\w{2,4})?")
UNDECODED = re.compile("[\udc80-\udcff]")
ESCAPED_SYNTAX = re.compile(r"%(2f|3f|26|3b|3d|23|25)", re.IGNORECASE)


@lru_cache(maxsize=8192)
def without_session(url: str) -> str:
    """
    >>> without_session("http://a.test/view.php?sid=0123456789abcdef0123&t=4#p9")
    'http://a.test/view.php?t=4#p9'
    """
    return LOOSE_ENDS.sub("", SESSION.sub("", url)) if "=" in url else url


@lru_cache(maxsize=8192)
def host_of(url: str) -> str:
    """The name and port, with or without 'www.' alike."""
    parts = PARTS.match(url)
    if not parts:
        return ""
    return parts["host"].lower().removesuffix(DEFAULT_PORTS[parts["scheme"].lower()]).removeprefix("www.")


def origin_of(url: str) -> str:
    parts = PARTS.match(url)
    return f"{parts['scheme']}://{parts['host']}" if parts else ""


@lru_cache(maxsize=8192)
def locator(url: str) -> str:
    """The path and query, decoded, without session or fragment, and with the parameters in a fixed order.

    >>> locator("https://a.test/view.php?t=4&f=%C3%A9#p9")
    '/view.php?f=é&t=4'
    """
    parts = PARTS.match(without_session(url))
    if not parts:
        return ""
    fields = [field for field in (parts["query"] or "").split("&") if field]
    # A field without a name is a route, as in index.php?/topic/57/, and stays in front.
    fields.sort(key=lambda field: field.partition("=")[0] if re.match(r"[\w%\[\].-]+=", field) else "")
    text = (parts["path"] or "/") + ("?" + "&".join(fields) if fields else "")
    if "%" not in text:
        return text
    # Bytes of a legacy charset stay escaped. Replacing them would make all slugs of one length the same.
    decoded = unquote(ESCAPED_SYNTAX.sub(r"%25\1", text), errors="surrogateescape")
    return UNDECODED.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", decoded)


@lru_cache(maxsize=8192)
def address(url: str) -> str:
    """What two URLs share if they are surely the same page."""
    path, mark, query = locator(url).partition("?")
    return host_of(url) + DEFAULT_PAGE.sub("/", path) + mark + query


def split_locator(text: str) -> tuple[list[str], list[str]]:
    """The values in a locator, and the punctuation and parameter names before each.

    >>> split_locator("/t/view?f=2&t=4")
    (['/', '/', '?f=', '&t='], ['t', 'view', '2', '4'])
    """
    path, mark, query = text.partition("?")
    segments = path.split("/")[1:]
    fields = QUERY_DELIMITERS.split(mark + query)[1:]
    return ["/"] * len(segments) + fields[::2], segments + fields[1::2]


@lru_cache(maxsize=8192)
def skeleton(text: str) -> str:
    """A locator with its values blanked out. The name of a script is no value."""
    pairs = zip(*split_locator(text), strict=True)
    return "".join(lead + (value if SCRIPT.fullmatch(value) else "*" * bool(value)) for lead, value in pairs)


def shape_of(*urls: str, keeps_ids: bool = False) -> str:
    """A locator with its numbers and slugs blanked out, but with the plain words that name a section or a view.

    Of several URLs with one skeleton, it has only the words that they share. `keeps_ids` tells 7-cars from cars.

    >>> shape_of("http://a.test/tag/wet-brakes/page/2?sort=date"), shape_of("http://a.test/a/1", "http://a.test/b/2")
    ('/tag/*/page/#?sort=date', '/*/#')
    """
    leads, values = split_locator(locator(urls[0]))
    last = max((place for place, value in enumerate(values) if value and leads[place] == "/"), default=0)
    columns = zip(*(split_locator(locator(url))[1] for url in urls[:30]), strict=False)
    shape = ""
    for place, (lead, column) in enumerate(zip(leads, columns, strict=False)):
        blanked, *others = {re.sub(r"\d+", "#", value) for value in column}
        is_slug = others or not PLAIN_VALUE.fullmatch(blanked) or (place == last > 0 and blanked.isalpha())
        is_numbered = keeps_ids and all(re.match(r"#[-_.]", it) for it in (blanked, *others))
        shape += lead + ("#-" * is_numbered + "*" if is_slug else blanked)
    return shape


@lru_cache(maxsize=8192)
def is_file(url: str) -> bool:
    """Whether a URL plainly leads to a picture, a download or a feed. A slug may end in '.js', so not beyond doubt."""
    found = FILE.search(locator(url))
    return found is not None and not (found[0].lower().startswith((".js", ".css", ".exe")) and "-" in locator(url))


def without_default_page(url: str) -> str:
    """
    >>> without_default_page("http://a.test/forum/index.php")
    'http://a.test/forum/'
    """
    return DEFAULT_PAGE.sub("/", url)


def repeats_itself(url: str) -> bool:
    """Whether a path has grown by the same segments again and again, as a wrong relative link makes it."""
    segments = [segment for segment in locator(url).partition("?")[0].split("/") if segment and not segment.isdigit()]
    return len(segments) > 20 or len(segments) - len(set(segments)) >= 3


def same_site(url: str, other: str) -> bool:
    """The same host, or names under one registered domain, as forum.example.org and example.org are."""
    hosts = host_of(url), host_of(other)
    if hosts[0] == hosts[1]:
        return bool(hosts[0])
    if ":" in hosts[0] or ":" in hosts[1] or hosts[0].split(".")[-2:] != hosts[1].split(".")[-2:]:
        return False
    domains = {_domains()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:]) for host in hosts}
    return len(domains) == 1 and not hosts[0].replace(".", "").isdigit()


@cache
def _domains() -> TLDExtract:
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
