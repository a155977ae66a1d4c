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
from mfdmatch.tables.frames import frame_cells


def _holds_numbers(X: Any) -> bool:
    """Whether an array of numbers would lose nothing. The common type of several, or of gaps, would be floats."""
    if isinstance(X, pd.DataFrame):
        return len(set(X.dtypes)) == 1 and isinstance(kind := X.dtypes.iloc[0], np.dtype) and kind.kind in "iuf"
    if isinstance(X, list | tuple):
        return all(isinstance(cell, int | float | np.number) for cell in np.array(X, object).flat)
    return np.asarray(X).dtype.kind in "biufc"


def _for_pandas(X: Any) -> Any:
    """Any frame as a pandas frame, with whole numbers kept whole. Arrays and lists stay as they are."""
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns") and not isinstance(X, pd.DataFrame):
        return frame_cells(X).to_pandas(integer_object_nulls=True)
    return X.to_frame() if isinstance(X, pd.Series) else X


def _polars_with(frame: Any, changed: dict[int, Any]) -> Any:
    import polars as pl

    columns = (frame if isinstance(frame, pl.DataFrame) else pl.DataFrame(frame_cells(frame))).get_columns()
    for at, cells in changed.items():
        dtype = pl.Categorical if columns[at].dtype == pl.Enum else columns[at].dtype
        cells[pd.isna(cells)] = None
        columns[at] = pl.Series(columns[at].name, cells.tolist(), dtype, strict=False)
    return pl.DataFrame(columns)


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
        One for each column, with its `column` name, merges, suggestions and statistics.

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
        """Text is held as objects: numpy would turn a list's NaN into "nan", and cut spellings to an array's width."""
        X = _for_pandas(X)
        is_numeric = _holds_numbers(X)
        X = X.astype(object) if isinstance(X, pd.DataFrame) and not is_numeric else X
        return validate_data(self, X, dtype=None if is_numeric else object, ensure_all_finite=False, reset=reset)

    def fit(self, X: Any, y: Any = None) -> "CategoryDeduplicator":
        aliases = alias_groups(self.aliases)
        self._entities = [Entities(count_values(column), aliases) for column in self._cells(X, reset=True).T]
        self.maps_ = [own.map.of(name) for own, name in zip(self._entities, self.get_feature_names_out(), strict=True)]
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
        if output == "polars":
            return _polars_with(X if hasattr(X, "columns") else pd.DataFrame(cells), changed)
        if output != "pandas" or not isinstance(X := _for_pandas(X), pd.DataFrame):
            if cells.dtype == object and hasattr(X, "schema"):  # the nulls of Arrow and polars, for the imputers
                cells[pd.isna(cells)] = np.nan
            return cells
        frame = X.copy()
        for position, column in changed.items():
            dtype = X.dtypes.iloc[position]
            dtype = "category" if isinstance(dtype, pd.CategoricalDtype) else dtype
            frame.isetitem(position, pd.Series(column, X.index, dtype))
        return frame
