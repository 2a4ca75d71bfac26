"""Searching, counting and reading, in a real Chromium."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from ontoforum.store import schema
from ontoforum.store.database import Store
from ontoforum.store.reports.newest import FEW
from tests.offline import crawl, stored_posts
from tests.synthetic import generate
from tests.web.serving import follow, serving
from tests.web.visitor import TRAITS

pytestmark = pytest.mark.slow

COUNT = re.compile(r"\b(\d+)(?: posts?| threads?)?$")
WRITTEN = """<blockquote><p>Is it safe?</p></blockquote>
    <p>It is, see <a href="http://leaflet.test/a?b=1">the leaflet</a>.</p>
    <blockquote><p>And how?</p></blockquote><ol><li>Open it</li><li>Call <code>phpinfo()</code></li></ol>
    <pre><code>if a &lt; b:\n    stop()</code></pre><p><img src="http://pictures.test/box.png" alt="The box"></p>"""


@pytest.fixture(scope="module")
def posts(crawled):
    return stored_posts(crawled)


def total(page):
    return int(re.match(r"[\d,]+", page.locator("#total").inner_text())[0].replace(",", ""))


def test_a_post_is_found_by_its_code_and_read_as_it_was_written(page, tmp_path):
    forum = generate(3, **TRAITS | {"threads": 12})
    forum.add_reply(forum.threads[0], "Call phpinfo() first.")
    crawl(forum, tmp_path)
    last = next(post for post in stored_posts(tmp_path) if "phpinfo" in post["text"])
    first = next(post for post in stored_posts(tmp_path) if post["thread_id"] == last["thread_id"])
    with Store(tmp_path) as store, store.writing() as connection:
        connection.execute(update(schema.posts).filter_by(id=last["id"]).values(html=WRITTEN, reply_to=first["id"]))
    with serving(tmp_path) as server:
        page.goto(server.url)
        page.get_by_role("searchbox").fill("phpinfo()")
        page.keyboard.press("Enter")
        page.locator(".hits h3 a").click()
        post = page.locator(".post:target")
        expect(post.locator("code mark.found")).to_have_text("phpinfo")
        parts = post.locator(".written > *")
        assert (
            parts.evaluate_all("parts => parts.map(it => it.localName).join(' ')") == "blockquote p blockquote ol pre p"
        )
        expect(parts.nth(2)).to_have_text("And how?")
        assert parts.nth(4).inner_text() == "if a < b:\n    stop()"
        expect(post.get_by_role("link", name="the leaflet")).to_have_attribute("href", "http://leaflet.test/a?b=1")
        expect(post.get_by_role("link", name="picture: The box")).to_be_visible()
        post.get_by_role("link", name="answers #1").click()
        expect(page.locator(".post:target")).to_have_id(f"post-{first['id']}")
    assert all(url.startswith(server.url) for url in page.asked)


def test_a_class_without_posts_of_its_own_leads_to_those_below_it_with_their_mentions_marked(page, server):
    page.goto(f"{server.url}/ontology")
    figure = page.locator(".class:has(span.n .quiet) b.n a").first
    count = int(figure.inner_text())
    figure.click()
    assert total(page) == count
    expect(page.locator(".hits > li:has(mark)")).to_have_count(page.locator(".hits > li").count())
    word = page.locator(".hits mark").first.inner_text()
    page.locator(".hits h3 a").first.click()
    expect(page.locator(".post mark.concept.found", has_text=word).first).to_be_visible()


def test_a_widened_search_says_why_each_post_is_a_hit_and_lists_all_its_classes(page, server):
    page.goto(f"{server.url}/?q=disease&ontology=health")
    hits = page.locator(".hits > li")
    assert hits.count() > 3
    expect(hits.filter(has=page.locator(".why", has_text="a class below disease"))).to_have_count(hits.count())
    rest = page.locator("#widened details")
    rest.get_by_text("more classes").click()
    expect(rest.locator("li:visible")).to_have_count(int(re.search(r"\d+", rest.inner_text())[0]))


def test_each_count_leads_to_as_many_posts(page, server, posts):
    thread = next(post["thread_id"] for post in posts if post["concepts"])
    forum = f"/forums/{posts[0]['forum_id']}"
    for path in ("/", forum, f"{forum}/threads", f"/threads/{thread}"):
        page.goto(server.url + path)
        expect(page.locator(".old")).to_have_count(0)
        links = page.locator("main a[href^='/?'], main a[href*='/threads?board'], main a[href$='/threads']")
        shown = links.evaluate_all("links => links.map(it => [it.getAttribute('href'), it.textContent.trim()])")
        counts = {link: found[1] for link, text in shown if (found := COUNT.search(text))}
        assert counts, path
        for link, count in counts.items():
            heading = re.search(r'id="total"[^>]*>(\w+)', page.request.get(server.url + link).text())[1]
            assert heading.replace("No", "0") == count, link


def test_a_long_list_starts_with_the_newest_post_and_ends_with_the_oldest(page, tmp_path):
    crawl(generate(3, **TRAITS | {"threads": 12}), tmp_path)
    with Store(tmp_path) as store, store.writing() as connection:
        model = connection.execute(select(schema.posts)).first()._asdict()
        years = sorted(range(1, FEW + 501), key=lambda number: number * 7919 % 2503)  # stored in no order
        rows = [model | {"number": 1000 + it, "id": str(it), "date": f"{3000 + it}-01-01"} for it in years]
        connection.execute(schema.posts.insert(), rows)
    with serving(tmp_path) as server:
        page.goto(f"{server.url}/?since=3000")
        expect(page.locator("#total")).to_have_text(f"{len(rows):,} posts")
        expect(page.locator(".hits .facts").first).to_contain_text(f"{3000 + len(rows)}-01-01")
        follow(page, str(len(rows) // 20))
        expect(page.locator(".hits .facts").last).to_contain_text("3001-01-01")


def test_the_rank_and_the_next_page_are_within_reach_on_a_phone_and_by_keyboard(page, server, posts):
    page.set_viewport_size({"width": 360, "height": 700})
    ((longest, _),) = Counter(post["thread_id"] for post in posts).most_common(1)
    page.goto(f"{server.url}/threads/{longest}")
    expect(page.get_by_text("Why this rank")).to_be_in_viewport()

    page.goto(f"{server.url}/?q=the")
    expect(page.locator("a[rel=next]").first).to_be_in_viewport()
    for _ in range(25):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.rel") == "next":
            break
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("page=2"))
