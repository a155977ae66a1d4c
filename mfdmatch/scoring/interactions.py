"""What a pair's columns say together. Match weights add up, but two differing birth dates and e-mails do more."""

from typing import NamedTuple

from mfdmatch._native import Array
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.cells import Cells, folded, pooled
from mfdmatch.scoring.context import squashed
from mfdmatch.scoring.network import Features, Network, cautious, predict
from mfdmatch.scoring.teacher import Description


class Interactions(NamedTuple):
    """The shipped network for pairs, with all that it needs to know about one table folded in."""

    units: Cells
    network: Network

    @classmethod
    def of(cls, table: Description, network: Network) -> "Interactions":
        return cls(folded(table.cell_names, table.cells, network), network.given(table.features))

    def log_odds(self, compared: Compared, match_weights: Array) -> Array:
        logits = predict(self.network, own_features(match_weights) | pooled(compared, self.units))
        return cautious(logits, match_weights)


def own_features(match_weights: Array) -> Features:
    return {"match weight": squashed(match_weights)}
