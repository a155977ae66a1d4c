"""The scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mfdmatch.categories.dedupe import dedupe_categories


class CategoryDeduplicator(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace each category by its canonical spelling. X is 2-D; `maps_` holds one map for each column."""

    def fit(self, X: Any, y: Any = None) -> "CategoryDeduplicator":
        cells = validate_data(self, X, dtype=object, ensure_all_finite=False)
        self.maps_ = [dedupe_categories(column) for column in cells.T]
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        cells = validate_data(self, X, dtype=object, ensure_all_finite=False, reset=False)
        columns = [[known.get(v, v) for v in column] for known, column in zip(self.maps_, cells.T, strict=True)]
        return np.array(columns, dtype=object).T
