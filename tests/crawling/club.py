"""A small forum whose posts' markup and order a test chooses. tests/store/format_1 holds a crawl of it."""

import re
from datetime import UTC, datetime
from random import Random
from types import SimpleNamespace

WORDS = "wheel spoke chain saddle lamp brake tyre pump frame bell gear pedal road hill rain".split()  # noqa: SIM905
NAMES = ("Annika", "Boris", "Cyril", "Dinah", "Edgar")
THREADS, POSTS, PER_PAGE = 8, 7, 4


def text_of(thread, number):
    return " ".join(Random(100 * thread + number).choices(WORDS, k=14)).capitalize() + "."


def quoting(thread, number):
    quotation = f"Hm, @Boris<blockquote>{text_of(thread, 2)[8:70]}</blockquote>" * (number == 6)
    return f'{quotation}{text_of(thread, number)} <a href="/guide">Guide</a><img src="/rim.jpg">'


def in_order(page):
    return range(1, POSTS + 1)[(page - 1) * PER_PAGE :][:PER_PAGE]


class Forum:
    """One list of threads. `shown` gives the numbers of the posts on a page, and `body` a post's markup."""

    entry, now = "http://club.test/forum/", datetime(2024, 1, 1, tzinfo=UTC)

    def __init__(self, body=text_of, shown=in_order, threads=THREADS):
        self.body, self.shown, self.threads = body, shown, threads

    def get(self, url):
        found = re.search(r"/thread/(\d+)(?:\?page=(\d))?$", url)
        html = self.thread(int(found[1]), int(found[2] or 1)) if found else self.listing() if url == self.entry else ""
        return SimpleNamespace(status=200 if html else 404, body=html, content_type="text/html", location=None)

    def listing(self):
        rows = "".join(
            f'<tr><td><a href="/forum/thread/{n}">{self.title(n)}</a><td>{POSTS - 1} replies'
            f'<td>{20 - n} May 2021, 10:00 by <a href="/users/{n}">{NAMES[n % 5]}</a>'
            for n in range(1, self.threads + 1)
        )
        return f"<title>Club forum</title><h1>Club forum</h1><table><tr><th>Topic<th>Replies<th>Last post{rows}</table>"

    def title(self, thread):
        return f"A question about the {WORDS[thread]}"

    def thread(self, thread, page):
        posts = "".join(
            f"""<div class="post" id="p{100 * thread + n}"><div class="by"><a class="author" href="/users/{n % 5}">
            {NAMES[n % 5]}</a> <time>{thread} April 2021, 1{n}:00</time></div>
            <div class="message">{self.body(thread, n)}</div></div>"""
            for n in self.shown(page)
        )
        pager = f'<a rel="next" href="/forum/thread/{thread}?page=2">Next</a>' * (page == 1)
        return (
            f'<title>{self.title(thread)}</title><a href="/forum/">Forum</a><h1>{self.title(thread)}</h1>{posts}{pager}'
        )
