"""The whole service: scheduler, nodes, store and webhook, each the real thing."""

import json
import signal
from collections import Counter
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from demo.forum import DemoForum
from ontoforum.scheduling.scheduler import REPORTER
from tests.commands import json_lines, ontoforum
from tests.scheduling.service import (
    LOGIN,
    eventually,
    finish,
    jobs_in,
    posts_in,
    running_node,
    running_scheduler,
    small_forum,
    write_schedule,
)
from tests.synthetic import serve

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("scrapyd")]


@contextmanager
def webhook():
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", received
        server.shutdown()


def test_the_next_scheduled_run_delivers_a_new_post_to_a_webhook(egg, tmp_path):
    data = tmp_path / "data"
    with DemoForum(tmp_path / "forum") as forum, running_node(tmp_path / "node", egg) as node, webhook() as (url, got):
        schedule = write_schedule(tmp_path / "lab.toml", [node], [{"url": forum.deep_url, "every": "1s"}])

        def run_once():
            done = ontoforum("schedule", schedule, "--once", "--dir", data, env=LOGIN)
            assert done.returncode == 0, done.stderr
            finish(node, jobs_in(data)[forum.deep_url].job_id)

        added = ontoforum("watch", "add", "rare", "quokka", "--webhook", url, "--dir", data)
        assert added.returncode == 0, added.stderr
        run_once()
        public = [post for post in forum.posts() if not post.members_only]
        assert (len(posts_in(data)), got) == (len(public), [])
        forum.add_reply(public[0].title, "newcomer", "Has anyone else met a quokka on the way there?")
        run_once()
    assert len({match["id"] for match in got}) == 1
    assert "Has anyone else met a quokka on the way there?" in json.dumps(got[0])
    (status,) = json_lines(ontoforum("status", "--json", "--dir", data).stdout)
    assert [run["counts"]["posts/new"] for run in status["runs"]] == [1, len(public)]
    assert status["scheduled_job"]["outcome"] == "finished"


def test_every_post_is_stored_once_although_a_node_and_its_jobs_are_killed(egg, tmp_path, postgres_url):
    forums, data = [small_forum(seed) for seed in (1, 3, 7, 11)], tmp_path / "data"
    shared, held, go_on = {"ONTOFORUM_DATABASE_URL": postgres_url}, set(), Event()

    def stored():
        return posts_in(data, postgres_url)

    def hold_midway(forum):
        def hook(*_):
            if not go_on.is_set() and sum(post["forum"] == forum.entry for post in stored()) > 20:
                held.add(forum.entry)
                go_on.wait(300)

        return hook

    def ended():
        jobs = jobs_in(data, postgres_url)
        return not any(job.is_open for job in jobs.values()) and jobs

    with ExitStack() as stack:
        for forum in forums:
            stack.enter_context(serve(forum, hold_midway(forum)))
        stack.callback(go_on.set)
        doomed, survivor = (stack.enter_context(running_node(tmp_path / name, egg, shared)) for name in "ab")
        expected = {forum.entry: forum.post_count for forum in forums}
        schedule = write_schedule(tmp_path / "lab.toml", [doomed, survivor], expected, node_timeout="3s")
        with running_scheduler(schedule, data, **shared):
            eventually(lambda: len(held) == len(forums))
        before, midway = jobs_in(data, postgres_url), Counter(post["forum"] for post in stored())
        doomed.stop(signal.SIGKILL)
        go_on.set()
        with running_scheduler(schedule, data, **shared):  # which has been killed too
            after = eventually(ended)

    assert Counter(job.node for job in before.values()) == {doomed.url: 2, survivor.url: 2}
    for entry, job in after.items():
        assert 0 < midway[entry] < expected[entry]
        assert (job.outcome, job.node) == ("finished", survivor.url)
        assert (job.job_id == before[entry].job_id) is (before[entry].node == survivor.url)
    posts = stored()
    assert Counter(post["forum"] for post in posts) == expected
    assert len({(post["thread_id"], post["position"]) for post in posts}) == len(posts)
    assert not list(tmp_path.rglob("*.sqlite3"))
    assert not any(postgres_url in log.read_text() for log in tmp_path.rglob("*.log"))


def test_jobs_that_fail_before_a_run_are_told_and_a_replaced_job_does_nothing(egg, tmp_path):
    forum, data = small_forum(1), tmp_path / "data"
    with serve(forum) as server, running_node(tmp_path / "node", egg) as node:
        schedule = write_schedule(tmp_path / "lab.toml", [node], [{"url": forum.entry, "ontology": "/no/such.owl"}])
        with running_scheduler(schedule, data) as scheduler:
            eventually(lambda: "finished" in node.api.jobs().values())
            scheduler.terminate()
            assert scheduler.wait(180) == 0
        stale = {"EXTENSIONS": json.dumps({REPORTER: 0}), "ONTOFORUM_JOB": "stale", "ONTOFORUM_DIR": str(data)}
        node.api.submit("stale", "forum", {"url": forum.entry}, stale)
        assert "Spider closed (replaced)" in finish(node, "stale")
        assert server.requests == []
    assert "bad_input: " in (shown := ontoforum("status", "--dir", data).stdout)
    assert "/no/such.owl" in shown
