"""A small store whose posts have files."""

from datetime import UTC, datetime

from ontoforum.store.content import files
from ontoforum.store.content.files import FileEntry
from ontoforum.store.content.page_cache import Download
from ontoforum.store.database import Store
from tests.store.searchable import fill

SITE = "https://health.example/forum"
PNG = b"\x89PNG\r\n\x1a\n\xff\x00 and so on"


def filled(folder, posts, held=()):
    """`held` has the URL, type and bytes of each file."""
    with Store(folder, create=True) as store:
        fill(store, posts)
        with store.writing() as connection:
            for url, content_type, body in held:
                download = Download(url, url, 200, [("Content-Type", content_type)], body, datetime.now(UTC))
                files.save(connection, "a1", FileEntry(url, download))
    return folder


def listed(url, name, kind="attachment"):
    return {"url": url, "name": name, "kind": kind}
