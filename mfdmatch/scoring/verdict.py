"""How far a result can be trusted: the expected share of its merges that are wrong, and of true ones that it missed."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.scoring.network import Features, Network, predict, sigmoid

_DOUBTFUL_BELOW = 0.9  # an expected F1, which is too hopeful on the tables that go badly
_NEAR_MISS = 0.05


class Doubts(NamedTuple):
    """Sums over pairs of rows. Those of parts of a table add up to the whole's."""

    rows: float
    matched_rows: float
    merged: float
    wrong: float  # expected by the final probabilities
    wrong_by_cells: float  # and by the pairs' own cells
    unseen: float  # merged without being compared
    missed: float
    missed_by_cells: float
    near_misses: float

    @classmethod
    def summed(cls, parts: "list[Doubts]") -> "Doubts":
        return cls(*np.sum(parts, axis=0))


@kernel
def _count_inside(pairs: Array, cluster_of: Array, rows: Array, counts: Array) -> None:
    """For each cluster: its rows, its pairs of rows from two records, and how many of those were compared."""
    for record in range(len(rows)):
        own = counts[cluster_of[record]]
        own[0], own[1] = own[0] + rows[record], own[1] + own[0] * rows[record]
    for first, second in pairs:
        counts[cluster_of[first], 2] += rows[first] * rows[second] * (cluster_of[first] == cluster_of[second])


@kernel
def _add_pairs(
    pairs: Array, cluster_of: Array, rows: Array, counts: Array, scores: Array, own: Array, sums: Array
) -> None:
    for edge in range(len(pairs)):
        a, b, stands_for = cluster_of[pairs[edge, 0]], cluster_of[pairs[edge, 1]], 1.0
        for cluster in (a, b):
            stands_for *= max(counts[cluster, 1] / max(counts[cluster, 2], 1.0), 1.0)
        amount = rows[pairs[edge, 0]] * rows[pairs[edge, 1]] * np.sqrt(stands_for)
        if a == b:
            sums[0], sums[1] = sums[0] + amount * (1 - scores[edge]), sums[1] + amount * (1 - own[edge])
        else:
            sums[2], sums[3] = sums[2] + amount * scores[edge], sums[3] + amount * own[edge]
            sums[4] += amount * (scores[edge] > _NEAR_MISS)


def doubts_of(pairs: Array, scores: Array, logits: Array, cluster_of: Array, rows: Array) -> Doubts:
    """`rows` counts each record's rows. In a large cluster a compared pair also stands for some that were not."""
    rows, counts, sums = rows.astype(np.int32, copy=False), np.zeros((len(rows), 3)), np.zeros(5)
    _count_inside(pairs, cluster_of, rows, counts)
    _add_pairs(pairs, cluster_of, rows, counts, scores, sigmoid(logits), sums)
    sizes, between, seen = counts.T
    total, alone = float(rows.sum()), np.count_nonzero(sizes == 1)
    merged, unseen = float(sizes @ sizes - total) / 2, float(between.sum() - seen.sum())
    return Doubts(total, total - alone, merged, sums[0], sums[1], unseen, *sums[2:])


def doubts_of_lone(rows: Array) -> Doubts:
    """For records that are in no pair, and have this many rows each."""
    total, copies = float(rows.sum()), rows[rows > 1].astype(float)
    return Doubts(total, copies.sum(), copies @ (copies - 1) / 2, 0, 0, 0, 0, 0, 0)


def verdict_features(doubts: Doubts, facts: Features) -> Features:
    def odds(part: float, rest: float) -> Array:
        return np.log(np.array([(part + 0.003 * rest + 0.02) / (max(rest, 0) + 0.003 * part + 0.5)], np.float32))

    merged = doubts.merged
    return facts | {
        "wrong": odds(doubts.wrong, merged - doubts.wrong),
        "wrong by cells": odds(doubts.wrong_by_cells, merged - doubts.wrong_by_cells),
        "missed": odds(doubts.missed, merged),
        "missed by cells": odds(doubts.missed_by_cells, merged),
        "near misses": odds(doubts.near_misses, merged),
        "unseen": doubts.unseen / (merged + 1),
        "matched share": doubts.matched_rows / (doubts.rows + 1),
        "partners": np.log1p(2 * merged / (doubts.matched_rows + 1)),
        "few merges": 1 / np.sqrt(merged + 1),
    }


class Verdict(NamedTuple):
    """Expected shares of pairs of rows."""

    wrong: float  # of those merged
    missed: float  # of the true duplicates
    merged: float
    doubtful: bool

    @classmethod
    def of(cls, doubts: Doubts, facts: Features, networks: dict[str, Network]) -> "Verdict":
        features = verdict_features(doubts, facts)
        wrong, missed = (float(sigmoid(predict(networks[name], features))[0]) for name in ("wrong", "missed"))
        if not doubts.merged:
            return cls(0.0, missed, 0.0, doubts.missed > max(3, 0.005 * doubts.rows))
        return cls(
            wrong, missed, doubts.merged, 2 * (1 - wrong) * (1 - missed) / (2 - wrong - missed) < _DOUBTFUL_BELOW
        )
