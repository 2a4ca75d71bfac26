import pytest

from ontoforum.ontology.readers.names import name_from_iri
from tests.ontology.samples import NS, terms_of, topic_of

FLU = ':A a owl:Class ; rdfs:label "flu" '


@pytest.mark.parametrize(
    ("turtle", "terms"),
    [
        pytest.param(FLU + '; oio:hasExactSynonym "grippe" .', ["flu", "grippe"], id="o5-exact-synonym"),
        pytest.param(FLU + '; oio:hasRelatedSynonym "ague" .', ["ague", "flu"], id="o5-related-synonym"),
        pytest.param(FLU + '; oio:hasExactSynonym [ rdfs:label "grippe" ] .', ["flu", "grippe"], id="old-obo-synonym"),
        pytest.param(FLU + ". :Dropsy a owl:Class ; owl:deprecated true .", ["flu"], id="o5-deprecated"),
        pytest.param(FLU + "; owl:deprecated false .", ["flu"], id="not-deprecated"),
        pytest.param(FLU + ". :Dropsy rdfs:subClassOf oio:ObsoleteClass .", ["flu"], id="obsolete-branch"),
        pytest.param(FLU + '. ex:1 a owl:Class ; rdfs:label "obsolete dropsy" .', ["flu"], id="obsolete-label"),
        pytest.param(FLU + '; :synonym "grippe" ; :note "no term" .', ["flu", "grippe"], id="own-property-by-name"),
        pytest.param(FLU + '; :P7 "grippe" . :P7 rdfs:label "Alternative name" .', ["flu", "grippe"], id="by-label"),
        pytest.param(
            FLU + '; :slang "lurgy" . :slang rdfs:subPropertyOf :said . :said rdfs:subPropertyOf skos:altLabel .',
            ["flu", "lurgy"],
            id="own-subproperty",
        ),
        pytest.param(FLU + '; :synonymType "EXACT" ; rdfs:comment "no term" .', ["flu"], id="other-annotations"),
        pytest.param(':A a rdfs:Class ; rdfs:label " hay\\n fever " .', ["hay fever"], id="rdfs-class"),
        pytest.param(FLU + '. :B a :A ; rdfs:label "Spanish flu" .', ["Spanish flu", "flu"], id="individual"),
        pytest.param(
            ':A a skos:Concept ; skos:prefLabel "a" ; skos:altLabel "b" ; skos:hiddenLabel "c" .',
            ["a", "b", "c"],
            id="skos",
        ),
        pytest.param(':A a skos:Concept ; xl:prefLabel :L . :L xl:literalForm "flu" .', ["flu"], id="skos-xl"),
        pytest.param(":Flu rdfs:subClassOf :Disease, owl:Thing, ex:Foreign .", ["Disease", "Flu"], id="undeclared"),
        pytest.param(FLU + '. :p a owl:ObjectProperty ; rdfs:label "treats" .', ["flu"], id="properties-are-no-terms"),
        pytest.param(':HayFever a owl:Class ; rdfs:label "HayFever" .', ["Hay Fever"], id="name-copied-to-label"),
        pytest.param(
            ':HayFever a owl:Class ; skos:altLabel "pollinosis" .', ["Hay Fever", "pollinosis"], id="no-label"
        ),
    ],
)
def test_where_terms_come_from(tmp_path, turtle, terms):
    assert terms_of(topic_of(tmp_path, turtle)) == terms


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("HeartAttack", "Heart Attack"),
        ("bodyType", "body Type"),
        ("HIVInfection", "HIV Infection"),
        ("Type2Diabetes", "Type 2 Diabetes"),
        ("Dengue_hemorr%C3%A1gica", "Dengue hemorrágica"),
        ("ÓrgãoVital", "Órgão Vital"),
        ("RedBloodCellCount", "Red Blood Cell Count"),
        ("RNAPolymeraseIIComplex", "RNA Polymerase II Complex"),
        ("Peugeot3008", "Peugeot 3008"),
        ("2_seats", "2 seats"),
        ("SUVs", "SUVs"),
        ("自動車", "自動車"),
        ("AAA6", None),
        ("X_0000123", None),
        ("Class_12", None),
        ("498", None),
        ("RBGK1EZogKmTJUyW3HfCU5t", None),
        ("0b9c1f7e-52aa-4c1d-9fed-1234567890ab", None),
    ],
)
def test_o7_real_names_are_split_and_codes_skipped(name, words):
    assert name_from_iri(NS + name) == words


@pytest.mark.parametrize(
    "turtle",
    [
        pytest.param(":Flu rdfs:subClassOf :Disease .", id="subclass"),
        pytest.param(":Flu a :Disease .", id="individual"),
        pytest.param(":Flu skos:broader :Disease .", id="broader"),
        pytest.param(":Disease skos:narrower :Flu .", id="narrower"),
        pytest.param(":Flu owl:equivalentClass :Disease .", id="equivalent"),
        pytest.param(":Flu owl:equivalentClass [ owl:intersectionOf (:Disease []) ] .", id="definition"),
        pytest.param(":Flu owl:intersectionOf (:Disease []) .", id="owl-1-definition"),
        pytest.param(":Disease owl:equivalentClass [ owl:unionOf ([] :Flu) ] .", id="union"),
        pytest.param(":Flu rdfs:subClassOf :X_0001 . :X_0001 rdfs:subClassOf :Disease .", id="through-a-code"),
        pytest.param(":Flu rdfs:subClassOf :Old . :Old rdfs:subClassOf :Disease ; owl:deprecated 1 .", id="deprecated"),
        pytest.param(":Flu rdfs:subClassOf :Disease . :Disease rdfs:subClassOf :Flu .", id="cycle"),
    ],
)
def test_what_lies_below_a_class(tmp_path, turtle):
    declared = ":Disease a owl:Class . :Flu a owl:Class . :Car a owl:Class . "
    assert terms_of(topic_of(tmp_path, declared + turtle, ["disease"])) == ["Disease", "Flu"]


@pytest.mark.parametrize(
    ("turtle", "name"),
    [
        (":Flu skos:related :Fever .", "related"),
        (":Flu :hasSymptom :Fever .", "has symptom"),
        (":Flu :parent :Fever .", "has parent"),
        (":Flu rdfs:subClassOf [ owl:onProperty :causes ; owl:allValuesFrom [ owl:unionOf (:Fever) ] ] .", "causes"),
        (":Flu owl:equivalentClass [ owl:intersectionOf ([ owl:onProperty :has ; owl:hasValue :Fever ]) ] .", "has"),
    ],
)
def test_other_relations_are_kept_apart_from_the_hierarchy(tmp_path, turtle, name):
    ontology = topic_of(tmp_path, ":Flu a owl:Class . :Fever a owl:Class . " + turtle).ontology
    assert ontology.relations(NS + "Flu") == [(name, NS + "Fever")]
    assert ontology.inverse_relations(NS + "Fever") == [(name, NS + "Flu")]
    assert not ontology.parents(NS + "Fever")
    assert not ontology.parents(NS + "Flu")
