"""Decide which nodes of a graph are concepts, and how they are linked."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ontoforum.ontology.model import EQUIVALENT, LABEL, PARENT, Concept, Name, Ontology, local_name, pack
from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.dialects import restate_in_skos
from ontoforum.ontology.readers.graph import Graph
from ontoforum.ontology.readers.hierarchy import BROADER, NARROWER, with_subproperties
from ontoforum.ontology.readers.names import name_from_iri, names_by_subject, split_name
from ontoforum.ontology.readers.vocabulary import BLANK, OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, SKOS_XL

Link = tuple[str, str, str]

CONCEPT_TYPES = {OWL + "Class", RDFS + "Class", SKOS + "Concept", OWL + "NamedIndividual"}
NOT_CONCEPT_TYPES = {
    *(OWL + name for name in ("Ontology", "ObjectProperty", "DatatypeProperty", "DataProperty", "AnnotationProperty")),
    *(RDF + "Property", RDFS + "Datatype", SKOS + "ConceptScheme", SKOS_XL + "Label"),
}
# Blank nodes, and the vocabularies that ontologies are written in, name no subject matter.
NOT_CONCEPTS = (BLANK, RDF, RDFS, OWL, v.XSD, SKOS, SKOS_XL, OBO_IN_OWL, v.MESH, v.WIKIBASE, v.WIKIDATA + "prop/")
SAME = (v.EQUIVALENT_CLASS, OWL + "sameAs", SKOS + "exactMatch")
FILLERS = (v.SOME_VALUES_FROM, OWL + "allValuesFrom", OWL + "hasValue", OWL + "onClass")


def build_ontology(graph: Graph) -> Ontology:
    restate_in_skos(graph)
    names = names_by_subject(graph)
    deprecated = _deprecated(graph, names)
    concepts = _concepts(graph, names) - deprecated
    links: dict[str, list[tuple[str, str]]] = defaultdict(list)
    parents_of_deprecated = defaultdict(list)
    all_links = list(_links(graph, names))
    for source, name, target in all_links:
        if name == PARENT and source in deprecated:
            parents_of_deprecated[source].append(target)
    for source, name, target in all_links:
        if source not in concepts:
            continue
        if target in concepts and target != source:
            links[source].append((name, target))
        elif name == PARENT and target in deprecated:
            # A live class under a deprecated one stays under that one's ancestors.
            ancestors = _reachable(target, parents_of_deprecated)
            links[source] += [(PARENT, iri) for iri in ancestors if iri in concepts and iri != source]
    ordered = sorted(concepts)
    return Ontology(
        {iri: pack(_with_label(iri, names.get(iri, []))) for iri in ordered},
        {iri: pack(links[iri]) for iri in ordered if iri in links},
    )


def _with_label(iri: str, names: list[Name]) -> list[Name]:
    if any(name.kind == LABEL for name in names) or not (words := name_from_iri(iri)):
        return names
    return [Name(LABEL, "", words), *names]


def _deprecated(graph: Graph, names: Mapping[str, list[Name]]) -> set[str]:
    found = {iri for iri, value, _ in graph.literals.get(v.DEPRECATED, ()) if value.strip().lower() in ("true", "1")}
    graveyards = (OWL + "DeprecatedClass", OBO_IN_OWL + "ObsoleteClass")
    found.update(iri for iri, parent in graph.pairs(v.TYPE, v.SUBCLASS_OF) if parent in graveyards)
    # OBO subsets can lose the flag, but keep the label's conventional prefix.
    found.update(
        iri
        for iri, own in names.items()
        if iri.startswith(OBO) and any(name.text.startswith("obsolete ") and name.kind == LABEL for name in own)
    )
    return found


def _concepts(graph: Graph, names: Mapping[str, list[Name]]) -> set[str]:
    typed = graph.pairs(v.TYPE)
    found = {iri for iri, kind in typed if kind in CONCEPT_TYPES}
    hierarchy = graph.pairs(v.SUBCLASS_OF, SKOS + "broader", SKOS + "narrower")
    found.update(subject for subject, _ in hierarchy)
    # Hand-written files declare little. But a class that is merely mentioned belongs to another ontology.
    found.update(
        other
        for subject, other in hierarchy
        if other not in found and (other in names or _namespace(other) == _namespace(subject))
    )
    classes = {iri for iri in found if not iri.startswith(NOT_CONCEPTS)}
    individuals = {iri for iri, kind in typed if kind in classes and not iri.startswith(NOT_CONCEPTS)}
    return (classes | individuals) - {iri for iri, kind in typed if kind in NOT_CONCEPT_TYPES}


def _namespace(iri: str) -> str:
    return iri.removesuffix(local_name(iri))


def _links(graph: Graph, names: Mapping[str, list[Name]]) -> Iterator[Link]:
    expressions = _Expressions(graph, names)
    broader, narrower = (with_subproperties(it, graph.pairs(v.SUBPROPERTY_OF)) for it in (BROADER, NARROWER))
    for subject, parent in graph.pairs(v.TYPE, *broader):
        if parent.startswith(BLANK):
            yield from expressions.implied_links(subject, parent)
        elif parent not in CONCEPT_TYPES:
            yield subject, PARENT, parent
    for parent, child in graph.pairs(*narrower):
        yield child, PARENT, parent
    same = graph.pairs(*SAME)
    for subject, other in (*same, *((right, left) for left, right in same)):
        if other.startswith(BLANK):
            yield from expressions.implied_links(subject, other)
            yield from ((member, PARENT, subject) for member in expressions.union_members(other))
        else:
            yield subject, EQUIVALENT, other
    # OWL 1 hangs a definition on the named class itself.
    for subject in expressions.intersections:
        if not subject.startswith(BLANK):
            yield from (link for link in expressions.implied_links(subject, subject) if link[2] != subject)
    for subject in expressions.unions:
        yield from ((member, PARENT, subject) for member in expressions.union_members(subject))
    for predicate, pairs in graph.links.items():
        if not predicate.startswith((RDF, RDFS, OWL)) and predicate not in (*broader, *narrower, *SAME):
            name = expressions.property_name(predicate)
            yield from ((subject, name, target) for subject, target in pairs)


class _Expressions:
    """Anonymous class expressions: restrictions, intersections and unions."""

    def __init__(self, graph: Graph, names: Mapping[str, list[Name]]) -> None:
        self.names = names
        self.properties = dict(graph.pairs(v.ON_PROPERTY))
        self.fillers = dict(graph.pairs(*FILLERS))
        self.intersections = graph.objects_by_subject(v.INTERSECTION_OF)
        self.unions = graph.objects_by_subject(v.UNION_OF)
        self.cells = graph.objects_by_subject(RDF + "first", RDF + "rest")
        self.parts = self.cells | self.intersections
        self.options = self.parts | self.unions

    def implied_links(self, subject: str, expression: str) -> Iterator[Link]:
        for part in _reachable(expression, self.parts, through=BLANK):
            if part in self.fillers and part in self.properties:
                name, filler = self.property_name(self.properties[part]), self.fillers[part]
                targets = _reachable(filler, self.options, through=BLANK) if filler.startswith(BLANK) else [filler]
                yield from ((subject, name, target) for target in targets)
            else:
                yield subject, PARENT, part

    def union_members(self, expression: str) -> list[str]:
        return [member for head in self.unions.get(expression, ()) for member in _reachable(head, self.cells)]

    def property_name(self, iri: str) -> str:
        own = self.names.get(iri)
        name = Concept(iri, tuple(sorted(own))).label if own else split_name(local_name(iri)).lower()
        # A family tree's "parent" is no superclass.
        return f"has {name}" if name in (PARENT, EQUIVALENT) else name


def _reachable(start: str, edges: Mapping[str, list[str]], through: str = "") -> list[str]:
    """The start and all that it leads to, going on only through nodes with the given prefix. Cycles do no harm."""
    found, seen = [start], {start}
    for node in found:
        if node == start or node.startswith(through):
            new = [target for target in edges.get(node, ()) if target not in seen]
            seen.update(new)
            found += new
    return found
