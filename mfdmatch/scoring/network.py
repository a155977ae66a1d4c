"""The small shipped networks. They see no column and no value, only how strong and how isolated a likeness is."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, kernel

_BLOCK = 256


class Network(NamedTuple):
    """One hidden layer. Its first unit is linear, and the others are rectified."""

    hidden: Array  # unit, feature; the last column is the bias
    output: Array  # for each unit
    cells: Array  # a layer applied to each cell and pooled, which gives the last features; may be empty


@kernel
def _forward(network: Network, features: Array, start: int, stop: int, unit: Array, logits: Array) -> None:
    count, units = len(features), len(network.hidden)
    for block in range(start, stop, _BLOCK):
        out = logits[block : min(block + _BLOCK, stop)]
        for at in range(units):
            weights = network.hidden[at]
            for pair in range(len(out)):
                unit[pair] = weights[count]
            for feature in range(count):
                weight, values = weights[feature], features[feature, block:]
                for pair in range(len(out)):
                    unit[pair] += weight * values[pair]
            weight, least = network.output[at], np.float32(0 if at else -1e30)
            for pair in range(len(out)):
                out[pair] += weight * max(unit[pair], least)


def predict(network: Network, features: Array) -> Array:
    """Log odds for each column of `features`."""
    logits = np.zeros(features.shape[1], np.float32)
    in_chunks(
        lambda start, stop: _forward(network, features, start, stop, np.empty(_BLOCK, np.float32), logits),
        len(logits),
        32_768,
    )
    return logits


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


@cache
def shipped_networks() -> dict[str, Network]:
    """Fitted by benchmarks.training."""
    stored = json.loads((files(__package__) / "networks.json").read_text())
    return {
        name: Network(*(np.array(part, np.float32, ndmin=rank) for part, rank in zip(parts, (2, 1, 2), strict=True)))
        for name, parts in stored.items()
    }
