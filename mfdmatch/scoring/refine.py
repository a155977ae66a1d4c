"""From a pair's own log odds to its chance, given the pairs around it."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import Graph
from mfdmatch.scoring.context import as_assignment, rivals, shared_neighbours, squashed
from mfdmatch.scoring.network import Features, sigmoid

PLAUSIBLE = -5.0  # log odds below which a pair cannot bring two records together


def surroundings(graph: Graph, logits: Array, cardinality: str) -> Features:
    own, one_to_one = squashed(logits), cardinality == "1:1"
    return {
        "log odds": own,
        "table: files with one row a cluster": cardinality.count("1") / 2,
        "as an assignment": squashed(as_assignment(graph, logits + 2)) if one_to_one else 0.0,
        "as a full assignment": squashed(as_assignment(graph, logits + 6)) if one_to_one else 0.0,
        **rivals("log odds", graph, own, -2.0, np.ones(graph.size, np.bool_)),
        **shared_neighbours(graph, sigmoid(logits)),
    }
