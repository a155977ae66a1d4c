"""Calls as Dask's delayed values. Each is a pure function, so Dask can recompute whatever a lost worker held."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import repeat
from operator import getitem
from typing import Any
from uuid import uuid4

import dask
import pyarrow as pa
from dask.delayed import Delayed
from distributed import as_completed, futures_of

from mfdmatch._native import use_threads
from mfdmatch.terminal import progress

Parts = list[Delayed]  # one for each piece, shard or bucket
_AHEAD = 4  # parts that are made before they are written


def _call(function: Callable[..., Any], constants: list[Any], places: dict[int, int | slice], *results: Any) -> Any:
    with use_threads(1):  # Dask's own threads fill the cores
        answer = function(*(list(results)[places[at]] if at in places else one for at, one in enumerate(constants)))
    pa.default_memory_pool().release_unused()  # or the worker counts it against its limit, and cannot spill it
    return answer


def task(function: Callable[..., Any], *arguments: Any) -> Delayed:
    """Dask sees only the delayed arguments, one by one: it rebuilds others, and lets go of the futures in a list."""
    waited: Parts = []
    places: dict[int, int | slice] = {}
    for at, one in enumerate(arguments):
        if isinstance(one, Delayed):
            places[at], waited = len(waited), [*waited, one]
        elif isinstance(one, list) and one and isinstance(one[0], Delayed):
            places[at], waited = slice(len(waited), len(waited) + len(one)), waited + one
    call = partial(_call, function, [None if at in places else one for at, one in enumerate(arguments)], places)
    name = f"{function.__name__.strip('_')}-{uuid4().hex}"
    return dask.delayed(call, name=name, traverse=False)(*waited, dask_key_name=name)


def each(function: Callable[..., Any], *arguments: Any) -> Parts:
    """A task for each item of the lists and ranges. Other arguments go to all."""
    columns = (one if isinstance(one, list | range) else repeat(one) for one in arguments)
    return [task(function, *own) for own in zip(*columns, strict=False)]


def merged_by(merge: Callable[..., Any], calls: Parts, at_once: int, *arguments: Any) -> Delayed:
    """`merge(results, *arguments)` of a few calls at a time, until one is left."""
    while len(calls) > 1:
        calls = [task(merge, calls[at : at + at_once], *arguments) for at in range(0, len(calls), at_once)]
    return calls[0]


def unzipped(calls: Parts, count: int) -> list[Parts]:
    return [each(getitem, calls, at) for at in range(count)]


def keep(doing: str, *stages: Parts) -> tuple[Parts, ...]:
    """Run these calls. What is returned holds their results on the workers, for as long as it is referred to."""
    progress(doing)
    kept = dask.persist(*stages)
    if futures := futures_of([call for stage in kept for call in stage]):
        for done, future in enumerate(as_completed(futures, loop=futures[0].client.loop)):
            if future.status != "finished":
                future.result()
            progress(f"{doing}, {done:,} of {len(futures):,} parts")
    return kept


def values(doing: str, calls: Parts) -> list[Any]:
    """The results of these calls, brought here."""
    return list(dask.compute(*keep(doing, calls)[0]))


def shared(value: Any) -> Delayed:
    """A large value, sent to the cluster once for all the tasks that need it."""
    return keep("sending to the workers", [task(lambda: value)])[0][0]


def stream(doing: str, calls: Sequence[Delayed]) -> Iterator[Any]:
    """The results in order, one at a time."""
    for start in range(0, len(calls), _AHEAD):
        for call in keep(f"{doing} part {start + 1:,} of {len(calls):,}", list(calls[start : start + _AHEAD]))[0]:
            yield call.compute()
