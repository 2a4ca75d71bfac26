"""Whole crawls of a small forum, for what only several pages show: lessons, positions and replies."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from random import Random
from types import SimpleNamespace

import pytest

from ontoforum.store import corrections
from ontoforum.store.database import Store
from tests.exports.exporting import command
from tests.offline import crawl, stored_posts

WORDS = "wheel spoke chain saddle lamp brake tyre pump frame bell gear pedal road hill rain".split()  # noqa: SIM905
NAMES = ("Annika", "Boris", "Cyril", "Dinah", "Edgar")
THREADS, POSTS, PER_PAGE = 8, 7, 4


def text_of(thread, number):
    return " ".join(Random(100 * thread + number).choices(WORDS, k=14)).capitalize() + "."


class Forum:
    """One list of threads. `shown` gives the numbers of the posts on a page, and `body` a post's markup."""

    entry, now = "http://club.test/forum/", datetime(2024, 1, 1, tzinfo=UTC)

    def __init__(self, body=text_of, shown=lambda page: range(1, POSTS + 1)[(page - 1) * PER_PAGE :][:PER_PAGE]):
        self.body, self.shown = body, shown

    def get(self, url):
        found = re.search(r"/thread/(\d+)(?:\?page=(\d))?$", url)
        html = self.thread(int(found[1]), int(found[2] or 1)) if found else self.listing() if url == self.entry else ""
        return SimpleNamespace(status=200 if html else 404, body=html, content_type="text/html", location=None)

    def listing(self):
        rows = "".join(
            f'<tr><td><a href="/forum/thread/{n}">{self.title(n)}</a><td>{POSTS - 1} replies'
            f'<td>{20 - n} May 2021, 10:00 by <a href="/users/{n}">{NAMES[n % 5]}</a>'
            for n in range(1, THREADS + 1)
        )
        return f"<title>Club forum</title><h1>Club forum</h1><table><tr><th>Topic<th>Replies<th>Last post{rows}</table>"

    def title(self, thread):
        return f"A question about the {WORDS[thread]}"

    def thread(self, thread, page):
        posts = "".join(
            f"""<div class="post" id="p{100 * thread + n}"><div class="by"><a class="author" href="/users/{n % 5}">
            {NAMES[n % 5]}</a> <time>{datetime(2021, 4, thread, tzinfo=UTC) + timedelta(hours=n):%d %B %Y, %R}</time></div>
            <div class="message">{self.body(thread, n)}</div></div>"""
            for n in self.shown(page)
        )
        pager = f'<a rel="next" href="/forum/thread/{thread}?page=2">Next</a>' * (page == 1)
        return (
            f'<title>{self.title(thread)}</title><a href="/forum/">Forum</a><h1>{self.title(thread)}</h1>{posts}{pager}'
        )


TRUTH = sorted((n, text_of(thread, n)) for thread in range(1, THREADS + 1) for n in range(1, POSTS + 1))


def told(posts):
    return sorted((post["position"], post["text"]) for post in posts)


ORDERS = {
    "newest-first": {1: [1, 7, 6, 5], 2: [4, 3, 2]},
    "opening-post-last": {1: [7, 6, 5, 4], 2: [3, 2, 1]},
    "a-later-reply-pinned": {1: [1, 6, 2, 3, 4], 2: [5, 6, 7]},
    "a-reply-pinned-on-each-page": {1: [3, 1, 2, 3, 4], 2: [3, 5, 6, 7]},
}


@pytest.mark.parametrize("pages", ORDERS.values(), ids=ORDERS)
def test_position_is_the_place_in_the_conversation(pages, tmp_path):
    forum = Forum(shown=pages.get)
    assert told({it["id"]: it for it in crawl(forum, tmp_path).items}.values()) == TRUTH
    crawl(forum, tmp_path, refresh="all")
    assert told(stored_posts(tmp_path)) == TRUTH


def labelled_late(thread, number):
    """One post of each thread has a label, so it takes three threads to know that."""
    label = f'<div class="stats">Läst {number} gånger</div>' * (number == thread)
    return f"{label}{text_of(thread, number)}<br>{NAMES[number % 5]} rides a tandem of 1987"


@pytest.mark.parametrize("limit", [None, 4, 9])
def test_a_lesson_reaches_the_posts_stored_before_it_and_is_no_edit(limit, tmp_path):
    forum = Forum(labelled_late)
    items = crawl(forum, tmp_path, limit=limit).items + crawl(forum, tmp_path).items
    assert told({it["id"]: it for it in items}.values()) == told(stored_posts(tmp_path)) == TRUTH
    assert limit or len(items) == len(TRUTH)
    assert not crawl(forum, tmp_path, refresh="all").items
    assert {post["revision"] for post in stored_posts(tmp_path)} == {1}


def test_a_better_reading_of_the_same_markup_is_no_edit_but_new_words_are(tmp_path):
    crawl(Forum(), tmp_path)
    with closing(sqlite3.connect(tmp_path / "ontoforum.sqlite3")) as database, database:
        database.execute("UPDATE posts SET text = '' WHERE position = 2")
    crawl(Forum(lambda thread, n: text_of(thread, n) + " Solved!" * (n == 3)), tmp_path, refresh="all")
    assert {(post["position"], post["revision"]) for post in stored_posts(tmp_path) if post["revision"] > 1} == {(3, 2)}


def quoting(thread, number):
    quotation = f"Hm, @Boris<blockquote>{text_of(thread, 2)[8:70]}</blockquote>" * (number == 6)
    return f'{quotation}{text_of(thread, number)} <a href="/guide">Guide</a><img src="/rim.jpg">'


def test_quoted_words_name_the_post_that_is_answered(tmp_path):
    posts = crawl(Forum(quoting), tmp_path).items
    positions = {post["id"]: post["position"] for post in posts}
    assert {(post["position"], positions[post["reply_to"]]) for post in posts if post["reply_to"]} == {(6, 2)}


def test_a_forgotten_author_leaves_the_mentions_for_good(tmp_path):
    forum = Forum(lambda thread, number: f"@Boris {text_of(thread, number)}")
    assert all(post["mentions"] == ["Boris"] for post in crawl(forum, tmp_path).items)
    assert command("forget", tmp_path, "--yes", "--author", "Boris").exit_code == 0
    assert not any(post["mentions"] for post in stored_posts(tmp_path))
    crawl(forum, tmp_path, refresh="all")
    assert not any(post["mentions"] for post in stored_posts(tmp_path))


def test_the_upgrade_fills_the_new_fields_from_the_markup(tmp_path):
    crawl(Forum(quoting), tmp_path)
    posts = stored_posts(tmp_path)
    assert all(post["links"] and post["files"] for post in posts)
    with closing(sqlite3.connect(tmp_path / "ontoforum.sqlite3")) as database, database:
        database.execute(
            """UPDATE posts SET links = '[]', files = '[]', mentions = '[]', html = replace(html, 'http://club.test', ''),
            quotes = json_remove(quotes, '$[0].offset', '$[0].depth')"""
        )
    with Store(tmp_path) as store, store.writing() as connection:
        corrections.fill_from_markup(connection)
    assert [post | {"html": ""} for post in stored_posts(tmp_path)] == [post | {"html": ""} for post in posts]
