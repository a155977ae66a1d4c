"""The probability that two forms are one entity: a logistic regression on the findings of their matcher."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from mfdmatch.categories.forms import Link, rarity

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # fitted by benchmarks.training.categories
_SHIPPED = json.loads(WEIGHTS_FILE.read_text("utf-8"))
MERGE_ODDS = 0.85  # log odds: a confidence of 0.7
SUGGEST_ODDS = -0.85  # 0.3
_BY_LOOK_UP = ("no answer", "same words", "place name", "place code", "postcode", "its initials")


def inputs(link: Link, typed: float) -> dict[str, float]:
    """Each pattern has weights of its own. All share one for the column's typing, and one for the value's rarity."""
    own = {f"{link.pattern}: {name}": amount for name, amount in link.findings.items() if amount}
    shared = {"typed": typed, "rarity": rarity(link.source, link.target)}
    return {link.pattern: 1} | own | ({} if link.pattern in _BY_LOOK_UP else shared)


def log_odds(link: Link, typed: float, weights: Mapping[str, float] = _SHIPPED) -> float:
    """A finding that the fit never met counts for nothing."""
    return sum(weights.get(name, 0.0) * amount for name, amount in inputs(link, typed).items())


def confidence(odds: float) -> float:
    return min(round(1 / (1 + math.exp(-odds)), 2), 0.99)
