"""One crawl of a forum that is hostile to the learner, judged by the invariant: every post, or not `complete`."""

from typing import NamedTuple

from tests.offline import crawl, stored_posts
from tests.scoring import lost_or_doubled

STARTS = ("thread", "entry", "index", "other", "home")
MOST_REQUESTS = 3000  # ten times what the largest needs


class Trial(NamedTuple):
    mistakes: list[tuple[str, str]]
    verdict: str | None  # None if no forum was found
    outcome: str

    @property
    def is_silent(self):
        return bool(self.mistakes) and self.verdict == "complete"


def trial(forum, folder, start=None, **arguments):
    """Without `start`, the forum's seed decides the kind of page to start from."""
    url = forum.start_url(start or STARTS[forum.seed % len(STARTS)], forum.seed)
    report = crawl(forum, folder, url, limit=MOST_REQUESTS, **arguments).report
    live = [post for post in stored_posts(folder) if post["status"] == "live"]
    return Trial(lost_or_doubled(forum, live), report.coverage and report.coverage["verdict"], report.outcome)
