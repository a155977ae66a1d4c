"""The probability that two forms are one entity: a logistic regression on the findings of their matcher."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mfdmatch.categories.forms import Proposal, rarity

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # fitted by benchmarks.training.categories
_BY_LOOK_UP = (
    "no answer",
    "same words",
    "place name",
    "place code",
    "postcode",
    "its initials",
)  # however it was typed


def inputs(proposal: Proposal, typed: float) -> dict[str, float]:
    """Each pattern has weights of its own. All share one for the column's typing, and one for the value's rarity."""
    own = {f"{proposal.pattern}: {name}": amount for name, amount in proposal.findings.items() if amount}
    if proposal.pattern in _BY_LOOK_UP:
        return {proposal.pattern: 1} | own
    shared = {"typed": typed, "rarity": rarity(proposal.source, proposal.target)}
    # A pattern may depart from them, but the small inputs make the fit pay more for that.
    return {proposal.pattern: 1} | own | shared | {f"{proposal.pattern}: {name}": shared[name] / 5 for name in shared}


class Weights(NamedTuple):
    of: Mapping[str, float]

    def __call__(self, proposal: Proposal, typed: float) -> float:
        """Log odds. A finding that the fit never met counts for nothing."""
        return sum(self.of.get(name, 0.0) * amount for name, amount in inputs(proposal, typed).items())


@cache
def shipped_weights() -> Weights:
    return Weights(json.loads(WEIGHTS_FILE.read_text("utf-8")))


def confidence(odds: float) -> float:
    return min(round(1 / (1 + math.exp(-odds)), 2), 0.99)
