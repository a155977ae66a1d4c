"""One table's weights: what each way of agreeing in each column adds to a pair's log odds."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel
from mfdmatch.columns.frequencies import STEPS_PER_NAT
from mfdmatch.comparing.vector import (
    A_GAP,
    AMOUNTS,
    CHOICES,
    CLOSENESS,
    DETAIL,
    DETAILS,
    EQUAL,
    FINDINGS,
    LEVEL,
    LEVELS,
    RARITY,
    SIMILARITY,
    TERMS,
    Compared,
)
from mfdmatch.scoring.network import sigmoid

# A comparison's weights: one for each level, detail and state of its MFD; two slopes; then those of the findings.
DETAIL_AT, DEPENDENCY_AT = LEVELS, LEVELS + DETAILS
RARITY_AT, SIMILARITY_AT, FINDINGS_AT = DEPENDENCY_AT + 3, DEPENDENCY_AT + 4, DEPENDENCY_AT + 5
# Choice c of value v has the weight at CHOICE_AT[c] + v.
CHOICE_AT = np.cumsum([FINDINGS_AT - 1, *map(len, CHOICES.values())])
AMOUNTS_AT = int(CHOICE_AT[-1]) + 1
WIDTH = AMOUNTS_AT + len(AMOUNTS)
MOST_USES = 5 + FINDINGS
PER_RARITY = np.float32(1 / (255 * STEPS_PER_NAT))
_CHOICES, _PER_BYTE = len(CHOICES), np.float32(1 / 255)

# How far fitting may move the prior weights: all together, one column's together, and one weight alone.
_SPREAD_ALL, _SPREAD_COLUMN, _SPREAD_WEIGHT = 0.5, 0.4, 0.7
_STEPS, _CHUNK = 8, 8192
_CURVATURE_WORK = 400_000  # pairs times comparisons squared: a sample is enough for the curvature


class Weights(NamedTuple):
    table: Array  # comparison, WIDTH
    bias: float


@helper
def evidence_of(table: Array, compared: Compared, pair: int, at: int) -> Any:
    """What one comparison adds, by weights or lanes of them. Those of MISSING, no detail and no MFD are always 0."""
    facets, dependency = compared.facets[pair, at], compared.dependencies[pair, at]
    slope = table[RARITY_AT] * (PER_RARITY * np.float32(facets[RARITY])) + table[SIMILARITY_AT] * _PER_BYTE
    total = table[facets[LEVEL]] + table[DETAIL_AT + facets[DETAIL]] + table[DEPENDENCY_AT + dependency]
    total += slope * np.float32(facets[SIMILARITY])
    if len(compared.findings) and compared.findings[pair, at, TERMS]:
        found = compared.findings[pair, at]
        for choice in range(_CHOICES):
            total += table[CHOICE_AT[choice] + found[choice]] * np.float32(found[choice] > 0)
        for amount in range(FINDINGS - _CHOICES):
            total += table[AMOUNTS_AT + amount] * (_PER_BYTE * np.float32(found[_CHOICES + amount]))
    return total


@helper
def list_uses(compared: Compared, pair: int, at: int, places: Array, values: Array) -> int:
    """Write the places of the weights that one comparison uses, in order, and what each is multiplied by."""
    facets, dependency = compared.facets[pair, at], compared.dependencies[pair, at]
    similarity = np.float32(facets[SIMILARITY])
    places[0], values[0], count = facets[LEVEL], 1, 1
    places[count], values[count], count = DETAIL_AT + facets[DETAIL], 1, count + (facets[DETAIL] > 0)
    places[count], values[count], count = DEPENDENCY_AT + dependency, 1, count + (dependency > 0)
    places[count], values[count] = RARITY_AT, PER_RARITY * np.float32(facets[RARITY]) * similarity
    places[count + 1], values[count + 1], count = SIMILARITY_AT, similarity * _PER_BYTE, count + 2 * (similarity > 0)
    if compared.findings[pair, at, TERMS]:
        found = compared.findings[pair, at]
        for choice in range(_CHOICES):
            places[count], values[count], count = CHOICE_AT[choice] + found[choice], 1, count + (found[choice] > 0)
        for amount in range(FINDINGS - _CHOICES):
            value = found[_CHOICES + amount]
            places[count], values[count], count = AMOUNTS_AT + amount, value * _PER_BYTE, count + (value > 0)
    return count


@kernel
def _add_evidence(compared: Compared, table: Array, start: int, stop: int, logits: Array) -> None:
    for pair in range(start, stop):
        total = logits[pair]
        for at in range(len(table)):
            total += evidence_of(table[at], compared, pair, at)
        logits[pair] = total


def score(weights: Weights, compared: Compared) -> Array:
    """Log odds for each pair, from its own cells alone."""
    logits = np.full(len(compared.facets), weights.bias, np.float32)
    in_chunks(lambda start, stop: _add_evidence(compared, weights.table, start, stop, logits), len(logits), _CHUNK)
    return logits


@kernel
def _write_evidence(compared: Compared, table: Array, shares: Array) -> None:
    for pair in range(len(shares)):
        for at in range(len(table)):
            shares[pair, at] = evidence_of(table[at], compared, pair, at)


def evidence_by_comparison(weights: Weights, compared: Compared) -> Array:
    """Pair, comparison -> what it adds to the log odds."""
    shares = np.empty(compared.dependencies.shape, np.float32)
    _write_evidence(compared, weights.table, shares)
    return shares


def shortfalls(weights: Weights, compared: Compared) -> Array:
    """Pair, comparison -> the log odds that it would gain if its values were equal."""
    table, facets = weights.table, compared.facets
    equal = table[:, EQUAL] + table[:, SIMILARITY_AT] + table[:, RARITY_AT] / STEPS_PER_NAT * facets[:, :, RARITY]
    return (equal - evidence_by_comparison(weights, compared)).clip(0) * (facets[:, :, LEVEL] > EQUAL)


@kernel
def _derivatives(
    compared: Compared,
    pairs: Array,
    errors: Array,
    curvatures: Array,
    slots: Array,
    used: Array,
    values: Array,
    gradient: Array,
    hessian: Array,
) -> None:
    """Sum the loss's derivatives over some pairs. `slots` numbers the weights in use, and the bias is last."""
    for at in range(len(pairs)):
        count = 0
        for comparison in range(len(slots)):
            if compared.facets[pairs[at], comparison, LEVEL]:
                first, count = count, count + list_uses(compared, pairs[at], comparison, used[count:], values[count:])
                for use in range(first, count):
                    used[use] = slots[comparison, used[use]]
        used[count], values[count] = len(gradient) - 1, 1.0
        for first in range(count + 1):
            gradient[used[first]] += errors[at] * values[first]
            row, scale = hessian[used[first]], curvatures[at] * values[first]
            for second in range(first + 1 if scale else 0):
                row[used[second]] += scale * values[second]


def _summed(
    compared: Compared, pairs: Array, errors: Array, curvatures: Array, slots: Array, count: int
) -> tuple[Array, Array]:
    """The gradient and the Hessian, for `count` weights."""

    def work(start: int, stop: int) -> Array:
        own, room, sums = slice(start, stop), MOST_USES * len(slots) + 2, np.zeros((count + 1, count))
        used, values = np.empty(room, np.uint32), np.empty(room)
        _derivatives(compared, pairs[own], errors[own], curvatures[own], slots, used, values, sums[0], sums[1:])
        return sums

    sums = reduce(np.add, in_chunks(work, len(pairs), max(len(pairs) // 2 + 1, _CHUNK // 4)))
    return sums[0], sums[1:] + np.tril(sums[1:], -1).T


@kernel
def _count_uses(compared: Compared, amounts: Array, counts: Array) -> None:
    for pair in range(len(amounts)):
        for at in range(len(counts) if amounts[pair] else 0):
            facets, amount = compared.facets[pair, at], amounts[pair]
            counts[at, facets[LEVEL], 0] += amount
            counts[at, facets[LEVEL], 1] += amount * PER_RARITY * facets[RARITY] * facets[SIMILARITY]
            counts[at, DETAIL_AT + facets[DETAIL], 0] += amount
            counts[at, DEPENDENCY_AT + compared.dependencies[pair, at], 0] += amount
            for choice in range(_CHOICES if compared.findings[pair, at, TERMS] else 0):
                value = compared.findings[pair, at, choice]
                counts[at, CHOICE_AT[choice] + value, 0] += amount * (value > 0)


def count_uses(compared: Compared, amounts: Array) -> tuple[Array, Array]:
    """Comparison, weight -> the amount of pairs that use it; and for levels, their summed rarity."""
    counts = np.zeros((compared.facets.shape[1], WIDTH, 2))
    _count_uses(compared, amounts.astype(np.float32, copy=False), counts)
    return counts[:, :, 0], counts[:, :LEVELS, 1]


def _prior_precision(prior: Array, active: Array) -> Array:
    owner, kind = np.nonzero(active)
    mean = prior[active].astype(np.float64)
    alone = (
        np.where(kind == RARITY_AT, 0.2, np.where((kind == SIMILARITY_AT) | (kind >= AMOUNTS_AT), 2.0, 1.0))
        * _SPREAD_WEIGHT
    )
    directions = np.vstack([mean * _SPREAD_ALL, (owner == np.arange(len(prior))[:, None]) * mean * _SPREAD_COLUMN])
    scaled = directions / alone**2  # Woodbury's identity inverts a diagonal plus these few directions
    precision = np.zeros((len(mean) + 1, len(mean) + 1))
    precision[:-1, :-1] = np.diag(alone**-2) - scaled.T @ np.linalg.solve(
        np.eye(len(scaled)) + scaled @ directions.T, scaled
    )
    precision[-1, -1] = 1 / 25
    return precision


def fit_weights(
    compared: Compared, targets: Array, draws: Array, prior: Weights, start: Weights | None = None
) -> Weights:
    """Logistic regression on soft targets, by Newton's method, drawn towards the prior where data is thin.

    `draws` has a number from 0 to 1 for each pair, to sample by.
    """
    active = count_uses(compared, np.ones(len(targets)))[0] > 0
    active[:, [0, DETAIL_AT, DEPENDENCY_AT]], active[:, RARITY_AT:FINDINGS_AT] = False, True
    active[:, AMOUNTS_AT:] = active[:, FINDINGS_AT : FINDINGS_AT + A_GAP - 1].any(axis=1, keepdims=True)
    active[:, AMOUNTS_AT + CLOSENESS - _CHOICES] = active[:, CHOICE_AT[TERMS] + A_GAP]
    slots = (np.cumsum(active) - 1).reshape(active.shape).astype(np.uint32)
    precision, mean = _prior_precision(prior.table, active), np.append(prior.table[active], prior.bias)

    def evaluate(point: Array) -> tuple[Weights, Array, float]:
        weights = Weights(prior.table.copy(), round(float(point[-1]), 4))
        weights.table[active] = point[:-1].round(4)
        logits = score(weights, compared)
        losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - targets * logits
        return (
            weights,
            logits,
            float(losses.sum(dtype=np.float64) + (point - mean) @ precision @ (point - mean) / 2),
        )

    point = mean if start is None else np.append(start.table[active], start.bias)
    weights, logits, loss = evaluate(point)
    for _ in range(_STEPS):
        chances = sigmoid(logits)
        errors, curvatures = chances - targets, chances * (1 - chances)
        telling = np.flatnonzero((np.abs(errors) > 1e-3) | (curvatures > 1e-3))
        share = min(1.0, _CURVATURE_WORK / (len(telling) * len(slots) ** 2 + 1))
        sampled = curvatures[telling] / share * (draws[telling] < share)
        gradient, hessian = _summed(compared, telling, errors[telling], sampled.astype(np.float32), slots, len(mean))
        step = np.linalg.solve(hessian + precision, gradient + precision @ (point - mean))
        for size in (1, 0.4, 0.15, 0.05, 0.01):
            if (trial := evaluate(point - size * step))[2] < loss:
                break
        else:
            break
        gain, point = loss - trial[2], point - size * step
        weights, logits, loss = trial
        if gain < 0.005 * loss and size == 1:
            break
    return weights
