import gzip

import pyoxigraph
import pytest

from ontoforum.errors import UserError
from ontoforum.ontology.model import LOOSE_SYNONYM
from ontoforum.ontology.readers import files
from ontoforum.topics.topic import load_topic
from tests.ontology.samples import PREFIXES, classes, found, saved, terms_of, topic_of

MESH_PREFIXES = (
    f"{PREFIXES} @prefix m: <http://id.nlm.nih.gov/mesh/2025/> . @prefix v: <http://id.nlm.nih.gov/mesh/vocab#> ."
)
MESH = f"""{MESH_PREFIXES}
m:D1 a v:TopicalDescriptor ; rdfs:label "Sleep Disorders"@en ; v:preferredConcept m:M1 ; v:concept m:M2 ;
    v:treeNumber m:C10.886 ; v:allowableQualifier m:Q1 ; v:active true ; v:historyNote "{"A long note. " * 200}" .
m:M1 a v:Concept ; rdfs:label "Sleep Disorders"@en ; v:preferredTerm m:T1 ; v:term m:T2 ; v:relatedConcept m:M2 .
m:M2 a v:Concept ; v:preferredTerm m:T3 .
m:T1 a v:Term ; v:prefLabel "Sleep Disorders"@en .
m:T2 a v:Term ; v:prefLabel "Disturbed Sleep"@en ; v:altLabel "Sleep, Broken"@en .
m:T3 a v:Term ; v:prefLabel "Short Sleeper"@en .
m:D2 a v:TopicalDescriptor ; rdfs:label "Narcolepsy"@en ; v:broaderDescriptor m:D1 ; v:seeAlso m:D5 .
m:D3 a v:TopicalDescriptor ; rdfs:label "Parasomnias"@en ; v:treeNumber m:C10.886.659 .
m:D4 a v:TopicalDescriptor ; rdfs:label "[OBSOLETE] Dropsy"@en ; v:broaderDescriptor m:D1 ; v:active false .
m:D5 a v:TopicalDescriptor ; rdfs:label "Orexins"@en ; v:treeNumber m:D12.644 .
m:C1 a v:SCR_Disease ; rdfs:label "Narcolepsy 1"@en ; v:preferredMappedTo m:D2Q1 .
m:Q1 a v:Qualifier ; rdfs:label "genetics"@en ; v:preferredConcept m:M9 ; v:treeNumber m:Y05 .
m:D2Q1 a v:AllowedDescriptorQualifierPair ; rdfs:label "Narcolepsy/genetics"@en ; v:hasDescriptor m:D2 .
m:C10.886 a v:TreeNumber ; rdfs:label "C10.886"@en .
"""
MESH_VOCABULARY = f"""{MESH_PREFIXES}
v:TopicalDescriptor a owl:Class ; rdfs:label "MeSH TopicalDescriptor" . v:Term a owl:Class . v:Concept a owl:Class .
v:prefLabel rdfs:subPropertyOf rdfs:label .
"""
SLEEP = ["Disturbed Sleep", "Narcolepsy", "Narcolepsy 1", "Parasomnias", "Short Sleeper", "Sleep Disorders"]
SLEEP += ["Sleep, Broken"]

WIKIDATA = """
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix wdno: <http://www.wikidata.org/prop/novalue/> . @prefix pr: <http://www.wikidata.org/prop/reference/> .
@prefix wikibase: <http://wikiba.se/ontology#> . @prefix schema: <http://schema.org/> .
wd:Q1 a wikibase:Item ; rdfs:label "headache"@en, "Kopfschmerz"@de ; skos:prefLabel "headache"@en ;
    schema:name "headache"@en ; skos:altLabel "cephalalgia"@en ; schema:description "pain in the head"@en .
wd:Q2 rdfs:label "migraine"@en ; wdt:P279 wd:Q1, wd:Q99 ; wdt:P2176 wd:Q4 .
wd:Q3 rdfs:label "Migräne"@de, "Hemicrania"@mul ; wdt:P31 wd:Q2 ; wdt:P1813 "HC"@en .
wd:Q4 rdfs:label "aspirin"@en ; wdt:P31 wd:Q98 .
wd:Q5 a wikibase:Item ; rdfs:label "English Wikipedia"@en . ex:reference pr:P143 wd:Q5 .
wd:P2176 a wikibase:Property ; rdfs:label "drug used for treatment"@en .
wdno:P2176 a owl:Class ; owl:complementOf [ a owl:Restriction ; owl:onProperty wdt:P2176 ] .
<https://en.wikipedia.example/wiki/Headache> a schema:Article ; schema:about wd:Q1 ; schema:name "Headache"@en .
"""


@pytest.mark.parametrize("contents", [[MESH], [MESH, MESH_VOCABULARY]], ids=["alone", "with-its-vocabulary"])
def test_mesh_gives_records_with_their_entry_terms_and_all_below_them(tmp_path, contents):
    paths = [saved(tmp_path, content, f"{number}.ttl") for number, content in enumerate(contents)]
    topic = load_topic(paths, ["disturbed sleep"])
    assert terms_of(topic) == SLEEP
    assert (len(topic.ontology), topic.warnings) == (5, [])
    assert found(topic, "years of broken sleep") == ["Sleep Disorders"]
    assert (LOOSE_SYNONYM, "en", "Short Sleeper") in topic.ontology["http://id.nlm.nih.gov/mesh/2025/D1"].names


def test_only_the_used_part_of_the_mesh_dump_counts_against_the_limit(tmp_path, monkeypatch):
    triples = pyoxigraph.parse(MESH, pyoxigraph.RdfFormat.TURTLE)
    dump = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES)
    whole = load_topic([saved(tmp_path, dump, "mesh.nt")]).ontology
    monkeypatch.setattr(files, "MAX_BYTES", len(dump) - 2000)
    slim = load_topic([saved(tmp_path, gzip.compress(dump), "mesh.nt.gz")]).ontology
    assert (slim.packed_names, slim.packed_links) == (whole.packed_names, whole.packed_links)
    with pytest.raises(UserError, match="MeSH gzipped"):
        load_topic([str(tmp_path / "mesh.nt")])


def test_wikidata_gives_items_with_their_aliases_and_not_what_they_merely_cite(tmp_path):
    topic = topic_of(tmp_path, WIKIDATA, ["cephalalgia"])
    assert terms_of(topic) == ["HC", "Hemicrania", "Kopfschmerz", "Migräne", "cephalalgia", "headache", "migraine"]
    assert [it.label for it in topic.ontology.values()] == ["headache", "migraine", "Hemicrania", "aspirin"]
    assert [it.name for it in topic.ontology.relations("http://www.wikidata.org/entity/Q2")] == [
        "drug used for treatment"
    ]
    assert topic.warnings == []


def test_a_label_in_camel_case_matches_as_words_and_as_it_is(tmp_path):
    topic = topic_of(tmp_path, classes("BlackRyeBread", "YouTube", "iPhone", "DNARepair"))
    text = "black rye breads, YouTube, I phone home, DNA repair"
    assert found(topic, text) == ["BlackRyeBread", "YouTube", "DNARepair"]


FRUIT = classes("fruit", "apple", "pear")


@pytest.mark.parametrize(
    ("turtle", "named"),
    [
        pytest.param(FRUIT + ":C0001 :under :C0000 .", "under", id="any-link-without-a-hierarchy"),
        pytest.param(FRUIT + ':C0001 :parentCode "C0000" .', "parentCode", id="by-a-code"),
        pytest.param(
            FRUIT + ":C0000 rdfs:subClassOf :Food . :C0001 :kindOf :C0000 . :C0002 :kindOf :C0000 .",
            "kindOf",
            id="most-of-it",
        ),
        pytest.param(FRUIT, None, id="a-flat-list"),
        pytest.param(FRUIT + ":C0001 rdfs:subClassOf :C0000 ; :goesWith :C0002 .", None, id="other-relations"),
    ],
)
def test_a_hierarchy_that_is_not_understood_gets_a_warning(tmp_path, turtle, named):
    warnings = topic_of(tmp_path, turtle).warnings
    assert [f"#{named}>" in it and "not understood" in it for it in warnings] == [True] * bool(named)


def test_the_warnings_advice_makes_the_hierarchy_understood(tmp_path):
    topic = topic_of(tmp_path, FRUIT + ":C0001 :under :C0000 . :under rdfs:subPropertyOf skos:broader .", ["fruit"])
    assert (terms_of(topic), topic.warnings) == (["apple", "fruit"], [])
