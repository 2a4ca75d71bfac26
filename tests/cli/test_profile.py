import json

import pytest
from click.testing import CliRunner

from ontoforum.cli.profile import profile
from ontoforum.errors import UserError
from tests.crawling.forums import live, plain_forum, truth
from tests.offline import crawl
from tests.synthetic import generate_plain


@pytest.fixture
def command(tmp_path):
    crawl(plain_forum(), tmp_path)
    return lambda *words: CliRunner().invoke(profile, [*map(str, words), "--dir", tmp_path], catch_exceptions=False)


def test_an_edited_profile_is_used_as_it_stands_until_it_is_learned_again(command, tmp_path):
    forum, file = plain_forum(), tmp_path / "profile.json"
    assert forum.entry in command().stdout
    command("-o", file)
    learned = json.loads(file.read_text())
    file.write_text(json.dumps(learned | {"patterns": learned["patterns"] | {"thread": ["/nothing"]}}))
    assert "used as it stands" in command("--load", file).stdout
    forum.add_thread(forum.boards[0], text="Unmatched")
    assert not crawl(forum, tmp_path).items
    assert json.loads(command("--relearn", "--json").stdout)["template"] is None
    assert [post["text"] for post in crawl(forum, tmp_path).items] == ["Unmatched"]
    assert live(tmp_path) == truth(forum.threads)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{", "", "line 2"),
        ('"date_order"', '"date_ordre"', "date_ordre"),
        ('"regex": "', '"regex": "(', "not valid"),
        ("forum.test", "other.test", "not of"),
    ],
)
def test_a_bad_edit_is_explained_and_changes_nothing(command, tmp_path, old, new, words):
    file, before = tmp_path / "profile.json", command("--json").stdout
    command("-o", file)
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(UserError, match=words):
        command("--load", file)
    assert command("--json").stdout == before


def test_a_pager_that_is_written_by_hand_is_followed_on_the_next_crawl(tmp_path):
    def run(*words):
        return CliRunner().invoke(profile, [*map(str, words), "--dir", tmp_path], catch_exceptions=False)

    forum, file = generate_plain(icon_pager="svg", urls="query"), tmp_path / "profile.json"
    assert crawl(forum, tmp_path, probes=0).report.outcome == "incomplete"
    edited = json.loads(run("--json").stdout)
    edited["patterns"] |= {
        "index_flip": [r"/viewforum\.php\?.*page=.*"],
        "thread_flip": [r"/viewtopic\.php\?.*page=.*"],
    }
    file.write_text(json.dumps(edited))
    assert r"thread pagination  /viewtopic\.php\?.*page=.*" in run("--load", file).stdout.splitlines()
    crawl(forum, tmp_path, probes=0)
    assert live(tmp_path) == truth(forum.threads)
