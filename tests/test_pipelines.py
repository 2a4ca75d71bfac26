"""What each pipeline writes, and which of them a crawl cannot do without."""

import json

import pytest
from scrapy.settings import Settings

from ontoforum.addon import apply_crawl_defaults
from ontoforum.errors import UserError
from ontoforum.pipelines import PostsPipeline, check_pipelines
from ontoforum.store.changes import Changes
from tests.commands import ontoforum, scrapy_crawl
from tests.crawling.forums import plain_forum, query
from tests.synthetic import serve


class OwnPosts(PostsPipeline):
    pass


class FailsOnPosts:
    def process_item(self, item):
        if isinstance(item, Changes) and item.thread:
            raise RuntimeError("out of order")
        return item


def ours(**orders):
    return {f"ontoforum.pipelines.{name}": order for name, order in orders.items()}


def check(pipelines, **more):
    settings = Settings({"ITEM_PIPELINES": pipelines, **more})
    apply_crawl_defaults(settings)
    check_pipelines(settings)


@pytest.mark.parametrize(
    ("pipelines", "message"),
    [
        (ours(PostsPipeline=None), "needs PostsPipeline"),
        (ours(KeywordIndexPipeline=None), "needs KeywordIndexPipeline"),
        (ours(CommitPipeline=None), "needs CommitPipeline"),
        (ours(PseudonymPipeline=None), "needs PseudonymPipeline"),
        (ours(KeywordIndexPipeline=15), "PostsPipeline a lower order than KeywordIndexPipeline"),
        (ours(PageCachePipeline=50), "PageCachePipeline a lower order than CommitPipeline"),
    ],
)
def test_settings_that_would_lose_something_are_refused(pipelines, message):
    check(ours(PostsPipeline=None, PseudonymPipeline=None) | {OwnPosts: 20})
    with pytest.raises(UserError, match=message):
        check(pipelines, ONTOFORUM_PSEUDONYMIZE=True)


def crawl_with(pipelines, forum, folder):
    with serve(forum):
        return scrapy_crawl("forum", folder, "-s", f"ITEM_PIPELINES={json.dumps(pipelines)}", url=forum.entry)


@pytest.mark.slow
def test_a_crawl_without_the_index_does_not_start(tmp_path):
    done = crawl_with(ours(KeywordIndexPipeline=None), plain_forum(), tmp_path)
    assert (done.reason, "'downloader/request_count'" in done.stderr) == ("bad_input", False)


@pytest.mark.slow
def test_without_the_page_cache_posts_are_still_stored_and_found(tmp_path):
    forum = plain_forum()
    done = crawl_with(ours(PageCachePipeline=None), forum, tmp_path)
    assert (len(done.items), query(tmp_path / "data", "SELECT count(*) FROM pages")) == (forum.post_count, [(0,)])
    word = max(done.items[0]["title"].split(), key=len)
    assert (
        done.items[0]["thread_id"]
        in ontoforum("search", f'"{word}"', "--json", "--limit=999", "--dir", tmp_path / "data").stdout
    )


@pytest.mark.slow
def test_a_failure_between_two_pipelines_leaves_nothing_of_the_page(tmp_path):
    done = crawl_with({"tests.test_pipelines.FailsOnPosts": 25}, plain_forum(), tmp_path)
    assert done.reason == "internal_error"
    counts = "SELECT (SELECT count(*) FROM posts), (SELECT count(*) FROM pages WHERE thread_id IS NOT NULL)"
    assert query(tmp_path / "data", counts) == [(0, 0)]
