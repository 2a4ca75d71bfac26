import json
import lzma

import pytest

from ontoforum.pages.document import Document
from ontoforum.pages.error_pages import find_obstacle
from ontoforum.urls.actions import is_action, is_sign_in, is_sign_out
from ontoforum.urls.states import Problem
from tests.corpora import corpus
from tests.synthetic import CHOICES, generate
from tests.synthetic.addresses import ACTIONS, Addresses

ENGINES = ("bbpress", "flaskbb", "fluxbb", "machina", "mybb", "nodebb", "phorum", "phpbb", "smf")


def rows(name):
    with lzma.open(corpus(name), "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


@pytest.mark.parametrize(
    "path",
    [
        "/ucp.php?mode=logout&sid=12",
        "/posting.php?mode=quote&p=4",
        "/viewtopic.php?t=4&watch=topic&hash=ab12",
        "/index.php?action=post;topic=2.0",
        "/index.php?action=markasread;sa=all",
        "/newreply.php?tid=4",
        "/misc.php?action=markread",
        "/member.php?action=logout&logoutkey=ab",
        "/posts/4/react?reaction_id=1",
        "/index.php?threads/a.4/watch",
        "/wp-login.php?action=logout&_wpnonce=ab",
        "/topic/4/post/create/",
        "/topic/delete/4",
        "/mark_favorite/4/",
    ],
)
def test_actions(path):
    assert is_action(f"http://a.test{path}")


@pytest.mark.parametrize(
    "path", ["/t/cannot-login/4", "/t/logout/4", "/c/react/5", "/news/", "/js/react.js", "/viewtopic.php?t=4&start=20"]
)
def test_names_are_no_actions(path):
    url = f"http://a.test{path}"
    assert (is_action(url), is_sign_in(url), is_sign_out(url)) == (False, False, False)


@pytest.mark.parametrize("urls", CHOICES["urls"])
def test_generated_actions_are_told_from_pages(urls):
    forum = generate(1, urls=urls)
    tools = {name: forum.origin + Addresses(forum.traits).tool(name, t=4) for name in ACTIONS}
    assert [name for name, url in tools.items() if not is_action(url)] == []
    assert [name for name, url in tools.items() if is_sign_in(url) or is_sign_out(url)] == ["login", "logout"]
    assert not any(is_action(forum.page_url(it, page)) for it in (*forum.boards, *forum.threads) for page in (1, 2))


@pytest.mark.parametrize("language", CHOICES["language"])
@pytest.mark.parametrize("seed", range(2))
def test_generated_obstacles_are_told_from_pages(language, seed):
    forum = generate(seed, language=language, urls="id", any_path=True, threads=12)

    def obstacle(url):
        return find_obstacle(Document(forum.get(url).body, url))

    assert obstacle(f"{forum.origin}/no/such/page") == "not_found"
    assert obstacle(forum.origin + Addresses(forum.traits).tool("login")) == "login_wall"
    assert {obstacle(forum.page_url(it)) for it in (*forum.boards, *forum.threads)} == {None}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_no_recorded_board_or_thread_is_an_action_or_an_obstacle(engine):
    header, *responses = rows(f"forumlab/recordings/{engine}.jsonl.xz")
    pages = [row for row in responses if row["kind"] in ("entry", "index", "thread") and row["status"] == 200]
    assert [row["path"] for row in pages if is_action(header["origin"] + row["path"])] == []
    shortest = sorted(pages, key=lambda row: len(row["body"]))[:20]
    assert [row["path"] for row in shortest if find_obstacle(Document(row["body"], header["origin"]))] == []


@pytest.mark.parametrize("name", ["kinds", "threads"])
def test_no_saved_board_or_thread_is_an_action_or_an_obstacle(name):
    pages = [row for row in rows(f"pages/{name}.jsonl.xz") if row["kind"] != "other"]
    assert [it["url"] for it in pages if is_action(it["url"]) or find_obstacle(Document(it["html"], it["url"]))] == []


@pytest.mark.parametrize(("box", "obstacle"), [("main", Problem.GATE), ('div class="cookie-banner"', None)])
def test_a_cookie_wall_is_a_gate_and_a_banner_is_none(box, obstacle):
    consent = f"<{box}><p>We use cookies.</p><button>Accept all</button></{box.split()[0]}>"
    html = f"<h1>Club</h1><p>Open</p><p>on</p><p>Mondays</p><p>only</p>{consent}"
    assert find_obstacle(Document(html, "http://a.test/")) is obstacle
