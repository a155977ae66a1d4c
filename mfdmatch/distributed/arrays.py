"""Arrow tables of numbers, which is the form that everything travels in."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, mix, packed_keys, sorted_unique
from mfdmatch.tables.arrow import to_arrow, to_numpy


def table_of(**columns: Array) -> pa.Table:
    return with_columns(pa.table({}), **columns)


def with_columns(table: pa.Table, **columns: Array) -> pa.Table:
    table = table.drop_columns([name for name in columns if name in table.column_names])
    return pa.Table.from_arrays([*table.columns, *map(to_arrow, columns.values())], [*table.column_names, *columns])


def column(table: pa.Table, name: str) -> Array:
    return to_numpy(table[name])


def taken(table: pa.Table, rows: Array) -> pa.Table:
    """A copy of some rows: a slice would keep the whole table alive."""
    return table.take(to_arrow(np.flatnonzero(rows) if rows.dtype == bool else rows))


def joined(tables: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables).combine_chunks()


def sorted_by(table: pa.Table, name: str) -> pa.Table:
    """In the order of a column of 32-bit numbers, with one row for each of its values."""
    values = column(table, name)
    if (values[1:] > values[:-1]).all():
        return table
    keys = np.sort(packed_keys(values, np.arange(len(values))))
    return taken(table, keys[np.append(True, np.diff(keys >> 32) > 0)].astype(np.int32))


def distinct(table: pa.Table, name: str) -> Array:
    return sorted_unique(column(table, name).copy())


def hashed(values: Array) -> Array:
    return mix(values.astype(np.uint64), 1)


def places_in(known: Array, values: Array) -> Array:
    """Where each value is among distinct ones, or -1. Hashing is several times faster than a binary search."""
    return Numbering(hashed(known)).find(hashed(values.ravel())).reshape(values.shape)


def rows_with(table: pa.Table, name: str, values: Array) -> pa.Table:
    """The rows that have these values in a column of distinct ones."""
    places = places_in(column(table, name), values)
    return taken(table, places[places >= 0])
