"""The spider middleware is what refuses the requests of ontoforum's own spiders."""

import json

import pytest
from scrapy import Request
from scrapy.utils.test import get_crawler

from ontoforum.middlewares.focus import FocusMiddleware
from ontoforum.spiders.forum import ForumSpider
from tests.commands import scrapy_crawl
from tests.corpora import corpus
from tests.crawling.forums import plain_forum, query
from tests.scorers import score_recordings, topic_arguments
from tests.synthetic import serve

OFF = "SPIDER_MIDDLEWARES=" + json.dumps({"ontoforum.middlewares.focus.FocusMiddleware": None})


def test_a_request_that_is_not_the_crawls_is_dropped_and_counted():
    crawler = get_crawler(ForumSpider)
    crawler.spider = ForumSpider()
    assert FocusMiddleware(crawler).get_processed_request(Request("http://forum.test/"), None) is None
    assert crawler.stats.get_value("ontoforum/dropped/off_site") == 1


@pytest.mark.slow
def test_the_scope_holds_only_with_the_middleware_which_logs_and_counts_each_refusal(tmp_path):
    forum = plain_forum()
    wanted = forum.threads[0].board.name
    with serve(forum):
        on = scrapy_crawl("forum", tmp_path / "on", "-L", "DEBUG", url=forum.entry, boards=wanted)
        scrapy_crawl("forum", tmp_path / "off", "-s", OFF, url=forum.entry, boards=wanted)
    skipped = query(tmp_path / "on" / "data", "SELECT url FROM urls WHERE reason = 'outside_scope'")
    assert {post["board"] for post in on.items} == {wanted}
    assert set(skipped) <= set(query(tmp_path / "off" / "data", "SELECT url FROM urls WHERE state = 'fetched'"))
    assert f"'ontoforum/dropped/outside_scope': {len(skipped)}," in on.stderr
    assert skipped
    assert all(f"Not following {url} (outside_scope)" in on.stderr for (url,) in skipped)


@pytest.mark.slow
def test_a_focused_crawl_skips_threads_only_with_the_middleware():
    corpora = corpus("forumlab").parent
    corpus("ontologies")
    switch = OFF.replace("{", "{{").replace("}", "}}")  # the scorer formats its command
    on, off = (
        score_recordings(corpora, *topic_arguments(corpora, "sci.space", *more), engines=["fluxbb"])["fluxbb"]["cost"]
        for more in ((), (f"-s '{switch}'",))
    )
    assert on <= 0.7
    assert off >= 0.95
