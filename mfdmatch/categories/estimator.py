"""The scikit-learn transformer."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mfdmatch.categories.aliases import alias_groups
from mfdmatch.categories.dedupe import count_values
from mfdmatch.categories.entities import Entities
from mfdmatch.inputs import AliasesSource


def _holds_numbers(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return all(isinstance(cell, int | float | np.number) for cell in np.array(X, object).flat)
    return np.asarray(X).dtype.kind in "biufc"


class CategoryDeduplicator(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace each category by its canonical spelling, ahead of an encoder.

    Each column gets its own map, from its own values only: `y` is never read. After `fit` the maps are frozen. A
    spelling that `fit` never saw goes to its entity if it has one, and otherwise stays as it is, whatever else is
    in the batch. Numbers and missing values pass through.

    Parameters
    ----------
    aliases : dict or list of lists, optional
        Values known to be one, in any column: ``{"NYC": "New York"}``.

    Attributes
    ----------
    maps_ : list of CategoryMap
        One for each column, with its merges, suggestions and statistics.

    Examples
    --------
    >>> states = CategoryDeduplicator().fit([["California"], ["California"], ["CA"], ["Texas"]])
    >>> states.transform([["CA"], ["Calfornia"], ["Ohio"]]).tolist()
    [['California'], ['California'], ['Ohio']]
    """

    def __init__(self, *, aliases: AliasesSource | None = None) -> None:
        self.aliases = aliases

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def _cells(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.Series):
            X = X.to_frame()
        # Text is held as objects: numpy would turn a list's NaN into "nan", and cut spellings to an array's width.
        if isinstance(X, pd.DataFrame):
            is_numeric = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in X.dtypes)
            X = X if is_numeric else X.astype(object)  # dates and nullable numbers have no common type with text
        else:
            is_numeric = _holds_numbers(X)
        return validate_data(self, X, dtype=None if is_numeric else object, ensure_all_finite=False, reset=reset)

    def fit(self, X: Any, y: Any = None) -> "CategoryDeduplicator":
        aliases = alias_groups(self.aliases)
        self._entities = [Entities(count_values(column), aliases) for column in self._cells(X, reset=True).T]
        self.maps_ = [entities.map for entities in self._entities]
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        cells = self._cells(X, reset=False).copy()
        changed = {}
        for position, entities in enumerate(self._entities):
            column = cells[:, position].tolist()
            canonical = entities.place({cell for cell in column if isinstance(cell, str)})
            if any(text != new for text, new in canonical.items()):
                new = (canonical.get(cell, cell) if isinstance(cell, str) else cell for cell in column)
                changed[position] = cells[:, position] = np.fromiter(new, object, len(column))
        return self._as_requested(X, cells, changed)

    def _as_requested(self, X: Any, cells: Any, changed: dict[int, Any]) -> Any:
        """For `set_output`, which would make every column of an array of objects a column of objects."""
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        if output == "polars" and cells.dtype == object:
            import polars as pl

            cells[pd.isna(cells)] = None
            columns = cells.T.tolist()
            return pl.DataFrame([pl.Series(str(at), column, strict=False) for at, column in enumerate(columns)])
        if output != "pandas" or not isinstance(X, pd.DataFrame):
            return cells
        frame = X.copy()
        for position, column in changed.items():
            dtype = X.dtypes.iloc[position]
            dtype = "category" if isinstance(dtype, pd.CategoricalDtype) else dtype
            frame.isetitem(position, pd.Series(column, X.index, dtype))
        return frame
