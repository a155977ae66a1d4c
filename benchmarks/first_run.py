"""Time the first run on a machine, which compiles the kernels, and list those that are worth compiling ahead."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click

import mfdmatch
from benchmarks.processes import measure
from datasets import people
from datasets.shape import Shape
from mfdmatch._native import ahead, kernel

_SLOW = 0.08  # of all the time spent compiling
_KERNELS = sys.modules[kernel.__module__]


def _small_table():
    return people.generate(Shape(rows=400, cluster_size=2), seed=1).tables[0]


@contextmanager
def _loads() -> Iterator[list[tuple[list, float]]]:
    """Each kernel that is loaded meanwhile, as it would be listed, and the seconds that this took."""
    loads, load = [], _KERNELS._load

    def timed(function, layout):
        start, entry = time.thread_time(), load(function, layout)
        listed = [f"{function.__module__}:{function.__name__}", ahead.as_listed(layout)]
        loads.append((listed, time.thread_time() - start))
        return entry

    with patch.object(_KERNELS, "_load", timed):
        yield loads


def kernels_of_a_small_job() -> list[list]:
    """In a fresh process: the slow ones as the job meets them, then the others from its end."""
    with _loads() as loads:
        mfdmatch.link(_small_table(), threads=1)
    slow = [listed for listed, seconds in loads[1:] if seconds > _SLOW * sum(seconds for _, seconds in loads)]
    return slow + [listed for listed, _ in loads[:0:-1] if listed not in slow]


@click.command()
@click.option("--update", is_flag=True, help="Rewrite mfdmatch/_native/ahead.json, after a kernel's arguments change.")
def main(update: bool) -> None:
    """Link 400 generated people with an empty cache of kernels."""
    with TemporaryDirectory() as scratch:
        os.environ["MFDMATCH_CACHE"] = str(Path(scratch, "cache"))
        if update:
            os.environ["NUMBA_OPT"] = "0"
            lines = [json.dumps(listed, separators=(",", ":")) for listed in kernels_of_a_small_job()]
            ahead.LIST.write_text("[\n" + ",\n".join(lines) + "\n]\n")
            return
        _small_table().to_csv(table := Path(scratch, "people.csv"), index=False)
        for run in ("first", "second"):
            command = [sys.executable, "-m", "mfdmatch", "link", table, "-o", Path(scratch, "out.csv")]
            click.echo(f"{run} run: {measure(command).seconds:.1f} s")


if __name__ == "__main__":
    main()
