"""A post keeps its id and its place, whatever moderators and administrators do."""

from unittest.mock import patch

import pytest

from tests.crawling.forums import deleted, live, longest, tiny_forum, truth, with_traits
from tests.offline import crawl, stored_posts
from tests.synthetic import Reply

with_and_without_ids = with_traits(ids={}, no_ids={"post_ids": False, "quotes": "none"})


def ids(folder):
    return sorted(post["id"] for post in stored_posts(folder))


@with_traits(ids={}, no_ids={"post_ids": False, "quotes": "none"}, offsets={"urls": "dotted", "numbering": "offset"})
@pytest.mark.parametrize("redirect", [True, False], ids=["redirect", "not-found"])
def test_merged_threads_do_not_double(crawled, tmp_path, redirect):
    before = ids(tmp_path)
    crawled.merge_threads(*longest(crawled)[1::-1], redirect=redirect)
    for refresh in ("new", "all"):
        assert crawl(crawled, tmp_path, refresh=refresh, limit=100).report.outcome == "finished"
        assert (live(tmp_path), ids(tmp_path)) == (truth(crawled.threads), before)


def test_an_old_address_may_show_the_merged_thread_without_a_redirect(crawled, tmp_path):
    before, (target, source) = ids(tmp_path), longest(crawled)[:2]
    crawled.merge_threads(source, target)
    shown = {source.url: (200, crawled.peek(target.url).body)}
    for refresh in ("new", "all"):
        assert crawl(crawled, tmp_path, refresh=refresh, limit=100, answer=shown.get).report.outcome == "finished"
        assert (live(tmp_path), ids(tmp_path)) == (truth(crawled.threads), before)


@with_and_without_ids
def test_posts_that_are_split_off_keep_their_ids(crawled, tmp_path):
    before = ids(tmp_path)
    crawled.split_thread(longest(crawled)[0], 6)
    crawl(crawled, tmp_path)
    assert (live(tmp_path), ids(tmp_path)) == (truth(crawled.threads), before)


def test_a_thread_that_is_split_off_is_sought_beyond_its_boards_first_page(tmp_path):
    forum = tiny_forum(threads_per_page=2)
    crawl(forum, tmp_path)
    thread = longest(forum)[0]
    other = next(board for board in forum.boards if board is not thread.board)
    for _ in range(3):
        forum.add_thread(other)
    crawl(forum, tmp_path)
    forum.move_thread(forum.split_thread(thread, 6), other)
    crawl(forum, tmp_path)
    assert (live(tmp_path), deleted(tmp_path)) == (truth(forum.threads), 0)


@with_and_without_ids
def test_a_cross_post_is_a_thread_of_its_own(crawled, tmp_path):
    thread = crawled.add_thread(crawled.boards[0], "Free seedlings")
    for twin in (thread, crawled.cross_post(thread, crawled.boards[1])):
        crawled.add_reply(twin)
    for refresh in ("new", "all"):
        crawl(crawled, tmp_path, refresh=refresh)
        assert (live(tmp_path), deleted(tmp_path)) == (truth(crawled.threads), 0)


@pytest.mark.parametrize("text", ["bump", ""], ids=["same-words", "no-words"])
def test_a_page_of_like_posts_without_ids_does_not_end_the_thread(tmp_path, text):
    forum = tiny_forum(post_ids=False, quotes="none")
    thread = forum.add_thread(forum.boards[0], "Selling a greenhouse")
    for _ in range(11):
        forum.add_reply(thread, text, forum.members[0].name)
    forum.add_reply(thread, "Sold at last")
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


@with_and_without_ids
def test_new_page_sizes_and_a_new_name_leave_every_id_and_position(crawled, tmp_path):
    before = ids(tmp_path)
    for size in (20, 2, 7):
        crawled.set_page_sizes(posts=size)
        crawled.rename_member(longest(crawled)[0].posts[-1].member, f"Renamed{size}")
        crawl(crawled, tmp_path, refresh="all")
        assert (live(tmp_path), ids(tmp_path)) == (truth(crawled.threads), before)


def test_after_a_move_to_another_host_a_refresh_reads_every_thread_there(crawled, tmp_path):
    before, old, get = ids(tmp_path), crawled.origin, crawled.get
    old_entry, crawled.origin = crawled.entry, "http://moved.test"

    def redirecting(url):
        return Reply(301, location=url.replace(old, crawled.origin)) if url.startswith(old) else get(url)

    with patch.object(crawled, "get", redirecting):
        crawl(crawled, tmp_path, old_entry)
    for thread in list(crawled.threads):
        crawled.edit_post(thread, 1, f"Corrected {thread.title}")
    assert len(crawl(crawled, tmp_path, refresh="all").items) == len(crawled.threads)
    assert (live(tmp_path), ids(tmp_path)) == (truth(crawled.threads), before)


def test_posts_merged_into_a_thread_far_down_another_board_are_not_deleted(tmp_path):
    forum = tiny_forum(boards=4, threads=40, threads_per_page=3)
    crawl(forum, tmp_path)
    source, *others = forum.threads  # the oldest, so that the merge bumps nothing
    target = next(it for it in others if it.board is forum.boards[forum.boards[0] is source.board])
    forum.merge_threads(source, target, redirect=False)
    forum.add_reply(next(it for it in reversed(others) if it.board is target.board))
    crawl(forum, tmp_path)
    assert (deleted(tmp_path), live(tmp_path)) == (0, truth(forum.threads))
