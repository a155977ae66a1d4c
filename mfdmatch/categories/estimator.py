"""The scikit-learn transformer."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn import get_config
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mfdmatch.categories.aliases import alias_groups
from mfdmatch.categories.dedupe import count_values
from mfdmatch.categories.entities import Entities
from mfdmatch.inputs import AliasesSource
from mfdmatch.tables.frames import frame_cells
from mfdmatch.tables.values import column_of


def _holds_numbers(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return all(isinstance(cell, int | float | np.number) for cell in np.array(X, object).flat)
    return np.asarray(X).dtype.kind in "biufc"


def _is_arrow_frame(X: Any) -> bool:
    return hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns") and not isinstance(X, pd.DataFrame)


def _cells_of_arrow(table: pa.Table) -> Any:
    numeric = [pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in table.schema.types]
    has_gaps = any(column.null_count and pa.types.is_integer(column.type) for column in table.columns)
    if all(numeric) and len(set(table.schema.types)) == 1 and not has_gaps:
        return np.column_stack([column.to_numpy() for column in table.columns])
    columns = []
    for column, is_number in zip(table.columns, numeric, strict=True):
        gap = np.nan if is_number else None  # as scikit-learn's imputers expect
        columns.append(np.fromiter((gap if cell is None else cell for cell in column.to_pylist()), object, len(column)))
    return np.column_stack(columns)


def _frame_of(X: Any, changed: dict[int, Any], names: list[str], output: str) -> Any:
    """A frame's own columns, but for the changed ones, in the library asked for."""
    if output == "polars" and hasattr(X, "get_columns"):
        import polars as pl

        columns = X.get_columns()
        for position, cells in changed.items():
            old = columns[position]
            dtype = pl.Categorical if old.dtype == pl.Enum else old.dtype  # an alias may be a new category
            columns[position] = pl.Series(old.name, cells.tolist(), dtype)
        return pl.DataFrame(columns)
    arrays = frame_cells(X).columns
    for position, cells in changed.items():
        arrays[position] = column_of([None if gap else cell for cell, gap in zip(cells, pd.isna(cells), strict=True)])
    table = pa.Table.from_arrays(arrays, names)
    if output == "pandas":
        return table.to_pandas(integer_object_nulls=True)
    import polars as pl

    return pl.from_arrow(table)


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
        if isinstance(X, pd.Series):
            X = X.to_frame()
        # Text is held as objects: numpy would turn a list's NaN into "nan", and cut spellings to an array's width.
        # So are numbers of several types, or with nulls, whose common type would be floats.
        if _is_arrow_frame(X):
            table = frame_cells(X)
            # Older scikit-learn cannot read the column names of newer polars.
            validate_data(self, pd.DataFrame(columns=table.column_names), skip_check_array=True, reset=reset)
            return _cells_of_arrow(table)
        if isinstance(X, pd.DataFrame):
            kinds = set(X.dtypes)
            is_numeric = len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in kinds)
            X = X if is_numeric else X.astype(object)
        else:
            is_numeric = _holds_numbers(X)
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
        X = X.to_frame() if isinstance(X, pd.Series) else X
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        is_pandas = isinstance(X, pd.DataFrame)
        if (output != "default" and _is_arrow_frame(X)) or (output == "polars" and is_pandas):
            return _frame_of(X, changed, list(self.get_feature_names_out()), output)
        if output == "polars" and cells.dtype == object:
            import polars as pl

            cells[pd.isna(cells)] = None
            named = zip(self.get_feature_names_out(), cells.T.tolist(), strict=True)
            return pl.DataFrame([pl.Series(name, column, strict=False) for name, column in named])
        if output != "pandas" or not is_pandas:
            return cells
        frame = X.copy()
        for position, column in changed.items():
            dtype = X.dtypes.iloc[position]
            dtype = "category" if isinstance(dtype, pd.CategoricalDtype) else dtype
            frame.isetitem(position, pd.Series(column, X.index, dtype))
        return frame
