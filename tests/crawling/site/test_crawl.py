import random

import pytest

from tests import commands
from tests.access.sites import site as serve
from tests.crawling.site import sites
from tests.crawling.site.sites import KEYWORDS, ORIGIN, crawl, on_topic, page, prose, tunnel, words
from tests.offline import stored_posts
from tests.synthetic import Answer

pytestmark = pytest.mark.slow

TRAPS = {
    "bare farm": (sites.farm(lambda path: ""), "/farm/0"),
    "stuffed farm": (sites.farm(sites.stuffing, lambda name: sites.stuffing(name, 4)), "/farm/0"),
    "farm with prose": (sites.farm(on_topic), "/farm/0"),
    "farm with uneven links": (sites.farm(on_topic, lambda name: sites.stuffing(name, int(name, 16) % 23)), "/farm/0"),
    "farm in any folder": (sites.farm(lambda path: "", folder=lambda name: name), "/farm/0"),
    "calendar": (sites.calendar, "/calendar/2024/5"),
    "facets": (sites.facets, "/shop"),
    "growing path": (sites.growing, "/files/"),
    "session ids": (sites.sessions, "/room/0"),
}


@pytest.mark.parametrize("topic", [{}, {"keywords": KEYWORDS}, {"keywords": KEYWORDS, "focus": "order"}], ids=str)
@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_does_not_capture_the_crawl(tmp_path, name, topic):
    crawled = crawl(sites.with_trap(*TRAPS[name]), tmp_path, limit=200, **topic)
    assert crawled.report.outcome == "finished"
    assert {f"{ORIGIN}/care/{n}" for n in range(12)} <= {item["url"] for item in crawled.items}


def test_stuffing_does_not_make_a_page_relevant(tmp_path):
    crawled = crawl(sites.with_trap(*TRAPS["stuffed farm"]), tmp_path, keywords=KEYWORDS)
    assert any("/farm/" in path for path in crawled.paths)
    assert not [item for item in crawled.items if "/farm/" in item["url"]]


def tree():
    paths = ["/"]
    for path in paths:
        paths += [f"{path}{n}/" for n in range(3) if path.count("/") < 6]
    below = {path: [(it, words(it, 5)) for it in paths if it[:-2] == path] for path in paths}
    return {path: page(words(path), "" if links else prose(path), links) for path, links in below.items()}


def blog():
    pages = {f"/blog/post{n}": page(words(n), prose(n)) for n in range(180)}
    for n in range(60):
        links = [(f"/blog/page{n + 1}", "Next")] * (n < 59)
        links += [(f"/blog/post{it}", words(it, 5)) for it in range(3 * n, 3 * n + 3)]
        pages[f"/blog/page{n}" if n else "/"] = page("Blog", "", links)
    return pages


def wiki():
    def links(n):
        return [(f"/wiki/{it}", words(it)) for it in [(n + 1) % 200, *random.Random(n).sample(range(200), 4)]]

    return {"/": page("Wiki", "", links(0))} | {f"/wiki/{n}": page(words(n), prose(n), links(n)) for n in range(200)}


@pytest.mark.parametrize("build", [tree, blog, wiki])
def test_a_large_site_is_no_trap(tmp_path, build):
    pages = build()
    assert sorted(crawl(pages.get, tmp_path).paths) == sorted(pages)


def test_f33_a_budget_of_one_goes_to_the_best_link_though_it_comes_last(tmp_path):
    links = [("/low", "garden"), ("/middle", "asthma"), ("/high", "asthma, eczema and migraine")]
    pages = {"/": page("Home", prose(0), links)}
    assert crawl(pages.get, tmp_path, keywords=KEYWORDS, limit=2).paths == ["/", "/high"]
    assert crawl(pages.get, tmp_path, keywords=KEYWORDS).paths == ["/", "/middle", "/low"]


@pytest.mark.parametrize(
    ("length", "focus", "found"), [(3, "tunnel", True), (4, "tunnel", False), (9, "order", True), (1, "average", False)]
)
def test_tunnelling_is_bounded(tmp_path, length, focus, found):
    crawled = crawl(tunnel(length).get, tmp_path, keywords=KEYWORDS, focus=focus)
    assert (f"/way{length}" in crawled.paths) is found


def test_a_wider_crawl_fetches_only_what_was_skipped(tmp_path):
    assert crawl(tunnel(6).get, tmp_path, keywords=KEYWORDS).report.counts["dropped/too_far"] == 1
    assert crawl(tunnel(6).get, tmp_path, keywords=KEYWORDS, focus="order").paths == ["/", "/way4", "/way5", "/way6"]


def test_a_page_is_its_main_visible_text(tmp_path):
    extra = '<div hidden>asthma</div><footer>eczema</footer><div class="menu">migraine</div>'
    crawl(
        {"/": page("Home", "Some <b>bold</b>er words.", [("/a", "bronchitis")], extra)}.get, tmp_path, keywords=KEYWORDS
    )
    (post,) = stored_posts(tmp_path)
    assert (post["title"], post["text"], post["concepts"]) == ("Home", "Home\n\nSome bolder words.", [])


@pytest.mark.parametrize("stop", [{"limit": 5}, {"kill_at": 12}], ids=str)
def test_a_crawl_resumes_from_the_store(tmp_path, stop):
    site = sites.with_trap(lambda path: None, "/care/")
    first, second = crawl(site, tmp_path, **stop), crawl(site, tmp_path)
    assert len(first.paths) > 2
    assert len(set(first.paths) & set(second.paths)) <= 2  # the seed, and a page that was on its way
    assert len(stored_posts(tmp_path)) == 14


def test_an_update_reads_the_lists_and_a_refresh_everything(tmp_path):
    pages = {f"/a/{n}": page(words(n), prose(n)) for n in range(5)}
    pages["/a/"] = page("List", "", [(path, words(path)) for path in pages])
    pages["/"] = page("Home", prose("home"), [("/a/", "List")])
    crawl(pages.get, tmp_path)
    pages["/a/"] = pages["/a/"].replace("<ul>", '<ul><li><a href="/a/fresh">Fresh</a></li>')
    pages |= {"/a/fresh": page("Fresh", prose("new")), "/a/1": page(words(1), "Rewritten.")}
    update = crawl(pages.get, tmp_path)
    assert (sorted(update.paths), [item["title"] for item in update.items]) == (["/", "/a/", "/a/fresh"], ["Fresh"])
    del pages["/a/2"]
    changed = {it["url"]: (it["revision"], it["status"]) for it in crawl(pages.get, tmp_path, refresh="all").items}
    assert changed == {f"{ORIGIN}/a/1": (2, "live"), f"{ORIGIN}/a/2": (1, "deleted")}


def test_seeds_on_one_host_make_one_site(tmp_path):
    pages = {path: page(path, prose(path)) for path in ("/one", "/two", "/three")}
    crawl(pages.get, tmp_path, [f"{ORIGIN}/one", f"{ORIGIN}/two"])
    crawl(pages.get, tmp_path, f"{ORIGIN}/three")
    posts = stored_posts(tmp_path)
    assert (len(posts), len({post["forum_id"] for post in posts})) == (3, 1)


def test_a_seed_that_is_no_page_is_named(tmp_path):
    assert "gave no web page (not found)" in crawl({}.get, tmp_path).report.problem


def test_a_site_has_no_template_to_apply_to_the_cache(tmp_path):
    crawled = crawl(tunnel(1).get, tmp_path, refresh="cache")
    assert (crawled.paths, crawled.report.outcome) == ([], "bad_input")


def test_the_spider_stays_on_the_site_and_its_pages_are_searchable(tmp_path):
    with serve() as elsewhere:
        banned = ["/logout", "/a?action=delete", "/paper.pdf", "/data.tar", f"{elsewhere.origin}/page"]
        links = [(url, "asthma") for url in (*banned, "/away", "/clinic", "/clinic?PHPSESSID=1#top", "/moved")]
        pages = {
            "/": page("Home", prose(0), links, '<a href="/bait" style="display:none">asthma</a>'),
            "/clinic": page("Clinic", on_topic(1)),
            "/away": Answer(302, "", {"Location": elsewhere.origin}),
        }
        with serve(sites.served(pages.get)) as server:
            done = commands.scrapy_crawl("site", tmp_path, url=server.origin, ontology="health")
    assert done.reason == "finished", done.stderr
    assert {it.path for it in server.seen} == {"/robots.txt", "/", "/away", "/clinic", "/moved"}
    assert not elsewhere.seen
    (clinic,) = [item for item in done.items if item["title"] == "Clinic"]
    assert "asthma" in {concept["label"].lower() for concept in clinic["concepts"]}
    hits = commands.json_lines(commands.ontoforum("search", "eczema", "--json", "--dir", tmp_path / "data").stdout)
    assert [hit["url"] for hit in hits] == [f"{server.origin}/clinic"]
