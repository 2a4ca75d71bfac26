"""Drawing a random sample of threads, and what it says of the relevant ones that were not fetched."""

import hashlib
import math
from dataclasses import dataclass

Z = 1.96  # for an interval of 95%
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
    least, most = wilson_interval(hits, sampled)
    rate = min(max((hits + MODEL_WORTH * expected / unfetched) / (sampled + MODEL_WORTH), least), most)
    estimate, low, high = (round(found / (found + it * unfetched), 4) for it in (rate, most, least))
    return Recall(estimate, low, high, unfetched, sampled, hits)


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """
    >>> [round(bound, 3) for bound in wilson_interval(2, 20)], wilson_interval(0, 0)
    ([0.028, 0.301], (0.0, 1.0))
    """
    centre = (hits + Z * Z / 2) / (trials + Z * Z)
    spread = Z * math.sqrt(hits * (trials - hits) / max(trials, 1) + Z * Z / 4) / (trials + Z * Z)
    return max(centre - spread, 0.0), min(centre + spread, 1.0)
