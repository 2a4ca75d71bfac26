"""Stories in which a forum changes while it is crawled, or in which several troubles meet."""

from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from ontoforum.crawling.forum import identity
from tests.crawling.forums import deleted, live, longest, query, tiny_forum, truth, with_traits, words
from tests.exports.exporting import command
from tests.offline import crawl, stored_posts
from tests.synthetic import faults

IDS = {"ids": {}, "no-ids": {"post_ids": False, "quotes": "none"}}
any_ids = pytest.mark.parametrize("traits", IDS.values(), ids=list(IDS))


def just_before(url, change):
    """An answer that makes the change when the URL is first asked for."""
    changes = [change]

    def answer(asked):
        if asked == url and changes:
            changes.pop()()

    return answer


def is_whole(run, forum, folder):
    return (run.report.coverage["verdict"], live(folder)) == ("complete", truth(forum.threads))


@any_ids
@pytest.mark.parametrize("redirect", [True, False], ids=["redirect", "not-found"])
def test_a_thread_that_was_read_is_merged_into_one_that_was_not(tmp_path, traits, redirect):
    forum = tiny_forum(threads=16, **traits)
    by_url = {it.url: it for it in forum.threads}
    source, *_, target = (by_url[it] for it in crawl(forum, tmp_path / "trial").asked if it in by_url)
    run = crawl(
        forum, tmp_path, answer=just_before(target.url, lambda: forum.merge_threads(source, target, redirect=redirect))
    )
    assert is_whole(run, forum, tmp_path)
    assert len(stored_posts(tmp_path)) == forum.post_count


def test_an_old_thread_jumps_to_a_page_that_was_read_while_new_ones_make_up_the_count(tmp_path):
    forum = tiny_forum(threads=30, threads_per_page=3)
    board = forum.boards[0]
    oldest = next(it for it in forum.threads if it.board is board)
    changes = faults.together(
        just_before(forum.page_url(board, 2), lambda: forum.add_thread(board)),
        just_before(forum.page_url(board, 3), lambda: forum.add_reply(oldest)),
    )
    assert is_whole(crawl(forum, tmp_path, answer=changes), forum, tmp_path)


@pytest.mark.parametrize("masked", [False, True], ids=["counts-fall", "another-takes-its-place"])
def test_spam_is_removed_while_its_board_is_paged(tmp_path, masked):
    forum = tiny_forum(threads=30, threads_per_page=3)
    spam = forum.add_thread(board := forum.boards[0])

    def moderate():
        forum.delete_thread(spam)

    changes = [just_before(forum.page_url(board, 3), moderate)]
    changes += [just_before(forum.page_urls(board)[-1], lambda: forum.add_thread(board))] * masked
    assert is_whole(crawl(forum, tmp_path, answer=faults.together(*changes)), forum, tmp_path)


@pytest.mark.parametrize("replies", [0, 1])
def test_a_post_is_deleted_while_its_thread_is_paged(tmp_path, replies):
    forum = tiny_forum(threads=16, posts_per_page=3)
    by_url = {it.url: it for it in forum.threads if len(it.posts) > 6}
    thread = [by_url[it] for it in crawl(forum, tmp_path / "trial").asked if it in by_url][-1]

    def moderate():
        forum.delete_post(thread, 2)
        for _ in range(replies):
            forum.add_reply(thread)

    assert is_whole(crawl(forum, tmp_path, answer=just_before(forum.page_url(thread, 3), moderate)), forum, tmp_path)


def test_a_thread_that_is_removed_deep_in_a_board_is_found_without_reading_all_of_it(tmp_path):
    forum = tiny_forum(threads=80, threads_per_page=3, mean_posts=1.0)
    crawl(forum, tmp_path)
    board = forum.boards[0]
    forum.delete_thread([it for it in forum.threads if it.board is board][-8])
    run = crawl(forum, tmp_path)
    assert is_whole(run, forum, tmp_path)
    assert forum.page_urls(board)[-1] not in run.asked


def test_a_deletion_near_the_end_of_a_long_thread_does_not_have_its_beginning_read(crawled, tmp_path):
    thread = longest(crawled)[0]
    for _ in range(60):
        crawled.add_reply(thread)
    crawl(crawled, tmp_path)
    crawled.delete_post(thread, len(longest(crawled)[0].posts) - 5)
    run = crawl(crawled, tmp_path)
    assert (is_whole(run, crawled, tmp_path), deleted(tmp_path), thread.url in run.asked) == (True, 1, False)


@with_traits(**IDS)
def test_a_stale_page_of_a_merged_thread_takes_no_post_back(crawled, tmp_path):
    target, source = longest(crawled)[:2]
    stale = faults.stale_pages(crawled, faults.only(*crawled.page_urls(source)))
    crawled.merge_threads(source, target, redirect=False)
    crawl(crawled, tmp_path)
    crawl(crawled, tmp_path, refresh="all", answer=stale)
    assert (live(tmp_path), deleted(tmp_path)) == (truth(crawled.threads), 0)


def test_a_deleted_thread_that_a_cache_still_served_is_asked_for_once_more(crawled, tmp_path):
    thread = longest(crawled)[0]
    stale = faults.stale_pages(crawled, faults.only(*crawled.page_urls(thread)))
    crawled.delete_thread(thread, redirect=False)
    crawl(crawled, tmp_path, answer=stale)
    assert deleted(tmp_path) == 0
    crawl(crawled, tmp_path)
    assert (live(tmp_path), deleted(tmp_path)) == (truth(crawled.threads), len(thread.posts))


@with_traits(counted={}, uncounted={"counts": "none"})
def test_a_merge_pushes_a_post_onto_a_page_that_has_failed(crawled, tmp_path):
    target, source = longest(crawled)[:2]
    crawled.merge_threads(source, target, redirect=False)
    broken = faults.only(crawled.page_urls(longest(crawled)[0])[-1])
    crawl(crawled, tmp_path, refresh="all", answer=faults.error_pages(crawled, broken))
    assert deleted(tmp_path) == 0
    crawl(crawled, tmp_path)
    assert (live(tmp_path), deleted(tmp_path)) == (truth(crawled.threads), 0)


@pytest.mark.parametrize("past_end", ["missing", "repeat", "redirect", "empty"])
def test_a_last_page_is_gone_after_a_new_page_size(tmp_path, past_end):
    forum = tiny_forum(past_end=past_end, posts_per_page=3)
    crawl(forum, tmp_path)
    for size in (10, 2):
        forum.set_page_sizes(posts=size)
        for thread in longest(forum)[:3]:
            forum.add_reply(thread)
        crawl(forum, tmp_path)
        assert (live(tmp_path), deleted(tmp_path)) == (truth(forum.threads), 0)


@pytest.mark.parametrize("step", range(3, 40, 4))
def test_a_kill_loses_none_of_the_evidence(crawled, tmp_path, step):
    crawled.split_thread(longest(crawled)[0], 6)
    crawled.delete_post(longest(crawled)[1], 2)
    crawl(crawled, tmp_path, kill_at=step)
    crawl(crawled, tmp_path)
    assert (live(tmp_path), deleted(tmp_path)) == (truth(crawled.threads), 1)


def test_a_move_and_a_new_title_reach_the_feeds(crawled, tmp_path):
    moved, renamed = longest(crawled)[:2]
    other = next(it for it in crawled.boards if it is not moved.board)
    crawled.move_thread(moved, other)
    crawled.add_reply(renamed)
    next(it for it in crawled.threads if it.id == renamed.id).title = f"[Solved] {renamed.title}"
    sent = {it["id"]: it for it in crawl(crawled, tmp_path).items}.values()
    assert sum((it["title"], it["board"]) == (moved.title, other.name) for it in sent) == len(moved.posts)
    assert sum(it["title"].startswith("[Solved]") for it in sent) == len(sent) - len(moved.posts) > 1
    assert len(command("search", tmp_path, "--json", "solved").stdout.splitlines()) == 1


@with_traits(**IDS)
def test_a_forgotten_post_stays_out_through_a_merge_and_a_new_engine(crawled, tmp_path):
    target, source = longest(crawled)[:2]
    post = next(it for it in stored_posts(tmp_path) if (it["title"], it["position"]) == (source.title, 2))
    assert command("forget", tmp_path, "--yes", "--post", post["id"]).exit_code == 0
    assert not any(post["id"] in entries for (entries,) in query(tmp_path, "SELECT entries FROM observations"))
    rebuilt = tiny_forum(urls="slug-dot-id", markup="tables", post_ids=not crawled.traits.post_ids, quotes="none")
    crawled.merge_threads(source, target)
    crawl(crawled, tmp_path, refresh="all")
    assert live(tmp_path) == [it for it in truth(crawled.threads) if it[3] != words(post["text"])]
    crawl(rebuilt, tmp_path, refresh="all")
    assert post["text"] not in [it["text"] for it in stored_posts(tmp_path)]


def test_a_short_forgotten_post_without_a_number_stays_out_when_its_author_is_renamed(tmp_path):
    forum = tiny_forum(**IDS["no-ids"])
    thread = longest(forum)[0]
    forum.edit_post(thread, 2, "Quite so.")
    crawl(forum, tmp_path)
    (post,) = (it for it in stored_posts(tmp_path) if it["text"] == "Quite so.")
    assert command("forget", tmp_path, "--yes", "--post", post["id"]).exit_code == 0
    forum.rename_member(thread.posts[1].member, "Renamed")
    crawl(forum, tmp_path, refresh="all")
    assert "Quite so." not in [it["text"] for it in stored_posts(tmp_path)]


def test_a_numbered_post_is_not_taken_for_a_forgotten_one_with_its_words_and_minute(crawled, tmp_path):
    thread = longest(crawled)[0]
    first = crawled.add_reply(thread, text="Quite so.")
    crawl(crawled, tmp_path)
    (post,) = (it for it in stored_posts(tmp_path) if it["text"] == "Quite so.")
    assert command("forget", tmp_path, "--yes", "--post", post["id"]).exit_code == 0
    second = crawled.add_reply(thread, text="Quite so.")
    second.date, second.author = first.date, "Someone Else"
    crawl(crawled, tmp_path, refresh="all")
    assert [it["author"] for it in stored_posts(tmp_path) if it["text"] == "Quite so."] == ["Someone Else"]


@pytest.mark.parametrize("breadcrumbs", [0, 99], ids=["by-listings", "by-breadcrumbs"])
def test_a_thread_moves_between_two_boards_readings_and_then_loses_its_last_post(tmp_path, monkeypatch, breadcrumbs):
    monkeypatch.setattr(identity, "BREADCRUMBS_TO_CHECK", breadcrumbs)
    forum = tiny_forum(counts="none")
    order = [it for url in crawl(forum, tmp_path).asked for it in forum.boards if it.url == url]
    old, new = list(dict.fromkeys(it.url for it in order))[:2]
    thread = next(it for it in forum.threads if it.board.url == old and len(it.posts) > 1)
    board = next(it for it in forum.boards if it.url == new)
    forum.add_reply(thread)
    forum.add_thread(board)
    crawl(forum, tmp_path, answer=just_before(new, lambda: forum.move_thread(thread, board)))
    forum.delete_post(thread, len(thread.posts))
    crawl(forum, tmp_path, refresh="all")
    assert live(tmp_path) == truth(forum.threads)
    assert {it["board"] for it in stored_posts(tmp_path) if it["title"] == thread.title} == {board.name}


def test_a_page_of_posts_that_a_smaller_page_size_has_pushed_on_does_not_end_its_thread(tmp_path):
    forum = tiny_forum(counts="none", threads=16, posts_per_page=4, mean_posts=4.0)
    seconds = {forum.page_url(it, 2): it for it in forum.threads if len(it.posts) > 4}
    *_, second = (it for it in crawl(forum, tmp_path / "trial").asked if it in seconds)
    asked = crawl(forum, tmp_path, answer=just_before(second, lambda: forum.set_page_sizes(posts=2))).asked
    assert forum.page_url(seconds[second], 3) in asked[: asked.index(forum.entry, asked.index(second))]
    assert live(tmp_path) == truth(forum.threads)


def test_a_deletion_hides_in_the_counts_that_an_unread_thread_was_merged_into_a_read_one(tmp_path):
    forum = tiny_forum(threads=16)
    by_url = {it.url: it for it in forum.threads}
    order = [by_url[it] for it in crawl(forum, tmp_path / "trial").asked if it in by_url]
    target, source = next(it for it in order if len(it.posts) > 2), [it for it in order if len(it.posts) == 1][-1]
    assert order.index(target) < order.index(source)
    source.posts[0].date = target.posts[1].date

    def moderate():
        forum.delete_post(target, 2)
        forum.merge_threads(source, target, redirect=True)

    crawl(forum, tmp_path, answer=just_before(source.url, moderate))
    assert {it[2:] for it in truth(forum.threads)} <= {it[2:] for it in live(tmp_path)}


def test_the_last_writer_bumps_a_thread_without_numbers_times_or_a_count_onto_a_new_page(tmp_path):
    traits = {"counts": "none", "pager": "next", "dates": "relative", "now": datetime.now(UTC)}
    forum = tiny_forum(posts_per_page=4, **traits, **IDS["no-ids"])
    thread = next(it for it in forum.threads if len(it.posts) == 1)
    crawl(forum, tmp_path)
    for _ in range(5):
        forum.add_reply(thread, "bump", thread.posts[0].author)
    crawl(forum, tmp_path)
    assert sum(it["text"] == "bump" for it in stored_posts(tmp_path)) == 5


def test_a_board_loses_its_last_page_while_it_is_paged(tmp_path):
    forum = tiny_forum(threads=16)
    board = forum.boards[0]
    *_, last = forum.page_urls(board)
    own = [it for it in forum.threads if it.board is board]

    def prune():
        while last in forum.page_urls(board):
            forum.delete_thread(own.pop())

    assert is_whole(crawl(forum, tmp_path, answer=just_before(last, prune)), forum, tmp_path)


def test_a_paged_board_without_counts_is_not_called_complete(tmp_path):
    forum = tiny_forum(threads=9, counts="none")
    for thread in forum.threads:
        forum.add_reply(thread)
    reasons = crawl(forum, tmp_path).report.coverage["reasons"]
    assert reasons[0].startswith("2 boards")


def without_board(forum, board, is_redirected=False):
    """The same forum once the board and its threads are deleted."""

    def get(url):
        reply = forum.peek(url, [board])
        return replace(reply, status=301, location=forum.entry) if is_redirected and url == board.url else reply

    return SimpleNamespace(entry=forum.entry, now=forum.now, get=get)


@pytest.mark.parametrize("is_redirected", [False, True], ids=["not-found", "redirect"])
def test_a_board_is_deleted_with_its_threads(tmp_path, is_redirected):
    forum = tiny_forum(boards=3, threads=12)
    crawl(forum, tmp_path)
    gone = forum.boards[1]
    run = crawl(without_board(forum, gone, is_redirected), tmp_path)
    assert live(tmp_path) == truth(it for it in forum.threads if it.board is not gone) != truth(forum.threads)
    assert (run.report.coverage["verdict"], run.report.coverage["posts_listed"]) == ("complete", len(live(tmp_path)))
    assert is_whole(crawl(forum, tmp_path), forum, tmp_path)


@pytest.mark.parametrize("page", [1, 2])
def test_a_board_that_is_deleted_before_a_page_of_it_is_read_does_not_stay_missing(tmp_path, page):
    forum = tiny_forum(boards=3, threads=18, threads_per_page=3)
    *_, gone = (it for url in crawl(forum, tmp_path / "trial").asked for it in forum.boards if it.url == url)
    crawl(forum, tmp_path, answer=lambda url: url in forum.page_urls(gone)[page - 1 :] and (404, "Not found"))
    assert crawl(without_board(forum, gone), tmp_path).report.coverage["verdict"] == "complete"


def test_nightly_refreshes_do_not_grow_the_observations(crawled, tmp_path):
    sizes = []
    for _ in range(4):
        crawl(crawled, tmp_path, refresh="all")
        sizes += query(tmp_path, "SELECT count(*) FROM observations")
    assert len(set(sizes[1:])) == 1


def test_a_thread_is_merged_between_its_row_and_its_first_fetch_into_one_that_is_listed_later(tmp_path):
    forum = tiny_forum(threads=16, threads_per_page=3)
    by_url = {it.url: it for it in forum.threads}
    *others, target = (by_url[it] for it in crawl(forum, tmp_path / "trial").asked if it in by_url)
    source = others[7]
    run = crawl(
        forum, tmp_path, answer=just_before(source.url, lambda: forum.merge_threads(source, target, redirect=True))
    )
    assert is_whole(run, forum, tmp_path)


def test_a_board_that_passed_for_the_entry_on_a_bad_day_becomes_part_of_its_forum(tmp_path):
    forum = tiny_forum(urls="query", counts="none")
    crawl(
        forum,
        tmp_path,
        forum.boards[1].url,
        answer=faults.error_pages(forum, faults.only(forum.entry, forum.origin + "/")),
    )
    assert query(tmp_path, "SELECT entry FROM forums") == [(forum.boards[1].url,)]
    ids = {it["id"] for it in stored_posts(tmp_path)}
    crawl(forum, tmp_path)
    assert query(tmp_path, "SELECT entry FROM forums") == [(forum.entry,)]
    assert live(tmp_path) == truth(forum.threads)
    assert ids < {it["id"] for it in stored_posts(tmp_path)}


def test_a_pager_that_led_nowhere_on_a_bad_day_is_tried_again(tmp_path):
    forum = tiny_forum(threads=16, posts_per_page=3, mean_posts=4.0)
    seconds = {forum.page_url(it, 2) for it in forum.threads if len(it.posts) > 3}
    crawl(
        forum, tmp_path, answer=lambda url: url in seconds and (200, forum.peek(longest(forum)[-1].url).body), probes=0
    )
    assert live(tmp_path) != truth(forum.threads)
    for thread in forum.threads:
        forum.add_reply(thread)
    assert is_whole(crawl(forum, tmp_path, probes=0), forum, tmp_path)
