"""The redirects and files that go with the cached pages."""

from datetime import UTC, datetime

from warcio import ArchiveIterator

from ontoforum.store.changes import Changes
from ontoforum.store.content.page_cache import CacheEntry, Download
from ontoforum.store.database import Store
from tests.exports.archival.stores import PNG, SITE, filled
from tests.exports.exporting import export
from tests.pipelines import write


def test_each_way_to_a_page_and_each_file_has_one_record(tmp_path):
    held = [(f"{SITE}/s.css", "text/css", b"p { background: url(bg.png) }"), (f"{SITE}/bg.png", "image/png", PNG)]
    filled(tmp_path, [{"url": f"{SITE}/post/1#p1", "thread_id": "t"}], held)
    body = b'<link rel=stylesheet href=s.css><a href="index.php">Home</a><a href="t?b=2&a=1">It</a><a href=no>No</a>'
    time = datetime(2025, 1, 1, tzinfo=UTC)
    with Store(tmp_path) as store:
        for asked, url, thread in (("old", "", None), ("post/1", "t?a=1&b=2", "t")):
            download = Download(f"{SITE}/{asked}", f"{SITE}/{url}", 200, [], body, time)
            write(store, Changes("a1", page=CacheEntry(download, "utf-8", "other", 0, thread_id=thread)))
    export(tmp_path, "warc", "-o", tmp_path / "a.warc")
    with (tmp_path / "a.warc").open("rb") as file:
        responses = [it for it in ArchiveIterator(file) if it.rec_type == "response"]
    assert sorted((it.rec_headers["WARC-Target-URI"], it.http_headers["Location"]) for it in responses) == [
        (f"{SITE}/", None),
        (f"{SITE}/bg.png", None),
        (f"{SITE}/index.php", f"{SITE}/"),
        (f"{SITE}/old", f"{SITE}/"),
        (f"{SITE}/post/1", f"{SITE}/t?a=1&b=2"),
        (f"{SITE}/s.css", None),
        (f"{SITE}/t?a=1&b=2", None),
    ]
