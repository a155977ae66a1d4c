"""What holds each cluster together: the tree of its strongest pairs."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.pipeline.components import IDENTICAL, SCORES
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review.vicinity import Vicinity


class Ties(NamedTuple):
    """For each row: the row of its cluster that it hangs on, or -1 for the cluster's first; why; and their score."""

    rows: Array
    why: Array  # positions in `reasons`
    scores: Array
    reasons: list[str]  # SCORES, IDENTICAL, LABELS, or a rule as written


def _bonds(outcome: Outcome, rows: Array) -> tuple[Array, Array, Array, list[str]]:
    """Every pair of rows that had a say in one of these clusters, with its reason and score, the strongest first."""
    job, near, cluster_of = outcome.job, Vicinity(outcome, rows), outcome.clustering.cluster_of
    copies = np.stack([rows, job.row_of_record[job.record_of_row[rows]]], axis=1)
    scored = near.scored.take(np.argsort(-near.scored.scores, kind="stable"))
    parts = [copies, *(job.row_of_record[pairs] for _, pairs in near.forced), job.row_of_record[scored.pairs]]
    pairs, why = np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    scores = np.concatenate([np.ones(len(pairs) - len(scored.scores)), scored.scores])
    first, second = cluster_of[job.record_of_row[pairs.T]]
    inside = np.flatnonzero((first == second) & (pairs[:, 0] != pairs[:, 1]))
    kept = inside[np.sort(np.unique(pair_keys(*pairs[inside].T), return_index=True)[1])]
    return pairs[kept], why[kept], scores[kept], [IDENTICAL, *(why for why, _ in near.forced), SCORES]


def ties_of(outcome: Outcome, rows: Array) -> Ties:
    """`rows` are all the rows of some clusters, in rising order."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

    pairs, why, scores, reasons = _bonds(outcome, rows)
    # An edge costs its rank. Each row also has a dearer edge to one root, which only a cluster's first row will need.
    root = len(rows)
    to_root = np.stack([np.arange(root), np.full(root, root)], axis=1)
    edges = np.concatenate([np.searchsorted(rows, pairs), to_root]).astype(np.int32)
    costs = csr_array((np.arange(1.0, len(edges) + 1), (edges[:, 0], edges[:, 1])), shape=(root + 1, root + 1))
    tree = minimum_spanning_tree(costs).tocoo()
    parents = breadth_first_order(tree, root, directed=False)[1]
    bond = np.empty(root, np.int64)
    bond[np.where(parents[tree.row] == tree.col, tree.row, tree.col)] = np.minimum(tree.data - 1, len(pairs))
    return Ties(np.append(rows, -1)[parents[:root]], np.append(why, 0)[bond], np.append(scores, 1.0)[bond], reasons)
