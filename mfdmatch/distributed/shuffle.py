"""Move rows between partitions, by Dask's shuffle. They keep the order of their sources."""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from distributed import futures_of

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, stretches
from mfdmatch.distributed.arrays import column, hashed, joined, table_of, taken, with_columns
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Parts, each, task, values

Route = Callable[[Array], Array]  # from the values of one column to partitions
_PROBES = 200  # for each bucket of a sort


def _spread(count: int, keys: Array) -> Array:
    return (hashed(keys) >> np.uint64(32)) % np.uint64(count)  # hash tables use the low bits


def by_hash(count: int) -> Route:
    return partial(_spread, count)


def by_range(ends: Array) -> Route:
    return partial(np.searchsorted, ends, side="right")  # type: ignore[return-value]


def _parcels(tables: dict[int, pa.Table], source: int) -> pd.DataFrame:
    """Dask shuffles DataFrames. With a whole table in each row, any schema travels as it is, and in order."""
    pickles = pa.array([pickle.dumps(table, 5) for table in tables.values()], pa.large_binary())
    packed = pd.arrays.ArrowExtensionArray(pickles)
    return pd.DataFrame({"to": np.fromiter(tables, np.int64), "source": source, "table": packed})


def _split(table: pa.Table, source: int, name: str, route: Route, count: int) -> pd.DataFrame:
    to, table = route(column(table, name)).astype(np.min_scalar_type(count)), table.combine_chunks()
    runs = np.split(np.argsort(to, kind="stable"), np.cumsum(np.bincount(to, minlength=count))[:-1])
    return _parcels({at: taken(table, rows) for at, rows in enumerate(runs) if len(rows) or not source}, source)


def _receive(parcels: pd.DataFrame, gather: Callable[[list[pa.Table]], Any]) -> Any:
    return gather([pickle.loads(table) for table in parcels.sort_values("source")["table"]])


def shuffle(parts: Parts, name: str, route: Route, count: int, gather: Callable[..., Any] = joined) -> Parts:
    """`count` partitions, each with the rows whose value in one column is routed to it."""
    if count == 1:
        return [task(gather, parts)]
    sent = each(_split, parts, range(len(parts)), name, route, count)
    parcels = dd.from_delayed(sent, _parcels({}, 0), verify_meta=False)
    received = parcels.set_index("to", divisions=list(range(count + 1))).to_delayed()
    # A DataFrame's graph only names the futures that it reads, and the workers would free them meanwhile.
    held, layer = {future.key: future for future in futures_of(task(list, parts))}, uuid4().hex
    graph = HighLevelGraph.from_collections(layer, {**received[0].dask, **held})
    return each(_receive, [Delayed(part.key, graph, layer=layer) for part in received], gather)


def _ask(table: pa.Table | Array, asker: int, name: str) -> pa.Table:
    table = table if isinstance(table, pa.Table) else table_of(**{name: table})
    return with_columns(table, asker=np.full(table.num_rows, asker, np.int32))


def _answer(asked: pa.Table, held: pa.Table, name: str) -> pa.Table:
    starts, stops = (np.searchsorted(column(held, name), column(asked, name), side) for side in ("left", "right"))
    rows, which = stretches(starts, stops - starts)
    return with_columns(taken(held, rows), asker=column(asked, "asker")[which])


def _answers(tables: list[pa.Table]) -> pa.Table:
    return joined(tables).drop_columns("asker")


def fetch(wanted: Parts, holders: Parts, name: str, route: Route) -> Parts:
    """For each array of values, the rows that have them. `route` says which holder has a value; each is in order."""
    asked = shuffle(each(_ask, wanted, range(len(wanted)), name), name, route, len(holders))
    return shuffle(each(_answer, asked, holders, name), "asker", np.asarray, len(wanted), _answers)


def _add_up(counts: pa.Table) -> pa.Table:
    keys, names = Numbering(hashed(column(counts, "key"))).codes, set(counts.column_names) - {"key", "asker", "place"}
    sums = {name: np.bincount(keys, column(counts, name)).astype(np.int32)[keys] for name in sorted(names)}
    return with_columns(counts.select(["asker", "place"]), **sums)


def _placed(counts: pa.Table, asker: int) -> pa.Table:
    return _ask(with_columns(counts, place=np.arange(counts.num_rows, dtype=np.int32)), asker, "key")


def _in_place(tables: list[pa.Table]) -> pa.Table:
    sums = _answers(tables)
    return taken(sums.drop_columns("place"), np.argsort(column(sums, "place"), kind="stable"))


def added_up(parts: Parts) -> Parts:
    """For each row of these tables, the sums of its other columns over all the rows that have its `key`."""
    count = len(parts)
    buckets = shuffle(each(_placed, parts, range(count)), "key", by_hash(count), count)
    return shuffle(each(_add_up, buckets), "asker", np.asarray, count, _in_place)


def _probe(part: pa.Table, step: int) -> Array:
    return column(part, "entry")[::step].copy()


def _sorted(tables: list[pa.Table]) -> Array:
    return np.sort(column(joined(tables), "entry"))


def in_order(parts: Parts, most: int, size: int) -> Parts:
    """The integers in the column `entry`, of which there are at `most` so many, in sorted runs of about `size`."""
    bounds, step = np.empty(0, np.int64), parts_for(size, _PROBES)
    if most > size:
        probes = np.sort(np.concatenate(values("sorting", each(_probe, parts, step))))
        count = parts_for(len(probes) * step, size)
        bounds = np.unique(probes[len(probes) * np.arange(1, count) // count])
    return shuffle(parts, "entry", by_range(bounds), len(bounds) + 1, _sorted)
