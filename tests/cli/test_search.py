import json

import click
import pytest
from click.testing import CliRunner

from ontoforum.cli.search import search
from ontoforum.cli.support.common import CONTROL_CHARACTERS
from ontoforum.store.content.post_records import FIELDS
from ontoforum.store.database import Store
from tests.store.searchable import fill

STEERING = "\x1b]0;x\x07\x9b2J\u202e\r\n"
POSTS = [
    {"title": "Night", "author": "Ann", "board": "Flu", "date": "2024-03-01T10:00", "text": "Fever, cough, fever."},
    {"text": "hay fever 发烧"},
    dict.fromkeys(("title", "author", "board", "url", "text"), f"odd {STEERING} one"),
]


@pytest.fixture
def run(tmp_path, either_database):
    with Store(tmp_path, create=True) as store:
        fill(store, POSTS)
    return lambda *words, charset="utf-8": CliRunner(charset=charset).invoke(
        search, ["--dir", str(tmp_path), *words], color=True, catch_exceptions=False
    )


def test_a_hit_as_people_see_it(run):
    assert click.unstyle(run("fever", "cough", "-hay").stdout).splitlines() == [
        "1. Night",
        "   Ann, 2024-03-01, Flu, post 1",
        "   **Fever**, **cough**, **fever**.",
        "   score 0.59 (fever: 2, cough: 1)",
        "   https://health.example/forum/post/1",
        "",
        "1 hit.",
    ]


def test_json_has_the_fields_of_a_post_and_three_more(run):
    (hit,) = map(json.loads, run("fever", "--json", "--author", "Ann").stdout.splitlines())
    assert list(hit) == [*FIELDS, "score", "snippet", "counts"]
    assert (hit["snippet"], hit["counts"]) == ("Fever, cough, fever.", {"fever": 2})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fever", "--limit", "1"], "1 to 1 of 2 hits. For more, add --offset 1."),
        (["fever", "--offset", "1"], "2 to 2 of 2 hits.\n"),
        (["fever", "--offset", "9" * 30], "only 2 hits"),
        (["rash"], "No posts match"),
        (["fever", "--since", "2030"], "fewer words or filters"),
        (["fever", "--autor=Ann"], "--author"),
        (["-h"], "Usage"),
    ],
)
def test_messages(run, words, message):
    assert message in run(*words).output


def test_no_hits_leave_json_output_empty(run):
    result = run("rash", "--json")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "No posts match" in result.stderr


@pytest.mark.parametrize(("options", "lines"), [([], 7), (["--json"], 1)])
def test_a_post_cannot_steer_the_terminal(run, options, lines):
    output = click.unstyle(run("odd", *options).stdout_bytes.decode())
    assert not CONTROL_CHARACTERS.search(output)
    assert len(output.splitlines()) == lines


def test_a_terminal_without_the_script(run):
    assert "**hay** fever ??" in run("hay", charset="latin-1").stdout


def test_a_search_by_concept_says_which_concepts_brought_a_hit(run):
    shown = click.unstyle(run("pyrexia", "cough", "--ontology", "health").stdout)
    assert "**Fever**, **cough**, **fever**." in shown
    assert "concepts: cough, fever\n" in shown
    hit = json.loads(run("pyrexia", "cough", "--ontology", "health", "--json").stdout)
    assert [(reason["keyword"], reason["label"], reason["distance"]) for reason in hit["reasons"]] == [
        ("cough", "cough", 0),
        ("pyrexia", "fever", 0),
    ]
    assert "plain search" in run("odd", "--ontology", "space").stderr
