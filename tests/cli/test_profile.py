import json

import pytest
from click.testing import CliRunner

from ontoforum.cli.profile import profile
from ontoforum.errors import UserError
from tests.crawling.forums import live, plain_forum, truth
from tests.offline import crawl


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
