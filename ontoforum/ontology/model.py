"""An ontology, reduced to what crawling and searching need: named concepts and the links between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, overload

LABEL, SYNONYM, LOOSE_SYNONYM, OWN_TERM = "label", "synonym", "loose", "own"
PARENT, EQUIVALENT = "parent", "equivalent"


class Name(NamedTuple):
    """One of a concept's labels or synonyms."""

    kind: str
    language: str  # a BCP 47 tag in lower case, or "" for none
    text: str


class Relation(NamedTuple):
    """A named link to another concept."""

    name: str  # "equivalent", "related", or a property's label such as "has symptom"
    iri: str


@dataclass(frozen=True, slots=True)
class Concept:
    """A class, an individual or a SKOS concept."""

    iri: str
    names: tuple[Name, ...]

    @property
    def label(self) -> str:
        """English or untagged where there is a choice. A concept known only by a code shows that code."""
        return min(self.names, key=_display_order).text if self.names else local_name(self.iri)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.text for name in sorted(self.names, key=_display_order)))


def _display_order(name: Name) -> tuple[bool, bool, bool]:
    return name.kind != LABEL, name.language.partition("-")[0] not in ("", "en"), "-" in name.language


def local_name(iri: str) -> str:
    """What follows the namespace."""
    iri = iri.rstrip("/#")
    return iri[max(iri.rfind("#"), iri.rfind("/")) + 1 or iri.rfind(":") + 1 :]


def pack(rows: Iterable[tuple[str, ...]]) -> str:
    """Rows as one string, in an order that does not depend on the file's."""
    return "\n".join(sorted(set(map("\t".join, rows))))


def texts_in(packed_names: str) -> list[str]:
    return packed_names.replace("\n", "\t").split("\t")[2::3]


def _unpack(packed: str) -> list[list[str]]:
    return [line.split("\t") for line in packed.split("\n")] if packed else []


class Ontology(Mapping[str, Concept]):
    """Concepts by IRI. Each is kept as packed text until asked for, which lets 100,000 load in a blink."""

    def __init__(self, packed_names: dict[str, str], packed_links: dict[str, str]) -> None:
        self.packed_names = packed_names
        self.packed_links = packed_links

    def __getitem__(self, iri: str) -> Concept:
        return Concept(iri, tuple(map(Name._make, _unpack(self.packed_names[iri]))))

    def __contains__(self, iri: object) -> bool:
        return iri in self.packed_names

    def __iter__(self) -> Iterator[str]:
        return iter(self.packed_names)

    def __len__(self) -> int:
        return len(self.packed_names)

    def label(self, iri: str) -> str:
        """A concept's label, quickly where the first of its packed names is plainly the one."""
        first = self.packed_names[iri].partition("\n")[0]
        return first.rpartition("\t")[2] if first.startswith(f"{LABEL}\t\t") else self[iri].label

    def parents(self, iri: str) -> list[str]:
        return [target for name, target in _unpack(self.packed_links.get(iri, "")) if name == PARENT]

    def children(self, iri: str) -> list[str]:
        return self._incoming(iri, PARENT)

    def relations(self, iri: str) -> list[Relation]:
        """What the concept points to, apart from its parents."""
        return [Relation(*link) for link in _unpack(self.packed_links.get(iri, "")) if link[0] != PARENT]

    def inverse_relations(self, iri: str) -> list[Relation]:
        """What points to the concept, apart from its children."""
        return [Relation(*link) for link in self._inverse_links.get(iri, ()) if link[0] != PARENT]

    def below(self, iris: Iterable[str]) -> list[str]:
        """These concepts, then their equivalents and descendants, each once."""
        found = list(dict.fromkeys(iris))
        seen = set(found)
        for iri in found:
            for lower in self.children(iri) + self._incoming(iri, EQUIVALENT):
                if lower not in seen:
                    seen.add(lower)
                    found.append(lower)
        return found

    def with_names(self, names: Mapping[str, Iterable[Name]]) -> Ontology:
        """A copy in which these concepts, old or new, have exactly these names."""
        return Ontology(self.packed_names | {iri: pack(own) for iri, own in names.items()}, self.packed_links)

    def _incoming(self, iri: str, wanted: str) -> list[str]:
        return [source for name, source in self._inverse_links.get(iri, ()) if name == wanted]

    @cached_property
    def _inverse_links(self) -> dict[str, list[tuple[str, str]]]:
        inverse = defaultdict(list)
        for source, packed in self.packed_links.items():
            for name, target in _unpack(packed):
                inverse[target].append((name, source))
        return inverse


class ConceptList(Sequence[Concept]):
    """Some of an ontology's concepts, unpacked one at a time."""

    def __init__(self, ontology: Ontology, iris: list[str]) -> None:
        self.ontology = ontology
        self.iris = iris

    @overload
    def __getitem__(self, index: int) -> Concept: ...
    @overload
    def __getitem__(self, index: slice) -> ConceptList: ...
    def __getitem__(self, index: int | slice) -> Concept | ConceptList:
        if isinstance(index, slice):
            return ConceptList(self.ontology, self.iris[index])
        return self.ontology[self.iris[index]]

    def __len__(self) -> int:
        return len(self.iris)
