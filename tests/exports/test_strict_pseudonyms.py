import json
import re

import pytest
from scrapy.settings import Settings

from ontoforum.addon import apply_crawl_defaults
from ontoforum.errors import UserError
from ontoforum.exports.formats import FORMATS
from ontoforum.exports.identifiers import without_contacts
from ontoforum.exports.pseudonyms import StrictPseudonyms
from ontoforum.store.database import Store
from tests.exports.exporting import export
from tests.store.searchable import fill

MEMBERS = {
    "Ann",
    "Ann Lee",
    "quorble_k",
    "张三",
    "Summer",
    "user",
    "email",
    "X",
    "the",
    "Edwin Marsh",
    "~Vex~",
    "The One",
}
POST = {"forum_id": "f", "forum": "http://f.test/", "language": "en", "author": "Edwin Marsh", "position": 1}
POST |= dict.fromkeys(("title", "board", "date_text", "poll")) | {"text": "", "html": ""}
POST |= {name: [] for name in ("quotes", "links", "files", "mentions", "concepts")}
STRICT = StrictPseudonyms(b"k" * 16, lambda _, names: MEMBERS.intersection(names), lambda _: MEMBERS)


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Ann Lee and Ann's cat, not Annabel", "{Ann Lee} and {Ann}'s cat, not Annabel"),
        ("QUORBLE K, quorble.k and vex", "{quorble_k}, {quorble_k} and {~Vex~}"),
        ("Ann, Lee", "{Ann}, Lee"),
        ("谢谢张三你好", "谢谢{张三}你好"),
        ("Summer says that it is summer", "{Summer} says that it is summer"),
        ("The One is the one", "{The One} is the one"),
        ("X marks the spot", "X marks the spot"),
        ("Regards, Edwin", "Regards, {Edwin Marsh}"),
        ("@Ann: a@b.org, says user", "@{Ann}: [email], says {user}"),
        ("see http://f.test/t/7#p2 and http://else.test/7.", "see [permalink] and http://else.test/7."),
    ],
)
def test_names_in_running_text(text, hidden):
    expected = re.sub(r"\{(.*?)\}", lambda name: STRICT.of("f", name[1]), hidden)
    assert STRICT.applied_to(POST | {"text": text})["text"] == expected


def test_a_concept_does_not_spell_out_a_name():
    concepts = [{"label": "summer", "words": words} for words in (["Summer"], ["Summer", "summers"])]
    assert STRICT.applied_to(POST | {"concepts": concepts})["concepts"] == [{"label": "summer", "words": ["summers"]}]


def test_a_crawl_says_where_strict_belongs():
    with pytest.raises(UserError, match="export --pseudonymize strict"):
        apply_crawl_defaults(Settings({"ONTOFORUM_PSEUDONYMIZE": "strict"}))


@pytest.mark.parametrize(
    "contact",
    [
        *("a.b+c@mail.example.org", "ab [at] example [dot] org", "me at example dot org", "qbk at example.org"),
        *("+44 (0)20 7946 0000", "+12025550123", "0049 30 901820", "(202) 555-0123", "202.555.0123"),
        *("07700 900123", "030 / 9018 2000", "06 39 98 12 34", "8 (900) 555-01-23", "13800138000"),
    ],
)
def test_contacts_are_replaced(contact):
    assert re.fullmatch(r"Reach me: \[(email|phone)\]\.", without_contacts(f"Reach me: {contact}.", "en"))


@pytest.mark.parametrize(
    "text",
    [
        *("look at example.org", "192.168.100.200", "2024-03-31 10:15", "01.02.2020 10 h", "0.123456789", "v1.2.3"),
        *("100 200 3000", "+15 20 volts", "00 12 34 56 78", "http://e.test/?id=0123456789", "5 @ 3.50"),
    ],
)
def test_other_numbers_stay(text):
    assert without_contacts(text, "en") == text


def test_a_number_of_any_shape_is_a_phone_after_a_word_that_says_so():
    assert without_contacts("Tel. 555 0123, or call me at 5550123", "en") == "Tel. [phone], or call me at [phone]"


@pytest.mark.parametrize("name", [name for name, it in FORMATS.items() if not (it.is_raw or it.is_binary)])
def test_no_format_keeps_a_name_a_contact_or_a_permalink(tmp_path, name):
    link = "https://health.example/forum/post/1"
    text = f"Quorble told me: zx@mail.test, +1 202 555 0123, {link}"
    html = f'<p>Quorble told me: <a href="mailto:zx@mail.test">zx@mail.test</a> <a href="{link}">here</a></p>'
    second = {"author": "Bob", "text": text, "html": html, "links": [{"url": link, "text": "here"}]}
    with Store(tmp_path / "data", create=True) as store:
        fill(store, [{"author": "Quorble"}, second | {"title": "For quorble", "board": "Ask Quorble"}])
    out = tmp_path / "out"
    out.mkdir()
    done = export(tmp_path / "data", name, "--pseudonymize", "strict", "-o", out / name, "--manifest", out / "m.json")
    everything = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert not re.findall(rb"(?i)quorble|zx@|555 0123|forum/post", everything)
    if not FORMATS[name].is_table:
        replaced = {"names": 2, "emails": 1, "phones": 1, "profile_links": 0, "permalinks": 3}
        assert json.loads((out / "m.json").read_text())["replaced"] == replaced
        assert "Replaced: 2 names, 1 emails, 1 phones" in done.stderr
