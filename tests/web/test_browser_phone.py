"""The pages on a narrow screen and with large text, in a real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.exports.exporting import export
from tests.offline import stored_posts
from tests.web.serving import follow, press

pytestmark = pytest.mark.slow

WIDTH = 360


@pytest.fixture(scope="module")
def opening(crawled):
    return next(post for post in stored_posts(crawled) if post["position"] == 1 and post["concepts"])


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": WIDTH, "height": 640})
    return page


def too_wide_with_large_text(page, addresses):
    """Those of the pages that scroll sideways when the browser's text size is doubled."""
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 32, "fixed": 26}})
    wide = []
    for address in addresses:
        page.goto(address)
        expect(page.locator("[data-live] .old")).to_have_count(0)
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        assert page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)") >= 30
        if page.evaluate("document.documentElement.scrollWidth") > WIDTH:
            wide.append(address)
    return wide


def test_a_hit_on_an_opening_post_lands_on_it(phone, server, opening):
    phone.goto(f"{server.url}/?thread={opening['thread_id']}")
    phone.locator(f".hits h3 a[href*='post={opening['id']}']").click()
    expect(phone.locator(f"#post-{opening['id']}:target .written")).to_be_in_viewport()


def test_the_first_hit_is_in_sight_after_filtering(phone, server, opening):
    phone.goto(f"{server.url}/?all=1")
    phone.get_by_text("Filters", exact=True).click()
    phone.get_by_label("Author", exact=True).fill(opening["author"])
    press(phone, "Apply")
    expect(phone.locator("#applied")).to_contain_text(opening["author"])
    expect(phone.locator(".hits h3").first).to_be_in_viewport()
    follow(phone, f"Remove the filter: author {opening['author']}")
    expect(phone.locator("#applied a")).to_have_count(0)


def test_every_page_fits_with_large_text(phone, server, opening):
    forum, thread = opening["forum_id"], opening["thread_id"]
    paths = ["/", f"/?q=disease&ontology=health&forum={forum}", f"/threads/{thread}", "/forums/", "/ontology"]
    paths += [f"/forums/{forum}{rest}" for rest in ("", "/threads", "/urls", "/missing", "/terms", "/review")]
    paths += [f"/crawls/?forum={forum}", "/crawls/runs/1", "/imports/", "/watches/", "/watches/edit", "/pages/1"]
    paths += [f"/export?thread={thread}", f"/forget/thread?name={thread}", "/threads/none"]
    assert too_wide_with_large_text(phone, [server.url + path for path in paths]) == []


def test_the_website_fits_with_large_text(phone, crawled, tmp_path):
    export(crawled, "website", "-o", site := tmp_path / "site", "--contact", f"{'archive' * 9}@example.org")
    paths = [site / "index.html", site / "search.html", min(site.glob("boards/*")), min(site.glob("threads/*"))]
    assert too_wide_with_large_text(phone, [path.as_uri() for path in paths]) == []
