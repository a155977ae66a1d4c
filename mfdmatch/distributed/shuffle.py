"""Move the rows of Arrow tables between partitions. They keep the order of their sources."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, mix, packed_keys
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Later
from mfdmatch.tables.arrow import to_arrow, to_numpy

Route = Callable[[Array], Array]  # from the values of one column to partitions
_FAN_OUT = 48  # more partitions are reached in stages, so that tasks do not grow with their square


def table_of(**columns: Array) -> pa.Table:
    return with_columns(pa.table({}), **columns)


def with_columns(table: pa.Table, **columns: Array) -> pa.Table:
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


def _hashed(values: Array) -> Array:
    return mix(values.astype(np.uint64), 1)


def places_in(distinct: Array, values: Array) -> Array:
    """Where each value is in an array, or -1. Hashing is several times faster than a binary search."""
    return Numbering(_hashed(distinct)).find(_hashed(values.ravel())).reshape(values.shape)


def rows_with(table: pa.Table, name: str, values: Array) -> pa.Table:
    """The rows that have these values in a column of distinct ones."""
    places = places_in(column(table, name), values)
    return taken(table, places[places >= 0])


def _spread(count: int, values: Array) -> Array:
    return _hashed(values) % np.uint64(count)


def by_hash(count: int) -> Route:
    return partial(_spread, count)


def by_range(ends: Array) -> Route:
    return partial(np.searchsorted, ends, side="right")  # type: ignore[return-value]


def _split(table: pa.Table, name: str, route: Route, first: int, step: int, ways: int) -> list[pa.Table]:
    way = ((route(column(table, name)).astype(np.int32) - first) // step).astype(np.uint8)
    table, order = table.combine_chunks(), np.argsort(way, kind="stable")
    return [taken(table, rows) for rows in np.split(order, np.cumsum(np.bincount(way, minlength=ways))[:-1])]


def shuffle(parts: list[Later], name: str, route: Route, count: int, first: int = 0) -> list[Later]:
    """`count` partitions, each with the rows whose value in one column is routed to it."""
    if count == 1:
        return [Later(joined, parts)]
    step = parts_for(count, _FAN_OUT)
    ways = parts_for(count, step)
    splits, shuffled = [Later(_split, part, name, route, first, step, ways) for part in parts], []
    for way in range(ways):
        arriving, width = [split[way] for split in splits], min(step, count - way * step)
        if width > 1:
            arriving = [Later(joined, arriving[at : at + ways]) for at in range(0, len(arriving), ways)]
        shuffled += shuffle(arriving, name, route, width, first + way * step)
    return shuffled


def _ask(wanted: Array, name: str, asker: int) -> pa.Table:
    return table_of(**{name: wanted}, asker=np.full(len(wanted), asker, np.int32))


def _answer(asked: pa.Table, held: pa.Table, name: str) -> pa.Table:
    return with_columns(rows_with(held, name, column(asked, name)), asker=column(asked, "asker"))


def _receive(answers: pa.Table, name: str) -> pa.Table:
    return sorted_by(answers.drop_columns("asker"), name)


def fetch(wanted: list[Later], holders: list[Later], name: str, route: Route) -> list[Later]:
    """For each array of values, the rows that have them, in order. `route` says which holder has a value."""
    asked = shuffle([Later(_ask, one, name, at) for at, one in enumerate(wanted)], name, route, len(holders))
    answers = [Later(_answer, *pair, name) for pair in zip(asked, holders, strict=True)]
    return [Later(_receive, part, name) for part in shuffle(answers, "asker", np.asarray, len(wanted))]
