"""A quick search is held to the plain way: every match scored at once, and every post read for the filters."""

import random
from dataclasses import replace

import pytest
from sqlalchemy import select, update

from ontoforum.query.expansion import Expansion, expand
from ontoforum.query.parser import parse_query
from ontoforum.query.tree import is_met_by_nothing
from ontoforum.store.database import Store
from ontoforum.store.index import keyword_index
from ontoforum.store.schema import posts, threads
from ontoforum.store.search import common_terms, narrowing
from ontoforum.store.search import posts as searching
from ontoforum.store.search.filters import Filters, conditions_of
from ontoforum.store.search.posts import search_posts
from ontoforum.store.sql import is_postgres
from ontoforum.topics.topic import load_topic
from tests.query.test_expansion import SYMPTOMS
from tests.store.searchable import fill

POSTS, BATCH = 240, 25
ON_SQLITE = pytest.mark.parametrize("module_store_url", ["sqlite"], indirect=True)
WORDS = ["fever", "pyrexia", "ague", "chill", "symptom", "cough", "the", "then"]
QUERIES = ["the", "fever cough", '"the then"', "fever OR cough", "the -chill", "-the", "fever OR -cough", "t*", "the*"]
WIDENED = ["fever", "fever the", "fever the then", "fever -cough", "fever OR -the"]
# Some keep many posts everywhere, some many in one range of numbers, and some few.
FILTERS = [
    Filters(),
    Filters(forum="a1"),
    Filters(forum="c3", author="Ann"),
    Filters(author="Rare"),
    Filters(board="Flu", since="2021"),
    Filters(since="2021", until="2021"),
    Filters(undated=True),
    Filters(concept="fever", min_rank=0.5),
    Filters(relevant=True),
    Filters(relevant=False, board="Colds", forum="a1"),
    Filters(thread="t7"),
    Filters(forum="c3", until="2022", min_rank=0.2),
    Filters(forum="a1", since="2022", concept="fever"),
]


def random_post(rng, number):
    return {
        "forum_id": "a1" if number < 150 else "c3",
        "thread_id": f"t{number // 5}",
        "position": number % 5 + 1,
        "title": rng.choice(WORDS),
        "board": rng.choice(["Flu", "Colds"]),
        "rank": rng.random(),
        "text": " ".join(rng.choices(WORDS, range(1, 9), k=rng.randint(1, 12))),
        "author": rng.choices(["Ann", "Bob", "Rare"], [10, 10, 1])[0],
        "date": rng.choices([f"{2020 + number // 70}-05-01", "2021", None], [10, 1, 1])[0],
        "concepts": [{"iri": "x:fever", "label": "fever"}] * (rng.random() < 0.3),
        "status": "deleted" if rng.random() < 0.1 else "live",
    }


@pytest.fixture(scope="module")
def connection(tmp_path_factory, module_store_url):
    rng = random.Random(1)
    with Store(tmp_path_factory.mktemp("quick"), create=True, url=module_store_url) as store:
        fill(store, [random_post(rng, number) for number in range(POSTS)])
        with store.writing() as writer:
            writer.execute(update(threads).values(score=threads.c.rank, relevant=threads.c.rank > 0.6))
        with store.reading() as reader:
            yield reader


@pytest.fixture(scope="module")
def queries(tmp_path_factory):
    (path := tmp_path_factory.mktemp("ontology") / "symptoms.ttl").write_text(SYMPTOMS)
    ontology = load_topic([str(path)]).ontology
    return [*map(parse_query, QUERIES), *(expand(parse_query(text), ontology, ["en"]) for text in WIDENED)]


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    for name in ("RANKED_AT_ONCE", "RANKED_WITH_MANY_TERMS", "RANKED_WITH_FILTER", "COUNTED_UNRANKED"):
        monkeypatch.setattr(searching, name, BATCH)
    monkeypatch.setattr(narrowing, "FEW_MATCHES", 10)
    monkeypatch.setattr(searching, "SMALL_STORE", 0)


def plain_scores(connection, query, filters):
    """The score of each hit by its id, in the order of storing."""
    wanted = query.query if isinstance(query, Expansion) else query
    matches = set(connection.scalars(keyword_index.matches(connection, wanted)))
    weights = query.weights if isinstance(query, Expansion) else {} if is_met_by_nothing(query) else {query: 1}
    parts = [
        (weight, dict(connection.execute(keyword_index.scores(connection, part, lambda _: ())).all()))
        for part, weight in weights.items()
    ]
    kept = select(posts.c.number, posts.c.id).where(posts.c.status == "live", *conditions_of(connection, filters))
    return {
        name: sum(weight * scores.get(number, 0) for weight, scores in parts)
        for number, name in connection.execute(kept.order_by(posts.c.number))
        if number in matches
    }


def best_first(hits):
    return sorted(hits, key=lambda hit: (-hit[1], int(hit[0][1:])))


def found(connection, query, filters, **options):
    return [(hit.post["id"], hit.score) for hit in search_posts(connection, query, filters, **options).hits]


@pytest.mark.parametrize("reading", [pytest.param(1, id="read"), pytest.param(10**6, id="listed")])
@pytest.mark.parametrize("filters", FILTERS)
def test_each_batch_has_the_plain_hits_best_first(connection, queries, monkeypatch, filters, reading):
    monkeypatch.setattr(narrowing, "READING", reading)
    seen, size = 0, POSTS if is_postgres(connection) else BATCH
    for query in queries:
        expected = list(plain_scores(connection, query, filters).items())
        hits = found(connection, query, filters, limit=POSTS, quick=True)
        assert len(hits) == len(expected), query
        assert found(connection, query, filters, limit=POSTS) == best_first(hits), query
        for start in range(0, len(hits), size):
            batch = hits[start : start + size]
            assert dict(batch) == pytest.approx(dict(expected[start : start + size]), rel=1e-9, abs=1e-15), query
            assert batch == best_first(batch), query
        seen += len(hits)
    assert seen


@ON_SQLITE
@pytest.mark.parametrize("limit", [10, BATCH, 60])
def test_paging_reaches_every_hit_once_and_tells_what_is_bounded(connection, queries, limit):
    for query in queries:
        every, pages = found(connection, query, Filters(), limit=POSTS, quick=True), []
        is_ranked = any(score for _, score in every)
        for offset in range(0, len(every) + limit, limit):
            results = search_posts(connection, query, Filters(), limit=limit, offset=offset, quick=True)
            pages += [hit.post["id"] for hit in results.hits]
            assert len(pages) <= results.total < len(every) if results.has_more else results.total == len(every)
            assert bool(results.caveat) == (is_ranked and len(every) > BATCH)
        assert pages == [name for name, _ in every]


@ON_SQLITE
@pytest.mark.parametrize(("spare", "is_bounded"), [(0, False), (-1, True)])
def test_hits_that_fit_one_batch_are_ranked_and_counted_in_full(connection, monkeypatch, spare, is_bounded):
    query = parse_query("the")
    total = len(plain_scores(connection, query, Filters()))
    monkeypatch.setattr(searching, "RANKED_AT_ONCE", total + spare)
    results = search_posts(connection, query, Filters(), quick=True)
    assert (results.total, results.has_more, bool(results.caveat)) == (total + spare, is_bounded, is_bounded)


@ON_SQLITE
@pytest.mark.parametrize(
    ("text", "ignored", "scored_as"),
    [
        ("fever the then", "the, then", "fever"),
        ("the OR fever OR then", "the, then", "fever"),
        ("(the OR pyrexia) fever -cough", "the", "fever OR pyrexia"),
        ('the* "cough cough"', "the*", '"cough cough"'),
        ("the OR then", "the, then", None),
    ],
)
def test_terms_that_take_long_to_count_find_their_hits_but_do_not_rank_them(
    connection, monkeypatch, text, ignored, scored_as
):
    monkeypatch.setattr(common_terms, "MOST_COUNTED", POSTS // 4)
    monkeypatch.setattr(common_terms, "COMMON_SHARE", 0.5)
    query = parse_query(text)
    plain = plain_scores(connection, query, Filters())
    scores = plain_scores(connection, parse_query(scored_as), Filters()) if scored_as else {}
    results = search_posts(connection, query, Filters(), limit=POSTS, quick=True)
    assert results.caveat.endswith(f"ignores very common terms: {ignored}.")
    assert {hit.post["id"]: hit.score for hit in results.hits} == pytest.approx({it: scores.get(it, 0) for it in plain})
    assert dict(found(connection, query, Filters(), limit=POSTS)) == pytest.approx(plain)


@ON_SQLITE
def test_a_search_by_concept_keeps_the_weights_of_its_other_terms(connection, queries, monkeypatch):
    monkeypatch.setattr(common_terms, "MOST_COUNTED", POSTS)
    monkeypatch.setattr(common_terms, "COMMON_SHARE", 0.5)
    query = queries[len(QUERIES) + WIDENED.index("fever the")]
    others = {term: weight for term, weight in query.weights.items() if term.label not in ("the", "symptom")}
    hits = found(connection, query, Filters(), limit=POSTS, quick=True)
    assert hits
    assert dict(hits) == pytest.approx(plain_scores(connection, replace(query, weights=others), Filters()), rel=1e-9)


@ON_SQLITE
def test_a_small_store_ranks_and_counts_all_hits(connection, monkeypatch):
    monkeypatch.setattr(searching, "SMALL_STORE", 10_000)
    query = parse_query("the")
    results = search_posts(connection, query, Filters(), quick=True)
    assert (results.total, results.caveat) == (len(plain_scores(connection, query, Filters())), None)
