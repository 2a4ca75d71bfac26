"""The bundled ontologies, and published ones in the shapes that people really have."""

import os
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import pytest
from rdflib import OWL, RDF, RDFS, Graph, URIRef

from ontoforum.ontology.readers.files import bundled_ontologies
from ontoforum.topics.topic import load_topic
from tests.corpora import corpus
from tests.ontology.samples import found

pytestmark = pytest.mark.slow


@cache
def published(name):
    return load_topic([str(corpus(f"ontologies/{name}"))])


def iri_in(topic, ending):
    [iri] = [iri for iri in topic.ontology if iri.endswith(ending)]
    return iri


@pytest.mark.parametrize(
    ("name", "ending", "label", "language", "term"),
    [
        ("symp.owl", "/SYMP_0000613", "fever", "en", "pyrexia"),
        ("do-infectious.owl", "/DOID_8659", "chickenpox", "en", "varicella"),
        ("yado-disease.owl", "#Dengue_hemorrágica", "Dengue hemorrágica", "pt", "Dengue hemorrágica"),
        ("yado-disease.owl", "#Perda_de_apetite", "Perda de apetite", "pt", "Perda de apetite"),
        ("auto-vehicle-core.rdf", "/Car", "car", "pl", "samochód"),
        ("auto-vehicle-core.rdf", "/Car", "car", "en", "automobile"),
        ("car-ontology.owl", "#bodyType", "body Type", "en", "body Type"),
        ("car-ontology.owl", "#7_seats", "7 seats", "en", "7 seats"),
        ("uat.rdf", "/uat/498", "Exoplanets", "en", "Extrasolar planets"),
        ("sweet-astro-body.ttl", "/Comet", "comet", "en", "comet"),
        ("dbpedia.ttl", "/Automobile", "automobile", "ja", "自動車"),
        ("dbpedia.ttl", "/Automobile", "automobile", "ru", "автомобиль"),
    ],
)
def test_labels_and_synonyms(name, ending, label, language, term):
    topic = published(name)
    concept = topic.ontology[iri_in(topic, ending)]
    assert concept.label == label
    assert term in concept.terms
    assert label in found(topic, term, language)


@pytest.mark.parametrize(
    ("name", "child", "parent"),
    [
        ("yado-disease.owl", "#Dengue_hemorrágica", "#Dengue"),
        ("car-ontology.owl", "#hatchback", "#bodyType"),
        ("uat.rdf", "/uat/498", "/uat/486"),
        ("sweet-astro-body.ttl", "/Comet", "/AstronomicalBody"),
    ],
)
def test_hierarchies(name, child, parent):
    topic = published(name)
    assert iri_in(topic, parent) in topic.ontology.parents(iri_in(topic, child))
    assert iri_in(topic, child) in topic.ontology.children(iri_in(topic, parent))


@pytest.mark.parametrize(
    ("name", "size", "unresolved_imports"),
    [
        ("symp.owl", 1020 - 125, 0),
        ("do-infectious.owl", 536, 0),
        ("uat.rdf", 2372 - 97, 0),
        ("sweet-astro-body.ttl", 11, 5),
        ("auto-vehicle-core.rdf", 142 + 56, 2),  # Classes and individuals.
        ("car-ontology.owl", 23 + 6, 0),
    ],
)
def test_sizes_and_imports(name, size, unresolved_imports):
    topic = published(name)
    assert (len(topic.ontology), "".join(topic.warnings).count("://")) == (size, unresolved_imports)


def test_a_deprecated_class_is_left_out():
    assert "http://purl.obolibrary.org/obo/SYMP_0000003" not in published("symp.owl").ontology


@pytest.mark.parametrize(("name", "home", "abroad"), [("symp.owl", "en", "fr"), ("yado-disease.owl", "pt-BR", "en")])
def test_the_language_of_untagged_terms_is_recognised(name, home, abroad):
    assert published(name).language_warning(home) is None
    assert f"mostly in '{home[:2]}'" in published(name).language_warning(abroad)


@pytest.mark.parametrize(
    ("name", "keyword", "text", "labels"),
    [
        ("health", "infection", "Is it the flu or just a migraine?", ["influenza"]),
        (
            "vehicles",
            "brakes",
            "New brake pads and tyres, but the ABS light is on",
            ["brake pad", "anti-lock braking system"],
        ),
        ("space", "planet", "Mars and Jupiter beside the Moon", ["Mars", "Jupiter"]),
    ],
)
def test_bundled_ontologies_load_by_name(name, keyword, text, labels):
    topic = load_topic([name], [keyword])
    assert (found(topic, text), topic.warnings) == (labels, [])
    assert len(topic.ontology) > 250


@pytest.mark.parametrize("name", sorted(bundled_ontologies()))
def test_bundled_ontologies_refer_only_to_their_own_classes(name):
    graph = Graph().parse(data=bundled_ontologies()[name].read_bytes(), format="xml")
    targets = {*graph.objects(None, RDFS.subClassOf), *graph.objects(None, OWL.someValuesFrom)}
    assert {target for target in targets if isinstance(target, URIRef)} <= set(graph.subjects(RDF.type, OWL.Class))


def test_bundled_ontologies_load_from_a_zipped_egg(tmp_path):
    root, egg = Path(__file__).parents[2], tmp_path / "project.egg"
    with zipfile.ZipFile(egg, "w") as archive:
        for path in root.glob("ontoforum/**/*.py"):
            archive.write(path, path.relative_to(root))
        for path in root.glob("ontologies/*.*"):
            archive.write(path, f"ontoforum/bundled/{path.name}")
    code = "from ontoforum.ontology.readers.files import *; print(f := bundled_ontologies()['space'], f.read_bytes())"
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(egg)}, text=True
    )
    assert output.startswith(str(egg))
    assert "exoplanet" in output
