"""`mfdmatch.link`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from mfdmatch._native import use_threads
from mfdmatch._native.ahead import compiling_ahead
from mfdmatch.inputs import Columns, DaskClient, DaskFrame, Judge, LabelsSource, On, RulesSource, TableSource
from mfdmatch.pipeline.job import Labels, Rows, prepare, with_source_file
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options, check_options
from mfdmatch.pipeline.run import run
from mfdmatch.pipeline.timing import Stages
from mfdmatch.result import ModelSource, Result, check_frozen, model_from, refuse_model
from mfdmatch.rules.ids import find_ids
from mfdmatch.rules.parse import load_rules
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import ReadOptions, read_table

if TYPE_CHECKING:
    from mfdmatch.results.previous import Previous


def read_rows(
    sources: Sequence[TableSource],
    rules: RulesSource | None,
    id: Columns | None,
    model: ModelSource | None,
    read: ReadOptions | None,
    on: On | None = None,
) -> tuple[Rows, Rules, Model | None]:
    """The tables with their ids, the rules in force, and the model, which is checked against both."""
    fitted = None if model is None else model_from(model)
    parsed = fitted.rules if fitted and rules is None else load_rules(rules)
    tables = [read_table(source, read or ReadOptions()) for source in sources]
    if on is not None:
        from mfdmatch.rules.on import with_on

        parsed = with_on(parsed, on, tables)
    tables = with_source_file(tables, parsed)
    if fitted is None:
        return Rows(tables, find_ids(tables, parsed, id)), parsed, None
    from mfdmatch.results.reuse import ids_for, rules_for

    parsed = rules_for(fitted, parsed)
    return Rows(tables, ids_for(fitted, tables, id)), parsed, fitted


def read_labels(source: LabelsSource | None, rows: Rows) -> Labels:
    if source is None:
        return Labels.none()
    from mfdmatch.review import labels

    return labels.read_labels(source, rows)


def _read_previous(source: TableSource | Result | None, rows: Rows, frozen: bool) -> "Previous | None":
    if source is None:
        return None
    from mfdmatch.results.previous import read_previous

    return read_previous(source.to_arrow() if isinstance(source, Result) else source, rows, frozen)


def link(
    left: TableSource | DaskFrame,
    right: TableSource | DaskFrame | None = None,
    *more: TableSource | DaskFrame,
    on: On | None = None,
    rules: RulesSource | None = None,
    id: Columns | None = None,
    method: str = "auto",
    blocker: str = "auto",
    threshold: float | None = None,
    cardinality: str = "auto",
    labels: LabelsSource | None = None,
    judge: Judge | None = None,
    questions: int = 30,
    model: ModelSource | None = None,
    previous: TableSource | Result | None = None,
    frozen: bool = False,
    threads: int | None = None,
    scheduler: str | DaskClient | None = None,
    read: ReadOptions | None = None,
) -> Result:
    """Find the rows that are the same thing, in one table, between two, or within and across more.

    A table is a path, or a pandas, polars or Arrow table; it is not modified. `on` names the only columns
    that are evidence. `rules` is a path, the rules' text or a list of their lines. `id` names the id column, or one for
    each table. `labels` is a path, a table or a list of (left id, right id, "same" or "different").
    `judge(row, row)` is given two dicts and says True, False or None, for up to `questions` pairs. `model` is
    a saved model's path or an earlier result, and `previous` an earlier output or result, whose rows keep their
    clusters without exception if it is `frozen`. A Dask DataFrame or a `scheduler` spreads the job over a Dask
    cluster. The other options are those of `mfdmatch link`.

    >>> import pandas as pd
    >>> people = pd.DataFrame({"name": ["Ada Lovelace", "Alan Turing", "ada  lovelace"]})
    >>> link(people).cluster_ids.tolist()
    [1, 2, 1]
    """
    arguments, sources = dict(locals()), [left, *([] if right is None else [right]), *more]
    options, stages = Options(method, blocker, threshold, cardinality), Stages()
    check_options(options, len(sources) == 2, threads)
    check_frozen(frozen, previous)
    if judge is not None:
        from mfdmatch.review.judging import check_judge

        check_judge(judge, questions, can_learn=method == "auto" and model is None)
    if model is not None and method != "auto":
        raise refuse_model(method)
    if scheduler is not None or any(type(source).__module__.startswith("dask") for source in sources):
        from mfdmatch.distributed import link_frames

        return link_frames(sources, scheduler, **_given(arguments))
    with use_threads(threads), compiling_ahead():
        with stages("read", "reading"):
            rows, parsed, fitted = read_rows(cast(list[TableSource], sources), rules, id, model, read, on)
            labelled, earlier = read_labels(labels, rows), _read_previous(previous, rows, frozen)
        with stages("columns", "reading the columns"):
            job = prepare(
                rows,
                replace(parsed, recognising=method == "auto"),
                labelled.setting_apart(labelled.different) if frozen else labelled,  # a copy may be an earlier row
                cardinality,
                fitted.schema if fitted else None,
            )
        if parsed.of("merge"):
            from mfdmatch.results.merge import check_policies

            check_policies(job)
        if earlier and frozen and fitted:
            from mfdmatch.results.frozen import focused

            job = focused(job, earlier)
        if method == "auto":
            outcome = run(job, options, stages, fitted)
            if judge:
                from mfdmatch.review.judging import judged

                outcome, labelled = judged(outcome, labelled, judge, questions, options, stages)
        else:
            from mfdmatch.paper import run_method

            outcome = run_method(job, options, stages)
        return Result(outcome, stages, labels=labelled, previous=earlier)


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    """The options of `link` that differ from their defaults, but for the scheduler."""
    return {
        name: value
        for name, default in (link.__kwdefaults__ or {}).items()
        if name != "scheduler" and (value := arguments[name]) is not None and (default is None or value != default)
    }
