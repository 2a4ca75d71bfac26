"""From the names that wget and HTTrack give their files back to the URLs that they came from."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

from ontoforum.archives.captures import url_of

# wget writes a port after ":", or for Windows after "+". HTTrack writes it after "_".
_HOST = re.compile(
    r"(localhost|(?:[a-z\d][a-z\d_-]*\.)+(?:[a-z]{2,}|xn--[a-z\d-]+)|\d+(?:\.\d+){3})(?:[:+_](\d{1,5}))?"
)
_MIRRORED = re.compile(rb"<!-- Mirrored from (\S+) by HTTrack[^>]*?, (\w{3}, [^>]*?GMT)? ?-->")
_QUERY_MARK = re.compile(r"\?|(?<=\.php)@|(?<=\.cgi)@|@(?=[^@]*=)")  # for Windows, wget writes "@"
_ADDED_TO_A_SCRIPT = re.compile(r"(?<=\.)(php\d?|aspx?|jsp|cgi|pl|cfm|shtml)\.html$")
_HASHED = re.compile(rb"(.*)([0-9a-f]{4})((?:-\d+)?\.\w+)", re.DOTALL)


class Logged(NamedTuple):
    """A line of HTTrack's log of its transfers."""

    url: str
    status: int
    media_type: str
    saved_as: bytes  # the path as HTTrack was told it, which may be anywhere by now


def host_named(folder_name: str) -> str | None:
    """
    >>> host_named("forum.example.org+8080"), host_named("My Web Sites")
    ('forum.example.org:8080', None)
    """
    found = _HOST.fullmatch(folder_name.lower())
    return found[1] + (f":{found[2]}" if found[2] else "") if found else None


def wget_locator(name: bytes, is_page: bool) -> str:
    """The path and query for a file's path below its host's folder. Of "a.html", the name alone does not tell.

    >>> wget_locator(b"forum/view.php@t=4.html", True), wget_locator(b"t/4/index.html?page=2.html", True)
    ('/forum/view.php?t=4', '/t/4/?page=2')
    """
    folder, slash, last = url_of(name).replace("#", "%23").rpartition("/")
    last, *rest = _QUERY_MARK.split(last, 1)
    if not rest:
        last, query = _ADDED_TO_A_SCRIPT.sub(r"\1", last), ""
    else:
        query = "?" + rest[0].removesuffix(".html" if is_page else ".css").replace("%2F", "/")
    return f"/{folder}{slash}{'' if last == 'index.html' else last}{query}"


def httrack_note(page: bytes) -> tuple[str, datetime | None] | None:
    """The URL, without its scheme, and the time that HTTrack has written into a page."""
    if not (found := _MIRRORED.search(page)):
        return None
    moment = None
    with suppress(ValueError):
        moment = parsedate_to_datetime((found[2] or b"").decode("latin-1")).astimezone(UTC)
    return url_of(found[1]).removeprefix("https://").removeprefix("http://"), moment


def httrack_stem(path: bytes, query: bytes) -> bytes | None:
    """A path up to the four digits that HTTrack has put in it for a query, if it has them.

    >>> httrack_stem(b"forum/index4658.html", b"page=2")
    b'forum/index'
    """
    found = _HASHED.fullmatch(path)
    digits = hashlib.md5(query, usedforsecurity=False).hexdigest()[:4].encode()
    return found[1] if found and found[2] == digits else None


def httrack_log(path: Path) -> Iterator[Logged]:
    """The transfers in hts-cache/new.txt, whose columns are named in its first line."""
    with path.open("rb") as log:
        for line in iter(lambda: log.readline(2**16), b""):
            cells = line.split(b"\t")
            if len(cells) > 8 and cells[3].isdigit() and len(cells[3]) == 3:
                url = url_of(cells[7])
                yield Logged(url if "://" in url[:8] else f"http://{url}", int(cells[3]), url_of(cells[5]), cells[8])
