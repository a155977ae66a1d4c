"""The clusters that join the most strangers, and the entities that are most torn apart."""

from dataclasses import dataclass

import numpy as np

from mfdmatch.evaluation.metrics import partners, rank_in_group

ROWS_SHOWN = 6


@dataclass(frozen=True)
class Mistake:
    kind: str  # "merged" or "split"
    pairs: int  # false pairs in the cluster, or missed pairs of the entity
    size: int
    parts: int  # entities in the cluster, or clusters of the entity
    rows: np.ndarray  # a few rows, from as many parts as possible


def worst_mistakes(
    scores: np.ndarray, predicted: np.ndarray, truth: np.ndarray, side: np.ndarray | None, count: int
) -> list[Mistake]:
    """Up to `count` of each kind. Of equally costly ones, the most confident come first."""
    correct, found, true = partners(predicted, truth, side)
    mistakes = []
    for kind, group, part, wrong in (
        ("merged", predicted, truth, found - correct),
        ("split", truth, predicted, true - correct),
    ):
        pairs = np.bincount(group, wrong) // 2
        faulty = np.flatnonzero(pairs)
        confidence = np.bincount(group, np.nan_to_num(scores))[faulty] / np.bincount(group)[faulty]
        worst = faulty[np.lexsort((-confidence, -pairs[faulty]))[:count]]
        involved = np.flatnonzero(np.isin(group, worst))
        for label in worst:
            rows = involved[group[involved] == label]
            parts = np.unique(part[rows], return_inverse=True)[1]
            shown = np.lexsort((-np.bincount(parts)[parts], rank_in_group(parts)))[:ROWS_SHOWN]
            shown = shown[np.argsort(parts[shown], kind="stable")]
            mistakes.append(Mistake(kind, int(pairs[label]), len(rows), int(parts.max()) + 1, rows[shown]))
    return mistakes
