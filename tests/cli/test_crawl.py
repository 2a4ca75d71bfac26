"""The commands that crawl, and `scrapy crawl`, as a user runs them."""

import socket
from collections import Counter

import pytest

from demo.forum import DemoForum
from tests.commands import FULL_SPEED, json_lines, ontoforum, scrapy_crawl
from tests.crawling.forums import gist, live, plain_forum, query, truth, words
from tests.synthetic import Answer, serve

pytestmark = pytest.mark.slow

BROCHURE = "<html><title>Bakery</title><body><h1>Bakery</h1><p>We bake bread every morning. Come by.</p></body></html>"


def test_the_demo_forum_is_crawled_from_a_deep_page_and_then_updated(tmp_path):
    with DemoForum(tmp_path / "demo") as demo:

        def run():
            before = len(demo.requests())
            done = scrapy_crawl("forum", tmp_path, url=demo.deep_url)
            assert done.reason == "finished"
            return done.items, len(demo.requests()) - before

        public = [post for post in demo.posts() if not post.members_only]
        found = [
            (it["board"], it["title"], it["position"], it["author"], it["date"][:16], words(it["text"]))
            for it in run()[0]
        ]
        assert sorted(found) == sorted(
            (it.board, it.title, it.position, it.author, it.date.isoformat()[:16], words(it.text)) for it in public
        )
        nothing, idle = run()
        assert not nothing
        for number, (title, _) in enumerate(Counter(post.title for post in public).most_common()[::2][:5]):
            demo.add_reply(title, "new_newt", f"News {number}")
        for number in (5, 6):
            demo.add_thread(public[-number * 5].board, f"Subject {number}", "new_newt", f"News {number}")
        new, busy = run()
    assert sorted(post["text"] for post in new) == [f"News {number}" for number in range(7)]
    assert idle <= 3
    assert busy <= idle + 2 * 7  # each change costs its thread's page, and at most its board's too


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("arguments", "reason", "phrase"),
    [
        ({"seeds": "{empty}"}, "bad_input", "has no URLs"),
        ({"url": "ftp://127.0.0.1/"}, "bad_input", "not a web address"),
        ({"url": "{site}", "ontology": "missing.owl"}, "bad_input", "missing.owl"),
        ({"url": "{site}", "ontolgy": "health"}, "bad_input", "Did you mean"),
        ({"url": "{nobody}"}, "unreachable", "cannot be reached"),
        ({"url": "{site}"}, "no_forum", "No forum was found"),
    ],
    ids=["no-seeds", "bad-url", "no-ontology", "misspelt", "unreachable", "no-forum"],
)
def test_bad_input_gets_one_message_and_spares_an_earlier_feed(tmp_path, closed_port, arguments, reason, phrase):
    (tmp_path / "empty").write_text("# nothing yet\n")
    (tmp_path / "out.jsonl").write_text('{"id": "earlier"}\n')
    with serve(plain_forum(), lambda *_: Answer(200, BROCHURE)) as server:
        places = {"empty": tmp_path / "empty", "site": server.origin, "nobody": f"http://127.0.0.1:{closed_port}/"}
        given = {name: value.format(**places) for name, value in arguments.items()}
        spider = scrapy_crawl("forum", tmp_path, **given)
        options = [value if name == "url" else f"--{name}={value}" for name, value in given.items()]
        command = ontoforum("crawl", *options, "--dir", tmp_path / "data", "-O", tmp_path / "out.jsonl", *FULL_SPEED)
    assert (spider.reason, spider.stderr.count("ERROR:")) == (reason, 1)
    assert (bool(command.returncode), command.stderr.count("Error:"), phrase in command.stderr) == (True, 1, True)
    assert "Traceback" not in spider.stderr + command.stderr
    assert json_lines(tmp_path / "out.jsonl") == [{"id": "earlier"}]


def test_one_bad_seed_does_not_stop_the_others(tmp_path, closed_port):
    forum, feed = plain_forum(), tmp_path / "posts.jsonl"
    with serve(forum):
        (tmp_path / "seeds").write_text(f"not a url\nhttp://127.0.0.1:{closed_port}/\n{forum.start_url('thread')}\n")
        done = ontoforum("crawl", "--seeds", tmp_path / "seeds", "--dir", tmp_path, "-O", feed, *FULL_SPEED)
    assert (done.returncode, done.stderr.count("Error:")) == (1, 2)
    assert f"{forum.post_count} new posts" in done.stdout
    assert gist(json_lines(feed)) == truth(forum.threads)


def test_posts_reach_the_feed_at_a_page_limit(tmp_path):
    forum = plain_forum()
    with serve(forum):
        done = scrapy_crawl("forum", tmp_path, "-s", "CLOSESPIDER_PAGECOUNT=12", url=forum.entry)
    assert done.reason == "closespider_pagecount"
    assert 0 < len(done.items) < forum.post_count
    assert gist(done.items) == live(tmp_path / "data")
    assert query(tmp_path / "data", "SELECT outcome FROM runs") == [(done.reason,)]
    assert "'ontoforum/dropped/no_pattern'" in done.stderr


def test_the_entry_spider_and_the_preview(tmp_path):
    forum = plain_forum()
    with serve(forum):
        url = forum.start_url("thread")
        assert scrapy_crawl("entry", tmp_path, url=url).items == [{"url": url, "entry": forum.entry}]
        (shown,) = json_lines(ontoforum("preview", url, "--json", "--dir", tmp_path / "data", *FULL_SPEED).stdout)
    sizes = Counter(thread.board.name for thread in forum.threads)
    assert {board["name"]: board["threads"] for board in shown["boards"]} == sizes
    assert 0.5 * forum.needed < shown["requests"] < 1.5 * forum.needed
    assert not live(tmp_path / "data")
    assert "UTC  previewed: " in ontoforum("status", "--dir", tmp_path / "data").stdout
