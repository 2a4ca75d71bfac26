"""A robots.txt that changes between a crawl and its update."""

from urllib.parse import urlsplit

import pytest

from tests.commands import scrapy_crawl
from tests.crawling.forums import live, tiny_forum, truth
from tests.synthetic import Answer, serve

pytestmark = pytest.mark.slow


def robots(forbidden):
    def answer(path, _):
        rules = "".join(f"Disallow: {url.removeprefix('http://' + urlsplit(url).netloc)}\n" for url in forbidden)
        return Answer(200, f"User-agent: *\n{rules}", {"Content-Type": "text/plain"}) if path == "/robots.txt" else None

    return answer


@pytest.mark.parametrize("part", ["everything", "boards", "threads"])
def test_an_update_that_is_refused_fails_until_it_is_allowed_again(tmp_path, part):
    forum, forbidden = tiny_forum(), []
    with serve(forum, robots(forbidden)):
        scrapy_crawl("forum", tmp_path, url=forum.entry)
        forum.add_thread(forum.boards[0])
        forbidden += ["/"] if part == "everything" else [it.url for it in getattr(forum, part)]
        for _ in range(2):
            refused = scrapy_crawl("forum", tmp_path, url=forum.entry)
            assert (refused.reason, " complete" in refused.stderr) == ("robots_txt", False)
        forbidden.clear()
        assert scrapy_crawl("forum", tmp_path, url=forum.entry).reason == "finished"
    assert live(tmp_path / "data") == truth(forum.threads)


def test_what_was_never_allowed_is_only_left_out(tmp_path):
    forum, forbidden = tiny_forum(), []
    with serve(forum, robots(forbidden)):
        forbidden.append(forum.threads[0].url + "$")
        assert scrapy_crawl("forum", tmp_path, url=forum.entry).reason == "finished"
        forbidden.append(forum.add_thread(forum.boards[0]).url + "$")
        assert scrapy_crawl("forum", tmp_path, url=forum.entry).reason == "finished"
