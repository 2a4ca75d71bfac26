"""Small static sites, such as people make of a forum that has closed."""

import json
from datetime import UTC, datetime

from tests.crawling.forums import query
from tests.synthetic import Reply, generate_plain

ORIGIN = "http://club.test"
THREADS = list(generate_plain(threads=18, mean_posts=3.0).threads)
BOARDS = ("Orchard", "Beekeeping", "Compost")


class Site:
    """Pages and redirects by their paths. It answers as a generated forum does."""

    origin, now = ORIGIN, datetime(2024, 7, 1, tzinfo=UTC)

    def __init__(self, pages, redirects=None, entry="/"):
        self.pages, self.redirects, self.entry, self.asked = pages, redirects or {}, ORIGIN + entry, []

    def get(self, url):
        self.asked.append(path := url.removeprefix(ORIGIN))
        if path in self.redirects:
            return Reply(301, "", location=self.redirects[path])
        return Reply(200, self.pages[path]) if path in self.pages else Reply(404, "Not found")


def page(title, body, menu='<a href="/">Home</a> <a href="/about.html">About</a> <a href="/help.html">Help</a>'):
    head = f"<head><title>{title} - Garden club</title></head>"
    return f'<html>{head}<body><div class="menu">{menu}</div><h1>{title}</h1>{body}</body></html>'


def thread_page(thread, above="", is_dated=True):
    """Its authors have no links. Without dates, nothing but its title and its words says that it is a thread."""
    posts = "".join(
        f'<div class="said"><div class="who">{post.author} {f"{post.date:%Y-%m-%d %H:%M}" * is_dated}</div>'
        f'<div class="words">{post.text}</div></div>'
        for post in thread.posts
    )
    return page(thread.title, above + posts)


def rows(lines):
    return "<table>" + "".join(f"<tr>{''.join(f'<td>{it}</td>' for it in line)}</tr>" for line in lines) + "</table>"


def link(url, words):
    return f'<a href="{url}">{words}</a>'


def board_of(thread):
    return BOARDS[THREADS.index(thread) % len(BOARDS)]


def threads_in(board):
    return [thread for thread in THREADS if board_of(thread) == board]


def with_boards(thread_url, is_dated=True, board_url=lambda number: f"/b/{number}.html"):
    """The pages of a site whose lists have titles and nothing else."""
    pages = {"/": page("Our talks", rows([link(board_url(n), name)] for n, name in enumerate(BOARDS, 1)))}
    for number, name in enumerate(BOARDS, 1):
        pages[board_url(number)] = page(name, rows([link(thread_url(it), it.title)] for it in threads_in(name)))
    return pages | {thread_url(it).partition("#")[0]: thread_page(it, is_dated=is_dated) for it in THREADS}


def known(folder, kind):
    """The titles of the boards or threads that the store has, each with the title of its board."""
    boards = dict(query(folder, "SELECT key, title FROM urls WHERE kind = 'index' AND page = 1"))
    found = query(folder, f"SELECT title, board FROM urls WHERE kind = '{kind}' AND page = 1 AND title IS NOT NULL")
    return {title: boards.get(board) for title, board in found}


def saved(folder, column):
    return json.loads(query(folder, f"SELECT {column} FROM forums")[0][0])
