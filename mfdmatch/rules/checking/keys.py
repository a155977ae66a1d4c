"""Find `match when` rules: columns in which the rows of one thing are equal, and those of two things are not."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.rules.checking.dependencies import neighbours_in
from mfdmatch.rules.checking.partitions import Partition, Partitions
from mfdmatch.rules.checking.sources import Source, Tally

_MOST_KEYS, _WIDEST, _MOST_COLUMNS = 5, 3, 10
_LEAST_RIGHT = 0.85  # sources do repeat a few things, and those pairs count as wrong
_LEAST_USE = 0.01  # of the pairs that the first link has: what a key must have, and what it must add to the others


class Key(NamedTuple):
    columns: tuple[int, ...]
    tally: Tally
    chain: Array  # pairs of records that connect each of its groups


def _candidates(
    partitions: Partitions, source: Source, base: tuple[int, ...], columns: list[int], least: float
) -> list[Key]:
    """Level by level. Columns are added only to a partition that has wrong pairs to lose and enough to keep."""
    found = []
    growing: dict[tuple[int, ...], Partition | None] = {(): partitions.by(base) if base else None}
    for width in range(1, _WIDEST + 1):
        narrower, growing = growing, {}
        for own in combinations(columns, width):
            if all(part in narrower for part in combinations(own, width - 1)):
                last, before = partitions.by(own[-1:]), narrower[own[:-1]]
                partition = before.crossed(last) if before else last
                if (tally := source.tally(partition.groups, partition.rows)).pairs < least:
                    continue
                if tally.is_right(_LEAST_RIGHT):
                    found.append(Key((*base, *own), tally, neighbours_in(partition)))
                else:
                    growing[own] = partition
    return found


def find_keys(
    partitions: Partitions, source: Source, base: tuple[int, ...], columns: list[int], clusters: Array
) -> list[Key]:
    """A few keys, each the `base` and some of these columns. They are judged together, since their groups chain."""
    least = _LEAST_USE * source.tally(clusters).pairs
    columns = sorted(sorted(columns, key=lambda at: -len(partitions.filled(at)))[:_MOST_COLUMNS])
    candidates, worth = _candidates(partitions, source, base, columns, least), 0.0
    chosen: list[Key] = []
    while candidates and len(chosen) < _MOST_KEYS:
        chains = (np.concatenate([key.chain for key in (*chosen, other)]) for other in candidates)
        worths = [source.tally(connected_groups(pairs, len(clusters))).worth for pairs in chains]
        candidates = [key for own, key in zip(worths, candidates, strict=True) if own >= worth + least]
        if candidates:
            worths = [own for own in worths if own >= worth + least]
            chosen.append(candidates.pop(worths.index(worth := max(worths))))
    return chosen
