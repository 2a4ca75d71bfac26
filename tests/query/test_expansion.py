import pytest

from ontoforum.ontology.model import Ontology
from ontoforum.query.expansion import MOST_TERMS, expand
from ontoforum.query.parser import parse_query
from ontoforum.query.tree import wanted_terms
from ontoforum.text.variants import other_forms
from ontoforum.topics.topic import load_topic
from tests.corpora import corpus

SYMPTOMS = """
@prefix : <http://example.org/s#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:S_1 a skos:Concept ; skos:prefLabel "symptom"@en .
:S_2 a skos:Concept ; skos:prefLabel "fever"@en, "Fieber"@de, "发烧"@zh ; skos:altLabel "pyrexia"@en, "ALL"@en ;
    skos:broader :S_1 ; skos:related :S_5 .
:S_3 a skos:Concept ; skos:prefLabel "ague"@en ; skos:broader :S_2 .
:S_4 a skos:Concept ; skos:prefLabel "quartan ague"@en ; skos:broader :S_3 .
:S_5 a skos:Concept ; skos:prefLabel "chill"@en .
:S_6 a skos:Concept ; skos:prefLabel "cough"@en ; skos:broader :S_1 .
:S_7 a skos:Concept ; skos:prefLabel "chest pain"@en ; skos:altLabel "thoracalgia"@en .
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "symptoms.ttl").write_text(SYMPTOMS)
    return str(tmp_path / "symptoms.ttl")


def expansion_of(text, path, languages=("en-GB",), lexicon=None):
    return expand(parse_query(text), load_topic([path], lexicon=lexicon).ontology, languages)


def admitted(expansion):
    return {term.label.lower() for term in wanted_terms(expansion.query)}


def test_weights_fade_with_distance(path):
    weights = {term.label: weight for term, weight in expansion_of("fever", path).weights.items()}
    assert weights["fever"] == weights["fevers"] == 1
    assert 1 > weights["pyrexia"] > weights["ague"] > weights["quartan ague"] > weights["chill"] > weights["symptom"]


def test_parents_siblings_and_acronyms_that_are_everyday_words_admit_no_post(path):
    assert admitted(expansion_of("fever", path)).isdisjoint({"symptom", "cough", "all"})


@pytest.mark.parametrize("text", ["fevers", "Pyrexia", "Fieber", "发烧", "S:2", "http://example.org/s#S_2"])
def test_any_name_of_a_concept_leads_to_it(path, text):
    assert {"fever", "quartan agues"} <= admitted(expansion_of(text, path))


@pytest.mark.parametrize("text", ["chest pain", '"chest pains"', "my chest pain today"])
def test_keywords_in_a_row_name_one_concept(path, text):
    assert "thoracalgia" in admitted(expansion_of(text, path))


@pytest.mark.parametrize("text", ["-fever", "fever*", "all", "carburettor"])
def test_other_keywords_stay_as_they_are(path, text):
    assert expansion_of(text, path).query == parse_query(text)


def test_terms_are_those_of_the_posts_languages(path):
    assert "fieber" not in admitted(expansion_of("fever", path))
    german = admitted(expansion_of("fever", path, ["de"]))
    assert {"fieber", "fiebers", "ague"} <= german
    assert "pyrexia" not in german
    assert {"fieber", "pyrexia", "发烧"} <= admitted(expansion_of("fever", path, []))


def test_a_lexicon_adds_and_removes_terms(path, tmp_path):
    (tmp_path / "own.csv").write_text("term,iri,exclude\nburning up,fever,\nchill,,yes\n")
    terms = admitted(expansion_of("fever", path, lexicon=str(tmp_path / "own.csv")))
    assert "burning up" in terms
    assert "chill" not in terms


def test_a_query_that_names_no_class_is_told_so(path):
    assert "plain search" in expansion_of("carburettor", path).warnings()[0]
    assert expansion_of("fever today", path).warnings() == []


def test_a_broad_class_in_a_cycle_keeps_its_likeliest_terms():
    names = {f"x:{number}": f"label\t\tzq{number} disorder" for number in range(5000)}
    names |= {"x:0": "label\t\tdisease", "x:1999": "label\t\tmalaria"}
    links = dict.fromkeys(names, "parent\tx:0") | {"x:0": "parent\tx:1"}
    expansion = expand(parse_query("disease"), Ontology(names, links))
    assert len(expansion.weights) == MOST_TERMS
    assert expansion.cut_short == ["disease"]
    assert "malaria" in admitted(expansion)


@pytest.mark.parametrize(
    ("word", "language", "form", "is_form"),
    [
        ("comets", "en", "comet", True),
        ("galaxy", "en", "galaxies", True),
        ("galaxies", "en", "galaxy", True),
        ("rash", "en", "rashes", True),
        ("headaches", "en", "headache", True),
        ("virus", "en", "viruses", True),
        ("nebula", "en", "nebulae", True),
        ("tooth", "en", "teeth", True),
        ("mars", "en", "mar", False),
        ("news", "en", "new", False),
        ("krankheit", "de", "krankheiten", True),
        ("leber", "de", "leben", False),
        ("болезнь", "ru", "болезни", True),
    ],
)
def test_other_forms(word, language, form, is_form):
    assert (form in other_forms(word, language)) is is_form


def test_the_symptom_ontology_leads_from_fever_to_pyrexia_and_its_kinds():
    assert {"pyrexia", "high fever", "fevers"} <= admitted(expansion_of("fever", str(corpus("ontologies/symp.owl"))))
