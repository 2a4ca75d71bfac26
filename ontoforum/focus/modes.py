"""How a topic steers a crawl: what is fetched first, what is skipped, and which threads count as relevant."""

from __future__ import annotations

from ontoforum.focus.board_stats import PROMISING_TITLE, Yields, thread_score
from ontoforum.topics.matches import Matches
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import Target

MODES = ("tunnel", "order", "average")
USUAL_RECALL = 0.9
PATIENCE = 7  # irrelevant threads in a row, after which a board is taken to be barren; twice that while none is rich
GENERAL_PATIENCE = 25
LISTING_PATIENCE = 5  # pages in a row with no promising title
WORTHWHILE_SHARE = 0.2


class Focus:
    """The mode without a topic: fetches everything, threads before listings so that few URLs have to wait."""

    def score(self, title: Matches, text: Matches) -> float | None:
        """A thread's rank by its own words."""
        return None

    def link_rank(self, title: Matches) -> float:
        return 0.0

    def meet_board(self, key: str, name: str, matches: Matches) -> None:
        pass

    def saw_listing(self, board: str, ranks: list[float], is_entry: bool) -> Problem | None:
        """Note the ranks of a listing's titles. Returns the objection, if any, to all of its links."""
        return None

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> Problem | None:
        """Note a thread's score so far, and object likewise. `page` is None if an earlier run fetched the thread."""
        return None

    def count_in_flight(self, target: Target, change: int) -> None:
        """Note that a request has left (1) or come back (-1)."""

    def priority(self, target: Target) -> float:
        return 0.0 if target.kind == "index" else 2.0 if target.page > 1 else 1.0

    def refusal(self, target: Target) -> Problem | None:
        """The reason, if any, for not fetching the page now."""
        return None

    def conclude(self) -> None:
        """Take stock before the final judgements."""

    def judge(self, board: str | None, score: float | None, final: bool) -> tuple[float | None, bool | None]:
        """A thread's rank, and whether it is relevant: None while that is still open."""
        return score, True


class Order(Focus):
    """The mode that fetches everything, best first."""

    def __init__(self, threshold: float | None = None) -> None:
        self.yields = Yields(threshold)

    def score(self, title: Matches, text: Matches) -> float:
        return thread_score(title, text)

    def link_rank(self, title: Matches) -> float:
        return title.score

    def meet_board(self, key: str, name: str, matches: Matches) -> None:
        self.yields.meet(key, name, matches)

    def saw_listing(self, board: str, ranks: list[float], is_entry: bool) -> Problem | None:
        self.yields.add_titles(board, ranks)
        return None

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> Problem | None:
        self.yields.add_thread(thread, board, score)
        return None

    def count_in_flight(self, target: Target, change: int) -> None:
        if target.kind == "thread" and target.page == 1:
            self.yields.board(target.board).in_flight += change

    def priority(self, target: Target) -> float:
        """About the chance that the page is, or leads to, a relevant thread."""
        if target.kind == "index":
            # One request shows many titles, so a listing goes before the threads of its board.
            return 0.6 + self.yields.promise(target.key) if target.page == 1 else 0.08 + self.yields.promise(target.key)
        if target.page > 1:
            return max(self.yields.evidence(target.rank), 0.8 * self.yields.promise(target.board)) + 0.01
        return self.yields.promise(target.board) + min(target.rank, 2.0) * 0.5


class Average(Focus):
    """The classic rule, kept as a baseline: a page's links are kept if its rank is at least a running 'average'.

    The divisor grows with every page, so the average decays towards zero; and a page with no term ends its branch.
    """

    def __init__(self) -> None:
        self.average = 1.0
        self.pages = 0

    def keeps_links(self, rank: float) -> bool:
        keeps = rank >= self.average
        self.pages += 1
        self.average = (self.average + rank) / self.pages
        return keeps

    def score(self, title: Matches, text: Matches) -> float:
        return float(title.total + text.total)

    def link_rank(self, title: Matches) -> float:
        return float(title.total)

    def saw_listing(self, board: str, ranks: list[float], is_entry: bool) -> Problem | None:
        return None if self.keeps_links(sum(ranks)) or is_entry else Problem.BELOW_AVERAGE

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> Problem | None:
        return None if page is None or self.keeps_links(page.total) else Problem.BELOW_AVERAGE

    def priority(self, target: Target) -> float:
        return target.rank


class Tunnel(Order):
    """Best first, and skipping what is unpromising in boards that have stopped yielding."""

    def refusal(self, target: Target) -> Problem | None:
        yields = self.yields
        if target.kind == "index":
            dull = target.page > 1 and yields.board(target.key).dull_listings >= LISTING_PATIENCE
            return Problem.BARREN_BOARD if dull and self._is_barren(target.key) else None
        if target.page > 1:
            hopeful = target.rank >= 0.75 * yields.threshold or yields.is_rich(target.board)
            return None if hopeful else Problem.LOW_RANK
        return Problem.BARREN_BOARD if target.rank < PROMISING_TITLE and self._is_barren(target.board) else None

    def conclude(self) -> None:
        self.yields.adapt()

    def judge(self, board: str | None, score: float | None, final: bool) -> tuple[float | None, bool | None]:
        """A thread's rank and relevance. Clear words settle it at once; the rest waits for the board's record."""
        yields, own = self.yields, score or 0.0
        rank = own + yields.mean_score(board)
        if final:
            return rank, own >= yields.threshold or yields.is_rich(board)
        return rank, True if own >= 2.5 * yields.threshold else None

    def _is_barren(self, key: str | None) -> bool:
        yields = self.yields
        is_likely = yields.board(key).is_named_for_topic or not yields.has_rich_board
        patience = GENERAL_PATIENCE if yields.is_general(key) else PATIENCE * (1 + is_likely)
        misses = yields.board(key).misses + yields.board(key).in_flight
        return misses >= patience and yields.share(key) < WORTHWHILE_SHARE and not yields.is_rich(key)
