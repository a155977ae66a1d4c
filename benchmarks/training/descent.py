"""Gradient descent for the shipped networks, in numpy."""

from collections.abc import Collection
from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from mfdmatch.scoring.cells import POOLED, UNITS
from mfdmatch.scoring.network import Network, sigmoid

CELL_STEPS = 32  # the features of cells are stored as bytes, in steps of one over this
_BATCH = 384
_RATE = 0.005
_MEANING_HIDDEN = 0.1  # the share of pairs shown without their columns' meanings, which are not always found


@dataclass
class Examples:
    """Pairs with known answers. Pair i has the next `counts[i]` cells."""

    names: list[str]
    cell_names: list[str]
    features: np.ndarray  # pair, feature
    truth: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    cells: np.ndarray  # cell, feature
    shares: np.ndarray  # cell -> its weight in a sum over its pair, and in a mean

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        names = parts[0].names, parts[0].cell_names
        assert all((part.names, part.cell_names) == names for part in parts)
        return cls(*names, *(np.concatenate([getattr(part, own.name) for part in parts]) for own in fields(cls)[2:]))


@dataclass(frozen=True)
class Shape:
    hidden: int
    steps: int
    decay: float = 2e-5
    dropout: float = 0.0  # of the hidden units
    unread: Collection[str] = ()  # features that did not earn their place on tables held out


def _moments(values: np.ndarray, least_spread: float) -> tuple[np.ndarray, np.ndarray]:
    sample = values[:: len(values) // 50_000 + 1].astype(np.float32)
    return sample.mean(axis=0), sample.std(axis=0) + np.float32(least_spread)


def train(examples: Examples, shape: Shape, seed: int = 0) -> Network:
    """Adam on the weighted log loss. Inputs are standardised, and that is folded into the result."""
    rng, pooled, steps = np.random.default_rng(seed), UNITS * bool(examples.cell_names), shape.steps
    read = [at for at, name in enumerate(examples.names) if name not in shape.unread]
    mean, spread = (part[read] for part in _moments(examples.features, 0.05))
    cell_mean, cell_spread = _moments(examples.cells, 0.2 * CELL_STEPS) if pooled else np.ones((2, 0), np.float32)
    cell_mean[:1], cell_spread[:1] = 0, CELL_STEPS  # the first feature of a cell is the constant 1
    cell_spread[[name in shape.unread for name in examples.cell_names]] = np.inf
    meanings = [at for at, name in enumerate(examples.cell_names) if name.startswith("means: ")] or [0]
    alternate = np.tile(np.eye(2, dtype=np.float32), pooled // 2)  # even units are summed, odd ones averaged
    ones, places = np.ones(40 * _BATCH, np.float32), np.arange(40 * _BATCH, dtype=np.int32)
    width = len(mean) + pooled + 1

    def start(*sizes: int) -> np.ndarray:
        return (rng.normal(size=sizes) * 0.7 / np.sqrt(max(sizes[-1], 1))).astype(np.float32)

    def unscaled() -> np.ndarray:
        """The cell layer, for features as they are stored."""
        raw = cell_layer / cell_spread
        raw[:, :1] -= (raw @ cell_mean)[:, None] / CELL_STEPS
        return raw

    parameters = [start(shape.hidden, width), start(shape.hidden), start(pooled, len(cell_mean))]
    layer, output, cell_layer = parameters
    output[0] = 1
    floor = np.where(np.arange(shape.hidden) == 0, -np.inf, 0).astype(np.float32)
    kept = ((rng.random((8 * _BATCH, shape.hidden)) >= shape.dropout) / (1 - shape.dropout)).astype(np.float32)
    kept[:, 0] = 1
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in parameters]
    firsts, features = (
        np.cumsum(examples.counts) - examples.counts,
        (np.ascontiguousarray(examples.features[:, read]) - mean) / spread,
    )
    draws = np.repeat(
        np.arange(len(features)), rng.multinomial(steps * _BATCH, examples.weights / examples.weights.sum())
    )
    inputs = np.ones((_BATCH, width), np.float32)
    for step, batch in enumerate(rng.permutation(draws).reshape(steps, _BATCH)):
        inputs[:, : len(mean)] = features.take(batch, axis=0)
        if pooled:
            counts = examples.counts[batch]
            starts, owner = np.cumsum(counts) - counts, np.repeat(np.arange(_BATCH), counts)
            chosen = np.arange(len(owner)) + (firsts[batch] - starts)[owner]
            cells = examples.cells.take(chosen, axis=0).astype(np.float32)
            cells[: starts[int(_MEANING_HIDDEN * _BATCH)], meanings[0] : meanings[-1] + 1] = 0
            gates = examples.shares.take(chosen, axis=0) @ alternate
            units = cells @ unscaled().T
            gates *= units > 0
            owners = sparse.csr_array(
                (ones[: len(owner)], places[: len(owner)], np.append(starts, len(owner)).astype(np.int32))
            )
            inputs[:, len(mean) : -1] = owners @ (units * gates)
        before, mask = inputs @ layer.T, kept[step * 97 % (7 * _BATCH) :][:_BATCH]
        after = np.maximum(before, floor) * mask
        error = (sigmoid(after @ output) - examples.truth[batch]) / np.float32(_BATCH)
        back = (before > floor) * mask * error[:, None] * output
        gradients = [back.T @ inputs, error @ after]
        if pooled:
            raw = ((back @ layer[:, len(mean) : -1]).take(owner, axis=0) * gates).T @ cells
            gradients.append((raw - raw[:, :1] / CELL_STEPS * cell_mean) / cell_spread)
        rate = _RATE * min(1, (step + 1) / 100) * (1 - step / steps)
        for part, gradient, (drift, size) in zip(parameters, gradients, moments, strict=False):
            gradient += shape.decay * part
            drift += 0.1 * (gradient - drift)
            size += 0.01 * (gradient**2 - size)
            part -= rate * drift / (np.sqrt(size / (1 - 0.99 ** (step + 1))) + 1e-8)
            part *= np.abs(part) > 1e-12  # weights that decay to denormal numbers are very slow to multiply
    layer[:, : len(mean)] /= spread
    layer[:, -1] -= layer[:, : len(mean)] @ mean
    reads = (*(examples.names[at] for at in read), *POOLED[:pooled])
    return Network(reads, layer, output, tuple(examples.cell_names), unscaled() * np.float32(CELL_STEPS))
