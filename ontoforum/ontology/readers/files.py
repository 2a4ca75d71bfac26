"""Find an ontology's bytes, on disk or among the bundled ones, and unpack them within limits."""

from __future__ import annotations

import gzip
import hashlib
import io
import os
import re
import zlib
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from ontoforum.errors import UserError
from ontoforum.ontology.readers.dialects import MESH_DUMP_START, UNUSED_MESH_LINE
from ontoforum.ontology.readers.vocabulary import Unreadable
from ontoforum.textfiles import decode, read_bytes

MAX_BYTES, MAX_MESH_BYTES = 1 << 30, 4 << 30
# Real ontologies shrink to a thirtieth or so. Far more than that is a bomb, and need not be unpacked to the limit.
MAX_GZIP_RATIO = 250
CHUNK, LONGEST_LINE = 1 << 24, 1 << 16
TOO_LARGE = "is over the limit of 1 GiB. Use its OBO edition, a subset (`robot extract` makes one), or MeSH gzipped."


@dataclass(frozen=True, slots=True)
class Source:
    """A file that a topic was made from. `path` is None for a bundled ontology."""

    name: str
    path: str | None
    sha256: str


@dataclass(frozen=True, slots=True)
class OntologyFile:
    """The unpacked bytes of one ontology."""

    source: Source
    data: bytes


def bundled_ontologies() -> dict[str, Traversable]:
    folder: Traversable
    try:
        folder = resources.files("ontoforum.bundled")
    except ModuleNotFoundError:
        folder = Path(__file__).parents[3] / "ontologies"
    files = folder.iterdir() if folder.is_dir() else ()
    return {file.name.removesuffix(".owl"): file for file in files if file.name.endswith(".owl")}


def open_ontology(name: str) -> OntologyFile:
    """A file of this name if there is one, or else the bundled ontology."""
    if re.match(r"(https?|ftp)://", name, re.IGNORECASE):
        raise UserError(
            f"The ontology {name} is a URL, and ontologies are never fetched. Download it and name the file."
        )
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own method raises for an unknown user
    if not os.path.isfile(path):  # noqa: PTH113 - and this one for an overlong name or a closed folder
        bundled = bundled_ontologies()
        if resource := bundled.get(name.lower().removesuffix(".owl")):
            data = resource.read_bytes()
            return OntologyFile(Source(name, None, hashlib.sha256(data).hexdigest()), data)
        if not os.path.exists(path):  # noqa: PTH110
            raise UserError(
                f"The ontology {name} does not exist. Name a file (paths start from {Path.cwd()}) "
                f"or a bundled ontology: {', '.join(sorted(bundled))}."
            )
    # A pipe has no size, so the length is checked again after reading.
    size = path.stat().st_size
    if size > MAX_BYTES or len(data := read_bytes(path, "ontology", (size or MAX_BYTES) + 1)) > MAX_BYTES:
        raise UserError(f"The ontology {name} {TOO_LARGE}")
    return OntologyFile(Source(name, str(path.resolve()), hashlib.sha256(data).hexdigest()), data)


def as_utf8(data: bytes, name: str) -> bytes:
    """The content, unpacked, in UTF-8 and with line ends that every parser counts alike."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    if data.startswith((b"PK\x03\x04", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")):
        raise Unreadable("is an archive of a kind other than gzip. Unpack it and name the file inside.")
    if not data[:4096].strip(b"\x00") and data:
        raise Unreadable("is not a text file. Download it again.")
    return decode(data, name, "ontology").encode()


def _gunzip(data: bytes) -> bytes:
    """NLM's dump of MeSH is over the limit, but not the part of it that is used."""
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=packed) as file:
            is_mesh = file.peek(len(MESH_DUMP_START)).startswith(MESH_DUMP_START)
            while chunk := file.read(CHUNK) + file.readline(LONGEST_LINE):
                unpacked.write(UNUSED_MESH_LINE.sub(b"", chunk) if is_mesh else chunk)
                if unpacked.tell() > MAX_BYTES or file.tell() > MAX_MESH_BYTES:
                    raise Unreadable(TOO_LARGE)
                # Judged on the input used so far, so that a bomb is refused at its start.
                if file.tell() > CHUNK + MAX_GZIP_RATIO * packed.tell():
                    raise Unreadable(
                        f"unpacks to over {MAX_GZIP_RATIO} times its size. If you trust it, gunzip it first."
                    )
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable(f"is a damaged gzip file ({error}). Download it again.") from error
    return unpacked.getvalue()
