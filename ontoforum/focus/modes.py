"""How a topic steers a crawl: what is fetched first, what is skipped, and which threads count as relevant."""

from typing import Protocol

from ontoforum.focus.board_stats import Yields, thread_score
from ontoforum.topics.matches import Matches

MODES = ("tunnel", "order", "average")


class Candidate(Protocol):
    """A page that could be fetched."""

    @property
    def kind(self) -> str: ...
    @property
    def key(self) -> str: ...
    @property
    def page(self) -> int: ...
    @property
    def board(self) -> str | None: ...
    @property
    def rank(self) -> float: ...


class Focus:
    """The mode without a topic: fetches everything, threads before listings so that few URLs have to wait."""

    def score(self, title: Matches, text: Matches) -> float | None:
        """A thread's rank by its own words."""
        return None

    def link_rank(self, title: Matches) -> float:
        return 0.0

    def meet_board(self, key: str, name: str, matches: Matches) -> None:
        pass

    def saw_listing(self, board: str, ranks: list[float], is_entry: bool) -> str | None:
        """Note the ranks of a listing's titles. Returns the reason, if any, for which all its links are dropped."""
        return None

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> str | None:
        """Note a thread's score so far, and answer as `saw_listing`. `page` is None if an earlier run fetched it."""
        return None

    def count_in_flight(self, lead: Candidate, change: int) -> None:
        """Note that a request has left (1) or come back (-1)."""

    def priority(self, lead: Candidate) -> float:
        return 0.0 if lead.kind == "index" else 2.0 if lead.page > 1 else 1.0

    def refusal(self, lead: Candidate) -> str | None:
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

    def saw_listing(self, board: str, ranks: list[float], is_entry: bool) -> str | None:
        self.yields.add_titles(board, ranks)
        return None

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> str | None:
        self.yields.add_thread(thread, board, score)
        return None

    def count_in_flight(self, lead: Candidate, change: int) -> None:
        if lead.kind == "thread" and lead.page == 1:
            self.yields.board(lead.board).in_flight += change

    def priority(self, lead: Candidate) -> float:
        """About the chance that the page is, or leads to, a relevant thread."""
        if lead.kind == "index":
            # One request shows many titles, so a listing goes before the threads of its board.
            return 0.6 + self.yields.promise(lead.key) if lead.page == 1 else 0.08 + self.yields.promise(lead.key)
        if lead.page > 1:
            return max(self.yields.evidence(lead.rank), 0.8 * self.yields.promise(lead.board)) + 0.01
        return self.yields.promise(lead.board) + min(lead.rank, 2.0) * 0.5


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

    def saw_listing(self, board: str, ranks: list[float], is_entry: bool) -> str | None:
        return None if self.keeps_links(sum(ranks)) or is_entry else "below_average"

    def saw_thread(self, thread: str, board: str | None, score: float, page: Matches | None) -> str | None:
        return None if page is None or self.keeps_links(page.total) else "below_average"

    def priority(self, lead: Candidate) -> float:
        return lead.rank
