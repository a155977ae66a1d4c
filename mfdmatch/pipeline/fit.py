"""Fit a model: sample neighbourhoods, estimate the match weights on them, and learn keys that find the matches."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mfdmatch._native import Array, at_once
from mfdmatch.blocking.keys import Key, key_pairs
from mfdmatch.blocking.learn_keys import WINDOWS, Matches, learn_keys
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys, pair_keys, pairs_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.comparing.comparisons import WHOLE_ROW, find_swaps
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.candidates import ENOUGH_RECALL
from mfdmatch.pipeline.corpus import SMALL, ComparedPairs, Corpus, has_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.evidence import estimate_evidence
from mfdmatch.scoring.interactions import Interactions
from mfdmatch.scoring.network import HALFWAY, Network, shipped_networks
from mfdmatch.scoring.refine import PLAUSIBLE
from mfdmatch.scoring.sample import ANCHORS, Sample, choose_anchors, draw_sample
from mfdmatch.scoring.scorer import HOPELESS, Scorer
from mfdmatch.scoring.teacher import Belief, Estimate, has_large_clusters, seed, teach
from mfdmatch.scoring.weights import WIDTH, Weights, score

Networks = dict[str, Network]
Seek = Callable[[Corpus, Model], Array]  # `likely_duplicates`, for a corpus that is only part of its table

_ENOUGH_SEEDS = 100  # strong pairs among the anchors; with fewer, duplicates are too rare for a blind sample
_SOUGHT = 900
_LEVELLED_FROM = 0.45  # as a match rate: about 3 partners a row. With fewer, what the network parts is mostly relatives
_UNSEEN = 0.25  # with much less, rows that have few values chain clusters together
_WORTH_FINDING = 0.2  # the probability from which a pair is one that keys should find


def fit(corpus: Corpus, cardinality: str = "auto", networks: Networks | None = None, seek: Seek | None = None) -> Model:
    networks = networks or shipped_networks()
    if not has_pairs(corpus.job):
        return blank_model(corpus, cardinality, networks)
    sample, belief = training_sample(corpus, seek)
    if not len(sample.anchored):
        return blank_model(corpus, cardinality, networks)
    if sample.anchors == sum(corpus.population.sizes):
        corpus.sampled = ComparedPairs(pair_keys(*sample.records[sample.graph.pairs].T), sample.compared)
    return model_from(corpus, sample, teach(sample, belief, networks, cardinality), networks)


def training_sample(corpus: Corpus, seek: Seek | None = None) -> tuple[Sample, Belief]:
    """A blind sample or, where that shows too few duplicates to learn from, one that has sought them out; seeded."""
    sample = sample_of(corpus)
    belief = seed(sample)
    if (prior := prior_model(corpus, sample, belief)) is None:
        return sample, belief
    sample = sample_of(corpus, (seek or likely_duplicates)(corpus, prior))
    return sample, seed(sample)


def sample_of(corpus: Corpus, sought: Array | None = None) -> Sample:
    """Anchors with their neighbours. The nearest also show which columns swap, and which terms are optional."""
    job, anchors = corpus.job, choose_anchors(corpus.job.records)
    if not len(corpus.comparer([]).how.columns):
        names = " and ".join(table.name for table in job.rows.tables)
        raise MfdmatchError(
            f"{names} have no column in common. Say which go together in a rules file: `pair A with B`."
        )
    if sought is not None:
        anchors = sorted_unique(np.concatenate([anchors[: ANCHORS // 2], sought]))
    found = corpus.neighbours(anchors, RANKS)
    nearest = pairs_of(neighbour_keys(anchors, found[:, :2]))
    swaps = find_swaps(job.records, job.plan, nearest)
    corpus.learn_habits(swaps, nearest)
    sample = draw_sample(corpus.comparer(swaps), anchors, found, corpus.neighbours, swaps, corpus.population)
    return replace(sample, sought_out=sought is not None)


def prior_model(corpus: Corpus, sample: Sample, seeds: Belief) -> Model | None:
    """A model from prior evidence alone, to look for duplicates with; None if the sample has enough of them."""
    strong, sizes = (seeds.chances > 0.6) & (sample.anchored > 0), corpus.population.sizes
    if (min(sizes) or max(sizes)) < 3 * sample.anchors or not len(strong) or strong.sum() >= _ENOUGH_SEEDS:
        return None
    evidence = estimate_evidence(sample, np.zeros(len(strong), np.float32))
    keys, recall = _keys(corpus, sample, strong.astype(np.float32), evidence.importance)
    blank = blank_model(corpus, "n:m", shipped_networks())
    return replace(
        blank,
        swaps=sample.swaps,
        scorer=_screened(corpus, sample, Scorer(evidence.as_weights())),
        keys=keys,
        key_recall=recall,
    )


def sought_ranks(hopeful: int, records: int) -> Array:
    """Places among the pairs that are not hopeless: all of the very best, and ever fewer from further down."""
    count = min(records // 8, hopeful)
    ranks = np.geomspace(100, 100 + max(count, _SOUGHT), _SOUGHT).astype(np.int64) - 100
    return ranks[ranks < count]


def likely_duplicates(corpus: Corpus, prior: Model) -> Array:
    """The first records of some of the best pairs."""
    records = corpus.job.records
    pairs, scores = score_pairs(corpus, prior, pairs_of(key_pairs(records, corpus.rarity, prior.keys)))
    return pairs[np.argsort(-scores, kind="stable")[sought_ranks(int((scores > HOPELESS).sum()), records.size)], 0]


def _keys(corpus: Corpus, sample: Sample, chances: Array, importance: Array) -> tuple[list[Key], float]:
    """Keys that find the likely matches, and the share of them that they should find."""
    pairs, chances = sample.records[sample.graph.pairs], chances * (sample.anchored > 0)
    pairs, chances = pairs[chances > _WORTH_FINDING], chances[chances > _WORTH_FINDING]
    ends = np.unique(pairs, return_inverse=True)[1].reshape(-1, 2)
    degrees = np.bincount(ends.ravel(), np.repeat(chances, 2))[ends].max(axis=1, initial=1)
    compared = corpus.comparer([]).how.columns[np.argsort(-importance, kind="stable")]
    columns = compared[compared != WHOLE_ROW].tolist()
    usual = np.sort(degrees)[[(len(degrees) - 1) // 2, len(degrees) // 2]].mean() if len(degrees) else 1
    matches = Matches(pairs, chances / np.sqrt(degrees), round(usual))
    return learn_keys(corpus.job.records, corpus.rarity, columns, sample.swaps, matches, corpus.population)


def _screened(corpus: Corpus, sample: Sample, scorer: Scorer) -> Scorer:
    return scorer.screened(corpus.comparer(sample.swaps), sample.records[sample.graph.pairs], sample.compared)


def _interactions(sample: Sample, estimate: Estimate, network: Network) -> Interactions:
    interactions = Interactions.of(estimate.description, network)
    if estimate.match_rates[1] < _LEVELLED_FROM:
        return interactions
    weights = score(estimate.weights, sample.compared)
    hopeful = sample.taught[weights[sample.taught] > HOPELESS]
    return interactions.levelled(sample.compared.take(hopeful), weights[hopeful], estimate.chances[hopeful].sum())


def model_from(corpus: Corpus, sample: Sample, estimate: Estimate, networks: Networks) -> Model:
    large = corpus.frequencies.records > SMALL

    def fitted_scorer() -> Scorer:
        # A large `weight` has said how the columns count, and what they mean must not overrule it.
        interactions = None if sample.stress.any() else _interactions(sample, estimate, networks["pair"])
        return Scorer(estimate.weights, interactions)

    if large:
        found, scorer = at_once(
            lambda: _keys(corpus, sample, estimate.chances, estimate.importance),
            lambda: _screened(corpus, sample, fitted_scorer()),
        )
    else:
        found, scorer = ([], 0.0), fitted_scorer()
    keys, recall = found
    if recall < ENOUGH_RECALL and not has_large_clusters(estimate.match_rates):
        # The neighbour search will join them, and wide windows would double the pairs for what it finds anyway.
        keys = [key._replace(window=WINDOWS[0]) for key in keys]
    return replace(
        blank_model(corpus, estimate.cardinality, networks),
        swaps=sample.swaps,
        scorer=scorer,
        keys=keys,
        key_recall=recall,
        match_rates=estimate.match_rates,
        large_clusters=has_large_clusters(estimate.match_rates),
        disagreement=estimate.disagreement,
    )


def blank_model(corpus: Corpus, cardinality: str, networks: Networks) -> Model:
    """A model that matches nothing."""
    comparisons = len(corpus.comparer([]).how.columns)
    return Model(
        rules=corpus.job.rules,
        schema=corpus.job.schema,
        frequencies=corpus.frequencies,
        swaps=[],
        scorer=Scorer(Weights(np.zeros((comparisons, WIDTH), np.float32), PLAUSIBLE - 1)),
        keys=[],
        key_recall=0.0,
        cardinality=cardinality.replace("auto", "n:m"),
        match_rates=(0.0, 0.0),
        large_clusters=False,
        disagreement=np.ones(comparisons, np.float32),
        refine=networks["refine"],
        cores=networks["cores"],
        trust=HALFWAY,
        unseen=_UNSEEN,
    )
