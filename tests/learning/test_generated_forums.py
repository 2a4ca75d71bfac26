"""The whole learner against seeded forums, with no network."""

import pytest

from tests.offline import crawl
from tests.scoring import mistakes
from tests.synthetic import generate

STARTS = ("thread", "entry", "index", "other", "home")
LEAST_EFFICIENCY = 0.85
UNSOLVED = {
    3: "a member's page fits the threads' pattern, which has no id, and is reported as a failed page",
    43: "the pager offers 'next' after the last page and the listing gives no counts, so each end costs a request",
}
SEEDS = [
    pytest.param(seed, marks=[pytest.mark.xfail(reason=UNSOLVED[seed])] if seed in UNSOLVED else [])
    for seed in (*range(36), 43, 47, 56, 59)
]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_post_once_and_exactly_for_few_requests(seed, tmp_path):
    forum = generate(seed)
    crawled = crawl(forum, tmp_path, forum.start_url(STARTS[seed % len(STARTS)], seed))
    assert mistakes(forum, crawled.items) == []
    assert len({item["id"] for item in crawled.items}) == len(crawled.items) == forum.post_count
    assert "action" not in {request.kind for request in forum.log}
    assert forum.efficiency >= LEAST_EFFICIENCY
    assert crawled.report.outcome == "finished"


@pytest.mark.parametrize(
    "shape", [{"threads": 5}, {"threads": 8, "mean_posts": 1.0}, {"threads": 12, "lone_board": True}]
)
def test_tiny_forums(shape, tmp_path):
    forum = generate(2, **shape)
    assert mistakes(forum, crawl(forum, tmp_path).items) == []
