"""Fetching a forum's files once its posts are in: first those of the posts, then what its pages need."""

from __future__ import annotations

from collections import Counter, deque

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch, Result
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.setup import Setup
from ontoforum.store.changes import Changes
from ontoforum.store.content import file_needs, files
from ontoforum.store.content.files import FileEntry
from ontoforum.urls.normalize import address, host_of, same_site
from ontoforum.urls.states import Problem

# Another try would give the same, so only refresh=all makes one.
SETTLED = (Problem.NOT_FOUND, Problem.ACTION, Problem.BAD_ADDRESS, Problem.REDIRECT_LOOP)
# How many such answers in a row end a host's turn.
PATIENCE = {
    Problem.CHALLENGE: 1,
    Problem.RATE_LIMITED: 3,
    Problem.LOGIN_LOST: 1,
    Problem.UNREACHABLE: 5,
    Problem.UNAVAILABLE: 5,
    Problem.FORBIDDEN: 15,
}
DEEPEST_IMPORT = 4  # style sheets that name style sheets


class FileFetcher:
    """Asks for each file that is not held, one at a time, and stores what came of it."""

    def __init__(self, run: Run, setup: Setup, is_live: bool) -> None:
        """`is_live` is False where an archive answers, which cannot be asked too often."""
        self._run = run
        self._setup = setup
        self._patience = PATIENCE if is_live else {}
        self._seen: set[str] = set()
        self._streaks: dict[str, Counter[Problem]] = {}
        with self._setup.store.reading() as connection:
            self._known = files.problems(connection, self._run.forum_id)
            self._room = setup.files_size - files.totals(connection, self._run.forum_id)[1]

    def fetch_all(self) -> Steps[None]:
        for source in (file_needs.of_posts, file_needs.of_pages):
            after = 0
            while True:
                with self._setup.store.reading() as connection:
                    batch = source(connection, self._run.forum_id, after, self._run.options.has_topic)
                if batch is None:
                    break
                after, urls = batch
                waiting = deque((url, 0) for url in urls)
                while waiting:
                    url, depth = waiting.popleft()
                    if address(url) not in self._seen and depth <= DEEPEST_IMPORT:
                        self._seen.add(address(url))
                        yield from self._fetch(url)
                        with self._setup.store.reading() as connection:
                            named = file_needs.of_file(connection, self._run.forum_id, url)
                            waiting += [(it, depth + 1) for it in named]

    def _fetch(self, url: str) -> Steps[None]:
        options = self._run.options
        earlier = self._known.get(address(url), Problem.DROPPED)
        if earlier is None or (earlier in SETTLED and options.refresh != "all"):
            return
        streak = self._streaks.setdefault(host_of(url), Counter())
        result: Result | None
        if problem := self._objection(url, streak):
            result = Result(problem=problem)
        else:
            result = yield Fetch(url, file_size=self._setup.file_size, any_site=options.files == "all")
            assert result is not None
            streak.update([result.problem]) if result.problem else streak.clear()
        if result.download and len(result.download.body) > self._room:
            self._room, result = 0, Result(problem=Problem.NO_ROOM)
        self._room -= len(result.download.body) if result.download else 0
        self._run.count(f"files/{result.problem or 'stored'}")
        if not (problem and problem is earlier):
            yield Changes(self._run.forum_id, self._run.id, files=[FileEntry(url, result.download, result.problem)])

    def _objection(self, url: str, streak: Counter[Problem]) -> Problem | None:
        if self._run.options.files != "all" and not same_site(url, self._run.profile.entry):
            return Problem.OFF_SITE
        if self._room <= 0:
            return Problem.NO_ROOM
        return next((problem for problem, most in self._patience.items() if streak[problem] >= most), None)
