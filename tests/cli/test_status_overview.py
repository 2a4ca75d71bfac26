"""ontoforum status, for a lab that follows many forums."""

import pytest
from click.testing import CliRunner

from ontoforum.cli import main
from ontoforum.store import schedules
from ontoforum.store.content import forums
from ontoforum.store.database import Store
from ontoforum.store.sql import timestamp
from tests.commands import json_lines

USUAL = [("finished", 900), ("finished", 0), ("finished", 12)]
UNUSUAL = {
    7: [("finished", 40), *[("finished", 0)] * 3],
    8: [("finished", 40), ("blocked", 2)],
    9: [("closespider_pagecount", 5)],
}


def entry(number):
    return f"https://forum{number:03}.test/"


@pytest.fixture(scope="module")
def status(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with Store(folder, create=True) as store, store.writing() as connection:
        for number in range(200):
            forums.add(connection, f"id{number}", {"entry": entry(number), "name": None, "language": "en"})
            for outcome, new in UNUSUAL.get(number, USUAL):
                run_id = forums.start_run(connection, f"id{number}", entry(number), {}, None)
                forums.record_run(connection, run_id, {"posts/new": new}, outcome)
        for number, forum_id in ((10, "id10"), (200, None)):
            job = dict.fromkeys(("key", "url", "job_id"), entry(number)) | {"forum_id": forum_id}
            job |= {"source": "lab.toml", "node": "http://node.test", "turn": timestamp(), "seen_at": timestamp()}
            job |= {"attempt": 1, "is_open": False, "has_started": True, "pulse": False}
            schedules.save_job(connection, job | {"outcome": "bad_input", "problem": "There is no ontology."})

    def run(*words):
        result = CliRunner().invoke(main, ["status", "--dir", str(folder), *words], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


def test_many_forums_get_a_line_each_with_the_troubled_ones_last(status):
    _, *lines, total = status().splitlines()
    assert len(lines) == 201
    assert lines[0].split()[2:] == ["finished", "12", "0", "unverified", entry(0)]
    assert [line.split()[3:] for line in lines if line.startswith("!")] == [
        ["finished", "0", "0", "unverified", entry(7), "STOPPED", "YIELDING"],
        ["blocked", "2", "0", "unverified", entry(8)],
        ["bad_input", "12", "0", "unverified", entry(10)],
        ["bad_input", entry(200)],
    ]
    assert all(line.startswith("!") for line in lines[-4:])
    assert total.startswith("Forums: 201. With a problem: 4.")


def test_problems_can_be_listed_alone(status):
    assert len(status("--problems").splitlines()) == 6
    found = json_lines(status("--problems", "--json", "--runs", "0"))
    assert [(it["problem"], it["runs"]) for it in found] == [
        ("stopped_yielding", []),
        ("blocked", []),
        ("bad_input", []),
    ]
    assert status("--problems", "--full").count("bad_input: There is no ontology.") == 2


def test_one_forum_is_shown_in_full(status):
    shown = status(entry(7))
    assert "! STOPPED YIELDING" in shown
    assert shown.count("finished: 0 requests, 0 new posts") == 3
    assert len(status(entry(7), "--brief").splitlines()) == 3
