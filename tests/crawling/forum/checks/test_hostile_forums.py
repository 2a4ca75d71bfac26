"""Forums that mislead the learner: every post, or not `complete`. A test of one difficulty names its traits."""

import pytest

from ontoforum.coverage.holdings import Holding, Standing
from ontoforum.pages.page import Page
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import Target
from tests.hostile import trial
from tests.offline import crawl, stored_posts
from tests.scoring import count_mistakes
from tests.synthetic import HOSTILE, generate_hostile, generate_plain
from tests.synthetic.traits import SCRIPT_PAGERS

ONCE_WRONGLY_COMPLETE = (900_021, 900_023, 910_007, 910_145, 910_177, 910_196, 910_219, 910_247)
ONCE_SHORT = {
    "a-regex-is-withdrawn-and-returns": 920_108,
    "a-count-is-rounded-down-to-a-full-page": 920_203,
    "a-pager-is-learned-after-a-thread-whose-count-is-too-low": 920_340,
    "the-thread-regex-matches-later-pages-too": 930_078,
    "a-sub-boards-threads-have-longer-urls": 930_586,
    "a-short-thread-links-to-its-like": 930_742,
    "members-pages-list-a-threads-later-page": 950_282,
}
ONE_TRAIT = [{name: value} for name, values in HOSTILE.items() if name != "script_pager" for value in values]


def named(traits):
    return ",".join(f"{name}={value}" for name, value in traits.items())


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(40), *ONCE_WRONGLY_COMPLETE])
def test_every_post_or_not_complete(seed, tmp_path):
    assert not trial(generate_hostile(seed), tmp_path).is_silent


@pytest.mark.parametrize("seed", ONCE_SHORT.values(), ids=list(ONCE_SHORT))
def test_no_post_is_lost_where(seed, tmp_path):
    assert trial(generate_hostile(seed), tmp_path).mistakes == []


@pytest.mark.parametrize("traits", ONE_TRAIT, ids=named)
def test_one_hostile_trait_costs_no_post(traits, tmp_path):
    forum = generate_plain(**traits)
    assert trial(forum, tmp_path, "home").mistakes == []
    assert "action" not in {request.kind for request in forum.log}


@pytest.mark.slow
@pytest.mark.parametrize(
    "traits",
    [
        {
            "pager_words": "ranges",
            "bare_lists": True,
            "one_row": "boards",
            "urls": "routed-path",
            "stickies": "first-page",
        },
        {"pager_words": "ranges", "odd_titles": True, "urls": "query"},
        {"bare_lists": True, "odd_titles": True, "urls": "id-then-slug", "structure": "nested"},
        {"message_pages": "only", "sidebar": True},
        {"message_pages": "only", "structure": "latest", "odd_titles": True},
        {"message_pages": "with-whole-view", "portal": "inside", "urls": "routed-dot-id"},
        {"tags": True, "counts": "none"},
        {"hidden_boards": "in-text", "urls": "board-path", "structure": "nested", "listing": "cards"},
        {"icon_pager": "svg", "counts": "none", "numbering": "cursor"},
    ],
    ids=named,
)
def test_traits_that_hide_each_other_cost_no_post(traits, tmp_path):
    assert trial(generate_plain(**traits), tmp_path, "thread").mistakes == []


@pytest.mark.parametrize("places", ["boards", "threads"])
@pytest.mark.parametrize("pager", SCRIPT_PAGERS)
def test_a_pager_that_works_only_by_script_ends_as_incomplete(pager, places, tmp_path):
    result = trial(generate_plain(script_pager=pager, odd_pagers_in=places), tmp_path, "entry")
    assert result.mistakes
    assert (result.verdict, result.outcome) == ("incomplete", "incomplete")


def test_a_board_that_only_a_hidden_board_mentions_is_found(tmp_path):
    forum = generate_hostile(970184)
    assert any(len(board.lineage) == 3 for board in forum.boards)
    assert trial(forum, tmp_path).mistakes == []


def test_a_thread_that_was_met_under_a_withdrawn_pattern_takes_the_url_of_its_row(tmp_path):
    assert trial(generate_hostile(980117), tmp_path).mistakes == []


def test_a_listed_thread_that_no_pattern_allows_is_missing_and_not_left_out():
    thread = Target("thread", "7", 1, "http://forum.test/t/7", listed_round=1)
    thread.skip(Problem.NO_PATTERN)
    assert Holding.of([thread]).standing is Standing.FAILED


def test_a_sort_order_that_brings_nothing_new_does_not_prove_a_list_whole(tmp_path):
    result = trial(generate_hostile(990385), tmp_path)
    assert result.mistakes
    assert result.verdict != "complete"


def test_a_script_pager_is_noticed_without_counts(tmp_path):
    assert trial(generate_plain(script_pager="onclick", counts="none"), tmp_path, "entry").verdict == "incomplete"


def test_an_entry_that_looks_more_like_a_thread_than_a_listing_is_tried(tmp_path):
    forum = generate_hostile(720_191)
    assert Page(forum.get(forum.entry).body, forum.entry).kind == "thread"
    assert trial(forum, tmp_path, "entry").mistakes == []


def test_a_last_page_with_one_row_is_read(tmp_path):
    forum = generate_plain(structure="single", threads=9, threads_per_page=4)
    assert trial(forum, tmp_path, "entry") == ([], "unverified", "finished")


@pytest.mark.slow
def test_a_pager_that_skips_to_page_1002_is_no_list_of_boards(tmp_path):
    forum = generate_plain(long_board=1002, threads_per_page=4)
    crawl(forum, tmp_path, limit=150)
    pages = {request.shows[2] for request in forum.log if request.shows and request.shows[0] == "board"}
    assert pages == set(range(1, len(pages) + 1))
    assert len(pages) > 3
    assert {post["board"] for post in stored_posts(tmp_path)} <= {board.name for board in forum.boards}


@pytest.mark.parametrize("traits", [{"tags": True}, {"hidden_boards": "other-url"}, {"structure": "latest"}], ids=named)
def test_each_thread_is_in_its_own_board(traits, tmp_path):
    forum = generate_plain(**traits)
    crawl(forum, tmp_path)
    assert count_mistakes(forum, stored_posts(tmp_path)) == {}


def test_messages_with_pages_of_their_own_know_what_they_answer(tmp_path):
    forum = generate_plain(message_pages="only", threads=10)
    crawl(forum, tmp_path)
    posts = stored_posts(tmp_path)
    numbers = {post["id"]: int(post["url"].rpartition("#p")[2]) for post in posts}
    assert {numbers[post["id"]]: numbers.get(post["reply_to"]) for post in posts} == {
        post.id: None if post is thread.posts[0] else post.reply_to or thread.posts[0].id
        for thread in forum.threads
        for post in thread.posts
    }


def test_a_view_of_the_whole_thread_spares_the_messages_pages(tmp_path):
    forum = generate_plain(message_pages="with-whole-view")
    assert trial(forum, tmp_path, "entry").mistakes == []
    assert len(forum.log) < 2 * len(forum.threads) < forum.post_count
