"""Statements from the OBO flat file format, with the IRIs that the same ontology has in OWL."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.vocabulary import OBO, OBO_IN_OWL, OWL, BadSyntax, Statement

STANZA_TYPES = {"Term": OWL + "Class", "Instance": OWL + "NamedIndividual", "Typedef": OWL + "ObjectProperty"}
LINK_TAGS = {"is_a": v.SUBCLASS_OF, "instance_of": v.TYPE, "equivalent_to": v.EQUIVALENT_CLASS}
SYNONYM_TAGS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(EXACT|NARROW|BROAD|RELATED)?')
COMMENT_OR_MODIFIERS = re.compile(r"\s+(?:!.*|\{[^{}]*=[^{}]*\}\s*(?:!.*)?)$")
ESCAPE = re.compile(r"\\(.)")


def read_obo(data: bytes) -> Iterator[Statement]:
    prefixes: dict[str, str] = {}
    stanza, subject = "", ""

    def iri_of(identifier: str) -> str:
        prefix, colon, name = identifier.partition(":")
        if name.startswith("//"):
            return identifier
        return prefixes.get(prefix, f"{OBO}{prefix}_") + name if colon else OBO + identifier

    for number, line in enumerate(map(str.strip, data.decode().split("\n")), 1):
        if not line or line[0] in "!#":
            continue
        if line[0] == "[" and "]" in line:
            stanza, subject = line[1 : line.index("]")], ""
            continue
        tag, colon, value = line.partition(":")
        tag, value = tag.rstrip(), value.lstrip()
        if not colon:
            raise BadSyntax("expected a line of the form `tag: value`", number)
        if not value:
            continue
        if not stanza:
            if tag == "import":
                yield OBO, v.IMPORTS, value.split()[0], None
            elif tag == "ontology":
                yield from ((f"{OBO}{value}.{end}", v.TYPE, OWL + "Ontology", None) for end in ("owl", "obo"))
            elif tag == "idspace" and len(words := value.split()) > 1:
                prefixes[words[0]] = words[1]
        elif stanza not in STANZA_TYPES:
            continue
        elif tag == "id":
            subject = iri_of(value.split()[0])
            yield subject, v.TYPE, STANZA_TYPES[stanza], None
        elif not subject:
            raise BadSyntax(f"a [{stanza}] must begin with its id", number)
        elif tag == "name":
            yield subject, v.RDFS_LABEL, _unescaped(COMMENT_OR_MODIFIERS.sub("", value)), ""
        elif stanza == "Typedef":
            continue
        elif tag in SYNONYM_TAGS:
            if not (quoted := QUOTED.match(value)):
                raise BadSyntax("a synonym must stand in double quotation marks", number)
            scope = quoted[2] or tag.rpartition("_")[0] or "related"
            yield subject, f"{OBO_IN_OWL}has{scope.title()}Synonym", _unescaped(quoted[1]), ""
        elif tag in LINK_TAGS:
            yield subject, LINK_TAGS[tag], iri_of(value.split()[0]), None
        elif tag == "union_of":
            yield iri_of(value.split()[0]), v.SUBCLASS_OF, subject, None
        elif tag in ("relationship", "intersection_of"):
            *relation, target = map(iri_of, COMMENT_OR_MODIFIERS.sub("", value).split()[:2])
            yield subject, relation[0] if relation else v.SUBCLASS_OF, target, None
        elif tag == "is_obsolete":
            yield subject, v.DEPRECATED, value.split()[0], ""


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], text) if "\\" in text else text
