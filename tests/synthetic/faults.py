"""A forum's bad days, as `answer` functions for an offline crawl.

crawl(forum, folder, answer=error_pages(forum, run_of(5, after=3), "sql"))

A fault takes a choice of pages: `everywhere`, `only`, `of_kind`, `at_random` or `run_of`.
"""

from collections.abc import Callable, Collection
from html import escape
from itertools import count
from random import Random

from tests.synthetic.forum import Forum
from tests.synthetic.frame import forum_page
from tests.synthetic.model import Board, Thread
from tests.synthetic.other_pages import login_page
from tests.synthetic.routing import Reply

Given = tuple[int, str] | None
Pages = Callable[[str, Reply], bool]  # gets a URL and its healthy reply

ERROR_STYLES = ("bare", "framed", "sql", "framed-sql")
NOTICES = {
    "en": ("Down for maintenance", "This board is currently unavailable.", "Something went wrong. Try again soon."),
    "de": ("Wartungsarbeiten", "Das Forum ist zurzeit nicht erreichbar.", "Etwas ist schiefgegangen."),
    "es": ("En mantenimiento", "El foro no está disponible en este momento.", "Algo ha salido mal."),
    "fr": ("Maintenance en cours", "Le forum est momentanément indisponible.", "Une erreur est survenue."),
    "ja": ("メンテナンス中", "現在、掲示板はご利用いただけません。", "問題が発生しました。"),
    "ru": ("Технические работы", "Форум временно недоступен.", "Что-то пошло не так."),
    "vi": ("Đang bảo trì", "Diễn đàn tạm thời không hoạt động.", "Đã có lỗi xảy ra."),
    "zh": ("系统维护中", "论坛暂时无法访问。", "出了点问题，请稍后再试。"),
}
_SQL_ERRORS = (
    "SQL ERROR: Table 'club.messages' doesn't exist [1146]",
    'Query failed: relation "topics" does not exist',
    "Database error 1017: file './club/posts.MYD' not found",
)


def everywhere(url: str, reply: Reply) -> bool:
    return True


def only(*urls: str) -> Pages:
    return lambda url, reply: url in urls


def of_kind(*kinds: str) -> Pages:
    """All pages of these kinds: entry, index or thread."""
    return lambda url, reply: reply.kind in kinds


def at_random(share: float, seed: int = 0) -> Pages:
    """A share of the pages. Each fails however often, and by whichever URL, it is asked for."""
    return lambda url, reply: Random(f"{seed}/{reply.shows or url}").random() < share


def run_of(length: int | None, *, after: int = 0) -> Pages:
    """So many requests in a row, after some that went well. With None the trouble never ends."""
    requests = count(-after)
    return lambda url, reply: (place := next(requests)) >= 0 and (length is None or place < length)


class Fault:
    """Gives a status and a body in place of the forum's, or None. `hits` has the URLs that it spoiled."""

    def __init__(self, forum: Forum, pages: Pages, spoil: Callable[[str, Reply], Given]) -> None:
        self._forum, self._pages, self._spoil = forum, pages, spoil
        self.hits: list[str] = []

    def __call__(self, url: str) -> Given:
        reply = self._forum.peek(url)
        # A redirect is left to lead to the page that fails.
        if reply.location or "html" not in reply.content_type or not self._pages(url, reply):
            return None
        if given := self._spoil(url, reply):
            self.hits.append(url)
        return given


def together(*faults: Callable[[str], Given]) -> Callable[[str], Given]:
    """The answer of the first fault that has one."""
    return lambda url: next(filter(None, (fault(url) for fault in faults)), None)


def error_pages(
    forum: Forum, pages: Pages = everywhere, style: str = "bare", *, language: str | None = None, seed: int = 0
) -> Fault:
    """Status 200 with a notice or a database's complaint, alone or in the forum's frame, by default in its language."""
    if style not in ERROR_STYLES:
        raise ValueError(f"style is one of {ERROR_STYLES}, not {style!r}")
    rng = Random(f"{seed}/error")
    title, *sentences = NOTICES[language or forum.traits.language]
    if style.endswith("sql"):
        title, sentences = sentences[-1], _SQL_ERRORS
    message = escape(rng.choice(sentences), quote=False)

    def spoil(url: str, reply: Reply) -> Given:
        if style.startswith("framed"):
            return 200, forum.render(
                url, lambda view: forum_page(view, title, view.el("div.panel", view.el("p", message)))
            )
        head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
        return 200, f"<html>{head}<body><h1>{title}</h1><p>{message}</p></body></html>"

    return Fault(forum, pages, spoil)


def cut_pages(forum: Forum, pages: Pages = everywhere, *, seed: int = 0) -> Fault:
    """Pages that end at a random byte. Half a character is dropped, since a body is given as text."""

    def spoil(url: str, reply: Reply) -> Given:
        body = reply.body.encode()
        end = Random(f"{seed}/cut/{reply.shows or url}").randrange(len(body))
        return reply.status, body[:end].decode(errors="ignore")

    return Fault(forum, pages, spoil)


def stale_pages(forum: Forum, pages: Pages = everywhere) -> Fault:
    """The entry, boards and threads as they are now. Make this fault first, and then change the forum."""
    copies = {url: forum.peek(url).body for url in _needed_urls(forum)}

    def spoil(url: str, reply: Reply) -> Given:
        if url not in copies and reply.shows:
            url = next((other for other in _needed_urls(forum) if forum.peek(other).shows == reply.shows), url)
        return (200, copies[url]) if copies.get(url, reply.body) != reply.body else None

    return Fault(forum, pages, spoil)


def _needed_urls(forum: Forum) -> list[str]:
    return [forum.entry, *(url for owner in (*forum.boards, *forum.threads) for url in forum.page_urls(owner))]


def lost_login(
    forum: Forum, private: Collection[Board | Thread], pages: Pages = everywhere, *, wall: int | None = None
) -> Callable[[str], Given]:
    """A guest's view: what is `private` is in no listing and answers 404, or a login form with the status `wall`.

    Give the forum `no_account_links=True`, so that no link tells a guest's page from a member's.
    """

    def answer(url: str) -> Given:
        member, guest = forum.peek(url), forum.peek(url, private)
        if not pages(url, member) or guest == member or guest.location:
            return None
        is_private = member.kind in ("index", "thread") and guest.kind == "other"
        return (wall, forum.render(url, login_page)) if wall and is_private else (guest.status, guest.body)

    return answer


TROUBLES = {
    "notice": lambda forum, pages: error_pages(forum, pages, "bare"),
    "foreign-notice": lambda forum, pages: error_pages(forum, pages, "framed", language="vi"),
    "sql": lambda forum, pages: error_pages(forum, pages, "sql"),
    "framed-sql": lambda forum, pages: error_pages(forum, pages, "framed-sql"),
    "cut": cut_pages,
    "gateway": lambda forum, pages: Fault(forum, pages, lambda url, reply: (502, "<p>Bad Gateway")),
}
