"""Which thread a first page shows: its title, its board, and whether the store knows it under another URL."""

from __future__ import annotations

from ontoforum.crawling.engine.fetcher import LearningFetcher, Steps
from ontoforum.crawling.engine.search import Search
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.failures import former_key
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.links.leads import ABOVE_THREADS, board_of_thread
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.links.trails import crumbs_below_entry, links_in_byline
from ontoforum.learning.profile import stable_id
from ontoforum.pages.document import TITLE_PARTS, letters, text_of
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post
from ontoforum.store.changes import Changes
from ontoforum.store.content import post_queries
from ontoforum.urls.normalize import address, locator, skeleton
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

BREADCRUMBS_TO_CHECK = 40  # threads in a row that agree with their listing, after which the listing is believed
# A byline may lead to the first board, but takes an analysis of the page. After so many threads, only some are asked.
BYLINES_TO_CHECK, BYLINE_STEP = 40, 10
FALSE_LEADS = 3  # from threads to boards, after which no more are tried
ELLIPSES = ("...", "…")


class Identity:
    """Settles a thread's title, board and id from its first page."""

    def __init__(
        self, run: Run, targets: Targets, fetcher: LearningFetcher, learner: LinkLearner, boards: Boards
    ) -> None:
        self._run, self._targets, self._fetcher, self._learner = run, targets, fetcher, learner
        self.boards = boards
        self._to_check = BREADCRUMBS_TO_CHECK
        self._looks = 0
        self._listed_with_crumbs = self._listed_without = 0
        self._has_unlisted = False  # such a thread may yet turn up in a listing, under another URL

    def settle(self, changes: Changes, target: Target, page: Page, first: Post) -> Steps[Problem | None]:
        """Returns a problem if the page is not to be stored under this target."""
        target.title = title_of(page, target.title)
        # Pinned threads may be another board's. For the rest, a listing that has been right so often is believed.
        is_unsure = target.board in (None, ENTRY) or target.is_pinned or target.listed_round is None
        if self._to_check > 0 or is_unsure or self._targets.scope.limits_boards:
            yield from self._look_for_board(target, page)
            if problem := self._place(changes, target, page):
                return problem
        if self._targets.scope.limits_boards and not self._targets.scope.covers(target.board):
            return Problem.OUTSIDE_SCOPE
        if (
            target.purpose is Purpose.UNLISTED
            and address(page.url) != address(target.url)
            and self._run.patterns.role_of(page.url)
            and not self._run.patterns.is_first_page(page.url, "thread")
        ):
            return Problem.DUPLICATE  # a link to a late post of some thread
        if not target.fetched_at:
            return self._identify(changes, target, page, first)
        # It stood in for the thread that it leads to, which has since been read under its own address.
        other = self.other_thread(target, page)
        proper = self._targets.thread(other[0]) if other else None
        is_replaced = proper is not None and proper.state is State.FETCHED and proper.thread_id == target.thread_id
        return Problem.DUPLICATE if is_replaced else None

    def other_thread(self, target: Target, page: Page) -> tuple[str, str] | None:
        """The key and URL of the thread that the page says it is, if that is not the one that was asked for."""
        patterns = self._run.patterns
        own = [url for url in (page.url, page.document.canonical) if url and patterns.is_first_page(url, "thread")]
        keys = [(patterns.key(url, "thread"), url) for url in own if not patterns.is_view(url)]
        return next((pair for pair in keys if pair[0] != target.key.partition("@")[0]), None)

    def _look_for_board(self, target: Target, page: Page) -> Steps[None]:
        learner = self._learner
        in_vain = sum(it.group.place == ABOVE_THREADS for it in learner.table.in_vain("boards"))
        self._looks += 1
        if in_vain >= FALSE_LEADS or self._run.profile.edited:
            return
        by_byline = self._looks <= BYLINES_TO_CHECK or not self._looks % BYLINE_STEP
        if offers := list(board_of_thread(self._run.profile, page, by_byline)):
            learner.offer(offers, ABOVE_THREADS)
            listing = self._fetcher.page_of(self._targets.boards.get(target.board)) if target.board else None
            search = Search(self._fetcher, learner)
            yield from search.explain(
                listing or page, ABOVE_THREADS, lambda it: not self._targets.scope.excludes(it.label, it.url)
            )

    def _place(self, changes: Changes, target: Target, page: Page) -> Problem | None:
        listed = target.board
        named = self._named_board(target, page)
        if target.purpose is not Purpose.UNLISTED:
            self._listed_with_crumbs += named is not None
            self._listed_without += named is None
        elif named is None and not target.fetched_at and self._lacks_usual_trail(page):
            return Problem.NO_THREAD  # such as an article with comments, whose URL is like a thread's
        if named is None:
            if (
                listed in (None, ENTRY)
                and page.section
                and letters(page.section) != letters(self._run.profile.name or "")
            ):
                target.board = self.boards.named(changes, page.section).key
            return None
        label, url = named
        if self._targets.scope.excludes(label, url):
            return Problem.OUTSIDE_SCOPE
        target.board = self.boards.by_trail(changes, target, url, label)
        if target.fetched_at and listed != target.board:
            target.latest = None  # that was by its row in the board that it has left
        if listed and not target.is_pinned:
            self._to_check = self._to_check - 1 if listed == target.board else 10 * BREADCRUMBS_TO_CHECK
        return None

    def _lacks_usual_trail(self, page: Page) -> bool:
        """Whether listed threads name their boards, and this page does not even name an entry that is a board."""
        trail = {address(crumb.url) for crumb in page.breadcrumbs[1:]}
        is_usual = self._listed_with_crumbs > 10 * self._listed_without + 2
        return is_usual and address(self._run.profile.entry) not in trail

    def _named_board(self, target: Target, page: Page) -> tuple[str, str] | None:
        """The label and URL of the board in the page's breadcrumbs, or for want of a listing, in its byline."""
        profile = self._run.profile
        links = [(crumb.label, crumb.url) for crumb in reversed(crumbs_below_entry(profile, page))]
        if not links and target.board in (None, ENTRY) and profile.patterns.pages["index"]:
            links = [(link.label, link.url) for link in links_in_byline(page)]
        return next(((label, url) for label, url in links if label and profile.patterns.role_of(url) == "index"), None)

    def _identify(self, changes: Changes, target: Target, page: Page, first: Post) -> Problem | None:
        """A new URL may be a "moved" stub, another name for a thread, or a known thread under a new URL scheme."""
        if other := self.other_thread(target, page):
            if known := self._targets.thread(other[0]):
                # A stub has no count of its own. This thread was merged into the other since its row was read.
                if target.posts and target.posts != known.posts and known.state is State.FETCHED:
                    self._fetcher.forget(known.url)
                    self._targets.queue(changes, known, Purpose.RECOUNT)
                return Problem.DUPLICATE
            target.thread_id = stable_id(self._run.forum_id, other[0])
            proper = Target("thread", other[0], 1, other[1], round=self._run.round)
            proper.skip(Problem.DUPLICATE)
            changes.targets.append(proper)
        self._has_unlisted |= target.purpose is Purpose.UNLISTED
        if self._run.round == 1 and not self._has_unlisted:
            return None
        with self._run.store.reading() as connection:
            twin = post_queries.thread_opened_by(
                connection, self._run.forum_id, first.author, first.text, first.date, target.title
            )
        if not twin or twin == self._run.thread_id(target):
            return None
        if target.purpose is Purpose.UNLISTED:
            return Problem.DUPLICATE
        former = former_key(self._run, twin, target)
        old = self._targets.thread(former) if former else None
        if old is None or self._has_replaced(old, target):
            if old:
                self._targets.retire(changes, old, 1, Problem.DUPLICATE)
            target.thread_id = twin
        return None

    def _has_replaced(self, old: Target, new: Target) -> bool:
        """Two threads that open alike are a cross-post, unless the URL scheme has changed or a slug was renamed."""
        if old.listed_round == self._run.round and old.purpose is not Purpose.UNLISTED:
            return False
        if (
            skeleton(locator(old.url)) != skeleton(locator(new.url))
            or old.purpose is Purpose.UNLISTED
            or old.state is State.SKIPPED
        ):
            return True
        patterns = self._run.patterns
        is_same_rule = patterns.rule_for(old.url, "thread") is patterns.rule_for(new.url, "thread")
        return (
            not is_same_rule
            or patterns.key(old.url, "thread") != old.key
            or (patterns.id_in(new.url, "thread") is None and old.board == new.board)
        )


def title_of(page: Page, label: str | None) -> str:
    """The listing's label, or the page's longer form of it where the listing has cut it short."""
    document = page.document
    if not label:
        return document.heading
    stem = letters(label)
    if not stem or not (label.endswith(ELLIPSES) or len(stem) >= 25):
        return label
    forms = [document.heading, *map(text_of, document.tree.css("h1, h2, h3")[:20])]
    if label.endswith(ELLIPSES):
        forms += [*(crumb.label for crumb in page.breadcrumbs[-1:]), *TITLE_PARTS.split(document.window_title)]
    else:
        forms = [form for form in forms[:1] if letters(form) != letters(document.window_title)]
    whole = next((form for form in forms if letters(form).startswith(stem)), label)
    return whole if len(letters(whole)) > len(stem) else label
