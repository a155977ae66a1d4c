"""The small shipped networks. Each lists the features that it reads, by name."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mfdmatch._native import LANE_COUNT, LANES, Array, in_chunks, kernel
from mfdmatch.errors import MfdmatchError

Features = dict[str, Any]  # by name: an array with a value for each pair, or one number for all of them
HALFWAY = 0.5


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
def _forward(hidden: Array, output: Array, features: Array, logits: Array) -> None:
    """For lanes of pairs. The last feature is 1."""
    for block in range(len(logits)):
        for at in range(0, len(hidden), 2):  # two at once, so that a feature is loaded half as often
            second = min(at + 1, len(hidden) - 1)
            one = other = features[len(features) - 1, block] * 0
            for feature in range(len(features)):
                one += features[feature, block] * hidden[at, feature]
                other += features[feature, block] * hidden[second, feature]
            logits[block] += max(one, 0 if at else -1e30) * output[at] + max(other, 0) * (
                output[second] * (second > at)
            )


def predict(network: Network, features: Features) -> Array:
    """Log odds for each pair."""
    pick(features, network.reads)
    if facts := {name: features[name] for name in network.reads if not np.ndim(features[name])}:
        network = network.given(facts)
    rows = pick(features, network.reads)

    def work(start: int, stop: int) -> Array:
        blocks = -(-(stop - start) // LANE_COUNT) | 1  # rows a power of two apart would share cache lines
        block = np.ones((len(rows) + 1, blocks * LANE_COUNT), np.float32)
        for own, row in zip(block, rows, strict=False):
            own[: stop - start] = row[start:stop]
        _forward(network.hidden, network.output, block.view(LANES), (logits := 0 * block[-1]).view(LANES))
        return logits[: stop - start]

    return np.concatenate(in_chunks(work, len(rows[0]), 4096))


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
    return networks_from(json.loads(Path(__file__).with_name("networks.json").read_bytes()))
