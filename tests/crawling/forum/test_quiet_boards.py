"""What an update costs."""

from tests.crawling.forums import live, longest, tiny_forum, truth, with_traits
from tests.offline import crawl

STRUCTURES = {name: {"structure": name, "boards": 5, "threads": 14} for name in ("flat", "categories")}


@with_traits(**STRUCTURES)
def test_an_idle_update_reads_the_entry_and_a_reply_costs_its_board_and_page(crawled, tmp_path):
    assert crawl(crawled, tmp_path).asked == [crawled.entry]
    thread = next(it for it in longest(crawled) if len(it.posts) % 4)
    crawled.add_reply(thread)
    assert crawl(crawled, tmp_path).asked == [crawled.entry, thread.board.url, crawled.page_urls(thread)[-1]]
    assert crawl(crawled, tmp_path).asked == [crawled.entry]


def test_a_reply_in_a_sub_board_is_found_below_a_parent_that_shows_no_change(tmp_path):
    forum = tiny_forum(structure="nested", boards=4, threads=14)
    crawl(forum, tmp_path)
    for board in forum.boards:
        forum.add_thread(board)
        crawl(forum, tmp_path)
        assert live(tmp_path) == truth(forum.threads)


def test_a_quiet_board_is_still_read_after_the_interval(crawled, tmp_path):
    asked = crawl(crawled, tmp_path, board_interval=0).asked
    assert sorted(asked) == sorted([crawled.entry, *(board.url for board in crawled.boards)])
