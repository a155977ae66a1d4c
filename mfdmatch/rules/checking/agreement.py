"""How a column's values fall within clusters, which tells the columns that say nothing from those that identify."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.rules.checking.partitions import pairing

LEAST_CHANCE = 0.005  # of two rows being equal in a column of labels; free text seldom is, yet tells by being alike
_CROWD = 4  # rows of a cluster among which one can be seen to dissent
_LEAST_ROWS, _LEAST_PAIRS = 1000, 100


def count_pairs(counts: Array) -> float:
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
        crowd, pairs = sizes[owners] >= _CROWD, count_pairs(sizes)
        return cls(
            pairs,
            count_pairs(counts) / max(pairs, 1),
            count_pairs(np.bincount(values)) / max(count_pairs(np.array([len(values)])), 1),
            int(counts[crowd].sum()),
            int((counts[crowd] == 1).sum()),
            int((np.bincount(owners[counts > 1]) > 1).sum()),
        )

    @property
    def is_label(self) -> bool:
        return self.by_chance >= LEAST_CHANCE

    @property
    def says_nothing(self) -> bool:
        """Duplicates agree no more than any rows do, as with the name of a source."""
        return self.is_label and self.pairs >= _LEAST_PAIRS and self.among_matches <= min(1.25 * self.by_chance, 0.5)

    @property
    def is_steady(self) -> bool:
        """A slip or a change would leave lone rows that dissent, and there are hardly any."""
        return self.crowded >= _LEAST_ROWS and self.loners <= self.crowded / 500 and self.among_matches >= 0.8

    @property
    def divides(self) -> bool:
        """With no slips, a cluster in two camps is two things."""
        return self.is_steady and self.divided >= max(10, 2 * self.loners)
