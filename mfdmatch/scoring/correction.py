"""What answers add to the log odds of a pair's own cells."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.weights import Weights, score

SUREST = 8.0  # log odds beyond this are not told apart, so that answers can overturn any of them


class Correction(NamedTuple):
    weights: Weights
    slope: float  # on the log odds themselves
    overturns: bool = False  # the shipped networks have no more say; False only in models of earlier versions

    def applied(self, compared: Compared, logits: Array) -> Array:
        kept = logits.clip(-SUREST, SUREST if self.overturns else None)
        return score(self.weights, compared) + kept + np.float32(self.slope) * logits.clip(-SUREST, SUREST)
