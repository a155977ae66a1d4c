"""What answers changed: in the clusters of the rows that were answered, and everywhere else."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import packed_keys

_MOST_SHOWN = 100


class Effect(NamedTuple):
    merges: int  # clusters that now have the rows of several
    splits: int  # clusters whose rows are now in several
    others: int  # rows that moved, but for those that only went along with a row that was answered
    rows: list[int]  # one from each changed cluster, the answered ones first


def _is_largest(clusters: Array, sizes: Array) -> Array:
    """Whether each part is the one largest of its cluster."""
    order, largest = np.argsort(-sizes, kind="stable"), np.zeros(len(sizes), bool)
    largest[order[np.unique(clusters[order], return_index=True)[1]]] = True
    return largest


def effect_of(before: Array, after: Array, answered: Array) -> Effect:
    """`before` and `after` give each row's cluster. A part is the rows that share both.

    >>> effect_of(np.array([0, 1, 2, 2, 2]), np.array([0, 0, 1, 1, 2]), answered=np.array([0, 1]))
    Effect(merges=1, splits=1, others=1, rows=[0, 2, 4])
    """
    _, rows, sizes = np.unique(packed_keys(before.astype(np.int64), after), return_index=True, return_counts=True)
    splits, merges = np.bincount(before[rows]) > 1, np.bincount(after[rows]) > 1
    changed = splits[before[rows]] | merges[after[rows]]
    rows, sizes = rows[changed], sizes[changed]
    old, new = before[rows], after[rows]
    was_near, is_near = np.isin(old, before[answered]), np.isin(new, after[answered])
    moved = np.where(was_near | is_near, was_near != is_near, ~(_is_largest(old, sizes) & _is_largest(new, sizes)))
    order = np.argsort(~(was_near | is_near), kind="stable")
    shown = rows[order[np.sort(np.unique(new[order], return_index=True)[1])]][:_MOST_SHOWN]
    return Effect(int(merges.sum()), int(splits.sum()), int(sizes[moved].sum()), shown.tolist())
