"""The files in which WARC records come: the WARCs inside a WACZ, and one that was gzipped as a whole."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ontoforum.archives.captures import Bomb, Unreadable, is_bomb
from ontoforum.archives.warc import GZIP, GzipMember
from ontoforum.errors import UserError

WARC_NAMES = (".warc", ".warc.gz", ".warc.open", ".warc.gz.open")
ARCHIVE_NAMES = (*WARC_NAMES, ".wacz")
_ZIP = b"PK\x03\x04"
_LOCAL_HEADER = struct.Struct("<26xHH")  # of a ZIP's member: the lengths of its name and of its extra field
_CHUNK = 2**16
_ADVICE = {
    b"filedesc://": "is an ARC file. Convert it with 'warcio recompress'",
    b"\x28\xb5\x2f\xfd": "is packed with zstd. Unpack it first",
    b"\x5d\x2a\x4d\x18": "is packed with zstd. Unpack it first",
    b"\xfd7zXZ": "is packed with xz. Unpack it first",
    b"BZh": "is packed with bzip2. Unpack it first",
    b"7z\xbc\xaf": "is packed with 7-Zip. Unpack it first",
    b"version https://git-lfs": "only points to a file in Git LFS. Run 'git lfs pull' first",
    b"<": "is a single page. Name the folder of the whole copy",
}


class Stretch(NamedTuple):
    """Bytes of a file that hold WARC records."""

    name: str  # for messages
    path: Path
    start: int
    end: int
    packed: zipfile.ZipInfo | None = None  # the member of a ZIP, if that has compressed them once more


def stretches_of(path: Path) -> Iterator[Stretch]:
    whole = Stretch(str(path), path, 0, path.stat().st_size)
    with path.open("rb") as file:
        if file.read(len(_ZIP)) != _ZIP:
            yield whole
            return
        try:
            members = [it for it in zipfile.ZipFile(file).infolist() if it.filename.lower().endswith(WARC_NAMES)]
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            yield whole  # cut before its directory; the records are still to be found
            return
        if not members:
            raise UserError(f"{path} is a ZIP file with no WARC in it. If it holds a site's copy, unpack it first.")
        # Members that overlap would be read again and again, so it is their sum that counts.
        if is_bomb(whole.end, sum(it.file_size for it in members)):
            raise Bomb(str(path))
        for member in members:
            file.seek(max(member.header_offset, 0))
            lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size).ljust(_LOCAL_HEADER.size, b"\0"))
            start, packed = file.tell() + sum(lengths), None if member.compress_type == zipfile.ZIP_STORED else member
            yield Stretch(
                f"{path}: {member.filename}", path, start, min(start + member.compress_size, whole.end), packed
            )


def unpack(stretch: Stretch, target: Path) -> str | None:
    """Write the plain records of a stretch that is packed as a whole. Returns what cut that short, if anything."""
    with stretch.path.open("rb") as file, target.open("wb") as output:
        try:
            for chunk in _unpacked(stretch, file):
                output.write(chunk)
                if is_bomb(stretch.end - stretch.start, output.tell()):
                    raise Bomb(stretch.name)
        except (Unreadable, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            return f"the rest cannot be unpacked ({error})"
    return None


def _unpacked(stretch: Stretch, file: BinaryIO) -> Iterator[bytes]:
    if stretch.packed:
        if stretch.packed.compress_type != zipfile.ZIP_DEFLATED:
            raise Unreadable("it is neither stored nor deflated")
        with zipfile.ZipFile(file).open(stretch.packed) as inner:
            yield from iter(lambda: inner.read(_CHUNK), b"")
        return
    offset = stretch.start
    while offset < stretch.end:
        member = GzipMember(file, offset)
        try:
            while chunk := member.read(_CHUNK):
                yield chunk
        except Unreadable:
            if member.is_bomb:
                raise Bomb(stretch.name) from None
            raise
        offset = member.end


def what_else(path: Path) -> str | None:
    """What a file plainly is in place of an archive, and what to do about it."""
    with path.open("rb") as file:
        start = file.read(512)
        if start.startswith(GZIP):
            with suppress(Unreadable):
                start = GzipMember(file, 0).read(512) or start
    if not start:
        return "is empty. Download or copy it again"
    if start[257:262] == b"ustar":
        return "is a tar file. Unpack it first"
    return next((advice for magic, advice in _ADVICE.items() if start.lstrip().startswith(magic)), None)
