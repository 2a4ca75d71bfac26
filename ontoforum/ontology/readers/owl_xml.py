"""Statements from OWL/XML, which shares the .owl extension with RDF/XML and nothing else.

Neither rdflib nor pyoxigraph reads it.
"""

import io
import uuid
from collections.abc import Iterator
from itertools import permutations
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers import expat

from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.vocabulary import BLANK, OWL, BadSyntax, Statement

XML = "{http://www.w3.org/XML/1998/namespace}"
STANDARD_PREFIXES = {"owl": OWL, "rdf": v.RDF, "rdfs": v.RDFS, "xsd": v.XSD}
BINARY_AXIOMS = {
    "SubClassOf": v.SUBCLASS_OF,
    "SubAnnotationPropertyOf": v.SUBPROPERTY_OF,
    "SubDataPropertyOf": v.SUBPROPERTY_OF,
}
ASSERTIONS = {"AnnotationAssertion", "DataPropertyAssertion", "ObjectPropertyAssertion"}
COMBINATIONS = {"ObjectIntersectionOf": v.INTERSECTION_OF, "ObjectUnionOf": v.UNION_OF}
RESTRICTIONS = {
    "ObjectSomeValuesFrom",
    "ObjectAllValuesFrom",
    "ObjectHasValue",
    "ObjectMinCardinality",
    "ObjectMaxCardinality",
    "ObjectExactCardinality",
}


def read_owl_xml(data: bytes) -> Iterator[Statement]:
    events = iterparse(io.BytesIO(data), ("start", "end"))
    try:
        _, root = next(events)
        ontology_iri = root.get("ontologyIRI")
        axioms = Axioms(root.get(XML + "base") or ontology_iri or v.DEFAULT_BASE)
        if ontology_iri:
            yield ontology_iri, v.TYPE, OWL + "Ontology", None
        depth = 0
        for event, element in events:
            if event == "start":
                depth += 1
                continue
            depth -= 1
            element.tag = element.tag.rpartition("}")[2]
            if depth == 0:
                yield from axioms.statements(element)
                root.clear()
    except ParseError as error:
        raise BadSyntax(expat.ErrorString(error.code), error.position[0]) from error


class Axioms:
    """Maps OWL's structural axioms to RDF, as far as they bear on names and links."""

    def __init__(self, base: str) -> None:
        self.base = base
        self.prefixes = dict(STANDARD_PREFIXES)

    def statements(self, axiom: Element) -> list[Statement]:
        kind = axiom.tag
        parts = [part for part in axiom if part.tag != "Annotation"]
        found: list[Statement] = []
        if kind in ASSERTIONS and len(parts) == 3:
            predicate, subject, value = parts
            if value.tag == "Literal":
                found.append((self._iri(subject), self._iri(predicate), value.text or "", value.get(XML + "lang", "")))
            else:
                found.append((self._iri(subject), self._iri(predicate), self._iri(value), None))
        elif kind == "Declaration" and parts:
            found.append((self._iri(parts[0]), v.TYPE, OWL + parts[0].tag, None))
        elif kind in BINARY_AXIOMS and len(parts) == 2:
            found.append((self._node(parts[0], found), BINARY_AXIOMS[kind], self._node(parts[1], found), None))
        elif kind == "ClassAssertion" and len(parts) == 2:
            found.append((self._iri(parts[1]), v.TYPE, self._node(parts[0], found), None))
        elif kind == "EquivalentClasses":
            nodes = [self._node(part, found) for part in parts]
            found += [(left, v.EQUIVALENT_CLASS, right, None) for left, right in permutations(nodes, 2)]
        elif kind == "Prefix":
            self.prefixes[axiom.get("name", "")] = axiom.get("IRI", "")
        elif kind == "Import":
            found.append((self.base, v.IMPORTS, (axiom.text or "").strip(), None))
        return found

    def _node(self, expression: Element, found: list[Statement]) -> str:
        """The node for a class expression. What describes it is added to `found`."""
        node = self._iri(expression)
        if expression.tag == "Class":
            found.append((node, v.TYPE, OWL + "Class", None))
        elif expression.tag in COMBINATIONS:
            found += [(node, COMBINATIONS[expression.tag], self._node(member, found), None) for member in expression]
        elif expression.tag in RESTRICTIONS and len(expression) == 2:
            found.append((node, v.ON_PROPERTY, self._iri(expression[0]), None))
            found.append((node, v.SOME_VALUES_FROM, self._node(expression[1], found), None))
        return node

    def _iri(self, element: Element) -> str:
        text = (element.text or "").strip()
        if (iri := text if element.tag == "IRI" else element.get("IRI")) is not None:
            if iri.startswith("#"):
                return self.base.rstrip("#") + iri
            return iri if ":" in iri else urljoin(self.base, iri)
        if short := text if element.tag == "AbbreviatedIRI" else element.get("abbreviatedIRI"):
            prefix, name = short.split(":", 1) if ":" in short else ("", short)
            return self.prefixes.get(prefix, prefix + ":") + name
        return BLANK + uuid.uuid4().hex
