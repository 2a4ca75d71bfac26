import pytest
from click.testing import CliRunner

from ontoforum.cli import main
from tests.commands import json_lines
from tests.watching.storing import post


@pytest.fixture
def command(tmp_path):
    return lambda *words: CliRunner().invoke(main, ["watch", *map(str, words), "--dir", str(tmp_path)])


def test_add_list_match_send_and_remove(store, command, hook):
    assert (
        command("add", "heads", "headache", "-hangover", "--ontology", "health", "--webhook", hook.url).exit_code == 0
    )
    post(store, "Cephalalgia \x1b[2J today", "A hangover headache", author="Annabel")
    shown = command("matches", "heads").stdout
    assert "**Cephalalgia**" in shown
    assert "1 of 1" in shown
    assert "\x1b" not in shown
    assert "Annabel" not in command("matches", "--json", "--pseudonymize").stdout
    hook.answer = lambda _: (500, {})
    assert command("send").exit_code == 1
    listed = command("list").stdout
    assert "waiting: 1 (HTTP 500)" in listed
    assert "secret-path" not in listed
    assert "No watch is called 'tails'" in command("remove", "heads", "tails").stderr
    assert command("remove", "heads").exit_code == 0
    assert command("list").stdout == command("matches").stdout == ""


def test_a_spreadsheets_list_is_imported_once(command, tmp_path):
    file = tmp_path / "list.csv"
    rows = (
        'Our watches\n\nQuery;Name;Note;Webhook\n"""high fever"" OR café";fevers;x\ncough;coughs;;https://a.example/\n'
    )
    file.write_text(rows, encoding="utf-16")
    assert "added: 2" in command("import", file, "--webhook", "https://b.example/").stdout
    assert "Already there: 2" in command("import", file, "--webhook", "https://b.example/").stdout
    assert [(row["name"], row["query"], row["webhook"]) for row in json_lines(command("list", "--json").stdout)] == [
        ("coughs", "cough", "https://a.example/"),
        ("fevers", '"high fever" OR café', "https://b.example/"),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,fever\n", "needs a header"),
        ("name,query\n", "holds no watch"),
        ("name,query\na,fever\nb,(cough\n", "line 3: The query has a ("),
        ("name,query\na,fever\na,cough\n", "line 3: An earlier line"),
        ("name,query\na,fever\n,cough\n", "line 3: '' cannot name"),
        ("name,query\na,fever\nb,cough,rash\n", "line 3: There are more cells"),
        ("name,query,webhook\na,fever\nb,cough,ftp://a.example/\n", "line 3: The webhook"),
    ],
)
def test_one_mistake_refuses_the_whole_list(command, tmp_path, rows, cause):
    (tmp_path / "list.csv").write_text(rows)
    assert cause in command("import", tmp_path / "list.csv").stderr
    assert command("list").stdout == ""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("w", "fever", "--webhook", "example.org/hook"), "no web address"),
        (("w", "fever", "--webhook", "http://example.org:port/"), "no web address"),
        (("w", "fever", "--webhok", "https://example.org/"), "--webhook"),
        (("w\n", "fever"), "cannot name"),
        (("w", "fever\udc80"), "not valid text"),
    ],
)
def test_a_bad_watch_is_refused(command, words, cause):
    done = command("add", *words)
    assert done.exit_code != 0
    assert cause in done.stderr
