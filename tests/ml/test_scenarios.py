import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mfdmatch.ml.scenarios import ENTITIES, Setting, clean_table, with_duplicates


def table(scenario="alla", rows=30_000, noisy=False):
    return clean_table(scenario, rows, noisy, np.random.default_rng(0))


def dirty(seed=0, **setting):
    return with_duplicates(table()[0], Setting(rows=30_000, **setting), np.random.default_rng(seed))


@pytest.mark.parametrize("scenario", ["alla", "hyperplane"])
def test_the_label_depends_on_the_three_relevant_columns_alone(scenario):
    codes, labels = table(scenario, noisy=True)
    assert codes.shape == (40_000, 4)
    assert len(np.unique(codes[:, :3] @ [200, 20, 2] + labels)) == 1000
    assert 0.4 < labels.mean() < 0.6


@pytest.mark.parametrize(("scenario", "separable"), [("alla", False), ("hyperplane", True)])
def test_only_the_hyperplane_is_linear(scenario, separable):
    codes, labels = table(scenario, 3000)
    X = np.eye(ENTITIES)[codes].reshape(len(codes), -1)
    assert (LogisticRegression(C=1000).fit(X, labels).score(X, labels) == 1) == separable


def test_duplicates_follow_the_setting_and_keep_their_entity():
    codes = dirty(entities=30, occurrence=40, set_size=2)
    assert np.array_equal(codes % ENTITIES, table()[0])
    assert codes[:, 1:].max() < ENTITIES
    column = codes[:, 0]
    diluted = np.unique(column[column >= ENTITIES] % ENTITIES)
    assert len(diluted) == 3
    spellings = np.bincount(column[np.isin(column % ENTITIES, diluted)] // ENTITIES)
    assert spellings / spellings.sum() == pytest.approx([0.6, 0.2, 0.2], abs=0.02)


def test_the_needle_takes_its_share_and_the_thread_the_rest():
    spellings = np.bincount(dirty(entities=100, set_size=3, needle=0.8)[:, 0] // ENTITIES)[1:]
    assert spellings / spellings.sum() == pytest.approx([0.8, 0.1, 0.1], abs=0.02)


def test_zipf_skew_makes_most_sets_small():
    def mean_size(zipf):
        return np.mean([len(np.unique(dirty(seed, entities=100, zipf=zipf)[:, 0])) for seed in range(10)]) / 10 - 1

    assert mean_size(0) == pytest.approx(5.5, abs=0.8)
    assert mean_size(3) == pytest.approx(1.3, abs=0.3)


def test_test_only_duplicates_leave_training_clean():
    codes = dirty(test_only=True)
    assert codes[:30_000].max() < ENTITIES <= codes[30_000:].max()
