"""Best first, through irrelevant pages for a bounded distance, and no further into boards that stay barren."""

from ontoforum.focus.board_stats import PROMISING_TITLE
from ontoforum.focus.modes import Candidate, Order

PATIENCE = 7  # irrelevant threads in a row, after which a board is taken to be barren; twice that while none is rich
GENERAL_PATIENCE = 25
LISTING_PATIENCE = 5  # pages in a row with no promising title
WORTHWHILE_SHARE = 0.2


class Tunnel(Order):
    """The mode that fetches best first, and gives up on barren boards and on the later pages of dull threads."""

    def refusal(self, lead: Candidate) -> str | None:
        yields = self.yields
        if lead.kind == "index":
            dull = lead.page > 1 and yields.board(lead.key).dull_listings >= LISTING_PATIENCE
            return "barren_board" if dull and self._is_barren(lead.key) else None
        if lead.page > 1:
            hopeful = lead.rank >= 0.75 * yields.threshold or yields.is_rich(lead.board)
            return None if hopeful else "low_rank"
        return "barren_board" if lead.rank < PROMISING_TITLE and self._is_barren(lead.board) else None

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
