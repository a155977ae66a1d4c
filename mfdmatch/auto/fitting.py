"""Fit a model: the weights on a sample of neighbourhoods, then the keys that find its matches."""

from dataclasses import replace
from functools import partial

import numpy as np

from mfdmatch.auto.scoring import score_pairs
from mfdmatch.auto.space import SMALL, Space, has_pairs
from mfdmatch.blocking.keys import Key, key_pairs
from mfdmatch.blocking.learn_keys import Matches, learn_keys
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys, pairs_of
from mfdmatch.blocking.terms import choose_terms
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.deciding.evidence import estimate_evidence
from mfdmatch.deciding.network import shipped_networks
from mfdmatch.deciding.refine import PLAUSIBLE
from mfdmatch.deciding.sample import ANCHORS, Sample, choose_anchors, draw_sample
from mfdmatch.deciding.scorer import HOPELESS
from mfdmatch.deciding.teacher import Lesson, seed, teach
from mfdmatch.deciding.weights import WIDTH, Weights
from mfdmatch.errors import MfdmatchError
from mfdmatch.matching.compare import WHOLE_ROW, find_swaps
from mfdmatch.model import Model
from mfdmatch.native import Array
from mfdmatch.settle import Scored

_ENOUGH_SEEDS = 100  # strong pairs among the anchors; with fewer, duplicates are too rare for a blind sample
_PROSPECTS = 900


def sample_of(space: Space, prospects: Array | None = None) -> tuple[Sample, list[tuple[int, int]]]:
    """The pairs to fit on, and the columns that are found to be swapped in some rows. Prospects are anchors too."""
    job = space.job
    anchors = choose_anchors(job.records)
    if prospects is not None:
        anchors = sorted_unique(np.concatenate([anchors[: ANCHORS // 2], prospects]))
    found = space.neighbours(anchors, RANKS)
    swaps = find_swaps(job.records, job.plan, pairs_of(neighbour_keys(anchors, found[:, :2])))
    comparer = space.comparer(swaps)
    if not len(comparer.how.columns):
        names = " and ".join(table.name for table in job.rows.tables)
        raise MfdmatchError(
            f"{names} have no column in common. Say which go together in a rules file: `pair A with B`."
        )
    search = partial(space.neighbours, ranks=RANKS)
    sample = draw_sample(comparer, anchors, found, search, job.labels.same, job.labels.different)
    return replace(sample, prospected=prospects is not None), swaps


def _keys(
    space: Space, sample: Sample, swaps: list[tuple[int, int]], chances: Array, importance: Array
) -> tuple[list[Key], float]:
    likely = (chances > 0.2) & (sample.anchored > 0)
    pairs, chances = sample.graph.pairs[likely], chances[likely]
    degrees = np.bincount(pairs.ravel(), np.repeat(chances, 2), sample.graph.size)[pairs].max(axis=1, initial=0)
    matches = Matches(sample.records[pairs], chances / np.sqrt(np.maximum(degrees, 1)))
    compared = space.comparer(swaps).how.columns[np.argsort(-importance, kind="stable")]
    columns = compared[compared != WHOLE_ROW].tolist()
    return learn_keys(space.job.records, space.rarity, columns, matches, space.frequencies.records)


def scouting_model(space: Space, sample: Sample, swaps: list[tuple[int, int]], total: int) -> Model | None:
    """A model from prior evidence alone, to look for duplicates with; None if the sample has enough of them."""
    if total < 3 * sample.anchors or not len(sample.anchored):
        return None
    strong = (seed(sample).chances > 0.6) & (sample.anchored > 0)
    if strong.sum() >= _ENOUGH_SEEDS:
        return None
    evidence = estimate_evidence(sample, np.zeros(len(strong), np.float32))
    keys, recall = _keys(space, sample, swaps, strong.astype(np.float32), evidence.importance)
    job = space.job
    return Model(job.rules, job.schema, space.frequencies, [], swaps, evidence.as_weights(), keys, recall, "n:m")


def prospects_among(scored: Scored, total: int) -> Array:
    """Records of the best pairs: all from the very best, and ever fewer from further down."""
    order = np.argsort(-scored.scores, kind="stable")[: min(total // 8, int((scored.scores > HOPELESS).sum()))]
    ranks = np.geomspace(100, 100 + max(len(order), _PROSPECTS), _PROSPECTS).astype(np.int64) - 100
    return scored.pairs[order[ranks[ranks < len(order)]], 0]


def telling_sample(space: Space) -> tuple[Sample, list[tuple[int, int]]]:
    """A blind sample or, where that shows too few duplicates to learn from, one that has sought them out."""
    records, (sample, swaps) = space.job.records, sample_of(space)
    scout = scouting_model(
        space, sample, swaps, min(records.first_file, records.size - records.first_file) or records.size
    )
    if scout is None:
        return sample, swaps
    scored = score_pairs(space, scout, pairs_of(key_pairs(records, space.rarity, scout.keys)))
    return sample_of(space, prospects_among(scored, records.size))


def model_from(space: Space, sample: Sample, swaps: list[tuple[int, int]], lesson: Lesson) -> Model:
    job, large = space.job, space.frequencies.records > SMALL
    keys, recall = _keys(space, sample, swaps, lesson.chances, lesson.importance) if large else ([], 0.0)
    terms = choose_terms(job.records, space.frequencies, job.plan.comparators)
    return Model(
        job.rules,
        job.schema,
        space.frequencies,
        terms,
        swaps,
        lesson.weights,
        keys,
        recall,
        lesson.cardinality,
        lesson.company,
    )


def fit(space: Space, cardinality: str = "auto") -> Model:
    job = space.job
    sample, swaps = telling_sample(space) if has_pairs(job) else (None, [])
    if sample is None or not len(sample.anchored):
        weights = Weights(np.zeros((len(space.comparer([]).how.columns), WIDTH), np.float32), PLAUSIBLE - 1)
        return Model(
            job.rules, job.schema, space.frequencies, [], [], weights, [], 0.0, cardinality.replace("auto", "n:m")
        )
    return model_from(space, sample, swaps, teach(sample, shipped_networks(), cardinality))
