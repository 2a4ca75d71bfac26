import pytest

from ontoforum.errors import UserError
from ontoforum.topics.lexicon import read_lexicon
from ontoforum.topics.topic import load_topic
from tests.ontology.samples import EX, found, saved, terms_of, topic_of

HEALTH = """
ex:1 a owl:Class ; rdfs:label "fever"@en ; skos:altLabel "temperature"@en .
ex:2 a owl:Class ; rdfs:label "ibuprofen"@en .
ex:3 a owl:Class ; rdfs:label "tire"@en .
"""


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("term,language,exclude\nÜbelkeit,de,\nkalt,,yes\n", id="plain"),
        pytest.param("sep=;\r\nTerm;Language;Exclude\r\nÜbelkeit;DE;FALSCH\r\nkalt;;WAHR\r\n;;\r\n", id="excel"),
        pytest.param("My terms,,\n\nTerm ,Lang,Exclude?\nÜbelkeit,de,0\nkalt,n/a,1\n", id="title"),
        pytest.param("note\texclude\tterm\tlanguage\nsee me\t\tÜbelkeit\tde\n\tx\tkalt\n", id="tabs-and-notes"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_lexicon_is_read_as_spreadsheets_save_it(tmp_path, content, encoding):
    rows = read_lexicon(saved(tmp_path, content.encode(encoding), "own.csv"))
    assert [row[1:] for row in rows] == [("Übelkeit", "de", "", False), ("kalt", "", "", True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,language\nfever,en", "no column headed `term`"),
        ("term,language\n", "has no terms"),
        ("", "has no terms"),
        ("term,language\nfever,en\nFieber,German", 'line 3.*"German" is not a language code'),
        ("term,exclude\nfever,hay fever", 'line 2.*exclude is "hay fever"'),
        ("term,language\n,en", "line 2.*no term"),
        ("term\ncough\nfever, high", "line 3.*more cells than columns"),
        ("term,exlude\ncold,yes", "Head it `exclude`"),
        ("term,term\na,b", "two columns"),
        ("term,exclude\ncold,yes", "the lexicon excludes them all"),
    ],
)
def test_a_doubtful_lexicon_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        load_topic([], lexicon=saved(tmp_path, content, "own.csv"))


def test_a_bare_list_of_terms_is_a_topic(tmp_path):
    assert terms_of(load_topic([], ["rash"], saved(tmp_path, "fever\ncough\n", "own.txt"))) == [
        "cough",
        "fever",
        "rash",
    ]


@pytest.mark.parametrize("reference", [EX + "2", "EX:2", "ibuprofen"])
def test_a_term_joins_the_class_that_it_names(tmp_path, reference):
    topic = topic_of(tmp_path, HEALTH, ["advil"], f"term,iri\nAdvil,{reference}\nman flu,\nhot,EX:1")
    assert found(topic, "Advil for a hot man flu") == ["ibuprofen", "man flu"]


def test_an_unknown_class_is_a_warning(tmp_path):
    topic = topic_of(tmp_path, HEALTH, lexicon="term,iri\nAdvil,EX:99")
    assert ["Line 2" in warning and "EX:99" in warning for warning in topic.warnings] == [True]
    assert found(topic, "Advil") == ["Advil"]


def test_translations_count_in_their_language_and_end_the_warning(tmp_path):
    topic = topic_of(tmp_path, HEALTH, ["fever"], "term,language,iri\nFieber,de,EX:1")
    assert (found(topic, "hohes Fieber", "de"), found(topic, "hohes Fieber", "en")) == (["fever"], [])
    assert topic.language_warning("de") is None


@pytest.mark.parametrize(
    ("row", "text", "labels"),
    [
        pytest.param("Temperature,,", "temperatures and fever", ["fever"], id="a-synonym"),
        pytest.param("temperatures,,", "temperature", [], id="its-plural"),
        pytest.param("Saturday Night Fever,,", "saturday night fever gave me a fever", ["fever"], id="a-longer-phrase"),
        pytest.param("tiring,,", "tiring tires", ["tire"], id="one-form"),
        pytest.param("temperature,fr,", "temperature", ["fever"], id="another-language"),
        pytest.param("temperature,,EX:2", "temperature", ["fever"], id="another-class"),
        pytest.param("temperature,en,EX:1", "temperature", [], id="this-class"),
    ],
)
def test_what_an_exclusion_removes(tmp_path, row, text, labels):
    assert found(topic_of(tmp_path, HEALTH, lexicon=f"term,language,iri,exclude\n{row},yes"), text) == labels


def test_an_excluded_term_is_not_listed(tmp_path):
    assert terms_of(topic_of(tmp_path, HEALTH, ["temperature"], "term,exclude\ntemperature,x")) == ["fever"]
