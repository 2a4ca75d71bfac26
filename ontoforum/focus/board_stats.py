"""What each board has yielded so far, and from that, how high a thread must score to count as relevant."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from statistics import median

from ontoforum.topics.matches import Matches

# Boards for anything at all, where threads on any subject turn up.
GENERAL_BOARD = re.compile(
    r"general|lounge|off.?topic|misc|\bother|chat|caf[eé]|\bpub\b|water.?cooler|anything|everything|archiv|\bold\b|"
    r"uncategori|allgemein|sonstig|plauder|smalltalk|divers|général|bistro|otros|varios|geral|outros|altro|algemeen|"
    r"overig|ogóln|inne\b|общ[иае]|разное|курилка|флуд|综合|灌水|闲聊|其他|雑談|その他|자유",
    re.IGNORECASE,
)
TITLE_WEIGHT = 1.5  # on top of its place in the text
SHORT_THREAD = 200  # words; a longer one meets some term by chance, and is discounted
STEPS = 10  # scores are tallied in tenths
PRIOR_WEIGHT = 3.0  # in threads
PROMISING_TITLE = 0.3
USUAL_THRESHOLD = 1.6


def thread_score(title: Matches, text: Matches) -> float:
    return TITLE_WEIGHT * title.score + (title + text).score / math.pow(max(text.words / SHORT_THREAD, 1), 0.25)


@dataclass(slots=True)
class Board:
    """The running counts of one board's threads, scores and titles."""

    is_general: bool = False
    is_named_for_topic: bool = False
    scores: Counter[int] = field(default_factory=Counter)
    threads: int = 0
    total: float = 0.0
    misses: int = 0  # threads since the last relevant one
    in_flight: int = 0  # taken to be misses until they are back, so that concurrency does not overspend
    titles: int = 0
    promising_titles: int = 0
    dull_listings: int = 0  # pages since the last promising title
    found: float | None = None  # the summed evidence, while it is up to date


class Yields:
    """Tracks how each board's threads score, and sets the threshold of relevance from that."""

    def __init__(self, threshold: float | None = None) -> None:
        self.boards: dict[str | None, Board] = {}
        self.threshold = threshold or USUAL_THRESHOLD
        self._is_fixed = threshold is not None
        self._scores: dict[str, float] = {}
        self._rich: set[str | None] | None = None

    def board(self, key: str | None) -> Board:
        return self.boards.get(key) or self.boards.setdefault(key, Board())

    def meet(self, key: str, name: str, matches: Matches) -> None:
        board = self.board(key)
        board.is_named_for_topic = 0 < matches.words <= 3 * matches.total
        board.is_general = bool(GENERAL_BOARD.search(name))

    def add_titles(self, key: str, ranks: list[float]) -> None:
        board = self.board(key)
        promising = sum(rank >= PROMISING_TITLE for rank in ranks)
        board.titles += len(ranks)
        board.promising_titles += promising
        board.dull_listings = 0 if promising else board.dull_listings + 1

    def add_thread(self, thread: str, key: str | None, score: float) -> None:
        """Count a thread's score for its board, in place of any earlier score of that thread."""
        board = self.board(key)
        earlier = self._scores.get(thread)
        if earlier is not None and board.scores[_step(earlier)]:
            board.scores[_step(earlier)] -= 1
            board.total -= earlier
        else:
            board.threads += 1
            board.misses += 1
        self._scores[thread] = score
        board.scores[_step(score)] += 1
        board.total += score
        board.found = self._rich = None
        if score >= self.threshold:
            board.misses = 0
        if earlier is None and len(self._scores) % max(len(self._scores) // 200 * 10, 10) == 0:
            self.adapt()

    def evidence(self, score: float) -> float:
        """How much a score speaks for relevance: from 0 to 1, and a half at the threshold."""
        return score**2 / (score**2 + self.threshold**2)

    def share(self, key: str | None) -> float:
        """About the share of a board's threads that are relevant by their own words, drawn towards little."""
        board = self.board(key)
        return (self._found(board) + 0.1 * PRIOR_WEIGHT) / (board.threads + PRIOR_WEIGHT)

    def promise(self, key: str | None) -> float:
        """The share expected of a board's unfetched threads: hopeful at first, and mindful of names and titles."""
        board = self.board(key)
        hope = 0.2 + 0.3 * board.is_named_for_topic + board.promising_titles / (board.titles + 10)
        mixed = 0.1 if self.is_general(key) else 0.0
        return (self._found(board) + hope * PRIOR_WEIGHT) / (board.threads + board.in_flight + PRIOR_WEIGHT) + mixed

    def is_general(self, key: str | None) -> bool:
        """Whether a board is for any subject, as a forum's only list is too."""
        return (
            self.board(key).is_general
            or key is None
            or sum(bool(it.threads or it.titles) for it in self.boards.values()) < 2
        )

    def mean_score(self, key: str | None) -> float:
        board = self.board(key)
        return board.total / max(board.threads, 1)

    def is_rich(self, key: str | None) -> bool:
        """Whether a board is about the topic, so that its threads are even if they use none of the terms."""
        if self._rich is None:
            shares = {
                name: self.share(name) for name, board in self.boards.items() if board.threads and name is not None
            }
            best = max(shares.values(), default=0.0)
            usual = median(shares.values()) if len(shares) > 2 else min(shares.values(), default=0.0)
            # A board that is named for the topic only has to yield no less than others do.
            self._rich = {
                name
                for name, share in shares.items()
                if share >= 0.55
                or (share >= max(0.16, 0.7 * best, 2 * usual) and not self.is_general(name))
                or (share >= usual and self.boards[name].is_named_for_topic and self.boards[name].total > 0)
            }
        return key in self._rich

    @property
    def has_rich_board(self) -> bool:
        return self.is_rich(None) or bool(self._rich)

    def adapt(self) -> None:
        """Put the threshold above what threads score by chance, which is what they score in the other boards."""
        chance: Counter[int] = Counter()
        for key, board in self.boards.items():
            if not self.is_rich(key) and not self.is_general(key):
                chance += board.scores
        if self._is_fixed or chance.total() < 20:
            return
        ordered = sorted(chance.elements())
        measured = 1.5 * ordered[math.floor(0.85 * len(ordered))] / STEPS + 0.5
        self.threshold = min(max((measured + USUAL_THRESHOLD) / 2, 1.0), 4.0)
        self._rich = None
        for board in self.boards.values():
            board.found = None

    def _found(self, board: Board) -> float:
        if board.found is None:
            board.found = sum(count * self.evidence(step / STEPS) for step, count in board.scores.items())
        return board.found


def _step(score: float) -> int:
    return min(round(score * STEPS), 20 * STEPS)
