import signal
import ssl
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ontoforum.downloadermiddlewares.politeness import retry_after
from tests.access.sites import CHALLENGE, cached_pages, is_thread, site, small_forum, text_file
from tests.commands import CHECKOUT, environment, run, scrapy_crawl, spider_command
from tests.synthetic import Answer, serve

pytestmark = pytest.mark.slow

EIGHT_AT_ONCE = ("-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8")
RACING_SPIDER = """
import scrapy
from ontoforum.addon import apply_crawl_defaults

class Racing(scrapy.Spider):
    name = "racing"
    update_settings = staticmethod(apply_crawl_defaults)

    async def start(self):
        for number in range(10):
            yield scrapy.Request(f"{self.origin}/closed/{number}")
        yield scrapy.Request(f"{self.origin}/open")

    def parse(self, response):
        pass
"""


def gaps(seen):
    return [later.at - earlier.at for earlier, later in pairwise(seen)]


def moved_site(robots):
    return lambda request: {
        "/robots.txt": text_file(robots),
        "/old": Answer(301, headers={"Location": "/"}),
    }.get(request.path, Answer(200, "<p>Hello"))


def test_the_defaults_are_polite(tmp_path):
    with site(moved_site("")) as server:
        words = ("-a", f"url={server.origin}/old", "-s", f"ONTOFORUM_DIR={tmp_path}")
        done = run("-m", "scrapy", "crawl", "forum", *words, env={"ONTOFORUM_CONTACT": "me@example.org"})
    assert [request.path for request in server.seen][:3] == ["/robots.txt", "/old", "/"]
    assert min(gaps(server.seen)) >= 1
    for request in server.seen:
        assert request.headers["User-Agent"].startswith("ontoforum/")
        assert "+me@example.org" in request.headers["User-Agent"]
    extensions = done.stderr.partition("Enabled extensions:")[2].partition("]")[0]
    assert "AutoThrottle" in extensions
    assert "Telnet" not in extensions
    assert "RemoteControl" not in extensions


def test_crawl_delay_holds_even_at_full_speed(tmp_path):
    with site(moved_site("User-agent: ontoforum\nCrawl-delay: 0.5")) as server:
        scrapy_crawl("forum", tmp_path, url=f"{server.origin}/old")
    assert len(server.seen) >= 3
    assert min(gaps(server.seen)) >= 0.5


def test_robots_txt_counts_with_any_status_of_success(tmp_path):
    with site(lambda request: Answer(203, "User-agent: *\nDisallow: /", {"Content-Type": "text/plain"})) as server:
        done = scrapy_crawl("forum", tmp_path, url=server.origin)
    assert (done.reason, [request.path for request in server.seen]) == ("robots_txt", ["/robots.txt"])


def test_requests_that_wait_for_robots_txt_obey_it(tmp_path):
    def answer(request):
        time.sleep(0.3)
        return text_file("User-agent: *\nDisallow: /closed")

    (tmp_path / "racing.py").write_text(RACING_SPIDER)
    with site(answer) as server:
        run("-m", "scrapy", "runspider", tmp_path / "racing.py", "-a", f"origin={server.origin}", *EIGHT_AT_ONCE)
    assert [request.path for request in server.seen] == ["/robots.txt", "/open"]


@pytest.mark.parametrize(
    ("robots", "reason"),
    [
        (text_file("User-agent: *\nDisallow: /"), "robots_txt"),
        (Answer(500), "unavailable"),
        (Answer(429, headers={"Retry-After": "86400"}), "blocked"),
    ],
)
def test_without_leave_from_robots_txt_nothing_is_fetched(tmp_path, robots, reason):
    with site(lambda request: robots) as server:
        done = scrapy_crawl("forum", tmp_path, url=server.origin)
    assert ({request.path for request in server.seen}, done.reason) == ({"/robots.txt"}, reason)


def test_a_certificate_that_nobody_vouches_for_is_refused(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    (tmp_path / "own.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + builder.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "own.pem")
    with site(tls=tls) as server:
        done = scrapy_crawl("forum", tmp_path, url=server.origin)
    assert (done.reason, server.seen) == ("unreachable", [])
    assert "certificate is not valid" in done.stderr


@pytest.mark.parametrize(("status", "headers"), [(429, {"Retry-After": "2"}), (503, {})])
def test_f26_the_whole_host_pauses(tmp_path, status, headers):
    """Eight requests wait for their turn when the refusal comes, and none of them may go."""
    forum, times, refused = small_forum(), [], []

    def hook(path, _):
        times.append(time.monotonic())
        if not refused and sum(map(is_thread, server.requests)) == 9:
            refused.append(len(times))
            return Answer(status, headers=headers)
        return None

    with serve(forum, hook) as server:
        done = scrapy_crawl("forum", tmp_path, *EIGHT_AT_ONCE, "-s", "DOWNLOAD_DELAY=0.1", url=forum.entry)
    after = times[refused[0] - 1 :]
    # On a busy machine, the next request may have left before the refusal was read.
    assert max(later - earlier for earlier, later in pairwise(after[:4])) >= 1.7
    assert (done.reason, len(done.items)) == ("finished", forum.post_count)


def test_a_long_pause_does_not_delay_ctrl_c_or_cost_a_page(tmp_path):
    forum, log = small_forum(), tmp_path / "log"

    def hook(path, _):
        return Answer(429, headers={"Retry-After": "600"}) if sum(map(is_thread, server.requests)) > 8 else None

    with serve(forum, hook) as server, log.open("w") as errors:
        command = [sys.executable, *spider_command("forum", tmp_path, *EIGHT_AT_ONCE, url=forum.entry)]
        crawl = subprocess.Popen(command, cwd=CHECKOUT, env=environment(), stderr=errors)
        try:
            deadline = time.monotonic() + 120
            while "a pause of 600 seconds" not in log.read_text():
                assert time.monotonic() < deadline
                time.sleep(0.05)
            crawl.send_signal(signal.SIGINT)
            crawl.wait(60)
        finally:
            crawl.kill()
        assert "Spider closed (shutdown)" in log.read_text()
        assert "given up on" not in log.read_text()
        assert "Traceback" not in log.read_text()
        server.hook = None
        assert scrapy_crawl("forum", tmp_path, url=forum.entry).reason == "finished"
    assert forum.coverage == 1


@pytest.mark.parametrize(("status", "passed"), [(403, 0), (200, 0), (503, 14), (200, 14)])
def test_f24_f25_a_challenge_stops_the_crawl_and_is_not_kept(tmp_path, status, passed):
    forum = small_forum(threads=24)
    with serve(forum, lambda *_: Answer(status, CHALLENGE) if len(server.requests) > passed else None) as server:
        done = scrapy_crawl("forum", tmp_path, url=forum.entry)
    assert done.reason == "blocked"
    assert "Traceback" not in done.stderr
    assert len(server.requests) <= passed + 8
    assert "/solved" not in server.requests
    assert not any(b"Checking your browser" in page for page in cached_pages(tmp_path))


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (b"7", 7),
        (b" 0 ", 0),
        (b"Tue, 18 Jun 2024 15:31:00 GMT", 60),
        (b"Tue, 18 Jun 2024 15:00:00 GMT", 0),
        (b"-1", None),
        (b"\xb2", None),
        (b"soon", None),
        (None, None),
    ],
)
def test_retry_after_counts_by_the_servers_clock(value, seconds):
    assert retry_after(value, b"Tue, 18 Jun 2024 15:30:00 GMT") == seconds
