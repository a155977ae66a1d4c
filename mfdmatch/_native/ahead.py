"""On a first run, compile the kernels that every job needs on the other cores, before the job comes to them.

`ahead.json` lists them with their arguments' layouts, in the order to work in; `benchmarks.first_run` writes it.
"""

import gc
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from mfdmatch._native import machine_code
from mfdmatch._native.identity import Layout, symbol_of
from mfdmatch._native.kernel import helpers
from mfdmatch._native.threads import thread_count

LIST = Path(__file__).with_name("ahead.json")
_MOST_WORKERS = 5  # each loads numba, and with more the slowest kernel sets the time
# Isolated, and with this process's import path, so that a worker loads the same files as it does.
_WORKER = ("-I", "-c", f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()")


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Within this, the first kernel that has to be compiled starts the workers. None outlives it."""
    workers: list[Any] = []
    count = min(thread_count() - 1, _MOST_WORKERS)

    def start() -> None:
        from subprocess import DEVNULL, Popen

        command = [sys.executable, *_WORKER, *map(os.path.abspath, sys.path)]
        with suppress(OSError):
            while len(workers) < count:
                workers.append(Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL))

    is_python = Path(sys.executable or "").name.startswith("python")  # and not a program that embeds it
    watchers: list[Callable[[], None]] = [start] * is_python
    machine_code.on_compiling.extend(watchers)
    machine_code.on_waiting.append(_compile_listed)
    try:
        yield
    finally:
        machine_code.on_waiting.remove(_compile_listed)
        for watcher in watchers:
            machine_code.on_compiling.remove(watcher)
        for worker in workers:
            worker.kill()
            worker.wait()


def as_listed(layout: Layout) -> Any:
    if isinstance(layout, tuple):
        return [as_listed(part) for part in layout]
    return f"{layout.__module__}:{layout.__name__}" if isinstance(layout, type) else layout


def _from_listed(listed: Any) -> Any:
    from pkgutil import resolve_name

    if isinstance(listed, list):
        return tuple(map(_from_listed, listed))
    return resolve_name(listed) if isinstance(listed, str) and ":" in listed else listed


def _compile_listed(until: Path | None = None) -> None:
    """Compile each listed kernel that is not stored yet, and that no other process is at; or `until` one is stored."""
    from mfdmatch._native.compiler import object_file

    folder, parent = machine_code.cache_folder(), os.getppid()
    for kernel, layout in map(_from_listed, json.loads(LIST.read_bytes())):
        if folder and os.getppid() == parent and not (until and until.exists()):
            symbol = symbol_of(kernel.function, layout, helpers)
            compile_for = partial(object_file, kernel.function, layout, symbol)
            with suppress(BlockingIOError):
                machine_code.compiled(folder / f"{symbol}.o", compile_for, wait=False)


def work() -> None:
    gc.disable()
    os.environ.setdefault("NUMBA_OPT", "0")
    _compile_listed()
