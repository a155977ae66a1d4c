"""Fit the model on a stand-in for the table: its first records, which are a sample, and the anchors' neighbours."""

import math

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.blocking.keys import Key
from mfdmatch.blocking.learn_keys import Population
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
from mfdmatch.pipeline.corpus import SMALL, Corpus, has_pairs
from mfdmatch.pipeline.fit import blank_model, fit, model_from, prior_model, sample_of, sought_ranks
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.run import teaching_for
from mfdmatch.pipeline.timing import Stages
from mfdmatch.scoring.network import shipped_networks
from mfdmatch.scoring.sample import Sample, choose_anchors
from mfdmatch.scoring.scorer import HOPELESS
from mfdmatch.scoring.teacher import seed, teach

_FOLLOWED_DEPTH = 40  # neighbours of the records that are searched from besides the anchors
_MERGED_AT_ONCE = 8


def _union(parts: list[pa.Table]) -> pa.Table:
    return sorted_by(joined(parts), "record")


def _corrected(corpus: Corpus, model: Model) -> Model:
    if not corpus.job.labels or not has_pairs(corpus.job):
        return model
    return teaching_for(corpus, model, Options(), Stages()).corrected(corpus.job.labels)


def _fit_whole(parts: list[pa.Table], setting: Setting) -> Model:
    corpus = setting.corpus(_union(parts), None)
    return _corrected(corpus, fit(corpus, setting.cardinality))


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


def _sample_of(rows: pa.Table, corpus: Corpus, sought: Array | None) -> Sample:
    return sample_of(corpus, None if sought is None else places_in(column(rows, "record"), sought))


def _followed(
    parts: list[pa.Table], anchors: pa.Table, frequencies: Frequencies, setting: Setting, sought: Array | None
) -> pa.Table:
    rows = _union(parts)
    sample = _sample_of(rows, setting.corpus(rows, frequencies), sought)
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


def _fit(
    parts: list[pa.Table], frequencies: Frequencies, setting: Setting, layout: Layout, sought: Array | None
) -> tuple[Model, bool]:
    """A model, and whether it is only a scout, to seek duplicates with."""
    rows = _union(parts)
    corpus = setting.corpus(rows, frequencies)
    first, second = map(len, _sample_records(layout, setting.sizes.sample))
    corpus.population = Population((layout.first_file, layout.total - layout.first_file), (first, second))
    sample, networks = _sample_of(rows, corpus, sought), shipped_networks()
    if not len(sample.anchored):
        return blank_model(corpus, setting.cardinality, networks), False
    belief = seed(sample)
    if sought is None and (prior := prior_model(corpus, sample, belief)):
        return prior, True
    model = model_from(corpus, sample, teach(sample, belief, networks, setting.cardinality), networks)
    return _corrected(corpus, model), False


def _shard_duplicates(scored: pa.Table, layout: Layout) -> Array:
    scores = column(scored, "score")
    ranks = sought_ranks(int((scores > HOPELESS).sum()), layout.total // layout.shards)[:: layout.shards]
    return pairs_of(column(scored, "pair"))[np.argsort(-scores, kind="stable")[ranks], 0]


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
