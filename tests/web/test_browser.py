"""The real command and a real Chromium, on the live demo forum."""

import csv
import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from demo.forum import DemoForum
from ontoforum.store import schema
from ontoforum.store.content import page_cache
from ontoforum.store.database import Store
from tests.commands import FULL_SPEED
from tests.offline import crawl
from tests.synthetic import Answer, generate, serve
from tests.web.serving import await_outcome, press, serving
from tests.web.visitor import TRAITS

pytestmark = pytest.mark.slow

SCRIPT = "\"'><script>console.log('ran')</script><img src=x onerror=console.log('ran')>"
FORMULA = '=HYPERLINK("x") migraine zebra'


def test_crawl_search_read_and_download_from_the_page(page, tmp_path):
    with DemoForum(tmp_path / "demo") as forum, serving(tmp_path / "data", *FULL_SPEED) as server:
        forum.add_reply("What triggers your migraine?", "mallory", f"{FORMULA} `{SCRIPT}`")
        page.goto(server.url)
        page.get_by_label("Address of any page").fill(forum.deep_url)
        page.get_by_label("Ontology", exact=True).fill("health")
        page.keyboard.press("Enter")
        await_outcome(page, "finished")

        page.get_by_role("navigation").get_by_text("Search").click()
        expect(page.get_by_role("searchbox")).to_be_focused()
        page.keyboard.type("zebra\n")
        expect(page.locator(".hits mark")).to_have_text("zebra")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            (row,) = csv.DictReader(file)
        assert row["text"].startswith(f"'{FORMULA}")

        page.get_by_role("link", name="What triggers your migraine?").click()
        expect(page.locator(".post:target")).to_contain_text(SCRIPT)
        authors = [post.author for post in forum.posts() if post.title == "What triggers your migraine?"]
        expect(page.locator(".post .author")).to_have_text(authors)
        expect(page.locator(".post:target mark.concept")).to_have_text("migraine")
        expect(page.locator(".post:target mark.found")).to_have_text("zebra")

        page.locator(".post:target").get_by_role("link", name="cached").click()
        expect(page.frame_locator("iframe").locator("body")).to_contain_text(SCRIPT)
        page.go_back()
        press(page, "Fetch again")
        await_outcome(page, "finished")
        assert page.url.endswith("/crawls/2")
    assert all(url.startswith(server.url) for url in page.asked)
    assert not page.said  # no script of the post's, and nothing that the page's own policy had to block


def test_a_hostile_forum_stays_inert_and_every_page_fits_a_phone(page, tmp_path):
    crawl(generate(3, **TRAITS | {"threads": 12}), tmp_path, ontology="health")
    hostile = SCRIPT + "w" * 80
    with serve(generate(3), lambda *_: Answer()) as listener, serving(tmp_path) as server:
        there = listener.origin
        body = f"""<meta http-equiv=refresh content="0;url={there}/moved"><link rel=stylesheet href={there}/css>
            <link rel=prefetch href={there}/next><style>@import "{there}/in"; p {{background: url({there}/bg)}}</style>
            <body onload="console.log('ran')"><p>Still legible {SCRIPT}<img src={there}/img><iframe src={there}/frame>
            </iframe><object data={there}/object></object><script src={there}/js></script><a href={there}/link>Go</a>
            <a href="javascript:console.log('ran')">Run</a><svg><image href="{there}/svg"/></svg>"""
        with Store(tmp_path) as store, store.writing() as connection:
            quotes, concepts = [{"author": hostile, "text": hostile}], [{"iri": hostile, "label": hostile, "count": 1}]
            words = dict.fromkeys(("author", "text", "date_text"), hostile) | {"html": body}
            script_url = "javascript:console.log('ran')"
            for table, values in (
                (schema.posts, words | {"url": script_url, "quotes": quotes, "concepts": concepts}),
                (schema.threads, {"title": hostile, "board": hostile}),
                (schema.urls, {"title": hostile}),
                (schema.forums, {"name": hostile}),
                (schema.pages, {"body": page_cache.compress(body.encode())}),
            ):
                connection.execute(update(table).values(values))
            thread, forum = connection.execute(select(schema.threads.c.id, schema.threads.c.forum_id)).first()

        page.goto(f"{server.url}/threads/{thread}?q=legible")
        expect(page.locator(".written mark.found").first).to_have_text("legible")
        expect(page.locator(".written a[href]", has_text="Run")).to_have_count(0)

        page.set_viewport_size({"width": 360, "height": 700})
        own = [f"/forums/{forum}{rest}" for rest in ("", "/threads", "/urls", "/missing", "/terms")]
        own += [f"/crawls/?forum={forum}", "/crawls/runs/1", f"/export?forum={forum}", f"/forget/thread?name={thread}"]
        for path in ["/", "/?q=migraine", f"/threads/{thread}", "/forums/", *own, "/ontology", "/pages/1"]:
            page.goto(server.url + path)
            while page.locator("[data-counting]").count():
                page.reload()
            assert SCRIPT in page.locator("main").inner_text(), path
            assert not page.locator("main script, main img, main iframe:not([sandbox]), a[href^=javascript]").count(), (
                path
            )
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        expect(page.frame_locator("iframe").locator("body")).to_contain_text("Still legible")

        page.get_by_role("link", name="Full size").click()
        page.get_by_text("Go", exact=True).click()
        page.get_by_text("Run", exact=True).click()
        expect(page).to_have_url(re.compile("/pages/1/content$"))
        assert page.evaluate("origin") == "null"
        assert listener.requests == []
    assert "ran" not in page.said
