import pytest

from ontoforum.errors import UserError
from ontoforum.query.parser import parse_query
from ontoforum.store.database import Store
from ontoforum.store.search.filters import Filters, find_forum
from ontoforum.store.search.posts import all_posts, search_posts
from tests.store.searchable import fill

POSTS = [
    {"author": "Émile", "board": "Général", "rank": 0.5, "date": "2019-12-31T23:59:59-05:00"},
    {"author": "bob", "board": "Lungs", "rank": 2.0, "date": "2020"},
    {"author": "Bob", "board": "Lungs", "rank": 0.0, "date": "2020-02"},
    {"author": "Bob", "board": "Brakes\x1b[2J", "forum_id": "c3", "date": "2020-02-15"},
    {"date": "2020-02-29T10:00"},
    {"date": None},
    {"author": "Bob", "board": "Lungs", "rank": 2.0, "date": "2020", "status": "deleted"},
]


@pytest.fixture(scope="module")
def connection(tmp_path_factory, module_store_url):
    with Store(tmp_path_factory.mktemp("store"), create=True, url=module_store_url) as store:
        fill(store, POSTS)
        with store.reading() as reading:
            yield reading


@pytest.mark.parametrize("text", ["fever", "-cough"])
@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        (Filters(), "123456"),
        (Filters(forum="cars"), "4"),
        (Filters(board="GÉNÉRAL"), "1"),
        (Filters(author="Bob"), "34"),
        (Filters(author="bob"), "2"),
        (Filters(author="BOB"), "234"),
        (Filters(author="émile"), "1"),
        (Filters(author="Bob", forum="a1", board="lungs", since="2020", min_rank=0), "3"),
        (Filters(min_rank=0.5), "12"),
        (Filters(since="2020"), "2345"),
        (Filters(since="2020-01-01"), "2345"),
        (Filters(since="2020-2"), "345"),
        (Filters(since="2020-02-15"), "45"),
        (Filters(until="2019"), "1"),
        (Filters(until="2020-12-31"), "12345"),
        (Filters(until="2020-02-29"), "1345"),
        (Filters(until="2020-02-28"), "14"),
        (Filters(since="2020-02-29", until="2020-02"), "5"),
        (Filters(since="2020", until="2020-02-15"), "4"),
    ],
    ids=str,
)
def test_search_and_export_filter_alike(connection, text, filters, numbers):
    query, expected = parse_query(text), [f"p{number}" for number in numbers]
    results = search_posts(connection, query, filters)
    assert [hit.post["id"] for hit in results.hits] == expected
    assert [post["id"] for post in all_posts(connection, None, filters)] == expected
    assert results.total == len(expected)


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        (Filters(since="yesterday"), "not a date"),
        (Filters(until="2021-02-29"), "not a date"),
        (Filters(since="2021", until="2020-12"), "Swap"),
        (Filters(min_rank=float("nan")), "not a number"),
        (Filters(author="\udcff"), "not valid text"),
        (Filters(author="Emile"), "Similar names: Émile"),
        (Filters(author="Émile", forum="cars"), "No author is called"),
        (Filters(board="Lung"), r"Name one of: Brakes\[2J, Général, Lungs\.$"),
        (Filters(board="Lungs", forum="cars"), r"Name one of: Brakes\[2J\.$"),
        (Filters(forum="b2", board="Lungs"), "No thread has a known board"),
        (Filters(forum="health.example"), r"Several forums .*forum/ \(id a1\), .*archive/ \(id b2\)\.$"),
        (Filters(forum="boats"), "No forum matches 'boats'.*cars.example"),
    ],
    ids=ascii,
)
def test_a_bad_filter_says_what_to_do(connection, filters, message):
    with pytest.raises(UserError, match=message):
        all_posts(connection, None, filters)


@pytest.mark.parametrize(
    ("name", "forum_id"),
    [
        ("b2", "b2"),
        ("https://health.example/forum/", "a1"),
        ("http://Health.example/forum", "a1"),
        ("archive", "b2"),
        ("motors", "c3"),
        (":8080", "c3"),
    ],
)
def test_finding_a_forum(connection, name, forum_id):
    assert find_forum(connection, name).id == forum_id


def test_an_empty_store_has_no_forum_to_find(tmp_path):
    with (
        Store(tmp_path, create=True) as store,
        store.reading() as empty,
        pytest.raises(UserError, match="no forum yet"),
    ):
        find_forum(empty, "any")
