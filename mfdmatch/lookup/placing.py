"""Place new records in known clusters.

Each new record gets its own copy of the known rows around it, with their clusters held together as if labelled.
The pipeline then decides on those small groups as it does on any, and no new record affects another.
"""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import Groups, connected_groups, graph_of
from mfdmatch.columns.distinct import (
    Numbering,
    mix,
    packed_keys,
    places_in_runs,
    running_total,
    sorted_unique,
    stretches,
)
from mfdmatch.lookup.excerpt import Arrivals, Excerpts
from mfdmatch.lookup.search import Search, sure_hashes
from mfdmatch.pipeline.clusters import decide
from mfdmatch.pipeline.components import IDENTICAL, LABELS, Components
from mfdmatch.pipeline.constraints import Clustering
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job, Labels, no_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.refine import PLAUSIBLE

_MEMBERS = 8  # of a candidate's cluster, compared besides those that the search found
_MOST_AROUND = 24  # known rows that have a say about one new record


class Placed(NamedTuple):
    rows: Array  # for each new record, its best known row; -1 if none
    scores: Array


class _Offers(NamedTuple):
    """Known rows for new records, sorted by the new record."""

    new: Array
    rows: Array
    pairs: Array  # the two as records of the excerpt
    logits: Array
    sure: Array  # identical, or equal under a `match when`

    def take(self, chosen: Array) -> "_Offers":
        return _Offers(*(part[chosen] for part in self))


def _sure(corpus: Corpus, pairs: Array) -> Array:
    records, near = corpus.job.records, corpus.job.plan.near_matches
    first, second = np.array(sure_hashes(corpus)).T[pairs.T]
    equal = (first == second) & (first != 0)
    for at, match in enumerate(near):
        equal[:, at] = match.joins(records, pairs)
    return equal.any(axis=1)


def _delegates(job: Job, cluster_of_row: Array) -> tuple[Array, Array]:
    """The rows that stand for each cluster: a few, and one for every value that a guarantee is about."""
    records = job.records
    order = np.lexsort((job.record_of_row, cluster_of_row)).astype(np.int32)
    clusters, members = cluster_of_row[order], job.record_of_row[order]
    wanted = places_in_runs(clusters) < _MEMBERS
    sides = members >= records.first_file
    for values in [0, *(records.codes[members, column] + 1 for column in job.plan.guards.columns)]:
        keys = packed_keys(clusters.astype(np.int64) * 2 + sides, values)
        wanted[Numbering(mix(keys.view(np.uint64), 0)).firsts] = True
    return running_total(np.bincount(clusters[wanted])), order[wanted]


class Placer:
    def __init__(self, known: Corpus, model: Model, cluster_of_row: Array, threshold: float) -> None:
        self._job, self._model, self._cluster_of_row, self._threshold = known.job, model, cluster_of_row, threshold
        self._row_of_record, self._search = known.job.row_of_record, Search(known, model.keys)
        self.excerpts = Excerpts(known)
        self._starts, self._delegates = _delegates(known.job, cluster_of_row)

    def _rows_around(self, new: Arrivals) -> tuple[Array, Array]:
        """Pairs of a new record and a known row: its candidates, and the delegates of their clusters."""
        found = self._search.candidates(self.excerpts.corpus(np.empty(0, np.int32), new))
        queries, rows = np.nonzero(found >= 0)[0], self._row_of_record[found[found >= 0]]
        met = sorted_unique(packed_keys(queries, self._cluster_of_row[rows]))
        clusters = met.astype(np.int32)
        places, which = stretches(self._starts[clusters], self._starts[clusters + 1] - self._starts[clusters])
        keys = sorted_unique(
            np.concatenate([packed_keys(queries, rows), packed_keys(met[which] >> 32, self._delegates[places])])
        )
        return keys >> 32, keys.astype(np.int32)

    def _offers(self, new: Arrivals) -> tuple[Corpus, _Offers]:
        """The excerpt, and each new record's best rows among the clusters that the guarantees let it join."""
        job, (queries, rows) = self._job, self._rows_around(new)
        chosen = sorted_unique(job.record_of_row[rows])
        corpus = self.excerpts.corpus(chosen, new)
        pairs = np.stack([np.searchsorted(chosen, job.record_of_row[rows]), queries + len(chosen)], axis=1).astype(
            np.int32
        )
        second_file = pairs[:, 0] >= corpus.job.records.first_file
        taken = second_file & self._model.cardinality.endswith("1")
        barred = taken | ~corpus.comparer(self._model.swaps).allowed(pairs)
        sure, clusters = _sure(corpus, pairs), packed_keys(queries, self._cluster_of_row[rows])
        sure |= np.isin(clusters, clusters[sure & second_file])
        offers = _Offers(queries, rows, pairs, score_pairs(corpus, self._model, pairs).scores, sure)
        hopeful = clusters[(offers.logits >= PLAUSIBLE) & ~second_file | sure]
        offers = offers.take(np.isin(clusters, hopeful) & ~np.isin(clusters, clusters[barred]) & ~second_file)
        offers = offers.take(np.lexsort((offers.pairs[:, 0], -offers.logits, ~offers.sure, offers.new)))
        return corpus, offers.take(places_in_runs(offers.new) < _MOST_AROUND)

    def _components(self, corpus: Corpus, offers: _Offers) -> tuple[Corpus, Components, Array]:
        """A record for each offer, then for each new record; their components; and each offer's new record there."""
        records, count = corpus.job.records, len(offers.new)
        places = places_in_runs(offers.new)
        own = (count + np.cumsum(places == 0) - 1).astype(np.int32)
        spokes = np.stack([np.arange(count, dtype=np.int32), own], axis=1)
        earlier = stretches(np.arange(count) - places, places * (not records.two_files))
        rims = np.stack(earlier, axis=1).astype(np.int32)  # the pairs among one new record's offers
        among = score_pairs(corpus, self._model, np.sort(offers.pairs[rims, 0], axis=1))
        logits = np.concatenate([offers.logits, among.scores])

        clusters = Numbering(mix(packed_keys(offers.new, self._cluster_of_row[offers.rows]).view(np.uint64), 0))
        same = np.stack([clusters.firsts[clusters.codes], spokes[:, 0]], axis=1)
        codes = records.codes[np.concatenate([offers.pairs[:, 0], offers.pairs[places == 0, 1]])]
        copies = records._replace(codes=codes, first_file=count if records.two_files else len(codes))
        corpus = copy(corpus)
        corpus.job = replace(corpus.job, records=copies, labels=Labels(same, no_pairs()))
        groups = Groups.of(connected_groups(spokes, len(codes)))
        graph = graph_of(groups.node_of[np.concatenate([spokes, rims])], len(codes))
        return corpus, Components(groups, graph, logits, [(LABELS, same), (IDENTICAL, spokes[offers.sure])]), own

    def place(self, new: Job) -> Placed:
        placed = Placed(np.full(new.records.size, -1), np.full(new.records.size, np.nan))
        corpus, offers = self._offers(self.excerpts.arrivals(new.records))
        if len(offers.new):
            corpus, components, own = self._components(corpus, offers)
            settled = decide(corpus, self._model, components, self._threshold)
            clustering = Clustering.of(corpus.job, components.forced, [settled])
            joined = np.flatnonzero(clustering.cluster_of[: len(own)] == clustering.cluster_of[own])
            best = joined[places_in_runs(offers.new[joined]) == 0]
            placed.rows[offers.new[best]], placed.scores[offers.new[best]] = (
                offers.rows[best],
                clustering.strengths[own[best]],
            )
        return placed
