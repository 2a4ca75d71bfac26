"""All that one step of a crawl has to store. It commits together or not at all."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection

from ontoforum.store.content import forums, page_cache, posts, urls
from ontoforum.store.content.page_cache import CacheEntry
from ontoforum.store.content.posts import ThreadPage, Written
from ontoforum.store.content.tombstones import Forgotten
from ontoforum.store.content.urls import Target
from ontoforum.store.forget import screening
from ontoforum.store.watches import watch_matches
from ontoforum.urls.normalize import host_of


@dataclass(slots=True)
class Changes:
    forum_id: str | None = None
    run_id: int | None = None
    page: CacheEntry | None = None
    thread: ThreadPage | None = None
    vanished: str | None = None  # the id of a thread that is gone
    targets: list[Target] = field(default_factory=list)
    forum: dict[str, Any] = field(default_factory=dict)  # columns of the forum, such as its profile
    written: Written = field(default_factory=Written)
    pseudonymize: bool = False  # the matches of its posts must leave the store without names
    owed: int = 0  # once written, how many matches it has added for webhooks

    def __bool__(self) -> bool:
        return bool(self.page or self.thread or self.vanished or self.targets or self.forum)

    def write_page(self, connection: Connection) -> None:
        if self.page:
            forgotten = Forgotten(connection, self.forum_id, host_of(self.page.download.url))
            if not forgotten or screening.may_cache(forgotten, self.page, self.thread):
                page_cache.save(connection, self.page, self.forum_id, self.run_id)

    def write_posts(self, connection: Connection) -> None:
        if self.thread:
            if forgotten := Forgotten(connection, self.thread.thread["forum_id"]):
                self._write_screened(forgotten, self.thread)
            else:
                posts.save_page(connection, self.thread, self.run_id, self.written)
            texts, former = self.written.index, self.written.unindex
            self.owed = watch_matches.note(connection, texts, former, pseudonymize=self.pseudonymize)
        if self.vanished:
            posts.mark_deleted(connection, self.vanished, self.run_id, self.written)

    def write_index(self, connection: Connection) -> None:
        self.written.update_index(connection)

    def write_progress(self, connection: Connection) -> None:
        if self.forum_id:
            urls.save(connection, self.forum_id, self.targets)
            if self.forum:
                forums.change(connection, self.forum_id, self.forum)

    def write(self, connection: Connection) -> None:
        for step in (self.write_page, self.write_posts, self.write_index, self.write_progress):
            step(connection)

    def _write_screened(self, forgotten: Forgotten, page: ThreadPage) -> None:
        is_gone = screening.is_forgotten_thread(forgotten, page)
        if is_gone or not screening.save_page(forgotten, page, self.run_id, self.written):
            for target in self.targets:
                if target.thread_id == page.thread["id"]:
                    target.title = None
                    if is_gone:
                        target.state, target.reason = "skipped", "forgotten"
