"""All that one step of a crawl has to store. The item pipelines write it, and it commits whole or not at all."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ontoforum.store.content.deletions import Ending, Vanished
from ontoforum.store.content.files import FileEntry
from ontoforum.store.content.page_cache import CacheEntry
from ontoforum.store.content.posts import ThreadPage, Written
from ontoforum.urls.targets import Target


@dataclass(slots=True)
class Changes:
    """A page with its posts and its links, as plain data. This is the item that the writing pipelines take."""

    forum_id: str | None = None
    run_id: int | None = None
    page: CacheEntry | None = None
    thread: ThreadPage | None = None
    vanished: list[Vanished] = field(default_factory=list)
    ended: Ending | None = None
    targets: list[Target] = field(default_factory=list)
    files: list[FileEntry] = field(default_factory=list)
    forum: dict[str, Any] = field(default_factory=dict)  # columns of the forum, such as its profile
    written: Written = field(default_factory=Written)  # what the posts' pipeline has made of it

    def __bool__(self) -> bool:
        return bool(self.page or self.thread or self.vanished or self.ended or self.targets or self.forum or self.files)
