"""The properties that put one concept below another, and those of a file that may be meant to and are not known."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ontoforum.ontology.model import local_name
from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.dialects import MESH_HIERARCHY, WIKIDATA_HIERARCHY
from ontoforum.ontology.readers.names import split_name
from ontoforum.ontology.readers.vocabulary import OBO_IN_OWL, OWL, RDF, RDFS, SKOS, SKOS_XL, Statement

BROADER = (v.SUBCLASS_OF, SKOS + "broader", SKOS + "broaderTransitive", SKOS + "broadMatch")
NARROWER = (SKOS + "narrower", SKOS + "narrowerTransitive", SKOS + "narrowMatch")
KNOWN_VOCABULARIES = (RDF, RDFS, OWL, SKOS, SKOS_XL, OBO_IN_OWL, v.MESH)
SUGGESTIVE_NAME = re.compile(
    r"\b(?:broader|narrower|parent|child(?:ren)?|is ?a|(?:kind|type) of|hyp(?:er|o)nym|(?:sub|super) ?\w+ of"
    r"|(?:sub|super) ?(?:class|type|category|concept|topic|term))s?\b"
)
PROPERTIES_NAMED = 3


def with_subproperties(properties: Collection[str], subproperties: Collection[tuple[str, str]]) -> set[str]:
    found = set(properties)
    while inherited := {child for child, parent in subproperties if parent in found} - found:
        found |= inherited
    return found


def unread_hierarchy(statements: Sequence[Statement]) -> list[str]:
    """The properties that seem to hold a file's hierarchy instead of those that are understood."""
    uses = Counter(statement[1] for statement in statements)
    subproperties = [(it[0], it[2]) for it in statements if it[1] == v.SUBPROPERTY_OF]
    known = with_subproperties((*BROADER, *NARROWER, *MESH_HIERARCHY, *WIKIDATA_HIERARCHY), subproperties)
    understood = sum(uses[it] for it in known)
    unknown = [it for it, _ in uses.most_common() if it not in known and not it.startswith(KNOWN_VOCABULARIES)]
    suggestive = [it for it in unknown if SUGGESTIVE_NAME.search(split_name(local_name(it)).lower())]
    if suggestive or understood:
        return [it for it in suggestive if uses[it] > understood][:PROPERTIES_NAMED]
    described = {subject for subject, *_ in statements}
    linking = {predicate for _, predicate, value, language in statements if language is None and value in described}
    return [it for it in unknown if it in linking][:PROPERTIES_NAMED]
