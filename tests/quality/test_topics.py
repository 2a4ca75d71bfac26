"""The figures for topics on real forums in docs/quality.md may not slip."""

import json
from statistics import fmean

import pytest

from tests.corpora import corpus
from tests.crawling.forums import query
from tests.scorers import score_real_forum

pytestmark = pytest.mark.slow

ONE_AT_A_TIME = "-s CONCURRENT_REQUESTS_PER_DOMAIN=1"  # the order in which answers arrive decides what is skipped


def test_a_scattered_topic_is_found_and_its_recall_is_known(tmp_path):
    corpora, scores, held = corpus("forumlab").parent, [], 0
    for name in json.loads(corpus("forumlab/wild/topics.json").read_text()):
        scores.append(score_real_forum(corpora, name, "--topics", "--keep", tmp_path / name, f"--add={ONE_AT_A_TIME}"))
        low, high = json.loads(query(tmp_path / name / "data", "SELECT counts FROM runs")[0][0])["recall_interval"]
        held += low <= scores[-1]["recall"] <= high
    assert fmean(it["f1"] for it in scores) >= 0.73
    assert fmean(it["cost"] for it in scores) <= 0.7
    assert min(it["recall"] for it in scores) >= 0.7
    assert held >= 2


@pytest.mark.parametrize("name", ["gameplay", "oem"])
def test_a_forum_that_lacks_the_topic_yields_next_to_nothing(tmp_path, name):
    topic = f"--add=--ontology {corpus('ontologies/symp.owl')} --recall 1"
    score_real_forum(corpus("forumlab").parent, name, "--keep", tmp_path, topic)
    ((threads, relevant),) = query(tmp_path / "data", "SELECT count(*), sum(relevant) FROM threads")
    assert threads > 300
    assert relevant <= 0.01 * threads
