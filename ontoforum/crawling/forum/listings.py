"""What a fetched listing amounts to: boards and threads to fetch, and the listing's next page."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.health import is_about, is_same_name, name_of, problem_of_empty
from ontoforum.crawling.engine.messages import Result
from ontoforum.crawling.engine.search import Search
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.thread_rows import ThreadRows
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.model import Model
from ontoforum.crawling.run.targets import PageSeries, Targets
from ontoforum.learning.links.evidence import Example
from ontoforum.learning.links.leads import other_links
from ontoforum.learning.links.listing import Listed, Listing, read_listing
from ontoforum.learning.links.lists import main_lists
from ontoforum.learning.links.sketch import Sketch
from ontoforum.pages.document import letters
from ontoforum.pages.error_pages import find_obstacle
from ontoforum.pages.page import Page
from ontoforum.reconcile.observations import Observation
from ontoforum.store.changes import Changes
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import address
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target


class ListingReader:
    """Turns a fetched listing into changes."""

    def __init__(self, run: Run, targets: Targets, fetcher: LearningFetcher, model: Model, boards: Boards) -> None:
        self._run, self._targets, self._fetcher, self._model = run, targets, fetcher, model
        self.boards = boards
        self.rows = ThreadRows(run, targets, fetcher, boards)
        self._full_page = 0  # the most threads seen on a page
        self._read_with: dict[Target, int] = {}

    def read(self, target: Target, result: Result, page: Page) -> Steps[Problem | None]:
        """Returns a problem if the page is not what the target promised."""
        profile = self._run.profile
        is_repair, is_entry = target.purpose is Purpose.REPAIR, target.key == ENTRY and target.page == 1
        if target.is_board and target.shown and not is_entry and address(page.url) == address(profile.entry):
            return Problem.NOT_FOUND  # as many forums say it
        may_be_thread = (
            target.page > 1 and not self._model.flipper.is_learned(target.url, "index") and page.kind == "thread"
        )
        if not (may_be_thread or self._targets.scope.is_excluded(target.key) or self._is_notice(target, page)):
            yield from self._explain(target, page, boards_first=is_entry and not is_repair)
        if tree := self._tree_index(page):
            found = self._fetcher.cached(tree, self._run.round_started) or (yield from self._fetcher.get(tree))
            if not found.page:
                return found.problem
            page = found.page
        listing = read_listing(profile, page, self._model.extractor)
        is_again = (target.fetched_at or "") > timestamp(self._run.round_started)
        series = self._targets.series_of.get(target) or PageSeries(is_again=is_again and target.page == 1)
        if may_be_thread and not (listing.threads or listing.boards):
            return Problem.ANOTHER_THREAD
        if problem := self._check(target, page, listing, series):
            return problem
        changes = self._run.changes(target)
        if target.page == 1:
            self._read_with[target] = self.model_version()
            self._model.learner.offer(other_links(profile, page, listing), target.key)
            self._model.add_links(changes)
            if not is_entry:
                self.boards.place(target, page)
        ranks = {
            row: self._targets.focus.link_rank(self._run.match(row.title)) for row in listing.boards + listing.threads
        }
        counted = [ranks[row] for row in listing.threads or listing.boards]
        objection = None if is_repair else self._targets.focus.saw_listing(counted, is_entry)
        changes.page = result.cache_entry("index", sum(counted))
        self._run.count("dropped/no_pattern", 0 if is_repair else len({link.url for link in listing.unmatched}))
        self.boards.add_listed(changes, target, listing, ranks, objection)
        was_misread = is_repair and not target.shown and bool(listing.threads)
        if was_misread:
            self._model.flipper.reconsider("index")
        series.next_pages = self._model.flipper.onward(page, target.owner, target.page, "index", listing.thread_pagers)
        if len(listing.threads) < self._full_page // 2 and self._model.flipper.overshoots("index"):
            series.next_pages = []
        if is_entry and listing.boards and not series.next_pages:
            # A box of recent threads on the entry: their boards list them too, and know more about them.
            listing.other_threads, listing.threads = listing.threads + listing.other_threads, []
        has_caught_up = self.rows.add_listed(changes, target, listing.threads, ranks, objection, series.is_again)
        self.rows.add_mentioned(changes, listing.other_threads)
        target.shown = series.shown = len(listing.threads)
        self._full_page = max(self._full_page, target.shown)
        target.last_page = (
            self._model.flipper.last_page(page, target.owner, target.page, "index", listing.thread_pagers)
            if listing.threads
            else None
        )
        series.latest, series.name, series.last_page = (
            _latest_further_on(listing.threads),
            name_of(page),
            target.last_page,
        )
        is_last = not series.next_pages
        self._turn_page(changes, target, series, has_caught_up, objection, was_misread)
        target.finish(target.fetched_at if is_repair and target.fetched_at else timestamp())
        keys = tuple(row.key for row in listing.threads)
        changes.listings[target.key] = Observation(target.page, target.fetched_at or "", keys, is_last=is_last)
        yield changes
        return None

    def model_version(self) -> int:
        """A number that changes whenever listings would be read differently."""
        profile = self._run.profile
        return hash((str(profile.patterns.pages), str(profile.places), str(profile.next_links["index"])))

    def outdated(self) -> list[Target]:
        """The boards whose first page this run read before the patterns last changed."""
        now = self.model_version()
        return [board for board, then in self._read_with.items() if then != now and board.state is State.FETCHED]

    def read_again(self, changes: Changes, keys: Collection[str] | None = None) -> None:
        """Queue the outdated boards, or those of them with these keys, to be read from the cache."""
        for board in self.outdated():
            if keys is None or board.key in keys:
                self._read_with[board] = self.model_version()  # once for each change, whatever comes of it
                self._targets.queue(changes, board, Purpose.REPAIR)

    def show_threads(self) -> None:
        """Give the learner the frame of threads that the crawl has read, unless it has one."""
        read = (
            []
            if self._model.learner.samples.threads
            else self._targets.find(kind="thread", page=1, state=State.FETCHED, most=2)
        )
        self._model.learner.samples.threads += map(Sketch, filter(None, map(self._fetcher.page_of, read)))

    def _explain(self, target: Target, page: Page, boards_first: bool) -> Steps[None]:
        """Try the links that the profile does not explain. A stored thread is never regrouped by a list of trees."""
        scope = self._targets.scope

        def may_fetch(link: Example) -> bool:
            # Until a board is known, no link can be said to be outside the scope.
            pages = self._run.patterns.pages
            is_first_look = not pages["index"] or (not pages["thread"] and len(self._targets.boards) == 1)
            is_covered = scope.covers(target.key) or is_first_look or scope.includes(link.label, link.url)
            self.show_threads()
            return is_covered and not scope.excludes(link.label, link.url)

        survey = partial(self._model.learner.survey, page, target.key, boards_first, seeks_trees=self._run.round == 1)
        search = Search(self._fetcher, self._model.learner)
        yield from search.explain(page, target.key, may_fetch, survey, self._run.round_started)

    def _tree_index(self, page: Page) -> str | None:
        """Where a list of messages is to be had as trees. A list of months has such links too, and is none."""
        profile = self._run.profile
        if not (profile.tree_links and any(role == "thread" for role, _ in main_lists(profile, page))):
            return None
        links = (it.url for it in page.site_links if it.look in profile.tree_links)
        return next((it for it in links if address(it) != address(page.url)), None)

    def _is_notice(self, target: Target, page: Page) -> bool:
        """Whether a page that stands where a listing once did is nothing to learn from."""
        title = self._run.profile.name if target.key == ENTRY else target.title
        has_name = letters(title or "") in letters(page.document.heading)
        return bool(target.fetched_at) and not has_name and page.kind == "other"

    def _check(self, target: Target, page: Page, listing: Listing, series: PageSeries) -> Problem | None:
        """Whether the page is this board's, and a further one. A link that led to one is learned."""
        flipper = self._model.flipper
        is_menu = any(row.key == target.key for row in listing.boards)
        rows = listing.threads or ([] if is_menu else listing.boards)
        if not rows and (problem := self._problem_of_empty(target, page, series)):
            return problem
        if (
            target.page == 1
            and target.key != ENTRY
            and (url := page.document.canonical or page.url)
            and (same := self.boards.known(url))
            and same is not target
            and same.key != ENTRY
            and same.problem is not Problem.DUPLICATE
            and is_about(page, same.title)
        ):
            return Problem.DUPLICATE
        marks = {hash(row.key) for row in rows}
        if target.page > 1:
            if not marks and not target.fetched_at and series.shown > self._full_page // 2:
                return Problem.NO_POSTS  # its end, unless a pager has promised more
            if not marks and target.purpose is Purpose.RECHECK:
                return Problem.NO_POSTS
            if marks <= series.seen:
                if series.shown < self._full_page // 2:
                    flipper.note_dead_end("index")
                return Problem.NOTHING_NEW
            is_same = series.name is None or is_same_name(series.name, name_of(page)) or is_about(page, target.title)
            if not (is_same or flipper.is_learned(target.url, "index")):
                return Problem.ANOTHER_THREAD
            flipper.note(target.url, target.owner, "index", leads_on=True)
        series.seen |= marks
        return None

    def _problem_of_empty(self, target: Target, page: Page, series: PageSeries) -> Problem | None:
        """A page with no list is believed if it bears the board's name, or if the board has never claimed any."""
        problem = problem_of_empty(page, self._run.profile.name if target.key == ENTRY else target.title)
        if target.page == 1 and target.threads == 0 and is_about(page, target.title):
            return None
        is_framed = len(page.site_links) > 2 and find_obstacle(page.document) is None
        if problem is Problem.ERROR_PAGE and is_framed:
            is_own = series.name is not None and is_same_name(series.name, name_of(page))
            claims_nothing = target.page == 1 and not (target.threads or target.posts or target.shown)
            return None if is_own or claims_nothing else problem
        has_had_boards = (
            target.is_board and target.key == ENTRY and len(self._targets.boards) > 1 and self._run.round > 1
        )
        return problem or (
            Problem.ERROR_PAGE if has_had_boards or (target.page == 1 and target.shown and target.threads) else None
        )

    def _turn_page(
        self,
        changes: Changes,
        target: Target,
        series: PageSeries,
        has_caught_up: bool,
        objection: Problem | None,
        was_misread: bool,
    ) -> None:
        """An update reads on only until the listing shows what an earlier round saw."""
        if not series.next_pages:
            self._targets.retire(changes, target, target.page + 1, Problem.NOTHING_NEW)
            return
        stored = next(iter(self._targets.find(kind="index", key=target.key, page=series.next_pages[0].page)), None)
        if stored and stored.state is State.PENDING:
            return  # an earlier reading of the board goes on from there
        purpose = Purpose.NEW
        if target.purpose is Purpose.REPAIR:
            if (
                stored
                and not was_misread
                and (
                    stored.problem not in (Problem.NOTHING_NEW, Problem.ANOTHER_THREAD)
                    or address(stored.url) == address(series.next_pages[0].url)
                )
            ):
                return
        elif target.purpose is Purpose.BALANCE and stored:
            if target.page > 1 and target.page.bit_count() == 1 and stored.state is State.FETCHED:
                return  # the plan says whether to go on
            purpose = Purpose.BALANCE
        elif target.purpose is Purpose.UPDATE and stored and (series.is_again or self._run.options.refresh != "all"):
            if has_caught_up:
                return
            purpose = Purpose.UPDATE if stored.state is State.FETCHED else Purpose.NEW
        self._targets.queue_next_page(changes, target, series, purpose, objection)


def _latest_further_on(rows: list[Listed]) -> str | None:
    """In a listing by latest activity, the date that no thread on a later page exceeds."""
    dated = [row.latest for row in rows if not row.pinned]
    is_by_activity = dated == sorted(dated, key=lambda latest: latest or "", reverse=True) or len(dated) > 5
    return max(filter(None, dated[-2:]), default=None) if is_by_activity and all(dated[-2:]) else None
