"""The statements of all the files, sorted by predicate."""

from collections import defaultdict
from collections.abc import Iterable

from ontoforum.ontology.readers.vocabulary import OBO_IN_OWL, OWL, RDFS, Statement

# Longer literals are definitions and comments, whatever property carries them.
MAX_TERM_LENGTH = 200
UNUSED_PREDICATES = frozenset(
    [
        *(OWL + name for name in ("annotatedSource", "annotatedProperty", "annotatedTarget", "disjointWith")),
        *(OBO_IN_OWL + name for name in ("hasDbXref", "id", "hasOBONamespace", "inSubset", "hasSynonymType")),
        *(RDFS + name for name in ("comment", "isDefinedBy")),
        OWL + "differentFrom",
    ]
)


class Graph:
    """Collects statements as links and literals by predicate, and drops those of no use."""

    def __init__(self) -> None:
        self.links: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.literals: dict[str, list[tuple[str, str, str]]] = defaultdict(list)

    def add(self, statements: Iterable[Statement]) -> None:
        for subject, predicate, value, language in statements:
            if predicate in UNUSED_PREDICATES:
                continue
            if language is None:
                self.links[predicate].append((subject, value))
            elif len(value) <= MAX_TERM_LENGTH:
                self.literals[predicate].append((subject, value, language))

    def drop(self, predicates: Iterable[str]) -> None:
        for predicate in predicates:
            self.links.pop(predicate, None)
            self.literals.pop(predicate, None)

    def pairs(self, *predicates: str) -> list[tuple[str, str]]:
        return [pair for predicate in predicates for pair in self.links.get(predicate, ())]

    def objects_by_subject(self, *predicates: str) -> dict[str, list[str]]:
        objects: dict[str, list[str]] = {}
        for subject, value in self.pairs(*predicates):
            objects.setdefault(subject, []).append(value)
        return objects

    def texts_by_subject(self, *predicates: str) -> dict[str, list[tuple[str, str]]]:
        """Each text with its language."""
        texts: dict[str, list[tuple[str, str]]] = {}
        for predicate in predicates:
            for subject, text, language in self.literals.get(predicate, ()):
                texts.setdefault(subject, []).append((text, language))
        return texts
