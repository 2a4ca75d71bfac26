"""The page classifier: a softmax over layout features, whose weights are data in weights.json."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Literal

Kind = Literal["index", "thread", "other"]
KINDS: tuple[Kind, ...] = ("index", "thread", "other")
WEIGHTS_FILE = "weights.json"
BIAS = "bias"


def is_plainly_thread(features: Mapping[str, float]) -> bool:
    """Whether the features of the posts leave no doubt, so that the page's links need not be studied."""
    return (
        features["posts_many_whole"] >= 0.7
        and features["posts_date_order"] >= 0.8  # at least five, since a few boards may be in order by chance
        and features["posts_prose_share"] > 0.5
        and features["posts_anchored"] > 0.6
        and not features["posts_in_margin"]
    )


def chances(features: Mapping[str, float]) -> dict[Kind, float]:
    odds = {
        kind: math.exp(weights[BIAS] + sum(weights.get(name, 0) * value for name, value in features.items()))
        for kind, weights in _weights().items()
    }
    total = sum(odds.values())
    return {kind: value / total for kind, value in odds.items()}


@cache
def _weights() -> dict[Kind, dict[str, float]]:
    stored = json.loads(
        resources.files("ontoforum.pages.classifier").joinpath(WEIGHTS_FILE).read_text(encoding="utf-8")
    )
    return {kind: stored[kind] for kind in KINDS}
