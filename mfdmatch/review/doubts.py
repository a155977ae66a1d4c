"""The pairs that are most worth asking a person about."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.pipeline.outcome import Outcome

_SHORTLIST = 200_000


def _unanswered(outcome: Outcome, pairs: Array) -> Array:
    """Whether neither a label nor a rule has settled each pair."""
    job, cluster_of = outcome.job, outcome.clustering.cluster_of
    forced = np.concatenate([job.labels.same, *(own for _, own in outcome.clustering.forced)])
    sure = connected_groups(forced, job.records.size)
    parted = pair_keys(*cluster_of[job.labels.different.T])
    unanswered = (sure[pairs[:, 0]] != sure[pairs[:, 1]]) & ~np.isin(pair_keys(*cluster_of[pairs.T]), parted)
    return unanswered & outcome.corpus.comparer([]).allowed(pairs)


def questions(outcome: Outcome, count: int) -> Array:
    """Pairs of records, the most telling first, and only one for each cluster or each two clusters."""
    if outcome.teaching:
        return outcome.teaching.questions(outcome.job.labels, count)
    return _least_certain(outcome, count)


def _least_certain(outcome: Outcome, count: int) -> Array:
    """For the methods that learn nothing from answers."""
    scored, cluster_of, threshold = outcome.clustering.scored, outcome.clustering.cluster_of, outcome.threshold
    doubt = np.interp(scored.scores, [-1e-6, threshold, 1 + 1e-6], [0, 1, 0])
    shortlist = np.flatnonzero(
        doubt >= np.partition(doubt, -_SHORTLIST)[-_SHORTLIST] if len(doubt) > _SHORTLIST else doubt >= 0
    )
    shortlist = shortlist[_unanswered(outcome, scored.pairs[shortlist])]
    first, second = cluster_of[scored.pairs[shortlist].T]
    order = np.argsort(-doubt[shortlist], kind="stable")
    firsts = np.sort(np.unique(pair_keys(first, second)[order], return_index=True)[1])
    return np.sort(scored.pairs[shortlist[order[firsts[:count]]]], axis=1)
