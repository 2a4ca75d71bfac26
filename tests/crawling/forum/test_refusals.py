"""A 403 may mean that a page is for members, or that the crawler is blocked."""

import pytest

from ontoforum.crawling.engine.fetcher import LearningFetcher
from ontoforum.crawling.engine.messages import Result
from ontoforum.store.database import Store
from ontoforum.urls.states import Problem
from tests.crawling.forums import live, tiny_forum, truth
from tests.offline import crawl
from tests.synthetic import faults

FRAME = (
    '<html><body><nav><a href="/">Home</a> <a href="/help">Help</a> <a href="/login">Log in</a></nav><p>{}</p></html>'
)
BARE = "<html><body><h1>403 Forbidden</h1></body></html>"


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        pytest.param("<p>No access. Perhaps you should try logging in?</p>", "login_wall", id="says-so"),
        pytest.param(FRAME.format("Ei pääsyä."), "login_wall", id="offers-a-login"),
        pytest.param(FRAME.format("Your address is banned."), "blocked", id="ban"),
        pytest.param(BARE, "blocked", id="firewall"),
    ],
)
def test_a_site_that_refuses_everything(tmp_path, body, outcome):
    assert crawl(tiny_forum(), tmp_path, answer=lambda url: (403, body)).report.outcome == outcome


@pytest.mark.parametrize(("body", "outcome"), [(FRAME.format("Please log in."), "login_wall"), (BARE, "blocked")])
def test_an_update_whose_entry_is_closed_is_no_success(crawled, tmp_path, body, outcome):
    assert crawl(crawled, tmp_path, answer={crawled.entry: (403, body)}.get).report.outcome == outcome


def test_a_long_run_of_refusals_is_no_block_while_other_threads_open(tmp_path):
    forum = tiny_forum(threads_per_page=30)
    crawl(forum, tmp_path)
    private = [forum.add_thread(forum.boards[0]) for _ in range(20)]
    forum.add_thread(forum.boards[1])
    run = crawl(forum, tmp_path, answer={thread.url: (403, BARE) for thread in private}.get)
    assert run.report.outcome == "pages_failed"
    assert live(tmp_path) == truth(thread for thread in forum.threads if thread not in private)


@pytest.mark.parametrize("body", [BARE, FRAME.format("Ei pääsyä.")], ids=["bare", "framed"])
def test_it_is_a_block_once_a_page_that_was_open_is_refused_too(tmp_path, body):
    forum = tiny_forum(threads=40, boards=8, threads_per_page=30)
    block = faults.Fault(forum, faults.run_of(None, after=20), lambda url, reply: (403, body))
    assert crawl(forum, tmp_path, answer=block).report.outcome == "blocked"
    assert len(block.hits) < 20
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


def test_a_thread_that_learning_took_for_a_login_is_asked_for_again(tmp_path):
    walled, named_so = "http://forum.test/topic/tyres/", "http://forum.test/topic/login/"
    with Store(tmp_path, create=True) as store:
        fetcher = LearningFetcher(store, None)
        for url in (walled, named_so):
            fetcher.keep(url, Result(problem=Problem.LOGIN_WALL))
        assert (fetcher.take(walled).problem, fetcher.take(named_so)) == (Problem.LOGIN_WALL, None)
