"""Correct a table's scores by a person's answers, and choose the questions that would teach most.

A few answers cannot fit hundreds of weights. They move a handful for each column, each of which is a whole reading of
the table: this column decides, that one is noise, numbers must agree. The regression is Bayesian and starts from the
result without answers, so answers that agree with that result change nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing import vector as v
from mfdmatch.comparing.vector import CHOICES, Compared
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.weights import AMOUNTS_AT, CHOICE_AT, SIMILARITY_AT, WIDTH, Weights, evidence_by_comparison, score

SUREST = 8.0  # log odds beyond this are not told apart, so that answers can overturn any of them
_AMOUNT_AT = AMOUNTS_AT - len(CHOICES)
# For each reading: the places of the weights that it moves, and how far it may be expected to.
_READINGS: list[tuple[Any, float]] = [
    ([SIMILARITY_AT], 3.0),
    ([v.EQUAL], 1.5),
    (CHOICE_AT[v.TERMS] + np.array([v.TWO_SIDED, v.REPLACED, v.NONE_SHARED]), 1.0),
    (CHOICE_AT[v.NUMBERS] + np.array([v.SOME_NUMBERS_DIFFER, v.NUMBERS_DIFFER, v.RENUMBERED]), 1.0),
    (CHOICE_AT[v.CODES] + np.array([v.CODES_DIFFER, v.CODES_NEAR]), 1.0),
    (CHOICE_AT[v.CODES] + np.array([v.SAME_CODES, v.SOME_CODES, v.CODE_WITHIN]), 1.0),
    ([_AMOUNT_AT + v.RAREST_MATCHED], 1.5),
    ([_AMOUNT_AT + v.FIRSTS], 1.0),
    ([_AMOUNT_AT + v.CLOSENESS], 3.0),
]
_BIAS_SPREAD, _SLOPE_SPREAD = 2.0, 0.25
# How wrong the result may be, as a factor on every spread, and how often it is that wrong.
_DOUBTS = {0.1: 0.85, 0.4: 0.08, 1.0: 0.04, 2.5: 0.03}
_ASKING_DOUBT = 1.7
_LEANING = 0.5  # log odds added where answers overturn the result: on hard tables, F1 is highest well below even odds
_MOST_CONSIDERED = 3000  # for a question: the most doubtful pairs, and as many at random


class Correction(NamedTuple):
    """What answers add to a pair's log odds."""

    weights: Weights
    slope: float  # on the log odds themselves

    def applied(self, compared: Compared, logits: Array) -> Array:
        return (
            score(self.weights, compared) + logits.clip(-SUREST) + np.float32(self.slope) * logits.clip(-SUREST, SUREST)
        )


class Pairs(NamedTuple):
    compared: Compared
    logits: Array  # by their own cells
    final: Array  # log odds in the result without answers


class _Posterior(NamedTuple):
    mean: Array
    covariance: Array
    log_evidence: float


def _posterior(features: Array, offsets: Array, answers: Array, spread: float) -> _Posterior:
    """Laplace's approximation, for weights that are all of this spread."""
    precision, mean = np.eye(features.shape[1]) / spread**2, np.zeros(features.shape[1])

    def loss(point: Array) -> float:
        logits = offsets + features @ point
        return float((np.logaddexp(0, logits) - answers * logits).sum() + point @ point / spread**2 / 2)

    for _ in range(30):
        chances = sigmoid(offsets + features @ mean)
        hessian = precision + (features.T * (chances * (1 - chances))) @ features
        step, before = np.linalg.solve(hessian, features.T @ (chances - answers) + precision @ mean), loss(mean)
        while loss(mean - step) > before + 1e-9:
            step /= 2
        mean = mean - step
        if np.abs(step).max() < 1e-3:
            break
    return _Posterior(mean, np.linalg.inv(hessian), -loss(mean) - np.linalg.slogdet(hessian * spread**2)[1] / 2)


class Learner:
    """`pool` is a sample of the table's near pairs, in random order."""

    def __init__(self, pool: Pairs, weights: Weights) -> None:
        count = len(weights.table)
        self._tables = np.zeros((len(_READINGS) + 1, count, WIDTH), np.float32)
        for table, (places, spread) in zip(self._tables, _READINGS, strict=False):
            table[:, places] = spread
        self._tables[-1] = weights.table / 4  # the column's own weights, for one that is noise
        self._tables /= max(1, count / 4) ** 0.5  # many columns share the doubt
        self._centre: Array = np.zeros(1)
        features, doubt = self._features(pool), sigmoid(pool.final / 3) * sigmoid(-pool.final / 3)
        self._centre = np.append(doubt @ features[:, :-1] / (doubt.sum() + 1e-9), 0)
        self._pool, self._offsets = features - self._centre, pool.final

    def _features(self, pairs: Pairs) -> Array:
        readings = [evidence_by_comparison(Weights(table, 0.0), pairs.compared) for table in self._tables]
        slope = _SLOPE_SPREAD * pairs.logits.clip(-SUREST, SUREST)
        return np.column_stack([*readings, slope, np.full(len(slope), _BIAS_SPREAD)]) - self._centre

    def correction(self, answered: Pairs, answers: Array) -> tuple[Correction, Array]:
        """Also the pool's probabilities after it."""
        features = self._features(answered)
        fits = [_posterior(features, answered.final, answers, spread) for spread in _DOUBTS]
        evidence = np.array([fit.log_evidence for fit in fits]) + np.log(list(_DOUBTS.values()))
        beliefs = np.exp(evidence - np.logaddexp.reduce(evidence))
        mean = beliefs @ [fit.mean for fit in fits]
        mean[-1] += _LEANING * (1 - beliefs[0]) / _BIAS_SPREAD
        table = (self._tables * mean[:-2].reshape(len(self._tables), -1, 1)).sum(axis=0, dtype=np.float32)
        weights = Weights(table, float(mean[-1] * _BIAS_SPREAD - self._centre @ mean))
        return Correction(weights, float(mean[-2] * _SLOPE_SPREAD)), sigmoid(self._offsets + self._pool @ mean)

    def questions(self, answered: Pairs, answers: Array, groups: Array, count: int) -> Array:
        """The places in the pool to ask about: one of a group at most, and none of a group below 0.

        Each is the one whose answer would most narrow the doubt about all the others, given those chosen before it.
        """
        mean, covariance, _ = _posterior(self._features(answered), answered.final, answers, _ASKING_DOUBT)
        logits = self._offsets + self._pool @ mean
        places = np.argsort(np.abs(logits), kind="stable")
        places = np.sort(
            np.concatenate([places[: _MOST_CONSIDERED // 2], np.arange(len(logits))[: _MOST_CONSIDERED // 2]])
        )
        pool, logits, groups = self._pool[places], logits[places], groups[places]
        spread, is_open = pool @ covariance, groups >= 0
        chosen: list[int] = []
        variances = (spread * pool).sum(axis=1)
        chances = sigmoid(logits / np.sqrt(1 + variances * np.pi / 8))
        doubt = chances * (1 - chances)
        at_stake = (pool.T * doubt) @ pool
        while len(chosen) < count and is_open.any():
            gains = ((spread @ at_stake) * spread).sum(axis=1) * doubt / (1 + doubt * variances)
            chosen.append(best := int(np.where(is_open, gains * doubt, -1).argmax()))
            is_open &= groups != groups[best]
            shared = spread @ pool[best]
            step = doubt[best] / (1 + doubt[best] * variances[best])
            spread, variances = spread - step * np.outer(shared, spread[best]), variances - step * shared**2
        return places[chosen]
