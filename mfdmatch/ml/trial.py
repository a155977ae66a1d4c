"""One measurement of `impact`: one learner, on one fold, with one version of the column."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from mfdmatch._native import Array
from mfdmatch.ml.dataset import Dataset, place_in_class
from mfdmatch.ml.encoders import close_domain, commonest, dice_similarity, one_hot, ranks, side_by_side
from mfdmatch.ml.learners import Learner, fit
from mfdmatch.ml.protocols import FAMILIES, Protocol, protocol

METRICS = ("accuracy", "precision", "recall", "f1", "gap")
_DENSE_CELLS = 60_000_000


class Version(NamedTuple):
    """The column under study, raw or deduplicated."""

    values: Array
    codes: Array


def trial(
    data: Dataset, version: Version | None, learner: Learner, train: Array, test: Array, paper: bool, seed: int
) -> dict[str, float]:
    """The METRICS in %, with this version of the column or without the column."""
    labels = data.labels
    if version is None and not data.categories and not data.numbers:
        predicted = np.full(len(labels), commonest(labels[train])[0])
    else:
        rules = protocol(learner, len(train), paper)
        settings = rules.grid[0]
        if len(rules.grid) > 1:
            held_out = place_in_class(labels[train], seed) % 4 == 1
            inner, validation = train[~held_out], train[held_out]
            X, categorical = _features(data, version, learner, inner, rules)
            models = (fit(FAMILIES[learner.model], s, X[inner], labels[inner], seed, categorical) for s in rules.grid)
            settings = rules.grid[np.argmax([np.mean(m.predict(X[validation]) == labels[validation]) for m in models])]
        X, categorical = _features(data, version, learner, train, rules)
        predicted = fit(FAMILIES[learner.model], settings, X[train], labels[train], seed, categorical).predict(X)

    right = predicted == labels
    macro = precision_recall_fscore_support(labels[test], predicted[test], average="macro", zero_division=0)[:3]
    scores = (right[test].mean(), *macro, right[train].mean() - right[test].mean())
    return {metric: 100 * float(score) for metric, score in zip(METRICS, scores, strict=True)}


def _features(
    data: Dataset, version: Version | None, learner: Learner, train: Array, rules: Protocol
) -> tuple[Any, list[bool] | None]:
    """All rows encoded and, for string encoding, which columns hold category codes."""
    closed = [close_domain(codes, train, rules.other_categories) for codes in data.categories.values()]
    blocks = [ranks(numbers, train)[:, None] for numbers in data.numbers.values()]
    if version is not None and learner.encoding == "similarity":
        prototypes = commonest(version.codes[train], rules.prototypes)
        blocks.append(dice_similarity(list(version.values), prototypes)[version.codes])
    elif version is not None:
        closed.append(close_domain(version.codes, train))

    if learner.encoding == "string":
        return np.column_stack([*closed, *blocks]).astype(np.float32), [True] * len(closed) + [False] * len(blocks)
    blocks += [one_hot(codes, train) for codes in closed]
    cells = len(data.labels) * sum(block.shape[1] for block in blocks)
    faster_dense = learner.encoding == "similarity" or learner.model == "rf"
    return side_by_side(blocks, dense=faster_dense and cells <= _DENSE_CELLS), None
