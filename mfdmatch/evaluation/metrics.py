"""Measures on integer arrays with one label a row. With `side` (0 or 1), only pairs across the sides count."""

from dataclasses import dataclass

import numpy as np

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Quality:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class PairQuality(Quality):
    correct_pairs: int
    found_pairs: int
    true_pairs: int

    @classmethod
    def of(cls, correct: int, found: int, true: int) -> "PairQuality":
        """With no pairs to get wrong, or none to find, a share is 1."""
        precision, recall = correct / found if found else 1.0, correct / true if true else 1.0
        return cls(precision, recall, 2 * correct / (found + true) if found + true else 1.0, correct, found, true)


@dataclass(frozen=True)
class ScoreBand:
    low: float
    high: float
    count: int
    mean_score: float
    share_right: float


@dataclass(frozen=True)
class Calibration:
    error: float  # the mean gap between score and share right over the bands, weighted by count
    bands: list[ScoreBand]


def pairwise(predicted: np.ndarray, truth: np.ndarray, side: np.ndarray | None = None) -> PairQuality:
    return PairQuality.of(*(int(counts.sum()) // 2 for counts in partners(predicted, truth, side)))


def bcubed(predicted: np.ndarray, truth: np.ndarray, side: np.ndarray | None = None) -> Quality:
    """Precision and recall of each row's cluster, the row included, averaged over rows."""
    correct, found, true = partners(predicted, truth, side)
    if not len(correct):
        return Quality(1.0, 1.0, 1.0)
    precision, recall = (float(np.mean((correct + 1) / (counts + 1))) for counts in (found, true))
    return Quality(precision, recall, 2 * precision * recall / (precision + recall))


def merged_per_1000(predicted: np.ndarray) -> float:
    """Rows that would go if each cluster kept one."""
    return 1000 * (1 - len(np.unique(predicted)) / len(predicted)) if len(predicted) else 0.0


def row_calibration(
    scores: np.ndarray, predicted: np.ndarray, truth: np.ndarray, side: np.ndarray | None = None
) -> Calibration | None:
    """A row's score against the share of its partners that are true ones."""
    correct, found, _ = partners(predicted, truth, side)
    return calibration(scores[found > 0], correct[found > 0] / found[found > 0])


def calibration(scores: np.ndarray, right: np.ndarray) -> Calibration | None:
    """The expected calibration error in ten equal bands; None if there are no scores."""
    present = ~np.isnan(scores)
    scores, right = scores[present], right[present]
    if not len(scores):
        return None
    band = np.clip(scores * _CALIBRATION_BINS, 0, _CALIBRATION_BINS - 1).astype(int)
    counts, claimed, found = (np.bincount(band, weights).tolist() for weights in (None, scores, right))
    bands = [
        ScoreBand(at / _CALIBRATION_BINS, (at + 1) / _CALIBRATION_BINS, count, claimed[at] / count, found[at] / count)
        for at, count in enumerate(counts)
        if count
    ]
    return Calibration(sum(b.count * abs(b.mean_score - b.share_right) for b in bands) / len(scores), bands)


def groupings(predicted: np.ndarray, truth: np.ndarray) -> list[np.ndarray]:
    """Rows grouped by cluster and entity together, by cluster, and by entity."""
    if len(predicted) != len(truth):
        raise ValueError(f"{len(predicted)} predicted labels for {len(truth)} true ones")
    predicted, truth = _compact(predicted), _compact(truth)
    member = np.empty(len(truth), np.int64)
    member[predicted] = np.arange(len(truth))
    both = member[predicted]  # a group goes by one of its rows, and only those unlike their cluster's need sorting
    unlike = np.flatnonzero(truth[both] != truth)
    _, firsts, which = np.unique(predicted[unlike] * len(truth) + truth[unlike], return_index=True, return_inverse=True)
    both[unlike] = unlike[firsts[which]]
    return [both, predicted, truth]


def partners(predicted: np.ndarray, truth: np.ndarray, side: np.ndarray | None = None) -> list[np.ndarray]:
    """How many partners each row has: correct ones, found ones and true ones."""
    if side is None:
        return [np.bincount(group)[group] - 1 for group in groupings(predicted, truth)]
    halves = [2 * group + (np.asarray(side) != 0) for group in groupings(predicted, truth)]
    return [np.bincount(half, minlength=2 * len(half))[half ^ 1] for half in halves]


def rank_in_group(group: np.ndarray) -> np.ndarray:
    """How many earlier rows have the same label, which must not be negative."""
    order, sizes = np.sort(group.astype(np.int64) << 32 | np.arange(len(group))) & 0xFFFFFFFF, np.bincount(group)
    ranks = np.empty(len(group), np.int64)
    ranks[order] = np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def _compact(labels: np.ndarray) -> np.ndarray:
    """Equivalent labels from 0 to less than their number."""
    labels = np.asarray(labels)
    if labels.dtype.kind in "iu" and len(labels) and labels.min() >= 0 and labels.max() - labels.min() < len(labels):
        return labels.astype(np.int64) - int(labels.min())
    return np.unique(labels, return_inverse=True)[1].astype(np.int64, copy=False)
