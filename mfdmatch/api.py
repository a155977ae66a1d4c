"""`mfdmatch.link`."""

from collections.abc import Sequence
from typing import Any

from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.job import Labels, Rows, prepare
from mfdmatch.native import use_threads
from mfdmatch.options import BLOCKERS, CARDINALITIES, METHODS
from mfdmatch.pipeline import Options, run
from mfdmatch.results.result import Result
from mfdmatch.rules.bind import find_ids
from mfdmatch.rules.parse import load_rules
from mfdmatch.tables import ReadOptions, read_table
from mfdmatch.timing import Stages


def _check(options: Options, two_files: bool, threads: int | None) -> None:
    for name, choices in (("method", METHODS), ("blocker", BLOCKERS), ("cardinality", CARDINALITIES)):
        if (given := getattr(options, name)) not in choices:
            raise MfdmatchError(f"no {name} {given!r}; {did_you_mean(str(given), choices)}")
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise MfdmatchError(f"the threshold is a score from 0 to 1, not {options.threshold}")
    if threads is not None and threads < 1:
        raise MfdmatchError(f"threads must be 1 or more, not {threads}")
    if "1" in options.cardinality and not two_files:
        raise MfdmatchError(f"cardinality {options.cardinality} needs two files. In one file, use a `unique` rule.")


def link(
    left: Any,
    right: Any = None,
    *,
    rules: Any = None,
    id: str | Sequence[str] | None = None,
    method: str = "auto",
    blocker: str = "auto",
    threshold: float | None = None,
    cardinality: str = "auto",
    threads: int | None = None,
    read: ReadOptions | None = None,
) -> Result:
    """Find the rows that are the same thing, in one table or between two.

    A table is a path, or a pandas, polars or Arrow table; it is not modified. `rules` is a path or the rules'
    text. `id` names the id column, or one for each table. The other options are those of `mfdmatch link`.

    >>> import pandas as pd
    >>> people = pd.DataFrame({"name": ["Ada Lovelace", "Alan Turing", "ada  lovelace"]})
    >>> link(people).cluster_ids.tolist()
    [1, 2, 1]
    """
    options, stages = Options(method, blocker, threshold, cardinality), Stages()
    _check(options, right is not None, threads)
    with use_threads(threads):
        with stages("read", "reading"):
            parsed = load_rules(rules)
            tables = [
                read_table(source, read or ReadOptions()) for source in ([left] if right is None else [left, right])
            ]
        with stages("columns", "reading the columns"):
            job = prepare(Rows(tables, find_ids(tables, parsed, id)), parsed, Labels.none(), cardinality)
        return Result(run(job, options, stages), stages)
