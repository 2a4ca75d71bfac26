"""A store that the release of format 1 wrote is upgraded, in either database."""

import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest
from sqlalchemy import NullPool, create_engine, inspect, select

import ontoforum
from ontoforum.scheduling.problems import check_forums
from ontoforum.store import corrections, migrations
from ontoforum.store.content import tombstones
from ontoforum.store.database import FILE_NAME, Store
from ontoforum.store.migrations import format_3
from ontoforum.store.schema import identities, posts, urls
from tests.crawling.club import POSTS, Forum, quoting
from tests.offline import crawl, stored_posts

DUMPS = Path(__file__).with_name("format_1")
THREADS = 4
FORUM = Forum(quoting, threads=THREADS)


@pytest.fixture
def old(tmp_path, store_url, either_database):
    """The data folder of a store in format 1."""
    folder = tmp_path / "old"
    folder.mkdir()
    if store_url:
        import psycopg

        with psycopg.connect(store_url) as database:
            database.execute((DUMPS / "postgresql.sql").read_bytes())
    else:
        with closing(sqlite3.connect(folder / FILE_NAME)) as database:
            database.executescript((DUMPS / "sqlite.sql").read_text(encoding="utf-8"))
    return folder


def schema_of(folder, url):
    Store(folder, create=True, url=url).close()
    address = url.replace("://", "+psycopg://") or f"sqlite:///{folder / FILE_NAME}"
    with create_engine(address, poolclass=NullPool).connect() as connection:
        found = inspect(connection)
        return {
            table: (
                {it["name"]: (repr(it["type"]), it["nullable"]) for it in found.get_columns(table)},
                {it["name"]: (it["column_names"], it["unique"]) for it in found.get_indexes(table)},
            )
            for table in found.get_table_names()
        }


def test_the_upgraded_store_has_the_schema_of_a_new_one(old, tmp_path, store_url, request):
    other = store_url and request.getfixturevalue("postgres_url")
    assert schema_of(old, store_url) == schema_of(tmp_path / "new", other)


def test_the_new_fields_are_filled_from_the_markup(old, tmp_path, monkeypatch):
    def told(posts):
        return [[post[it] for it in ("id", "text", "quotes", "links", "files", "mentions", "poll")] for post in posts]

    upgraded = stored_posts(old)
    assert all(post["links"] and post["files"] for post in upgraded)
    assert [post["mentions"] for post in upgraded if post["quotes"]] == [["Boris"]] * THREADS
    monkeypatch.setenv("ONTOFORUM_DATABASE_URL", "")
    crawl(FORUM, tmp_path / "new")
    assert told(upgraded) == told(stored_posts(tmp_path / "new"))


def test_the_next_crawl_neither_doubles_nor_revises_a_post(old):
    before = [(post["id"], 1, "live") for post in stored_posts(old)]
    assert len(before) == THREADS * POSTS
    assert not crawl(FORUM, old, refresh="all").items
    assert [(post["id"], post["revision"], post["status"]) for post in stored_posts(old)] == before
    assert len(list(ontoforum.Corpus(old).search("Boris"))) == THREADS


@contextmanager
def in_format_2(folder):
    released = patch.object(migrations, "UPGRADES", migrations.UPGRADES[:1])
    with released, Store(folder) as store, store.writing() as connection:
        yield connection


@pytest.fixture
def format_2(old):
    """The same store in format 2, from which the second post of each thread was forgotten."""
    with in_format_2(old) as connection:
        connection.exec_driver_sql(
            "INSERT INTO gaps SELECT id, thread_id, page, position, fetched_at, status, '' FROM posts "
            "WHERE position = 2"
        )
        rows = connection.execute(select(posts).filter_by(position=2)).all()
        tombstones.add(connection, rows[0].forum_id, "club.test", [tombstones.mark("post", it.id) for it in rows])
        corrections.remove(connection, rows)
    return old


def test_an_upgrade_that_is_cut_short_goes_on_and_says_how_far_it_is(format_2, monkeypatch, caplog):
    monkeypatch.setattr(format_3, "THREADS_AT_ONCE", 1)
    with (
        patch.object(format_3.identities, "register", side_effect=[None, None, KeyboardInterrupt]),
        pytest.raises(KeyboardInterrupt),
    ):
        Store(format_2)
    caplog.clear()
    before = stored_posts(format_2)
    assert f"to format 3: 3 of {THREADS} threads" in caplog.text
    run = crawl(FORUM, format_2, refresh="all")
    assert (run.items, run.report.coverage["left_out"]["forgotten"]["posts"]) == ([], THREADS)
    assert [(it["id"], it["position"]) for it in stored_posts(format_2)] == [
        (it["id"], it["position"]) for it in before
    ]


def test_a_job_that_failed_before_the_upgrade_is_a_problem_after_it(old):
    with in_format_2(old) as connection:
        connection.exec_driver_sql(
            "INSERT INTO scheduled_jobs VALUES ('forum a', 'lab.toml', 'https://a.test/', '2020-01-01', 5, 'job', "
            "'node', '2020-01-01', false, true, false, 'lost', 'It was lost.', null)"
        )
    with Store(old) as store, store.reading() as connection:
        found = check_forums(connection, datetime.now(UTC))
    assert [list(map(str, it.problems)) for it in found] == [["failed (lost): It was lost."], []]


def test_the_numbers_of_stored_posts_are_registered(old):
    with Store(old) as store, store.reading() as connection:
        marks = set(connection.scalars(select(identities.c.mark)))
    assert marks == {f"#{100 * thread + n}" for thread in range(1, THREADS + 1) for n in range(1, POSTS + 1)}


def test_a_thread_that_format_1_skipped_for_its_board_is_unlikely(old):
    with patch.object(migrations, "UPGRADES", []), Store(old) as store, store.writing() as connection:
        connection.exec_driver_sql("UPDATE urls SET state = 'skipped', reason = 'barren_board' WHERE kind = 'thread'")
    with Store(old) as store, store.reading() as connection:
        assert set(connection.scalars(select(urls.c.reason).filter_by(kind="thread"))) == {"unlikely"}
