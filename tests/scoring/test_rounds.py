from types import SimpleNamespace

import numpy as np
import pytest

from mfdmatch.scoring import teacher
from mfdmatch.scoring.network import Network, cautious, predict, sigmoid


def belief(matches):
    logits = np.where(np.arange(5000) < matches, 4, -6).astype(np.float32)
    return teacher.Belief(sigmoid(logits), logits)


@pytest.mark.parametrize(
    ("rounds", "kept"),
    [((300, 1700, 3300), 3300), ((300, 550, 3800), 300), ((300, 310, 3800), 310), ((400, 600, 250), 250)],
    ids=["slowing", "running away", "settled", "falling back"],
)
def test_rounds_that_add_ever_more_are_not_believed(monkeypatch, rounds, kept):
    beliefs = map(belief, rounds)
    monkeypatch.setattr(teacher, "describe", lambda *_: None)
    monkeypatch.setattr(teacher, "believe", lambda *_: next(beliefs))
    monkeypatch.setattr(teacher, "conclude", lambda sample, last, cardinality: last)
    last = teacher.teach(SimpleNamespace(), belief(0), dict.fromkeys(["first", "second"]), "auto")
    assert (last.chances > 0.5).sum() == kept


def test_a_later_network_may_part_freely_and_join_only_halfway():
    assert cautious(np.array([-9.0, 5.0]), np.array([3.0, -3.0])).tolist() == [-9, 1]


def test_a_shifted_network_adds_to_every_pair_alike():
    rng = np.random.default_rng(0)
    hidden, output = (rng.normal(size=shape).astype(np.float32) for shape in ((4, 2), 4))
    network, features = Network(("x",), hidden, output, (), np.empty((0, 0))), {"x": rng.normal(size=50) * 5}
    np.testing.assert_allclose(predict(network.shifted(1.5), features), predict(network, features) + 1.5, atol=1e-4)
