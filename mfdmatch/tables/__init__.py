"""Reading and writing tables, with every cell kept as it was written."""

from mfdmatch.tables.outputs import atomic_path, check_outputs
from mfdmatch.tables.read import read_review_table, read_table
from mfdmatch.tables.stacking import stack
from mfdmatch.tables.table import ReadOptions, Table
from mfdmatch.tables.write import write_table

__all__ = [
    "ReadOptions",
    "Table",
    "atomic_path",
    "check_outputs",
    "read_review_table",
    "read_table",
    "stack",
    "write_table",
]
