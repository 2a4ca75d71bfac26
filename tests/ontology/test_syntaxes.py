import gzip
import socket

import pytest

from ontoforum.errors import UserError
from ontoforum.ontology.readers import files, rdf
from ontoforum.topics.topic import load_topic
from tests.ontology import samples as samples
from tests.ontology.samples import EX, PREFIXES, RDF_XML, XMLNS, saved, terms_of

SYNTAXES = {
    "rdf-xml": RDF_XML,
    "owl-xml": samples.OWL_XML,
    "functional": samples.FUNCTIONAL,
    "turtle": samples.TURTLE,
    "n-triples": samples.converted("application/n-triples"),
    "n-quads": samples.converted("application/n-triples").replace(" .\n", " <http://example.org/graph> .\n"),
    "json-ld": samples.JSON_LD,
    "obo": samples.OBO,
}
SAVINGS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "notepad": lambda text: ("\n" + text).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.replace("UTF-8", "windows-1252").encode("cp1252"),
}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def refuse(*arguments, **options):
        pytest.fail("reading an ontology touched the network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


def assert_is_the_sample(topic):
    assert {concept.iri: concept.terms for concept in topic.concepts} == {
        EX + "1": ("disease",),
        EX + "2": ("Ménière's disease", "otogenic vertigo"),
        EX + "3": ("tinnitus",),
    }
    assert topic.ontology.parents(EX + "2") == [EX + "1"]
    assert topic.ontology.relations(EX + "2") == [("has symptom", EX + "3")]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_o1_every_syntax_is_told_by_its_content(tmp_path, syntax, saving):
    assert_is_the_sample(load_topic([saved(tmp_path, SAVINGS[saving](SYNTAXES[syntax]), "always.owl")]))


def test_sound_rdf_xml_is_read_without_rdflib(tmp_path, monkeypatch):
    monkeypatch.delattr(rdf, "_read_with_rdflib")
    assert_is_the_sample(load_topic([saved(tmp_path, RDF_XML)]))


@pytest.mark.parametrize(
    ("sound", "sloppy"),
    [("rdf:about=", "about="), ("</owl:Class>", "--></owl:Class>")],
    ids=["no-prefix", "stray-text"],
)
def test_sloppy_rdf_xml_is_read_alike(tmp_path, sound, sloppy):
    assert sound in RDF_XML
    assert_is_the_sample(load_topic([saved(tmp_path, RDF_XML.replace(sound, sloppy))]))


def test_xml_keeps_its_declared_encoding(tmp_path):
    text = RDF_XML.replace("UTF-8", "ISO-8859-2").replace("Ménière's disease", "gorączka")
    assert "gorączka" in terms_of(load_topic([saved(tmp_path, text.encode("iso-8859-2"))]))


def test_xml_that_is_not_in_its_declared_encoding_is_explained(tmp_path):
    line = RDF_XML.partition("Ménière")[0].count("\n") + 1
    with pytest.raises(UserError, match=f"claims to be in utf-8, but line {line} is not"):
        load_topic([saved(tmp_path, RDF_XML.encode("cp1252"))])


def test_o1_owl_xml_with_declarations_only_gives_named_classes(tmp_path):
    text = """<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/o">
        <Declaration><Class IRI="#HeartAttack"/></Declaration></Ontology>"""
    [concept] = load_topic([saved(tmp_path, text)]).concepts
    assert (concept.iri, concept.label) == ("http://example.org/o#HeartAttack", "Heart Attack")


def test_o2_a_bad_attribute_is_one_line_with_its_line_number(tmp_path):
    text = f"""<rdf:RDF {XMLNS}>
        <owl:Class rdf:about="http://example.org/Fever"><owl:unionOf rdf:parseType="Collection">
        <rdf:Description rdf:about="x" rdf:nodeID="x"/>
        </owl:unionOf></owl:Class></rdf:RDF>"""
    with pytest.raises(UserError, match="not valid RDF/XML at line 3") as error:
        load_topic([saved(tmp_path, text)])
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("syntax", "good", "bad"),
    [
        ("rdf-xml", "tinnitus</rdfs:label>", "tinnitus</rdfs:lable>"),
        ("rdf-xml", '"&ex;3"><rdfs', '"&unknown;3"><rdfs'),
        ("owl-xml", "<Literal>dropsy", "<Literal>dropsy & co"),
        ("functional", '"dropsy"', "<dropsy"),
        ("turtle", "ex:3 a owl:Class", "ex:3 a unknown:Class"),
        ("n-triples", '"tinnitus"', "tinnitus"),
        ("json-ld", '"tinnitus"', "tinnitus"),
        ("obo", 'synonym: "otogenic vertigo"', "synonym: otogenic vertigo"),
        ("obo", "name: tinnitus", "tinnitus"),
    ],
)
def test_a_syntax_error_names_its_line(tmp_path, syntax, good, bad):
    text = SYNTAXES[syntax]
    line = text[: text.index(good)].count("\n") + 1
    with pytest.raises(UserError, match=f"at line {line}:"):
        load_topic([saved(tmp_path, text.replace(good, bad))])


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_file_cut_anywhere_is_read_or_explained(tmp_path, syntax):
    data = SYNTAXES[syntax].encode()
    messages = []
    for length in range(0, len(data), 61):
        try:
            load_topic([saved(tmp_path, data[:length])])
        except UserError as error:
            messages.append(str(error))
    assert all("sample.owl" in message and "\n" not in message for message in messages)
    assert messages


def with_entities(declarations, body):
    return f"<!DOCTYPE r [{declarations}]><rdf:RDF {XMLNS}><owl:Class rdf:ID='Fever'>{body}</owl:Class></rdf:RDF>"


def nested_entities(core):
    levels = (f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    return f'<!ENTITY e0 "{core}">' + "".join(levels)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(with_entities(nested_entities("ha"), "<rdfs:label>&e9;</rdfs:label>"), "bomb", id="nested"),
        pytest.param(with_entities('<!ENTITY a "&b;"><!ENTITY b "&a;">', "&a;"), "bomb", id="circular"),
        pytest.param(with_entities(f'<!ENTITY a "{"x" * 4000}">', "&a;" * 9000), "bomb", id="quadratic"),
        pytest.param(gzip.compress(b" " * 40_000_000), "times its size", id="gzip-bomb"),
        pytest.param(gzip.compress(RDF_XML.encode())[:-30], "damaged gzip", id="cut-gzip"),
        pytest.param("", "is empty", id="empty"),
        pytest.param("\n<!DOCTYPE html>\n<html><body>GitHub", "is a web page", id="web-page"),
        pytest.param("version https://git-lfs.github.com/spec/v1\n", "git lfs pull", id="lfs"),
        pytest.param("Prefix: : <http://example.org/>\nClass: Fever", "Manchester", id="manchester"),
        pytest.param(b"PK\x03\x04....", "Unpack it", id="zip"),
        pytest.param("fever\ncough\n", "give it as the lexicon", id="word-list"),
        pytest.param('{"graphs": []}', "OBO Graphs", id="obo-graphs"),
        pytest.param('{"@context": "http://context.invalid/c", "@id": "x"}', "remote @context", id="remote-context"),
        pytest.param(PREFIXES, "gives no terms", id="no-classes"),
        pytest.param(PREFIXES + ":X_0000123 a owl:Class .", "codes but no labels", id="only-codes"),
    ],
)
def test_what_cannot_be_used_is_explained(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        load_topic([saved(tmp_path, content)])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.owl"
    with path.open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(UserError, match="limit of 1 GiB"):
        load_topic([str(path)])


def test_an_external_entity_is_not_read(tmp_path):
    secret = saved(tmp_path, "secret", "secret.txt")
    text = with_entities(f'<!ENTITY x SYSTEM "file://{secret}">', "<rdfs:label>fever&x;</rdfs:label>")
    assert terms_of(load_topic([saved(tmp_path, text)])) == ["fever"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("helth", "does not exist.*health, space, vehicles"),
        ("https://x.invalid/o.owl", "never fetched"),
        (".", "folder"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(UserError, match=message):
        load_topic([name])
