"""Pairs of records: rows of (lower, higher), or one sortable integer each."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import mix, packed_keys, sorted_unique
from mfdmatch.columns.records import Records, record_hashes


def pair_keys(first: Array, second: Array) -> Array:
    return packed_keys(np.minimum(first, second), np.maximum(first, second))


def pairs_of(keys: Array) -> Array:
    pairs = np.empty((len(keys), 2), np.int32)
    pairs[:, 1], pairs[:, 0] = keys.view(np.int32).reshape(-1, 2).T
    return pairs


def neighbour_keys(queries: Array, found: Array) -> Array:
    """The distinct pairs of a query and one of its neighbours."""
    return sorted_unique(pair_keys(queries[:, None], found)[found >= 0])


def pair_draws(records: Records, pairs: Array) -> Array:
    """A number from 0 to 1 for each pair, by its content, to sample by: other rows coming or going cannot change it."""
    ends = record_hashes(records, range(records.codes.shape[1]), pairs.ravel()).reshape(-1, 2)
    return ((mix(ends[:, 0] + ends[:, 1], 0) >> np.uint64(40)) / 2**24).astype(np.float32)
