"""The items. Feeds only ever see posts and entries: a page item ends in the store."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy import Field, Item
from sqlalchemy import Connection

from ontoforum.store.changes import Changes
from ontoforum.store.content.post_records import FIELDS
from ontoforum.store.database import Store


class PostItem(Item):
    """The fields are those of docs/posts.md."""

    fields = {name: Field() for name in FIELDS}  # noqa: RUF012


class EntryItem(Item):
    url = Field()
    entry = Field()


@dataclass
class PageItem:
    """A page with its posts and its links. Each pipeline adds its write, and the last commits them together."""

    store: Store
    changes: Changes
    writes: list[Callable[[Connection], None]] = field(default_factory=list)
