from pathlib import Path

import numpy as np

import mfdmatch
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.pipeline.components import LABELS, SCORES
from mfdmatch.review.ties import ties_of

FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"


def test_ties_span_each_cluster_with_the_scores_that_explain_gives():
    result = mfdmatch.link(FLIGHTS, labels=[(1, 2, "same")])
    ties, ids = ties_of(result.outcome, np.arange(600)), result.cluster_ids
    tied = np.flatnonzero(ties.rows >= 0)
    groups = connected_groups(np.stack([tied, ties.rows[tied]], axis=1).astype(np.int32), 600)
    assert len(tied) == 600 - ids.max() and (np.unique(groups, return_inverse=True)[1] + 1 == ids).all()
    why = np.array(ties.reasons)[ties.why]
    assert [{row, ties.rows[row]} for row in tied[why[tied] == LABELS]] == [{1, 2}]
    scored = tied[why[tied] == SCORES][:20]
    assert [result.explain(row, ties.rows[row]).score for row in scored] == ties.scores[scored].tolist()
