from collections.abc import Iterator
from urllib.error import URLError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from selectolax.lexbor import LexborHTMLParser

from demo.forum import DemoForum

pytestmark = pytest.mark.slow


class Browser:
    def __init__(self) -> None:
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def open(self, url: str, form: dict[str, str] | None = None) -> LexborHTMLParser:
        with self._opener.open(url, urlencode(form).encode() if form else None, timeout=30) as response:
            self.url = response.url
            return LexborHTMLParser(response.read())

    def follow(self, page: LexborHTMLParser, label: str) -> LexborHTMLParser:
        link = next(link for link in page.css("a") if link.text(strip=True) == label)
        return self.open(urljoin(self.url, link.attributes["href"]))


@pytest.fixture(scope="module")
def forum(tmp_path_factory: pytest.TempPathFactory) -> Iterator[DemoForum]:
    with DemoForum(tmp_path_factory.mktemp("demo")) as forum:
        yield forum
    with pytest.raises(URLError):
        Browser().open(forum.home)


def test_the_deep_page_shows_the_posts_of_the_truth(forum: DemoForum) -> None:
    page = Browser().open(forum.deep_url)
    expected = [post for post in forum.posts() if post.title == page.css_first("h1").text(strip=True)][4:8]
    assert page.css(".post-signature")
    assert page.css(".post-content blockquote")
    page.strip_tags(["blockquote"])
    assert [body.text().strip() for body in page.css(".post-content")] == [post.text for post in expected]
    assert forum.deep_url.endswith(forum.requests()[-1])


def test_new_posts_can_be_reached_from_the_home_page(forum: DemoForum) -> None:
    forum.add_thread("Workshop", "A squeaky door", "new_newt", "Oil or wax?")
    forum.add_reply("A squeaky door", "tin_badger", "Wax.")
    browser = Browser()
    page = browser.open(forum.home)
    for label in ("Forum", "Workshop", "A squeaky door"):
        page = browser.follow(page, label)
    assert [body.text().strip() for body in page.css(".post-content")] == ["Oil or wax?", "Wax."]
    assert [(post.position, post.author) for post in forum.posts()[-2:]] == [(1, "new_newt"), (2, "tin_badger")]


def test_a_reply_to_an_unknown_thread_is_refused(forum: DemoForum) -> None:
    with pytest.raises(LookupError, match="No thread"):
        forum.add_reply("Never written", "tin_badger", "Hello?")


def test_the_lounge_opens_to_members_only(forum: DemoForum) -> None:
    browser = Browser()
    form = {
        field.attributes["name"]: field.attributes.get("value")
        for field in browser.open(forum.members_url).css("form[method=post] input")
    }
    assert browser.url.startswith(forum.login_url)
    lounge = browser.open(forum.login_url, form | {"username": forum.member_name, "password": forum.member_password})
    assert browser.url == forum.members_url
    titles = {post.title for post in forum.posts() if post.members_only}
    assert titles == {link.text(strip=True) for link in lounge.css("a.topic-name-link")} != set()
