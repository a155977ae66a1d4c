"""`mfdmatch.join`."""

import os
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from mfdmatch._native import use_threads
from mfdmatch.api import read_labels, read_rows
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys
from mfdmatch.inputs import Columns, FilePath, Frame, LabelsSource, LazyFrame, On, RulesSource, TableSource
from mfdmatch.pipeline.apply import apply
from mfdmatch.pipeline.corpus import has_pairs
from mfdmatch.pipeline.job import prepare
from mfdmatch.pipeline.options import Options, check_options
from mfdmatch.pipeline.run import corpus_and_model
from mfdmatch.pipeline.timing import Stages
from mfdmatch.result import ModelSource, Result
from mfdmatch.results.frames import beside
from mfdmatch.results.joined import Joined
from mfdmatch.results.partners import choose_partners
from mfdmatch.tables import ReadOptions, check_outputs, write_table

_Left = TypeVar("_Left", bound=Frame | LazyFrame)
_LOPSIDED = 10  # with a second table this many times larger, only the first's rows look for neighbours
_NEAREST = RANKS[:3]


def run_join(
    left: TableSource,
    right: TableSource,
    *,
    on: On | None = None,
    rules: RulesSource | None = None,
    id: Columns | None = None,
    threshold: float | None = None,
    cardinality: str = "auto",
    labels: LabelsSource | None = None,
    model: ModelSource | None = None,
    threads: int | None = None,
    read: ReadOptions | None = None,
) -> tuple[Joined, Result]:
    """The join, and the link between the two tables that it is drawn from."""
    options, stages = Options(threshold=threshold, cardinality=cardinality), Stages()
    check_options(options, True, threads)
    with use_threads(threads):
        with stages("read", "reading"):
            rows, parsed, fitted = read_rows([left, right], rules, id, model, read, on)
            labelled = read_labels(labels, rows)
        with stages("columns", "reading the columns"):
            # A label picks one of several identical rows, so each labelled row is set apart as if from itself.
            apart = replace(
                labelled, different=np.vstack([labelled.different, labelled.same.reshape(-1, 1).repeat(2, 1)])
            )
            job = prepare(rows, parsed, apart, cardinality, fitted.schema if fitted else None)
        if job.records.size > _LOPSIDED * job.records.first_file:
            job = replace(job, focus=np.arange(job.records.size) < job.records.first_file)
        corpus, fitted = corpus_and_model(job, options, stages, fitted)
        with stages("nearest", "finding each row's nearest"):
            queries, nearest = np.arange(job.records.first_file, dtype=np.int32), np.empty(0, np.int64)
            if has_pairs(job):
                nearest = neighbour_keys(queries, corpus.neighbours(queries, _NEAREST))
        outcome = apply(corpus, fitted, options, stages)
        with stages("choose", "choosing the best matches"):
            partners = choose_partners(outcome, fitted, nearest, cardinality)
    return Joined(outcome, partners), Result(outcome, stages, labels=labelled)


def join(
    left: _Left | FilePath,
    right: TableSource,
    *,
    on: On | None = None,
    rules: RulesSource | None = None,
    id: Columns | None = None,
    threshold: float | None = None,
    cardinality: str = "auto",
    labels: LabelsSource | None = None,
    model: ModelSource | None = None,
    threads: int | None = None,
    read: ReadOptions | None = None,
    report: FilePath | None = None,
    ties: FilePath | None = None,
) -> _Left | pa.Table:
    """The fuzzy left join: every row of `left` once, with the columns of its best match in `right`.

    It adds `match_id`, `match_score`, `runner_up_id` and `runner_up_score`. The result is the kind of table that
    `left` is, and an Arrow table for a path. `report` and `ties` name files to write. The other options are `link`'s.

    >>> import pandas as pd
    >>> bills = pd.DataFrame({"vendor": ["ACME Tools, Inc.", "Zenith Bakery"]})
    >>> firms = pd.DataFrame({"id": ["f1", "f2"], "company": ["Bolt Freight", "Acme Tools Inc"]})
    >>> join(bills, firms, on={"vendor": "company"})["match_id"].fillna("").tolist()
    ['f2', '']
    """
    options: dict[str, Any] = {name: value for name, value in locals().items() if name not in ("report", "ties")}
    inputs = [left, right, rules, labels, model]
    check_outputs(
        [ties] if ties else [],
        [path for path in inputs if isinstance(path, str | os.PathLike)],
        others=[report] if report else [],
    )
    joined, linked = run_join(**options)
    if report:
        linked.report(report)
    if ties:
        write_table(joined.ties(), ties, for_review=True)
    return beside(joined.outcome.job.rows.tables[0], joined.added())
