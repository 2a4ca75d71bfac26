"""A plain generated forum, and ways to compare a store with it."""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.offline import stored_posts
from tests.synthetic import generate, generate_plain

PLAIN = {
    "threads": 12,
    "mean_posts": 3.0,
    "urls": "id-then-slug",
    "mount": "/forum/",
    "language": "en",
    "markup": "divs",
    "listing": "table",
    "opening": "same",
    "classes": "meaningful",
    "structure": "flat",
    "boards": 3,
    "pager": "numbers",
    "numbering": "from-one",
    "past_end": "missing",
    "posts_per_page": 4,
    "threads_per_page": 5,
    "dates": "ymd",
    "counts": "replies",
    "stickies": "none",
    "signatures": "none",
    "session_ids": "none",
    "neighbour": "none",
    "canonical": "none",
    **dict.fromkeys(("lone_board", "empty_board", "announcement", "moved", "sidebar", "any_path"), False),
}


def plain_forum(seed=2, **traits):
    return generate(seed, **PLAIN | traits)


def tiny_forum(**traits):
    """Two boards of a few threads, the longest of which has several pages."""
    return generate_plain(1, **{"threads": 8, "boards": 2, "mean_posts": 2.0} | traits)


def with_traits(**cases):
    """Run a test on a `crawled` forum of each of these traits."""
    return pytest.mark.parametrize("crawled", cases.values(), ids=list(cases), indirect=True)


def deleted(folder):
    return sum(post["status"] == "deleted" for post in stored_posts(folder))


def longest(forum):
    return sorted(forum.threads, key=lambda thread: -len(thread.posts))


def words(text):
    """Without the marks and numbers of lists."""
    return " ".join(re.findall(r"[^\W\d]+", text))


def gist(posts):
    return sorted((it["title"], it["position"], it["author"], words(it["text"])) for it in posts)


def truth(threads):
    return sorted(
        (thread.title, position, post.author, words(post.text))
        for thread in threads
        for position, post in enumerate(thread.posts, 1)
    )


def live(folder):
    return gist(post for post in stored_posts(folder) if post["status"] == "live")


def timeless(posts):
    by_id = sorted(posts, key=lambda post: post["id"])
    return [{name: it for name, it in post.items() if name not in ("first_seen", "fetched_at")} for post in by_id]


def query(folder, sql):
    with closing(sqlite3.connect(folder / "ontoforum.sqlite3")) as database:
        return database.execute(sql).fetchall()


def threads_asked(forum):
    return {request.shows[1] for request in forum.log if request.shows and request.shows[0] == "thread"}
