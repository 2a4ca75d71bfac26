"""The same crawl gives the same store on both databases."""

from tests.offline import crawl, stored_posts
from tests.synthetic import generate
from tests.web.visitor import TRAITS


def timeless(posts):
    return [post | {"first_seen": None, "fetched_at": None} for post in posts]


def test_a_crawl_and_its_update_store_the_same_posts(tmp_path, postgres_url, monkeypatch):
    results = []
    for url in ("", postgres_url):
        monkeypatch.setenv("ONTOFORUM_DATABASE_URL", url)
        forum, folder = generate(3, **TRAITS), tmp_path / str(bool(url))
        first = crawl(forum, folder, ontology="health", focus="order")
        again = crawl(forum, folder, refresh="all")
        assert (first.report.outcome, again.report.outcome, again.items) == ("finished", "finished", [])
        results.append((timeless(first.items), timeless(stored_posts(folder))))
    assert results[0][1]
    assert results[0] == results[1]
    assert not list(folder.glob("*.sqlite3"))
