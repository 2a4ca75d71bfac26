"""`crawl --files` by the real command, against a forum and a picture host on two ports of this machine."""

import json
from types import SimpleNamespace

import pytest
from sqlalchemy import func, select

from ontoforum.store.database import Store
from ontoforum.store.schema import file_contents
from tests.commands import FULL_SPEED, ontoforum
from tests.exports.exporting import command
from tests.offline import stored_posts
from tests.synthetic import Answer, generate_plain, serve

pytestmark = pytest.mark.slow

PICTURES = ("one", "twin", "huge", "lost", "closed/hidden", "wall", "away")
PNG = {"Content-Type": "image/png"}


@pytest.fixture
def site():
    forum = generate_plain(1, threads=6)
    forum.edit_post(forum.threads[0], 1, "Here are my PICTURES from last week.")

    def hook(path, _):
        if path in answers:
            return answers[path]
        reply = forum.peek(forum.origin + path)
        sources = [*(f"/up/{name}.png" for name in PICTURES), f"{host.origin}/far.png"]
        body = reply.body.replace("PICTURES", "".join(f'<img src="{it}">' for it in sources))
        return Answer(reply.status, body.replace("</head>", '<link rel="stylesheet" href="/up/a.css"></head>'))

    with serve(generate_plain(), lambda *_: Answer(200, b"far", PNG)) as host, serve(forum, hook) as server:
        answers = {
            "/robots.txt": Answer(200, "User-agent: *\nDisallow: /up/closed/", {"Content-Type": "text/plain"}),
            "/up/one.png": Answer(200, b"same", PNG),
            "/up/twin.png": Answer(200, b"same", PNG),
            "/up/huge.png": Answer(200, bytes(5000), PNG),
            "/up/lost.png": Answer(404),
            "/up/wall.png": Answer(200, "<html><body><h1>Sorry, an error has occurred</h1></body></html>"),
            "/up/away.png": Answer(302, headers={"Location": f"{host.origin}/moved.png"}),
            "/up/a.css": Answer(200, "@import 'a.css'; p { background: url(bg.png) }", {"Content-Type": "text/css"}),
            "/up/bg.png": Answer(200, b"background", PNG),
        }
        yield SimpleNamespace(forum=forum, server=server, host=host)


def crawl(site, folder, *words):
    """The files that it asked the forum for, and the audit's number of those not held, by reason."""
    site.server.requests.clear()
    done = ontoforum("crawl", site.forum.entry, "--dir", folder, *FULL_SPEED, *words)
    assert done.returncode == 0, done.stderr
    audit = json.loads(command("audit", folder, "--json").stdout)["files"] or {"failed": []}
    asked = [path.removeprefix("/up/") for path in site.server.requests if path.startswith("/up/")]
    return asked, {it["reason"]: it["files"] for it in audit["failed"]}


def held(folder):
    with Store(folder) as store, store.reading() as connection:
        return connection.scalar(select(func.count()).select_from(file_contents))


def test_files_come_once_after_the_posts_and_go_with_them(site, tmp_path):
    limit = ("-s", "ONTOFORUM_FILE_MAXSIZE=4000")
    asked, failed = crawl(site, tmp_path, "--files", *limit)
    assert asked == [*(f"{name}.png" for name in PICTURES if "closed" not in name), "a.css", "bg.png"]
    paths = site.server.requests
    assert all(path.endswith((".png", ".css", ".gif", ".ico")) for path in paths[paths.index("/up/one.png") :])
    assert failed.pop("not_found") >= 1
    assert failed == {"too_large": 1, "robots_txt": 1, "error_page": 1, "off_site": 2}
    assert (held(tmp_path), site.host.requests) == (3, [])
    assert "--all-files" in command("audit", tmp_path).stdout

    assert crawl(site, tmp_path)[0] == []
    asked, failed = crawl(site, tmp_path, "--files")
    assert (asked, held(tmp_path)) == (["huge.png", "wall.png", "away.png"], 4)

    pictured = next(post for post in stored_posts(tmp_path) if post["files"])
    assert "2 files" in command("forget", tmp_path, "--post", pictured["id"], "--yes").stdout
    assert held(tmp_path) == 2
    command("forget", tmp_path, "--forum", pictured["forum_id"], "--yes")
    assert held(tmp_path) == 0


def test_other_hosts_are_asked_only_on_request_and_under_the_address_rules(site, tmp_path):
    _, failed = crawl(site, tmp_path, "--all-files")
    # The user has named only the forum's private address, which may pass a request on.
    assert (failed["private_address"], "off_site" in failed) == (1, False)
    assert [path for path in site.host.requests if path != "/robots.txt"] == ["/moved.png"]


def test_no_file_is_asked_for_once_the_room_is_used_up(site, tmp_path):
    asked, failed = crawl(site, tmp_path, "--files", "-s", "ONTOFORUM_FILES_MAXSIZE=100")
    assert (asked, held(tmp_path)) == (["one.png", "twin.png", "huge.png"], 1)
    assert failed["no_room"] >= 6
