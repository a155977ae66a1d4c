"""Gradient descent for the shipped networks, in numpy."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mfdmatch.scoring.network import Network, sigmoid

_BATCH = 384


@dataclass
class Examples:
    """Pairs with known answers. Pair i has the next `counts[i]` cells."""

    features: np.ndarray  # pair, feature
    truth: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    cells: np.ndarray  # cell, feature
    shares: np.ndarray  # cell -> its weight in a sum over its pair, and in a mean

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sample = values[:: len(values) // 50_000 + 1].astype(np.float32)
    return sample.mean(axis=0), sample.std(axis=0) + np.float32(0.02)


def train(examples: Examples, hidden: int, pooled: int, steps: int, decay: float = 6e-5) -> Network:
    """Adam on the weighted log loss. Inputs are standardised (cells in place), and that is folded in."""
    rng = np.random.default_rng(0)
    mean, spread = _standardised(examples.features)
    cell_mean, cell_spread = _standardised(examples.cells) if pooled else (np.zeros(1), np.ones(1))
    cell_mean[0], cell_spread[0] = 0, 1  # the first feature of a cell is the constant 1
    if pooled:
        examples.cells -= cell_mean
        examples.cells /= cell_spread
    alternate = np.tile(np.eye(2, dtype=np.float32), pooled // 2)  # even units are summed, odd ones averaged
    ones, places = np.ones(40 * _BATCH, np.float32), np.arange(40 * _BATCH, dtype=np.int32)
    width = len(mean) + pooled + 1

    def start(*shape: int) -> np.ndarray:
        return (rng.normal(size=shape) * 0.7 / np.sqrt(shape[-1])).astype(np.float32)

    layer, output, cell_layer = parameters = [start(hidden, width), start(hidden), start(pooled, len(cell_mean))]
    output[0] = 1
    floor = np.where(np.arange(hidden) == 0, -np.inf, 0).astype(np.float32)
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in parameters]
    firsts = np.cumsum(examples.counts) - examples.counts
    draws = rng.choice(len(examples.truth), (steps, _BATCH), p=examples.weights / examples.weights.sum())
    inputs = np.ones((_BATCH, width), np.float32)
    for step, batch in enumerate(draws):
        inputs[:, : len(mean)] = (examples.features[batch] - mean) / spread
        if pooled:
            counts = examples.counts[batch]
            starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(_BATCH), counts)
            chosen = np.arange(len(owner)) + (firsts[batch] - starts)[owner]
            cells = examples.cells.take(chosen, axis=0)
            gates = examples.shares.take(chosen, axis=0) @ alternate
            units = cells @ cell_layer.T
            gates *= units > 0
            inputs[:, len(mean) : -1] = sparse.csr_array(
                (ones[: len(owner)], places[: len(owner)], np.append(starts, len(owner)).astype(np.int32))
            ) @ (units * gates)
        before = inputs @ layer.T
        after = np.maximum(before, floor)
        error = (sigmoid(after @ output) - examples.truth[batch]) / np.float32(_BATCH)
        back = (before > floor) * error[:, None] * output
        gradients = [back.T @ inputs, error @ after]
        if pooled:
            gradients.append(((back @ layer[:, len(mean) : -1]).take(owner, axis=0) * gates).T @ cells)
        rate = 0.012 * min(1, (step + 1) / 100) * (1 - step / steps)
        for part, gradient, (drift, size) in zip(parameters, gradients, moments, strict=False):
            gradient += decay * part
            drift += 0.1 * (gradient - drift)
            size += 0.01 * (gradient**2 - size)
            part -= rate * drift / (np.sqrt(size / (1 - 0.99 ** (step + 1))) + 1e-8)
    layer[:, : len(mean)] /= spread
    layer[:, -1] -= layer[:, : len(mean)] @ mean
    cell_layer /= cell_spread
    cell_layer[:, 0] -= cell_layer @ cell_mean
    return Network(layer, output, cell_layer)
