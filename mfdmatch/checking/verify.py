"""`mfdmatch.check`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch.checking.findings import Check, Finding
from mfdmatch.checking.outliers import odd_rows, repeats, strays
from mfdmatch.columns.column import Cells
from mfdmatch.columns.distinct import Numbering, mix
from mfdmatch.columns.records import TEXT
from mfdmatch.job import Job, Labels, Rows, prepare
from mfdmatch.native import Array
from mfdmatch.rules.bind import find_ids
from mfdmatch.rules.limits import DISTINCT, Limit
from mfdmatch.rules.parse import load_rules
from mfdmatch.rules.statements import Statement
from mfdmatch.tables import ReadOptions, Table, read_table
from mfdmatch.tables.arrow import to_arrow


def files_in(table: Table) -> list[Table]:
    """The two files whose rows `link` wrote into one table, each with the columns that it fills; else the table."""
    if not {"source_file", "cluster_id", "match_score"} <= set(table.text.column_names):
        return [table]
    sources = Cells.of(table.text["source_file"])
    if sources.values.size != 2:
        return [table]
    parts = [table.text.filter(to_arrow(sources.codes == side)) for side in range(2)]
    filled = [{name for name in part.column_names if len(Cells.of(part[name]).values.data)} for part in parts]
    parts = [part.drop_columns(list(other - own)) for part, own, other in zip(parts, filled, filled[::-1], strict=True)]
    return [replace(table, name=sources.values.text(side), text=part, cells=part) for side, part in enumerate(parts)]


def written_clusters(tables: Sequence[Table]) -> Array | None:
    """A number for each row's `cluster_id`, if there is such a column; a blank one is a cluster of its own."""
    if not all("cluster_id" in table.text.column_names for table in tables):
        return None
    cells = Cells.of(
        pa.chunked_array([chunk for table in tables for chunk in table.text["cluster_id"].chunks], pa.string())
    )
    blank = (np.diff(cells.values.offsets) == 0)[cells.codes]
    return np.where(blank, cells.values.size + np.cumsum(blank) - 1, cells.codes).astype(np.int32)


def _codes(job: Job, column: int) -> Array:
    """Each row's value; -1 where it is missing or did not parse."""
    records = job.records
    codes = records.codes[job.record_of_row, column]
    if records.engines[column] == TEXT:
        return codes
    return np.where(np.isnan(np.append(records.number, np.nan)[codes]), -1, codes)


def _groups(job: Job, columns: Sequence[int]) -> Array:
    """A number for each combination of values; -1 for a row that lacks one."""
    codes = [_codes(job, column) for column in columns]
    hashes = np.zeros(len(job.record_of_row), np.uint64)
    for part in codes:
        hashes = mix(hashes, part.astype(np.uint64) + np.uint64(1))  # type: ignore[arg-type,assignment]
    return np.where(np.min(codes, axis=0) < 0, -1, Numbering(hashes).codes)


def _test(job: Job, rule: Statement, limit: Limit, groups: Array, left: tuple[int, ...] | None) -> Finding:
    codes = _codes(job, limit.column)
    groups = np.where(codes < 0, -1, groups)
    if limit.mode == DISTINCT:
        odd = repeats(codes.astype(np.uint64), groups)
    else:
        odd = odd_rows(job.records, job.record_of_row, limit, groups)
    return Finding.of(rule, left, limit, groups, odd)


def _findings(job: Job, clusters: Array | None) -> Iterator[Finding]:
    plan = job.plan
    groups_by = {left: _groups(job, left) for left in {dependency.left for dependency in plan.dependencies} if left}
    for dependency in plan.dependencies:
        if dependency.left:
            yield _test(job, dependency.rule, dependency.limit, groups_by[dependency.left], dependency.left)
    if clusters is not None:
        for rule, limit in plan.guarantees:
            yield _test(job, rule, limit, clusters, None)
        for rule, column in plan.matches:
            groups = _codes(job, column)
            yield Finding.of(rule, (column,), None, groups, strays(clusters.astype(np.uint64), groups))


def check(table: Any, rules: Any, *, id: str | Sequence[str] | None = None, read: ReadOptions | None = None) -> Check:
    """Verify the dependencies in a rules file, and its guarantees too if the table has a `cluster_id` column.

    `table` is a path, or a pandas, polars or Arrow table; `rules` is a path or the rules' text.

    >>> import pandas as pd
    >>> gates = pd.DataFrame({"gate": ["B7", "b7", "B7", "C1"], "terminal": ["2", "2", "3", "3"]})
    >>> check(gates, "gate -> terminal").violations["id"].to_pylist()
    ['3']
    """
    parsed, whole = load_rules(rules), read_table(table, read or ReadOptions())
    tables = files_in(whole)
    job = prepare(Rows(tables, find_ids(tables, parsed, id)), parsed, Labels.none())
    findings = sorted(_findings(job, written_clusters(tables)), key=lambda finding: finding.rule.line.number)
    return Check(whole, job, findings)
