"""Fit a model: the weights on a sample of neighbourhoods, then the keys that find its matches."""

from dataclasses import replace
from functools import partial

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.keys import Key, key_pairs
from mfdmatch.blocking.learn_keys import Matches, learn_keys
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys, pairs_of
from mfdmatch.blocking.terms import choose_terms
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.comparing.compare import WHOLE_ROW, find_swaps
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.constraints import Scored
from mfdmatch.pipeline.corpus import SMALL, Corpus, has_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.evidence import estimate_evidence
from mfdmatch.scoring.network import shipped_networks
from mfdmatch.scoring.refine import PLAUSIBLE
from mfdmatch.scoring.sample import ANCHORS, Sample, choose_anchors, draw_sample
from mfdmatch.scoring.scorer import HOPELESS
from mfdmatch.scoring.teacher import Estimate, seed, teach
from mfdmatch.scoring.weights import WIDTH, Weights

_ENOUGH_SEEDS = 100  # strong pairs among the anchors; with fewer, duplicates are too rare for a blind sample
_SOUGHT = 900


def sample_of(corpus: Corpus, sought: Array | None = None) -> tuple[Sample, list[tuple[int, int]]]:
    """The pairs to fit on, and the columns that are found to be swapped in some rows. Prospects are anchors too."""
    job = corpus.job
    anchors = choose_anchors(job.records)
    if sought is not None:
        anchors = sorted_unique(np.concatenate([anchors[: ANCHORS // 2], sought]))
    found = corpus.neighbours(anchors, RANKS)
    swaps = find_swaps(job.records, job.plan, pairs_of(neighbour_keys(anchors, found[:, :2])))
    comparer = corpus.comparer(swaps)
    if not len(comparer.how.columns):
        names = " and ".join(table.name for table in job.rows.tables)
        raise MfdmatchError(
            f"{names} have no column in common. Say which go together in a rules file: `pair A with B`."
        )
    search = partial(corpus.neighbours, ranks=RANKS)
    sample = draw_sample(comparer, anchors, found, search, job.labels.same, job.labels.different)
    return replace(sample, sought_out=sought is not None), swaps


def _keys(
    corpus: Corpus, sample: Sample, swaps: list[tuple[int, int]], chances: Array, importance: Array
) -> tuple[list[Key], float]:
    likely = (chances > 0.2) & (sample.anchored > 0)
    pairs, chances = sample.graph.pairs[likely], chances[likely]
    degrees = np.bincount(pairs.ravel(), np.repeat(chances, 2), sample.graph.size)[pairs].max(axis=1, initial=0)
    matches = Matches(sample.records[pairs], chances / np.sqrt(np.maximum(degrees, 1)))
    compared = corpus.comparer(swaps).how.columns[np.argsort(-importance, kind="stable")]
    columns = compared[compared != WHOLE_ROW].tolist()
    return learn_keys(corpus.job.records, corpus.rarity, columns, matches, corpus.frequencies.records)


def prior_model(corpus: Corpus, sample: Sample, swaps: list[tuple[int, int]], total: int) -> Model | None:
    """A model from prior evidence alone, to look for duplicates with; None if the sample has enough of them."""
    if total < 3 * sample.anchors or not len(sample.anchored):
        return None
    strong = (seed(sample).chances > 0.6) & (sample.anchored > 0)
    if strong.sum() >= _ENOUGH_SEEDS:
        return None
    evidence = estimate_evidence(sample, np.zeros(len(strong), np.float32))
    keys, recall = _keys(corpus, sample, swaps, strong.astype(np.float32), evidence.importance)
    job = corpus.job
    return Model(job.rules, job.schema, corpus.frequencies, [], swaps, evidence.as_weights(), keys, recall, "n:m")


def likely_duplicates(scored: Scored, total: int) -> Array:
    """Records of the best pairs: all from the very best, and ever fewer from further down."""
    order = np.argsort(-scored.scores, kind="stable")[: min(total // 8, int((scored.scores > HOPELESS).sum()))]
    ranks = np.geomspace(100, 100 + max(len(order), _SOUGHT), _SOUGHT).astype(np.int64) - 100
    return scored.pairs[order[ranks[ranks < len(order)]], 0]


def training_sample(corpus: Corpus) -> tuple[Sample, list[tuple[int, int]]]:
    """A blind sample or, where that shows too few duplicates to learn from, one that has sought them out."""
    records, (sample, swaps) = corpus.job.records, sample_of(corpus)
    scout = prior_model(
        corpus, sample, swaps, min(records.first_file, records.size - records.first_file) or records.size
    )
    if scout is None:
        return sample, swaps
    scored = score_pairs(corpus, scout, pairs_of(key_pairs(records, corpus.rarity, scout.keys)))
    return sample_of(corpus, likely_duplicates(scored, records.size))


def model_from(corpus: Corpus, sample: Sample, swaps: list[tuple[int, int]], estimate: Estimate) -> Model:
    job, large = corpus.job, corpus.frequencies.records > SMALL
    keys, recall = _keys(corpus, sample, swaps, estimate.chances, estimate.importance) if large else ([], 0.0)
    terms = choose_terms(job.records, corpus.frequencies, job.plan.comparators)
    return Model(
        job.rules,
        job.schema,
        corpus.frequencies,
        terms,
        swaps,
        estimate.weights,
        keys,
        recall,
        estimate.cardinality,
        estimate.match_rates,
    )


def fit(corpus: Corpus, cardinality: str = "auto") -> Model:
    job = corpus.job
    sample, swaps = training_sample(corpus) if has_pairs(job) else (None, [])
    if sample is None or not len(sample.anchored):
        weights = Weights(np.zeros((len(corpus.comparer([]).how.columns), WIDTH), np.float32), PLAUSIBLE - 1)
        return Model(
            job.rules, job.schema, corpus.frequencies, [], [], weights, [], 0.0, cardinality.replace("auto", "n:m")
        )
    return model_from(corpus, sample, swaps, teach(sample, shipped_networks(), cardinality))
