"""Pairs of records: rows of (lower, higher), or one sortable integer each."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import packed_keys, sorted_unique


def pair_keys(first: Array, second: Array) -> Array:
    return packed_keys(np.minimum(first, second), np.maximum(first, second))


def pairs_of(keys: Array) -> Array:
    return np.ascontiguousarray(keys.view(np.int32).reshape(-1, 2)[:, ::-1])


def neighbour_keys(queries: Array, found: Array) -> Array:
    """The distinct pairs of a query and one of its neighbours."""
    return sorted_unique(pair_keys(queries[:, None], found)[found >= 0])
