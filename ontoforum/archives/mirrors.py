"""The files of a folder that wget or HTTrack has made, as captures."""

import mimetypes
import os
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from urllib.parse import urljoin

from ontoforum.archives.captures import Capture, Damage, url_of
from ontoforum.archives.containers import ARCHIVE_NAMES
from ontoforum.archives.mirror_endings import ENDING, Endings
from ontoforum.archives.mirror_links import links_in, local_path
from ontoforum.archives.mirror_names import host_named, httrack_log, httrack_note, wget_locator
from ontoforum.pages.decoding import HEAD_BYTES, is_web_page
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import host_of, origin_of, shape_of

_LOG = Path("hts-cache", "new.txt")
_PAGES_ASKED = 300  # for what their links show of the site's URLs
_BYTES_ASKED = 2**18
_NOT_OF_THE_SITE = (".orig", ".delayed", ".readme", ".tmp", ".DS_Store")
_NOT_FOLLOWED = "it is a link or a device, and is not followed"


def survey(folder: Path) -> Iterator[Path | Damage]:
    """The archive files below a folder, and the folders that are named after a host."""
    entries = _entries(folder)
    has_hosts = any(it.is_dir(follow_symlinks=False) and _is_site(it) for it in _entries(folder))
    # A copy is often kept in a folder that is named after the site too. A site's own folders may have dots as well.
    if host_named(folder.name) and not (has_hosts and _is_wrapper(folder)):
        yield folder
        yield from (Path(it) for it in entries if _is_archive(it))
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from () if entry.name in ("hts-cache", ".git") else survey(Path(entry))
        elif _is_archive(entry):
            yield Path(entry)
        elif entry.is_symlink():
            yield Damage(entry.path, _NOT_FOLLOWED)


def _is_site(entry: os.DirEntry[str]) -> bool:
    return host_named(entry.name) is not None


def _is_archive(entry: os.DirEntry[str]) -> bool:
    return entry.is_file(follow_symlinks=False) and entry.name.lower().endswith(ARCHIVE_NAMES)


def _is_wrapper(folder: Path) -> bool:
    own = host_of(f"http://{host_named(folder.name)}")
    inner = [host_named(it.name) for it in _entries(folder) if it.is_dir(follow_symlinks=False)]
    return (folder / "hts-cache").is_dir() or all(inner) or any(own in (it or "") for it in inner)


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        yield from entries


def _files(folder: Path) -> Iterator[os.DirEntry[str] | Damage]:
    """Depth first, and without holding any folder's list."""
    try:
        for entry in _entries(folder):
            if entry.is_dir(follow_symlinks=False):
                yield from () if entry.name in ("hts-cache", ".git") else _files(Path(entry))
            elif not entry.is_file(follow_symlinks=False):
                yield Damage(entry.path, _NOT_FOLLOWED)
            elif not entry.name.lower().endswith(ARCHIVE_NAMES) and not entry.name.endswith(_NOT_OF_THE_SITE):
                yield entry
    except OSError as error:
        yield Damage(str(folder), error.strerror or str(error))


def _start_of(entry: os.DirEntry[str], most: int) -> bytes:
    with Path(entry).open("rb") as file:
        return file.read(most)


def _is_page(name: str, start: bytes) -> bool:
    """A name says little: wget keeps "view.php?t=4", and HTTrack calls a download "index.html"."""
    return is_web_page(None, start) or (name.endswith((".html", ".htm")) and start.lstrip().startswith(b"<"))


class Mirror:
    """The copy of one host. Its origin is None if neither the folder nor the pages nor the user name it."""

    def __init__(self, folder: Path, url: str | None) -> None:
        self.folder = folder
        self._prefix = len(os.fsencode(folder)) + 1
        pages = list(islice(self._pages(), _PAGES_ASKED))
        notes = (httrack_note(_start_of(page, HEAD_BYTES)) for page in pages)
        noted = next((note[0].partition("/")[0] for note in notes if note), None)
        host = host_named(folder.name) or noted or (origin_of(url or "").partition("//")[2])
        schemes, known = self._study(pages, host)
        is_named = bool(url) and host_of(url or "") == host_of(f"http://{host}")
        known |= {(url or "")[len(origin_of(url or "")) :]} if is_named else set()
        named = (self._named(os.fsencode(page.path), is_page=True) for page in pages)
        self._endings = Endings(folder, {re.split("[?#]", it)[0] or "/" for it in known}, named)
        scheme = (url or "").partition(":")[0] if is_named else max(("http", "https"), key=schemes.__getitem__)
        self.origin = f"{scheme}://{host}" if host else None

    def captures(self, log: Path | None) -> Iterator[Capture | Damage]:
        """With HTTrack's `log`, those that it has come first. They stand in for the others at their paths."""
        for line in httrack_log(log) if log else ():
            below = line.saved_as.replace(b"\\", b"/").partition(os.fsencode(self.folder.name) + b"/")[2]
            path = self.folder / os.fsdecode(below)
            if line.status == 200 and "html" not in line.media_type and below and self._holds(path):
                yield Capture(line.url, _time_of(path.stat()), os.fsencode(path), media_type=line.media_type)
        for entry in _files(self.folder):
            try:
                yield entry if isinstance(entry, Damage) else self._capture(entry)
            except OSError as error:
                yield Damage(str(error.filename), error.strerror or str(error))

    def log_within(self, root: Path) -> Path | None:
        """HTTrack's log, which lies beside the hosts' folders, if it is within what the user has named."""
        log = self.folder.parent / _LOG
        return log if log.is_relative_to(root) and log.is_file() and log.resolve() == log else None

    def _holds(self, path: Path) -> bool:
        return b"\0" not in os.fsencode(path) and path.resolve() == path and os.path.isfile(path)  # noqa: PTH113

    def _capture(self, entry: os.DirEntry[str]) -> Capture:
        path, start = os.fsencode(entry.path), _start_of(entry, HEAD_BYTES)
        is_page = _is_page(entry.name, start)
        capture = Capture("", _time_of(entry.stat()), path, is_page=is_page)
        if note := is_page and httrack_note(start):
            capture.url = f"{(self.origin or '').partition(':')[0]}://{note[0]}"
            capture.time = timestamp(note[1]) if note[1] else capture.time
        else:
            capture.url = f"{self.origin}{self._locator(path, is_page)}"
        guess = mimetypes.guess_type(capture.url.partition("?")[0])[0]
        capture.media_type = "text/html" if is_page else guess if guess != "text/html" else None
        return capture

    def _locator(self, path: bytes, is_page: bool) -> str:
        """wget adds ".html" to the name of a page that lacks it, and ".1" where a folder has the name already."""
        if path.endswith(b".1") and os.path.isdir(path[:-2]):  # noqa: PTH112
            path = path[:-2]
        locator = self._named(path, is_page)
        is_added = is_page and "?" not in locator and self._endings.is_added(locator)
        return locator.removesuffix(ENDING) if is_added else locator

    def _named(self, path: bytes, is_page: bool) -> str:
        return wget_locator(path[self._prefix :].replace(os.sep.encode(), b"/"), is_page)

    def _pages(self) -> Iterator[os.DirEntry[str]]:
        """A few from each folder, so that all parts of the site have a say."""
        taken: Counter[str] = Counter()
        for entry in _files(self.folder):
            if isinstance(entry, Damage) or not os.access(entry, os.R_OK):
                continue
            section = shape_of("http://site" + url_of(os.fsencode(entry.path)[self._prefix - 1 :]).partition("?")[0])
            if taken[section] < 5 and _is_page(entry.name, _start_of(entry, HEAD_BYTES)):
                taken[section] += 1
                yield entry

    def _study(self, pages: list[os.DirEntry[str]], host: str) -> tuple[Counter[str], set[str]]:
        """The URLs that the copier has left as they were: how often each scheme came, and their paths and queries."""
        schemes: Counter[str] = Counter()
        known: set[str] = set()
        for entry in pages:
            path = os.fsencode(entry.path)
            locator = self._named(path, is_page=True)
            if "?" in locator:
                known.add(locator)
            for link in {link.partition(b"#")[0] for link in links_in(_start_of(entry, _BYTES_ASKED))}:
                file = local_path(link.partition(b"?")[0] or link, path)
                if not link or link.startswith(b"?") or (file and (b"\0" in file or os.path.lexists(file))):
                    continue
                try:
                    url = urljoin(f"http://{host}{locator}", url_of(link))
                except ValueError:
                    continue
                if host_of(url) == host_of(f"http://{host}"):
                    known.add(url[len(origin_of(url)) :])
                    schemes[url.partition(":")[0]] += link.startswith(b"http")
        return schemes, known


def _time_of(stat: os.stat_result) -> str:
    return timestamp(datetime.fromtimestamp(stat.st_mtime, UTC))
