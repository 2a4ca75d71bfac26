"""Every URL that a crawl has found, with its kind, rank and state. The pending ones are the frontier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, bindparam, select

from ontoforum.store import direct
from ontoforum.store.schema import urls
from ontoforum.store.sql import batches, upsert

State = Literal["pending", "fetched", "failed", "skipped", "unlisted"]


@dataclass(slots=True, eq=False)
class Target:
    """One page of a board or a thread. The schema explains the fields."""

    kind: Literal["index", "thread"]
    key: str
    page: int
    url: str
    first_url: str | None = None
    state: State = "pending"
    reason: str | None = None
    rank: float = 0.0
    title: str | None = None
    board: str | None = None
    trail: list[list[str]] | None = None
    thread_id: str | None = None
    threads: int | None = None
    posts: int | None = None
    latest: str | None = None
    activity: str | None = None
    round: int = 0
    fetched_at: str | None = None

    @property
    def owner(self) -> str:
        return self.first_url or self.url


FIELDS = tuple(field.name for field in fields(Target))
_SELECT = select(*(urls.c[name] for name in FIELDS))
_FIRST_PAGES = _SELECT.where(
    urls.c.forum_id == bindparam("forum"),
    urls.c.kind == bindparam("kind"),
    urls.c.key.in_(bindparam("keys")),
    urls.c.page == 1,
)


def save(connection: Connection, forum_id: str, targets: Iterable[Target]) -> None:
    rows = {
        (target.kind, target.key, target.page): {"forum_id": forum_id}
        | {name: getattr(target, name) for name in FIELDS}
        for target in targets
    }
    direct.insert(connection, upsert(connection, urls, ("forum_id", "kind", "key", "page")), list(rows.values()))


def find(connection: Connection, forum_id: str, *conditions: ColumnElement[Any]) -> Iterator[Target]:
    for row in connection.execute(_SELECT.where(urls.c.forum_id == forum_id, *conditions)):
        yield Target(*row)


def first_pages(connection: Connection, forum_id: str, kind: str, keys: Sequence[str]) -> dict[str, Target]:
    found = (
        Target(*row)
        for batch in batches(keys)
        for row in connection.execute(_FIRST_PAGES, {"forum": forum_id, "kind": kind, "keys": batch})
    )
    return {target.key: target for target in found}


def all_pages(connection: Connection, forum_id: str, kind: str, key: str) -> list[Target]:
    return sorted(find(connection, forum_id, urls.c.kind == kind, urls.c.key == key), key=lambda target: target.page)
