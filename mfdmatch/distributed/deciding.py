"""Bring each group together, with its rejected pairs too, and cluster it as one machine would."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.distributed.arrays import column, joined, places_in, sorted_by, table_of, taken, with_columns
from mfdmatch.distributed.groups import host_places
from mfdmatch.distributed.scoring import Tally, tally
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.tasks import Parts, each, keep, unzipped, values
from mfdmatch.pipeline.candidates import Blockers
from mfdmatch.pipeline.clusters import THRESHOLD, cluster, plausible_groups
from mfdmatch.pipeline.components import IDENTICAL, LABELS, Scored
from mfdmatch.pipeline.constraints import Clustering
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.scores import match_probabilities
from mfdmatch.result import match_scores
from mfdmatch.scoring.verdict import Doubts, doubts_of_lone


def _by_record(tables: list[pa.Table]) -> pa.Table:
    return joined(tables).sort_by("record")


class Decided(NamedTuple):
    clusters: Parts  # for each shard: `record`, `match_score`, and `first`, the first input row of its cluster
    known: Parts  # the pairs that had a say: `record`, `other`, `score`, the `rule` that forced it or -1, its `turn`
    overruled: Tally
    doubts: Doubts

    def known_by_shard(self, shards: Shards) -> Parts:
        return keep("sorting pairs", shuffle(self.known, "record", shards.layout.route, len(shards.rows), _by_record))[
            0
        ]


def _grouped(table: pa.Table, groups: Array) -> pa.Table:
    return taken(with_columns(table, group=groups), groups >= 0)


def _grouped_pairs(scored: pa.Table, groups: Array, layout: Layout, shard: int) -> pa.Table:
    return _grouped(scored, groups[host_places(scored, layout, shard)])


def _known(clustering: Clustering, records: Array) -> pa.Table:
    forced = [Scored(pairs, np.ones(len(pairs), np.float32)) for _, pairs in clustering.forced]
    pairs, scores = Scored.joined(parts := [clustering.scored, *forced])
    rules = np.repeat(np.arange(-1, len(forced), dtype=np.int16), [len(part.pairs) for part in parts])
    record, other = records[pairs].T
    return table_of(record=record, other=other, score=scores, rule=rules, turn=np.arange(len(pairs), dtype=np.int32))


def _decide(
    rows: pa.Table, scored: pa.Table, model: Model, setting: Setting, threshold: float
) -> tuple[pa.Table, pa.Table, Tally, Doubts]:
    rows = sorted_by(rows, "record")
    records, corpus = column(rows, "record"), setting.corpus(rows, model.frequencies)
    order = np.argsort(column(scored, "pair"))
    pairs = places_in(records, pairs_of(column(scored, "pair")[order]))
    inside = Scored(pairs, column(scored, "score")[order]).take(pairs.min(axis=1) >= 0)
    groups = plausible_groups(corpus.job, model, inside)
    clustering, doubts = cluster(corpus, model, groups, threshold, column(rows, "copies"))
    firsts = np.full(len(records), np.iinfo(np.int32).max, np.int32)
    np.minimum.at(firsts, clustering.cluster_of, column(rows, "row"))
    decided = table_of(record=records, first=firsts[clustering.cluster_of], strength=clustering.strengths)
    return decided, _known(clustering, records), tally(clustering.overruled), doubts


def _every_record(rows: pa.Table, decided: pa.Table) -> tuple[pa.Table, Doubts]:
    """With the records that are in no group, and the doubts about those."""
    records, copies = column(rows, "record"), column(rows, "copies")
    firsts, strengths = column(rows, "row").copy(), np.full(len(records), np.nan)
    at = places_in(records, column(decided, "record"))
    firsts[at], strengths[at] = column(decided, "first"), column(decided, "strength")
    doubts = doubts_of_lone(np.delete(copies, at))
    return table_of(record=records, first=firsts, match_score=match_scores(strengths, copies)), doubts


def decide_groups(shards: Shards, model: Delayed, scored: Parts, groups: Parts, threshold: float) -> Decided:
    layout, count = shards.layout, shards.layout.shards
    sent = each(_grouped, shards.rows, groups), each(_grouped_pairs, scored, groups, layout, range(count))
    rows, pairs = (shuffle(parts, "group", by_hash(count), count) for parts in sent)
    calls = each(_decide, rows, pairs, model, shards.shared, threshold)
    decided, known, tallies, doubts = keep("clustering", *unzipped(calls, 4))
    calls = each(_every_record, shards.rows, shuffle(decided, "record", layout.route, count))
    clusters, more_doubts = keep("clustering", *unzipped(calls, 2))
    in_all = Doubts.summed(values("clustering", doubts + more_doubts))
    return Decided(clusters, known, sum(values("clustering", tallies), Counter()), in_all)


def outcome_of(
    corpus: Corpus, model: Model, clusters: pa.Table, known: pa.Table, threshold: float = THRESHOLD
) -> Outcome:
    """The outcome as far as it concerns some records, from what `Decided` has about them."""
    clusters, known = sorted_by(clusters, "record"), known.sort_by([("rule", "ascending"), ("turn", "ascending")])
    _, leaders, numbers = np.unique(column(clusters, "first"), return_index=True, return_inverse=True)
    pairs = places_in(column(clusters, "record"), np.column_stack([column(known, "record"), column(known, "other")]))
    rules = np.where((pairs >= 0).all(axis=1), column(known, "rule"), -2)
    scored = Scored(pairs, column(known, "score")).take(rules == -1)
    forced = [(LABELS, pairs[rules == 0]), (IDENTICAL, pairs[rules > 0])]  # only labels are told from the rest
    clustering = Clustering(leaders[numbers].astype(np.int32), column(clusters, "match_score"), scored, forced, [])
    own_scores = partial(match_probabilities, corpus, model)
    return Outcome(corpus, model, clustering, "auto", threshold, model.cardinality, Blockers(), 0, own_scores)
