"""String encoding: a random forest that splits on sets of categories, from Yggdrasil Decision Forests."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from mfdmatch._native import Array

MISSING = (
    'string encoding needs the ydf package, which `pip install ".[ml]"` in your clone of mfdmatch adds on x86-64 Linux '
    "and Apple silicon, up to Python 3.14"
)


def available() -> bool:
    return find_spec("ydf") is not None


def _names(codes: Array) -> Array:
    # ydf takes integers for numbers, and warns of names that look like numbers.
    return np.char.add(b"v", np.arange(codes.max() + 1).astype("S"))[codes]


@dataclass
class SetSplitForest:
    """Columns of X are numbers, or category codes where `categorical` says so. One tree is a plain decision tree."""

    categorical: Sequence[bool]
    n_estimators: int
    max_depth: int
    random_state: int
    max_samples: int | None = None

    def fit(self, X: Array, y: Array) -> "SetSplitForest":
        import ydf

        bagged = self.n_estimators > 1
        learner = ydf.RandomForestLearner(
            label="label",
            num_trees=self.n_estimators,
            max_depth=self.max_depth + 1,  # ydf counts the root
            bootstrap_training_dataset=bagged,
            bootstrap_size_ratio=(self.max_samples or len(y)) / len(y),
            num_candidate_attributes=0 if bagged else -1,  # the square root of the columns, or all
            min_examples=1,
            min_vocab_frequency=1,
            max_vocab_count=-1,
            compute_oob_performances=False,
            random_seed=self.random_state,
            num_threads=1,
        )
        self._model = learner.train(self._columns(X) | {"label": _names(y)}, verbose=0)
        return self

    def predict(self, X: Array) -> Array:
        return np.char.lstrip(self._model.predict_class(self._columns(X), num_threads=1), "v").astype(np.int64)

    def _columns(self, X: Array) -> dict[str, Array]:
        return {
            f"column_{place}": _names(column.astype(np.int64)) if categorical else np.ascontiguousarray(column)
            for place, (column, categorical) in enumerate(zip(X.T, self.categorical, strict=True))
        }
