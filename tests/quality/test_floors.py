"""The figures in docs/quality.md may not slip. CPU time is no part of this: see benchmarks/."""

from functools import cache
from statistics import fmean

import pytest

from scripts.train_page_kinds import cross_validate, read_examples
from tests.corpora import corpus
from tests.crawling.forums import query
from tests.offline import crawl
from tests.scorers import (
    ENGINES,
    REAL_FORUMS,
    Recorded,
    score_pages,
    score_real_forum,
    score_recordings,
    score_unusual,
    topic_arguments,
    update_recording,
)

pytestmark = pytest.mark.slow

RECORDING_FLOORS = {
    "found": 0.995,
    "efficiency": 0.95,
    "exact_f1": 0.99,
    "author": 0.99,
    "date": 0.99,
    "title": 0.98,
    "position": 0.99,
    "board": 0.95,
    "quotes": 0.99,
}
REAL_FLOORS = {"passes": 1, "found": 0.99, "real": 0.99, "board": 0.97}
PROVED_COMPLETE = (
    *("emojibattler", "expressjs", "gameplay", "hmail", "kotik", "nfk", "nouns", "ogm", "opendcl", "oshwa"),
    *("politepix", "radixtalk", "tti", "vapor", "webmidi"),
)
score_once = cache(score_real_forum)


@pytest.fixture
def corpora():
    for name in ("pages", "ontologies"):
        corpus(name)
    return corpus("forumlab").parent


def below(figures, floors):
    return {name: figures[name] for name, floor in floors.items() if not figures[name] >= floor}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_recorded_forum_is_crawled_whole_from_a_thread(corpora, engine):
    figures = score_recordings(corpora, "--start", "thread", engines=[engine])[engine]
    assert below(figures, RECORDING_FLOORS) == {}


def test_a_threads_stripped_down_view_is_not_taken_for_the_entry(corpora):
    figures = score_recordings(corpora, "--start", "other", "--seed", 3, engines=["mybb"])["mybb"]
    assert below(figures, {"found": 0.995, "board": 0.95}) == {}


@pytest.mark.parametrize(
    ("name", "start", "entry"),
    [("kotik", "/forum/kategorie", "/forum/kategorie"), ("geoloqi", "/discussion/comment/255", "/categories/all")],
    ids=["statistics above recent threads", "boards beside a thread"],
)
def test_a_box_that_counts_threads_does_not_make_its_page_the_entry(corpora, name, start, entry, tmp_path):
    forum = Recorded(corpora, name)
    origin = forum.recording.header["origin"]
    crawl(forum, tmp_path, origin + start, limit=30)
    assert query(tmp_path, "SELECT entry FROM forums") == [(origin + entry,)]


@pytest.mark.xdist_group("real forums")
@pytest.mark.parametrize("name", REAL_FORUMS)
def test_a_real_forum_is_crawled_whole_and_raises_no_doubt(corpora, name):
    figures = score_once(corpora, name)
    assert below(figures, REAL_FLOORS) == {}
    assert not figures["false_alarm"]
    assert figures["complete"] or name not in PROVED_COMPLETE


@pytest.mark.xdist_group("real forums")
def test_few_requests_to_real_forums_are_wasted(corpora):
    assert fmean(score_once(corpora, name)["efficiency"] for name in REAL_FORUMS) >= 0.93


@pytest.mark.parametrize("engine", ["flarum", "mylittleforum"])
def test_a_forum_of_an_unusual_shape_is_crawled_whole(corpora, engine):
    floors = {"found": 0.99, "exact_f1": 0.97, "date": 0.97, "board": 0.95}
    assert below(score_unusual(corpora, engine), floors) == {}


@pytest.mark.parametrize(("engine", "weather"), [("mybb", "flaky"), ("smf", "sessions"), ("bbpress", "sessions")])
def test_bad_weather_loses_no_post(corpora, engine, weather):
    figures = score_recordings(corpora, "--weather", weather, engines=[engine])[engine]
    assert below(figures, {"found": 0.995, "exact_f1": 0.99, "efficiency": 0.9}) == {}


@pytest.mark.parametrize("engine", ["nodebb", "phorum", "phpbb"])
def test_an_unchanged_recording_is_updated_in_few_requests(corpora, engine, tmp_path):
    requests, posts = update_recording(corpora, engine, tmp_path)
    assert posts == []
    assert requests <= 20


@pytest.mark.parametrize("topic", ["sci.med", "sci.space"])
def test_a_focused_crawl_finds_its_topic_cheaply(corpora, topic):
    # One request at a time, since the order in which answers arrive decides what is skipped.
    arguments = topic_arguments(corpora, topic, "-s CONCURRENT_REQUESTS_PER_DOMAIN=1")
    figures = score_recordings(corpora, *arguments, engines=["phpbb", "flaskbb"])["mean"]
    assert below(figures, {"recall": 0.8, "precision": 0.85, "strays": 0.25}) == {}
    assert figures["cost"] <= 0.65


def test_best_first_reaches_the_topic_early(corpora):
    arguments = topic_arguments(corpora, "sci.med", "-a focus=order -s CONCURRENT_REQUESTS_PER_DOMAIN=1")
    figures = score_recordings(corpora, *arguments, engines=["fluxbb"])["mean"]
    assert figures["recall"] == 1
    assert figures["cost_to_90"] <= 0.55


def test_posts_are_read_from_single_pages_of_real_forums(corpora):
    assert below(score_pages(corpora), {"post_f1": 0.97, "author": 0.97, "date": 0.9, "kind": 0.95}) == {}


def test_the_classifier_is_right_on_sites_that_it_was_not_trained_on(corpora):
    assert below(cross_validate(read_examples(corpora)), {"saved": 0.93, "threads": 0.93, "generated": 0.9}) == {}
