"""One small ontology in every syntax, and a way to write others in a line."""

import json

from ontoforum.topics.topic import load_topic

EX = "http://purl.obolibrary.org/obo/EX_"
NAMESPACES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xl": "http://www.w3.org/2008/05/skos-xl#",
    "oio": "http://www.geneontology.org/formats/oboInOwl#",
    "ex": EX,
}
NS = "http://example.org/o#"
PREFIXES = "".join(f"@prefix {name}: <{iri}> . " for name, iri in {**NAMESPACES, "": NS}.items())
XMLNS = " ".join(f'xmlns:{name}="{iri}"' for name, iri in NAMESPACES.items())

TURTLE = f"""{PREFIXES}
ex:1 a owl:Class ; rdfs:label "disease" .
ex:2 a owl:Class ; rdfs:label "Ménière's disease" ; oio:hasExactSynonym "otogenic vertigo" ;
  rdfs:subClassOf ex:1 , [ a owl:Restriction ; owl:onProperty ex:9 ; owl:someValuesFrom ex:3 ] .
ex:3 a owl:Class ; rdfs:label "tinnitus" .
ex:4 a owl:Class ; rdfs:label "dropsy" ; owl:deprecated true .
ex:9 a owl:ObjectProperty ; rdfs:label "has symptom" .
"""
RDF_XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE rdf:RDF [ <!ENTITY purl 'http://purl.obolibrary.org/'> <!ENTITY ex "&purl;obo/EX_"> ]>
<rdf:RDF {XMLNS}>
<owl:Class rdf:about="&ex;1"><rdfs:label>disease</rdfs:label></owl:Class>
<owl:Class rdf:about="&ex;2"><rdfs:label>Ménière's disease</rdfs:label>
  <oio:hasExactSynonym>otogenic vertigo</oio:hasExactSynonym><rdfs:subClassOf rdf:resource="&ex;1"/>
  <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&ex;9"/><owl:someValuesFrom rdf:resource="&ex;3"/>
  </owl:Restriction></rdfs:subClassOf></owl:Class>
<owl:Class rdf:about="&ex;3"><rdfs:label>tinnitus</rdfs:label></owl:Class>
<owl:Class rdf:about="&ex;4"><rdfs:label>dropsy</rdfs:label><owl:deprecated>true</owl:deprecated></owl:Class>
<owl:ObjectProperty rdf:about="&ex;9"><rdfs:label>has symptom</rdfs:label></owl:ObjectProperty>
</rdf:RDF>
"""
ANNOTATIONS = [
    ("rdfs:label", "ex:1", "disease"),
    ("rdfs:label", "ex:2", "Ménière's disease"),
    ("oio:hasExactSynonym", "ex:2", "otogenic vertigo"),
    ("rdfs:label", "ex:3", "tinnitus"),
    ("rdfs:label", "ex:4", "dropsy"),
    ("owl:deprecated", "ex:4", "true"),
    ("rdfs:label", "ex:9", "has symptom"),
]
OWL_XML = "\n".join(
    [
        f'<Ontology xmlns="{NAMESPACES["owl"]}" ontologyIRI="http://example.org/o">',
        *(f'<Prefix name="{name}" IRI="{iri}"/>' for name, iri in NAMESPACES.items()),
        *(f'<Declaration><Class IRI="{EX}{number}"/></Declaration>' for number in range(1, 5)),
        '<SubClassOf><Class abbreviatedIRI="ex:2"/><Class abbreviatedIRI="ex:1"/></SubClassOf>',
        '<SubClassOf><Class abbreviatedIRI="ex:2"/><ObjectSomeValuesFrom><ObjectProperty abbreviatedIRI="ex:9"/>',
        '<Class abbreviatedIRI="ex:3"/></ObjectSomeValuesFrom></SubClassOf>',
        *(
            f'<AnnotationAssertion><AnnotationProperty abbreviatedIRI="{predicate}"/>'
            f"<AbbreviatedIRI>{subject}</AbbreviatedIRI><Literal>{text}</Literal></AnnotationAssertion>"
            for predicate, subject, text in ANNOTATIONS
        ),
        "</Ontology>",
    ]
)
FUNCTIONAL = "\n".join(
    [
        *(f"Prefix({name}:=<{iri}>)" for name, iri in NAMESPACES.items()),
        "Ontology(<http://example.org/o>  # (a comment",
        *(f"Declaration(Class(<{EX}{number}>))" for number in range(1, 5)),
        'SubClassOf(Annotation(rdfs:comment "see (1)") ex:2 ex:1) SubClassOf(ex:2 ObjectMinCardinality(1 ex:9 ex:3))',
        *(f'AnnotationAssertion({name} {subject} "{text}"^^xsd:string)' for name, subject, text in ANNOTATIONS),
        ")",
    ]
)
OBO = """format-version: 1.2

[Term]
id: EX:1
name: disease

[Term]
id: EX:2
name: Ménière's disease {source="a book"}
synonym: "otogenic vertigo" EXACT []
is_a: EX:1 ! disease
relationship: EX:9 EX:3 ! tinnitus

[Term]
id: EX:3
name: tinnitus

[Term]
id: EX:4
name: dropsy
is_obsolete: true

[Typedef]
id: EX:9
name: has symptom
"""
JSON_LD = json.dumps(
    {
        "@context": {name: {"@id": iri, "@prefix": True} for name, iri in NAMESPACES.items()},
        "@graph": [
            *({"@id": f"ex:{number}", "@type": "owl:Class"} for number in range(1, 5)),
            *({"@id": subject, predicate: text} for predicate, subject, text in ANNOTATIONS),
            {"@id": "ex:2", "rdfs:subClassOf": {"@id": "ex:1"}},
            {"@id": "ex:2", "rdfs:subClassOf": {"owl:onProperty": {"@id": "ex:9"}, "owl:onClass": {"@id": "ex:3"}}},
        ],
    },
    indent=1,
)


def converted(media_type):
    import pyoxigraph

    quads = pyoxigraph.parse(TURTLE, pyoxigraph.RdfFormat.TURTLE)
    return pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.from_media_type(media_type)).decode()


def saved(folder, content, name="sample.owl"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(path)


def topic_of(folder, turtle, keywords=(), lexicon=None):
    lexicon_path = lexicon and saved(folder, lexicon, "lexicon.csv")
    return load_topic([saved(folder, PREFIXES + turtle)], keywords, lexicon_path)


def classes(*labels):
    """Turtle for one class a label. A label is plain text, or a quoted literal with its tag."""
    literals = [label if label.startswith('"') else json.dumps(label, ensure_ascii=False) for label in labels]
    return " ".join(f":C{number:04} a owl:Class ; rdfs:label {text} ." for number, text in enumerate(literals))


def terms_of(topic):
    return sorted(term for concept in topic.concepts for term in concept.terms)


def found(topic, text, language="en"):
    return [hit.label for hit in topic.matcher(language).hits(text)]
