import pytest
from sqlalchemy import delete, func, select, update

from ontoforum.errors import UserError
from ontoforum.query.expansion import expand
from ontoforum.query.parser import MAX_DEPTH, parse_query
from ontoforum.store.database import Store
from ontoforum.store.schema import mentions, posts
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import all_posts, post_languages, search_posts
from ontoforum.topics.topic import load_topic
from tests.query.test_expansion import SYMPTOMS
from tests.store.searchable import fill

FEVER = {"iri": "x:fever", "label": "Fever", "count": 1}
COUGH = {"iri": "x:cough", "label": "cough", "count": 2}
POSTS = [
    {"text": "a fever today", "concepts": [FEVER]},
    {"text": "a pyrexia today", "concepts": [FEVER, COUGH]},
    {"text": "bad agues today"},
    {"text": "a chill tonight", "concepts": [COUGH]},
    {"text": "a symptom today"},
    {"text": "a cough today"},
    {"text": "pyrexia and cough", "status": "deleted", "concepts": [FEVER]},
    *[{"text": "nothing at all"}] * 10,
]


@pytest.fixture
def store(tmp_path, store_url):
    with Store(tmp_path / "data", create=True, url=store_url) as store:
        fill(store, POSTS)
        yield store


@pytest.fixture
def expanded(tmp_path):
    (tmp_path / "symptoms.ttl").write_text(SYMPTOMS)
    ontology = load_topic([str(tmp_path / "symptoms.ttl")]).ontology
    return lambda text: expand(parse_query(text), ontology, ["en"])


def hits_of(store, query, **filters):
    with store.reading() as connection:
        return list(search_posts(connection, query, Filters(**filters), limit=50).hits)


def holders(store, concept):
    with store.reading() as connection:
        return [post["id"] for post in all_posts(connection, None, Filters(concept=concept))]


def test_hits_fade_with_distance_and_name_their_concepts(store, expanded):
    hits = hits_of(store, expanded("fever"))
    reasons = {hit.post["id"]: [(reason.label, reason.relation) for reason in hit.reasons] for hit in hits}
    assert reasons == {
        "p1": [("fever", "same")],
        "p2": [("fever", "same")],
        "p3": [("ague", "narrower")],
        "p4": [("chill", "related")],
    }
    assert [hit.post["id"] for hit in hits if hit.post["id"] != "p2"] == ["p1", "p3", "p4"]
    ague = next(hit for hit in hits if hit.post["id"] == "p3")
    assert ague.counts == {"fever": 0, "agues": 1}
    assert [text for text, marked in ague.snippet.pieces() if marked] == ["agues"]


def test_a_typed_word_keeps_its_plain_score(store, expanded):
    assert hits_of(store, expanded("fever"))[0].score == pytest.approx(hits_of(store, parse_query("fever"))[0].score)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("fever today", "p1 p2 p3"),
        ("fever -pyrexia", "p1 p3 p4"),
        ("fever OR cough", "p1 p2 p3 p4 p6"),
        ("fever OR -today -nothing", "p1 p2 p3 p4"),
        ("-today -nothing", "p4"),
        ("tonight", "p4"),
    ],
)
def test_search_and_export_agree_on_an_expanded_query(store, expanded, text, found):
    assert sorted(hit.post["id"] for hit in hits_of(store, expanded(text))) == found.split()
    with store.reading() as connection:
        assert [post["id"] for post in all_posts(connection, expanded(text), Filters())] == found.split()


@pytest.mark.parametrize("level", ["fever OR today cough ({})", "chest pain OR -today cough -x ({})"])
def test_the_deepest_query_can_still_be_expanded(store, expanded, level):
    text = "fever OR today chest pain"
    for _ in range(MAX_DEPTH):
        text = level.format(text)
    assert bool(hits_of(store, expanded(text))) == level.startswith("fever")


def test_the_languages_are_the_forums(store):
    with store.reading() as connection:
        assert post_languages(connection) == ["en"]


def test_a_concept_filter_takes_an_iri_or_a_label(store, expanded):
    assert holders(store, "x:fever") == holders(store, " fever") == ["p1", "p2"]
    assert [hit.post["id"] for hit in hits_of(store, expanded("fever"), concept="Cough")] == ["p2", "p4"]
    with pytest.raises(UserError, match="such as: Fever"):
        holders(store, "Fevre")


def test_the_concept_filter_follows_changes_to_posts(store):
    with store.writing() as connection:
        connection.execute(update(posts).where(posts.c.id == "p1").values(concepts=[COUGH | {"label": "Tussis"}]))
        connection.execute(delete(posts).where(posts.c.id == "p4"))
    assert holders(store, "fever") == ["p2"]
    assert holders(store, "cough") == ["p1", "p2"]
    with store.writing() as connection:
        connection.execute(update(posts).values(concepts=[]))
        assert connection.scalar(select(func.count()).select_from(mentions)) == 0
    with pytest.raises(UserError, match="Crawl with an ontology"):
        holders(store, "cough")
