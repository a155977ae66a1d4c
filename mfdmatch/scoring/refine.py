"""From a pair's own log odds to its chance, given the pairs around it."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import Graph
from mfdmatch.scoring.context import (
    RIVAL_FEATURES,
    SHARED_FEATURES,
    as_assignment,
    squashed,
    write_rivals,
    write_shared,
)
from mfdmatch.scoring.network import sigmoid

PLAUSIBLE = -5.0  # log odds below which a pair cannot bring two records together


def surroundings(
    graph: Graph, logits: Array, two_files: bool, cardinality: str, match_rates: tuple[float, float]
) -> Array:
    """Feature, pair -> what the last network sees."""
    out = np.zeros((7 + RIVAL_FEATURES + SHARED_FEATURES, len(logits)), np.float32)
    out[0], out[1], out[2] = squashed(logits), two_files, cardinality.count("1") / 2
    out[4], out[5] = match_rates
    if cardinality == "1:1":
        out[6] = squashed(as_assignment(graph, logits + 6))  # as if few records were without a partner
        out[3] = squashed(as_assignment(graph, logits + 2))
    write_rivals(graph, out[0], -2.0, np.ones(graph.size, np.bool_), out, 7)
    write_shared(graph, sigmoid(logits), out, 7 + RIVAL_FEATURES)
    return out
