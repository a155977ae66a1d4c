"""How a column's values fall within clusters, which tells the columns that say nothing from those that identify."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.rules.checking.partitions import pairing

_CROWD = 4  # rows of a cluster among which one can be seen to dissent
_LEAST_ROWS, _LEAST_PAIRS = 1000, 100


def _pairs(counts: Array) -> float:
    return float(counts @ (counts - 1.0)) / 2


class Agreement(NamedTuple):
    pairs: float  # of rows that share a cluster and have a value
    among_matches: float  # the share of those that are equal
    by_chance: float
    crowded: int  # rows in clusters that are a crowd
    loners: int  # of those, the rows whose value no other in their cluster has
    divided: int  # clusters in which two values each have several rows

    @classmethod
    def of(cls, values: Array, clusters: Array) -> "Agreement":
        clusters, values = clusters[values >= 0], values[values >= 0]
        blocks, sizes = pairing(clusters, values), np.bincount(clusters)
        counts, owners = np.bincount(blocks.codes), clusters[blocks.firsts]
        crowd, pairs = sizes[owners] >= _CROWD, _pairs(sizes)
        return cls(
            pairs,
            _pairs(counts) / max(pairs, 1),
            _pairs(np.bincount(values)) / max(_pairs(np.array([len(values)])), 1),
            int(counts[crowd].sum()),
            int((counts[crowd] == 1).sum()),
            int((np.bincount(owners[counts > 1]) > 1).sum()),
        )

    @property
    def says_nothing(self) -> bool:
        """Duplicates agree no more than any rows do, as with the name of a source."""
        is_label = self.by_chance >= 0.005  # free text is seldom equal, yet tells by being alike
        return is_label and self.pairs >= _LEAST_PAIRS and self.among_matches <= min(1.25 * self.by_chance, 0.5)

    @property
    def divides(self) -> bool:
        """A slip or a change would leave lone rows that dissent. With none, a cluster in two camps is two things."""
        slips_allowed = min(self.crowded / 500, self.divided / 2)
        enough = self.crowded >= _LEAST_ROWS and self.divided >= 10
        return enough and self.loners <= slips_allowed and self.among_matches >= 0.8
