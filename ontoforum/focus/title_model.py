"""The chance that a thread is relevant, from what its listing shows: a logistic regression on the threads read."""

import math
from collections import defaultdict
from collections.abc import Sequence

from ontoforum.text.tokens import word_starts
from ontoforum.urls.targets import Target

Features = tuple[tuple[str, float], ...]

# No word of a title starts with a space.
BASE, TERMS, ANY_TERM, POSTS, BOARD, NAMED_BOARD = " base", " terms", " any term", " posts", " board ", " named board"
# What is believed of each weight before any thread is read: its mean and its variance.
PRIORS = {BASE: (-2.2, 2.0), TERMS: (2.5, 2.0), ANY_TERM: (1.0, 1.0), POSTS: (0.1, 0.2), NAMED_BOARD: (1.5, 1.0)}
BOARD_PRIOR, WORD_PRIOR = (0.0, 2.0), (0.0, 1.0)
SWEEPS = 8


def features_of(target: Target, is_board_named: bool) -> Features:
    """The `rank` of a thread's first page is the score of the terms in its title."""
    known = {
        BASE: 1.0,
        TERMS: min(target.rank, 3.0),
        ANY_TERM: float(target.rank > 0.05),
        POSTS: math.log(max(target.posts, 1)) - 1 if target.posts else 0.0,
        f"{BOARD}{target.board}": 1.0,
        NAMED_BOARD: float(is_board_named),
    } | dict.fromkeys(word_starts(target.title or ""), 1.0)
    return tuple(pair for pair in known.items() if pair[1])


class TitleModel:
    """Fitted once, to examples that each have features and a label from 0 to 1."""

    def __init__(self, examples: Sequence[tuple[Features, float]] = ()) -> None:
        self._weights = {name: mean for name, (mean, _) in PRIORS.items()}
        columns = defaultdict(list)
        for row, (features, _) in enumerate(examples):
            for name, value in features:
                columns[name].append((row, value))
        margins = [self._margin(features) for features, _ in examples]
        labels = [label for _, label in examples]
        for _ in range(SWEEPS):
            for name, column in columns.items():
                self._improve(name, column, margins, labels)

    def chance(self, features: Features) -> float:
        return _logistic(self._margin(features))

    def _margin(self, features: Features) -> float:
        return sum(self._weights.get(name, 0.0) * value for name, value in features)

    def _improve(self, name: str, column: list[tuple[int, float]], margins: list[float], labels: list[float]) -> None:
        """Take a Newton step in one weight, short enough not to overshoot."""
        mean, variance = PRIORS.get(name) or (BOARD_PRIOR if name.startswith(BOARD) else WORD_PRIOR)
        weight = self._weights.get(name, 0.0)
        slope, curvature = (mean - weight) / variance, 1 / variance
        for row, value in column:
            chance = _logistic(margins[row])
            slope += (labels[row] - chance) * value
            curvature += chance * (1 - chance) * value * value
        step = min(max(slope / curvature, -1.0), 1.0)
        self._weights[name] = weight + step
        for row, value in column:
            margins[row] += step * value


def _logistic(margin: float) -> float:
    return 0.5 + 0.5 * math.tanh(margin / 2)
