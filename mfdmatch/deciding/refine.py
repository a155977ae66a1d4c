"""From a pair's own log odds to its chance, given the pairs around it."""

import numpy as np

from mfdmatch.clustering.graph import Graph
from mfdmatch.deciding.context import RIVAL_FEATURES, SHARED_FEATURES, as_assignment, write_rivals, write_shared
from mfdmatch.deciding.network import sigmoid
from mfdmatch.deciding.teacher import squashed
from mfdmatch.native import Array

PLAUSIBLE = -5.0  # log odds below which a pair cannot bring two records together


def surroundings(graph: Graph, logits: Array, two_files: bool, cardinality: str = "") -> Array:
    """Feature, pair -> what the last network sees."""
    out = np.zeros((3 + RIVAL_FEATURES + SHARED_FEATURES, len(logits)), np.float32)
    out[0], out[1] = squashed(logits), two_files
    if two_files:
        out[2] = squashed(as_assignment(graph, logits + 2))
    write_rivals(graph, out[0], -2.0, np.ones(graph.size, np.bool_), out, 3)
    write_shared(graph, sigmoid(logits), out, 3 + RIVAL_FEATURES)
    return out
