"""Pairwise quality at every threshold."""

from dataclasses import dataclass

import numpy as np

from mfdmatch.evaluation.metrics import PairQuality, groupings, rank_in_group

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Step(PairQuality):
    threshold: float


@dataclass(frozen=True)
class Sweep:
    over: str  # "rows" or "pairs"
    steps: list[Step]
    best: Step  # the highest F1 at any threshold, not only at those of `steps`


def sweep_rows(scores: np.ndarray, predicted: np.ndarray, truth: np.ndarray, side: np.ndarray | None) -> Sweep | None:
    """A row that scores below the threshold stands alone. A row with no score stays where it is."""
    if np.isnan(scores).all():
        return None
    scores = np.where(np.isnan(scores), np.nanmax(scores), scores)
    order = np.argsort(-scores, kind="stable")
    added = []  # the pairs that each row makes with the rows that scored higher
    for group in groupings(predicted[order], truth[order]):
        same_side = 0 if side is None else rank_in_group(2 * group + side[order])
        added.append(rank_in_group(group) - same_side)
    return _sweep("rows", scores[order], added[0], added[1], int(added[2].sum()))


def sweep_pairs(scores: np.ndarray, right: np.ndarray, true_pairs: int) -> Sweep | None:
    """The pairs that reach the threshold are the answer, with no clustering."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    return _sweep("pairs", scores[order], right[order], np.ones(len(order), int), true_pairs) if len(order) else None


def _sweep(over: str, falling: np.ndarray, correct: np.ndarray, found: np.ndarray, true: int) -> Sweep:
    correct, found = (np.concatenate([[0], np.cumsum(added)]) for added in (correct, found))
    rising = -falling

    def at(threshold: float) -> Step:
        kept = np.searchsorted(rising, -threshold, side="right")
        return Step(**vars(PairQuality.of(int(correct[kept]), int(found[kept]), true)), threshold=threshold)

    ends = np.append(np.flatnonzero(np.diff(falling)) + 1, len(falling))
    best = ends[np.argmax(correct[ends] / np.maximum(found[ends] + true, 1))]
    below_all = [threshold for threshold in THRESHOLDS if threshold <= falling[-1]]  # these all give one answer
    return Sweep(over, [at(t) for t in THRESHOLDS[max(len(below_all) - 1, 0) :]], at(float(falling[best - 1])))
