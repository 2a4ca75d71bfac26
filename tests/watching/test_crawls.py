"""Watches in real crawls, through the real commands."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from ontoforum.store.database import Store
from tests.commands import CHECKOUT, environment, json_lines, ontoforum, scrapy_crawl, spider_command
from tests.crawling.site import sites
from tests.offline import stored_posts
from tests.synthetic import generate, serve
from tests.watching.receiver import receiving
from tests.watching.storing import matched, watch
from tests.web.visitor import TRAITS

pytestmark = pytest.mark.slow


def small_forum():
    return generate(3, **TRAITS | {"threads": 15})


def test_a_new_post_reaches_the_webhook_though_it_was_down_at_first(tmp_path):
    forum, data = small_forum(), ("--dir", tmp_path / "data")
    with serve(forum), receiving() as hook:
        assert ontoforum("watch", "add", "rare", "quokka", "-wombat", "--webhook", hook.url, *data).returncode == 0
        assert scrapy_crawl("forum", tmp_path, url=forum.entry).reason == "finished"
        thread = next(iter(forum.threads))
        forum.add_reply(thread, "A quokka and a wombat met.")
        forum.add_reply(thread, "I saw a Quokka today.", author="Zebedee")
        hook.answer = lambda _: (503, {})
        failed = scrapy_crawl("forum", tmp_path, "-s", "ONTOFORUM_PSEUDONYMIZE=1", url=forum.entry)
        assert failed.reason == "finished"
        assert "HTTP 503" in failed.stderr
        assert "secret-path" not in failed.stderr
        hook.answer = lambda _: (200, {})
        assert ontoforum("watch", "send", "--now", *data).stdout == "Delivered: 1. Waiting: 0.\n"
    (match,) = hook.accepted
    assert hook.attempts == [match, match]
    assert (match["watch"], match["post"]["text"]) == ("rare", "I saw a Quokka today.")
    assert match["post"]["author"].startswith("user-")  # as the crawl was asked to, though another process sent it
    assert json_lines(ontoforum("watch", "matches", "--json", *data).stdout) == [match | {"delivery": "delivered"}]


def test_a_crawl_goes_on_while_a_webhook_hangs_and_sends_every_match_by_its_end(tmp_path):
    forum, data = small_forum(), ("--dir", tmp_path / "data")
    was_called, crawl_went_on = threading.Event(), threading.Event()

    def hang(_match):
        was_called.set()
        crawl_went_on.wait(60)
        return 204, {}

    def hold_a_late_page(*_):
        if was_called.is_set():
            crawl_went_on.set()
        elif forum.coverage > 0.7:
            was_called.wait(50)

    with serve(forum, hold_a_late_page), receiving() as hook:
        hook.answer = hang
        ontoforum("watch", "add", "all", "NOT quokka", "--webhook", hook.url, *data)
        done = scrapy_crawl("forum", tmp_path, url=forum.entry)
    assert crawl_went_on.is_set()
    assert sorted(match["post"]["id"] for match in hook.accepted) == sorted({post["id"] for post in done.items})
    assert len(done.items) >= forum.post_count


def test_a_crawl_stopped_while_sending_keeps_its_feed_and_leaves_its_matches_to_the_next(
    tmp_path, either_database, store_url
):
    forum, is_slow = small_forum(), True
    database = {"ONTOFORUM_DATABASE_URL": store_url}

    def slowly(_match):
        time.sleep(0.5 * is_slow)
        return 204, {}

    with serve(forum), receiving() as hook, Store(tmp_path / "data", create=True) as store:
        hook.answer = slowly
        watch(store, {"all": "NOT quokka"}, webhook=hook.url)
        command = [sys.executable, *spider_command("forum", tmp_path, url=forum.entry)]
        with subprocess.Popen(command, cwd=CHECKOUT, env=environment(**database), stderr=subprocess.DEVNULL) as crawl:
            while len(hook.accepted) < 4 and crawl.poll() is None:
                time.sleep(0.05)
            crawl.send_signal(signal.SIGINT)
        assert 4 <= len(hook.accepted) < len(matched(store))
        assert crawl.returncode == 0
        assert len(json_lines(tmp_path / "out.jsonl")) >= len(hook.accepted)
        is_slow = False
        assert scrapy_crawl("forum", tmp_path, env=database, url=forum.entry).reason == "finished"
        assert {("all", match["post"]["id"]) for match in hook.accepted} == matched(store)


def test_the_pages_of_a_site_are_matched(tmp_path):
    site = {
        "/": sites.page("Home", sites.prose("home"), [("/a", "First"), ("/b", "Second")]),
        "/a": sites.page("First", sites.prose("a") + " A quokka lives here."),
        "/b": sites.page("Second", sites.prose("b")),
    }
    with Store(tmp_path, create=True) as store:
        watch(store, {"rare": "quokka"})
        sites.crawl(site.get, tmp_path)
        urls = {post["id"]: post["url"] for post in stored_posts(tmp_path)}
        assert (len(urls), [urls[post_id] for _, post_id in matched(store)]) == (3, [f"{sites.ORIGIN}/a"])
