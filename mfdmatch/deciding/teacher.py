"""Fit a table's weights with no labels.

Mutual nearest neighbours seed the evidence. A shipped network turns column-blind summaries of that evidence into
chances, the table's own weights are fitted to those, and the two take turns. The networks were fitted on tables
with known answers, which is what keeps the loop from drifting to "same city" as plain EM does.
"""

from dataclasses import dataclass

import numpy as np

from mfdmatch.deciding.context import RIVAL_FEATURES, SHARED_FEATURES, as_assignment, write_rivals, write_shared
from mfdmatch.deciding.evidence import (
    PLAIN_SHARE,
    ROW_SIMILARITY,
    SHARE,
    SUMMARIES,
    TOTAL,
    Evidence,
    estimate_evidence,
    write_summaries,
)
from mfdmatch.deciding.network import Network, predict, sigmoid
from mfdmatch.deciding.sample import Sample
from mfdmatch.deciding.weights import Weights, fit_weights, score
from mfdmatch.native import Array


@dataclass(frozen=True)
class Belief:
    chances: Array  # for each pair of the sample
    weights: Weights | None = None


def squashed(logits: Array) -> Array:
    return np.arcsinh(logits * np.float32(0.5))


def seed(sample: Sample) -> Belief:
    """Pairs that are each other's best, the more so the more they agree."""
    out = np.empty((SUMMARIES + RIVAL_FEATURES, len(sample.anchored)), np.float32)
    write_summaries(sample, estimate_evidence(sample, np.zeros(out.shape[1], np.float32)), out)
    write_rivals(sample.graph, out[TOTAL] + out[SHARE], -3.0, sample.searched, out, SUMMARIES)
    return Belief((out[SUMMARIES] >= 0) * out[SHARE] ** 2)


def weigh(sample: Sample, belief: Belief, evidence: Evidence) -> Weights:
    """Fit the table's own weights to the present chances."""
    amounts = (sample.anchored > 0).astype(np.float32)
    return fit_weights(sample.compared, belief.chances, amounts, evidence.as_weights(), belief.weights)


def describe(sample: Sample, belief: Belief, learned: bool) -> tuple[Array, Weights | None]:
    """Feature, pair -> what the networks see. Once `learned`, that includes the verdict of the table's weights."""
    evidence, graph = estimate_evidence(sample, belief.chances), sample.graph
    rows = SUMMARIES + 3 * RIVAL_FEATURES + SHARED_FEATURES + 3 + learned * (RIVAL_FEATURES + 1)
    out = np.empty((rows, len(belief.chances)), np.float32)
    write_summaries(sample, evidence, out)
    at = SUMMARIES
    for scores, floor in ((out[TOTAL], -3.0), (out[SHARE], 0.0), ((out[PLAIN_SHARE] + out[ROW_SIMILARITY]) / 2, 0.0)):
        write_rivals(graph, scores, floor, sample.searched, out, at)
        at += RIVAL_FEATURES
    weights = weigh(sample, belief, evidence) if learned else None
    logits = score(weights or evidence.as_weights(), sample.compared)
    write_shared(graph, sigmoid(logits) if learned else sigmoid(12 * (out[SHARE] - 0.7)), out, at)
    at += SHARED_FEATURES
    out[at] = sample.two_files
    out[at + 1] = squashed(as_assignment(graph, logits + 2)) if sample.two_files else 0
    out[at + 2] = np.average(out[SHARE], weights=belief.chances + 1e-9)
    if learned:
        out[at + 3] = squashed(logits)
        write_rivals(graph, out[at + 3], -3.0, sample.searched, out, at + 4)
    return out, weights


@dataclass(frozen=True)
class Lesson:
    chances: Array
    weights: Weights
    importance: Array  # for each comparison
    cardinality: str


def infer_cardinality(sample: Sample, chances: Array) -> str:
    """A file is `n` if records of the other file often have several likely matches in it."""
    partners = np.bincount(sample.graph.pairs[chances > 0.5].ravel(), minlength=sample.graph.size)
    limits = []
    for other_file in (sample.second_file, ~sample.second_file):
        counts = partners[other_file & sample.searched]
        limits.append("n" if (counts > 1).sum() > 0.12 * (counts > 0).sum() else "1")
    return ":".join(limits).replace("n:n", "n:m") if sample.two_files else "n:m"


def teach(sample: Sample, networks: dict[str, Network], cardinality: str) -> Lesson:
    belief = seed(sample)
    for learned, name in enumerate(("first", "second")):
        features, weights = describe(sample, belief, bool(learned))
        belief = Belief(sigmoid(predict(networks[name], features)), weights)
    evidence = estimate_evidence(sample, belief.chances)
    cardinality = infer_cardinality(sample, belief.chances) if cardinality == "auto" else cardinality
    return Lesson(belief.chances, weigh(sample, belief, evidence), evidence.importance, cardinality)
