import base64
import gzip

import pytest

from ontoforum.access.addresses import is_private
from ontoforum.pages.limits import MOST_BYTES
from tests.access.sites import forum_answer, site, small_forum, traces
from tests.commands import scrapy_crawl
from tests.crawling.forums import gist, tiny_forum, truth
from tests.synthetic import Answer, serve

pytestmark = pytest.mark.slow

MOCKED_DNS = ("-s", "TWISTED_DNS_RESOLVER=tests.access.resolver.MockResolver")


def redirect(url):
    return Answer(302, headers={"Location": url})


def through(proxy, credentials=""):
    address = proxy.origin.replace("//", f"//{credentials}")
    return {"http_proxy": address, "https_proxy": address, "no_proxy": "", "NO_PROXY": ""}


def test_hostile_answers_cost_one_page_each(tmp_path):
    forum = small_forum(threads=24, mean_posts=1.5, posts_per_page=20, stickies="none", sidebar=False)
    huge = b"<p>" + b" " * MOST_BYTES
    (tmp_path / "private.html").write_text("<p>a local file")
    with site() as other:
        answers = [
            Answer(200, huge),
            Answer(200, gzip.compress(huge, 1), {"Content-Encoding": "gzip"}),
            redirect("/loop"),
            redirect((tmp_path / "private.html").as_uri()),
            redirect(other.origin),
            redirect("/logout"),
            redirect("http://["),
        ]
        threads = list(forum.threads)[: len(answers)]
        traps = {f"/t/{thread.id}": answer for thread, answer in zip(threads, answers, strict=True)}
        with serve(forum, lambda path, _: (traps | {"/loop": redirect("/loop")}).get(path)) as server:
            done = scrapy_crawl("forum", tmp_path, url=forum.entry)
    assert len(done.items) == forum.post_count - sum(len(thread.posts) for thread in threads)
    assert done.reason == "pages_failed"
    for words in ("2 too large", "1 redirect loop", "2 off site", "1 action", "1 bad address"):
        assert words in done.stderr
    assert other.seen == []
    assert "/logout" not in server.requests
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["127.0.0.1", "intranet.forum.test"])
def test_a_public_seed_cannot_lead_to_a_private_address(tmp_path, name):
    with site() as private, site(lambda request: redirect(f"http://{name}:{private.port}/")) as proxy:
        done = scrapy_crawl("forum", tmp_path, *MOCKED_DNS, url="http://forum.test/", env=through(proxy))
    assert done.reason == "private_address"
    assert {request.path for request in proxy.seen} == {"http://forum.test/robots.txt", "http://forum.test/"}
    assert private.seen == []


def test_a_moved_forum_is_crawled_through_a_proxy_but_not_its_private_subdomain(tmp_path):
    forum = small_forum()
    trap = forum.threads[0]

    def answer(request):
        if request.path.startswith("http://old.test/"):
            return redirect(forum.entry)
        return (
            redirect("http://intranet.forum.test/") if request.path == trap.url else forum_answer(forum, request.path)
        )

    with site(answer) as proxy:
        env = through(proxy, "me:proxy-secret@")
        done = scrapy_crawl("forum", tmp_path, *MOCKED_DNS, "-L", "DEBUG", url="http://old.test/", env=env)
    assert len(done.items) == forum.post_count - len(trap.posts)
    assert "1 private address" in done.stderr
    assert not any("intranet" in request.path for request in proxy.seen)
    secret = base64.b64encode(b"me:proxy-secret").decode()
    assert {request.headers["Proxy-Authorization"] for request in proxy.seen} == {f"Basic {secret}"}
    assert "proxy-secret" not in traces(tmp_path, done)
    assert secret not in traces(tmp_path, done)


def test_a_private_seed_may_move_to_another_private_address(tmp_path):
    forum = small_forum()
    with serve(forum), site(lambda request: redirect(forum.entry)) as old:
        assert len(scrapy_crawl("forum", tmp_path, url=old.origin).items) == forum.post_count


def test_a_proxy_that_wants_a_password_is_named(tmp_path):
    with site(lambda request: Answer(407)) as proxy:
        done = scrapy_crawl("forum", tmp_path, *MOCKED_DNS, url="http://forum.test/", env=through(proxy))
    assert "the proxy does not accept" in done.stderr


def test_which_addresses_are_private():
    private = ["127.0.0.1", "10.1.2.3", "100.64.0.1", "0.0.0.0", "::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
    public = ["100.128.0.1", "172.32.0.1", "2a00::1", "::ffff:172.32.0.1"]
    assert list(filter(is_private, private + public)) == private


def test_a_thread_whose_slug_is_an_action_is_fetched_for_its_title(tmp_path):
    forum = tiny_forum(urls="slug")
    for board, title in zip(forum.boards, ("Login", "Report"), strict=True):
        forum.add_reply(forum.add_thread(board, title))
    with serve(forum):
        done = scrapy_crawl("forum", tmp_path, url=forum.entry)
    assert gist(done.items) == truth(forum.threads)
