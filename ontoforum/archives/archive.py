"""The files and folders of one import, as one archive that can be asked for a URL."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from ontoforum import __version__
from ontoforum.archives import containers, mirror_links, mirrors, warc
from ontoforum.archives.captures import Capture, Damage, Oversized, Unreadable
from ontoforum.archives.catalogue import Catalogue
from ontoforum.archives.containers import Stretch
from ontoforum.archives.responses import Response
from ontoforum.errors import UserError
from ontoforum.store.content.page_cache import Download
from ontoforum.urls.normalize import without_session

SCRATCH = "imports"  # in the data folder
RECORDS_A_COMMIT = 2000
_DONE = 2**62


class Archive:
    """Indexes the paths, in a scratch folder from which an import that was stopped goes on, and reads captures."""

    def __init__(self, names: Sequence[str], data_folder: Path, url: str | None = None) -> None:
        """`url` names the host of a mirror that does not name it."""
        self._url = url
        self._damage: list[Damage] = []
        self._sources = dict(source for name in names for source in self._sources_in(name))
        states = sorted((str(path), (it := path.stat()).st_size, it.st_mtime_ns) for path in self._sources)
        self._folder = data_folder / SCRATCH / _name_for(__version__, url, states)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._held = ExitStack()
        try:
            self._held.enter_context(FileLock(self._folder / "lock", blocking=False, thread_local=False))
        except Timeout:
            raise UserError("This archive is being imported already. Wait for that import to end.") from None
        self.catalogue = Catalogue(self._folder / "catalogue.sqlite3")
        self._held.callback(self.catalogue.close)

    def close(self, keep: bool) -> None:
        """With `keep`, the same import can go on from the index."""
        self._held.close()
        if not keep:
            shutil.rmtree(self._folder, ignore_errors=True)

    def index(self) -> Iterator[float]:
        """Find all captures. Yields now and then the share of the files' bytes that is done."""
        for damage in self._damage:
            self.catalogue.add_damage(damage)
        total, done = sum(path.stat().st_size for path in self._sources) or 1, 0
        for path, root in self._sources.items():
            offsets = self._index_mirror(path, root) if path.is_dir() else self._index_file(path)
            yield from (min((done + offset) / total, 1) for offset in offsets)
            done += path.stat().st_size

    def load(self, capture: Capture, requested: str, most: int) -> Download:
        """Raises `Oversized` for a body of more than `most` bytes. Other damage is noted before it is raised."""
        try:
            response = self._response(capture, most)
        except Oversized:
            raise
        except (Unreadable, OSError) as error:
            self.catalogue.add_damage(Damage(capture.url, str(error)))
            raise Unreadable from error
        url, time = without_session(capture.url).partition("#")[0], datetime.fromisoformat(capture.time)
        return Download(
            requested,
            url,
            capture.status,
            response.headers,
            response.body,
            time,
            response.members_only,
            response.encoding,
        )

    def _response(self, capture: Capture, most: int) -> Response:
        original = self.catalogue.original_of(capture) if capture.is_revisit else capture
        if original is None:
            raise Unreadable("it repeats a capture that is in another WARC; import the two together")
        with Path(os.fsdecode(original.path)).open("rb") as file:
            if original.offset is not None:
                return warc.read(file, original.offset, most)
            if len(body := file.read(most + 1)) > most:
                raise Oversized
        if original.is_page or original.media_type == "text/css":
            body = mirror_links.restored(body, original.path, original.is_page, self.catalogue)
        return Response(200, [("Content-Type", original.media_type)] if original.media_type else [], body)

    def _sources_in(self, name: str) -> Iterator[tuple[Path, Path]]:
        """Each archive file or host's folder, with the path that the user has named."""
        root = Path(name).expanduser().resolve()
        if root.is_file():
            if advice := containers.what_else(root):
                raise UserError(f"{name} {advice}.")
            yield root, root
        elif root.is_dir():
            found = list(mirrors.survey(root))
            self._damage += [it for it in found if isinstance(it, Damage)]
            yield from ((path, root) for path in [it for it in found if isinstance(it, Path)] or [root])
        elif "://" in name:
            raise UserError(f"{name} is a URL. Download the archive first, or for a live forum run 'ontoforum crawl'.")
        else:
            cause = "is no ordinary file" if root.exists() else "does not exist"
            raise UserError(f"{name} {cause}. Name a WARC or WACZ file, or a folder made by wget or HTTrack.")

    def _index_file(self, path: Path) -> Iterator[int]:
        for stretch in containers.stretches_of(path):
            try:
                yield from self._index_unpacked(stretch) if stretch.packed else self._index_stretch(stretch)
            except warc.NotSeekable as whole:
                yield from self._index_unpacked(stretch._replace(start=whole.offset))

    def _index_unpacked(self, stretch: Stretch) -> Iterator[int]:
        source = _name_for(stretch.name, stretch.start)
        plain = self._folder / f"{source}.warc"
        if self.catalogue.progress(source) is None:
            if cause := containers.unpack(stretch, plain):
                self.catalogue.add_damage(Damage(stretch.name, cause))
            self.catalogue.commit(source, _DONE)
        size = plain.stat().st_size
        try:
            for offset in self._index_stretch(Stretch(f"{stretch.name}, unpacked", plain, 0, size)):
                yield stretch.start + offset * (stretch.end - stretch.start) // size
        except warc.NotSeekable:
            raise UserError(f"{stretch.name} is packed twice over. Unpack it first.") from None

    def _index_stretch(self, stretch: Stretch) -> Iterator[int]:
        catalogue, source = self.catalogue, _name_for(stretch.path, stretch.start, stretch.end)
        with stretch.path.open("rb") as file:
            records = warc.scan(file, catalogue.progress(source) or stretch.start, stretch.end)
            done = 0
            try:
                for number, record in enumerate(records, 1):
                    if record.capture:
                        catalogue.add(record.capture)
                    for post in record.deleted:
                        catalogue.add_deleted(post)
                    if record.damage:
                        catalogue.add_damage(Damage(f"{stretch.name}, byte {record.offset:,}", record.damage))
                    done = record.end
                    if not number % RECORDS_A_COMMIT:
                        catalogue.commit(source, done)
                    yield done
            except warc.NotSeekable as whole:
                catalogue.commit(source, whole.offset)
                raise
        catalogue.commit(source, _DONE)

    def _index_mirror(self, folder: Path, root: Path) -> Iterator[int]:
        catalogue, source = self.catalogue, _name_for(folder)
        if catalogue.progress(source) == _DONE:
            return
        mirror = mirrors.Mirror(folder, self._url)
        if mirror.origin is None:
            raise UserError(
                f"{folder} has no WARC or WACZ file, and no folder that is named after a host. "
                "If it is the root of a site's copy, name the forum's former address with --url."
            )
        for number, found in enumerate(mirror.captures(mirror.log_within(root)), 1):
            if isinstance(found, Damage):
                catalogue.add_damage(found)
            elif not catalogue.at_path(found.path):
                catalogue.add(found)
            if not number % RECORDS_A_COMMIT:
                catalogue.commit(source, 0)
            yield 0
        catalogue.commit(source, _DONE)


def drop_scratch(data_folder: Path) -> None:
    """Remove what stopped imports have left, which has URLs and may have whole pages."""
    for folder in data_folder.glob(f"{SCRATCH}/*"):
        with suppress(Timeout, OSError), FileLock(folder / "lock", blocking=False):
            shutil.rmtree(folder)


def _name_for(*things: object) -> str:
    return hashlib.blake2b(ascii(things).encode(), digest_size=10).hexdigest()
