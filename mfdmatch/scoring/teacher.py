"""Fit a table's match weights with no labels.

Mutual nearest neighbours seed the evidence. A shipped network turns a description of each pair into a probability,
the table's own weights are fitted to those, and the two take turns. The networks were fitted on tables with known
answers, which is what keeps the loop from drifting to "same city" as plain EM does.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mfdmatch._native import Array, in_parallel
from mfdmatch.comparing.vector import EQUAL, SIMILARITY, Compared
from mfdmatch.scoring.cells import Cells, describe_cells, folded, pooled
from mfdmatch.scoring.context import as_assignment, curve, drops, rivals, shared_neighbours, squashed
from mfdmatch.scoring.evidence import Evidence, estimate_evidence, summaries
from mfdmatch.scoring.network import Features, Network, predict, sigmoid
from mfdmatch.scoring.sample import Sample
from mfdmatch.scoring.weights import Weights, fit_weights, score

_MOST_ROUNDS, _SETTLED = 2, 0.2  # the second network is asked again while this share of the matches still changes
_RUNAWAY, _FEW_MATCHES = 0.2, 10  # in the log of the count of matches; and the count that is added to it
IDENTICAL = 12.0  # log odds of rows equal in every column. Most are one record already, so no network has seen many.
_PER_STRESS = 4.0  # log odds for agreeing in the columns that have a large `weight`, for each step of it
_LARGE_CLUSTERS = 0.68  # as a match rate: about 9 partners a row, past which k-means cells keep more of the pairs
_SHARPNESS = 1.5  # doubt about the whole table would flatten every weight, so the probabilities are sharpened
_PLURAL_FILE = 0.12  # a file is `n` if this share of the other file's matched records have several matches in it


@dataclass(frozen=True)
class Belief:
    chances: Array  # for each pair of the sample
    logits: Array | None = None  # as the last network gave them
    weights: Weights | None = None


@dataclass(frozen=True)
class Description:
    """What a network sees of the sample's pairs."""

    features: Features
    cell_names: list[str]
    cells: Cells
    weights: Weights | None


@dataclass(frozen=True)
class Estimate:
    chances: Array
    weights: Weights
    importance: Array  # for each comparison
    disagreement: Array  # for each comparison: the share of matches that differ in it
    cardinality: str
    match_rates: tuple[float, float]
    description: Description  # of each pair by its own cells alone


def seed(sample: Sample) -> Belief:
    """Pairs that are each other's best, the more so the more they agree."""
    seen = summaries(sample, estimate_evidence(sample, np.zeros(len(sample.anchored), np.float32)))
    share = seen["share that agrees"]
    lead = rivals("seed", sample.graph, seen["total evidence"] + share, -3.0, sample.searched)["seed: least lead"]
    return Belief((lead >= 0) * share**2)


def _fit_to(sample: Sample, belief: Belief, evidence: Evidence) -> Weights:
    pairs = Compared.joined([sample.compared.take(sample.taught), sample.unlike])
    targets = np.zeros(len(pairs.facets), np.float32)
    chances = belief.chances[sample.taught]
    targets[: len(chances)] = chances**_SHARPNESS / (chances**_SHARPNESS + (1 - chances) ** _SHARPNESS)
    draws = sample.draws[sample.taught]
    draws = np.append(draws / draws.max(initial=1e-9), np.linspace(0, 1, len(targets) - len(draws), endpoint=False))
    return fit_weights(pairs, targets, draws, evidence.as_weights(), belief.weights)


def _partners(sample: Sample, chances: Array) -> Array:
    return np.bincount(sample.graph.pairs.ravel(), np.repeat(chances, 2), sample.graph.size)


def _plural_shares(sample: Sample, chances: Array) -> list[float]:
    """For each file: of the other file's records that have a likely match in it, the share that have several."""
    partners = _partners(sample, chances > 0.5)
    files = (sample.second_file, ~sample.second_file) if sample.two_files else (True, True)
    return [
        (partners[file & sample.searched] > 1).sum() / ((partners[file & sample.searched] > 0).sum() + 2)
        for file in files
    ]


def _table_facts(sample: Sample, evidence: Evidence) -> Features:
    return {"table: two files": float(sample.two_files), "table: size": min(-evidence.prior / 8, 1.6)}


def describe(sample: Sample, belief: Belief) -> Description:
    """After the first round, this includes the verdicts of the last network and of the table's weights."""
    evidence, graph, known = estimate_evidence(sample, belief.chances), sample.graph, sample.searched
    weights = None if belief.logits is None else _fit_to(sample, belief, evidence)
    own, seen = score(weights or evidence.as_weights(), sample.compared), summaries(sample, evidence)
    share, weight = seen["share that agrees"], squashed(own)
    last = share * 4 - 2 if belief.logits is None else squashed(belief.logits)
    likeness = (seen["plain share"] + seen["row similarity"]) / 2
    blend, counted = (share + 2 * likeness) / 3, sample.anchored > 0
    features = {
        **seen,
        **_table_facts(sample, evidence),
        "match weight": weight,
        "last verdict": last,
        "as an assignment": squashed(as_assignment(graph, own + 2)) if sample.two_files else 0.0,
        "table: duplicates were sought": float(sample.sought_out),
        "table: plural share": max(_plural_shares(sample, belief.chances if weights else (share > 0.7) & (own > 0))),
        "table: matched share": _partners(sample, belief.chances)[known].clip(0, 1).mean(),
        "table: usual agreement": np.average(share, weights=belief.chances + 1e-9),
        "table: usual evidence": np.average(seen["total evidence"], weights=belief.chances + 1e-9),
    }
    around: list[Callable[[], Features]] = [
        partial(shared_neighbours, graph, belief.chances if weights else sigmoid(12 * (share - 0.7))),
        partial(drops, "likeness", graph, blend, 0.0, known),
        partial(drops, "match weight", graph, weight, -2.5, known),
        partial(rivals, "match weight", graph, weight, -3.0, known),
        partial(rivals, "last verdict", graph, last, -3.0, known),
        partial(rivals, "likeness", graph, likeness, 0.0, known),
        partial(curve, "likeness", blend, counted, sample.anchors, 0.0, 1.0),
        partial(curve, "match weight", weight, counted, sample.anchors, -2.5, 3.0),
    ]
    for found in in_parallel(operator.call, around):
        features |= found
    return Description(features, *describe_cells(sample, evidence, weights), weights)


def believe(sample: Sample, description: Description, network: Network) -> Belief:
    units = folded(description.cell_names, description.cells, network)
    logits = predict(network, description.features | pooled(sample.compared, units))
    if (stressed := sample.stress > 0).any():
        agreement = (sample.compared.facets[:, stressed, SIMILARITY].min(axis=1) / np.float32(255)) ** 4
        logits += _PER_STRESS * sample.stress.max() * agreement
    logits[sample.compared.identical()] = IDENTICAL
    return Belief(sigmoid(logits), logits, description.weights)


def _cardinality(sample: Sample, chances: Array) -> str:
    limits = ["n" if share > _PLURAL_FILE else "1" for share in _plural_shares(sample, chances > 0.7)]
    return ":".join(limits).replace("n:n", "n:m") if sample.two_files else "n:m"


def match_rates_of(partners: Array, second_file: Array) -> tuple[float, float]:
    """The share of records with a match (of two files, the higher), and their number of matches, from 0 to 1."""
    matched = [partners[file].clip(0, 1).sum() / (file.sum() + 2) for file in (second_file, ~second_file)]
    usual = (partners**2).sum() / (partners.sum() + 1)
    return round(float(max(matched)), 3), round(float(usual / (usual + 4)), 3)


def has_large_clusters(match_rates: tuple[float, float]) -> bool:
    return match_rates[1] > _LARGE_CLUSTERS


def rate_facts(match_rates: tuple[float, float]) -> Features:
    return {"table: matched share": match_rates[0], "table: cluster size": match_rates[1]}


def conclude(sample: Sample, belief: Belief, cardinality: str) -> Estimate:
    evidence = estimate_evidence(sample, belief.chances)
    weights, known = _fit_to(sample, belief, evidence), sample.searched
    match_rates = match_rates_of(_partners(sample, belief.chances)[known], sample.second_file[known])
    taught, learned = belief.chances[sample.taught], sigmoid(score(weights, sample.compared)[sample.taught])
    facts = {
        **_table_facts(sample, evidence),
        **rate_facts(match_rates),
        "table: matches seen": np.log1p(taught.sum()) / 5,
        "table: weights agree with the teacher": 2 * (taught @ learned) / (taught.sum() + learned.sum() + 1),
    }
    return Estimate(
        chances=belief.chances,
        weights=weights,
        importance=evidence.importance,
        disagreement=(1 - evidence.matches[:, EQUAL]).astype(np.float32),
        cardinality=_cardinality(sample, belief.chances) if cardinality == "auto" else cardinality,
        match_rates=match_rates,
        description=Description(facts, *describe_cells(sample, evidence, weights), weights),
    )


def _is_running_away(beliefs: list[Belief]) -> bool:
    """Rounds that near an answer add ever less. If they add more, each is only taking the last one's word."""
    growth = np.diff(np.log([(belief.chances > 0.5).sum() + _FEW_MATCHES for belief in beliefs[-3:]]))
    return len(growth) == 2 and bool(growth[1] > max(growth[0], 0) + _RUNAWAY)


def _between(earlier: Belief, later: Belief) -> Belief:
    assert earlier.logits is not None and later.logits is not None
    logits = (earlier.logits + later.logits) / 2
    return Belief(sigmoid(logits), logits, later.weights)


def teach(sample: Sample, belief: Belief, networks: dict[str, Network], cardinality: str) -> Estimate:
    """`belief` is the seed."""
    beliefs = [believe(sample, describe(sample, belief), networks["first"])]
    while len(beliefs) <= _MOST_ROUNDS:
        beliefs.append(believe(sample, describe(sample, beliefs[-1]), networks["second"]))
        before, after = (belief.chances for belief in beliefs[-2:])
        if _is_running_away(beliefs):
            return conclude(sample, _between(*beliefs[-3:-1]), cardinality)
        if np.abs(after - before).sum() < _SETTLED * (before.sum() + 1):
            break
    return conclude(sample, beliefs[-1], cardinality)
