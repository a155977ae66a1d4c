"""`mfdmatch.join`."""

import os
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from mfdmatch._native import use_threads
from mfdmatch._native.ahead import compiling_ahead
from mfdmatch.api import read_labels, read_rows
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys
from mfdmatch.inputs import Columns, FilePath, Frame, LabelsSource, LazyFrame, On, RulesSource, TableSource
from mfdmatch.pipeline.corpus import has_pairs
from mfdmatch.pipeline.job import prepare
from mfdmatch.pipeline.options import Options, check_options
from mfdmatch.pipeline.run import corpus_and_model, outcome_of
from mfdmatch.pipeline.timing import Stages
from mfdmatch.result import ModelSource, Result
from mfdmatch.results.frames import beside
from mfdmatch.results.joined import Joined
from mfdmatch.results.partners import choose_partners
from mfdmatch.tables import ReadOptions, check_outputs, write_table

_Left = TypeVar("_Left", bound=Frame | LazyFrame)
_LOPSIDED = 10  # with a second table this many times larger, only the first's rows look for neighbours
_NEAREST = RANKS[:3]


def run_join(left: TableSource, right: TableSource, **given: Any) -> tuple[Joined, Result]:
    """The join, and the link between the two tables that it is drawn from. The options are those of `join`."""
    asked = SimpleNamespace(**(join.__kwdefaults__ or {}) | given)
    options, stages = Options(threshold=asked.threshold, cardinality=asked.cardinality), Stages()
    check_options(options, True, asked.threads)
    with use_threads(asked.threads), compiling_ahead():
        with stages("read", "reading"):
            rows, rules, saved = read_rows([left, right], asked.rules, asked.id, asked.model, asked.read, asked.on)
            labels = read_labels(asked.labels, rows)
        with stages("columns", "reading the columns"):
            # A label picks one of several identical rows, so each labelled row is set apart.
            apart = labels.setting_apart(np.vstack([labels.same, labels.different]))
            job = prepare(rows, rules, apart, options.cardinality, saved.schema if saved else None)
        if job.records.size > _LOPSIDED * job.records.first_file:
            job = replace(job, focus=np.arange(job.records.size) < job.records.first_file)
        corpus, model = corpus_and_model(job, options, stages, saved)
        with stages("nearest", "finding each row's nearest"):
            queries, nearest = np.arange(job.records.first_file, dtype=np.int32), np.empty(0, np.int64)
            if has_pairs(job):
                nearest = neighbour_keys(queries, corpus.neighbours(queries, _NEAREST))
        outcome = outcome_of(corpus, model, options, stages, learning=not saved)
        with stages("choose", "choosing the best matches"):
            partners = choose_partners(outcome, outcome.model or model, nearest, options.cardinality)
    return Joined(outcome, partners), Result(outcome, stages, labels=labels)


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
    arguments, inputs = dict(locals()), [left, right, rules, labels, model]
    check_outputs(
        [ties] if ties else [],
        [path for path in inputs if isinstance(path, str | os.PathLike)],
        others=[report] if report else [],
    )
    joined, linked = run_join(**arguments)
    if report:
        linked.report(report)
    if ties:
        write_table(joined.ties(), ties, for_review=True)
    return beside(joined.outcome.job.rows.tables[0], joined.added())
