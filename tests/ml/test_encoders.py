import numpy as np
import pytest

from mfdmatch.ml import set_forest
from mfdmatch.ml.encoders import OTHERS, close_domain, dice_similarity, one_hot, ranks
from mfdmatch.ml.learners import fit


def test_values_unseen_in_training_share_others_and_no_indicator():
    codes, train = np.array([7, 2, 7, 5, 9, 2]), np.arange(3)
    closed = close_domain(codes, train)
    assert closed.tolist() == [2, 1, 2, OTHERS, OTHERS, 1]
    assert one_hot(closed, train).toarray().tolist() == [[0, 1], [1, 0], [0, 1], [0, 0], [0, 0], [1, 0]]


def test_values_past_the_limit_train_the_others_indicator():
    train = np.arange(3)
    closed = close_domain(np.array([7, 2, 7, 5]), train, limit=1)
    assert one_hot(closed, train).toarray().tolist() == [[0, 1], [1, 0], [0, 1], [1, 0]]


def test_dice_counts_shared_grams_of_two_to_four_characters():
    # " ab " has 6 grams and " abc " has 9. They share " a", "ab" and " ab".
    similarity = dice_similarity(["ab", "abc", "AB", "xy", ""], np.array([0, 4]))
    assert similarity[:, 0] == pytest.approx([1, 2 * 3 / 15, 1, 0, 0])
    assert similarity[4, 1] == 1


def test_ranks_keep_order_and_tame_outliers():
    scaled = ranks(np.array([1, 2, 1e300, np.nan, -5]), np.arange(4))
    assert scaled[4] < scaled[0] < scaled[1] < scaled[2] < 2
    assert scaled[3] == 0


@pytest.mark.skipif(not set_forest.available(), reason=set_forest.MISSING)
def test_one_split_parts_categories_that_no_threshold_on_codes_could():
    codes = np.tile(np.arange(1, 21), 5)[:, None]
    labels = codes[:, 0] % 2
    stump = fit("tree", {"max_depth": 1}, codes, labels, seed=0, categorical=[True])
    assert stump.predict(codes).tolist() == labels.tolist()
    assert len(set(stump.predict(np.array([[OTHERS], [99]])))) == 1


def test_ctrl_c_inside_an_mlp_is_not_swallowed(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPClassifier._backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fit("mlp", {}, np.eye(4), np.array([0, 1, 0, 1]), seed=0)
