"""The few pairs that bear on some clusters, picked out once so that explaining many rows stays quick."""

from functools import cached_property

import numpy as np

from mfdmatch._native import Array
from mfdmatch.pipeline.outcome import Outcome


class Vicinity:
    """An outcome's pairs that have both ends in the clusters of some rows."""

    def __init__(self, outcome: Outcome, rows: Array) -> None:
        self._outcome, clustering = outcome, outcome.clustering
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
