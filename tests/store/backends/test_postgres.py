"""What only a server can do wrong: go away, lose a client, and be named with a password."""

import ctypes
import socket
import struct
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import select

from ontoforum.store.database import Store, StoreError
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.reports.export import Selected, Selection
from ontoforum.store.schema import posts, runs
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import all_posts
from tests.commands import scrapy_crawl
from tests.exports.exporting import command
from tests.offline import stored_posts
from tests.postgres import PASSWORD
from tests.store.searchable import fill
from tests.synthetic import generate, serve
from tests.web.visitor import TRAITS

pytestmark = pytest.mark.slow

SO_ATTACH_FILTER = 26


@pytest.fixture
def node(tmp_path, postgres_url):
    return lambda parameters="": Store(tmp_path, create=True, url=postgres_url + parameters)


def eventually(attempt):
    deadline = time.monotonic() + 60
    while not (result := attempt()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def write(store):
    with store.writing() as connection:
        connection.execute(posts.delete())


def test_a_claim_dies_with_its_connection(node):
    with node() as other:
        with node() as store:
            let_go = store.claim("a1")
            assert other.claim("a1") is None
        let_go()
        eventually(lambda: other.claim("a1"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's socket filters")
def test_the_claim_of_a_machine_that_vanishes_expires(node):
    with (
        node() as other,
        node("?options=-c tcp_keepalives_idle=1 -c tcp_keepalives_interval=1 -c tcp_user_timeout=2000") as store,
    ):
        with other.reading() as connection:
            assert connection.exec_driver_sql("SHOW tcp_keepalives_idle").scalar() == "30"
        assert store.claim("a1")
        assert other.claim("a1") is None
        with store.reading() as connection:
            own = socket.fromfd(connection.connection.driver_connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        with own:  # The node's own socket stays open but drops every packet, as after a power cut.
            drop_all = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))
            own.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(drop_all)))
            eventually(lambda: other.claim("a1"))
            own.shutdown(socket.SHUT_RDWR)
        with pytest.raises(StoreError, match="another node may have taken over"):
            write(store)


def test_a_restart_costs_only_the_claims(node, postgres):
    with node() as crawler, node() as idle:
        let_go = crawler.claim("a1")
        postgres.stop()
        with pytest.raises(StoreError, match="server is running"):
            write(crawler)
        postgres.start()
        assert idle.claim("a1")
        write(idle)
        for _ in range(2):
            with pytest.raises(StoreError, match="another node may have taken over"):
                write(crawler)
        let_go()
        write(crawler)
        assert crawler.claim("a1") is None


def test_writers_do_not_wait_for_each_other(node):
    both_writing = Barrier(2, timeout=60)

    def index(number):
        with node() as store, store.writing() as connection:
            concepts = [{"iri": "x:new", "label": "new"}]
            connection.execute(posts.update().where(posts.c.number == number).values(concepts=concepts))
            keyword_index.remove(connection, [IndexEntry(number, "", "fever")])
            both_writing.wait()

    with node() as store, ThreadPoolExecutor(2) as pool:
        fill(store, [{}] * 3)
        list(pool.map(index, (1, 2)))
        with store.reading() as connection:
            assert [post["id"] for post in all_posts(connection, None, Filters(concept="new"))] == ["p1", "p2"]
            assert connection.exec_driver_sql("SELECT sum(posts), sum(words) FROM keyword_totals").one() == (1, 1)


def test_an_export_holds_only_a_part_of_the_posts(node):
    with node() as store:
        fill(store, [{"html": "x" * 10_000}] * 1500)
        with store.reading() as connection:
            tracemalloc.start()
            exported = Selected(connection, Selection(Filters())).posts()
            next(exported)
            # The driver's own buffer is invisible to tracemalloc. With a cursor on the server, it holds one batch.
            assert connection.exec_driver_sql("SELECT count(*) FROM pg_cursors WHERE name != ''").scalar() == 1
            assert sum(1 for _ in exported) == 1499
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    assert peak < 1500 * 10_000 / 2


def test_an_outage_stops_a_crawl_and_the_next_one_loses_nothing(tmp_path, postgres, postgres_url, monkeypatch):
    def stop_midway(_path, _headers):
        if len(server.requests) == 60:
            postgres.stop()

    setting = ("-s", f"ONTOFORUM_DATABASE_URL={postgres_url}")
    with serve(forum := generate(3, **TRAITS), stop_midway) as server:
        first = scrapy_crawl("forum", tmp_path / "one", *setting, url=forum.entry)
        assert (first.reason, "Traceback" in first.stderr) == ("store_error", False), first.stderr[-3000:]
        postgres.start()
        asked_before = list(server.requests)
        second = scrapy_crawl("forum", tmp_path / "another", *setting, url=forum.entry)
        assert second.reason == "finished"
    assert len(set(asked_before) & set(server.requests[len(asked_before) :])) < 10

    monkeypatch.setenv("ONTOFORUM_DATABASE_URL", postgres_url)
    stored = stored_posts(tmp_path)
    assert len(stored) == sum(len(thread.posts) for thread in forum.threads)
    assert sorted(post["id"] for post in second.items) == sorted(post["id"] for post in stored)
    with Store(tmp_path) as store, store.reading() as connection:
        assert PASSWORD not in first.stderr + second.stderr + str(connection.execute(select(runs)).all())


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://crawler:hunter2@{server}/postgres", "password authentication failed"),
        ("postgres://crawler@{server}/postgres?password=hunter2", "password authentication failed"),
        (f"postgresql://crawler:{PASSWORD}@{{server}}/missing", "does not exist"),
        (f"postgresql://crawler:{PASSWORD}@{{server}}/postgres", "There is no store in postgresql://crawler@"),
        ("postgresql://crawler:hunter2@{server}/postgres?colour=red", "colour"),
        ("postgresql://crawler:my@hunter2@{server}/postgres", "cannot be read"),
        ("postgresql://crawler:hunter2/postgres", "cannot be read"),
        ("mysql://crawler:hunter2@{server}/postgres", "cannot be read"),
        ("password=hunter2", "cannot be read"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(tmp_path, postgres, url, message):
    result = command(
        "status", tmp_path, env={"ONTOFORUM_DATABASE_URL": url.format(server=f"127.0.0.1:{postgres.port}")}
    )
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr
    assert "hunter2" not in result.output
    assert PASSWORD not in result.output


def test_a_database_that_cannot_hold_all_text_is_refused(tmp_path, postgres):
    latin = "ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0"
    with postgres.database(latin) as url, pytest.raises(StoreError, match="encoded in LATIN1"):
        Store(tmp_path, create=True, url=url)


def test_a_missing_driver_is_named(tmp_path, postgres_url, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r"ontoforum\[postgres\]"):
        Store(tmp_path, url=postgres_url)
