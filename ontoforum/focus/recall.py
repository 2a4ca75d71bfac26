"""Drawing a random sample of threads, and what it says of the relevant ones that were not fetched."""

import hashlib
import math
from dataclasses import dataclass

TAIL = 0.025  # on each side of an interval of 95%
FEWEST_SAMPLED, MOST_SAMPLED = 10, 300
BLIND_SPOTS = "threads in unread listings, and relevant ones that their words do not give away"
MODEL_WORTH = 20  # the model's own expectation counts as so many sampled threads, in the estimate but not its interval


def lot_of(key: str) -> bytes:
    """A thread's place in a random order that is the same in every run. The first so many are a random sample."""
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()


@dataclass(frozen=True, slots=True)
class Recall:
    """The estimated share of the relevant threads that was fetched, among all that listings have shown."""

    estimate: float
    low: float
    high: float
    unfetched: int
    sampled: int  # threads like the unfetched ones, drawn at random
    hits: int  # the relevant among those


def estimate_recall(found: int, unfetched: int, expected: float, sampled: int, hits: int) -> Recall:
    """`expected` is how many of the unfetched threads the model takes to be relevant."""
    least, most = exact_interval(hits, sampled)
    rate = min(max((hits + MODEL_WORTH * expected / unfetched) / (sampled + MODEL_WORTH), least), most)
    estimate, low, high = (round(found / (found + it * unfetched), 4) for it in (rate, most, least))
    return Recall(estimate, low, high, unfetched, sampled, hits)


def exact_interval(hits: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's, for a rate. Approximations claim too much of the one or two hits that a sample has.

    >>> [round(bound, 3) for bound in exact_interval(2, 20)], exact_interval(0, 0)
    ([0.012, 0.317], (0.0, 1.0))
    """
    least = _rate_at(hits - 1, trials, 1 - TAIL) if hits else 0.0
    return least, _rate_at(hits, trials, TAIL) if hits < trials else 1.0


def _rate_at(hits: int, trials: int, chance: float) -> float:
    """The rate at which there is this chance of no more than so many hits, by bisection."""
    ways = [math.lgamma(trials + 1) - math.lgamma(it + 1) - math.lgamma(trials - it + 1) for it in range(hits + 1)]
    low, high = 0.0, 1.0
    for _ in range(30):
        rate = (low + high) / 2
        logs = (way + it * math.log(rate) + (trials - it) * math.log1p(-rate) for it, way in enumerate(ways))
        low, high = (rate, high) if sum(map(math.exp, logs)) > chance else (low, rate)
    return low
