import pytest

from tests.histories import kind_of, play

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(8))
def test_a_random_history_loses_doubles_and_wrongly_deletes_nothing(tmp_path, seed):
    assert play(seed, tmp_path) == []


HARD = {
    "count-and-pager-outweigh-post-numbers": 2049,
    "merge-pushes-a-post-onto-the-last-page": 2073,
    "stale-last-page-after-a-deletion": 2173,
    "merge-pushes-a-post-onto-an-owed-page": 2186,
    "unlisted-dead-link-holds-up-no-deletion": 4017,
    "merged-thread-is-met-through-a-redirect-first": 4120,
    "split-in-a-board-that-looks-quiet": 4237,
    "split-off-thread-is-listed-far-down": 4150,
    "merged-posts-are-behind-a-stale-page": 4218,
    "owed-page-shows-the-whole-thread-after-a-resize": 5015,
    "a-rows-date-goes-back-with-a-deletion": 700183,
}


@pytest.mark.parametrize("seed", HARD.values(), ids=list(HARD))
def test_nor_does_one_in_which_troubles_meet(tmp_path, seed):
    assert play(seed, tmp_path) == []


def test_a_stale_page_with_an_authors_former_name_stops_no_crawl(tmp_path):
    assert "A crawl raised an exception" not in map(kind_of, play(4244, tmp_path))


@pytest.mark.parametrize("seed", range(8, 10))
def test_nor_does_one_on_postgresql(tmp_path, postgres_url, monkeypatch, seed):
    monkeypatch.setenv("ONTOFORUM_DATABASE_URL", postgres_url)
    assert play(seed, tmp_path) == []
    assert not list((tmp_path / "kept").glob("*.sqlite3"))
