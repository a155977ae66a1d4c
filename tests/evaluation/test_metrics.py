from itertools import combinations

import numpy as np
import pytest

from mfdmatch.evaluation import metrics
from mfdmatch.evaluation.sweep import sweep_rows


def random_case(seed):
    rng = np.random.default_rng(seed)
    side = rng.integers(0, 2, 40) if seed % 2 else None
    return rng.integers(-3, 9, 40) * 10**12, rng.integers(0, 10, 40), side, rng.random(40).round(1)


def listed_pairs(labels, side):
    pairs = combinations(range(len(labels)), 2)
    return {(a, b) for a, b in pairs if labels[a] == labels[b] and (side is None or side[a] != side[b])}


@pytest.mark.parametrize("seed", range(6))
def test_pairwise_counts_the_listed_pairs(seed):
    predicted, truth, side, _ = random_case(seed)
    found, true = listed_pairs(predicted, side), listed_pairs(truth, side)
    quality = metrics.pairwise(predicted, truth, side)
    assert (quality.precision, quality.recall) == (len(found & true) / len(found), len(found & true) / len(true))
    assert quality.f1 == pytest.approx(2 / (1 / quality.precision + 1 / quality.recall))


def test_bcubed_averages_over_rows():
    quality = metrics.bcubed(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
    assert quality.precision == pytest.approx((2 / 3 + 2 / 3 + 1 / 3 + 1) / 4)
    assert quality.recall == pytest.approx((1 + 1 + 1 / 2 + 1 / 2) / 4)


@pytest.mark.parametrize("rows", [0, 5])
def test_no_duplicates_and_none_found_is_perfect(rows):
    alone = np.arange(rows)
    assert metrics.pairwise(alone, alone).f1 == metrics.bcubed(alone, alone).f1 == 1


def test_a_huge_cluster_does_not_overflow():
    together = np.zeros(100_000, np.int32)
    assert metrics.pairwise(together, together).true_pairs == 100_000 * 99_999 // 2


def test_calibration_error_is_the_weighted_gap():
    scores, right = np.array([1, 1, 1, 0.25, np.nan]), np.array([1, 1, 0, 1, 1])
    assert metrics.calibration(scores, right).error == pytest.approx((3 * 1 / 3 + 0.75) / 4)


@pytest.mark.parametrize("seed", range(4))
def test_sweep_equals_setting_low_rows_alone(seed):
    predicted, truth, side, scores = random_case(seed)

    def f1(threshold):
        return metrics.pairwise(np.where(scores >= threshold, predicted, np.arange(1, 41)), truth, side).f1

    sweep = sweep_rows(scores, predicted, truth, side)
    assert [step.f1 for step in sweep.steps] == [f1(step.threshold) for step in sweep.steps]
    assert sweep.best.f1 == max(map(f1, scores))
