"""Word lists only order the work: without the words and numbers of pagers, the recordings are still crawled whole."""

import re

import pytest

from ontoforum.learning.links import leads
from ontoforum.pages.links import pagination
from tests.corpora import corpus
from tests.offline import crawl
from tests.scorers import ENGINES, Recorded

NOTHING = re.compile("(?!)")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_a_recording_is_crawled_whole_without_a_word_for_a_pager(engine, tmp_path, monkeypatch):
    for words in ("NEXT", "NEXT_ARROWS", "PREVIOUS"):
        monkeypatch.setattr(pagination, words, frozenset())
    for module, regex in (
        (pagination, "NEXT_NAMES"),
        (pagination, "PAGE_NUMBER"),
        (pagination, "PAGER_NAMES"),
        (leads, "PAGER_NAMES"),
    ):
        monkeypatch.setattr(module, regex, NOTHING)
    forum = Recorded(corpus("forumlab").parent, engine)
    crawled = crawl(forum, tmp_path, window=8)
    assert len({item["id"] for item in crawled.items}) == forum.post_count
    assert crawled.report.coverage["verdict"] == "complete"
