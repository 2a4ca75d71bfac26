"""The files of a forum: attachments, pictures and styles. Equal bytes are held once, under their SHA-256."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, select

from ontoforum.store.content.page_cache import Download
from ontoforum.store.schema import file_contents, file_urls
from ontoforum.store.sql import batches, timestamp, upsert
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem

UNKNOWN_TYPE = "application/octet-stream"
_HELD = select(file_urls, file_contents.c.size).join(file_contents)
_AT_ADDRESS = _HELD.where(file_urls.c.forum_id == bindparam("forum"), file_urls.c.address == bindparam("at"))


@dataclass(slots=True)
class FileEntry:
    """What came of asking for a file: its download, or the problem that there was instead."""

    url: str
    download: Download | None = None
    problem: Problem | None = None


def save(connection: Connection, forum_id: str, entry: FileEntry) -> None:
    row: dict[str, Any] = {"forum_id": forum_id, "address": address(entry.url), "url": entry.url}
    row |= {"problem": entry.problem, "fetched_at": timestamp(entry.download.fetched_at if entry.download else None)}
    if download := entry.download:
        digest = hashlib.sha256(download.body).hexdigest()
        content = {"digest": digest, "size": len(download.body), "body": download.body}
        connection.execute(upsert(connection, file_contents, ("digest",), ()), [content])
        row |= {"digest": digest, "content_type": download.header("content-type") or UNKNOWN_TYPE}
        row |= {"final_url": download.url, "members_only": download.members_only}
    connection.execute(upsert(connection, file_urls, ("forum_id", "address"), tuple(row)[2:]), [row])


def find(connection: Connection, forum_id: str, url: str) -> Row[Any] | None:
    """The file that is held for a URL, with its `digest`, `content_type` and `size`, and without its bytes."""
    return connection.execute(_AT_ADDRESS, {"forum": forum_id, "at": address(url)}).first()


def with_digest(connection: Connection, digest: str) -> Row[Any] | None:
    """One of the files that have these bytes, as `find` gives it."""
    return connection.execute(_HELD.where(file_urls.c.digest == digest).limit(1)).first()


def content(connection: Connection, digest: str) -> bytes:
    return bytes(connection.execute(select(file_contents.c.body).filter_by(digest=digest)).scalar_one())


def download_of(connection: Connection, file: Row[Any]) -> Download:
    """A file as a response. Of its headers, only the type was kept."""
    headers = [("Content-Type", file.content_type)]
    if "html" in file.content_type.lower():
        headers.append(("Content-Disposition", "attachment"))  # or it would pass for a page
    body, fetched_at = content(connection, file.digest), datetime.fromisoformat(file.fetched_at)
    return Download(file.url, file.final_url, 200, headers, body, fetched_at, bool(file.members_only))


def problems(connection: Connection, forum_id: str) -> dict[str, Problem | None]:
    """For the address of each file that was asked for, why it is not held, or None if it is."""
    rows = connection.execute(select(file_urls.c.address, file_urls.c.problem).filter_by(forum_id=forum_id))
    return {name: Problem(problem) if problem else None for name, problem in rows}


def totals(connection: Connection, forum_id: str) -> tuple[int, int]:
    """How many files the forum has in the store, and their bytes. Equal ones count once."""
    own = file_contents.c.digest.in_(select(file_urls.c.digest).filter_by(forum_id=forum_id))
    count, size = connection.execute(select(func.count(), func.sum(file_contents.c.size)).where(own)).one()
    return count, int(size or 0)


def failures(connection: Connection, forum_id: str) -> Counter[Problem]:
    failed = select(file_urls.c.problem, func.count()).filter_by(forum_id=forum_id, digest=None)
    return Counter({Problem(name): count for name, count in connection.execute(failed.group_by(file_urls.c.problem))})


def failed_urls(connection: Connection, forum_id: str, problem: Problem, most: int) -> list[str]:
    failed = select(file_urls.c.url).filter_by(forum_id=forum_id, problem=problem)
    return list(connection.scalars(failed.order_by(file_urls.c.address).limit(most)))


def keep_only(connection: Connection, forum_id: str, addresses: Collection[str]) -> int:
    """Remove the forum's other files, and the bytes that no forum has left. Returns how many files lost their bytes."""
    for batch in batches([name for name in problems(connection, forum_id) if name not in addresses]):
        connection.execute(delete(file_urls).where(file_urls.c.forum_id == forum_id, file_urls.c.address.in_(batch)))
    is_used = select(file_urls.c.digest).where(file_urls.c.digest == file_contents.c.digest).exists()
    return connection.execute(delete(file_contents).where(~is_used)).rowcount
