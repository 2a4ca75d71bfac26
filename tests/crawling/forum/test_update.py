from random import Random

import pytest

from tests.commands import scrapy_crawl
from tests.crawling.forums import gist, live, longest, plain_forum, query, threads_asked, timeless, truth
from tests.offline import crawl, stored_posts
from tests.synthetic import Answer, serve

pytestmark = pytest.mark.slow

NOT_FOUND = "<html><title>Information</title><body><h1>Information</h1><p>The requested topic does not exist.</p>"
BROKEN = "<html><title>Oops</title><body><p>Our database is having a lie-down.</p>"


@pytest.fixture
def forum(tmp_path, request):
    """A forum that has been crawled into `tmp_path`."""
    forum = plain_forum(**getattr(request, "param", {}))
    assert gist(crawl(forum, tmp_path).items) == truth(forum.threads)
    forum.log.clear()
    return forum


def with_traits(**cases):
    return pytest.mark.parametrize("forum", cases.values(), ids=list(cases), indirect=True)


@with_traits(plain={}, f30_stickies={"stickies": "every-page", "moved": True}, uncounted={"counts": "none"})
def test_an_update_delivers_exactly_what_is_new(forum, tmp_path):
    idle, rng = crawl(forum, tmp_path), Random(1)
    assert (idle.items, threads_asked(forum)) == ([], set())
    new = [forum.add_reply(thread, f"Reply {n}") for n, thread in enumerate(rng.sample(list(forum.threads), 5))]
    new += [forum.add_thread(board, text=f"News of {board.name}").posts[0] for board in forum.boards[:2]]
    update = crawl(forum, tmp_path)
    assert sorted(post["text"] for post in update.items) == sorted(post.text for post in new)
    assert len(update.asked) <= len(idle.asked) + len(forum.boards) + 10
    assert live(tmp_path) == truth(forum.threads)


def test_f29_a_reply_costs_the_tail_and_an_edit_needs_a_refresh(forum, tmp_path):
    thread = longest(forum)[0]
    before = next(it for it in stored_posts(tmp_path) if (it["title"], it["position"]) == (thread.title, 1))
    forum.edit_post(thread, 1, "Second thoughts")
    forum.add_reply(thread, "One more")
    update = crawl(forum, tmp_path)
    assert [post["text"] for post in update.items] == ["One more"]
    assert thread.url not in update.asked
    assert not crawl(forum, tmp_path, refresh="1h").items
    (edited,) = crawl(forum, tmp_path, refresh="all").items
    assert (edited["id"], edited["text"], edited["revision"]) == (before["id"], "Second thoughts", 2)
    assert query(tmp_path, "SELECT post_id, text FROM revisions") == [(before["id"], before["text"])]


def test_new_posts_come_before_the_backlog(forum, tmp_path):
    quiet = forum.threads[-1]
    forum.add_reply(quiet, "Fresh")
    update = crawl(forum, tmp_path, refresh="0h", limit=len(forum.boards) + 4)
    assert [post["text"] for post in update.items] == ["Fresh"]


@with_traits(plain={}, endless={"past_end": "endless", "pager": "next"}, repeated={"opening": "repeated"})
def test_what_has_vanished_is_marked_and_kept_and_the_cache_does_not_bring_it_back(forum, tmp_path):
    shortened, gone = longest(forum)[:2]
    total, lost = forum.post_count, len(gone.posts) + 4
    for _ in range(4):
        forum.delete_post(next(it for it in forum.threads if it.id == shortened.id), 2)
    forum.delete_thread(gone)
    assert [post["status"] for post in crawl(forum, tmp_path, refresh="all").items] == ["deleted"] * lost
    assert (live(tmp_path), len(stored_posts(tmp_path))) == (truth(forum.threads), total)
    again = crawl(forum, tmp_path, refresh="cache")
    assert (again.asked, again.items, live(tmp_path)) == ([], [], truth(forum.threads))


def test_a_deletion_that_the_count_gives_away_needs_no_refresh(forum, tmp_path):
    thread = longest(forum)[0]
    forum.delete_post(thread, 2)
    forum.add_reply(next(it for it in forum.threads if it.id == thread.id), "In its place")
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


@pytest.mark.parametrize(
    ("page", "reply"), [(1, (200, NOT_FOUND)), (1, (500, BROKEN)), (1, (200, BROKEN)), (2, (200, BROKEN))]
)
def test_f27_an_error_page_never_overwrites_a_good_one(forum, tmp_path, page, reply):
    thread = longest(forum)[0]
    url = forum.page_url(thread, page)
    cached = query(tmp_path, f"SELECT body FROM pages WHERE url = '{url}'")
    run = crawl(forum, tmp_path, refresh="all", answer={url: reply}.get)
    assert query(tmp_path, f"SELECT body FROM pages WHERE url = '{url}'") == cached != []
    assert gist(stored_posts(tmp_path)) == truth(forum.threads)
    assert (run.items, run.report.outcome) == ([], "pages_failed")
    crawl(forum, tmp_path, refresh="all")
    assert live(tmp_path) == truth(forum.threads)


@pytest.mark.parametrize("reply", [(500, BROKEN), (200, BROKEN), (404, NOT_FOUND)])
def test_the_next_run_recalls_what_was_missed(tmp_path, reply):
    forum = plain_forum()
    thread = longest(forum)[0]
    crawl(forum, tmp_path, answer={forum.page_url(thread, -(-len(thread.posts) // 4)): reply}.get)
    assert len(live(tmp_path)) < forum.post_count
    crawl(forum, tmp_path)
    assert live(tmp_path) == truth(forum.threads)


def test_f32_a_bump_during_the_crawl_doubles_nothing_and_is_caught_by_the_next(tmp_path):
    forum = plain_forum(structure="single", boards=1)
    second, oldest = forum.page_url(forum.boards[0], 2), min(forum.threads, key=lambda it: it.posts[-1].date)
    bumps = []

    def bump(url):
        if url == second and not bumps:
            bumps.append(forum.add_reply(oldest, "Bump"))

    runs = crawl(forum, tmp_path, answer=bump), crawl(forum, tmp_path)
    assert bumps
    assert gist(post for run in runs for post in run.items) == truth(forum.threads)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"markup": "tables", "classes": "meaningless", "listing": "cards"}, id="theme"),
        pytest.param({"urls": "slug-dot-id"}, id="same-ids"),
        pytest.param({"urls": "slug"}, id="no-ids"),
        pytest.param({"urls": "script-path"}, id="new-entry"),
    ],
)
def test_a_new_theme_or_url_scheme_doubles_and_loses_nothing(forum, tmp_path, change):
    ids = {post["id"] for post in stored_posts(tmp_path)}
    changed = plain_forum(**change)
    changed.add_reply(changed.threads[3], "After the move")
    runs = [crawl(changed, tmp_path, refresh=refresh) for refresh in ("new", "all", "cache")]
    assert [post["text"] for run in runs for post in run.items] == ["After the move"]
    assert live(tmp_path) == truth(changed.threads)
    assert ids < {post["id"] for post in stored_posts(tmp_path)}


def test_an_unchanged_page_is_not_sent_again_where_the_site_has_etags(tmp_path):
    forum, unchanged = plain_forum(), []

    def with_etag(path, headers):
        reply = forum.get(forum.origin + path)
        etag = f'"{hash(reply.body)}"'
        if headers["If-None-Match"] == etag:
            unchanged.append(path)
            return Answer(304)
        return Answer(reply.status, reply.body, {"ETag": etag, "Content-Type": reply.content_type})

    with serve(forum, with_etag):
        first = scrapy_crawl("forum", tmp_path, url=forum.entry)
        forum.add_reply(forum.threads[0], "Changed")
        again = scrapy_crawl("forum", tmp_path, url=forum.entry, refresh="all")
    assert (again.reason, [post["text"] for post in again.items]) == ("finished", ["Changed"])
    assert len(unchanged) >= len(forum.threads)
    assert timeless(stored_posts(tmp_path / "data")) == timeless(first.items + again.items)
