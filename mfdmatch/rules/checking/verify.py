"""`mfdmatch.check`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.columns.distinct import from_arrow, stretches
from mfdmatch.inputs import Columns, RulesSource, TableSource
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare
from mfdmatch.rules.checking.findings import Check, Finding
from mfdmatch.rules.checking.outliers import Odd, odd_rows, repeats, strays
from mfdmatch.rules.checking.partitions import Partition, Partitions, pairing, parsed_codes
from mfdmatch.rules.ids import find_ids
from mfdmatch.rules.limits import DISTINCT, Limit
from mfdmatch.rules.parse import load_rules
from mfdmatch.rules.plan import Dependency
from mfdmatch.rules.similar import Alike, find_alike
from mfdmatch.rules.statements import Statement
from mfdmatch.tables import ReadOptions, Table, read_table
from mfdmatch.tables.linked import Linked


def _own_columns(tables: Sequence[Table]) -> list[Table]:
    """Each file of a linked table without the columns that only the other fills."""
    filled = [{name for name in table.text.column_names if len(from_arrow(table.text[name]).data)} for table in tables]
    texts = [table.text.drop_columns(list(set.union(*filled) - own)) for table, own in zip(tables, filled, strict=True)]
    return [Table(table.name, text, text) for table, text in zip(tables, texts, strict=True)]


def _test(
    job: Job, partitions: Partitions, rule: Statement, limit: Limit, partition: Partition, left: tuple[int, ...] | None
) -> Finding:
    partition = partition.within(partitions.filled(limit.column))
    rows = partition.rows
    if limit.mode == DISTINCT:
        odd = repeats(partitions.codes(limit.column)[rows], partition.groups)
    else:
        odd = odd_rows(job.records, job.record_of_row[rows], limit, partition.groups)
    return Finding.of(rule, left, limit, partition, odd.among(rows))


def _test_matched(rule: Statement, columns: tuple[int, ...], partition: Partition, clusters: Array) -> Finding:
    rows = partition.rows
    return Finding.of(rule, columns, None, partition, strays(clusters[rows], partition.groups).among(rows))


def _chained(alike: Alike) -> Array:
    """For each record, a number that it shares with all that similar pairs lead to; -1 if it lacks a value."""
    return np.append(connected_groups(alike.groups[alike.pairs], len(alike.groups)), -1)[alike.groups]


def _test_among_similar(job: Job, dependency: Dependency) -> Finding:
    """Being similar is not transitive, so each two similar left sides are a group, and a row may be in several."""
    records, limit = job.records, dependency.limit
    equal = np.zeros(records.size, np.int32)
    for column in dependency.left:
        codes = parsed_codes(records, column)
        equal = np.where((equal < 0) | (codes < 0), -1, pairing(equal, codes).codes)
    alike = find_alike(records, equal, list(dependency.similar), dependency.rule)
    own = np.where(parsed_codes(records, limit.column) < 0, -1, alike.groups)[job.record_of_row]
    order, count = np.argsort(own, kind="stable"), len(alike.groups)
    sides = np.concatenate([np.arange(count), alike.groups[alike.pairs].ravel()])
    starts, stops = (np.searchsorted(own[order], sides, side) for side in ("left", "right"))
    places, which = stretches(starts, stops - starts)
    rows, groups = order[places], np.where(which < count, which, count + (which - count) // 2)
    odd = odd_rows(records, job.record_of_row[rows], limit, groups)
    odd_once, firsts = np.unique(rows[odd.rows], return_index=True)
    left = (*dependency.left, *(similar.column for similar in dependency.similar))
    chains = Partition.of(np.where(own < 0, -1, _chained(alike)[job.record_of_row]))
    return Finding.of(dependency.rule, left, limit, chains, Odd(odd_once, rows[odd.others[firsts]]))


def _findings(job: Job, clusters: Array | None) -> Iterator[Finding]:
    plan, partitions = job.plan, Partitions(job.records, job.record_of_row)
    for dependency in plan.dependencies:
        rule, left = dependency.rule, dependency.left
        if dependency.similar:
            yield _test_among_similar(job, dependency)
        elif left:
            yield _test(job, partitions, rule, dependency.limit, partitions.by(left), left)
    if clusters is not None:
        clustered = Partition.of(clusters)
        for rule, limit in plan.guarantees:
            yield _test(job, partitions, rule, limit, clustered, None)
        for rule, column in plan.matches:
            yield _test_matched(rule, (column,), partitions.by((column,)), clusters)
        for match in plan.near_matches:
            columns = (*([] if match.column is None else [match.column]), *(limit.column for limit in match.limits))
            chains = Partition.of(_chained(match.alike(job.records))[job.record_of_row])
            yield _test_matched(match.rule, columns, chains, clusters)


def check(
    table: TableSource, rules: RulesSource, *, id: Columns | None = None, read: ReadOptions | None = None
) -> Check:
    """Verify the dependencies in a rules file, and its guarantees too if the table has a `cluster_id` column.

    `table` is a path, or a pandas, polars or Arrow table; `rules` is a path or the rules' text.

    >>> import pandas as pd
    >>> gates = pd.DataFrame({"gate": ["B7", "b7", "B7", "C1"], "terminal": ["2", "2", "3", "3"]})
    >>> check(gates, "gate -> terminal").violations["id"].to_pylist()
    ['3']
    """
    parsed, whole = replace(load_rules(rules), checking=True), read_table(table, read or ReadOptions())
    linked = Linked(whole)
    tables = _own_columns(linked.files) if len(linked.files) > 1 else linked.files
    clusters = linked.clusters_by_file() if linked.has_clusters else None
    job = prepare(Rows(tables, find_ids(tables, parsed, id)), parsed, Labels.none())
    findings = sorted(_findings(job, clusters), key=lambda finding: finding.rule.line.number)
    return Check(whole, job, findings)
