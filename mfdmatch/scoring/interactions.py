"""What a pair's columns say together. Match weights add up, but two differing birth dates and e-mails do more."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.cells import Cells, folded, pooled
from mfdmatch.scoring.context import squashed
from mfdmatch.scoring.network import Features, Network, cautious, predict, sigmoid
from mfdmatch.scoring.teacher import Description

_MOST_SHIFT = 3.0
_ENOUGH_MATCHES = 500  # in a sample, for half of the shift to be made


class Interactions(NamedTuple):
    """The shipped network for pairs, with all that it needs to know about one table folded in."""

    units: Cells
    network: Network

    @classmethod
    def of(cls, table: Description, network: Network) -> "Interactions":
        return cls(folded(table.cell_names, table.cells, network), network.given(table.features))

    def levelled(self, compared: Compared, match_weights: Array, matches: float) -> "Interactions":
        """Raised until it expects about this many matches among these pairs, if they are many.

        The network says which pairs to part. How many there are, the teacher knows better: it saw their rivals.
        """
        logits, low, high = self._unbounded(compared, match_weights), 0.0, _MOST_SHIFT
        for _ in range(12):
            shift = (low + high) / 2
            too_few = sigmoid(cautious(logits + np.float32(shift), match_weights)).sum() < matches
            low, high = (shift, high) if too_few else (low, shift)
        return self._replace(network=self.network.shifted(shift * matches / (matches + _ENOUGH_MATCHES)))

    def _unbounded(self, compared: Compared, match_weights: Array) -> Array:
        return predict(self.network, own_features(match_weights) | pooled(compared, self.units))

    def log_odds(self, compared: Compared, match_weights: Array) -> Array:
        return cautious(self._unbounded(compared, match_weights), match_weights)


def own_features(match_weights: Array) -> Features:
    return {"match weight": squashed(match_weights)}
