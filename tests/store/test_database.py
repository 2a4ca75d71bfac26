"""What a store promises on either database."""

import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import func, inspect, select

from ontoforum.store import migrations
from ontoforum.store.content import page_cache, urls
from ontoforum.store.database import FILE_NAME, NoStore, Store, StoreError
from ontoforum.store.schema import metadata, posts, term_sets, threads
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import all_posts
from ontoforum.urls.targets import Target
from tests.commands import run
from tests.exports.exporting import command
from tests.store.searchable import fill


@pytest.fixture
def opened(tmp_path, store_url):
    return lambda create=True: Store(tmp_path, create=create, url=store_url)


def post_count(connection):
    return connection.scalar(select(func.count()).select_from(posts))


def test_looking_makes_no_store(opened):
    for _ in range(2):
        with pytest.raises(NoStore, match="ontoforum crawl"):
            opened(create=False)


def test_an_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35 or later"):
        Store(tmp_path, create=True)


def test_several_may_make_the_store_at_once(opened):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: opened().close(), range(4)))
    with opened(create=False) as store, store.reading() as connection:
        assert connection.scalars(select(migrations.applied)).all() == [len(migrations.UPGRADES) + 1]


def test_a_new_process_makes_every_table_and_imports_no_postgresql(tmp_path):
    script = (
        "import sys, ontoforum.spiders.forum; from ontoforum.store.database import Store;"
        "Store(sys.argv[1], create=True); print([name for name in sys.modules if 'postgres' in name])"
    )
    done = run("-c", script, tmp_path)
    with Store(tmp_path) as store, store.reading() as connection:
        assert {table.name for table in metadata.sorted_tables} <= set(inspect(connection).get_table_names())
    assert done.stdout == "[]\n"


def test_a_failed_write_leaves_nothing_and_a_reader_keeps_its_view(opened):
    with opened() as store, opened() as other:
        fill(store, [{}, {}])

        def fail_halfway():
            with store.writing() as connection:
                connection.execute(posts.delete())
                connection.execute(threads.insert().values(id="no forum"))

        with pytest.raises(StoreError):
            fail_halfway()
        with other.reading() as view:
            assert post_count(view) == 2
            with store.writing() as connection:
                connection.execute(posts.delete())
            assert post_count(view) == 2
        with other.reading() as view:
            assert post_count(view) == 0


def test_a_forum_has_one_claim_at_a_time(opened):
    with opened() as store, opened() as other:
        let_go = store.claim("a1")
        assert (store.claim("a1"), other.claim("a1")) == (None, None)
        other.claim("b2")()
        let_go()
        other.claim("a1")()


def test_any_text_comes_back_and_sorts_by_code_point(opened):
    names = ["a\0b", "\1\1", "\0\2", "\1\0", "B", "a", "_z", "é", "a b", "ab", "100%", "\\x00", "😀"]
    concept = {"iri": "x:nul", "label": "nul\0", "count": 1}
    specs = [{"author": name, "text": name, "quotes": [{"text": name}], "concepts": [concept]} for name in names]
    with opened() as store:
        fill(store, specs)
        with store.reading() as connection:
            for name in names:
                (post,) = all_posts(connection, None, Filters(author=name, concept="x:nul"))
                assert (post["author"], post["text"], post["quotes"]) == (name, name, [{"text": name}])
            assert connection.scalars(select(posts.c.author).order_by(posts.c.author)).all() == sorted(names)


def test_keys_and_counts_may_be_huge(opened):
    long = random.Random(0).randbytes(10_000).hex()  # which does not compress
    links = [f"http://forum.test/{long}{end}" for end in "aba"]
    with opened() as store:
        fill(store, [{"author": long, "board": long, "concepts": [{"iri": long, "label": long}]}])
        with store.writing() as connection:
            for status, url in enumerate(links):
                urls.save(connection, "a1", [Target("thread", url, 2**40, url, posts=2**40 + status)])
                download = page_cache.Download(url, url, status, [], b"", datetime.now(UTC))
                page_cache.save(connection, page_cache.CacheEntry(download, "utf-8", "thread", 0), "a1", None)
            assert [page_cache.load(connection, url).status for url in links] == [2, 1, 2]
            assert [page.posts for page in urls.all_pages(connection, "a1", "thread", links[0])] == [2**40 + 2]
            assert len(list(all_posts(connection, None, Filters(author=long, board=long, concept=long)))) == 1


def test_an_upgrade_commits_with_its_record_or_not_at_all(opened, monkeypatch):
    opened().close()

    def add_notes(connection):
        connection.exec_driver_sql("CREATE TABLE notes (note text)")

    def fail_halfway(connection):
        connection.exec_driver_sql("DROP TABLE notes")
        connection.exec_driver_sql("no SQL")

    released = migrations.UPGRADES
    monkeypatch.setattr(migrations, "UPGRADES", [*released, add_notes, fail_halfway])
    with pytest.raises(StoreError):
        opened()
    monkeypatch.setattr(migrations, "UPGRADES", [*released, add_notes])
    with opened() as store, store.reading() as connection:
        assert inspect(connection).has_table("notes")
    monkeypatch.setattr(migrations, "UPGRADES", released)
    with pytest.raises(StoreError, match="Upgrade ontoforum"):
        opened()


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def changed_by(statement):
    def change(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)

    return change


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        pytest.param(lambda path: path.write_text("no database" * 100), "restore a backup", id="garbage"),
        pytest.param(cut_in_half, "restore a backup", id="truncated"),
        pytest.param(changed_by("INSERT INTO migrations VALUES (999)"), "has format 999", id="newer"),
        pytest.param(changed_by("DROP TABLE migrations"), "other program's", id="foreign"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_untouched(tmp_path, spoil, message):
    with Store(tmp_path, create=True) as store:
        fill(store, [{}] * 50)
    spoil(tmp_path / FILE_NAME)
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(StoreError, match=message):
        Store(tmp_path, create=True)
    result = command("status", tmp_path)
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {FILE_NAME: before}


def test_staged_writes_show_to_others_only_once_committed_and_fail_together(tmp_path, store_url):
    def names(store):
        with store.reading() as connection:
            return set(connection.scalars(select(term_sets.c.fingerprint)))

    def stage(name):
        with writer.staging() as connection:
            connection.execute(term_sets.insert().values(fingerprint=name, concepts=b""))

    with Store(tmp_path, create=True, url=store_url) as writer, Store(tmp_path, url=store_url) as other:
        stage("a")
        assert (names(writer), names(other)) == ({"a"}, set())
        writer.commit()
        stage("b")
        with pytest.raises(StoreError, match=r"(?i)unique"):
            stage("a")
        stage("c")
        writer.commit()
        stage("d")
        writer.rollback()
        assert names(writer) == names(other) == {"a", "c"}
