"""Turn columns into model input. Every encoder learns from the training rows alone and encodes all rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from mfdmatch._native import Array

OTHERS = 0
GRAM_SIZES = (2, 3, 4)


def commonest(codes: Array, limit: int | None = None) -> Array:
    """The codes that occur, commonest first."""
    counts = np.bincount(codes)
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:limit]


def close_domain(codes: Array, train: Array, limit: int | None = None) -> Array:
    """Renumber the training rows' categories from 1. Those unseen there, or past the limit, become OTHERS."""
    known = np.sort(commonest(codes[train], limit))
    renumbered = np.full(codes.max() + 1, OTHERS)
    renumbered[known] = np.arange(1, len(known) + 1)
    return renumbered[codes]


def one_hot(closed: Array, train: Array) -> Any:
    """A sparse indicator for each category with training rows. An untrained weight would only add noise."""
    rows = len(closed)
    indicators = sparse.csr_matrix((np.ones(rows, np.float32), closed, np.arange(rows + 1)))
    return indicators[:, np.unique(closed[train])]


def _grams(text: str) -> list[str]:
    padded = f" {text.casefold()} "
    return [padded[start : start + size] for size in GRAM_SIZES for start in range(len(padded) - size + 1)]


def dice_similarity(values: Sequence[str], prototypes: Array) -> Array:
    """The Dice coefficient between the sets of 2- to 4-grams of each value and of each of `values[prototypes]`."""
    grams = CountVectorizer(analyzer=_grams, binary=True, dtype=np.float32).fit_transform(values)
    sizes = np.diff(grams.indptr).astype(np.float32)
    return 2 * (grams @ grams[prototypes].T).toarray() / (sizes[:, None] + sizes[prototypes])


def ranks(numbers: Array, train: Array) -> Array:
    """Each number's place among the training numbers, centred and scaled, so one absurd value harms no model."""
    known = np.sort(numbers[train][~np.isnan(numbers[train])])
    place = (np.searchsorted(known, numbers, "left") + np.searchsorted(known, numbers, "right")) / max(len(known), 1)
    return np.where(np.isnan(numbers), 0, (place - 1) * np.sqrt(3)).astype(np.float32)


def side_by_side(blocks: Sequence[Any], dense: bool) -> Any:
    """One matrix from sparse and dense blocks of columns."""
    if dense:
        return np.hstack([block.toarray() if sparse.issparse(block) else block for block in blocks])
    return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
