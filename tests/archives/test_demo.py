"""The live demo forum, copied and replayed by the archivists' own tools."""

import json
import re
import zipfile
from contextlib import closing
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from demo.forum import DemoForum
from ontoforum.store.content import files
from ontoforum.store.database import Store
from tests.archives.tools import httrack, pywb, run_tool, wget
from tests.commands import FULL_SPEED, ontoforum
from tests.exports.exporting import export
from tests.offline import stored_posts
from tests.web.serving import CHROMIUM, chromium

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("archived demo")]

SCRIPT = "<script>console.log('ran')</script><img src=x onerror=console.log('ran')>"
OF_THE_FETCH = ("first_seen", "fetched_at")
NOT_NEEDED = ("*.js", "*/fonts/*", "*/webfonts/*", "*/search/*", "*/member/*", "*/accounts/*")  # they only cost time


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The running forum, and the `store` and `posts` of a crawl with files."""
    folder = tmp_path_factory.mktemp("demo")
    with DemoForum(folder / "site") as forum:
        forum.add_reply("What triggers your migraine?", "mallory", f"Zebra crossings. `{SCRIPT}`")
        done = ontoforum("crawl", forum.deep_url, "--files", "--dir", folder / "data", *FULL_SPEED)
        assert done.returncode == 0, done.stderr
        posts = stored_posts(folder / "data")
        assert len(posts) == sum(not post.members_only for post in forum.posts())
        yield SimpleNamespace(forum=forum, store=folder / "data", posts=posts)


@pytest.fixture(scope="module")
def wget_copies(demo, tmp_path_factory):
    return wget(demo.forum.entry, tmp_path_factory.mktemp("wget"))


def contents(store):
    """Each post, without when it was fetched, and the bytes of its files."""
    with Store(store) as opened, opened.reading() as connection:
        return [
            {name: value for name, value in post.items() if name not in OF_THE_FETCH}
            | {"held": [files.find(connection, post["forum_id"], it["url"]).digest for it in post["files"]]}
            for post in stored_posts(store)
        ]


def check_import(demo, archive, store):
    asked = len(demo.forum.requests())
    done = ontoforum("import", archive, "--dir", store, "--json")
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (0, "finished"), done.stderr
    assert len(demo.forum.requests()) == asked
    assert contents(store) == contents(demo.store)
    assert {it["kind"] for post in demo.posts for it in post["files"]} == {"attachment", "image"}


@pytest.mark.parametrize("copy", [0, 1], ids=["folder", "warc"])
def test_a_copy_by_wget_gives_the_posts_of_a_live_crawl(demo, wget_copies, copy, tmp_path):
    check_import(demo, wget_copies[copy], tmp_path)


def test_a_copy_by_httrack_gives_the_posts_of_a_live_crawl(demo, tmp_path):
    copy = httrack(demo.forum.entry, tmp_path / "copy", *(f"-{it}" for it in NOT_NEEDED))
    check_import(demo, copy, tmp_path / "data")
    again = ontoforum("crawl", demo.forum.entry, "--dir", tmp_path / "data", "--json", *FULL_SPEED)
    assert not json.loads(again.stdout)["counts"].get("posts/new")
    assert contents(tmp_path / "data") == contents(demo.store)


@pytest.mark.parametrize(("format_name", "name"), [("warc", "a.warc.gz"), ("wacz", "a.wacz")])
def test_our_own_export_can_be_imported_and_replays_in_pywb(demo, tmp_path, format_name, name):
    export(demo.store, format_name, "-o", tmp_path / name)
    check_import(demo, tmp_path / name, tmp_path / "data")
    pictured = next(post for post in demo.posts if any(it["kind"] == "image" for it in post["files"]))
    fetch = build_opener(ProxyHandler({})).open
    with fetch(pictured["files"][0]["url"]) as original:
        picture = original.read()
    asked = len(demo.forum.requests())
    with pywb(tmp_path / "pywb", tmp_path / name) as replay:
        for post in (*demo.posts[::9], pictured):
            with fetch(f"{replay}mp_/{post['url']}") as answer:
                page = answer.read().decode()
            assert f'id="{post["url"].partition("#")[2]}"' in page
            if post is pictured:
                needed = re.findall(r'(?:src|href)="[^"]*?(/forum/\w*(?:im|cs)_/[^"]+)', page)
        bodies = {}
        for path in needed:
            with fetch(replay.removesuffix("/forum/") + path) as answer:
                bodies[path.rpartition(".")[2]] = answer.read()
    assert bodies["png"] == picture
    assert b"{" in bodies["css"]
    assert len(demo.forum.requests()) == asked


def test_the_wacz_is_valid_and_has_the_index_that_pywb_would_make(demo, tmp_path):
    export(demo.store, "wacz", "-o", tmp_path / "a.wacz")
    assert "Validation succeeded" in run_tool("wacz", "validate", "-f", tmp_path / "a.wacz")
    with zipfile.ZipFile(tmp_path / "a.wacz") as package:
        own = package.read("indexes/index.cdx").decode()
        theirs = run_tool("cdx-indexer", "--cdxj", "--sort", package.extract("archive/data.warc.gz", tmp_path))

    def entries(index):
        lines = (line.split(" ", 2) for line in index.splitlines())
        return [(key, time, *map(json.loads(rest).get, ("url", "offset", "length"))) for key, time, rest in lines]

    assert entries(own) == entries(theirs) != []


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
def test_the_website_works_from_a_disk(demo, tmp_path):
    export(demo.store, "website", "-o", tmp_path / "my site é")
    said, asked = [], []
    with chromium() as browser, closing(browser.new_context(viewport={"width": 360, "height": 700})) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.on("console", lambda message: said.append(message.text))
        page.on("request", lambda request: asked.append(request.url))

        def search(words, found):
            page.get_by_role("searchbox").fill(words)
            page.keyboard.press("Enter")
            expect(page.get_by_role("status")).to_have_text(found)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.goto((tmp_path / "my site é" / "index.html").as_uri())
        search('"pale tall"', "No post matches.")
        search('"tall and pale" FÉBRU*', "1 post")
        expect(page.locator("#hits mark").first).to_have_text("February")
        page.locator("#hits a").click()
        expect(page.locator(".post:target img")).to_have_js_property("naturalWidth", 480)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        search("zebra", "1 post")
        expect(page.locator("#hits")).to_contain_text(SCRIPT)
        page.locator("#hits a").click()
        expect(page.locator(".post:target")).to_contain_text(SCRIPT)
        search("the", re.compile(r"\d\d posts"))
        page.get_by_role("button", name="Show more").click()
        expect(page.locator("#hits li")).to_have_count(40)
    assert not said
    assert all(url.startswith("file:") for url in asked)
