"""Every way out of the store, in every mode."""

import csv
import io
import json
import re
import zipfile
from quopri import decodestring

import pytest
from pyarrow.parquet import read_table

from ontoforum.exports.formats import FORMATS
from ontoforum.pseudonyms.lists import HIDE_FILE
from tests.commands import json_lines, scrapy_crawl
from tests.exports.archival.stores import PNG, SITE, filled, listed
from tests.exports.exporting import command, export
from tests.offline import crawl, stored_posts
from tests.synthetic import generate, serve
from tests.web.conftest import visit  # noqa: F401

OWN_NAMES = ("wilhelmina", "quenneville", "barnaby")
OTHER_DETAILS = ("quorble", "zx@", "555 0123", "qvarn", "203.0.113", "ottilie", "forum/post", "post/2")
OUTSIDE = "https://plants.example/roses"
PICTURES = [
    listed("https://img.example/WilhelminaQuenneville_fence.png", "WilhelminaQuenneville_fence.png", "image"),
    listed("https://health.example/up/7.png", "7.png", "image"),
    listed("https://img.example/hedge.png", "hedge.png", "image"),
]
TEXT = f"Hi Ottilie,\nQuorble told me: zx@mail.test, +1 202 555 0123, /home/qvarn/log on 203.0.113.77, {SITE}/post/1"
POSTS = [
    {"author": "Quorble", "title": "Beans", "date": "2024-01-02"},
    {
        "author": "Wilhelmina Quenneville",
        "thread_id": "t",
        "title": "For quorble",
        "board": "Ask Quorble",
        "text": f"{TEXT}\nThe guide is there.",
        "html": f"<p>{TEXT.replace('zx@mail.test', '<a href=mailto:zx@mail.test>zx@mail.test</a>')}</p>"
        + "".join(f'<img src="{it["url"].removeprefix("https://health.example")}">' for it in PICTURES)
        + f'<p>The <a href="{OUTSIDE}">guide</a> is <a href="../post/2">there</a>.</p>',
        "links": [{"url": OUTSIDE, "text": "guide"}, {"url": f"{SITE}/post/2", "text": "there"}],
        "files": PICTURES,
    },
    {
        "author": "Barnaby",
        "thread_id": "t",
        "position": 2,
        "reply_to": "p2",
        "text": "See Barnaby_plan.pdf",
        "html": "<blockquote><cite>Wilhelmina Quenneville wrote:</cite>The guide</blockquote>"
        'See <a href="/up/Barnaby_plan.pdf">Barnaby_plan.pdf</a>',
        "quotes": [{"author": "Wilhelmina Quenneville", "text": "The guide", "offset": 0, "depth": 0}],
        "files": [listed("https://health.example/up/Barnaby_plan.pdf", "Barnaby_plan.pdf")],
    },
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("data"), POSTS, [(it["url"], "image/png", PNG) for it in PICTURES])


def readable(name, data):
    if name.endswith("parquet"):
        return json.dumps(read_table(io.BytesIO(data)).to_pylist())
    return (decodestring(data) if name.endswith("mbox") else data).decode(errors="replace")


def found(words, text):
    return [word for word in words if word in text.lower()]


@pytest.mark.parametrize("mode", [None, "", "strict", "authors"], ids=["none", "default", "strict", "authors"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_in_every_mode(store, tmp_path, name, mode):
    options = () if mode is None else ("--pseudonymize", mode) if mode else ("--pseudonymize",)
    done = command("export", store, "--format", name, "-o", tmp_path / name, "--manifest", tmp_path / "m", *options)
    form, paths = FORMATS[name], [path for path in tmp_path.rglob("*") if path.is_file()]
    if form.is_raw and options:
        assert (done.exit_code, "raw pages" in done.stderr, paths) == (1, True, [])
        return
    assert done.exit_code == 0, done.output
    written = "".join(f"{it.relative_to(tmp_path)} {readable(it.name, it.read_bytes())}" for it in paths)
    if options:
        assert found(OWN_NAMES + OTHER_DETAILS * (mode != "authors"), written) == []
    if form.unit == "post":
        assert OUTSIDE in written
        assert bool(found(OWN_NAMES, written)) == (mode is None)
        assert bool(found(OTHER_DETAILS, written)) == (mode in (None, "authors"))


@pytest.mark.parametrize("name", [name for name, form in FORMATS.items() if not form.is_raw])
def test_a_download_is_strict_unless_it_names_the_weaker_form(store, visit, name):  # noqa: F811
    answer = visit(store).client.get(f"/posts.{name}", query_string={"pseudonymize": "1", "q": "quorble OR plan"})
    assert answer.status_code == 200
    if FORMATS[name].is_folder:
        package = zipfile.ZipFile(io.BytesIO(answer.data))
        written = "".join(it + readable(it, package.read(it)) for it in package.namelist())
    else:
        written = readable(name, answer.data)
    assert found(OWN_NAMES + OTHER_DETAILS, written) == []


def test_what_was_replaced_is_counted_and_listed_in_private(store, tmp_path, visit):  # noqa: F811
    private, manifest = tmp_path / "replaced.csv", tmp_path / "m.json"
    done = export(store, "jsonl", "--pseudonymize", "--replacements", private, "--manifest", manifest)
    counts = {"names": 5, "emails": 1, "phones": 1, "ip_addresses": 1, "profile_links": 0, "permalinks": 4}
    assert json.loads(manifest.read_text())["replaced"] == counts
    assert "Replaced: 5 names, 1 emails, 1 phones" in done.stderr
    rows = {row["original"]: row for row in csv.DictReader(io.StringIO(private.read_text("utf-8-sig")))}
    assert (rows["Quorble"]["count"], rows["Quorble"]["replacement"]) == ("1", json_lines(done.stdout)[-1]["author"])
    assert (rows["203.0.113.77"]["kind"], rows["'+1 202 555 0123"]["kind"]) == ("ip_addresses", "phones")
    assert private.stat().st_mode & 0o777 == 0o600
    assert visit(store).client.get("/replacements.csv").data == private.read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        "Quorble\nOttilie\n",
        "\ufeffword\r\n\r\nquorble \r\n# why\r\nOttilie",
        "Quorble, Ottilie",
        "Kept\ncount;original\n2;Quorble\n1;Ottilie",
    ],
)
def test_the_users_lists_have_the_last_word(tmp_path, saved):
    folder = filled(tmp_path / "data", POSTS)
    (tmp_path / "keep").write_text(saved, encoding="utf-8")
    (folder / HIDE_FILE).write_text("The guide\n")
    text = json_lines(export(folder, "jsonl", "--pseudonymize", "--keep-words", tmp_path / "keep").stdout)[0]["text"]
    assert re.fullmatch(r"Hi Ottilie,\nQuorble told me: \[email\].*\nuser-\w{12} is there\.", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--keep-words", "list"), "Add --pseudonymize"),
        (("--pseudonymize", "--hide-names", "missing"), "does not exist"),
        (("--pseudonymize", "--hide-names", "../empty"), "has no names"),
        (("--pseudonymize", "--hide-names", "list", "--keep-words", "list"), "both kept and hidden"),
        (("--pseudonymize", "--hide-names", "list", "--replacements", "list"), "named twice"),
        (("--pseudonymize", "--format", "website", "-o", "site", "--replacements", "site/r.csv"), "outside site"),
    ],
)
def test_a_mistake_with_the_lists_writes_nothing(store, tmp_path, monkeypatch, options, message):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    (work / "list").write_text("Quorble")
    (tmp_path / "empty").write_text("name\n")
    done = command("export", store, *options)
    assert (done.exit_code, done.stdout, message in done.stderr) == (1, "", True)
    assert [(it.name, it.read_text()) for it in work.iterdir()] == [("list", "Quorble")]


@pytest.mark.slow
@pytest.mark.parametrize("quotes", ["cite", "header", "box", "aside"])
def test_a_crawled_forum_has_no_name_left(tmp_path, quotes):
    folder, out = tmp_path / "data", tmp_path / "out"
    crawl(generate(1, quotes=quotes, language="en"), folder)
    names = {post["author"] for post in stored_posts(folder)}
    out.mkdir()
    for name, mode in (("jsonl", "strict"), ("csv", "authors"), ("website", "strict")):
        export(folder, name, "--pseudonymize", mode, "-o", out / name)
    export(folder, "jsonl", "--pseudonymize", "--author", min(names), "--manifest", out / "manifest")
    everything = "".join(path.read_text(encoding="utf-8") for path in out.rglob("*") if path.is_file())
    assert [name for name in names if re.search(rf"\b{re.escape(name)}\b", everything, re.IGNORECASE)] == []
    assert len({post["author"] for post in json_lines(out / "jsonl")}) == len(names) > 5


@pytest.mark.slow
@pytest.mark.parametrize(("value", "mode"), [("True", "strict"), ("strict", "strict"), ("authors", "authors")])
def test_a_feed_is_like_an_export(tmp_path, value, mode):
    forum = generate(1, quotes="cite", language="en")
    forum.add_reply(forum.threads[0], "Ask Quorble, or write to zx@mail.test.")
    forum.add_reply(forum.threads[-1], "It was me.", "Quorble")
    with serve(forum):
        done = scrapy_crawl("forum", tmp_path, "-s", f"ONTOFORUM_PSEUDONYMIZE={value}", url=forum.entry)
    exported = json_lines(export(tmp_path / "data", "jsonl", "--pseudonymize", mode).stdout)
    assert len(done.items) == forum.post_count
    assert {it["id"]: it for it in done.items} == {it["id"]: it for it in exported}
    assert bool(found(("quorble", "zx@"), str(done.items))) == (mode == "authors")
