"""What the search, the download page and an error page say of the filters."""

import io
import json
import shutil
import threading
import zipfile

import pytest
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import update

from ontoforum.store.database import Store
from ontoforum.store.reports.export import Selected
from ontoforum.store.schema import posts
from tests.commands import json_lines
from tests.exports.exporting import command
from tests.offline import crawl, stored_posts
from tests.synthetic import generate
from tests.web.visitor import TRAITS, link, texts


@pytest.fixture(scope="module")
def post(crawled):
    return next(post for post in stored_posts(crawled) if "asthma" in {it["label"] for it in post["concepts"]})


def test_each_synonym_in_the_tree_finds_the_posts_of_its_class(visitor, crawled):
    rows = [row for row in visitor.page("/ontology").css(".class:has(small[title])") if row.css("span.n a")]
    assert rows
    for row in rows:
        count, synonyms = int(row.css_first("span.n a").text()), row.css_first("small").attributes["title"].split(", ")
        for name in synonyms:
            assert int(texts(visitor.page("/", concept=name.upper()), "#total")[0].split()[0]) == count, name
        assert len(json_lines(command("export", crawled, "--concept", synonyms[0]).stdout)) == count


def test_each_filter_is_named_and_can_be_removed(visitor, post):
    iri = "https://ontoforum.example/health#Disease"  # which no post mentions itself
    page = visitor.page("/", thread=post["thread_id"], concept=iri, narrower=1, since="2001")
    named = ["concept disease and the classes below it", "since 2001", f"thread {post['title']}"]
    assert sorted(texts(page, "#applied bdi")) == named
    for chip in page.css("#applied a"):
        rest = [it for it in texts(page, "#applied bdi") if it != chip.css_first("bdi").text()]
        assert texts(visitor.page(chip.attributes["href"]), "#applied bdi") == rest


def test_the_download_page_names_the_thread_the_concept_and_the_widening(visitor, post):
    iri = next(it["iri"] for it in post["concepts"] if it["label"] == "asthma")
    page = visitor.page("/export", q="disease", ontology="health", thread=post["thread_id"], concept=iri, narrower=1)
    named = {"disease", "widened by health", f"thread {post['title']}", "concept asthma and the classes below it"}
    assert set(texts(page, ".facts span")[1:]) == named


def test_a_refused_download_keeps_the_choices(visitor):
    page = visitor.page("/posts.warc", 400, q="asthma", pseudonymize="strict", title="Ours")
    assert "WARC holds raw pages" in page.css_first(".problem").text()
    kept = [page.css_first(it).attributes["value"] for it in ("[name=q]", "option[selected]", "[name=title]")]
    assert kept == ["asthma", "strict", "Ours"]


def test_a_downloaded_website_has_its_publishers_words(visitor, post):
    words = {"title": "<Ours>", "description": "Kept", "contact": "Ask Ann"}
    answer = visitor.client.get("/posts.website", query_string=words | {"thread": post["thread_id"]})
    with answer, zipfile.ZipFile(io.BytesIO(answer.data)) as archive:
        front, manifest = (archive.read(f"website/{name}") for name in ("index.html", "manifest.json"))
    assert texts(LexborHTMLParser(front), "h1, .description, .contact") == ["<Ours>", "Kept", "Contact: Ask Ann"]
    assert words.items() <= json.loads(manifest)["options"].items()


def test_a_download_of_a_bad_search_leads_back_to_that_search(visitor):
    page = visitor.page(link(visitor.page("/posts.csv", 400, q="asthma", since="May"), "Change the search"), 400)
    assert page.css_first("[name=q]").attributes["value"] == "asthma"
    assert page.css_first("details[open] [name=since]").attributes["value"] == "May"


@pytest.mark.parametrize(
    ("path", "referrer", "ways"),
    [
        ("/crawls/7", None, {"Go to Crawls": "/crawls/"}),
        ("/threads/x", "http://localhost/?q=a", {"Go back": "http://localhost/?q=a", "Go to Forums": "/forums/"}),
        ("/threads/x", "http://localhost/threads/x", {"Go to Forums": "/forums/"}),
        ("/threads/x", "http://localhost/crawls/thread", {"Go to Forums": "/forums/"}),
        ("/threads/x", "http://else.test/", {"Go to Forums": "/forums/"}),
        ("/nowhere", None, {"Go to Search": "/"}),
    ],
)
def test_an_error_leads_back_and_to_its_part_of_the_site(visitor, path, referrer, ways):
    page = LexborHTMLParser(visitor.client.get(path, headers={"Referer": referrer} if referrer else {}).text)
    assert {it.text(): it.attributes["href"] for it in page.css("main a")} == ways


def test_each_count_in_the_tree_of_a_few_keywords_leads_to_its_posts(visit, tmp_path):
    crawl(generate(3, **TRAITS | {"threads": 12}), tmp_path, ontology="health", keywords="migraine,asthma")
    visitor = visit(tmp_path)
    figures = visitor.page("/ontology").css(".n a")
    assert figures
    for figure in figures:
        assert texts(visitor.page(figure.attributes["href"]), "#total")[0].split()[0] == figure.text()


def test_the_download_page_does_not_wait_for_its_counts(visit, crawled, tmp_path, monkeypatch):
    folder, gate, count = shutil.copytree(crawled, tmp_path / "store"), threading.Event(), Selected.posts_without_page
    with Store(folder) as store, store.writing() as connection:
        connection.execute(update(posts).where(posts.c.number <= 2).values(members_only=True))
    monkeypatch.setattr("ontoforum.web.site.MOST_POSTS_IF_SMALL", 0)
    monkeypatch.setattr(Selected, "posts_without_page", lambda self: gate.wait(20) and count(self))
    visitor = visit(folder)
    early = LexborHTMLParser(visitor.client.get("/export").text)
    gate.set()
    assert early.css_first("[data-live] .old")
    assert early.css_first("button[aria-label='Download CSV']")
    assert texts(visitor.page("/export"), "#left-out") == [
        "In the website, include the 2 posts fetched while signed in"
    ]
