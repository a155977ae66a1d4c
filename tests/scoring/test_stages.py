"""Each kernel of the scoring stage against the plain numpy that it stands for."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mfdmatch.clustering.graph import graph_of
from mfdmatch.columns.frequencies import STEPS_PER_NAT
from mfdmatch.comparing import vector
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.fit import fit, training_sample
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.parse import load_rules
from mfdmatch.scoring import weights as w
from mfdmatch.scoring.cells import UNITS, Cells, pooled
from mfdmatch.scoring.context import as_assignment, rivals
from mfdmatch.scoring.network import Network, predict, sigmoid
from mfdmatch.scoring.refine import PLAUSIBLE
from mfdmatch.tables import read_table

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def corpus():
    rows = Rows([read_table(ROOT / "datasets/flights.csv")], ["id"])
    return Corpus(prepare(rows, load_rules(ROOT / "rules/flights.mfd"), Labels.none()))


@pytest.fixture(scope="module")
def sample(corpus):
    return training_sample(corpus)[0]


@pytest.fixture(scope="module")
def compared(sample):
    return sample.compared.take(np.arange(3000))


def design(compared):
    """Pair, comparison, weight -> what the weight is multiplied by."""
    level, detail, rarity, similarity = np.moveaxis(compared.facets.astype(float), 2, 0)
    choices = [(0, level), (w.DETAIL_AT, detail), (w.DEPENDENCY_AT, compared.dependencies)]
    choices += [(w.CHOICE_AT[at], compared.findings[:, :, at].astype(int)) for at in range(len(vector.CHOICES))]
    uses = sum((np.arange(w.WIDTH) == (start + own)[..., None]) * (own > 0)[..., None] * 1.0 for start, own in choices)
    uses[:, :, w.RARITY_AT], uses[:, :, w.SIMILARITY_AT] = rarity / STEPS_PER_NAT * similarity / 255, similarity / 255
    uses[:, :, w.AMOUNTS_AT :] = compared.findings[:, :, len(vector.CHOICES) :] / 255
    return uses * (level > 0)[..., None]


def random_weights(compared, *shape):
    table = np.random.default_rng(0).normal(0, 0.3, (compared.facets.shape[1], w.WIDTH, *shape)).astype(np.float32)
    table[:, [0, w.DETAIL_AT, w.DEPENDENCY_AT]] = 0
    return table


def test_a_match_weight_is_the_sum_of_the_weights_in_use(compared):
    table = random_weights(compared)
    expected = (design(compared) * table).sum(axis=2)
    np.testing.assert_allclose(w.evidence_by_comparison(w.Weights(table, 2.0), compared), expected, atol=1e-4)
    np.testing.assert_allclose(w.score(w.Weights(table, 2.0), compared), expected.sum(axis=1) + 2, atol=1e-4)


def test_fitting_finds_the_weights_that_made_the_targets(compared):
    targets = sigmoid(w.score(w.Weights(table := random_weights(compared), -1.0), compared))
    fitted = w.fit_weights(
        compared, targets, np.linspace(0, 1, len(targets), endpoint=False), w.Weights(0 * table, 0.0)
    )
    assert np.abs(sigmoid(w.score(fitted, compared)) - targets).mean() < 0.02 < targets.std()


def test_cells_are_pooled_as_sums_and_means(compared):
    tables = random_weights(compared, UNITS)
    shares = np.random.default_rng(1).uniform(0.2, 2, (len(tables), 2)).astype(np.float32)
    units = np.einsum("pcw,cwu->upc", design(compared), tables).clip(0)
    found = np.array(list(pooled(compared, Cells(tables, shares)).values()))
    present = (compared.facets[:, :, vector.LEVEL] > 0) @ shares[:, 1]
    np.testing.assert_allclose(found[::2], units[::2] @ shares[:, 0], atol=1e-3)
    np.testing.assert_allclose(found[1::2], units[1::2] @ shares[:, 1] / present, atol=1e-3)


def test_a_network_reads_its_features_by_name():
    rng = np.random.default_rng(2)
    hidden, output, (a, c) = rng.normal(size=(5, 4)), rng.normal(size=5), rng.normal(size=(2, 700))
    network = Network(("a", "b", "c"), hidden.astype(np.float32), output.astype(np.float32), (), np.empty((0, 0)))
    units = hidden @ np.array([a, np.full(700, 0.5), c, np.ones(700)])
    expected = output[0] * units[0] + output[1:] @ units[1:].clip(0)
    np.testing.assert_allclose(predict(network, {"new": a * 9, "c": c, "b": 0.5, "a": a}), expected, atol=1e-4)
    with pytest.raises(MfdmatchError, match="reads the feature 'gone'.*fit the model again"):
        predict(replace(network, reads=("a", "gone", "c")), {"a": a, "b": a, "c": c})


def test_a_lead_is_over_the_best_other_pair(sample):
    graph, scores = sample.graph, np.random.default_rng(3).random(len(sample.anchored), np.float32)
    found = rivals("x", graph, scores, 0.0, np.ones(graph.size, bool))
    for edge in range(0, len(scores), 97):
        others = [np.delete(scores * (graph.pairs == end).any(axis=1), edge).max() for end in graph.pairs[edge]]
        assert found["x: least lead"][edge] == pytest.approx(scores[edge] - max(others), abs=1e-6)
        assert found["x: most lead"][edge] == pytest.approx(scores[edge] - min(others), abs=1e-6)


def test_an_assignment_on_a_chain_is_exact():
    a, b, c = odds = np.array([2.0, 5.0, 0.5])
    found = as_assignment(graph_of(np.array([[0, 1], [1, 2], [2, 3]], np.int32), 4), np.log(odds))
    assert sigmoid(found) == pytest.approx(np.array([a + a * c, b, c + a * c]) / (1 + a + b + c + a * c), abs=1e-5)


def test_the_screen_passes_the_matches_and_few_strangers(corpus, sample):
    model, pairs = fit(corpus), np.stack(np.triu_indices(corpus.job.records.size, 1), axis=1)[::7].astype(np.int32)
    comparer = corpus.comparer(model.swaps)
    screened = model.scorer.screened(comparer, sample.records[sample.graph.pairs], sample.compared)
    full, quick = (scorer.score(comparer, pairs) for scorer in (model.scorer, screened))
    assert (full > 0).sum() > 50 and (quick == full)[full > 0].mean() > 0.99
    harsh = screened._replace(screen=screened.screen._replace(bar=np.inf))
    assert (harsh.score(comparer, pairs) < PLAUSIBLE).all()


def test_a_pairs_score_does_not_depend_on_its_batch(corpus, sample):
    model, pairs = fit(corpus), sample.records[sample.graph.pairs]
    comparer = corpus.comparer(model.swaps)
    some = np.ascontiguousarray(pairs[::-13])
    np.testing.assert_array_equal(model.scorer.score(comparer, some), model.scorer.score(comparer, pairs)[::-13])
