import subprocess
import sys

import pytest

from ontoforum.errors import UserError
from ontoforum.topics.topic import load_topic
from tests.ontology import samples as samples
from tests.ontology.samples import EX, classes, found, saved, terms_of, topic_of

TREE = """
ex:1 a owl:Class ; rdfs:label "Planets", "Planeten"@de ; skos:altLabel "wandering star" .
ex:2 rdfs:subClassOf ex:1 ; rdfs:label "Mercury (planet)" .
ex:3 a owl:Class ; rdfs:label "Comètes" .
:orbiting a owl:Class ; rdfs:label "Orbits" .
"""
PLANETS = ["Planets", "Mercury (planet)"]


@pytest.mark.parametrize(
    ("keywords", "labels"),
    [
        (["Planets"], PLANETS),
        ([" PLANET "], PLANETS),
        (["wandering-stars"], PLANETS),
        (["planeten"], PLANETS),
        ([EX + "1"], PLANETS),
        ([f"<{EX}1>".replace("http:", "https:")], PLANETS),
        (["EX:1"], PLANETS),
        (["ex_1"], PLANETS),
        (["#orbiting"], ["Orbits"]),
        (["orbited"], ["Orbits"]),
        (["mercury", "cometes"], ["Mercury (planet)", "Comètes"]),
        (["planet", "mercury"], PLANETS),
    ],
)
def test_a_keyword_selects_a_class_and_all_below(tmp_path, keywords, labels):
    topic = topic_of(tmp_path, TREE, keywords)
    assert [concept.label for concept in topic.concepts] == labels
    assert len(topic.ontology) == 4


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("plannets", 'Did you mean "Planets"'), ("star", '"wandering star"'), ("zzz", "ontoforum terms"), ("?", "terms")],
)
def test_a_keyword_that_selects_nothing_suggests_near_labels(tmp_path, keyword, advice):
    with pytest.raises(UserError, match=f"selects no class.*{advice}"):
        topic_of(tmp_path, TREE, ["orbits", keyword])


def test_keywords_without_an_ontology_are_plain_terms():
    topic = load_topic([], ["fever", "hay fever", " "])
    assert found(topic, "Hay fever gives no fevers") == ["hay fever", "fever"]


@pytest.mark.parametrize(("keywords", "message"), [([], "There is no topic"), (["???"], "no letter or digit")])
def test_no_terms_at_all_is_an_error(keywords, message):
    with pytest.raises(UserError, match=message):
        load_topic([], keywords)


def test_the_fingerprint_follows_the_selected_terms_only(tmp_path):
    def fingerprint(text, lexicon=None):
        return load_topic([saved(tmp_path, text)], ["disease"], lexicon).fingerprint

    base = fingerprint(samples.TURTLE)
    assert fingerprint(samples.OBO) == base
    assert fingerprint(samples.TURTLE.replace("tinnitus", "ringing")) == base
    assert fingerprint(samples.TURTLE.replace("otogenic", "aural")) != base
    assert fingerprint(samples.TURTLE, saved(tmp_path, "term,exclude\ncrop disease,yes", "own.csv")) != base


@pytest.mark.parametrize(
    ("language", "hits"),
    [
        ("en", ["tyre", "rim"]),
        ("en_US", ["tyre", "rim"]),
        ("zh-Hant", ["轮胎", "rim"]),
        (None, ["tyre", "轮胎", "rim"]),
    ],
)
def test_o6_a_language_covers_its_regions_and_untagged_terms(tmp_path, language, hits):
    topic = topic_of(
        tmp_path, ':A a owl:Class ; rdfs:label "轮胎"@zh, "tyre"@en-GB . :B a owl:Class ; rdfs:label "rim" .'
    )
    text = "tyre 轮胎 rim"
    assert [text[start:end] for start, end in topic.matcher(language).spans(text)] == hits
    assert topic.concepts[0].label == "tyre"


def test_terms_of_another_language_do_not_match(tmp_path):
    topic = topic_of(tmp_path, classes('"poison"@en, "Gift"@de'))
    assert found(topic, "a gift") == []
    assert found(topic, "kein Gift", "de") == ["poison"]
    assert terms_of(topic) == ["Gift", "poison"]


def test_an_english_topic_lends_its_names_but_not_its_false_friends(tmp_path):
    topic = topic_of(tmp_path, classes('"hepatitis"@en', '"hat"@en'))
    assert found(topic, "Er hat Hepatitis", "de") == ["hepatitis"]


ENGLISH = ["headache", "sore throat", "chest pain", "skin rash", "weakness", "swelling", "fever"]
GERMAN = ["Kopfschmerzen", "Husten", "hohes Fieber", "Schwäche", "starke Schmerzen", "Übelkeit", "trockene Haut"]


@pytest.mark.parametrize(
    ("labels", "language", "warns"),
    [
        pytest.param(['"fever"@en'], "de", True, id="tagged"),
        pytest.param(['"fever"@en, "Fieber"@de'], "de-AT", False, id="translated"),
        pytest.param(['"fever"@en, "Fieber"@de', '"cough"@en', '"rash"@en'], "de", True, id="hardly-translated"),
        pytest.param(ENGLISH, "de", True, id="untagged-english"),
        pytest.param(ENGLISH, "ja", True, id="untagged-english-in-japan"),
        pytest.param(ENGLISH, "en-GB", False, id="untagged-at-home"),
        pytest.param(GERMAN, "en", True, id="untagged-german"),
        pytest.param(GERMAN, "de", False, id="untagged-german-at-home"),
        pytest.param(["Toyota", "Nissan"], "de", False, id="too-few-to-tell"),
        pytest.param(ENGLISH, None, False, id="unknown-forum-language"),
    ],
)
def test_terms_in_the_wrong_language_give_a_warning(tmp_path, labels, language, warns):
    warning = topic_of(tmp_path, classes(*labels)).language_warning(language)
    assert ("lexicon" in (warning or "")) is warns


def test_importing_the_module_loads_no_heavy_library():
    code = "import sys, ontoforum.topics.topic; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"rdflib", "pyoxigraph", "wordfreq", "scrapy", "sqlalchemy"}.isdisjoint(modules)
