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
    for seed in (*range(36), 43, 47, 56, 59, 1000, 1116, 1217, 1254, 1265)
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


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(2004, id="short links in a box of recent threads come before the boards' own lists"),
        pytest.param(2012, id="each board has its slug in its threads' URLs, and the box has none"),
        pytest.param(2049, id="a pager in a thread's row has the board's id in it"),
    ],
)
def test_small_forums_whose_listings_count_nothing(seed, tmp_path):
    forum = generate(seed, threads=10, counts="none")
    assert mistakes(forum, crawl(forum, tmp_path, forum.start_url(STARTS[seed % len(STARTS)], seed)).items) == []


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(1070, id="a board's only row has no count"),
        pytest.param(1157, id="a board's only row has a pager beside its title"),
        pytest.param(1085, id="a thread was first reached by a link to its last post"),
        pytest.param(1175, id="the boards' last posts have URLs like threads"),
    ],
)
def test_a_reply_in_each_board_is_all_that_an_update_delivers(seed, tmp_path):
    forum = generate(seed)
    crawl(forum, tmp_path, forum.start_url(STARTS[seed % len(STARTS)], seed))
    threads = {thread.board.id: thread for thread in forum.threads}.values()
    replies = [forum.add_reply(thread, f"Fresh reply {number}").text for number, thread in enumerate(threads)]
    assert sorted(post["text"] for post in crawl(forum, tmp_path).items) == replies
