import cProfile
import pstats
import random

import pytest
from sqlalchemy import func, select

from ontoforum.errors import UserError
from ontoforum.query.expansion import expand
from ontoforum.query.parser import parse_query
from ontoforum.store.forget import plan
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import all_posts
from ontoforum.store.watches import watch_queries
from ontoforum.topics.topic import load_topic
from tests.watching.storing import matched, post, watch

WORDS = [
    *("the", "fever", "Fevers", "feverish", "café", "cafe", "c++", "c", "wi-fi", "don't", "42", "Straße", "грипп"),
    *("中文字", "中文", "文", "vaccination", "vaccine", "x" * 45, "x" * 46, "migraine", "cephalalgia", "headache"),
]


def random_query(chance, depth=3):
    kind = chance.choice(["word", "word", "prefix", "phrase", *(["AND", "AND", "OR", "OR", "NOT"] * bool(depth))])
    word = chance.choice(WORDS)
    if kind == "word":
        return word
    if kind == "prefix":
        return word[: chance.randint(1, len(word))] + "*"
    if kind == "phrase":
        return f'"{chance.choice(WORDS)} {word}"' + "*" * (chance.random() < 0.3)
    if kind == "NOT":
        return f"NOT ({random_query(chance, depth - 1)})"
    return "(" + f" {kind} ".join(random_query(chance, depth - 1) for _ in range(chance.randint(2, 3))) + ")"


@pytest.mark.parametrize(("seed", "concepts"), [(1, False), (2, False), (3, True)])
def test_a_watch_and_a_search_agree(store, seed, concepts):
    chance = random.Random(seed)
    ontology = load_topic(["health"], [], None, store.folder).ontology if concepts else None
    queries = {f"w{number}": random_query(chance) for number in range(60 if concepts else 200)}
    watch(store, queries, ontology=ontology)

    def text(longest):
        return "".join(
            word + chance.choice([" ", ", ", "\n"]) for word in chance.choices(WORDS, k=chance.randint(0, longest))
        )

    for thread in "abcdefghijklmno":
        post(store, *(text(9) for _ in range(4)), thread=thread, title=text(2))
    for thread in "abcde":  # edits
        post(store, *(text(9) for _ in range(4)), thread=thread, title=text(2))
    searched = set()
    with store.reading() as connection:
        for name, typed in queries.items():
            query = expand(parse_query(typed), ontology, ["en"]) if concepts else parse_query(typed)
            searched |= {(name, found["id"]) for found in all_posts(connection, query, Filters())}
    assert 0.1 < len(searched) / (60 * len(queries)) < 0.9
    assert {(queries[name], post_id) for name, post_id in matched(store) ^ searched} == set()


def test_a_concept_is_matched_by_its_synonym(store):
    watch(store, {"plain": "headache"})
    watch(store, {"wide": "headache"}, ontology=load_topic(["health"], [], None, store.folder).ontology)
    post(store, "Cephalalgia again")
    assert matched(store) == {("wide", "t1")}


def test_watches_for_words_that_a_post_lacks_add_no_work(store):
    def calls_to_store_a_post(thread):
        """Function calls stand in for time, which a busy machine would blur."""
        with cProfile.Profile() as profile:
            post(store, "the quokka", thread=thread)
        return pstats.Stats(profile).total_calls

    watch(store, {"w": "the quokka -wombat"})
    post(store, "the quokka", thread="a")  # fills the caches
    alone = calls_to_store_a_post("b")
    others = [text for number in range(350) for text in (f"the quokka{number} -wombat", f"quokka zebra{number}")]
    watch(store, {f"w{number}": text for number, text in enumerate(others)})
    assert calls_to_store_a_post("c") - alone < len(others) / 2
    assert matched(store) == {("w", "a1"), ("w", "b1"), ("w", "c1")}


def test_a_page_may_have_more_words_than_a_statement_has_parameters(store):
    watch(store, {"w": "word39999"})
    post(store, " ".join(f"word{number}" for number in range(40_000)))
    assert matched(store) == {("w", "t1")}


def test_an_older_post_matches_only_if_an_edit_brings_the_words(store):
    post(store, "fever", "cough", "fever")
    watch(store, {"w": "fever"})
    post(store, "fever, edited", "cough and fever", "fever", "new fever")
    assert matched(store) == {("w", "t2"), ("w", "t4")}


def test_a_name_may_hold_the_joiners_of_persian_and_of_emoji(store):
    name = "تب\u200cها 👨\u200d🔬"
    watch(store, {name: "fever"})
    with store.reading() as connection:
        assert watch_queries.find(connection, name).query == "fever"


def test_a_name_is_taken_until_its_watch_is_replaced_or_removed(store):
    assert watch(store, {"w": "fever"}) == (1, 0)
    post(store, "fever", thread="a")
    assert watch(store, {"w": "fever"}) == (0, 0)
    with pytest.raises(UserError, match="--replace"):
        watch(store, {"other": "fever", "w": "cough"})
    assert watch(store, {"w": "cough"}, replace=True) == (0, 1)
    post(store, "fever", "cough", thread="b")
    assert matched(store) == {("w", "a1"), ("w", "b2")}
    with store.writing() as connection:
        watch_queries.remove(connection, [watch_queries.find(connection, "w").number])
    watch(store, {"w": "rash"})
    post(store, "cough", thread="c")
    assert matched(store) == set()


@pytest.mark.parametrize(
    ("erasure", "left"),
    [
        pytest.param(lambda view: plan.of_post(view, "a1"), {"a2", "b1"}, id="post"),
        pytest.param(lambda view: plan.of_author(view, "Ann", None), {"b1"}, id="author"),
        pytest.param(lambda view: plan.of_forum(view, "f"), set(), id="forum"),
    ],
)
def test_forgetting_removes_matches_for_good(store, erasure, left):
    watch(store, {"w": "NOT cough"})  # which the stand-in of a forgotten post would meet too
    post(store, "fever", "more fever", thread="a")
    post(store, "rash", thread="b", author="Bob")
    with store.reading() as connection:
        chosen = erasure(connection)
    plan.carry_out(store, chosen)
    if left:
        post(store, "fever", "more fever", thread="a")
    assert matched(store) == {("w", post_id) for post_id in left}
    with store.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(watch_queries.matches)) == len(left)
