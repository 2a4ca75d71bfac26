"""Real crawls that are killed, interrupted or starved of disk. KILLS=100 makes the first test a thorough one."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from random import Random
from threading import Event

import pytest
from scrapy.cmdline import execute

from tests.commands import CHECKOUT, FULL_SPEED, environment, json_lines, ontoforum, run, scrapy_crawl, spider_command
from tests.crawling.forums import gist, live, plain_forum, query, timeless, truth
from tests.offline import crawl, stored_posts
from tests.synthetic import serve

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("KILLS", "4"))
DEADLINE = 200
SCRAPY_PARTS = ("scrapy.core.engine", "scrapy.core.downloader.handlers.http11")


class Gate:
    """Holds back the answer to one request until the test lets it go."""

    def __init__(self):
        self.shut_at(0)

    def shut_at(self, request):
        self.left, self.reached, self.opened = request, Event(), Event()

    def wait(self, is_running):
        deadline = time.monotonic() + DEADLINE
        while is_running() and not self.reached.wait(0.02):
            assert time.monotonic() < deadline

    def __call__(self, path, headers):
        self.left -= 1
        if self.left == 0:
            opened = self.opened
            self.reached.set()
            opened.wait(DEADLINE)


def run_scrapy(words):
    os.chdir(CHECKOUT)
    execute(words)


def forked_crawl(folder, url, gate, request=0, delay=0.0):
    """`scrapy crawl`, killed that long after that request. Returns whether it was. Forking saves a hundred starts."""
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload([__name__, "ontoforum.spiders.site", "ontoforum.middlewares.focus", *SCRAPY_PARTS])
    process = forks.Process(target=run_scrapy, args=(spider_command("forum", folder, "-L", "ERROR", url=url)[1:],))
    gate.shut_at(request)
    process.start()
    try:
        gate.wait(process.is_alive)
        gate.opened.set()
        time.sleep(delay)
    finally:
        process.kill()
        process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@contextmanager
def crawling(words, gate, request):
    """The process, while it waits for the answer to that request."""
    gate.shut_at(request)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, *map(str, words)], cwd=CHECKOUT, env=environment(), **pipes) as process:
        try:
            gate.wait(lambda: process.poll() is None)
            yield process
        finally:
            process.kill()
            gate.opened.set()


def pages(server):
    return [path for path in server.requests if path != "/robots.txt"]


def command(forum, folder, *more):
    return ["crawl", forum.entry, "--dir", folder / "data", *FULL_SPEED, *more]


def test_a_crawl_that_is_killed_at_random_ends_like_an_unbroken_one(tmp_path):
    forum, gate, rng, kills = plain_forum(signatures="unmarked", dates="dmy"), Gate(), Random(5), 0
    with serve(forum, gate) as server:
        url = forum.start_url("thread")
        forked_crawl(tmp_path, url, gate)
        expected, needed = timeless(json_lines(tmp_path / "out.jsonl")), len(pages(server))
        assert gist(expected) == truth(forum.threads)
        while kills < KILLS:
            folder, kills_before = tmp_path / f"after-{kills}", kills
            server.requests.clear()
            while True:
                request = rng.randint(2, 4 if kills == kills_before else 9) if kills < KILLS else 0
                if not forked_crawl(folder, url, gate, request, delay=rng.uniform(0, 0.03)):
                    break
                kills += 1
                if query(folder / "data", "SELECT 1 FROM forums WHERE round > 0 AND round_started IS NULL"):
                    break  # only the feed was left to close, and a further run would be an update
            assert timeless(stored_posts(folder / "data")) == expected
            assert len(pages(server)) <= needed + 2 * (kills - kills_before)  # the seed, and the page in flight
            assert query(folder / "data", "SELECT count(*) FROM keywords_docsize") == [(len(expected),)]
            if query(folder / "data", "SELECT 1 FROM outbox"):
                forked_crawl(folder, url, gate)
            assert timeless(json_lines(folder / "out.jsonl")) == expected


def test_ctrl_c_loses_nothing_and_meanwhile_the_store_is_searched_but_not_crawled(tmp_path):
    forum, gate = plain_forum(), Gate()
    with serve(forum, gate) as server:
        words = ["-m", "ontoforum", *command(forum, tmp_path, "-O", tmp_path / "first.jsonl")]
        with crawling(words, gate, 17) as process:
            before = len(server.requests)
            second = ontoforum(*command(forum, tmp_path))
            assert (second.returncode, "Another crawl" in second.stderr) == (1, True)
            del server.requests[before:]
            post = stored_posts(tmp_path / "data")[0]
            found = ontoforum("search", f'"{post["text"].split()[0]}"', "--dir", tmp_path / "data", "--json")
            assert json_lines(found.stdout)
            process.send_signal(signal.SIGINT)
            gate.opened.set()
            said = process.communicate(timeout=DEADLINE)[0]
        assert (process.returncode, "the same command goes on" in said, "Traceback" in said) == (130, True, False)
        first, rest = json_lines(tmp_path / "first.jsonl"), scrapy_crawl("forum", tmp_path, url=forum.entry).items
        assert len(pages(server)) <= len(set(pages(server))) + 2
    assert first
    assert rest
    assert gist(first + rest) == truth(forum.threads)


def test_a_full_disk_stops_the_crawl_and_the_same_command_goes_on(tmp_path):
    forum = plain_forum()
    limited = "import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000)); "
    with serve(forum):
        full = run("-c", f"{limited}runpy.run_module('ontoforum', run_name='__main__')", *command(forum, tmp_path))
        assert (full.returncode, full.stderr.count("free space"), "Traceback" in full.stderr) == (1, 1, False)
        assert 0 < len(live(tmp_path / "data")) < forum.post_count
        assert gist(scrapy_crawl("forum", tmp_path, url=forum.entry).items) == truth(forum.threads)


@pytest.mark.parametrize("trouble", ["disk-full", "no-folder"])
def test_posts_that_a_feed_failed_to_take_are_sent_again(tmp_path, trouble):
    forum, feed = plain_forum(), tmp_path / "feed.jsonl"
    if trouble == "disk-full":
        feed.symlink_to("/dev/full")
    else:
        feed.touch()
        feed /= "posts.jsonl"
    with serve(forum):
        done = ontoforum(*command(forum, tmp_path, "-O", feed))
        assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
        assert done.stderr.count("The feed could not be written") == 1
        assert gist(crawl(forum, tmp_path / "data").items) == truth(forum.threads)


def test_a_limit_loses_nothing_of_a_run_that_needs_no_request(tmp_path):
    forum = plain_forum()
    crawl(forum, tmp_path / "data", kill_at=40)
    held = live(tmp_path / "data")
    done = scrapy_crawl("forum", tmp_path, "-s", "CLOSESPIDER_ITEMCOUNT=1", url=forum.entry, refresh="cache")
    assert held
    assert gist(done.items) == held
