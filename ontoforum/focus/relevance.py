"""Which threads are relevant, in the light of all that were read. It is the same in every mode."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ontoforum.focus.likeness import Likeness

# From thread ids, each with the words of its thread
Reader = Callable[[Sequence[str]], Iterable[tuple[str, Counter[str]]]]

CLEAR = 1.5  # times the threshold: a score that makes its thread an example of the topic
MOST_EXAMPLES = 1000  # of each kind
FEW_EXAMPLES = 3  # with so many clear ones, likeness has half its say
LIKENESS_WORTH = 2.5  # in points of score
# The likeness that neither adds nor takes away, if all threads were read and if hardly any were. Those that a crawl
# chooses to read lie near the topic, so beside them every thread looks less like it.
NEUTRAL_LIKENESS, NEUTRAL_AMONG_CHOSEN = 0.4, 0.0
LEAST_LIKENESS, MOST_LIKENESS = -0.2, 1.3
GREATEST_LOSS = LIKENESS_WORTH * (NEUTRAL_LIKENESS - LEAST_LIKENESS)
# A board is about the topic if enough of its threads are by their scores, far more than elsewhere, and if its threads
# as a whole read like relevant ones, or those without the scores clearly do.
FEWEST_IN_A_BOARD, FEWEST_IN_A_NAMED_BOARD = 4, 2
LEAST_LIFT = 4.0
BOARD_LIKENESS, NAMED_BOARD_LIKENESS = 0.7, 0.45
CLEARLY_ABOVE_NEUTRAL = 0.25


class Scored(NamedTuple):
    """A thread that was read."""

    id: str
    board: str | None
    score: float


def is_sure(score: float, threshold: float) -> bool:
    """Whether a thread is relevant whatever the rest of the forum holds."""
    return score >= threshold + GREATEST_LOSS


class Relevance:
    """Judges a thread by its score, by its likeness to those with clear scores, and by its board."""

    def __init__(
        self,
        threads: Sequence[Scored],
        unfetched: Mapping[str | None, int],
        named_boards: Collection[str | None],
        threshold: float,
        read: Reader,
    ) -> None:
        """`unfetched` counts each board's other threads, and `named_boards` are those that are named for the topic."""
        self._threshold, self._read = threshold, read
        by_id = sorted(threads)  # ids are hashes, so the first so many are a fair sample
        clear = [it for it in by_id if it.score >= CLEAR * threshold][:MOST_EXAMPLES]
        others = [it for it in by_id if it.score < threshold][:MOST_EXAMPLES] if clear else []
        words = dict(read([it.id for it in clear + others]))
        clear, others = ([it for it in kind if it.id in words] for kind in (clear, others))
        self._examples, self._likeness = set(words), Likeness(words)
        self._likeness.learn([it.id for it in clear], [it.id for it in others])
        unread = sum(unfetched.values()) / max(sum(unfetched.values()) + len(threads), 1)
        self._neutral = NEUTRAL_LIKENESS - unread * (NEUTRAL_LIKENESS - NEUTRAL_AMONG_CHOSEN)
        self.boards = set(self._boards_on_topic(threads, unfetched, named_boards, others))
        if self.boards:
            clear += [it for it in others if it.board in self.boards]
            self._likeness.learn([it.id for it in clear], [it.id for it in others if it.board not in self.boards])
        self._say = LIKENESS_WORTH * len(clear) / (len(clear) + FEW_EXAMPLES) if others else 0.0

    def among(self, threads: Iterable[Scored]) -> set[str]:
        """The ids of the relevant ones."""
        relevant, unsure = set(), {}
        for thread in threads:
            if thread.board in self.boards or self._passes(thread.score, LEAST_LIKENESS):
                relevant.add(thread.id)
            elif self._passes(thread.score, MOST_LIKENESS):
                unsure[thread.id] = thread.score
        for name, likeness in self._likenesses(unsure):
            if self._passes(unsure[name], likeness):
                relevant.add(name)
        return relevant

    def _likenesses(self, names: Collection[str]) -> Iterator[tuple[str, float]]:
        yield from ((name, self._likeness.of_example(name)) for name in names if name in self._examples)
        for name, words in self._read([name for name in names if name not in self._examples]):
            yield name, self._likeness.of_words(words)

    def _passes(self, score: float, likeness: float) -> bool:
        return score + self._say * (likeness - self._neutral) >= self._threshold

    def _boards_on_topic(
        self,
        threads: Sequence[Scored],
        unfetched: Mapping[str | None, int],
        named: Collection[str | None],
        others: Sequence[Scored],
    ) -> Iterator[str]:
        listed = Counter(it.board for it in threads) + Counter(unfetched)
        passing = Counter(it.board for it in threads if it.score >= self._threshold)
        rest = defaultdict(list)
        for thread in others:
            rest[thread.board].append(thread.id)
        for board, count in passing.items():
            is_named = board in named
            if not board or count < (FEWEST_IN_A_NAMED_BOARD if is_named else FEWEST_IN_A_BOARD):
                continue
            share = count / listed[board]
            elsewhere = (passing.total() - count + 1) / (listed.total() - listed[board] + 2)
            if share >= min(LEAST_LIFT * elsewhere, BOARD_LIKENESS):
                likeness = fmean(map(self._likeness.of_example, rest[board])) if rest[board] else 0.0
                is_alike = share + (1 - share) * likeness >= (NAMED_BOARD_LIKENESS if is_named else BOARD_LIKENESS)
                if is_alike or likeness >= self._neutral + CLEARLY_ABOVE_NEUTRAL:
                    yield board
