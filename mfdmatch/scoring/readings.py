"""Learn a correction from answers, and choose the questions that would teach most.

A few answers cannot fit many weights, but they can choose among whole readings of the table: the result stands, give
or take a little; all the columns count afresh; this one column decides. Each reading is a prior for a Bayesian
logistic regression on the columns' traits, and is believed as far as it explains the answers.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.correction import SUREST, Correction
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.traits import Traits
from mfdmatch.scoring.weights import Weights

# How wrong a result that stands may be, as a factor on every spread: how often it is, and how often questions suppose.
_DOUBTS = {0.1: (0.8, 0.15), 0.4: (0.08, 0.2)}
# The belief in new readings from which they replace a result, by whether its verdict was doubtful.
_OVERTURNED = {True: 0.5, False: 0.9}
_ALL_COLUMNS = 0.3  # of the belief that is left, the share for no one column deciding
# Spreads of a trait's weight: in a result that stands, with all columns afresh, in a deciding column, and beside one.
_STANDING, _AFRESH, _DECIDING, _BESIDE = 0.8, 0.9, 1.4, 0.42
_HELP = 0.6  # in a new reading, the weight that agreeing is expected to have, in spreads
_KEPT, _KEPT_SPREAD = 0.4, 0.35  # and the factor on the pair's earlier log odds
_SLOPE_SPREAD, _BIAS_SPREAD = 0.25, 2.0
_LEANING = 0.3  # log odds added to a new reading: on the tables that need one, F1 is highest well below even odds
_MISTAKES = 0.02  # the share of answers that are wrong, so that one slip does not overturn a good result
_CONSIDERED, _DOUBTFUL = 2500, 500  # pairs to ask about: at random, and the most doubtful
_DRAWS = 160
_ENOUGH_TO_CHOOSE, _SHORTLIST = 200, 2  # with more answers than this, so many choose the readings worth fitting


class Pairs(NamedTuple):
    compared: Compared
    logits: Array  # by their own cells
    final: Array  # log odds in the result without answers

    def take(self, chosen: Array) -> "Pairs":
        return Pairs(self.compared.take(chosen), self.logits[chosen], self.final[chosen])


class Answers(NamedTuple):
    pairs: Pairs
    same: Array
    amounts: Array  # how much each counts


class _Reading(NamedTuple):
    """A Gaussian prior over the weights of the traits, of the two earlier log odds, and the bias."""

    mean: Array
    spreads: Array
    centre: Array  # the pair at which the bias is independent of the rest
    belief: float
    asking_belief: float
    overturns: bool

    def weights(self, deviations: Array) -> Array:
        """From rows of deviations in spreads."""
        steps = deviations * self.spreads
        steps[..., -1] -= steps @ self.centre
        return self.mean + steps


class _Posterior(NamedTuple):
    """Laplace's approximation, over deviations. They differ from the prior's only along the columns of `basis`."""

    reading: _Reading
    basis: Array
    mean: Array
    hessian: Array
    log_evidence: float

    def best(self) -> Array:
        return self.reading.weights(self.basis @ self.mean)

    def drawn(self, normals: Array) -> Array:
        along = normals @ self.basis
        narrowed = np.linalg.solve(np.linalg.cholesky(self.hessian).T, along.T).T
        return self.reading.weights(normals + (self.mean + narrowed - along) @ self.basis.T)


def _posterior(reading: _Reading, features: Array, same: Array, amounts: Array) -> _Posterior:
    offsets, features = features @ reading.mean, (features - reading.centre) * reading.spreads
    basis = np.linalg.qr(features.T)[0] if len(features) < len(reading.mean) else np.eye(len(reading.mean))
    features, mean = features @ basis, np.zeros(basis.shape[1])

    def loss(point: Array) -> float:
        logits = offsets + features @ point
        return float(amounts @ (np.logaddexp(0, logits) - same * logits) + point @ point / 2)

    for _ in range(30):
        chances = sigmoid(offsets + features @ mean)
        hessian = np.eye(len(mean)) + (features.T * (amounts * chances * (1 - chances))) @ features
        step, before = np.linalg.solve(hessian, features.T @ (amounts * (chances - same)) + mean), loss(mean)
        while (after := loss(mean - step)) > before + 1e-9:
            step /= 2
        mean = mean - step
        if before - after < 1e-4:
            break
    as_answered = sigmoid((offsets + features @ mean) * (2 * same - 1))
    likelihood = amounts @ np.log(_MISTAKES + (1 - 2 * _MISTAKES) * as_answered)
    return _Posterior(reading, basis, mean, hessian, likelihood - (mean @ mean + np.linalg.slogdet(hessian)[1]) / 2)


def _beliefs(fits: list[_Posterior], priors: list[float]) -> Array:
    evidence = np.array([fit.log_evidence for fit in fits]) + np.log(priors)
    return np.exp(evidence - np.logaddexp.reduce(evidence))


def _readings(traits: Traits, pool: Array) -> list[_Reading]:
    owners, columns = traits.comparisons, np.unique(traits.comparisons)
    alone = 1 / np.sqrt(np.bincount(owners)[owners] / 4).clip(1)  # a column's many traits share its doubt
    shared = alone / max(1, len(columns) / 2) ** 0.5  # and so do many columns
    doubt = sigmoid(pool[:, -2] / 3) * sigmoid(-pool[:, -2] / 3)
    doubtful, usual = (np.append(np.average(pool[:, :-1], axis=0, weights=by), 0) for by in (doubt, None))

    as_it_stands = np.append(np.zeros(len(owners)), [0, 1, 0])
    spreads = np.append(_STANDING * shared, [_SLOPE_SPREAD, 0, _BIAS_SPREAD])
    readings = [_Reading(as_it_stands, factor * spreads, doubtful, *odds, False) for factor, odds in _DOUBTS.items()]

    deciding = [np.where(owners == column, _DECIDING * alone, _BESIDE * shared) for column in columns]
    others = [(own, (1 - _ALL_COLUMNS) / len(columns)) for own in deciding if len(columns) > 1]
    left = 1 - np.sum(list(_DOUBTS.values()), axis=0)
    for own, share in [(_AFRESH * shared, _ALL_COLUMNS if others else 1), *others]:
        mean = np.append(_HELP * own * traits.helps, [_KEPT, 0, 0])
        reach = float((pool @ mean).std())
        mean[-1] = -1 - 0.3 * reach - usual @ mean  # the usual near pair is no match, but the bar may be anywhere
        spreads = np.append(own, [_KEPT_SPREAD, 0, np.hypot(_BIAS_SPREAD, 0.7 * reach)])
        readings.append(_Reading(mean, spreads, usual, left[0] * share, left[1] * share, True))
    return readings


class Learner:
    """`pool` is a sample of the table's near pairs, in random order."""

    def __init__(self, pool: Pairs, weights: Weights) -> None:
        doubtful = np.argsort(np.abs(pool.final), kind="stable")[:_DOUBTFUL]
        self._places = np.union1d(np.arange(len(pool.final))[:_CONSIDERED], doubtful)
        considered = pool.take(self._places)
        self._traits = Traits(considered.compared, weights)
        self._pool = self._features(considered).astype(np.float32)
        self._readings = _readings(self._traits, self._pool)

    def _features(self, pairs: Pairs) -> Array:
        earlier = [pairs.logits.clip(-SUREST, SUREST), pairs.final]
        return np.column_stack([self._traits.of(pairs.compared), *earlier, np.ones(len(pairs.final))])

    def _fits(self, answers: Answers) -> list[_Posterior]:
        given, readings = (self._features(answers.pairs), answers.same, answers.amounts), self._readings
        if (stride := len(answers.same) // _ENOUGH_TO_CHOOSE) > 1:
            trials = [_posterior(reading, *(part[::stride] for part in given)) for reading in readings]
            best = np.argsort([-trial.log_evidence for trial in trials])[:_SHORTLIST]
            readings = [readings[at] for at in np.union1d(best, [len(_DOUBTS) - 1, len(_DOUBTS)])]  # and the widest
        return [_posterior(reading, *given) for reading in readings]

    def correction(self, answers: Answers, doubtful: bool) -> Correction | None:
        """None while the result stands. A small correction does more harm than good: the networks magnify it."""
        fits = self._fits(answers)
        beliefs = _beliefs(fits, [fit.reading.belief for fit in fits])
        is_new = np.array([fit.reading.overturns for fit in fits])
        if beliefs @ is_new < _OVERTURNED[doubtful]:
            return None
        weights = np.average([fit.best() for fit in fits], axis=0, weights=beliefs * is_new)
        added = Weights(self._traits.as_table(weights[:-3]), float(weights[-1] + _LEANING))
        return Correction(added, float(weights[-3] - 1), overturns=True)

    def _opinions(self, answers: Answers) -> Array:
        """Pair, draw -> its chance under weights that are drawn from all that the answers leave open."""
        fits = self._fits(answers)
        beliefs = _beliefs(fits, [fit.reading.asking_belief for fit in fits])
        starts = np.round(np.cumsum(beliefs)[:-1] * _DRAWS).astype(int)
        normals = np.split(np.random.default_rng(0).standard_normal((_DRAWS, self._pool.shape[1])), starts)
        drawn = np.concatenate([fit.drawn(own) for fit, own in zip(fits, normals, strict=True) if len(own)])
        return sigmoid(self._pool @ drawn.T.astype(np.float32))

    def questions(self, answers: Answers, groups: Array, count: int) -> Array:
        """The places in the pool to ask about: one of a group at most, and none of a group below 0.

        Each is the one whose answer would most narrow the doubt about all the others, given those chosen before it.
        """
        opinions, groups = self._opinions(answers), groups[self._places]
        chances, is_open = opinions.mean(axis=1), groups >= 0
        doubt, spread = chances * (1 - chances), (opinions - chances[:, None]) / np.float32(_DRAWS**0.5)
        at_stake = spread.T @ spread
        gains = ((spread @ at_stake) * spread).sum(axis=1)
        unsettled = np.eye(_DRAWS, dtype=np.float32)  # what the chosen questions will leave of each row of `spread`
        chosen: list[int] = []
        while len(chosen) < count and is_open.any():
            chosen.append(best := int(np.where(is_open, gains * doubt / (doubt + 1e-3), -1).argmax()))
            is_open &= groups != groups[best]
            told = spread[best] @ unsettled
            along = unsettled @ told / (doubt[best] + told @ told + 1e-6)
            shared, stake = spread @ along, at_stake @ told
            gains += shared * (shared * (told @ stake) - 2 * (spread @ (unsettled @ stake)))
            unsettled -= np.outer(along, told)
        return self._places[chosen]
