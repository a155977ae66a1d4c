"""Fit the model on a stand-in for the table: its first records, which are a sample, and the anchors' neighbours."""

import math
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.blocking.keys import Key
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.distributed.counting import count_values
from mfdmatch.distributed.keyed import keyed_pairs
from mfdmatch.distributed.scoring import host_pairs, score_candidates
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import column, joined, places_in, rows_with, sorted_by, taken
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.pipeline.constraints import Scored
from mfdmatch.pipeline.corpus import SMALL, Corpus
from mfdmatch.pipeline.fit import fit, likely_duplicates, model_from, prior_model, sample_of
from mfdmatch.pipeline.model import Model
from mfdmatch.scoring.network import shipped_networks
from mfdmatch.scoring.sample import Sample, choose_anchors
from mfdmatch.scoring.teacher import seed, teach

_FOLLOWED_DEPTH = 40  # neighbours of the records that are searched from besides the anchors
_MERGED_AT_ONCE = 8


def _union(parts: list[pa.Table]) -> pa.Table:
    return sorted_by(joined(parts), "record")


def _fit_whole(parts: list[pa.Table], setting: Setting) -> Model:
    return fit(setting.corpus(_union(parts), None), setting.cardinality)


def _sample_records(layout: Layout, size: int) -> list[Array]:
    """The first records of each file. The smaller file, which the anchors come from, has to stay the smaller."""
    first, second = layout.first_file, layout.total - layout.first_file
    wanted = (size, size // 8) if second < first else (size // 8, size)
    return [np.arange(min(first, wanted[0])), first + np.arange(min(second, wanted[1]))]


def _collect(shards: Shards, records: Array) -> Later:
    owners = shards.layout.route(records)
    calls = [Later(rows_with, shards.rows[at], "record", records[owners == at]) for at in np.unique(owners)]
    return Later(_union, calls)


def _anchors(sample: pa.Table, setting: Setting) -> pa.Table:
    return taken(sample, choose_anchors(setting.job(sample).records))


def _sample_of(rows: pa.Table, corpus: Corpus, sought: Array | None) -> tuple[Sample, list[tuple[int, int]]]:
    return sample_of(corpus, None if sought is None else places_in(column(rows, "record"), sought))


def _followed(
    parts: list[pa.Table], anchors: pa.Table, frequencies: Frequencies, setting: Setting, sought: Array | None
) -> pa.Table:
    rows = _union(parts)
    sample, _ = _sample_of(rows, setting.corpus(rows, frequencies), sought)
    searched = taken(rows, sample.records[sample.searched])
    return taken(searched, places_in(column(anchors, "record"), column(searched, "record")) < 0)


def _nearest(
    parts: list[pa.Table], queries: pa.Table, frequencies: Frequencies, setting: Setting, depth: int
) -> pa.Table:
    rows = _union([*parts, queries])
    places = places_in(column(rows, "record"), column(queries, "record"))
    found = setting.corpus(rows, frequencies).neighbours(places, np.arange(depth, dtype=np.int32))
    return taken(rows, sorted_unique(found[found >= 0]))


def _neighbours(shards: Shards, queries: Later, frequencies: Later, depth: int) -> Later:
    """The queries' nearest records in all. Shards are random samples, so each holds about its share of those."""
    batches, share = [[rows] for rows in shards.rows], 1 / shards.layout.shards
    while True:
        own = min(depth, math.ceil(share * depth + 3 * math.sqrt(share * depth) + 3))
        found = [Later(_nearest, batch, queries, frequencies, shards.setting, own) for batch in batches]
        if len(found) == 1:
            return found[0]
        batches = [found[at : at + _MERGED_AT_ONCE] for at in range(0, len(found), _MERGED_AT_ONCE)]
        share *= _MERGED_AT_ONCE


@dataclass(frozen=True)
class _Stretched:
    """Codes that pass for the whole table's, because keys are costed by the table's length and on an even sample.

    The records in `first` come first, and after those each record reads as the sampled one at its share of its file.
    """

    codes: Array
    first: Array
    sampled: list[Array]  # for each file
    layout: Layout

    def __len__(self) -> int:
        return self.layout.total

    def __getitem__(self, index: tuple[Any, Any]) -> Array:
        rows, columns = index
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        ends, places = [0, self.layout.first_file, len(self)], np.cumsum([0, *map(len, self.sampled)])
        sampled = np.concatenate(self.sampled).take(np.interp(rows, ends, places).astype(np.int64), mode="clip")
        return self.codes[np.where(rows < len(self.first), self.first.take(rows, mode="clip"), sampled), columns]


def _fit(
    parts: list[pa.Table], frequencies: Frequencies, setting: Setting, layout: Layout, sought: Array | None
) -> tuple[Model, bool]:
    """A model, and whether it is only a scout, to seek duplicates with."""
    rows = _union(parts)
    corpus = setting.corpus(rows, frequencies)
    sample, swaps = _sample_of(rows, corpus, sought)
    if not len(sample.anchored):
        return fit(corpus, setting.cardinality), False
    files = layout.first_file, layout.total - layout.first_file
    sample = replace(sample, rivals=max(files))

    def as_whole(chances: Array) -> tuple[Corpus, Sample]:
        # Only the likely matches are looked up, so few others need to displace the even sample.
        used = np.zeros(sample.graph.size, np.bool_)
        used[sample.graph.pairs[chances > 0.05]] = used[0] = True
        sampled = [places_in(column(rows, "record"), own) for own in _sample_records(layout, setting.sizes.sample)]
        records, whole = corpus.job.records, copy(corpus)
        codes: Any = _Stretched(records.codes, sample.records[used], sampled, layout)
        whole.job = replace(corpus.job, records=records._replace(codes=codes, first_file=layout.first_file))
        return whole, replace(sample, records=np.cumsum(used, dtype=np.int32) - 1)

    if sought is None and (scout := prior_model(*as_whole(seed(sample).chances), swaps, min(files) or max(files))):
        return scout, True
    estimate = teach(sample, shipped_networks(), setting.cardinality)
    return model_from(*as_whole(estimate.chances), swaps, estimate), False


def _shard_duplicates(scored: pa.Table, layout: Layout) -> Array:
    best = likely_duplicates(
        Scored(pairs_of(column(scored, "pair")), column(scored, "score")), layout.total // layout.shards
    )
    return best[:: layout.shards]


def _seek_duplicates(runner: Runner, shards: Shards, scout: Later, keys: list[Key]) -> Array:
    pairs = host_pairs(runner, shards, keyed_pairs(runner, shards, scout, keys)[0])
    calls = [
        Later(_shard_duplicates, part, shards.layout) for part in score_candidates(runner, shards, scout, pairs).parts
    ]
    return sorted_unique(np.concatenate(runner.values("looking for duplicates to learn from", calls)))


def fit_on_cluster(runner: Runner, shards: Shards) -> Later:
    setting, layout = shards.setting, shards.layout
    if shards.fit_one_task or layout.total <= SMALL:
        return Later(_fit_whole, shards.rows, setting)  # the stand-in would be most of the table
    sampled = _sample_records(layout, setting.sizes.sample)
    sample = _collect(shards, np.concatenate(sampled))
    if not setting.plan.evidence or not all(map(len, sampled[: len(setting.names)])):
        return Later(_fit_whole, [sample], setting)  # there is nothing to compare
    frequencies = count_values(shards, sample)
    runner.keep("counting values", [sample, frequencies])

    def fitted(sought: Array | None) -> Later:
        anchors = Later(_anchors, sample, setting)
        if sought is not None and len(sought):
            anchors = Later(_union, [anchors, _collect(shards, sought)])
        parts = [sample, anchors, _neighbours(shards, anchors, frequencies, int(RANKS[-1]) + 1)]
        if len(labelled := np.append(setting.labels.same, setting.labels.different)):
            parts.append(_collect(shards, np.unique(labelled)))
        followed = Later(_followed, parts, anchors, frequencies, setting, sought)
        runner.keep("finding the anchors' neighbours", parts, [followed])
        parts = [*parts, _neighbours(shards, followed, frequencies, _FOLLOWED_DEPTH)]
        return Later(_fit, parts, frequencies, setting, layout, sought)

    first = fitted(None)
    runner.keep("fitting the weights", [first])
    ((model, scouting),) = runner.values("fitting the weights", [first])
    return (fitted(_seek_duplicates(runner, shards, first[0], model.keys)) if scouting else first)[0]
