"""The statements that every syntax is turned into, and the IRIs that they use."""

# Subject, predicate, object and the object's language: "" for an untagged literal, None for a resource.
Statement = tuple[str, str, str, str | None]
BLANK = "_:"
# Relative IRIs resolve against this rather than the file's path, so that moving a file does not rename its classes.
DEFAULT_BASE = "http://ontoforum.invalid/"

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
MESH = "http://id.nlm.nih.gov/mesh/vocab#"
WIKIDATA = "http://www.wikidata.org/"
WIKIBASE = "http://wikiba.se/ontology#"

TYPE = RDF + "type"
RDFS_LABEL = RDFS + "label"
SUBCLASS_OF = RDFS + "subClassOf"
SUBPROPERTY_OF = RDFS + "subPropertyOf"
EQUIVALENT_CLASS = OWL + "equivalentClass"
INTERSECTION_OF = OWL + "intersectionOf"
UNION_OF = OWL + "unionOf"
ON_PROPERTY = OWL + "onProperty"
SOME_VALUES_FROM = OWL + "someValuesFrom"
DEPRECATED = OWL + "deprecated"
IMPORTS = OWL + "imports"


class BadSyntax(Exception):
    """A parser cannot read the file, at this `line` if that is known."""

    def __init__(self, reason: str, line: int | None) -> None:
        super().__init__(reason)
        self.line = line


class Unreadable(Exception):
    """The file is not read at all. The message continues the sentence "The ontology NAME ..."."""
