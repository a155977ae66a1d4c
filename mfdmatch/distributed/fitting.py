"""One machine's fit, on a stand-in for the table: its first records, which are a sample, and those that it asks for.

When the fit has a question about the whole table it stops. The cluster answers, and it starts again with the answer.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.blocking.learn_keys import Population
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.columns.distinct import packed_keys, running_total
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.distributed.arrays import column, joined, places_in, sorted_by, table_of
from mfdmatch.distributed.candidates import find_pairs
from mfdmatch.distributed.counting import count_values
from mfdmatch.distributed.deciding import Decided, outcome_of
from mfdmatch.distributed.scoring import score_candidates
from mfdmatch.distributed.search import index_shards, neighbours
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import in_order
from mfdmatch.distributed.tasks import Parts, each, keep, shared, task, values
from mfdmatch.pipeline.answers import Teaching, some_likely
from mfdmatch.pipeline.candidates import Blockers, choose_blockers
from mfdmatch.pipeline.clusters import verdict_on
from mfdmatch.pipeline.corpus import Corpus, has_pairs
from mfdmatch.pipeline.fit import fit, sought_ranks
from mfdmatch.pipeline.job import Labels
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.run import teaching_for
from mfdmatch.pipeline.timing import Stages
from mfdmatch.scoring.scorer import HOPELESS
from mfdmatch.scoring.verdict import Doubts


class _Question(Exception):
    """Its arguments are a model to seek duplicates with, or else records to find neighbours for, and at what ranks."""


class _StandIn(Corpus):
    def __init__(
        self, rows: pa.Table, frequencies: Frequencies, setting: Setting, layout: Layout, answers: list[Array]
    ) -> None:
        super().__init__(setting.job(rows), frequencies)
        self._numbers, self._answers = column(rows, "record"), iter(answers)
        first, second = (min(size, setting.sizes.leading) for size in layout.file_sizes)
        self.population = Population(layout.file_sizes, (first, second))

    def _ask(self, *question: Any) -> Array:
        if (answer := next(self._answers, None)) is None:
            raise _Question(*question)
        return places_in(self._numbers, answer)

    def neighbours(self, queries: Array, ranks: Array) -> Array:
        return self._ask(self._numbers[queries], ranks)

    def seek(self, prior: Model) -> Array:
        return self._ask(prior)


def _standing_in(layout: Layout, leading: int, asked: list[Array]) -> Array:
    """The smaller file, which the anchors come from, has to stay the smaller."""
    (first, second), starts = layout.file_sizes, (0, layout.file_sizes[0])
    records = np.concatenate(
        [np.arange(min(first, leading)), first + np.arange(min(second, leading)), *map(np.ravel, asked)]
    )
    records, larger = np.unique(records[records >= 0]), int(second >= first)
    enough = min(int(((records >= first) != larger).sum()) + 1, layout.file_sizes[larger])
    return np.union1d(records, starts[larger] + np.arange(enough))


def _attempt(work: Callable[..., Model], rows: pa.Table, facts: list[pa.Table], *arguments: Any) -> Any:
    try:
        return work(_StandIn(sorted_by(rows, "record"), *arguments), *facts)
    except _Question as question:
        return question.args


def _fit(corpus: _StandIn, cardinality: str) -> Model:
    return fit(corpus, cardinality, seek=lambda _, prior: corpus.seek(prior))


def _among(pairs: Array, records: Array) -> Array:
    ends = places_in(records, pairs_of(pairs))
    return pair_keys(*ends[(ends >= 0).all(axis=1)].T)


def _correct(
    corpus: _StandIn,
    model: Model,
    clusters: pa.Table,
    known: pa.Table,
    *candidates: Array,
    blockers: Blockers,
    doubts: Doubts,
) -> Model:
    verdict = verdict_on(corpus.job, model, doubts)
    unanswered = replace(outcome_of(corpus, model, clusters, known), blockers=blockers, verdict=verdict)
    vars(unanswered)["candidates"] = pairs_of(np.sort(np.concatenate(candidates)))  # or it would block the stand-in
    return Teaching(unanswered).corrected(corpus.job.labels)


def _fit_whole(parts: list[pa.Table], setting: Setting, options: Options) -> Model:
    corpus = setting.corpus(sorted_by(joined(parts), "record"), None)
    model = fit(corpus, options.cardinality)
    if not corpus.job.labels or not has_pairs(corpus.job):
        return model
    return teaching_for(corpus, model, options, Stages()).corrected(corpus.job.labels)


def _best_first(scored: pa.Table) -> pa.Table:
    """For each pair that is not hopeless, its first record under an integer that falls as its score rises."""
    hopeful = column(scored, "score") > HOPELESS
    bits = (np.float32(0) - column(scored, "score")[hopeful]).view(np.int32)
    return table_of(entry=packed_keys(bits ^ (bits >> 31 & 0x7FFFFFFF), column(scored, "pair")[hopeful] >> 32))


def _at_ranks(entries: Array, start: int, ranks: Array) -> Array:
    return entries[ranks[(ranks >= start) & (ranks < start + len(entries))] - start].astype(np.int32)


def _seek(shards: Shards, prior: Model) -> Array:
    model, doing = shared(prior), "looking for duplicates to learn from"
    scores = score_candidates(shards, model, find_pairs(shards, model, Blockers(prior.keys))[0], False)
    (runs,) = keep(doing, in_order(each(_best_first, scores.parts), scores.compared, shards.setting.sizes.entries))
    starts = running_total(np.array(values(doing, each(len, runs)))).tolist()
    return np.concatenate(values(doing, each(_at_ranks, runs, starts, sought_ranks(starts[-1], shards.layout.total))))


def _likely(known: pa.Table) -> tuple[Array, Array]:
    keys, scores = pair_keys(column(known, "record"), column(known, "other")), column(known, "score")
    keys = some_likely(keys, np.where(column(known, "rule") < 0, scores, 0))
    return keys, np.ones(len(keys))


def fit_on_cluster(shards: Shards, options: Options, decide: Callable[[Shards, Model], Decided]) -> Model:
    """`decide` applies a model: labels teach by what they say of the clusters that it finds without them."""
    setting, layout, doing = shards.setting, shards.layout, "fitting the weights"
    if shards.fit_one_task:  # the stand-in would be much of the table
        return values(doing, [task(_fit_whole, shards.rows, shards.shared, options)])[0]
    if not setting.plan.evidence or not all(layout.file_sizes[: 1 + setting.two_files]):  # nothing to compare
        sample = shards.fetch([task(_standing_in, layout, setting.sizes.leading, ())])
        return values(doing, [task(_fit_whole, sample, shards.shared, options)])[0]
    frequencies = count_values(shards)
    index = index_shards(shards, frequencies)

    def answered(
        work: Callable[..., Model], counts: Delayed, asked: list[Array], facts: Callable[[Parts], Parts]
    ) -> Model:
        answers: list[Array] = []
        while True:
            wanted = [task(_standing_in, layout, setting.sizes.leading, asked + answers)]
            call = task(_attempt, work, *shards.fetch(wanted), facts(wanted), counts, shards.shared, layout, answers)
            if isinstance(said := values(doing, [call])[0], Model):
                return said
            answers = [*answers, _seek(shards, *said) if len(said) == 1 else neighbours(shards, index, *said)]

    model = answered(partial(_fit, cardinality=options.cardinality), frequencies, [], lambda _: [])
    if not setting.labels:
        return model
    decided, held = decide(shards.with_setting(replace(setting, labels=Labels.none())), model), shared(model)
    likely = some_likely(*map(np.concatenate, zip(*values(doing, each(_likely, decided.known)), strict=True)))
    asked, known = [setting.labels.same, setting.labels.different, pairs_of(likely)], decided.known_by_shard(shards)
    blockers = choose_blockers(options.blocker, model, layout.total)
    pairs = find_pairs(shards, held, blockers)[0]

    def facts(wanted: Parts) -> Parts:
        about = (*shards.fetch(wanted, decided.clusters), *shards.fetch(wanted, known))
        return [held, *about, *each(_among, pairs, *wanted)]

    return answered(partial(_correct, blockers=blockers, doubts=decided.doubts), held.frequencies, asked, facts)
