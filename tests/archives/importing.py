"""WARC files of generated forums, written by warcio, and a whole import with no Scrapy around it."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

from warcio import StatusAndHeaders, WARCWriter

from ontoforum.archives.archive import Archive
from ontoforum.crawling.imports.job import ImportJob
from ontoforum.crawling.options import Options
from ontoforum.crawling.setup import Setup
from ontoforum.seeds import seed_of
from ontoforum.spiders.archive import ArchiveSpider
from ontoforum.store.changes import Changes
from ontoforum.store.database import Store
from tests.offline import stored_posts
from tests.pipelines import write

HTML = ("Content-Type", "text/html; charset=utf-8")
TIME = "2015-03-01T12:00:00Z"
MOST_STEPS = 100_000


def record(url, body=b"", headers=(HTML,), status="200 OK", time=TIME, gzip=True, same_as=None):
    """One record's bytes. With `same_as`, it is a revisit of that record's body."""
    writer = WARCWriter(output := BytesIO(), gzip=gzip)
    head, fields = StatusAndHeaders(status, list(headers), "HTTP/1.1"), {"WARC-Date": time}
    made = writer.create_warc_record(
        url, "response", BytesIO(body), len(body), warc_headers_dict=fields, http_headers=head
    )
    if same_as:
        made = writer.create_revisit_record(url, made.rec_headers["WARC-Payload-Digest"], *same_as, head, fields)
    writer.write_record(made)
    return output.getvalue()


def needed_urls(forum):
    owners = [*forum.boards, *forum.threads]
    return list(dict.fromkeys([forum.entry, *(url for owner in owners for url in forum.page_urls(owner))]))


def records(forum, urls=None, gzip=True):
    """Captures of the forum as it is now, by URL."""
    time = forum.now.strftime("%Y-%m-%dT%H:%M:%SZ")
    return {url: record(url, forum.peek(url).body.encode(), time=time, gzip=gzip) for url in urls or needed_urls(forum)}


def saved(path, *parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(it for part in parts for it in (part.values() if isinstance(part, dict) else [part])))
    return path


@dataclass
class Imported:
    reports: list
    damage: list
    posts: list
    steps: int

    @property
    def report(self):
        (report,) = self.reports
        return report

    @property
    def texts(self):
        return words_of(post["text"] for post in self.posts if post["status"] == "live")


def words_of(texts):
    """Without what marks the items of a list."""
    return Counter(re.sub(r"[\W\d]", "", text) for text in texts)


def truth(threads):
    return words_of(post.text for thread in threads for post in thread.posts)


def import_(folder, *paths, stop_at=None, **arguments):
    """`stop_at` ends the import at that step, as Ctrl-C does."""
    options, reports, step = Options.parse(arguments, ArchiveSpider.arguments), [], 0
    archive = Archive([str(path) for path in paths], folder, options.url)
    try:
        list(archive.index())
        with Store(folder, create=True) as store:
            setup = Setup(store, options, Counter().__setitem__, lambda _: None, reports=reports)
            job = ImportJob(setup, [seed_of(options.url)] if options.url else [], archive)

            def take(output):
                if isinstance(output, Changes):
                    write(store, output)
                    job.note_written(output)

            with suppress(InterruptedError):
                for step, output in enumerate(job.advance()):
                    assert step < MOST_STEPS
                    take(output)
                    if step == stop_at:
                        raise InterruptedError
            for output in job.cut_short("shutdown"):
                take(output)
        return Imported(reports, archive.catalogue.damage(100)[1], stored_posts(folder), step)
    finally:
        archive.close(keep=stop_at is not None)
