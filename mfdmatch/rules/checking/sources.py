"""Judge clusters with no truth, by a column that names each row's source.

A source reports each thing about once. So two rows of one thing hardly ever share their source, while two rows that
were joined wrongly share it as often as any two do. Counting the first tells how many there are of the second.
"""

import math
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.rules.checking.agreement import LEAST_CHANCE, count_pairs
from mfdmatch.rules.checking.partitions import pairing

_LEAST_FILLED = 0.95
_MOST_CHANCE = 0.6  # two sources of about one size
_LEAST_EXPECTED = 20  # pairs that would share a source by chance, for their absence to say anything
_WRONG_COSTS = 3  # right pairs, in the choice of a guarantee
_LEAST_GAIN = 0.005  # in F1


def is_well_filled(values: Array) -> bool:
    return bool((values >= 0).sum() >= _LEAST_FILLED * len(values))


class Tally(NamedTuple):
    """Of the pairs of rows that share a group."""

    pairs: float
    shared: float  # those that also share their source
    by_chance: float

    @property
    def wrong(self) -> float:
        return min(self.shared / self.by_chance, self.pairs)

    @property
    def right(self) -> float:
        return self.pairs - self.wrong

    @property
    def worth(self) -> float:
        return self.right - _WRONG_COSTS * self.wrong

    def is_right(self, share: float) -> bool:
        return self.pairs * self.by_chance >= _LEAST_EXPECTED and self.right >= share * self.pairs

    def beats(self, other: "Tally") -> bool:
        """By F1, were the true pairs as many as the better of the two has, with the noise in the counts against it."""
        doubted = self._replace(shared=self.shared + 2 * math.sqrt(abs(self.shared - other.shared) + 1))
        true = max(self.right, other.right, 1)
        return 2 * doubted.right / (self.pairs + true) >= 2 * other.right / (other.pairs + true) + _LEAST_GAIN


class Source(NamedTuple):
    column: int
    values: Array  # for each record
    by_chance: float

    @classmethod
    def of(cls, column: int, values: Array) -> "Source | None":
        """None unless the column has a few labels, and nearly every record has one."""
        filled = values[values >= 0]
        by_chance = count_pairs(np.bincount(filled)) / max(count_pairs(np.array([len(filled)])), 1)
        fits = is_well_filled(values) and LEAST_CHANCE <= by_chance <= _MOST_CHANCE
        return cls(column, values, by_chance) if fits else None

    def tally(self, groups: Array, records: Array | slice = slice(None)) -> Tally:
        """`groups` has a number for each of these records."""
        values = self.values[records]
        groups, values = groups[values >= 0], values[values >= 0]
        shared = count_pairs(np.bincount(pairing(groups, values).codes))
        return Tally(count_pairs(np.bincount(groups)), shared, self.by_chance)
