"""The truth about a forum: what a perfect crawl would find."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Member:
    id: int
    name: str
    slug: str
    joined: datetime
    location: str
    post_count: int
    signature: str


@dataclass(frozen=True)
class Quote:
    author: str | None
    text: str  # without the words of `inner`
    inner: "Quote | None" = None
    post_id: int | None = None


@dataclass(frozen=True)
class Block:
    """A paragraph, a list or code. List items and lines of code are the lines of `text`."""

    kind: str
    text: str
    html: str = ""  # where a paragraph has inline markup


@dataclass
class Post:
    id: int
    author: str
    member: Member | None  # None for a guest
    date: datetime
    parts: list[Block | Quote]
    edited: datetime | None = None
    reply_to: int | None = None  # a post's id, with indented replies or message pages only

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Block))

    @property
    def quotes(self) -> list[Quote]:
        return [part for part in self.parts if isinstance(part, Quote)]


@dataclass(eq=False)
class Board:
    id: int
    name: str
    slug: str
    description: str
    parent: "Board | None" = field(repr=False)
    category: int | None
    on_topic: bool
    locate: Callable[["Board"], str] = field(repr=False)

    @property
    def url(self) -> str:
        return self.locate(self)

    @property
    def lineage(self) -> list["Board"]:
        """From the top board down to this one."""
        return [*self.parent.lineage, self] if self.parent else [self]


@dataclass
class Thread:
    number: int  # from 0, in order of creation
    id: int
    title: str
    slug: str
    board: Board
    posts: list[Post] = field(repr=False)
    on_topic: bool
    sticky: bool
    locate: Callable[["Thread"], str] = field(repr=False, compare=False)

    @property
    def url(self) -> str:
        return self.locate(self)
