"""Read ontologies with their imports into one, or take that from the cache."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from functools import cache
from pathlib import Path

from ontoforum.errors import UserError
from ontoforum.ontology.cache import Cache
from ontoforum.ontology.model import Ontology
from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.concepts import CONCEPT_TYPES, build_ontology
from ontoforum.ontology.readers.files import OntologyFile, Source, open_ontology
from ontoforum.ontology.readers.graph import Graph
from ontoforum.ontology.readers.hierarchy import unread_hierarchy
from ontoforum.ontology.readers.imports import LocalFiles, same_iri_key
from ontoforum.ontology.readers.syntax import statements_of

IMPORTS_NAMED_IN_A_WARNING = 5


@dataclass(frozen=True, slots=True)
class LoadedOntology:
    """An ontology, with the files that it came from and the warnings from reading them."""

    ontology: Ontology
    sources: list[Source]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class _Header:
    """What a file says about itself: enough to follow its imports without parsing it again."""

    own_iris: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    is_bare: bool = False
    unread_hierarchy: list[str] = field(default_factory=list)


class _NotCached(Exception):
    pass


def read_ontologies(names: Sequence[str], compiled: Cache) -> LoadedOntology:
    files = list({file.source.sha256: file for file in map(open_ontology, names)}.values())
    key = ("ontology", [file.source.sha256 for file in files])
    if entry := compiled.get(*key):

        def recall(file: OntologyFile) -> _Header:
            header = entry["headers"].get(file.source.sha256)
            if header is None:
                raise _NotCached
            if isinstance(header, str):
                raise UserError(header)
            return _Header(*header)

        # The imports are followed again, because one may have appeared, changed or gone since.
        with suppress(_NotCached):
            sources, warnings = _follow_imports(files, recall)
            if [source.sha256 for source in sources] == entry["read"]:
                return LoadedOntology(Ontology(entry["names"], entry["links"]), sources, warnings)

    graph = Graph()
    headers: dict[str, object] = {}

    def parse(file: OntologyFile) -> _Header:
        try:
            statements = statements_of(file)
        except UserError as error:
            headers[file.source.sha256] = str(error)
            raise
        graph.add(statements)
        header = _header_of(statements)
        headers[file.source.sha256] = astuple(header)
        return header

    sources, warnings = _follow_imports(files, parse)
    ontology = build_ontology(graph)
    read = [source.sha256 for source in sources]
    compiled.put(
        {"headers": headers, "read": read, "names": ontology.packed_names, "links": ontology.packed_links}, *key
    )
    return LoadedOntology(ontology, sources, warnings)


def _header_of(statements: list[v.Statement]) -> _Header:
    own_iris, imports, is_bare = [], [], True
    ontology_type, version_iri = v.OWL + "Ontology", v.OWL + "versionIRI"
    for subject, predicate, value, _ in statements:
        if value == ontology_type:
            own_iris.append(same_iri_key(subject))
        elif predicate == version_iri:
            own_iris.append(same_iri_key(value))
        elif predicate == v.IMPORTS:
            imports.append(value)
        elif is_bare:
            is_bare = value not in CONCEPT_TYPES and predicate not in (v.SUBCLASS_OF, v.RDFS_LABEL)
    return _Header(own_iris, sorted(set(imports)), is_bare and not imports, unread_hierarchy(statements))


def _follow_imports(
    files: list[OntologyFile], read: Callable[[OntologyFile], _Header]
) -> tuple[list[Source], list[str]]:
    queue = [(file.source, read(file)) for file in files]
    warnings = [f"The ontology {source.name} has no classes or concepts." for source, header in queue if header.is_bare]
    warnings += [_hierarchy_warning(source, it.unread_hierarchy) for source, it in queue if it.unread_hierarchy]
    own_iris = {iri for _, header in queue for iri in header.own_iris}
    seen = {source.sha256 for source, _ in queue}
    local_files = cache(LocalFiles)
    unresolved: list[tuple[Source, str]] = []
    for source, header in queue:
        for iri in header.imports:
            if same_iri_key(iri) in own_iris:
                continue
            importer = Path(source.path) if source.path else None
            path = local_files(importer.parent).find(iri, importer) if importer else None
            if path is None:
                unresolved.append((source, iri))
                continue
            try:
                file = open_ontology(str(path))
                if file.source.sha256 not in seen:
                    seen.add(file.source.sha256)
                    queue.append((file.source, read(file)))
                    own_iris.update(queue[-1][1].own_iris)
            except UserError as error:
                warnings.append(f"An import of {source.name} is left out. {error}")
    for source, _ in queue:
        if missing := [iri for importer, iri in unresolved if importer is source and same_iri_key(iri) not in own_iris]:
            warnings.append(_unresolved_warning(source, missing))
    return [source for source, _ in queue], warnings


def _hierarchy_warning(source: Source, properties: list[str]) -> str:
    return (
        f"The hierarchy of the ontology {source.name} is not understood, so a keyword may miss the classes below its "
        f"own. If {' or '.join(f'<{it}>' for it in properties)} holds it, declare that in the file an "
        "rdfs:subPropertyOf skos:broader, or of skos:narrower."
    )


def _unresolved_warning(source: Source, iris: list[str]) -> str:
    named = ", ".join(iris[:IMPORTS_NAMED_IN_A_WARNING])
    more = f" and {len(iris) - IMPORTS_NAMED_IN_A_WARNING} more" if len(iris) > IMPORTS_NAMED_IN_A_WARNING else ""
    return (
        f"The ontology {source.name} imports {named}{more}, of which there is no local copy. Imports are never "
        "fetched: if you need their classes, download them into the same folder."
    )
