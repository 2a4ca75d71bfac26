"""Errors with status 200, and pages that are cut short or stale."""

import re
import sqlite3
from contextlib import closing
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest

from ontoforum.store.database import Store
from ontoforum.store.migrations import format_3
from tests.crawling.forums import deleted, live, longest, query, tiny_forum, truth, with_traits
from tests.hostile import trial
from tests.offline import crawl
from tests.synthetic import Reply, faults, generate
from tests.synthetic.faults import TROUBLES

any_trouble = pytest.mark.parametrize("trouble", TROUBLES.values(), ids=list(TROUBLES))


def cache(folder):
    return sorted(query(folder, "SELECT address, body FROM pages"))


@any_trouble
def test_an_outage_is_no_success_and_changes_nothing(crawled, tmp_path, trouble):
    before = cache(tmp_path), query(tmp_path, "SELECT profile FROM forums")
    for refresh in ("new", "all"):
        run = crawl(crawled, tmp_path, refresh=refresh, answer=trouble(crawled, faults.everywhere))
        assert (run.report.outcome, run.items) == ("unavailable", [])
    assert (cache(tmp_path), query(tmp_path, "SELECT profile FROM forums")) == before
    assert live(tmp_path) == truth(crawled.threads)


@any_trouble
def test_broken_threads_in_healthy_boards_are_not_deleted(crawled, tmp_path, trouble):
    run = crawl(crawled, tmp_path, refresh="all", answer=trouble(crawled, faults.of_kind("thread")))
    assert run.report.problem
    assert (run.items, live(tmp_path)) == ([], truth(crawled.threads))


@any_trouble
@pytest.mark.parametrize("kind", ["board", "thread"])
def test_a_broken_second_page_is_owed_to_the_next_run(tmp_path, trouble, kind):
    forum = tiny_forum(threads_per_page=3)
    owners = forum.boards if kind == "board" else forum.threads
    seconds = [url for owner in owners for url in forum.page_urls(owner)[1:2]]
    first = crawl(forum, tmp_path, answer=trouble(forum, faults.only(*seconds)))
    assert first.report.outcome in ("pages_failed", "incomplete")
    assert first.report.coverage["verdict"] == "incomplete"
    assert crawl(forum, tmp_path).report.outcome == "finished"
    assert live(tmp_path) == truth(forum.threads)


@pytest.mark.parametrize("urls", ["slug-then-id", "slug-dot-id", "hash"])
@pytest.mark.parametrize("broken", [0, 1])
def test_one_of_two_boards_that_is_broken_during_learning_is_reported_and_made_up_for(tmp_path, urls, broken):
    forum = tiny_forum(urls=urls)
    first = crawl(forum, tmp_path, answer=TROUBLES["foreign-notice"](forum, faults.only(forum.boards[broken].url)))
    assert first.report.coverage["verdict"] == "incomplete"
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


@any_trouble
def test_a_board_with_a_url_of_its_own_that_is_broken_during_learning_is_reported_and_made_up_for(tmp_path, trouble):
    forum = tiny_forum(threads=14, boards=4)
    board, alias = forum.threads[0].board, forum.entry + "lounge/"
    link = re.compile(f'href="[^"]*{re.escape(urlsplit(board.url).path)}"')

    def healthy(url):
        reply = forum.peek(board.url if url == alias else url)
        return None if reply.location else (reply.status, link.sub(f'href="{alias}"', reply.body))

    broken = trouble(forum, faults.everywhere)
    first = crawl(forum, tmp_path, answer=lambda url: broken(board.url) if url == alias else healthy(url))
    assert first.report.coverage["verdict"] == "incomplete"
    crawl(forum, tmp_path, answer=healthy)
    assert live(tmp_path) == truth(forum.threads)


@any_trouble
def test_a_broken_thread_that_only_the_entry_lists_beside_its_boards_is_reported_and_made_up_for(tmp_path, trouble):
    forum = generate(1400017, threads=10, mean_posts=2.0)
    thread = next(it for it in forum.threads if it.board.parent is None)
    first = crawl(forum, tmp_path, answer=trouble(forum, faults.only(thread.url)))
    assert first.report.coverage["verdict"] == "incomplete"
    crawl(forum, tmp_path)
    assert len(live(tmp_path)) == len(truth(forum.threads))


@pytest.mark.parametrize("broken", ["board", "sub-board", "sampled thread"])
def test_a_lone_board_and_its_sub_board_survive_a_page_that_is_broken_during_learning(tmp_path, broken):
    forum = generate(1400034, threads=10, mean_posts=2.0)
    thread = next(it for it in forum.threads if it.id == 1222)
    page = {"board": thread.board.parent, "sub-board": thread.board, "sampled thread": thread}[broken]
    first = crawl(forum, tmp_path, answer=TROUBLES["cut"](forum, faults.only(page.url)))
    assert first.report.coverage["verdict"] == "incomplete"
    crawl(forum, tmp_path)
    assert len(live(tmp_path)) == len(truth(forum.threads))


@pytest.mark.parametrize(("seed", "trouble"), [(1410018, "notice"), (1410042, "foreign-notice")])
def test_the_entry_is_found_and_its_only_board_read_to_the_end_if_that_was_broken_at_first(tmp_path, seed, trouble):
    forum = generate(seed, threads=10, mean_posts=2.0)
    first = trial(forum, tmp_path, answer=TROUBLES[trouble](forum, faults.only(forum.boards[0].url)))
    assert (first.verdict, trial(forum, tmp_path).mistakes) == ("incomplete", [])


@pytest.mark.parametrize("kind", ["board", "thread"])
def test_a_missing_next_page_is_asked_for_again_where_nothing_tells_if_it_exists(tmp_path, kind):
    forum = tiny_forum(threads_per_page=3, pager="next", counts="none")
    owners = forum.boards if kind == "board" else forum.threads
    later = {url: (404, "<p>Not found") for owner in owners for url in forum.page_urls(owner)[1:]}
    crawl(forum, tmp_path, answer=later.get)
    assert len(live(tmp_path)) < forum.post_count
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


def test_what_format_1_gave_up_for_good_is_made_up_for(tmp_path):
    forum = tiny_forum(threads=14, boards=3, threads_per_page=3, posts_per_page=2, pager="next", counts="none")
    owners = [*forum.boards, *forum.threads]
    later = {url: (404, "<p>Not found") for owner in owners for url in forum.page_urls(owner)[1:]}
    crawl(forum, tmp_path, answer=later.get)
    assert len(live(tmp_path)) < forum.post_count
    with closing(sqlite3.connect(tmp_path / "ontoforum.sqlite3")) as database:
        database.executescript(
            "UPDATE forums SET unexplained = NULL; UPDATE urls SET attempts = 0, listed_round = NULL, counts = NULL;"
            "UPDATE urls SET fetched_at = NULL, shown = NULL WHERE kind = 'index'"
        )
    with Store(tmp_path) as store, store.writing() as connection:
        format_3.reopen_pages(connection)
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


def test_a_thread_that_led_to_the_entry_for_a_while_is_owed(tmp_path):
    forum = tiny_forum()
    url, get = forum.threads[-1].url, forum.get
    with patch.object(forum, "get", lambda it: Reply(302, "", location=forum.entry) if it == url else get(it)):
        assert crawl(forum, tmp_path).report.coverage["verdict"] != "complete"
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


@pytest.mark.parametrize("trouble", ["foreign-notice", "gateway"])
def test_an_outage_midway_stops_the_crawl_and_the_next_run_completes_it(tmp_path, trouble):
    forum = tiny_forum(threads=24, threads_per_page=12)
    outage = TROUBLES[trouble](forum, faults.run_of(None, after=14))
    assert crawl(forum, tmp_path, answer=outage).report.outcome == "unavailable"
    assert len(outage.hits) < 12
    assert crawl(forum, tmp_path).report.outcome == "finished"
    assert live(tmp_path) == truth(forum.threads)


def test_a_page_that_is_broken_for_good_is_asked_for_ever_more_rarely(tmp_path):
    forum = tiny_forum()
    broken = forum.page_urls(longest(forum)[0])[-1]
    runs = [crawl(forum, tmp_path, answer=faults.error_pages(forum, faults.only(broken))) for _ in range(10)]
    assert [number for number, run in enumerate(runs) if broken in run.asked] == [0, 1, 2, 4, 6, 9]
    assert {run.report.coverage["verdict"] for run in runs} == {"incomplete"}
    assert crawl(forum, tmp_path, refresh="all").report.coverage["verdict"] == "complete"


@with_traits(counted={}, uncounted={"counts": "none"})
@pytest.mark.parametrize("kind", ["thread", "index", "entry"])
def test_a_reply_that_a_stale_page_hid_comes_with_the_next_update(crawled, tmp_path, kind):
    stale = faults.stale_pages(crawled, faults.of_kind(kind))
    crawled.add_reply(next(it for it in longest(crawled) if len(it.posts) % 4), "Hidden for a day")
    assert crawl(crawled, tmp_path, answer=stale).items == []
    assert [post["text"] for post in crawl(crawled, tmp_path).items] == ["Hidden for a day"]


def test_a_page_older_than_the_store_deletes_no_reply(crawled, tmp_path):
    stale = faults.stale_pages(crawled, faults.of_kind("thread"))
    crawled.add_reply(longest(crawled)[0])
    crawl(crawled, tmp_path)
    crawl(crawled, tmp_path, refresh="all", answer=stale)
    assert deleted(tmp_path) == 0


def test_what_happens_between_the_runs_of_one_round_is_not_lost(crawled, tmp_path):
    crawl(crawled, tmp_path, refresh="all", answer=faults.error_pages(crawled))
    crawled.add_reply(longest(crawled)[0], "During the outage")
    assert [post["text"] for post in crawl(crawled, tmp_path).items] == ["During the outage"]


@pytest.mark.parametrize("redirect", [False, True], ids=["not-found", "redirect"])
def test_a_thread_that_is_really_gone_is_noticed_by_a_plain_update(crawled, tmp_path, redirect):
    thread = longest(crawled)[1]
    crawled.delete_thread(thread, redirect=redirect)
    assert crawl(crawled, tmp_path).report.outcome == "finished"
    assert (deleted(tmp_path), live(tmp_path)) == (len(thread.posts), truth(crawled.threads))


def test_a_thread_that_its_board_still_lists_is_not_gone(crawled, tmp_path):
    run = crawl(crawled, tmp_path, refresh="all", answer={longest(crawled)[0].url: (404, "<p>Not found")}.get)
    assert (run.report.outcome, deleted(tmp_path)) == ("pages_failed", 0)


@pytest.mark.parametrize("kind", ["index", "thread"])
@pytest.mark.parametrize("counts", ["none", "replies"])
def test_what_a_first_crawl_concluded_from_error_pages_is_not_final(tmp_path, kind, counts):
    forum = tiny_forum(counts=counts)
    crawl(forum, tmp_path, answer=faults.error_pages(forum, faults.of_kind(kind), "framed"))
    assert len(live(tmp_path)) < forum.post_count
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


def test_a_post_that_slipped_between_a_stale_page_and_a_fresh_one_comes_back(tmp_path):
    forum = tiny_forum(posts_per_page=3)
    crawl(forum, tmp_path)
    thread = longest(forum)[0]
    stale = faults.stale_pages(forum, faults.only(thread.url))
    forum.delete_post(thread, 2)
    crawl(forum, tmp_path, answer=stale)
    assert live(tmp_path) != truth(forum.threads)
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)
