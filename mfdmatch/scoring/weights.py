"""One table's weights: what each way of agreeing in each column adds to a pair's log odds."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.frequencies import STEPS_PER_NAT
from mfdmatch.comparing.compare import Compared
from mfdmatch.comparing.measures import DETAIL, DETAILS, EQUAL, LEVEL, LEVELS, RARITY, SIMILARITY
from mfdmatch.scoring.network import sigmoid

# A comparison's weights: one for each level, detail and state of its MFD, then two slopes.
DETAIL_AT, DEPENDENCY_AT = LEVELS, LEVELS + DETAILS
RARITY_AT, SIMILARITY_AT, WIDTH = DEPENDENCY_AT + 3, DEPENDENCY_AT + 4, DEPENDENCY_AT + 5
PER_RARITY = np.float32(1 / (255 * STEPS_PER_NAT))
# How far fitting may move the prior weights: all together, one column's together, and one weight alone.

_SPREAD_ALL, _SPREAD_COLUMN, _SPREAD_WEIGHT = 0.5, 0.4, 0.7
_STEPS = 8


class Weights(NamedTuple):
    table: Array  # comparison, WIDTH
    bias: float


@helper
def evidence_of(table: Array, facets: Array, dependency: int) -> float:
    """What one comparison adds. The weights of MISSING, of no detail and of no MFD are always 0."""
    similarity = np.float32(facets[SIMILARITY])
    slope = table[RARITY_AT] * PER_RARITY * np.float32(facets[RARITY]) + table[SIMILARITY_AT] * np.float32(1 / 255)
    return (
        table[facets[LEVEL]]
        + table[DETAIL_AT + facets[DETAIL]]
        + table[DEPENDENCY_AT + dependency]
        + slope * similarity
    )


@kernel
def _add_evidence(compared: Compared, table: Array, logits: Array) -> None:
    for pair in range(len(logits)):
        total = logits[pair]
        for at in range(len(table)):
            total += evidence_of(table[at], compared.facets[pair, at], compared.dependencies[pair, at])
        logits[pair] = total


def score(weights: Weights, compared: Compared) -> Array:
    """Log odds for each pair, from its own cells alone."""
    logits = np.full(len(compared.facets), weights.bias, np.float32)
    _add_evidence(compared, weights.table, logits)
    return logits


@kernel
def _add_shortfalls(compared: Compared, table: Array, amounts: Array, totals: Array) -> None:
    for pair in range(len(totals)):
        for at in range(len(table)):
            facets, weights = compared.facets[pair, at], table[at]
            if facets[LEVEL] > EQUAL:
                equal = weights[EQUAL] + weights[SIMILARITY_AT] + weights[RARITY_AT] * PER_RARITY * 255 * facets[RARITY]
                totals[pair] += amounts[pair, at] * max(
                    0, equal - evidence_of(weights, facets, compared.dependencies[pair, at])
                )


def shortfall(weights: Weights, compared: Compared, amounts: Array) -> Array:
    """For each pair, the log odds that it would gain if its values were equal, each cell counted by its amount."""
    totals = np.zeros(len(amounts), np.float32)
    _add_shortfalls(compared, weights.table, amounts, totals)
    return totals


@kernel
def _write_evidence(compared: Compared, table: Array, shares: Array) -> None:
    for pair in range(len(shares)):
        for at in range(len(table)):
            shares[pair, at] = evidence_of(table[at], compared.facets[pair, at], compared.dependencies[pair, at])


def evidence_by_comparison(weights: Weights, compared: Compared) -> Array:
    """Pair, comparison -> what it adds to the log odds."""
    shares = np.empty(compared.dependencies.shape, np.float32)
    _write_evidence(compared, weights.table, shares)
    return shares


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
            facets, slot = compared.facets[pairs[at], comparison], slots[comparison]
            if facets[LEVEL]:
                similarity, dependency = facets[SIMILARITY], compared.dependencies[pairs[at], comparison]
                used[count], values[count] = slot[facets[LEVEL]], 1.0
                used[count + 1], values[count + 1] = slot[DETAIL_AT + facets[DETAIL]], 1.0
                count += 1 + (facets[DETAIL] > 0)
                used[count], values[count] = slot[DEPENDENCY_AT + dependency], 1.0
                count += dependency > 0
                used[count], values[count] = slot[RARITY_AT], PER_RARITY * facets[RARITY] * similarity
                used[count + 1], values[count + 1] = slot[SIMILARITY_AT], similarity / 255
                count += 2 * (similarity > 0)
        used[count], values[count] = len(gradient) - 1, 1.0
        for first in range(count + 1):
            gradient[used[first]] += errors[at] * values[first]
            row, scale = hessian[used[first]], curvatures[at] * values[first]
            for second in range(first + 1 if scale else 0):
                row[used[second]] += scale * values[second]


@kernel
def _count_uses(compared: Compared, amounts: Array, counts: Array) -> None:
    for pair in range(len(amounts)):
        for at in range(len(counts) if amounts[pair] else 0):
            facets, amount = compared.facets[pair, at], amounts[pair]
            counts[at, facets[LEVEL], 0] += amount
            counts[at, facets[LEVEL], 1] += amount * PER_RARITY * facets[RARITY] * facets[SIMILARITY]
            counts[at, DETAIL_AT + facets[DETAIL], 0] += amount
            counts[at, DEPENDENCY_AT + compared.dependencies[pair, at], 0] += amount


def count_uses(compared: Compared, amounts: Array) -> tuple[Array, Array]:
    """Comparison, weight -> the amount of pairs that use it; and for levels, their summed rarity."""
    counts = np.zeros((compared.facets.shape[1], WIDTH, 2))
    _count_uses(compared, amounts.astype(np.float32, copy=False), counts)
    return counts[:, :, 0], counts[:, :LEVELS, 1]


def _prior_precision(prior: Array, active: Array) -> Array:
    owner, kind = np.nonzero(active)
    mean = prior[active].astype(np.float64)
    alone = np.where(kind == RARITY_AT, 0.2, np.where(kind == SIMILARITY_AT, 2.0, 1.0)) * _SPREAD_WEIGHT
    directions = np.vstack([mean * _SPREAD_ALL, (owner == np.arange(len(prior))[:, None]) * mean * _SPREAD_COLUMN])
    scaled = directions / alone**2  # Woodbury's identity inverts a diagonal plus these few directions
    precision = np.zeros((len(mean) + 1, len(mean) + 1))
    precision[:-1, :-1] = np.diag(alone**-2) - scaled.T @ np.linalg.solve(
        np.eye(len(scaled)) + scaled @ directions.T, scaled
    )
    precision[-1, -1] = 1 / 25
    return precision


def fit_weights(
    compared: Compared, targets: Array, amounts: Array, prior: Weights, start: Weights | None = None
) -> Weights:
    """Logistic regression on soft targets, by Newton's method, drawn towards the prior where data is thin."""
    active = count_uses(compared, amounts)[0] > 0
    active[:, [0, DETAIL_AT, DEPENDENCY_AT]], active[:, RARITY_AT:] = False, True
    slots = (np.cumsum(active) - 1).reshape(active.shape).astype(np.uint32)
    precision, mean = _prior_precision(prior.table, active), np.append(prior.table[active], prior.bias)
    used, values = np.empty(5 * len(slots) + 2, np.uint32), np.empty(5 * len(slots) + 2)

    def evaluate(point: Array) -> tuple[Weights, Array, float]:
        weights = Weights(prior.table.copy(), round(float(point[-1]), 4))
        weights.table[active] = point[:-1].round(4)
        logits = score(weights, compared)
        losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - targets * logits
        return (
            weights,
            logits,
            float((amounts * losses).sum(dtype=np.float64) + (point - mean) @ precision @ (point - mean) / 2),
        )

    point = mean if start is None else np.append(start.table[active], start.bias)
    weights, logits, loss = evaluate(point)
    for _ in range(_STEPS):
        chances = sigmoid(logits)
        errors, curvatures = amounts * (chances - targets), amounts * chances * (1 - chances)
        telling = np.flatnonzero((np.abs(errors) > 1e-3) | (curvatures > 1e-3))
        gradient, hessian = precision @ (point - mean), np.zeros_like(precision)
        stride = len(telling) * len(slots) ** 2 // 500_000 + 1  # a sample is enough for the curvature
        sampled = curvatures[telling] * stride * (np.arange(len(telling)) % stride == 0)
        _derivatives(
            compared, telling, errors[telling], sampled.astype(np.float32), slots, used, values, gradient, hessian
        )
        step = np.linalg.solve(hessian + np.tril(hessian, -1).T + precision, gradient)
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
