"""pandas, polars and Arrow objects as Arrow tables. The caller's object is never changed."""

from typing import Any

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.limits import check_column_count
from mfdmatch.tables.values import column_of, text_of

# Arrow would force the values of other object columns into one type: True into 1, or a time of day into a date.
_UNMIXED = {"string", "integer", "floating", "boolean", "decimal", "bytes", "empty"}


def frame_cells(frame: Any) -> pa.Table:
    libraries = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__}
    if libraries & {"pandas", "polars"} and hasattr(frame, "to_frame") and not hasattr(type(frame), "columns"):
        frame = frame.to_frame()
    if "pandas" in libraries and hasattr(frame, "iloc"):
        check_column_count(frame.shape[1], "DataFrame")
        columns = [_pandas_column(series) for _, series in frame.items()]
        return pa.Table.from_arrays(columns, [_label(label) for label in frame.columns])
    if "polars" in libraries and hasattr(frame, "lazy"):
        frame = frame.lazy().collect()
        return pa.Table.from_arrays([_polars_column(series) for series in frame.get_columns()], frame.columns)
    if hasattr(frame, "__arrow_c_stream__") and not isinstance(frame, pa.ChunkedArray):
        return pa.table(frame).replace_schema_metadata()
    raise MfdmatchError(
        f"cannot read an object of type {type(frame).__name__}; give a path, or a pandas, polars or Arrow table"
    )


def _label(label: Any) -> str:
    return " ".join(filter(None, map(text_of, label if isinstance(label, tuple) else [label])))


def _pandas_column(series: Any) -> pa.Array | pa.ChunkedArray:
    import pandas as pd

    is_category = isinstance(series.dtype, pd.CategoricalDtype)
    distinct = series.cat.categories if is_category else series
    if distinct.dtype == object:
        is_plain = pd.api.types.infer_dtype(distinct) in _UNMIXED
    else:
        is_plain = not isinstance(distinct.dtype, pd.PeriodDtype | pd.IntervalDtype)
    if is_plain:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, ValueError, OverflowError):  # sparse, complex, or past 64 bits
            pass
    return column_of([None if gap else value for value, gap in zip(series.tolist(), series.isna(), strict=True)])


def _polars_column(series: Any) -> pa.Array | pa.ChunkedArray:
    if str(series.dtype) in ("Object", "Int128", "UInt128"):  # Arrow has no such types
        return column_of(series.to_list())
    return series.to_arrow()
