"""Writes a forum's URLs and reads them back. All are rooted paths, without the origin."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from tests.synthetic.model import Board, Member, Post, Thread
from tests.synthetic.schemes import SCHEMES
from tests.synthetic.traits import SCRIPT_PAGERS, Traits

ACTIONS = ("login", "logout", "register", "reply", "quote", "report", "like", "subscribe", "newthread")
TOOLS = (*ACTIONS, "search", "help", "memberlist", "calendar", "category")

_NUMBER, _SLUG, _PATH = r"[0-9]{1,12}", r"[^/?&.;=]+", r"[^?&.;=]+?"
_FIELDS = {
    **dict.fromkeys(("id", "board_id", "post", "position", "page"), _NUMBER),
    **dict.fromkeys(("slug", "Slug", "board_slug"), _SLUG),
    **dict.fromkeys(("path", "board_path"), _PATH),
    "hash": "[0-9a-f]{10}",
    "tool": "|".join(TOOLS),
}
_LAST_PARAMETER = re.compile(r"[?&;]([^?&;=]+)=([^?&;]*)$")
_PAGE_KEYS = {"from-one": "page", "from-zero": "page", "offset": "start", "cursor": "after"}
_HASHES, _SCRAMBLE = 16**10, 0x9E3779B97F
_CURSOR_PAGES = 10**5
_HIDDEN_BOARD = "room.php?r={id}"


def _scramble(number: int) -> str:
    return f"{number * _SCRAMBLE % _HASHES:010x}"


def unscramble(token: str) -> int:
    return int(token, 16) * pow(_SCRAMBLE, -1, _HASHES) % _HASHES


def with_query(address: str, **parameters: object) -> str:
    for key, value in parameters.items():
        address += f"{'&' if '?' in address else '?'}{key}={value}"
    return address


@dataclass(frozen=True)
class Route:
    kind: str
    fields: dict[str, str]  # of the template
    options: dict[str, str]  # further query parameters


class Addresses:
    def __init__(self, traits: Traits) -> None:
        self._traits = traits
        self._scheme = scheme = SCHEMES[traits.urls]
        self._mount = mount = traits.mount
        self._thread_mount = threads = "/" if traits.threads_outside else mount
        self.page_key = _PAGE_KEYS[traits.numbering]
        self._pages_in_path = bool(scheme.thread_page) and (
            scheme.always_offset or traits.numbering in ("from-one", "from-zero")
        )
        self.entry = mount + scheme.entry
        self.portal = {"home": "/", "inside": mount + "portal.php"}.get(traits.portal)
        self._tag = "tags.php?tag={slug}" if "?" in scheme.thread else "tags/{slug}/"
        self._message = "read.php?msg={post}" if "?" in scheme.thread else "msg{post}.html"
        # From the most literal to the most general, since some schemes take any path for a board's.
        routes = [
            ("entry", mount, scheme.entry or "index.php"),
            ("message", mount, self._message if traits.message_pages != "none" else ""),
            ("tag", mount, self._tag if traits.tags else ""),
            ("board", mount, _HIDDEN_BOARD if traits.hidden_boards == "other-url" else ""),
            ("tool", mount, scheme.tool),
            ("member", mount, scheme.member),
            ("post", threads, scheme.post),
            ("thread", threads, scheme.short_thread),
            ("thread", threads, scheme.thread_page),
            ("board", mount, scheme.board_page),
            ("thread", threads, scheme.thread),
            ("board", mount, scheme.board),
        ]
        self._routes = [("entry", self._compile(mount, ""))]
        self._routes += [(kind, self._compile(base, template)) for kind, base, template in routes if template]

    @staticmethod
    def _compile(base: str, template: str) -> re.Pattern[str]:
        escaped = re.escape((base + template).removesuffix("/"))
        return re.compile(re.sub(r"\\{(\w+)\\}", lambda field: f"(?P<{field[1]}>{_FIELDS[field[1]]})", escaped) + "/?")

    def readings(self, address: str) -> Iterator[Route]:
        """What an address may mean. As on a real server, parameters that mean nothing are put up with."""
        address, options = unquote(address), {}
        while True:
            found = [(kind, match) for kind, pattern in self._routes if (match := pattern.fullmatch(address))]
            last = _LAST_PARAMETER.search(address)
            if found or not last:
                yield from (Route(kind, match.groupdict(), options) for kind, match in found)
                return
            address, options[last[1]] = address[: last.start()], last[2]

    def page_in(self, route: Route, page_size: int) -> int:
        token = route.fields.get("page") or route.options.get(self.page_key, "")
        if self._traits.numbering == "cursor" and "page" not in route.fields:
            return max(1, unscramble(token) % _CURSOR_PAGES) if re.fullmatch(_FIELDS["hash"], token) else 1
        if not re.fullmatch(_NUMBER, token):
            return 1
        if self._traits.numbering == "offset":
            return int(token) // page_size + 1
        return max(1, int(token) + (self._traits.numbering == "from-zero"))

    def _page_token(self, owner: Board | Thread, page: int, page_size: int) -> int | str:
        match self._traits.numbering:
            case "offset":
                return (page - 1) * page_size
            case "cursor":
                return _scramble(owner.id * _CURSOR_PAGES + page)
        return page - (self._traits.numbering == "from-zero")

    def page(self, owner: Board | Thread, page: int = 1, *, spell_first: bool = False) -> str:
        scheme, traits = self._scheme, self._traits
        if isinstance(owner, Thread) and traits.message_pages == "only":
            return self.message(owner.posts[page - 1])
        if isinstance(owner, Board):
            base, first, later, size = self._mount, scheme.board, scheme.board_page, traits.threads_per_page
        else:
            base, first, later, size = self._thread_mount, scheme.thread, scheme.thread_page, traits.posts_per_page
        is_entry = isinstance(owner, Board) and traits.structure == "single"
        is_hidden = isinstance(owner, Board) and owner.parent and traits.hidden_boards == "other-url"
        first = _HIDDEN_BOARD if is_hidden else first
        address = self.entry if is_entry else self._fill(base + first, owner)
        if page == 1 and not (spell_first and traits.numbering != "cursor"):
            return address
        token = self._page_token(owner, page, size)
        if self._pages_in_path and not is_entry and not is_hidden:
            return self._fill(base + later, owner, page=token)
        return with_query(address, **{self.page_key: token})

    def short(self, thread: Thread) -> str:
        if self._traits.short_links and self._scheme.short_thread and self._traits.message_pages != "only":
            return self._fill(self._thread_mount + self._scheme.short_thread, thread)
        return self.page(thread)

    def post_in_page(self, thread: Thread, position: int) -> str:
        page = (position - 1) // self._traits.posts_per_page + 1
        return f"{self.page(thread, page)}#p{thread.posts[position - 1].id}"

    def post(self, thread: Thread, position: int) -> str:
        if self._traits.post_links == "fragment":
            return self.post_in_page(thread, position)
        post_id = thread.posts[position - 1].id
        address = self._fill(self._thread_mount + self._scheme.post, thread, post=post_id, position=position)
        return f"{address}#p{post_id}" if self._traits.post_links == "page" else address

    def post_from_outside(self, thread: Thread, position: int) -> str:
        """Where other pages link to for a post. Under a script's pager, only the first page has a link."""
        is_scripted = self._traits.odd_pager("threads") in SCRIPT_PAGERS
        return self.page(thread) if is_scripted or not self._traits.post_ids else self.post(thread, position)

    def message(self, post: Post) -> str:
        return self._mount + self._message.format(post=post.id)

    def tag(self, slug: str, page: int = 1) -> str:
        address = self._mount + self._tag.format(slug=quote(slug))
        return address if page == 1 else with_query(address, page=page)

    def member(self, member: Member) -> str:
        return self._fill(self._mount + self._scheme.member, member)

    def tool(self, name: str, **parameters: object) -> str:
        return with_query(self._mount + self._scheme.tool.format(tool=name), **parameters)

    @staticmethod
    def _fill(template: str, owner: Board | Thread | Member, **fields: object) -> str:
        fields |= {"id": owner.id, "slug": quote(owner.slug), "Slug": quote(owner.slug.title())}
        fields["hash"] = _scramble(owner.id)
        if board := owner if isinstance(owner, Board) else getattr(owner, "board", None):
            path = quote("/".join(step.slug for step in board.lineage))
            fields |= {"path": path, "board_path": path, "board_id": board.id, "board_slug": quote(board.slug)}
        return template.format_map(fields)
