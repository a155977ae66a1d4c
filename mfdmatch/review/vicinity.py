"""The few pairs that bear on some clusters, picked out once so that explaining many rows stays quick."""

from functools import cached_property

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.pipeline.outcome import Outcome


class Vicinity:
    """An outcome's pairs that have both ends in the clusters of some rows."""

    def __init__(self, outcome: Outcome, rows: Array) -> None:
        self._outcome, clustering = outcome, outcome.clustering
        self._rows = rows
        wanted = np.zeros(len(clustering.cluster_of), bool)
        wanted[clustering.cluster_of[outcome.job.record_of_row[rows]]] = True
        self.has_record = wanted[clustering.cluster_of]
        self.scored = clustering.scored.take(self._holds(clustering.scored.pairs))
        self.forced = [(why, pairs[self._holds(pairs)]) for why, pairs in clustering.forced]

    def _holds(self, pairs: Array) -> Array:
        return self.has_record[pairs[:, 0]] & self.has_record[pairs[:, 1]]

    @cached_property
    def candidates(self) -> Array:
        return self._outcome.candidates[self._holds(self._outcome.candidates)]

    @cached_property
    def _by_clusters(self) -> tuple[Array, Array]:
        keys = pair_keys(*self._outcome.clustering.cluster_of[self.scored.pairs.T])
        return keys[order := np.argsort(keys, kind="stable")], order

    def between(self, clusters: Array) -> Array:
        """The places in `scored` of the pairs that have an end in each of two clusters, which may be one."""
        (keys, order), key = self._by_clusters, pair_keys(clusters[:1], clusters[1:])[0]
        return order[np.searchsorted(keys, key) : np.searchsorted(keys, key, "right")]

    @cached_property
    def is_strong(self) -> Array:
        """Whether each of `scored` lies within a cluster, and matches on its own cells."""
        outcome, pairs = self._outcome, self.scored.pairs
        strong = np.equal(*outcome.clustering.cluster_of[pairs.T])
        strong[strong] = outcome.own_scores(np.sort(pairs[strong], axis=1)) >= outcome.threshold
        return strong

    @cached_property
    def own_scores(self) -> dict[tuple[int, ...], float]:
        """By their cells alone, of the rows taken two by two, under their records in order."""
        pairs = np.sort(self._outcome.job.record_of_row[self._rows].reshape(-1, 2), axis=1).astype(np.int32)
        return dict(zip(map(tuple, pairs.tolist()), self._outcome.own_scores(pairs).tolist(), strict=True))
