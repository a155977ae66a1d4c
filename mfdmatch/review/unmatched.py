"""In a link of two files: the rows that found no match, each with its nearest candidate."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.comparing.vector import SIMILARITY
from mfdmatch.pipeline.corpus import has_pairs
from mfdmatch.pipeline.outcome import Outcome

_RANKS = np.arange(5, dtype=np.int32)


class Nearest(NamedTuple):
    rows: Array
    candidates: Array  # -1 where the other file has nothing like the row
    scores: Array
    rivals: Array  # a row that the candidate is matched with now, or -1

    @property
    def mentioned(self) -> Array:
        return np.stack([self.rows, self.candidates, self.rivals], axis=1)

    def take(self, chosen: Array | slice) -> "Nearest":
        return Nearest(*(part[chosen] for part in self))


def _partners(outcome: Outcome) -> Array:
    """For each record, a row of the other file that is in its cluster, or -1."""
    job, cluster_of = outcome.job, outcome.clustering.cluster_of
    sides = (np.arange(job.records.size) >= job.records.first_file).astype(np.int8)
    row_in = np.full((2, job.records.size), -1, np.int32)
    row_in[sides, cluster_of] = job.row_of_record
    return row_in[1 - sides, cluster_of]


def unmatched_rows(outcome: Outcome) -> Array:
    """The rows whose cluster has none from the other file."""
    return np.flatnonzero(_partners(outcome)[outcome.job.record_of_row] < 0)


def _offers(outcome: Outcome, records: Array) -> tuple[Array, Array]:
    """Pairs of one of these records and a record of the other file, with their scores, the likeliest first."""
    wanted = np.zeros(outcome.job.records.size, bool)
    wanted[records] = True
    scored = outcome.clustering.scored
    scored = scored.take(wanted[scored.pairs[:, 0]] | wanted[scored.pairs[:, 1]])
    found = outcome.corpus.neighbours(records, _RANKS)
    others = np.stack([np.broadcast_to(records[:, None], found.shape)[found >= 0], found[found >= 0]], axis=1)
    others = np.sort(others[~np.isin(pair_keys(*others.T), pair_keys(*scored.pairs.T))], axis=1).astype(np.int32)
    pairs = np.concatenate([scored.pairs, others])
    scores = np.concatenate([scored.scores, outcome.own_scores(others) if len(others) else []])
    # Hopeless pairs all get one score, so how alike their cells are has to tell them apart.
    alike = outcome.corpus.comparer([]).compare(np.sort(pairs), closely=False).facets[:, :, SIMILARITY].sum(axis=1)
    order = np.lexsort((alike, scores))[::-1]
    return np.stack([pairs[order], pairs[order, ::-1]], axis=1).reshape(-1, 2), np.repeat(scores[order], 2)


def nearest_candidates(outcome: Outcome, rows: Array) -> Nearest:
    """The likeliest first. A candidate that was labelled different is not offered again."""
    job, cluster_of = outcome.job, outcome.clustering.cluster_of
    candidate, score = np.full(job.records.size, -1), np.full(job.records.size, -1.0)
    own = job.record_of_row[rows]
    if len(rows) and has_pairs(job):
        pairs, scores = _offers(outcome, np.unique(own).astype(np.int32))
        refused = np.isin(pair_keys(*cluster_of[pairs.T]), pair_keys(*cluster_of[job.labels.different.T]))
        order = np.flatnonzero(~refused)
        records, firsts = np.unique(pairs[order, 0], return_index=True)
        candidate[records], score[records] = job.row_of_record[pairs[order[firsts], 1]], scores[order[firsts]]
    rivals = np.where(candidate[own] < 0, -1, _partners(outcome)[job.record_of_row[candidate[own]]])
    return Nearest(rows, candidate[own], score[own], rivals).take(np.argsort(-score[own], kind="stable"))
