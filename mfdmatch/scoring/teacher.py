"""Fit a table's weights with no labels.

Mutual nearest neighbours seed the evidence. A shipped network turns a column-blind description of each pair into a
chance, the table's own weights are fitted to those chances, and the two take turns. The networks were fitted on
tables with known answers, which is what keeps the loop from drifting to "same city" as plain EM does.
"""

from dataclasses import dataclass, replace

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.records import HANDFUL
from mfdmatch.scoring.cells import Cells, describe_cells, write_pooled
from mfdmatch.scoring.context import (
    RIVAL_FEATURES,
    SHARED_FEATURES,
    as_assignment,
    squashed,
    write_curve,
    write_drops,
    write_rivals,
    write_shared,
)
from mfdmatch.scoring.evidence import (
    PLAIN_SHARE,
    ROW_SIMILARITY,
    SHARE,
    SUMMARIES,
    TOTAL,
    Evidence,
    estimate_evidence,
    write_summaries,
)
from mfdmatch.scoring.network import Network, predict, sigmoid
from mfdmatch.scoring.sample import Sample
from mfdmatch.scoring.weights import Weights, fit_weights, score

ROUNDS = ("first", "second")  # the names of their networks
_SHARPNESS = 1.5
_BOLDNESS = 0.6  # log odds added: a missed kind of match is never learned, while a wrong one is often outvoted
_LABEL_WORTH = 12.0  # a marked pair counts for this many unmarked ones


@dataclass(frozen=True)
class Belief:
    chances: Array  # for each pair of the sample
    logits: Array | None = None  # as the last network gave them
    weights: Weights | None = None


@dataclass(frozen=True)
class Description:
    features: Array  # feature, pair
    cells: Cells
    weights: Weights | None


@dataclass(frozen=True)
class Estimate:
    chances: Array
    weights: Weights
    importance: Array  # for each comparison
    cardinality: str
    match_rates: tuple[float, float]


def seed(sample: Sample) -> Belief:
    """Pairs that are each other's best, the more so the more they agree."""
    out = np.empty((SUMMARIES + RIVAL_FEATURES, len(sample.anchored)), np.float32)
    write_summaries(sample, estimate_evidence(sample, np.zeros(out.shape[1], np.float32)), out)
    write_rivals(sample.graph, out[TOTAL] + out[SHARE], -3.0, sample.searched, out, SUMMARIES)
    chances = (out[SUMMARIES] >= 0) * out[SHARE] ** 2
    chances[sample.labelled] = sample.labels
    return Belief(chances)


def weigh(sample: Sample, belief: Belief, evidence: Evidence) -> Weights:
    """Fit the table's own weights to the present chances."""
    amounts, targets = (
        np.ones(len(sample.training_pairs.facets), np.float32),
        np.zeros(len(sample.training_pairs.facets), np.float32),
    )
    amounts[np.searchsorted(sample.taught, sample.labelled)] = _LABEL_WORTH
    # Doubt about the whole table would flatten every weight, so the chances are sharpened.
    chances = belief.chances[sample.taught]
    targets[: len(chances)] = chances**_SHARPNESS / (chances**_SHARPNESS + (1 - chances) ** _SHARPNESS)
    return fit_weights(sample.training_pairs, targets, amounts, evidence.as_weights(), belief.weights)


def _plural_shares(sample: Sample, chances: Array) -> list[float]:
    """For each file: of the other file's records that have a likely match in it, the share that have several."""
    partners = np.bincount(sample.graph.pairs[chances > 0.5].ravel(), minlength=sample.graph.size)
    files = (sample.second_file, ~sample.second_file) if sample.two_files else (True, True)
    return [
        (partners[file & sample.searched] > 1).sum() / ((partners[file & sample.searched] > 0).sum() + 2)
        for file in files
    ]


def describe(sample: Sample, belief: Belief) -> Description:
    """What a network sees. After the first round, that includes the verdicts of the last and of the table's weights."""
    evidence, graph, learned = estimate_evidence(sample, belief.chances), sample.graph, belief.logits is not None
    weights = weigh(sample, belief, evidence) if learned else None
    own = score(weights or evidence.as_weights(), sample.compared)
    last = own if belief.logits is None else belief.logits
    out = np.empty((SUMMARIES + 3 * RIVAL_FEATURES + SHARED_FEATURES + 10 + 16, len(own)), np.float32)
    write_summaries(sample, evidence, out)
    at, own_row, last_row = SUMMARIES + 10, SUMMARIES, SUMMARIES + 1
    out[own_row], out[last_row] = squashed(own), squashed(last) if learned else out[SHARE] * 4 - 2
    out[SUMMARIES + 2] = squashed(as_assignment(graph, own + 2)) if sample.two_files else 0
    plural = _plural_shares(sample, belief.chances if learned else (out[SHARE] > 0.7) & (own > 0))
    matched = np.bincount(graph.pairs[belief.chances > 0.5].ravel(), minlength=graph.size)[sample.searched] > 0
    usual = [np.average(out[row], weights=belief.chances + 1e-9) for row in (SHARE, TOTAL)]
    out[SUMMARIES + 3 : at] = np.array(
        [sample.sought_out, sample.two_files, max(plural), matched.mean(), *usual, max(evidence.prior / 8, -1.25)]
    )[:, None]
    for scores, floor in (
        (out[own_row], -3.0),
        (out[last_row], -3.0),
        ((out[PLAIN_SHARE] + out[ROW_SIMILARITY]) / 2, 0.0),
    ):
        write_rivals(graph, scores, floor, sample.searched, out, at)
        at += RIVAL_FEATURES
    write_shared(graph, belief.chances if learned else sigmoid(12 * (out[SHARE] - 0.7)), out, at)
    at += SHARED_FEATURES
    blend = (out[SHARE] + out[PLAIN_SHARE] + out[ROW_SIMILARITY]) / 3
    for scores, low, high in ((blend, 0.0, 1.0), (out[own_row], -2.5, 2.5) if learned else (out[TOTAL], -2.5, 3.0)):
        write_drops(graph, scores, low, sample.searched, out, at)
        write_curve(scores, sample.anchored > 0, sample.anchors, low, high, out, at + 4)
        at += 8
    return Description(out, describe_cells(sample, evidence, weights), weights)


def believe(sample: Sample, description: Description, network: Network) -> Belief:
    pooled = np.empty((len(network.cells), len(sample.anchored)), np.float32)
    write_pooled(sample.compared, description.cells, network.cells, pooled)
    logits = predict(network, np.concatenate([description.features, pooled])) + np.float32(_BOLDNESS)
    logits[sample.labelled] = 16 * sample.labels - 8
    return Belief(sigmoid(logits), logits, description.weights)


def infer_cardinality(sample: Sample, chances: Array) -> str:
    """A file is `n` if records of the other file often have several likely matches in it."""
    limits = ["n" if share > 0.12 else "1" for share in _plural_shares(sample, chances > 0.7)]
    return ":".join(limits).replace("n:n", "n:m") if sample.two_files else "n:m"


def _match_rates(sample: Sample, chances: Array) -> tuple[float, float]:
    """The share of records with a match (of two files, the higher), and their number of matches, from 0 to 1."""
    partners = np.bincount(sample.graph.pairs.ravel(), np.repeat(chances, 2), sample.graph.size)
    matched = [
        partners[file & sample.searched].clip(0, 1).sum() / ((file & sample.searched).sum() + 2)
        for file in (sample.second_file, ~sample.second_file)
    ]
    usual = (partners[sample.searched] ** 2).sum() / (partners[sample.searched].sum() + 1)
    return round(float(max(matched)), 3), round(float(usual / (usual + 4)), 3)


def _within_reason(sample: Sample, belief: Belief, evidence: Evidence) -> Belief:
    """Bound the networks where a table gives them nothing to compare with: a few rows, or all rows alike."""
    out = np.empty((SUMMARIES, len(belief.chances)), np.float32)
    write_summaries(sample, evidence, out)
    agreement, chances = np.maximum(out[PLAIN_SHARE], out[ROW_SIMILARITY] * (evidence.whole_row >= 0)), belief.chances
    if sample.rivals <= HANDFUL:
        chances = np.minimum(chances, sigmoid(30 * (agreement - 0.42)))
    if sample.all_alike:
        chances = np.maximum(chances, sigmoid(20 * (agreement - 0.55)))
    chances[sample.labelled] = belief.chances[sample.labelled]
    return replace(belief, chances=chances)


def conclude(sample: Sample, belief: Belief, cardinality: str) -> Estimate:
    evidence = estimate_evidence(sample, belief.chances)
    if sample.rivals <= HANDFUL or sample.all_alike:
        belief = _within_reason(sample, belief, evidence)
        evidence = estimate_evidence(sample, belief.chances)
    cardinality = infer_cardinality(sample, belief.chances) if cardinality == "auto" else cardinality
    return Estimate(
        belief.chances,
        weigh(sample, belief, evidence),
        evidence.importance,
        cardinality,
        _match_rates(sample, belief.chances),
    )


def teach(sample: Sample, networks: dict[str, Network], cardinality: str) -> Estimate:
    belief = seed(sample)
    for name in ROUNDS:
        belief = believe(sample, describe(sample, belief), networks[name])
    return conclude(sample, belief, cardinality)
