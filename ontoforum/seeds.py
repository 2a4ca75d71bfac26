"""Start URLs, as people type them, paste them and keep them in files."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import idna

from ontoforum.errors import UserError
from ontoforum.textfiles import Row, read_text, rows_of

WHAT = "seed list"
EXAMPLE = "https://example.org/forum/"
INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\xad]")
WRAPPED = re.compile(r"""["'`“”„‘’«<]\s*(.*?)\s*["'`“”‘’»>][,;]?|\((.*)\)|\[[^]]*]\((.*)\)""", re.DOTALL)
NEVER_AT_AN_END = '"“”«»<> '
# In "example.org:8080/" and "localhost:8000", what comes before the colon is a host.
SCHEME = re.compile(r"([a-z][a-z0-9+-]*)\s*:(?!\d+(?:[/?#]|$))\s*([/\\]*)\s*", re.IGNORECASE)
HOST_NAME = re.compile(r"(?:(?!-)[a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}\.?")
CREDENTIALS = re.compile(r"^([^/@]*//|)[^:/]*:.*@", re.DOTALL)  # a password may hold any character
# Within a URL, "#" begins the fragment.
TRAILING_COMMENT = re.compile(r"\s+#.*", re.DOTALL)
BEFORE_ANOTHER_URL = re.compile(r"[\s,;|]+(?=https?://)", re.IGNORECASE)
URL_HEADING = re.compile(
    r"(?:(?:start(?:ing)?|init(?:ial)?|seed|forum|web|site|home|page|url|uri|link|address?e?|domain|host|lien|enlace)"
    r"[sn]?[\W_]*)+",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Seed:
    """A cleaned start URL."""

    url: str
    scheme_guessed: bool  # so the other scheme is worth a try if this one fails


@dataclass(frozen=True, slots=True)
class Seeds:
    """The start URLs that were read, and the problems with the entries that gave none."""

    urls: tuple[Seed, ...]
    problems: tuple[str, ...]


class _HasPassword(UserError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"The URL for {host} holds a name or password, which would be logged and stored. "
            "Take it out, and set ONTOFORUM_HTTP_AUTH=NAME:PASSWORD in the environment."
        )


def clean_url(text: str) -> str:
    """A URL that can be requested. Its path, query and fragment stay as written."""
    return seed_of(text).url


def seed_of(text: str) -> Seed:
    address = INVISIBLE.sub("", text).strip()
    while wrapped := WRAPPED.fullmatch(address):
        address = wrapped[wrapped.lastindex or 0].strip()
    address = address.strip(NEVER_AT_AN_END)
    if not address:
        raise UserError(f"The URL is empty. Give the address of any page of the forum, such as {EXAMPLE}")
    named = SCHEME.match(address)
    scheme = named[1].lower() if named else ""
    if scheme not in ("", "http", "https"):
        raise _bad_url(text, f"it begins with {scheme}:, and only http and https can be crawled")
    rest = address[named.end() :] if named else address.removeprefix("//")
    if " " in rest.partition("/")[2] and " " not in rest.partition("/")[0]:
        raise UserError(f"{_shown(text)} has a space in it. Remove what is not part of the URL, or write it as %20.")
    if not rest.isprintable() or " " in rest:
        raise _bad_url(text, "it has spaces or control characters in it")
    try:
        parts = urlsplit(f"//{rest}")
        port = "" if parts.port is None else f":{parts.port}"
    except ValueError:
        raise _bad_url(text, "its host or port is malformed") from None
    host = _ascii_host(parts.hostname or "")
    at = "@" in parts.netloc
    # Without a scheme, a lone word is no host, and a name with "@" is an e-mail address.
    if host is None or (not scheme and (at or not ("." in host.rstrip(".") or port or _is_local(host)))):
        raise _bad_url(text, "it names no valid host")
    if at:
        raise _HasPassword(host)
    path = rest[len(parts.netloc) :]
    start = f"{scheme or ('http' if _is_local(host) else 'https')}://{host}{port}"
    return Seed(f"{start}/{path.removeprefix('/')}", scheme_guessed=not scheme)


def read_seeds(path: Path) -> Seeds:
    """The seeds in a list of URLs or in a spreadsheet's column, in order and each once."""
    seeds: dict[str, Seed] = {}
    problems = []
    for line, text in _entries(path):
        try:
            seed = seed_of(text)
        except UserError as error:
            problems.append(f"{path}, line {line}: {error}")
            continue
        if seed.url not in seeds or not seed.scheme_guessed:
            seeds[seed.url] = seed
    if not seeds and problems:
        raise UserError(f"The {WHAT} has no usable URL. {problems[0]}")
    if not seeds:
        raise UserError(f"The {WHAT} {path} has no URLs. Add one a line, such as {EXAMPLE}, or name a URL instead.")
    return Seeds(tuple(seeds.values()), tuple(problems))


def _shown(text: str) -> str:
    text = CREDENTIALS.sub(r"\1...@", text.strip())
    return repr(text if len(text) <= 100 else f"{text[:100]}...")


def _bad_url(text: str, reason: str) -> UserError:
    return UserError(f"{_shown(text)} is not a web address: {reason}. Write it like {EXAMPLE}")


def _ascii_host(host: str) -> str | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        pass
    else:
        return f"[{address}]" if address.version == 6 else str(address)
    if not host.isascii():
        # The standard library follows the old rules, by which faß.de is fass.de: another site.
        try:
            host = idna.encode(host, uts46=True).decode()
        except UnicodeError:
            return None
    return host if HOST_NAME.fullmatch(host) else None


def _is_local(host: str) -> bool:
    """Addresses and loopback names seldom have a certificate."""
    return host.startswith("[") or host.replace(".", "").isdecimal() or f".{host}".rstrip(".").endswith(".localhost")


def _entries(path: Path) -> list[tuple[int, str]]:
    """The texts that should be URLs, with their line numbers."""
    text = read_text(path, WHAT)
    lines = [TRAILING_COMMENT.sub("", line.strip()) for line in text.split("\n")]
    try:
        rows = rows_of(text, path, WHAT)
    except UserError:
        # One stray quotation mark must not cost the other lines.
        rows = [(number, [line]) for number, line in enumerate(lines, 1) if line and not line.startswith("#")]
    header, rows = _split_header(rows, lines)
    if len(header) > 1:
        column = _url_column(header, rows)
        cells = [(number, row[column] if column < len(row) else "") for number, row in rows if row != header]
        return [(number, TRAILING_COMMENT.sub("", cell)) for number, cell in cells]
    column = _url_column([], rows)
    entries = []
    for number, row in rows:
        if row == header:
            continue
        # With no header to announce columns, the commas and semicolons in a line that is one URL belong to it.
        pieces = BEFORE_ANOTHER_URL.split(lines[number - 1].rstrip(",;| \t"))
        if not all(map(_url_likeness, pieces)) or (column > 0 and len(row) > column):
            cell = row[column] if column < len(row) else max(row, key=_url_likeness)
            pieces = [TRAILING_COMMENT.sub("", cell)]
        entries += [(number, piece) for piece in pieces]
    return entries


def _split_header(rows: list[Row], lines: list[str]) -> tuple[list[str], list[Row]]:
    """The header's cells, if there is one, and the rows below it. Titles above it are dropped."""
    first = next((index for index, (_, row) in enumerate(rows) if any(map(_url_likeness, row))), len(rows))
    for index in reversed(range(first)):
        if any(URL_HEADING.fullmatch(cell) for cell in rows[index][1]):
            return rows[index][1], rows[index + 1 :]
    if 0 < first < len(rows):
        number, row = rows[first - 1]
        is_prose = re.search("[,;] ", lines[number - 1]) is not None
        if len(row) > 1 and len(row) >= len(rows[first][1]) and not is_prose:
            return row, rows[first:]
    return [], rows


def _url_column(header: list[str], rows: list[Row]) -> int:
    """The column headed "URL", or else the most like URLs: one headed "forum" may hold names such as Patient.info."""

    def evidence(column: int) -> tuple[bool, int]:
        heading = header[column] if column < len(header) else ""
        likeness = sum(_url_likeness(row[column]) for _, row in rows if column < len(row))
        return likeness > 0 and re.search(r"url(?![a-z])|seed", heading.lower()) is not None, likeness

    return max(range(max((len(row) for _, row in rows), default=1)), key=evidence)


def _url_likeness(text: str) -> int:
    """0 for no URL, 1 for a bare host, and more for one with a scheme or a path."""
    try:
        seed = seed_of(TRAILING_COMMENT.sub("", text))
    except _HasPassword:
        return 3
    except UserError:
        return 0
    return 1 + ("/" in text) + (not seed.scheme_guessed)
