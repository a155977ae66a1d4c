"""Bring each group together, with its rejected pairs too, and cluster it as one machine would."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.distributed.groups import host_places
from mfdmatch.distributed.scoring import Tally, tally
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import by_hash, column, places_in, shuffle, sorted_by, table_of, taken, with_columns
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.pipeline.clusters import decide, doubts_about, plausible_components
from mfdmatch.pipeline.constraints import Scored
from mfdmatch.pipeline.model import Model
from mfdmatch.scoring.verdict import Doubts


class Decided(NamedTuple):
    parts: list[Later]  # for each shard: `record`, `strength`, and `first`, the first input row of its cluster
    overruled: Tally
    doubts: Doubts


def _grouped(table: pa.Table, groups: Array) -> pa.Table:
    return taken(with_columns(table, group=groups), groups >= 0)


def _grouped_pairs(scored: pa.Table, groups: Array, layout: Layout, shard: int) -> pa.Table:
    return _grouped(scored, groups[host_places(scored, layout, shard)])


def _decide(
    rows: pa.Table, scored: pa.Table, model: Model, setting: Setting, threshold: float
) -> tuple[pa.Table, Tally, Doubts]:
    rows = sorted_by(rows, "record")
    records, corpus = column(rows, "record"), setting.corpus(rows, model.frequencies)
    order = np.argsort(column(scored, "pair"))
    pairs = places_in(records, pairs_of(column(scored, "pair")[order]))
    inside = Scored(pairs, column(scored, "score")[order]).take(pairs.min(axis=1) >= 0)
    components = plausible_components(corpus, model, inside)
    clustering = decide(corpus, model, components, threshold)
    firsts = np.full(len(records), np.iinfo(np.int32).max, np.int32)
    np.minimum.at(firsts, clustering.cluster_of, column(rows, "row"))
    decided = table_of(record=records, first=firsts[clustering.cluster_of], strength=clustering.strengths)
    return decided, tally(clustering.overruled), doubts_about(corpus, components, clustering)


def decide_groups(
    runner: Runner, shards: Shards, model: Later, scored: list[Later], groups: list[Later], threshold: float
) -> Decided:
    layout, count = shards.layout, shards.layout.shards
    rows = [Later(_grouped, *own) for own in zip(shards.rows, groups, strict=True)]
    pairs = [Later(_grouped_pairs, *own, layout, at) for at, own in enumerate(zip(scored, groups, strict=True))]
    together = zip(*(shuffle(parts, "group", by_hash(count), count) for parts in (rows, pairs)), strict=True)
    calls = [Later(_decide, *own, model, shards.setting, threshold) for own in together]
    parts, tallies = shuffle([call[0] for call in calls], "record", layout.route, count), [call[1] for call in calls]
    doubts = [call[2] for call in calls]
    runner.keep("clustering", parts, tallies, doubts)
    in_all = Doubts(*np.sum(runner.values("clustering", doubts), axis=0))._replace(rows=layout.total)
    return Decided(parts, sum(runner.values("clustering", tallies), Counter()), in_all)
