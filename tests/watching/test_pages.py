from contextlib import closing

import feedparser
import pytest

from ontoforum.web.app import create_app
from ontoforum.web.site import Site
from tests.watching.storing import post, watch
from tests.web.visitor import Visitor, link, texts

MARKUP = "]]><script>alert(1)</script> &amp; <b>"


@pytest.fixture
def visitor(store):
    with closing(Site(store.folder)) as site:
        yield Visitor(site, create_app(site).test_client())


def test_matches_are_listed_newest_first_by_watch_and_by_page(store, visitor, hook):
    assert "none yet" in visitor.page("/watches/").text()
    watch(store, {"a/b & c": "fever", "coughs": "cough"}, webhook=hook.url)
    post(store, *(f"fever {number}" for number in range(21)), "a cough")
    page = visitor.page("/watches/")
    assert texts(page, "#total") == ["22 matches"]
    assert texts(page, ".prose")[:2] == ["a cough", "fever 20"]
    own = visitor.page(link(page, "a/b & c"))
    assert set(texts(own, "mark")) == {"fever"}
    assert texts(visitor.page(link(own, "Next")), ".prose") == ["fever 0"]
    listing = visitor.page("/watches/all")
    assert texts(listing, "td .badge") == ["21 waiting", "1 waiting"]
    assert "secret-path" not in own.html + listing.html
    visitor.page("/watches/", 404, watch="no\0such")


def test_forum_text_stays_text_on_the_page_and_in_the_feed(store, visitor):
    watch(store, {"w": "fever", "other": "fever"})
    post(store, f"fever\x08 {MARKUP}", title=MARKUP, author=MARKUP, url="javascript:alert(1)")
    page = visitor.page("/watches/", watch="w")
    assert texts(page, "h3") == [MARKUP]
    assert not page.css("main script, main b")
    answer = visitor.client.get(link(page, "Atom feed"))
    assert answer.mimetype == "application/atom+xml"
    feed = feedparser.parse(answer.data, response_headers={"content-type": answer.content_type})
    assert (feed.bozo, feed.version, feed.feed.title) == (False, "atom10", "ontoforum: w")
    (entry,) = feed.entries
    assert (entry.title, entry.title_detail.type, entry.author_detail.name) == (MARKUP, "text/plain", MARKUP)
    assert (entry.content[0].value, entry.content[0].type) == (f"fever {MARKUP}", "text/plain")
    assert entry.updated_parsed
    assert not entry.get("links")
    assert (
        visitor.client.get(link(page, "Atom feed"), headers={"If-None-Match": answer.headers["ETag"]}).status_code
        == 304
    )


def test_a_pseudonymous_watch_shows_no_name(store, visitor):
    watch(store, {"w": "fever"}, pseudonymize=True)
    post(store, "A fever. Yours, Annabel", author="Annabel")
    for path in ("/watches/", "/watches/feed.atom"):
        shown = visitor.client.get(path).text
        assert "Yours, user-" in shown
        assert "Annabel" not in shown
