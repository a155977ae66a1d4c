"""Read a table from a file or a DataFrame."""

import os
import sys
from typing import Any

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.table import ReadOptions, Table, unique_names


def read_table(source: Any, options: ReadOptions = ReadOptions()) -> Table:  # noqa: B008
    if isinstance(source, Table):
        return source
    frame = None
    if not isinstance(source, str | os.PathLike):
        name, frame = "DataFrame", source
        cells = pa.Table.from_pandas(source, preserve_index=False) if hasattr(source, "iloc") else pa.table(source)
    else:
        name = os.fspath(source)
        try:
            if name.endswith(".parquet"):
                import pyarrow.parquet as pq

                cells = pq.ParquetFile(name).read()
            else:
                from pyarrow import csv

                data = pa.py_buffer(sys.stdin.buffer.read()) if name == "-" else name
                parse = csv.ParseOptions(
                    delimiter=options.separator or ("\t" if name.endswith(".tsv") else ","), newlines_in_values=True
                )
                types = dict.fromkeys(csv.open_csv(data, parse_options=parse).schema.names, pa.string())
                cells = csv.read_csv(data, parse_options=parse, convert_options=csv.ConvertOptions(column_types=types))
        except (OSError, pa.ArrowInvalid) as error:
            raise MfdmatchError(f"cannot read {name}: {error}") from None
    text = pa.Table.from_arrays(
        [column.cast(pa.string()) for column in cells.columns], unique_names(cells.column_names)
    )
    return Table(name, text, cells, frame)


def read_review_table(path: Any) -> Table:
    return read_table(path)
