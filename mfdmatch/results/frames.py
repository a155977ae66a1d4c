"""Give columns back in the kind of table that the caller used."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import Table
from mfdmatch.tables.table import with_distinct_headers

if TYPE_CHECKING:
    import polars as pl


def library_of(frame: object) -> str:
    """pandas, polars, or else nothing."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__}
    return next(iter(libraries & {"pandas", "polars"}), "")


def made_way(headers: list[Any], added: Collection[str]) -> list[Any]:
    """The headers, with any that one of ours would hide renamed: `cluster_id` becomes `input_cluster_id`."""
    renamed = []
    for header in headers:
        if header in added:
            while header in added or header in headers or header in renamed:
                header = f"input_{header}"
        renamed.append(header)
    return renamed


def to_polars(cells: pa.Table) -> "pl.DataFrame":
    try:
        import polars as pl
    except ImportError:
        raise MfdmatchError("this needs polars; run `pip install polars`, or use to_pandas() or to_arrow()") from None
    return pl.DataFrame(with_distinct_headers(cells))


def like(frame: Any, cells: pa.Table) -> Any:
    """These cells as the kind of table that `frame` is; pandas gets its index. Arrow for anything else."""
    if library_of(frame) == "pandas":
        import pandas as pd

        def nullable(kind: pa.DataType) -> object:  # else whole numbers with gaps would become floats
            if pa.types.is_integer(kind):
                return pd.api.types.pandas_dtype(str(kind).replace("uint", "UInt").replace("int", "Int"))
            return pd.BooleanDtype() if pa.types.is_boolean(kind) else None

        return cells.to_pandas(types_mapper=nullable).set_axis(frame.index)
    return to_polars(cells) if library_of(frame) == "polars" else cells


def beside(table: Table, added: pa.Table) -> Any:
    """A table with more columns, as the kind that it came in, and with its own columns as they were."""
    frame, names = table.frame, added.column_names
    if not library_of(frame):
        cells = table.cells
        return pa.Table.from_arrays([*cells.columns, *added.columns], [*made_way(cells.column_names, names), *names])
    frame = frame if hasattr(type(frame), "columns") else frame.to_frame()
    if library_of(frame) == "polars":
        frame = frame.lazy().collect()
        whole = frame.rename(dict(zip(frame.columns, made_way(frame.columns, names), strict=True))).hstack(
            like(frame, added)
        )
        return whole.lazy() if hasattr(table.frame, "collect") else whole
    import pandas as pd

    if any(name in frame.columns for name in names):
        frame = frame.set_axis(made_way(list(frame.columns), names), axis=1)
    return pd.concat([frame, like(frame, added)], axis=1)
