import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontoforum.access.cookies import parse_cookies
from ontoforum.access.membership import read_membership
from ontoforum.errors import UserError

LINE = ".forum.test\tTRUE\t/\tTRUE\t4102444800\tsid\ts3cret"
ENTRY = {"domain": ".forum.test", "path": "/", "secure": True, "name": "sid", "value": "s3cret"}
SEED = "https://www.forum.test/t/1"


@pytest.mark.parametrize(
    "text",
    [
        f"# Netscape HTTP Cookie File\n\n{LINE}\n",
        f"#HttpOnly_{LINE}",
        LINE.replace("\t", "  "),
        LINE.replace("\t", " \t "),
        json.dumps([ENTRY | {"expirationDate": 4102444800.5, "hostOnly": False}, {"name": "", "value": "x"}]),
        json.dumps({"cookies": [ENTRY | {"expires": 4102444800000}], "origins": []}),
        json.dumps(ENTRY | {"expiry": "4102444800"}),
    ],
)
def test_every_form_reads_the_same(text):
    found = [(it.domain, it.path, it.secure, it.expires, it.name, it.value) for it in parse_cookies(text, "file")]
    assert found == [(".forum.test", "/", True, 4102444800, "sid", "s3cret")]


values = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)
keys = st.sampled_from([*ENTRY, "expires", "hostOnly", "cookies"])
damaged_json = st.dictionaries(keys, values).map(lambda changes: json.dumps([ENTRY | changes]))
damaged_line = st.tuples(st.integers(0, len(LINE)), st.text()).map(lambda at: LINE[: at[0]] + at[1] + LINE[at[0] :])


@given(st.text() | damaged_json | damaged_line | st.just("[" * 100_000))
def test_any_text_gives_safe_cookies_or_a_user_error(text):
    with suppress(UserError):
        for cookie in parse_cookies(text, "file"):
            assert not set(f"{cookie.name}={cookie.value}".encode()) & set(b"\r\n\0;")
            assert cookie.is_expired() in (True, False)


def test_other_sites_cookies_are_not_even_loaded(tmp_path):
    path = tmp_path / "cookies.txt"
    path.write_text(f"{LINE}\n{LINE.replace('forum', 'bank')}", encoding="utf-16")
    membership = read_membership({"ONTOFORUM_COOKIES": path}, [SEED, "https://other.test/"])
    assert [cookie.domain for cookie in membership.cookies] == [".forum.test"]
    assert membership.sites == ["https://www.forum.test"]
    assert "s3cret" not in repr(membership)


@pytest.mark.parametrize(
    ("settings", "file", "words"),
    [
        ({"ONTOFORUM_COOKIES": "file"}, LINE.replace("4102444800", "5"), "only expired"),
        ({"ONTOFORUM_COOKIES": "file"}, LINE.replace("forum", "bank"), "no cookies for forum.test"),
        ({"ONTOFORUM_COOKIES": "file"}, '[{"value": "s3cret"', "not valid JSON"),
        ({"ONTOFORUM_COOKIES": "file"}, "sid=s3cret", "holds no cookie"),
        ({"ONTOFORUM_COOKIES": "sid=s3cret"}, "", "names a file"),
        ({"ONTOFORUM_COOKIES": "missing"}, "", "does not exist"),
        ({"ONTOFORUM_PASSWORD": "s3cret"}, "", "in the environment"),
        ({"ONTOFORUM_LOGIN_URL": "https://forum.test/login"}, "", "needs a user name"),
        ({"ONTOFORUM_LOGIN_URL": "https://me:s3cret@forum.test/login"}, "", "holds a name or password"),
        ({"ONTOFORUM_LOGIN_URL": "https://other.test/login"}, "", "not the forum's site"),
        ({"ONTOFORUM_LOGIN_URL": "forum.test/login", "ONTOFORUM_CREDENTIALS": "file"}, "me:s3cret", "two lines"),
        ({"ONTOFORUM_CREDENTIALS": "file"}, "me\ns3cret", "Set ONTOFORUM_LOGIN_URL"),
    ],
)
def test_bad_input_is_explained_without_the_secret(tmp_path, monkeypatch, settings, file, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ONTOFORUM_PASSWORD", raising=False)
    (tmp_path / "file").write_text(file)
    with pytest.raises(UserError, match=words) as caught:
        read_membership(settings, [SEED])
    assert "s3cret" not in str(caught.value)
