"""Training examples for each network, from one table."""

import numpy as np
from scipy import sparse

from benchmarks.training.cases import Case
from benchmarks.training.descent import Examples
from mfdmatch.comparing.measures import LEVEL
from mfdmatch.pipeline.constraints import Components
from mfdmatch.scoring.cores import Rivals
from mfdmatch.scoring.evidence import SHARE
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.teacher import Belief, Description
from mfdmatch.scoring.weights import Weights, evidence_by_comparison


def _choose(case: Case, truth: np.ndarray, likely: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mostly the pairs that are hard, and how many pairs each stands for."""
    chances = np.where(truth, 0.15 + np.minimum(1, 3 * (1 - likely)), likely.clip(0.02, 1)) * usable
    chances = np.minimum(1, chances * 1300 * max(1, case.weight) ** 0.7 / (chances.sum() + 1e-9))
    chosen = np.flatnonzero(np.random.default_rng(1).random(len(truth)) < chances)
    return chosen, 1 / chances[chosen]


def _without_cells(features: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Examples:
    none = np.zeros((0, 2), np.float32)
    return Examples(features.T.copy(), truth.astype(np.float32), weights, np.zeros(len(truth), int), none[:, :1], none)


def teacher_examples(case: Case, belief: Belief, description: Description) -> Examples:
    sample, features, cells = case.sample, description.features, description.cells
    truth = np.equal(*case.entity[sample.records[sample.graph.pairs]].T)
    usable = (sample.anchored > 0) & sample.compared.facets[:, :, LEVEL].any(axis=1)
    chosen, amounts = _choose(case, truth, np.maximum(0.7 * features[SHARE] ** 3, belief.chances), usable)
    examples = _without_cells(
        features[:, chosen], truth[chosen], amounts * case.worth((truth & usable).sum(), sample.anchors)
    )
    compared = sample.compared.take(chosen)
    pair, comparison = np.nonzero(compared.facets[:, :, LEVEL])
    tables = np.ascontiguousarray(cells.tables.transpose(2, 0, 1))
    examples.cells = np.stack(
        [evidence_by_comparison(Weights(table, 0.0), compared)[pair, comparison] for table in tables], axis=1
    )
    examples.counts, examples.shares = np.bincount(pair, minlength=len(chosen)), cells.shares[comparison]
    examples.shares[:, 1] /= np.bincount(pair, examples.shares[:, 1])[pair]
    return examples


def pair_examples(case: Case, components: Components, features: np.ndarray) -> Examples:
    truth = np.equal(*case.entity[components.pairs].T)
    chosen, amounts = _choose(case, truth, 0.8 * sigmoid(components.scores / 2 + 1), np.ones(len(truth), bool))
    return _without_cells(features[:, chosen], truth[chosen], amounts * case.worth(truth.sum(), len(case.entity)))


def core_examples(case: Case, components: Components, core_of: np.ndarray, rivals: Rivals) -> Examples:
    """The answer for two cores is the share of true pairs between them."""
    entity, step = case.entity[components.groups.records], len(rivals.core_pairs) // 4000 + 1
    members = sparse.csr_array(
        (np.ones(len(entity)), (core_of, entity)), shape=(len(entity) + 1, case.entity.max() + 1)
    )
    (a, b), sizes, entity_sizes = rivals.core_pairs[::step].T, np.bincount(core_of), np.bincount(case.entity)
    pairs = sizes[a] * sizes[b]
    worth = case.worth(entity_sizes @ (entity_sizes - 1) / 2, len(case.entity))
    truth = (members[a] * members[b]).sum(axis=1) / pairs
    return _without_cells(
        rivals.features[:, ::step], truth, np.minimum(np.minimum(pairs, 400) * step * worth, 0.1 * case.weight)
    )
