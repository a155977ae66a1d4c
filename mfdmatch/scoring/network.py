"""The small shipped networks. Each lists the features that it reads, by name."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from mfdmatch._native import Array, in_chunks, kernel
from mfdmatch.errors import MfdmatchError

Features = dict[str, Any]  # by name: an array with a value for each pair, or one number for all of them
HALFWAY = 0.5
_BLOCK = 256


@dataclass(frozen=True)
class Network:
    """One hidden layer. Its first unit is linear, and the others are rectified."""

    reads: tuple[str, ...]
    hidden: Array  # unit, feature; the last column is the bias
    output: Array  # for each unit
    cell_reads: tuple[str, ...]
    cells: Array  # unit, feature: a layer applied to each cell, whose pooled units are features too. May be empty.

    def given(self, facts: Mapping[str, float]) -> "Network":
        """The network that is left when these features have one value."""
        values = np.array([*(facts.get(name, 0) for name in self.reads), 1], np.float64)
        open_places = [at for at, name in enumerate(self.reads) if name not in facts]
        hidden = np.column_stack([self.hidden[:, open_places], self.hidden @ values]).astype(np.float32, order="C")
        return replace(self, reads=tuple(self.reads[at] for at in open_places), hidden=hidden)

    def shifted(self, amount: float) -> "Network":
        """The network whose log odds are higher by this much."""
        hidden = self.hidden.copy()
        hidden[0, -1] += amount / self.output[0]
        return replace(self, hidden=hidden)


def pick(features: Mapping[str, Any], names: Sequence[str]) -> list[Any]:
    if lacking := [name for name in names if name not in features]:
        raise MfdmatchError(
            f"a network reads the feature {lacking[0][:80]!r}, which this mfdmatch does not have. "
            "Upgrade mfdmatch, or fit the model again with --save."
        )
    return [features[name] for name in names]


@kernel
def _forward(hidden: Array, output: Array, features: Array, unit: Array, logits: Array) -> None:
    count = len(features)
    for block in range(0, len(logits), _BLOCK):
        out = logits[block : block + _BLOCK]
        for at in range(len(hidden)):
            weights = hidden[at]
            for pair in range(len(out)):
                unit[pair] = weights[count]
            for feature in range(count):
                weight, values = weights[feature], features[feature, block:]
                for pair in range(len(out)):
                    unit[pair] += weight * values[pair]
            weight, least = output[at], np.float32(0 if at else -1e30)
            for pair in range(len(out)):
                out[pair] += weight * max(unit[pair], least)


def predict(network: Network, features: Features) -> Array:
    """Log odds for each pair."""
    pick(features, network.reads)
    if facts := {name: features[name] for name in network.reads if not np.ndim(features[name])}:
        network = network.given(facts)
    rows = pick(features, network.reads)
    logits = np.zeros(len(rows[0]), np.float32)

    def work(start: int, stop: int) -> None:
        block = np.array([row[start:stop] for row in rows], np.float32)
        _forward(network.hidden, network.output, block, np.empty(_BLOCK, np.float32), logits[start:stop])

    in_chunks(work, len(logits), 8192)
    return logits


def cautious(logits: Array, before: Array, trust: float = HALFWAY) -> Array:
    """A network may part what was joined before it, but goes only part of the way where it would join more."""
    return np.minimum(logits, logits * np.float32(trust) + before * np.float32(1 - trust))


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def networks_from(stored: Mapping[str, Any]) -> dict[str, Network]:
    return {
        name: Network(
            tuple(parts["reads"]),
            np.array(parts["hidden"], np.float32),
            np.array(parts["output"], np.float32),
            tuple(parts["cell_reads"]),
            np.array(parts["cells"], np.float32, ndmin=2)[: len(parts["cells"])],
        )
        for name, parts in stored.items()
    }


@cache
def shipped_networks() -> dict[str, Network]:
    """Fitted by benchmarks.training."""
    return networks_from(json.loads((files(__package__) / "networks.json").read_bytes()))
