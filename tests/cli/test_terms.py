import json

import pytest
from click.testing import CliRunner

from ontoforum.cli.terms import terms
from ontoforum.errors import UserError
from tests.ontology.samples import EX, OBO, PREFIXES, classes, saved


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    monkeypatch.delenv("ONTOFORUM_DIR", raising=False)
    return lambda *arguments: CliRunner().invoke(terms, arguments, catch_exceptions=False)


def test_json_has_iri_label_and_terms(run, tmp_path):
    result = run(saved(tmp_path, OBO), "--keywords", "otogenic vertigo", "--json")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"iri": EX + "2", "label": "Ménière's disease", "terms": ["Ménière's disease", "otogenic vertigo"]}
    ]


def test_the_listing_shows_synonyms_and_a_summary(run, tmp_path):
    result = run(saved(tmp_path, OBO), "--keywords", "disease")
    assert result.stdout == f"disease  <{EX}1>\nMénière's disease  <{EX}2>\n    otogenic vertigo\n"
    assert result.stderr == "Classes: 2 of 3. Terms: 3.\n"


def test_lists_are_comma_separated_with_csv_quoting(run, tmp_path):
    path = saved(tmp_path, PREFIXES + classes("fever, high", "cough"))
    result = run(f"{path},space", "--keywords", '"fever, high", Pluto', "--json")
    assert [json.loads(line)["label"] for line in result.stdout.splitlines()] == ["fever, high", "Pluto"]


def test_warnings_stay_out_of_the_json(run, tmp_path):
    result = run("space", "--keywords", "Pluto", "--language", "de", "--json")
    assert json.loads(result.stdout)["label"] == "Pluto"
    assert "mostly in 'en'" in result.stderr


def test_a_lexicon_alone_shows_its_terms_and_exclusions(run, tmp_path):
    result = run("--lexicon", saved(tmp_path, "term;exclude\nfever;\ncabin fever;x", "own.csv"))
    assert result.stdout.startswith("fever  <")
    assert "Excluded: cabin fever." in result.stderr


def test_it_caches_without_making_a_data_folder(run, tmp_path):
    run("space")
    assert [path.name for path in tmp_path.iterdir()] == ["user-cache"]


def test_a_misspelt_keyword_gets_a_suggestion(run):
    with pytest.raises(UserError, match='Did you mean "fever"'):
        run("health", "--keywords", "fevver")
