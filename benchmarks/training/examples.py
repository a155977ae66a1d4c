"""Training examples for each network, from what the pipeline shows it of one table."""

import numpy as np
from scipy import sparse

from benchmarks.training.cases import Case
from benchmarks.training.descent import CELL_STEPS, Examples
from mfdmatch._native import Array, kernel
from mfdmatch.comparing.vector import LEVEL, Compared
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.pipeline.components import Components
from mfdmatch.scoring.cores import Rivals
from mfdmatch.scoring.network import Features, sigmoid
from mfdmatch.scoring.teacher import Description
from mfdmatch.scoring.weights import MOST_USES, WIDTH, list_uses

_EXAMPLES = 450  # from a table of weight 1


def _choose(case: Case, truth: Array, likely: Array, usable: Array) -> tuple[Array, Array]:
    """Mostly the pairs that are hard, and how many pairs each stands for."""
    chances = np.where(truth, 0.3 + np.minimum(1, 3 * (1 - likely)), likely.clip(0.015, 1)) * usable
    chances = np.minimum(1, chances * min(6, _EXAMPLES * case.weight**0.7 / (chances.sum() + 1e-9)))
    chosen = np.flatnonzero(np.random.default_rng(1).random(len(truth)) < chances)
    return chosen, 1 / chances[chosen]


def _without_cells(features: Features, chosen: Array, truth: Array, weights: Array) -> Examples:
    columns = [values[chosen] if np.ndim(values) else np.full(len(chosen), values) for values in features.values()]
    no_cells = np.zeros(len(truth), np.int32), np.zeros((0, 0), np.int8), np.zeros((0, 2), np.float32)
    return Examples(list(features), [], np.array(columns, np.float32).T, truth.astype(np.float32), weights, *no_cells)


@kernel
def _write_uses(compared: Compared, places: Array, values: Array, out: Array) -> None:
    for at in range(len(out)):
        for pair in range(out.shape[1]):
            for use in range(list_uses(compared, pair, at, places, values)):
                out[at, pair, places[use]] = values[use]


def sample_examples(case: Case, description: Description, likely: Array, usable: Array | bool = True) -> Examples:
    sample, cells = case.sample, description.cells
    truth = np.equal(*case.entity[sample.records[sample.graph.pairs]].T)
    counted = (sample.anchored > 0) & sample.compared.facets[:, :, LEVEL].any(axis=1)
    chosen, amounts = _choose(case, truth, likely, counted & usable)
    worth = case.worth((truth & counted).sum(), sample.anchors)
    examples, compared = (
        _without_cells(description.features, chosen, truth[chosen], amounts * worth),
        sample.compared.take(chosen),
    )
    uses = np.zeros((len(cells.tables), len(chosen), WIDTH), np.float32)
    _write_uses(compared, np.empty(MOST_USES + 1, np.uint32), np.empty(MOST_USES + 1, np.float32), uses)
    pair, comparison = np.nonzero(compared.facets[:, :, LEVEL])
    examples.cell_names = description.cell_names
    examples.cells = ((uses @ cells.tables)[comparison, pair] * CELL_STEPS).round().clip(-127, 127).astype(np.int8)
    examples.counts, examples.shares = np.bincount(pair, minlength=len(chosen)), cells.shares[comparison]
    examples.shares[:, 1] /= np.bincount(pair, examples.shares[:, 1])[pair]
    return examples


def refine_examples(case: Case, components: Components, features: Features) -> Examples:
    truth = np.equal(*case.entity[components.pairs].T)
    chosen, amounts = _choose(case, truth, 0.8 * sigmoid(components.scores / 2 + 1), np.ones(len(truth), bool))
    return _without_cells(features, chosen, truth[chosen], amounts * case.worth(truth.sum(), len(case.entity)))


def core_examples(case: Case, components: Components, core_of: Array, rivals: Rivals) -> Examples:
    """The answer for two cores is the share of true pairs between them."""
    entity, step = case.entity[components.groups.records], len(rivals.core_pairs) // 1500 + 1
    shape, chosen = (len(entity) + 1, case.entity.max() + 1), np.arange(0, len(rivals.core_pairs), step)
    members = sparse.csr_array((np.ones(len(entity)), (core_of, entity)), shape=shape)
    (a, b), sizes, entity_sizes = rivals.core_pairs[chosen].T, np.bincount(core_of), np.bincount(case.entity)
    pairs = sizes[a] * sizes[b]
    worth = case.worth(entity_sizes @ (entity_sizes - 1) / 2, len(case.entity))
    truth = (members[a] * members[b]).sum(axis=1) / pairs
    weights = np.minimum(np.minimum(pairs, 400) * step * worth, 0.25 * case.weight)
    return _without_cells(rivals.features, chosen, truth, weights)


def verdict_examples(case: Case, features: Features, cluster_of: Array) -> list[Examples | None]:
    """For the share of merges that are wrong, and of true pairs that are missed, if there are any."""
    assert case.corpus
    records, of_row = case.corpus.job.records, case.corpus.job.record_of_row
    side = (of_row >= records.first_file).astype(int) if records.two_files else None
    clusters, only, weight = cluster_of[of_row], np.zeros(1, int), np.array([case.weight])
    quality = pairwise(clusters, case.entity[of_row], side)
    shares = [(1 - quality.precision, pairwise(clusters, clusters, side)), (1 - quality.recall, quality)]
    return [
        _without_cells(features, only, np.array([share]), weight) if of.true_pairs else None for share, of in shares
    ]
