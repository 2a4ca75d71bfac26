import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.access.sites import CHALLENGE, cached_pages, cookie_file, forum_answer, site, small_forum, text_file
from tests.commands import scrapy_crawl
from tests.scoring import mistakes
from tests.synthetic import Answer

pytestmark = pytest.mark.slow

SPLASH = Path("/opt/ontoforum-splash/bin/splash")
SHELL = '<!DOCTYPE html><html lang="en"><head><script src="/app.js"></script></head><body>Loading</body></html>'
APPS = {
    "splash": """var request = new XMLHttpRequest();
        request.open("GET", "/api" + location.pathname + location.search + "~_=" + Date.now());
        request.onload = function () {
          if (request.status == 200) document.documentElement.innerHTML = JSON.parse(request.responseText).page;
        };
        addEventListener("load", function () { request.send(); });""",
    "browser": """addEventListener("load", async () => {
          const answer = await fetch(`/api${location.pathname}${location.search}`);
          document.documentElement.innerHTML = (await answer.json())?.page;
        });""",
}
UNRULY = """<html><body><p>Hello</p><img src="OTHER/image"><iframe src="OTHER/frame"></iframe><script>
function get(url) { var request = new XMLHttpRequest(); request.open("GET", url); request.send(); }
["/allowed", "/logout", "/closed", "/bounce", "OTHER/data"].forEach(get);
try { new WebSocket("OTHER/socket".replace("http", "ws")); } catch (error) {}
try { window.open("OTHER/window"); } catch (error) {}
setTimeout(function () { location.href = "/logout"; }, 50);
</script></body></html>"""


@pytest.fixture(scope="module")
def splash_url():
    if not SPLASH.exists():
        pytest.skip("Splash is not installed; run .ci/install-renderers")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        Path(home).chmod(0o777)
        server = subprocess.Popen(
            [SPLASH, "--ip", "127.0.0.1", "--port", str(port), "--disable-ui", "--browser-engines", "webkit"],
            env={"HOME": home, "PATH": "/usr/bin:/bin"},
            cwd=home,
            user="nobody" if os.geteuid() == 0 else None,  # Qt refuses root
            start_new_session=True,  # it starts an X server of its own
        )
        try:
            deadline = time.monotonic() + 120
            while True:
                with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/_ping"):
                    break
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
            server.wait()


@pytest.fixture(params=["splash", "browser"])
def render(request, tmp_path):
    """Crawls with one of the renderers."""
    if request.param == "browser" and not shutil.which("chromium"):
        pytest.skip("Chromium is not installed; run .ci/install-renderers")
    settings = {"SPLASH_URL": request.getfixturevalue("splash_url")} if request.param == "splash" else {}

    def crawl(url, *words, **env):
        env = {"ONTOFORUM_RENDER_WAIT": "0.3"} | settings | env
        done = scrapy_crawl("forum", tmp_path, *words, url=url, render=request.param, env=env)
        assert "Traceback" not in done.stderr
        return done

    crawl.app, crawl.env = APPS[request.param], settings
    return crawl


def script_built(forum, app):
    def answer(request):
        forum.origin = f"http://{request.headers['Host']}"
        if request.path == "/app.js":
            return Answer(200, app, {"Content-Type": "text/javascript"})
        if request.path == "/old":
            return Answer(200, "<script>location.replace('/')</script>")
        page = forum_answer(forum, forum.origin + request.path.removeprefix("/api").partition("~")[0])
        if request.path.startswith("/api/"):
            data = json.dumps({"page": page.body}, ensure_ascii=False)
            return Answer(page.status, data, {"Content-Type": "application/json"})
        return Answer(200, SHELL, {"ETag": '"shell"'}) if page.status == 200 else page

    return answer


def test_a_script_built_forum_is_crawled_whole(render):
    forum = small_forum(threads=8, mean_posts=3, lone_board=False, empty_board=False, language="de")
    with site(script_built(forum, render.app)) as server:
        done = render(f"{server.origin}/old", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=2")
    assert (done.reason, len(done.items)) == ("finished", forum.post_count)
    assert mistakes(forum, done.items) == []
    assert all(item["url"].startswith(server.origin) for item in done.items)
    assert [request.path for request in server.seen].count("/app.js") == 1
    assert all(request.headers["User-Agent"].startswith("ontoforum/") for request in server.seen)


def test_an_update_renders_without_being_told_again(render, tmp_path):
    forum = small_forum(threads=3, mean_posts=2, boards=1, lone_board=False, empty_board=False)
    with site(script_built(forum, render.app)) as server:
        render(server.origin)
        forum.add_reply(forum.threads[0], "One more.")
        update = scrapy_crawl("forum", tmp_path, url=server.origin, env=render.env)
        assert (update.reason, [item["text"] for item in update.items]) == ("finished", ["One more."])
        assert scrapy_crawl("forum", tmp_path, url=server.origin, render="off").reason != "finished"


def test_scripts_see_a_mislabelled_page_in_the_users_encoding(render):
    html = """<p id="a">Ян</p><script>var request = new XMLHttpRequest();
        request.open("GET", "/saw/" + encodeURIComponent(a.textContent)); request.send();</script>"""
    with site(lambda request: Answer(200, html.encode("cp1251"))) as server:
        render(server.origin, "-s", "ONTOFORUM_ENCODING=windows-1251")
    assert "/saw/Ян" in [unquote(request.path) for request in server.seen]


def test_letters_beyond_the_users_encoding_survive_rendering(render):
    forum = small_forum(threads=8, mean_posts=3, lone_board=False, empty_board=False, language="de")
    with site(script_built(forum, render.app)) as server:
        done = render(server.origin, "-s", "ONTOFORUM_ENCODING=windows-1251")
    assert (len(done.items), mistakes(forum, done.items)) == (forum.post_count, [])


def test_scripts_keep_to_the_crawls_rules(render, tmp_path):
    def answer(request):
        return {
            "/robots.txt": text_file("User-agent: *\nDisallow: /closed\nCrawl-delay: 0.3"),
            "/bounce": Answer(302, headers={"Location": "/logout"}),
            "/": Answer(200, UNRULY.replace("OTHER", other.origin)),
        }.get(request.path, Answer(404))

    with site() as other, site(answer) as server:
        render(server.origin, ONTOFORUM_COOKIES=str(cookie_file(tmp_path, "sid", "mine")))
    cookies = {request.path: request.headers["Cookie"] for request in server.seen}
    assert cookies == {"/robots.txt": None, "/": "sid=mine", "/allowed": "sid=mine", "/bounce": "sid=mine"}
    assert other.seen == []
    assert min(later.at - earlier.at for earlier, later in pairwise(server.seen)) >= 0.3


def test_a_public_pages_scripts_reach_no_private_address(render):
    def answer(request):
        page = f'<script src="{private.origin}/a.js"></script><script>location.href = "{private.origin}/"</script>'
        return Answer(200, page)

    with site() as private, site(answer) as proxy:
        words = ("-s", "TWISTED_DNS_RESOLVER=tests.access.resolver.MockResolver")
        done = render("http://forum.test/", *words, http_proxy=proxy.origin, no_proxy="", NO_PROXY="")
    assert done.reason == "private_address"
    assert private.seen == []
    assert {request.path for request in proxy.seen} == {"http://forum.test/robots.txt", "http://forum.test/"}


def test_a_challenge_is_not_run(render):
    with site(lambda request: Answer(200, CHALLENGE)) as server:
        assert render(server.origin).reason == "blocked"
    assert "/solved" not in [request.path for request in server.seen]


def test_a_script_that_never_ends_costs_only_its_page(tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed; run .ci/install-renderers")
    with site(lambda request: Answer(200, "<script>while (true);</script>")) as server:
        done = scrapy_crawl("forum", tmp_path, "-s", "DOWNLOAD_TIMEOUT=3", url=server.origin, render="browser")
    assert "script timeout" in done.stderr


def test_a_shell_without_rendering_names_the_option(tmp_path):
    with site(script_built(small_forum(), "")) as server:
        done = scrapy_crawl("forum", tmp_path, url=server.origin)
    assert done.reason == "needs_script"
    assert "render=browser" in done.stderr
    assert cached_pages(tmp_path) == []


def test_a_missing_renderer_is_named(tmp_path):
    with site(script_built(small_forum(), "")) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        env = {"SPLASH_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}", "ONTOFORUM_CHROMIUM": str(tmp_path / "none")}
        for name, words in (("splash", "start it, or set SPLASH_URL"), ("browser", "needs Chromium")):
            assert words in scrapy_crawl("forum", tmp_path, url=server.origin, render=name, env=env).stderr
