"""The same crawl, command or page gives the same on both databases, and a copy takes a store from one to the other."""

import json
import random
import shutil

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from ontoforum.cli import main
from ontoforum.exports.formats import FORMATS
from ontoforum.query.parser import parse_query
from ontoforum.store import copying
from ontoforum.store.backends.postgres import compaction
from ontoforum.store.database import Store, StoreError
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import concepts, mentions, metadata
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import search_posts
from ontoforum.web.app import create_app
from ontoforum.web.site import Site
from tests.commands import FULL_SPEED, json_lines, ontoforum
from tests.exports.exporting import command
from tests.offline import crawl, stored_posts
from tests.postgres import PASSWORD
from tests.store.searchable import fill
from tests.synthetic import Quote, generate, serve
from tests.web.visitor import TRAITS, Visitor

pytestmark = pytest.mark.slow

VARIABLE = "ONTOFORUM_DATABASE_URL"
SECRET = "My neighbour Quillfeather keeps seventeen ferrets in the cellar."


def timeless(posts):
    return [post | {"first_seen": None, "fetched_at": None} for post in posts]


def on(url, name, folder, *options):
    result = command(name, folder, *options, env={VARIABLE: url})
    assert result.exit_code == 0, result.output
    return result.stdout


def watch(url, *words):
    return CliRunner().invoke(main, ["watch", *map(str, words)], env={VARIABLE: url}, catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def copied(tmp_path_factory, postgres):
    """A crawled folder and the URL of its copy. No test changes them."""
    folder = tmp_path_factory.mktemp("crawled")
    watch("", "add", "aches", "migraine", "--dir", folder)
    crawl(generate(3, **TRAITS), folder, ontology="health")
    with postgres.database() as url:
        on(url, "copy", folder)
        yield folder, url


def test_a_crawl_its_update_and_forgetting_store_the_same(tmp_path, postgres_url, monkeypatch):
    results = []
    for url in ("", postgres_url):
        monkeypatch.setenv(VARIABLE, url)
        forum, folder = generate(3, **TRAITS | {"threads": 20}), tmp_path / str(bool(url))
        fed = crawl(forum, folder, ontology="health", focus="order").items
        thread = max(forum.threads, key=lambda thread: len(thread.posts))
        forum.edit_post(thread, 2, SECRET)
        forum.add_reply(thread, "Really?").parts.insert(0, Quote(None, SECRET))
        fed += (update := crawl(forum, folder, refresh="all").items)
        secret = next(post for post in update if post["text"] == SECRET)
        said = [on(url, "search", folder, "ferrets"), on(url, "forget", folder, "-y", "--post", secret["url"])]
        said.append(on(url, "forget", folder, "-y", "--author", fed[0]["author"]))
        said.append(
            on(url, "forget", folder, "-y", "--thread", next(it.url for it in forum.threads if it is not thread))
        )
        forum.delete_post(thread, 3)
        fed += crawl(forum, folder, refresh="all").items
        said += [on(url, "search", folder, "ferrets"), on(url, "search", folder, "migraine")]
        archived = command("export", folder, "--format", "warc", "-o", tmp_path / "out.warc.gz", env={VARIABLE: url})
        assert "Stored posts that this archive lacks" in archived.stderr
        said.append(archived.stderr)
        results.append((timeless(fed), timeless(stored_posts(folder)), said))
        on(url, "forget", folder, "-y", "--forum", forum.entry)
        assert stored_posts(folder) == []
    assert results[0] == results[1]
    assert not list(folder.glob("*.sqlite3"))


def test_what_is_forgotten_leaves_the_databases_files(tmp_path, postgres, postgres_url, monkeypatch):
    def is_in_files():
        postgres.execute("CHECKPOINT")
        ((number,),) = postgres.execute(f"SELECT oid FROM pg_database WHERE datname = '{postgres_url.split('/')[-1]}'")
        return any(b"uillfeather" in path.read_bytes() for path in (postgres.data / "base" / str(number)).iterdir())

    with Store(tmp_path, create=True, url=postgres_url) as store:
        fill(store, [{"text": SECRET}, {}])
        assert is_in_files()
        with store.reading() as older, monkeypatch.context() as patch:
            patch.setattr(compaction, "PATIENCE", 0.2)
            older.exec_driver_sql("SELECT 1")
            result = command("forget", tmp_path, "-y", "--post", "p1", env={VARIABLE: postgres_url})
            assert "forget --compact" in result.stderr
    on(postgres_url, "forget", tmp_path, "--compact")
    assert not is_in_files()


def test_scores_are_the_same(tmp_path, postgres_url):
    rng, scores = random.Random(0), []
    words = [f"w{number}" for number in range(40)]
    texts = [" ".join(rng.choices(words, range(1, 41), k=rng.randint(1, 30))) for _ in range(80)]
    queries = ["w3", "w39", "w1*", "w5 w30", "w2 OR w9 OR w20", "w20 -w30", '"w38 w39"', '"w39 w2"*', "-w39"]
    for url in ("", postgres_url):
        with Store(tmp_path, create=True, url=url) as store:
            fill(store, [{"text": text, "title": text.split()[0]} for text in texts])
            with store.writing() as connection:
                keyword_index.remove(connection, [IndexEntry(1, texts[0].split()[0], texts[0])])
                found = {text: search_posts(connection, parse_query(text), Filters(), limit=99) for text in queries}
                scores.append({(text, hit.post["id"]): hit.score for text in queries for hit in found[text].hits})
    assert {text for text, _ in scores[0]} == set(queries)
    assert scores[1] == pytest.approx(scores[0])


def test_a_copy_has_every_row(copied):
    folder, url = copied
    with Store(folder) as one, Store(folder, url=url) as other, one.reading() as source, other.reading() as target:
        for table in set(metadata.sorted_tables) - {concepts, mentions}:
            ordered = select(table).order_by(*table.primary_key)
            assert target.execute(ordered).all() == source.execute(ordered).all(), table.name


@pytest.mark.parametrize(
    "words",
    [
        ["status"],
        ["status", "--json"],
        ["status", "--urls"],
        ["profile"],
        ["search", "migraine OR asthma"],
        ["search", "headache", "--ontology", "health"],
        ["export", "--format", "jsonl", "--concept", "migraine", "--since", "2000"],
        ["export", "--format", "jsonl", "--query", "-migraine", "--changed-since", "last"],
        ["export", "--format", "csv", "--pseudonymize"],
    ],
    ids=" ".join,
)
def test_a_command_prints_the_same(copied, words):
    folder, url = copied
    assert on(url, words[0], folder, *words[1:]) == on("", words[0], folder, *words[1:]) != ""


@pytest.mark.parametrize("action", ["list", "matches"])
def test_watches_are_the_same(copied, action):
    folder, url = copied
    shown = watch(url, action, "--dir", folder)
    assert "aches" in shown
    assert shown == watch("", action, "--dir", folder)


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_is_as_large(copied, tmp_path, name):
    """Some formats hold the time and random ids."""
    sizes = []
    for place, url in (("one", ""), ("two", copied[1])):
        (tmp_path / place).mkdir()
        on(url, "export", copied[0], "--format", name, "--query", "migraine", "-o", tmp_path / place / "out")
        sizes.append(sum(path.stat().st_size for path in (tmp_path / place).rglob("*") if path.is_file()))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.01)
    assert sizes[0] > 1000


def test_the_web_pages_show_the_same(copied, tmp_path, monkeypatch):
    monkeypatch.setattr("ontoforum.store.reports.newest.FEW", 50)  # so that short and long lists are both met
    folder, url = copied
    post = stored_posts(folder)[0]
    forum = f"/forums/{post['forum_id']}"
    paths = ["/", "/?q=migraine", f"/?author={post['author']}", "/?q=headache&ontology=health", "/forums/", forum]
    paths += [f"{forum}/threads", f"{forum}/urls", f"{forum}/urls?page=999999999", f"/threads/{post['thread_id']}"]
    paths += ["/ontology", "/crawls/", "/pages/1", "/watches/", "/crawls/runs/1", f"/crawls/?forum={post['forum_id']}"]
    paths += [f"{forum}/missing", f"{forum}/terms", f"{forum}/threads?order=newest", "/?all=1&page=2"]
    paths += ["/?concept=disease&narrower=1", f"/forget/thread?name={post['thread_id']}"]
    shown = []
    for site in (Site(folder), Site(tmp_path, settings=[f"{VARIABLE}={url}"])):
        visitor = Visitor(site, create_app(site).test_client())
        shown.append({path: visitor.page(path).css_first("main").text() for path in paths})
        shown[-1]["download"] = visitor.client.get("/posts.csv?q=migraine").text
        assert PASSWORD not in visitor.page("/crawls/").html
        assert visitor.client.get("/threads/%00").status_code == 404
        site.close()
    assert shown[0] == shown[1]


def test_a_preview_and_a_crawl_from_the_command(tmp_path, postgres_url):
    with serve(forum := generate(3, **TRAITS | {"threads": 12})):
        setting = ("-s", f"{VARIABLE}={postgres_url}", "--dir", tmp_path / "one")
        assert "A whole crawl takes" in ontoforum("preview", forum.entry, *setting, *FULL_SPEED).stdout
        done = ontoforum("crawl", forum.entry, "--json", *FULL_SPEED, cwd=tmp_path, env={VARIABLE: postgres_url})
    assert json.loads(done.stdout)["counts"]["posts/new"] == sum(len(thread.posts) for thread in forum.threads)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_crawl_goes_on_in_the_copy(tmp_path, postgres_url, monkeypatch):
    forum = generate(3, **TRAITS | {"threads": 20})
    first = crawl(forum, tmp_path, limit=22)
    counts = {row["table"]: row["rows"] for row in json_lines(on("", "copy", tmp_path, postgres_url, "--json"))}
    assert counts["posts"] == len(stored_posts(tmp_path)) > 0
    shutil.rmtree(tmp_path)
    monkeypatch.setenv(VARIABLE, postgres_url)
    second = crawl(forum, tmp_path)
    assert second.items
    assert len(first.items + second.items) == len(stored_posts(tmp_path)) == sum(len(it.posts) for it in forum.threads)


def test_a_copy_is_all_or_nothing(copied, tmp_path, postgres_url, monkeypatch):
    folder, taken = copied

    def refusal(folder, url):
        result = command("copy", folder, env={VARIABLE: url})
        assert result.exit_code == 1
        return result.stderr

    def run_out_of_space(*_):
        raise StoreError("no space")

    assert f"set {VARIABLE}" in refusal(folder, "")
    assert "There is no store" in refusal(tmp_path, postgres_url)
    assert "already holds a store" in refusal(folder, taken)
    with Store(folder) as store:
        let_go = store.claim(stored_posts(folder)[0]["forum_id"])
        assert "is being crawled" in refusal(folder, postgres_url)
        let_go()
    with monkeypatch.context() as patch:
        patch.setattr(copying.keyword_index, "add", run_out_of_space)
        assert "no space" in refusal(folder, postgres_url)
    assert "Copied the store" in on(postgres_url, "copy", folder)
