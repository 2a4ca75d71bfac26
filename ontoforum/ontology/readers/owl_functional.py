"""Statements from OWL's functional syntax: the same axioms as OWL/XML, written with brackets."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.owl_xml import XML, Axioms
from ontoforum.ontology.readers.vocabulary import BadSyntax, Statement

TOKEN = re.compile(
    r"""\#[^\n]*
    | Prefix\s*\(\s*(?P<prefix>[^\s:]*):\s*=\s*<(?P<namespace>[^>]*)>\s*\)
    | (?P<open>[A-Za-z]+)\s*\(
    | (?P<close>\))
    | <(?P<iri>[^>\n]*)>
    | "(?P<literal>(?:[^"\\]|\\.)*+)"(?:@(?P<language>[\w-]+)|\^\^[^\s)]+)?
    | (?P<name>[^\s()<>"]+)
    | (?P<bare>\()
    | (?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
ENTITY_KINDS = {"Class", "NamedIndividual", "ObjectProperty", "DataProperty", "AnnotationProperty", "Datatype"}


def read_owl_functional(data: bytes) -> Iterator[Statement]:
    text = data.decode()
    axioms = Axioms(v.DEFAULT_BASE)
    open_elements: list[Element] = []
    for token in TOKEN.finditer(text):
        if token.lastgroup is None or (token["name"] or "").isdecimal():
            continue  # A comment, or a cardinality.
        if token["namespace"] is not None:
            axioms.prefixes[token["prefix"]] = token["namespace"]
        elif token["open"] or token["bare"]:
            open_elements.append(Element(token["open"] or "List"))
        elif token["stray"] or not open_elements:
            raise BadSyntax(f"unexpected {token[0]}", text.count("\n", 0, token.start()) + 1)
        elif token["close"]:
            closed = open_elements.pop()
            if len(open_elements) == 1:
                yield from axioms.statements(closed)
            elif open_elements:
                open_elements[-1].append(closed)
        elif len(open_elements) == 1 and token["iri"]:
            yield token["iri"], v.TYPE, v.OWL + "Ontology", None
        else:
            _add_value(open_elements[-1], token)
    if open_elements:
        raise BadSyntax(f"the bracket of {open_elements[-1].tag} is never closed", text.rstrip().count("\n") + 1)


def _add_value(parent: Element, token: re.Match[str]) -> None:
    if token["literal"] is not None:
        literal = SubElement(parent, "Literal", {XML + "lang": token["language"] or ""})
        literal.text = re.sub(r"\\(.)", r"\1", token["literal"])
    elif parent.tag == "Import":
        parent.text = token["iri"]
    elif not (token["name"] or "").startswith(v.BLANK):
        entity = parent if parent.tag in ENTITY_KINDS else SubElement(parent, "Entity")
        entity.attrib = {"abbreviatedIRI": token["name"]} if token["name"] else {"IRI": token["iri"]}
