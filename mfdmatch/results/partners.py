"""For each row of the first table, its best row of the second and the runner-up."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.columns.distinct import places_in_runs, sorted_unique
from mfdmatch.columns.records import TEXT
from mfdmatch.pipeline.components import LABELS, Scored
from mfdmatch.pipeline.job import Job, no_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.scores import score_pairs, without_vetoed
from mfdmatch.results.previous import cell_hashes
from mfdmatch.scoring.network import sigmoid
from mfdmatch.tables.arrow import to_arrow

_TIE = 0.05  # in log odds
_TIE_OF_TWINS = 2.0  # where only columns that one table lacks tell two candidates apart, and so a lead may be chance
_SURE_ALONE = 0.9  # by its cells, for a row to share a partner where most rows have one to themselves
_BY_SCORE, _BY_RULE, _BY_LABEL = range(3)


class Choice(NamedTuple):
    rows: Array  # of the second table, numbered from 0; -1 for none
    scores: Array

    def where(self, chosen: Array, other: "Choice") -> "Choice":
        return Choice(*(np.where(chosen, own, theirs) for own, theirs in zip(self, other, strict=True)))

    def take(self, places: Array) -> "Choice":
        return Choice(self.rows[places], self.scores[places])


class Partners(NamedTuple):
    match: Choice
    runner_up: Choice
    tied_with: Choice  # where there is no match because the runner-up has an equal


class _Offers(NamedTuple):
    """Candidates, sorted by the first table's record and then best first."""

    pairs: Array
    logits: Array  # by their cells alone
    scores: Array  # as shown
    standing: Array
    accepted: Array


def _across(job: Job, pairs: Array) -> Array:
    """The keys of those pairs that have a record in each table."""
    first_file = job.records.first_file
    return pair_keys(*pairs[(pairs.min(axis=1) < first_file) & (pairs.max(axis=1) >= first_file)].T)


def _cluster_mates(outcome: Outcome) -> Array:
    """Each record of the first table with one of the second in its cluster, which it may have met only indirectly."""
    cluster_of, first_file = outcome.clustering.cluster_of, outcome.job.records.first_file
    mate = np.full(len(cluster_of), -1, np.int32)
    mate[cluster_of[first_file:]] = np.arange(first_file, len(cluster_of))
    pairs = np.stack([np.arange(first_file, dtype=np.int32), mate[cluster_of[:first_file]]], axis=1)
    return pairs[pairs[:, 1] >= 0]


def _offers(outcome: Outcome, model: Model, nearest: Array, may_share: bool) -> _Offers:
    job, clustering = outcome.job, outcome.clustering
    labelled, said = _across(job, job.labels.same), _across(job, clustering.scored.pairs)
    ruled = _across(job, np.concatenate([no_pairs(), *(pairs for why, pairs in clustering.forced if why != LABELS)]))
    keys = sorted_unique(np.concatenate([labelled, ruled, said, nearest, _across(job, _cluster_mates(outcome))]))
    keys = keys[~np.isin(keys, _across(job, job.labels.different))]
    scored, by_label = score_pairs(outcome.corpus, model, pairs_of(keys)), np.isin(keys, labelled)
    pairs, logits = Scored.joined([scored.take(by_label), without_vetoed(job, scored.take(~by_label), np.inf)[0]])
    keys, together = pair_keys(*pairs.T), np.equal(*clustering.cluster_of[pairs.T])

    standing = np.maximum(np.isin(keys, ruled) * _BY_RULE, np.isin(keys, labelled) * _BY_LABEL)
    scores = sigmoid(logits).astype(float)
    sure = (scores >= max(_SURE_ALONE, outcome.threshold)) | (standing > _BY_SCORE)
    _, ours, theirs = np.intersect1d(keys, said, return_indices=True)
    in_context = together[ours] | ~(may_share & sure[ours])
    scores[ours[in_context]] = clustering.scored.scores[theirs[in_context]]
    scores[(standing > _BY_SCORE) & (together | may_share)] = 1.0
    accepted = together | (may_share & sure)
    order = np.lexsort((pairs[:, 1], -logits, ~together, -standing, ~accepted, pairs[:, 0]))
    return _Offers(*(part[order] for part in (pairs, logits, scores, standing, accepted)))


def _are_twins(job: Job, own: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """Whether two candidates are equal wherever a record can be held against them; and whether it has no text left."""
    own, first, second = (job.records.codes[records, : job.plan.evidence] for records in (own, first, second))
    shared, texts = np.array(job.plan.shared, bool), job.records.engines[: job.plan.evidence] == TEXT
    twins = ((first == second) | (own < 0))[:, shared].all(axis=1)
    return twins, ((own == first) | (own < 0))[:, texts].all(axis=1)


def _other_rows(job: Job, records: Array) -> tuple[Array, Array]:
    """For each record, a later row with other cells than its first, or -1; and a hash of the first's cells."""
    text, start = job.rows.tables[1].text, job.rows.sizes[0]
    wanted, hashes = np.zeros(job.records.size, np.bool_), np.zeros(len(job.record_of_row), np.uint64)
    wanted[records] = True
    rows = np.flatnonzero(wanted[job.record_of_row])
    hashes[rows] = cell_hashes(text.take(to_arrow(rows - start)), text.column_names)
    rows = rows[hashes[rows] != hashes[job.row_of_record[job.record_of_row[rows]]]][::-1]
    others = np.full(job.records.size, -1)
    others[job.record_of_row[rows]] = rows - start
    return others, hashes[job.row_of_record]


def choose_partners(outcome: Outcome, model: Model, nearest: Array, cardinality: str) -> Partners:
    """`nearest` has the keys of more pairs to consider, so that a row with no likely match has a runner-up too."""
    job, start = outcome.job, outcome.job.rows.sizes[0]
    offers = _offers(outcome, model, nearest, may_share=cardinality == "auto")
    places = places_in_runs(offers.pairs[:, 0])
    best = np.flatnonzero(places == 0)
    has_second = np.append(places, 0)[best + 1] == 1
    second, own = best + has_second, offers.pairs[best, 0]
    winners, rivals = offers.pairs[best, 1], offers.pairs[second, 1]

    other_rows, cells = _other_rows(job, np.concatenate([winners, rivals]))
    twins, said_all = _are_twins(job, own, winners, rivals)
    lead = np.abs(offers.logits[best] - offers.logits[second])
    level = (lead < _TIE) | (twins & (said_all | (lead < _TIE_OF_TWINS)))
    level &= has_second & (offers.standing[best] == offers.standing[second]) & (cells[winners] != cells[rivals])
    doubled = other_rows[winners] >= 0
    likely = offers.accepted[best] | (sigmoid(offers.logits[best]) >= outcome.threshold)
    tied = (level | doubled) & likely & (offers.standing[best] != _BY_LABEL)
    matched = offers.accepted[best] & ~tied

    nothing = Choice(np.full(len(best), -1), np.full(len(best), np.nan))
    first = Choice(job.row_of_record[winners] - start, offers.scores[best])
    after = Choice(job.row_of_record[rivals] - start, offers.scores[second]).where(has_second, nothing)
    after = Choice(other_rows[winners], first.scores).where(doubled, after)
    place_of_row = np.full(job.records.size, -1)
    place_of_row[own] = np.arange(len(own))
    found = first.where(matched, nothing), after.where(matched, first), after.where(tied, nothing)
    padded = (Choice(np.append(rows, -1), np.append(scores, np.nan)) for rows, scores in found)
    return Partners(*(choice.take(place_of_row[job.record_of_row[:start]]) for choice in padded))
