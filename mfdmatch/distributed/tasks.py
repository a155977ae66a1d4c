"""Task graphs for Dask, built one stage at a time.

Every task is a pure function, and nothing is scattered, so Dask can recompute whatever a lost worker held.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import getitem
from typing import Any
from uuid import uuid4

import dask
import pyarrow as pa
from distributed import Client, KilledWorker, as_completed

from mfdmatch._native import use_threads
from mfdmatch.errors import MfdmatchError
from mfdmatch.terminal import progress


class Later:
    """A call, whose arguments may be other calls or lists of them. Once kept, it holds its result or future."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments = function, arguments
        self.kept: list[Any] = []
        self.named(function)

    def named(self, function: Callable[..., Any]) -> "Later":
        """The name is what Dask's dashboard shows."""
        self.key = f"{function.__name__.strip('_')}-{uuid4().hex}"
        return self

    def __getitem__(self, at: int) -> "Later":
        return Later(getitem, self, at)

    def keep(self, result: Any) -> "Later":
        self.kept, self.arguments = [result], ()
        return self


def _waits(argument: Any) -> bool:
    return isinstance(argument[0] if isinstance(argument, list) and argument else argument, Later)


def _call(function: Callable[..., Any], constants: list[Any], places: list[int], *results: Any) -> Any:
    arguments = list(constants)
    for at, result in zip(places, results, strict=True):
        arguments[at] = result
    with use_threads(1):  # Dask's own threads fill the cores
        answer = function(*arguments)
    pa.default_memory_pool().release_unused()  # or the worker counts it against its limit, and cannot spill it
    return answer


def _same(value: Any) -> Any:
    return value


class Runner:
    """Runs calls on a client or, with none, on Dask's default scheduler."""

    def __init__(self, client: Client | None) -> None:
        self.client = client

    def _add(self, call: Later | list[Later], graph: dict[str, Any]) -> Any:
        """Put a call and all that it waits for into a graph, and return its key."""
        if isinstance(call, list):
            return [self._add(one, graph) for one in call]
        if call.kept and self.client:
            graph[call.kept[0].key] = call.kept[0]
            return call.kept[0].key
        if call.kept:
            graph[call.key] = (partial(_same, call.kept[0]),)
        elif call.key not in graph:
            places = [at for at, argument in enumerate(call.arguments) if _waits(argument)]
            constants = [None if at in places else argument for at, argument in enumerate(call.arguments)]
            needs = [self._add(call.arguments[at], graph) for at in places]
            graph[call.key] = (partial(_call, call.function, constants, places), *needs)
        return call.key

    def keep(self, doing: str, *stages: Sequence[Later]) -> None:
        """Run these calls, and leave their results on the workers for as long as the calls are referred to."""
        calls = list({call.key: call for stage in stages for call in stage if not call.kept}.values())
        if not calls:
            return
        graph: dict[str, Any] = {}
        keys = self._add(calls, graph)
        if not self.client:
            results = (dask.base.get_scheduler() or dask.threaded.get)(graph, keys)
        else:
            results = self.client.get(graph, keys, sync=False)
            for done, future in enumerate(as_completed(results, loop=self.client.loop)):
                if future.status != "finished":
                    self._result(future)
                progress(f"{doing}, {done:,} of {len(calls):,} parts")
        for call, result in zip(calls, results, strict=True):
            call.keep(result)

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except KilledWorker:
            raise MfdmatchError(
                "one task has killed several workers in turn, most likely by running out of memory; "
                "give each worker thread 3 GB or more, or `ignore` long columns"
            ) from None
        except ModuleNotFoundError as error:  # one that joined after the check
            raise MfdmatchError(
                f"a worker lacks {error.name}; install mfdmatch with its dask extra, from a clone, on every worker"
            ) from None

    def values(self, doing: str, calls: Sequence[Later]) -> list[Any]:
        """The results of these calls, brought here."""
        self.keep(doing, calls)
        return [self._result(call.kept[0]) if self.client else call.kept[0] for call in calls]

    def stream(self, doing: str, calls: Sequence[Later], batch: int) -> Iterator[Any]:
        """The results in order, one at a time. The workers hold a batch of them at most."""
        for start in range(0, len(calls), batch):
            progress(f"{doing}, {start:,} of {len(calls):,} parts")
            self.keep(doing, calls[start : start + batch])
            for call in calls[start : start + batch]:
                yield self.values(doing, [call])[0]
                call.kept.clear()

    def adopt(self, delayed: Sequence[Any]) -> list[Later]:
        """Dask's own delayed values, computed once, so that every pass sees the same rows in the same order."""
        results = self.client.compute(list(delayed)) if self.client else dask.compute(*delayed)
        return [Later(_same).keep(result) for result in results]
