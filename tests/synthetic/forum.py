"""A generated forum: its truth, its answers to requests, and ways to change it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import blake2s
from random import Random
from threading import RLock
from typing import Any
from urllib.parse import urlsplit

from tests.synthetic.addresses import Addresses
from tests.synthetic.changes import ChangingContent
from tests.synthetic.content import Content, Threads
from tests.synthetic.dates import Dates
from tests.synthetic.model import Board, Member, Post, Thread
from tests.synthetic.routing import Reply, answer
from tests.synthetic.skin import Skin
from tests.synthetic.traits import Traits, draw_hostile_traits, draw_traits, plain_traits
from tests.synthetic.view import View


@dataclass(frozen=True, slots=True)
class Request:
    """A line of the log. It leaves out the body, which a large forum could not keep."""

    url: str
    status: int
    kind: str
    shows: tuple[str, int, int] | None


def generate(seed: int, **overrides: Any) -> "Forum":
    """The forum of this seed; `overrides` pin fields of `Traits`."""
    return Forum(seed, draw_traits(seed, overrides))


def generate_hostile(seed: int, **pinned: Any) -> "Forum":
    """A forum with one to three traits that mislead crawlers, which `forum.traits.hostile` names."""
    return Forum(seed, draw_hostile_traits(seed, pinned))


def generate_plain(seed: int = 0, **traits: Any) -> "Forum":
    """A forum with these traits and no others, whatever else can be drawn. The seed gives only its content."""
    return Forum(seed, plain_traits(traits))


class Forum:
    def __init__(self, seed: int, traits: Traits) -> None:
        self.seed, self.traits, self.origin = seed, traits, traits.origin
        self.log: list[Request] = []
        self._addresses = Addresses(traits)
        self._content = ChangingContent(seed, traits, self.page_url)
        self._skin, self._dates = Skin(seed, traits), Dates(seed, traits)
        self._threads: Threads | None = None
        self._lock = RLock()  # A test may change the forum while it is being served.

    def __repr__(self) -> str:
        return f"Forum({self.seed}, {self.traits})"

    @property
    def entry(self) -> str:
        return self.origin + self._addresses.entry

    @property
    def now(self) -> datetime:
        return self._content.now

    @property
    def boards(self) -> list[Board]:
        return self._content.boards

    @property
    def threads(self) -> Threads:
        if self._threads is None:
            self._threads = Threads(self._content)
        return self._threads

    @property
    def members(self) -> list[Member]:
        return self._content.writer.members

    @property
    def post_count(self) -> int:
        return sum(self._content.sizes)

    @property
    def needed(self) -> int:
        """The requests of a perfect crawl: the entry, and each page of each board and thread."""
        content = self._content
        entry = self.traits.structure != "single"
        return entry + sum(map(content.board_pages, self.boards)) + sum(map(content.thread_pages, content.activity))

    @property
    def coverage(self) -> float:
        """The share of the needed pages that the log has seen."""
        return len({request.shows for request in self.log} - {None}) / self.needed

    @property
    def efficiency(self) -> float:
        """The share of the logged requests that brought a new needed page."""
        return len({request.shows for request in self.log} - {None}) / max(1, len(self.log))

    def page_url(self, owner: Board | Thread, page: int = 1) -> str:
        return self.origin + self._addresses.page(owner, page)

    def page_urls(self, owner: Board | Thread) -> list[str]:
        content = self._content
        count = content.board_pages(owner) if isinstance(owner, Board) else content.thread_pages(owner.number)
        return [self.page_url(owner, page) for page in range(1, count + 1)]

    def date_precision(self, post: Post) -> timedelta:
        """How closely the pages tell a post's date: "2 months ago" says little."""
        return self._dates.precision(post.date, self.now)

    def start_url(self, kind: str, seed: int = 0) -> str:
        """A page that a user might hand to the crawler: entry, index, thread, other or home."""
        rng, content, addresses = Random(f"{self.seed}/start/{seed}"), self._content, self._addresses
        match kind:
            case "entry":
                return self.entry
            case "home":
                return self.origin + (addresses.portal or "/")
            case "index":
                board = rng.choice(self.boards)
                return self.page_url(board, rng.randint(1, content.board_pages(board)))
            case "thread":
                thread = rng.choice(self.threads)
                return self.page_url(thread, rng.randint(1, content.thread_pages(thread.number)))
            case "other":
                tools = [addresses.tool(name) for name in ("search", "help", "memberlist")]
                return self.origin + rng.choice([*tools, *map(addresses.member, content.writer.members[:3])])
        raise ValueError(f"No start page is of the kind {kind!r}.")

    def get(self, url: str) -> Reply:
        """Answer an absolute URL, without following redirects."""
        with self._lock:
            reply = self.peek(url)
            self.log.append(Request(url, reply.status, reply.kind, reply.shows))
        return reply

    def peek(self, url: str, hidden: Collection[Board | Thread] = ()) -> Reply:
        """Answer as `get` does, but off the log, and as if the `hidden` boards and threads did not exist."""
        parts = urlsplit(url)
        if f"{parts.scheme}://{parts.netloc}" != self.origin:
            return Reply(404, "Another site", content_type="text/plain")
        with self._lock:
            content: Content = self._content
            if hidden:
                boards = [it for it in hidden if isinstance(it, Board)]
                content = content.without(boards, [it.number for it in hidden if isinstance(it, Thread)])
            view = self._view(url, content)
            return answer(view, f"{view.path}?{parts.query}" if parts.query else view.path)

    def render(self, url: str, write: Callable[[View], str]) -> str:
        """A page of the caller's own, written with the forum's theme as it would be at this URL."""
        with self._lock:
            return write(self._view(url, self._content))

    def _view(self, url: str, content: Content) -> View:
        site = (self.traits, content, self._addresses, self._skin, self._dates, self.origin)
        return View(*site, urlsplit(url).path or "/", self._session_id())

    def _session_id(self) -> str | None:
        if self.traits.session_ids == "none":
            return None
        visit = len(self.log) if self.traits.session_ids == "changing" else 0
        return blake2s(f"{self.seed}/{visit}".encode(), digest_size=16).hexdigest()

    def add_reply(self, thread: Thread, text: str | None = None, author: str | None = None) -> Post:
        """Answer a thread, which moves to the top of its board. What is not given is invented."""
        with self._lock:
            return self._content.add_reply(thread, author, text)

    def add_thread(
        self, board: Board, title: str | None = None, text: str | None = None, author: str | None = None
    ) -> Thread:
        with self._lock:
            self._threads = None
            return self._content.add_thread(board, title, author, text)

    def edit_post(self, thread: Thread, position: int, text: str) -> Post:
        """Replace the own words of the post at `position`, counted from 1."""
        with self._lock:
            return self._content.edit_post(thread, position, text)

    def delete_post(self, thread: Thread, position: int) -> Post:
        with self._lock:
            return self._content.delete_post(thread, position)

    def delete_thread(self, thread: Thread, *, redirect: bool = False) -> None:
        """Remove a thread. With `redirect`, its address leads to its board."""
        with self._lock:
            self._threads = None
            self._content.delete_thread(thread, thread.board if redirect else None)

    def move_thread(self, thread: Thread, board: Board) -> None:
        """Put a thread in another board. Its old address still finds it."""
        with self._lock:
            self._content.move_thread(thread, board)

    def merge_threads(self, source: Thread, target: Thread, *, redirect: bool = True) -> None:
        """Sort the posts of `source` into `target` by date. The old address redirects, or is not found."""
        with self._lock:
            self._threads = None
            self._content.merge_threads(source, target, redirect)

    def split_thread(self, thread: Thread, position: int, title: str | None = None) -> Thread:
        """Make a new thread of the posts from `position` on."""
        with self._lock:
            self._threads = None
            return self._content.split_thread(thread, position, title)

    def cross_post(self, thread: Thread, board: Board) -> Thread:
        """Open another thread with the same title, author and opening words."""
        with self._lock:
            self._threads = None
            return self._content.cross_post(thread, board)

    def rename_member(self, member: Member, name: str) -> Member:
        """Change a name on all its posts. Quotations keep the old one."""
        with self._lock:
            return self._content.rename_member(member, name)

    def set_page_sizes(self, *, posts: int | None = None, threads: int | None = None) -> None:
        with self._lock:
            self.traits = self._content.traits = replace(
                self.traits,
                posts_per_page=posts or self.traits.posts_per_page,
                threads_per_page=threads or self.traits.threads_per_page,
            )
            self._addresses = Addresses(self.traits)
