import sys
from datetime import UTC, date, datetime

import click
import pytest

from ontoforum import Corpus
from ontoforum.api.corpus import PostFilters
from ontoforum.cli.support.filters import filter_options
from ontoforum.errors import UserError
from ontoforum.store.database import Store
from tests.commands import json_lines
from tests.exports.exporting import command, export
from tests.store.searchable import fill

POSTS = [
    {"thread_id": "t", "author": "Ann", "date": "2024-03-01T12:00:00+02:00", "title": "Hot"},
    {"thread_id": "t", "position": 2, "date": "2024-05", "text": "pyrexia"},
    {"thread_id": "t", "position": 3, "status": "deleted"},
    {"forum_id": "c3", "text": "fever, fever and fever"},
]


@pytest.fixture
def corpus(tmp_path):
    with Store(tmp_path, create=True) as store:
        fill(store, POSTS)
    return Corpus(tmp_path)


def ids(records):
    return [record["id"] for record in records]


def test_posts_and_hits_are_the_commands(corpus):
    assert list(corpus.posts()) == json_lines(export(corpus.dir, "jsonl").stdout)
    assert list(corpus.search("fever")) == json_lines(command("search", corpus.dir, "fever", "--json").stdout)
    flags = {option.name for option in click.command()(filter_options(lambda: None)).params}
    assert PostFilters.__annotations__.keys() == flags


def test_filters_take_pythons_values(corpus):
    assert ids(corpus.posts(since=date(2024, 4, 1))) == ["p2"]
    assert ids(corpus.posts("fever", until=2024, include_deleted=True)) == ["p1"]
    assert ids(corpus.search("fever", limit=1)) == ["p4"]
    assert sorted(ids(corpus.search("fever", ontology="health", forum="a1"))) == ["p1", "p2"]


def test_threads_and_coverage(corpus):
    (thread,) = corpus.threads(forum="a1")
    assert (thread["title"], thread["posts"], thread["last_date"]) == ("Hot", 2, "2024-05")
    assert list(thread) == list(corpus.threads().to_pandas().columns)
    assert len(corpus.coverage()) == 3
    assert [(it["forum_id"], it["topic"]) for it in corpus.coverage("Motors")] == [("c3", None)]


def test_results_are_read_as_they_are_taken_and_side_by_side(corpus):
    one, other = corpus.posts(), corpus.posts()
    assert ids([next(one), next(other), next(one)]) == ["p1", "p1", "p2"]
    assert ids(one) == ["p4"]


def test_a_frame_has_real_dates_even_if_it_is_empty(corpus):
    dates = corpus.posts().to_pandas()["date"]
    assert list(dates[:2]) == [datetime(2024, 3, 1, 10, tzinfo=UTC), datetime(2024, 5, 1, tzinfo=UTC)]
    assert list(dates.isna()) == [False, False, True]
    assert list(corpus.posts("nothing").to_pandas()["date"].dt.year) == []


def test_mistakes_are_explained_at_the_call(corpus, tmp_path, monkeypatch):
    with pytest.raises(UserError, match="No author is called"):
        corpus.posts(author="Nobody")
    with pytest.raises(TypeError, match="The filters are: forum"):
        corpus.threads(boards="x")
    with pytest.raises(UserError, match="elsewhere"):
        Corpus(tmp_path / "elsewhere")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(UserError, match=r"ontoforum\[pandas\]"):
        corpus.posts().to_pandas()
