import gzip
import hashlib

import pytest

from ontoforum.errors import UserError
from ontoforum.ontology.readers import loader
from ontoforum.topics.topic import load_topic
from tests.ontology.samples import PREFIXES, saved, terms_of

PARTS = "http://x.invalid/parts.owl"
WHEEL = PREFIXES + ":Wheel a owl:Class ."
CATALOG = f"""<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
    <group><uri name="{PARTS}" uri="lib/my%20copy.ttl"/></group></catalog>"""


def importing(folder, iri=PARTS, body=":Car a owl:Class ."):
    return saved(
        folder, f"{PREFIXES} <http://x.invalid/main> a owl:Ontology ; owl:imports <{iri}> . {body}", "main.owl"
    )


@pytest.mark.parametrize(
    ("iri", "files"),
    [
        pytest.param(PARTS, {"parts.owl": WHEEL}, id="same-name"),
        pytest.param("http://x.invalid/parts/", {"parts.ttl": WHEEL}, id="no-extension"),
        pytest.param(PARTS, {"imports/parts.owl.gz": gzip.compress(WHEEL.encode())}, id="imports-folder"),
        pytest.param(PARTS, {"lib/my copy.ttl": WHEEL, "catalog-v001.xml": CATALOG}, id="catalog"),
        pytest.param(PARTS, {"other.ttl": f"{WHEEL} <{PARTS}> a owl:Ontology ."}, id="own-iri"),
        pytest.param("lib/wheel.ttl", {"lib/wheel.ttl": WHEEL}, id="relative"),
        pytest.param("file://{folder}/lib/wheel.ttl", {"lib/wheel.ttl": WHEEL}, id="file-iri"),
        pytest.param(PARTS, {"parts.owl": f"{WHEEL} <{PARTS}> owl:imports <http://x.invalid/main> ."}, id="cycle"),
    ],
)
def test_o3_imports_resolve_to_local_files(tmp_path, iri, files):
    for name, content in files.items():
        saved(tmp_path, content, name)
    topic = load_topic([importing(tmp_path, iri.format(folder=tmp_path), body="")])
    assert (terms_of(topic), topic.warnings, len(topic.sources)) == (["Wheel"], [], 2)


def test_an_import_that_is_named_too_needs_no_file_beside(tmp_path):
    other = saved(tmp_path, f"{WHEEL} <{PARTS}> a owl:Ontology .", "elsewhere/x.ttl")
    assert load_topic([importing(tmp_path), other]).warnings == []


def test_o3_a_file_of_nothing_but_a_dead_import_is_an_error(tmp_path):
    with pytest.raises(UserError, match=f"gives no terms.*imports {PARTS}"):
        load_topic([importing(tmp_path, body="")])


@pytest.mark.parametrize(("files", "warning"), [({}, PARTS), ({"parts.owl": "<html>Not found"}, "is a web page")])
def test_o4_a_dead_import_is_a_warning_also_from_the_cache(tmp_path, files, warning):
    for name, content in files.items():
        saved(tmp_path, content, name)
    for _ in range(2):
        topic = load_topic([importing(tmp_path)], cache_folder=tmp_path / "cache")
        assert terms_of(topic) == ["Car"]
        assert [warning in text for text in topic.warnings] == [True]


def test_a_second_ontology_without_classes_is_a_warning(tmp_path):
    topic = load_topic([saved(tmp_path, WHEEL), saved(tmp_path, PREFIXES, "bare.ttl")])
    assert ["bare.ttl has no classes" in warning for warning in topic.warnings] == [True]


def test_sources_carry_their_hashes(tmp_path):
    topic = load_topic([saved(tmp_path, WHEEL)], lexicon=saved(tmp_path, "rim", "own.csv"))
    assert [source.sha256 for source in topic.sources] == [
        hashlib.sha256(text.encode()).hexdigest() for text in (WHEEL, "rim")
    ]


def test_o10_an_ontology_is_compiled_once_and_a_subtree_can_be_chosen(tmp_path, monkeypatch):
    tree = " ".join(f':C{n} rdfs:subClassOf :C{n // 10} ; rdfs:label "kind {n}" .' for n in range(1000))
    path = saved(tmp_path, PREFIXES + tree)
    first = load_topic([path], ["kind 7"], cache_folder=tmp_path / "cache")
    expected = first.matcher("en").match("kinds 77 and kind 8")
    monkeypatch.delattr(loader, "statements_of")
    monkeypatch.delattr("ontoforum.topics.topic.build_term_table")
    again = load_topic([path], ["kind 7"], cache_folder=tmp_path / "cache")
    assert (len(again.concepts), again.fingerprint) == (111, first.fingerprint)
    assert again.matcher("en").match("kinds 77 and kind 8") == expected
    assert expected.total == 1


def test_the_cache_follows_an_import_that_appears_changes_and_goes(tmp_path):
    def terms():
        return terms_of(load_topic([importing(tmp_path)], cache_folder=tmp_path / "cache"))

    assert terms() == ["Car"]
    saved(tmp_path, WHEEL, "parts.owl")
    assert terms() == ["Car", "Wheel"]
    saved(tmp_path, WHEEL.replace("Wheel", "Brake"), "parts.owl")
    assert terms() == ["Brake", "Car"]
    (tmp_path / "parts.owl").unlink()
    assert terms() == ["Car"]


def test_a_damaged_or_unwritable_cache_does_no_harm(tmp_path):
    path = saved(tmp_path, WHEEL)
    load_topic([path], cache_folder=tmp_path / "cache")
    [entry] = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"Wheel", b"Whale"))
    assert terms_of(load_topic([path], cache_folder=tmp_path / "cache")) == ["Wheel"]
    assert terms_of(load_topic([path], cache_folder=entry / "below-a-file")) == ["Wheel"]
