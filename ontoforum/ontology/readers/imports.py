"""Find the local file that an `owl:imports` stands for."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from ontoforum.errors import UserError
from ontoforum.ontology.readers.files import as_utf8
from ontoforum.ontology.readers.vocabulary import DEFAULT_BASE, BadSyntax, Unreadable
from ontoforum.ontology.readers.xml_prolog import with_safe_prolog

EXTENSIONS = (".owl", ".rdf", ".ttl", ".obo", ".owx", ".ofn", ".nt", ".jsonld", ".xml")
OWN_IRI = re.compile(
    r"""(?:ontologyIRI|:Ontology\s+rdf:about)\s*=\s*["']([^"']+)
    | <([^>\s]+)>\s+(?:a|rdf:type|<[^>\s]*\#type>)\s+(?:owl:Ontology|<[^>\s]*owl\#Ontology>)
    | Ontology\s*\(\s*<([^>\s]+)>""",
    re.VERBOSE,
)
HEAD_BYTES = 16384


def same_iri_key(iri: str) -> str:
    return iri.partition("://")[2].rstrip("/#") or iri


class LocalFiles:
    """What one folder offers to the ontologies in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.catalog = _read_catalog(folder / "catalog-v001.xml")
        self.by_own_iri: dict[str, Path] | None = None

    def find(self, iri: str, importer: Path) -> Path | None:
        with suppress(ValueError):  # An IRI that is no URL.
            for path in self._candidates(iri):
                if os.path.isfile(path) and path.resolve() != importer:  # noqa: PTH113 - never raises
                    return path.resolve()
        return None

    def _candidates(self, iri: str) -> Iterator[Path]:
        key = same_iri_key(iri)
        for address in (self.catalog.get(key, ""), iri.removeprefix(DEFAULT_BASE)):
            parts = urlsplit(address)
            if address and parts.scheme in ("", "file") and not parts.netloc and not parts.path.startswith("//"):
                yield self.folder / unquote(parts.path)
        if self.by_own_iri is None:
            self.by_own_iri = _index_by_own_iri(self.folder)
        if key in self.by_own_iri:
            yield self.by_own_iri[key]
        name = unquote(key).replace("\\", "/").rpartition("/")[2]
        stem = name.rpartition(".")[0] if name.endswith(EXTENSIONS) else name
        for folder in (self.folder, self.folder / "imports"):
            for file_name in (name, *(stem + extension for extension in EXTENSIONS)):
                yield from (folder / file_name, folder / f"{file_name}.gz")


def _read_catalog(path: Path) -> dict[str, str]:
    """Protégé and ROBOT keep the local copy of each import in this file."""
    try:
        root = ElementTree.fromstring(with_safe_prolog(as_utf8(path.read_bytes(), str(path)))[1])
    except (OSError, UserError, BadSyntax, Unreadable, ElementTree.ParseError):
        return {}
    return {same_iri_key(entry.get("name", "")): entry.get("uri", "") for entry in root.iterfind(".//{*}uri")}


def _index_by_own_iri(folder: Path) -> dict[str, Path]:
    index: dict[str, Path] = {}
    for path in sorted(folder.glob("*")):
        with suppress(OSError):
            if path.suffix.lower() in EXTENSIONS and path.is_file():
                with path.open("rb") as file:
                    found = OWN_IRI.search(file.read(HEAD_BYTES).decode(errors="replace"))
                if found:
                    index.setdefault(same_iri_key(found[1] or found[2] or found[3]), path)
    return index
