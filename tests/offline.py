"""The whole crawl without Scrapy or a socket: a job is handed the pages that a generated forum makes."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import urljoin

from scrapy.http import Response

from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.forum.job import ForumJob
from ontoforum.crawling.options import Options
from ontoforum.crawling.report import Report
from ontoforum.crawling.setup import Setup
from ontoforum.seeds import seed_of
from ontoforum.spiders.exchange import result_of_sitemap
from ontoforum.spiders.forum import ForumSpider
from ontoforum.store.changes import Changes
from ontoforum.store.content import outbox
from ontoforum.store.content.page_cache import Download
from ontoforum.store.content.post_records import record_of, select_posts
from ontoforum.store.database import Store
from tests.pipelines import write


@dataclass
class Crawled:
    items: list
    reports: list[Report]
    asked: list[str]

    @property
    def report(self):
        (report,) = self.reports
        return report


class Killed(Exception):
    pass


def crawl(
    forum, folder, url=None, *, job=ForumJob, window=1, limit=None, kill_at=None, answer=None, guest=None, **arguments
):
    """`limit` ends the crawl as a page limit does. `kill_at` drops it without a word before that step.

    `answer(url)` may return a status and a body to give instead of the forum's.
    With `guest`, the crawl has a login, and that function answers the requests that go without it.
    """
    urls = [url] if isinstance(url, str) else url or [forum.entry]
    tuning = {
        name: arguments.pop(name)
        for name in ("threshold", "sample_share", "probes", "board_interval", "is_preview")
        if name in arguments
    }
    crawled = Crawled([], [], [])
    with _opened(folder, create=True) as store:
        options = Options.parse(arguments, ForumSpider.arguments)
        setup = Setup(store, options, Counter().__setitem__, lambda _: None, window, reports=crawled.reports, **tuning)
        setup.has_login = lambda _: guest is not None
        work = job(setup, [seed_of(url) for url in urls])
        in_flight, steps = [], 0

        def take(outputs):
            nonlocal steps
            for output in outputs:
                steps += 1
                if steps == kill_at:
                    raise Killed
                if isinstance(output, Fetch):
                    if problem := output.target and work.crawl.targets.policy.admit(output.target):
                        work.receive(output, Result(problem=problem, is_refusal=True))
                    else:
                        in_flight.append(output)
                elif isinstance(output, Changes):
                    write(store, output)
                    work.note_written(output)
                else:
                    crawled.items.append(output)

        try:
            take(work.advance())
            while in_flight and len(crawled.asked) != limit:
                fetch = in_flight.pop(0)
                crawled.asked.append(fetch.url)
                result = _answer(forum, fetch, guest if fetch.as_guest else answer)
                if result.download:
                    result.download.members_only = guest is not None and not fetch.as_guest
                work.receive(fetch, result)
                take(work.advance())
            assert work.is_done or len(crawled.asked) == limit
            take(work.cut_short("closespider_pagecount"))
        except Killed:
            list(work.cut_short("internal_error"))  # lets go of the claim, as a process's death does
            return crawled
        with store.writing() as connection:
            for run_id in setup.run_ids:
                outbox.confirm(connection, run_id)
    return crawled


def stored_posts(folder):
    with _opened(folder) as store, store.reading() as connection:
        posts = [record_of(row) for row in connection.execute(select_posts())]
    return sorted(posts, key=lambda post: (post["thread_id"], post["position"], post["status"]))


def _opened(folder, create=False):
    """An open store may stand for its folder, which saves compiling its SQL again."""
    return nullcontext(folder) if isinstance(folder, Store) else Store(folder, create=create)


def _answer(forum, fetch, answer):
    if fetch.is_sitemap:
        return result_of_sitemap(Response(fetch.url, body=forum.get(fetch.url).body.encode()))
    result = _fetch(forum, fetch.url, answer)
    if getattr(forum, "traits", None) and forum.traits.sitemap != "none":
        result.sitemaps = [f"{forum.origin}/sitemap.xml"]
    return result


def _fetch(forum, requested, answer):
    url = requested
    for _ in range(10):
        if given := answer and answer(url):
            (status, body), content_type = given, "text/html"
            break
        reply = forum.get(url)
        status, body, content_type = reply.status, reply.body, reply.content_type
        if not reply.location:
            break
        url = urljoin(url, reply.location).partition("#")[0]
    headers = [("Content-Type", content_type), ("Date", format_datetime(forum.now))]
    return Result.of(Download(requested, url, status, headers, body.encode(), datetime.now(UTC)))
