"""What a pair's columns say together. Match weights add up, but two differing birth dates and e-mails do more."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.cells import Cells, folded, pooled
from mfdmatch.scoring.context import squashed
from mfdmatch.scoring.network import Features, Network, predict
from mfdmatch.scoring.teacher import Description


class Interactions(NamedTuple):
    """The shipped network for pairs, with all that it needs to know about one table folded in."""

    units: Cells
    network: Network

    @classmethod
    def of(cls, table: Description, network: Network) -> "Interactions":
        return cls(folded(table.cell_names, table.cells, network), network.given(table.features))

    def log_odds(self, compared: Compared, match_weights: Array) -> Array:
        """The network may part what the weights would join, but goes only halfway where it would join more."""
        logits = predict(self.network, own_features(match_weights) | pooled(compared, self.units))
        return np.minimum(logits, (logits + match_weights) / 2)


def own_features(match_weights: Array) -> Features:
    return {"match weight": squashed(match_weights)}
