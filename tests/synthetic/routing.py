"""Answers one request, as a forum's engine would."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from tests.synthetic import other_pages
from tests.synthetic.addresses import ACTIONS, Route, unscramble
from tests.synthetic.listings import board_page, entry_page, tag_page
from tests.synthetic.messages import message_page
from tests.synthetic.model import Board, Member, Thread
from tests.synthetic.sitemaps import site_file
from tests.synthetic.threads import thread_page
from tests.synthetic.view import View

Named = TypeVar("Named", Board, Member, Thread)
_SESSION_ID = re.compile(r"[?&]sid=[0-9a-f]*$")


@dataclass(frozen=True)
class Reply:
    status: int
    body: str = ""
    location: str | None = None
    content_type: str = "text/html; charset=utf-8"
    kind: str = "other"  # entry, index, thread, other or action; a redirect has the kind of its target
    shows: tuple[str, int, int] | None = None  # ("entry", "board" or "thread", id, page), if a crawl needs it


def answer(view: View, address: str) -> Reply:
    address = _SESSION_ID.sub("", address)
    if reply := _site_reply(view):
        return reply
    for route in view.addresses.readings(address):
        if reply := _HANDLERS[route.kind](view, route, address):
            return reply
    return Reply(200 if view.traits.any_path else 404, other_pages.missing_page(view))


def _site_reply(view: View) -> Reply | None:
    path, traits = view.path, view.traits
    if file := site_file(view):
        return Reply(200, file, content_type="text/plain" if path == "/robots.txt" else "application/xml")
    if path == view.addresses.portal:
        return Reply(200, other_pages.portal_page(view))
    if path == "/robots.txt" or path.startswith("/static/"):
        return Reply(404, "Not found", content_type="text/plain")
    if path == "/" and traits.mount != "/":
        return Reply(200, other_pages.home_page(view))
    if path + "/" == traits.mount:
        return _redirect(view, view.addresses.entry, "entry", 301)
    if path == "/about":
        return Reply(200, other_pages.about_page(view))
    if traits.neighbour != "none" and (match := re.fullmatch(rf"/{traits.neighbour}/(?:([1-9])/)?", path)):
        if not match[1]:
            return Reply(200, other_pages.neighbour_index(view))
        if int(match[1]) <= other_pages.ARTICLES:
            return Reply(200, other_pages.neighbour_article(view, int(match[1])))
    return None


def _redirect(view: View, address: str, kind: str, status: int = 302) -> Reply:
    return Reply(status, location=view.origin + address, kind=kind)


def _canonical_link(view: View, address: str) -> str:
    return view.el("link", rel="canonical", href=view.origin + address) if view.traits.canonical != "none" else ""


def _number(route: Route, key: str, default: int) -> int:
    value = route.options.get(key, "")
    return int(value) if re.fullmatch("[0-9]{1,9}", value) else default


def _id_in(route: Route) -> int | None:
    if "hash" in route.fields:
        return unscramble(route.fields["hash"])
    return int(route.fields["id"]) if "id" in route.fields else None


def _find(route: Route, candidates: Iterable[Named]) -> Named | None:
    if (wanted := _id_in(route)) is not None:
        return next((candidate for candidate in candidates if candidate.id == wanted), None)
    slug = route.fields.get("slug") or route.fields["path"].rpartition("/")[2]
    return next((candidate for candidate in candidates if candidate.slug == slug), None)


def _entry(view: View, route: Route, address: str) -> Reply | None:
    if view.traits.structure == "single":
        return _paged(view, route, address, view.content.boards[0])
    page = entry_page(view, _canonical_link(view, view.addresses.entry))
    return Reply(200, page, kind="entry", shows=("entry", 0, 1))


def _board(view: View, route: Route, address: str) -> Reply | None:
    board = _find(route, view.content.boards)
    return board and _paged(view, route, address, board)


def _find_thread(view: View, route: Route) -> Thread | None:
    if (thread_id := _id_in(route)) is not None:
        return view.content.thread_by_id(thread_id)
    return view.content.thread_by_slug(route.fields["slug"])


def _thread(view: View, route: Route, address: str) -> Reply | None:
    if view.traits.message_pages == "only":
        return None
    if (thread := _find_thread(view, route)) is None:
        return _forward(view, route)
    if route.options.get("view") == "print":
        return Reply(200, other_pages.print_page(view, thread))
    if (step := route.options.get("goto")) in ("previous", "next"):
        neighbour = view.content.neighbour(thread, step)
        if view.traits.post_links == "page":
            return _show(view, neighbour, 1)
        return _redirect(view, view.addresses.page(neighbour), "thread")
    return _paged(view, route, address, thread)


def _forward(view: View, route: Route) -> Reply | None:
    for gone, target in view.content.forwards:
        if _find(route, [gone]):
            status = 301 if isinstance(target, Thread) else 302
            return _redirect(view, view.addresses.page(target), _kind(view, target, 1), status)
    return None


def _post(view: View, route: Route, address: str) -> Reply | None:
    if "post" in route.fields:
        post_id = int(route.fields["post"])
        thread = view.content.thread_by_post(post_id)
        position = [post.id for post in thread.posts].index(post_id) + 1 if thread else 0
    else:
        thread, position = _find_thread(view, route), int(route.fields["position"])
    if thread is None or not 1 <= position <= len(thread.posts):
        return None
    if view.traits.post_links == "page":
        return _show(view, thread, (position - 1) // view.traits.posts_per_page + 1)
    return _redirect(view, view.addresses.post_in_page(thread, position), "thread", 301)


def _message(view: View, route: Route, address: str) -> Reply | None:
    post_id = int(route.fields["post"])
    if (thread := view.content.thread_by_post(post_id)) is None:
        return None
    position = [post.id for post in thread.posts].index(post_id) + 1
    # Beside a view of the whole thread, a crawl needs no message's own page.
    shows = ("thread", thread.id, position) if view.traits.message_pages == "only" else None
    return Reply(200, message_page(view, thread, position), kind="thread", shows=shows)


def _paged(view: View, route: Route, address: str, owner: Board | Thread) -> Reply | None:
    traits, is_thread = view.traits, isinstance(owner, Thread)
    page = view.addresses.page_in(route, traits.posts_per_page if is_thread else traits.threads_per_page)
    last = view.content.thread_pages(owner.number) if is_thread else view.content.board_pages(owner)
    if page > last:
        match traits.past_end:
            case "missing":
                return None
            case "redirect":
                return _redirect(view, view.addresses.page(owner, last), _kind(view, owner, last))
            case "empty":
                return Reply(200, _show(view, owner, page).body)
        # The posts or threads of the last page, under a pager that believes the URL.
        return _show(view, owner, last, claimed=page if traits.past_end == "endless" else last)
    canonical = view.addresses.page(owner, page)
    if traits.canonical == "redirect" and address != canonical and set(route.options) <= {view.addresses.page_key}:
        return _redirect(view, canonical, _kind(view, owner, page), 301)
    return _show(view, owner, page, sort=route.options.get("sort"))


def _kind(view: View, owner: Board | Thread, page: int) -> str:
    if isinstance(owner, Thread):
        return "thread"
    return "entry" if view.traits.structure == "single" and page == 1 else "index"


def _show(view: View, owner: Board | Thread, page: int, *, claimed: int = 0, sort: str | None = None) -> Reply:
    claimed = claimed or page
    head, kind = _canonical_link(view, view.addresses.page(owner, claimed)), _kind(view, owner, page)
    if isinstance(owner, Thread):
        return Reply(200, thread_page(view, owner, page, claimed, head), kind=kind, shows=("thread", owner.id, page))
    shows = None if sort else ("board", owner.id, page)
    return Reply(200, board_page(view, owner, page, claimed, head, sort), kind=kind, shows=shows)


def _member(view: View, route: Route, address: str) -> Reply | None:
    member = _find(route, view.content.writer.members)
    return member and Reply(200, other_pages.member_page(view, member))


def _tag(view: View, route: Route, address: str) -> Reply | None:
    page = tag_page(view, route.fields["slug"], max(1, _number(route, "page", 1)))
    return Reply(200, page) if page else None


def _tool(view: View, route: Route, address: str) -> Reply | None:
    match route.fields["tool"]:
        case "logout":
            return _redirect(view, view.addresses.entry, "action")
        case name if name in ACTIONS:
            return Reply(200, other_pages.login_page(view), kind="action")
        case "search":
            return Reply(200, other_pages.search_page(view))
        case "help":
            return Reply(200, other_pages.help_page(view))
        case "memberlist":
            return Reply(200, other_pages.member_list(view, max(1, _number(route, "page", 1))))
        case "calendar":
            now = view.content.now
            month = (_number(route, "m", now.month) - 1) % 12 + 1
            return Reply(200, other_pages.calendar_page(view, _number(route, "y", now.year), month))
        case "category" if view.traits.structure == "categories" and _number(route, "c", 0) in (1, 2):
            return Reply(200, entry_page(view, "", _number(route, "c", 0) - 1), kind="index")
    return None


_HANDLERS = {
    "entry": _entry,
    "board": _board,
    "thread": _thread,
    "post": _post,
    "member": _member,
    "message": _message,
    "tag": _tag,
    "tool": _tool,
}
