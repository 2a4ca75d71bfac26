import base64
import json
import re
import secrets
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from demo.forum import DemoForum
from tests.access.sites import PASSWORD_FORM, cookie_file, forum_answer, is_thread, site, small_forum, traces
from tests.commands import scrapy_crawl
from tests.crawling.forums import deleted, tiny_forum
from tests.synthetic import Answer

pytestmark = pytest.mark.slow

DEBUG = ("-L", "DEBUG", "-s", "COOKIES_DEBUG=True")
TOKEN = "5f4dcc3b5aa765d61d8327deb882cf99"
PASSWORD = "correct-horse"
GATE = (
    '<html><body><p>Are you 18 or older?</p><form method="post"><button name="adult">Yes</button></form></body></html>'
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with DemoForum(tmp_path_factory.mktemp("demo")) as forum:
        yield forum


def assert_whole(demo, done):
    assert done.reason == "finished"
    assert any(post.members_only for post in demo.posts())
    assert sorted((item["title"], item["position"]) for item in done.items) == sorted(
        (post.title, post.position) for post in demo.posts()
    )
    assert all(item["members_only"] for item in done.items)
    assert not any("logout" in path for path in demo.requests())


def test_the_demo_forums_lounge_by_form(demo, tmp_path):
    env = {"ONTOFORUM_USERNAME": demo.member_name, "ONTOFORUM_PASSWORD": demo.member_password}
    done = scrapy_crawl("forum", tmp_path, *DEBUG, url=demo.deep_url, env=env | {"ONTOFORUM_LOGIN_URL": demo.login_url})
    assert_whole(demo, done)
    assert demo.member_password not in traces(tmp_path, done)
    assert "sessionid" not in traces(tmp_path, done)


def test_the_demo_forums_lounge_by_cookies(demo, tmp_path):
    jar = CookieJar()
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))
    with browser.open(demo.login_url) as page:
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', page.read().decode())[1]
    form = {"csrfmiddlewaretoken": token, "username": demo.member_name, "password": demo.member_password}
    browser.open(demo.login_url, urlencode(form | {"next": demo.entry}).encode()).close()
    path = tmp_path / "cookies.json"
    path.write_text(json.dumps([{"domain": it.domain, "name": it.name, "value": it.value} for it in jar]))
    done = scrapy_crawl("forum", tmp_path, *DEBUG, "-s", f"ONTOFORUM_COOKIES={path}", url=demo.members_url)
    assert_whole(demo, done)
    assert not any(cookie.value in traces(tmp_path, done) for cookie in jar)


def test_a_wrong_password_is_tried_once(demo, tmp_path):
    (tmp_path / "me").write_text(f"{demo.member_name}\nwrong\n")
    env = {"ONTOFORUM_LOGIN_URL": demo.login_url, "ONTOFORUM_CREDENTIALS": str(tmp_path / "me")}
    before = len(demo.requests())
    done = scrapy_crawl("forum", tmp_path, url=demo.entry, env=env)
    assert (done.reason, done.items) == ("login_lost", [])
    assert "did not accept the name and password" in done.stderr
    assert demo.requests()[before:] == ["/robots.txt", "/accounts/login/", "/accounts/login/"]


class Club:
    """A forum whose threads are for members. Its link to sign out repeats the cookie, and works."""

    def __init__(self, wall=None, lasts=None):
        self.forum = small_forum(threads=20)
        self.wall = wall or Answer(200, PASSWORD_FORM)
        self.is_valid, self.lasts, self.overrides = True, lasts, {}

    def __call__(self, request):
        self.forum.origin = f"http://{request.headers['Host']}"
        if answer := self.overrides.get(request.path):
            return answer
        if request.method == "POST":
            self.is_valid = f"pass={PASSWORD}" in request.body
            return Answer(302, headers={"Location": f"/?sid={TOKEN}", "Set-Cookie": f"sid={TOKEN}; Path=/"})
        if request.path == "/login":
            return Answer(200, PASSWORD_FORM)
        if is_thread(request.path) and self.lasts is not None:
            self.lasts -= 1
        self.is_valid &= "logout" not in request.path and not (is_thread(request.path) and self.lasts == 0)
        answer = forum_answer(self.forum, self.forum.origin + request.path)
        if self.is_valid and TOKEN in request.headers.get("Cookie", ""):
            body = answer.body.replace("</body>", f'<a href="/logout?key={TOKEN}">Log out</a></body>')
            return Answer(answer.status, body, answer.headers)
        return self.wall if is_thread(request.path) else answer


def with_cookies(folder):
    return {"ONTOFORUM_COOKIES": str(cookie_file(folder, "sid", TOKEN))}


def with_password(server):
    return {"ONTOFORUM_LOGIN_URL": f"{server.origin}/login", "ONTOFORUM_USERNAME": "me", "ONTOFORUM_PASSWORD": PASSWORD}


def test_a_mislabelled_form_is_sent_in_the_users_encoding(tmp_path):
    club = Club()
    with site(club) as server:
        env = with_password(server) | {"ONTOFORUM_USERNAME": "Ян"}
        scrapy_crawl("forum", tmp_path, "-s", "ONTOFORUM_ENCODING=windows-1251", url=server.origin, env=env)
    assert [request.body for request in server.seen if request.method == "POST"] == [f"user=%DF%ED&pass={PASSWORD}"]


def test_f22_a_wall_is_reported_and_not_kept(tmp_path):
    with site(Club()) as server:
        done = scrapy_crawl("forum", tmp_path, url=server.origin)
    assert "You must be logged in" not in traces(tmp_path, done)
    assert (done.reason, done.items) == ("login_wall", [])


def test_f22_own_cookies_pass_the_wall(tmp_path):
    club = Club()
    with site(club) as server, site() as other:
        # One thread is closed even to this member, and a second seed leads to another host.
        closed = club.forum.threads[0]
        club.overrides = {f"/t/{closed.id}": club.wall, "/away": Answer(302, headers={"Location": other.origin})}
        (tmp_path / "seeds").write_text(f"{server.origin}/away\n{server.origin}/")
        done = scrapy_crawl("forum", tmp_path, *DEBUG, seeds=tmp_path / "seeds", env=with_cookies(tmp_path))
    assert (done.reason, len(done.items)) == ("finished", club.forum.post_count - len(closed.posts))
    assert TOKEN not in traces(tmp_path, done)
    assert {request.headers["Cookie"] for request in other.seen} == {None}


@pytest.mark.parametrize("wall", [None, Answer(302, headers={"Location": "/login"})], ids=["form", "redirect"])
def test_f23_lost_cookies_stop_the_crawl_and_new_ones_resume_it(tmp_path, wall):
    club = Club(wall, lasts=14)
    with site(club) as server:
        first = scrapy_crawl("forum", tmp_path, url=server.origin, env=with_cookies(tmp_path))
        club.is_valid = True
        second = scrapy_crawl("forum", tmp_path, url=server.origin, env=with_cookies(tmp_path))
    assert (first.reason, second.reason) == ("login_lost", "finished")
    assert len({item["id"] for item in first.items + second.items}) == club.forum.post_count
    assert not any("logout" in request.path for request in server.seen)


def test_f23_with_a_password_the_crawl_signs_in_again_once(tmp_path):
    club = Club(lasts=14)
    with site(club) as server:
        words = (*DEBUG, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=4")
        done = scrapy_crawl("forum", tmp_path, *words, url=server.origin, env=with_password(server))
    assert (done.reason, len(done.items)) == ("finished", club.forum.post_count)
    assert sum(request.method == "POST" for request in server.seen) == 2
    assert PASSWORD not in traces(tmp_path, done)
    assert TOKEN not in traces(tmp_path, done)


class Lounge:
    """A forum that never links to a login, and whose second board does not exist for guests."""

    def __init__(self, rotates=False):
        self.forum = tiny_forum(no_account_links=True)
        self.token, self.rotates, self.served_at = TOKEN, rotates, 0.0

    def __call__(self, request):
        forum = self.forum
        forum.origin = f"http://{request.headers['Host']}"
        if request.path == "/login" and request.method == "GET":
            self.served_at = request.at
            return Answer(200, PASSWORD_FORM)
        is_member = f"sid={self.token}" in request.headers.get("Cookie", "")
        if request.method == "POST" and request.at - self.served_at < 1:
            return Answer(200, PASSWORD_FORM)
        if request.method == "POST" or (is_member and self.rotates):
            self.token = secrets.token_hex(16)
        reply = forum.peek(forum.origin + request.path.removesuffix("login"), () if is_member else forum.boards[1:])
        is_renewed = is_member or request.method == "POST"
        return Answer(reply.status, reply.body, {"Set-Cookie": f"sid={self.token}; Path=/"} if is_renewed else {})


def test_an_expired_cookie_is_noticed_where_no_page_says_so(tmp_path):
    with site(lounge := Lounge(rotates=True)) as server:
        first = scrapy_crawl("forum", tmp_path, url=server.origin, env=with_cookies(tmp_path))
        second = scrapy_crawl("forum", tmp_path, url=server.origin, refresh="all", env=with_cookies(tmp_path))
    assert (first.reason, len(first.items)) == ("finished", lounge.forum.post_count)
    assert (second.reason, deleted(tmp_path / "data")) == ("login_lost", 0)
    assert not (tmp_path / "data" / "cookies").exists()


def test_rotated_cookies_are_kept_privately_until_the_user_exports_new_ones(tmp_path):
    env = with_cookies(tmp_path) | {"ONTOFORUM_KEEP_COOKIES": "True"}
    with site(lounge := Lounge(rotates=True)) as server:
        runs = [scrapy_crawl("forum", tmp_path, *DEBUG, url=server.origin, env=env) for _ in range(2)]
        lounge.token = "anew" + TOKEN
        cookie_file(tmp_path, "sid", lounge.token)
        runs.append(scrapy_crawl("forum", tmp_path, *DEBUG, url=server.origin, env=env))
    assert [run.reason for run in runs] == ["finished"] * 3
    (kept,) = (tmp_path / "data" / "cookies").iterdir()
    assert (kept.stat().st_mode & 0o777, lounge.token in kept.read_text()) == (0o600, True)
    kept.unlink()
    assert lounge.token not in traces(tmp_path, runs[-1])


def test_a_password_renews_a_login_that_was_lost_without_a_sign(tmp_path):
    with site(lounge := Lounge()) as server:
        env = with_password(server) | {"ONTOFORUM_KEEP_COOKIES": "1"}
        scrapy_crawl("forum", tmp_path, url=server.origin, env=env)
        lounge.token = "expired"
        lounge.forum.add_thread(lounge.forum.boards[1], text="For members")
        done = scrapy_crawl("forum", tmp_path, url=server.origin, env=env)
    assert (done.reason, [item["text"] for item in done.items]) == ("finished", ["For members"])
    assert sum(request.method == "POST" for request in server.seen) == 2


def test_a_gate_is_named_and_its_consent_cookie_is_no_login(tmp_path):
    forum = tiny_forum()

    def answer(request):
        url = forum.origin + request.path
        if "adult=1" not in request.headers.get("Cookie", "") and forum.peek(url, forum.boards[1:]).status == 404:
            return Answer(200, GATE) if forum.peek(url).status == 200 else Answer(404)
        return forum_answer(forum, url)

    with site(answer) as server:
        forum.origin = server.origin
        first = scrapy_crawl("forum", tmp_path, url=server.origin)
        env = {"ONTOFORUM_COOKIES": str(cookie_file(tmp_path, "adult", "1"))}
        second = scrapy_crawl("forum", tmp_path, url=server.origin, env=env)
    assert (first.reason, second.reason) == ("gate", "finished")
    assert repr(forum.boards[1].name) in first.stderr
    assert len(first.items + second.items) == forum.post_count
    assert not any(item["members_only"] for item in second.items)


def test_a_seed_that_is_an_action_goes_without_cookies(tmp_path):
    with site() as server:
        scrapy_crawl("forum", tmp_path, url=f"{server.origin}/logout", env=with_cookies(tmp_path))
    assert [request.headers["Cookie"] for request in server.seen if request.path == "/logout"] == [None]


@pytest.mark.parametrize("way", ["action", "redirect"])
def test_the_password_goes_to_no_other_host(tmp_path, way):
    def answer(request):
        if request.method == "POST":
            return Answer(307, headers={"Location": f"{other.origin}/in"})
        return Answer(200, PASSWORD_FORM.replace("/login", f"{other.origin}/in") if way == "action" else PASSWORD_FORM)

    with site() as other, site(answer) as server:
        done = scrapy_crawl("forum", tmp_path, url=server.origin, env=with_password(server))
    assert (done.reason, other.seen) == ("login_lost", [])


def test_a_password_in_the_url_is_refused_and_works_from_the_environment(tmp_path):
    forum, secret = small_forum(), base64.b64encode(f"me:{PASSWORD}".encode()).decode()

    def answer(request):
        is_known = request.headers["Authorization"] == f"Basic {secret}"
        return forum_answer(forum, forum.origin + request.path) if is_known else Answer(401)

    with site(answer) as server:
        forum.origin = server.origin
        done = scrapy_crawl("forum", tmp_path, *DEBUG, url=server.origin.replace("//", f"//me:{PASSWORD}@"))
        assert (done.reason, server.seen) == ("bad_input", [])
        assert PASSWORD not in done.stderr
        done = scrapy_crawl("forum", tmp_path, *DEBUG, url=server.origin, env={"ONTOFORUM_HTTP_AUTH": f"me:{PASSWORD}"})
    assert len(done.items) == forum.post_count
    assert PASSWORD not in traces(tmp_path, done)
    assert secret not in traces(tmp_path, done)
