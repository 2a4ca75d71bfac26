import pytest

from tests.crawling.forums import live, tiny_forum, truth
from tests.offline import crawl


@pytest.fixture
def crawled(tmp_path, request):
    """A tiny forum that has been crawled into `tmp_path`. An indirect parameter gives its traits."""
    forum = tiny_forum(**getattr(request, "param", {}))
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)
    return forum
