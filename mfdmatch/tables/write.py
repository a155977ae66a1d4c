"""Write a table to a file."""

import os
import sys
from collections.abc import Iterable

import pyarrow as pa

from mfdmatch.tables.outputs import atomic_path


def write_table(
    cells: pa.Table | Iterable[pa.Table], path: str | os.PathLike[str], *, for_review: bool = False
) -> None:
    from pyarrow import csv

    table = cells if isinstance(cells, pa.Table) else pa.concat_tables(cells)
    if path == "-":
        csv.write_csv(table, sys.stdout.buffer)
        return
    with atomic_path(path) as partial:
        if os.fspath(path).endswith(".parquet"):
            import pyarrow.parquet as pq

            pq.write_table(table, partial)
        else:
            csv.write_csv(table, partial)
