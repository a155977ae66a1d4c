"""The lists of pairs and of merged rows. Runs of clusters go to tasks with their cells, and come back in order."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, mix
from mfdmatch.distributed.arrays import column, joined, table_of
from mfdmatch.distributed.excerpts import Excerpts
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shuffle import added_up, by_range, shuffle
from mfdmatch.distributed.survey import Place, Survey
from mfdmatch.distributed.tasks import Parts, each, keep, stream, unzipped, values
from mfdmatch.pipeline.job import Job, Rows, with_source_file
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.merge import Merging, merged_table
from mfdmatch.results.pairs import Pairs, mention_cut, pair_counts, too_many_pairs
from mfdmatch.tables import Table
from mfdmatch.tables.read import table_of_cells

_FACTS = ["row", "record", "before", "cluster_id"]


def _with_cells(table: Table, place: Place, rows: pa.Table) -> pa.Table:
    names = [*map(str, range(table.cells.num_columns)), *_FACTS]
    return pa.Table.from_arrays([*table.cells.columns, *rows.select(_FACTS).columns], names)


def _by_file(tables: list[pa.Table], setting: Setting) -> tuple[pa.Table, list[pa.Table]]:
    """The facts about these rows, and each file's cells.

    Each file ends with its witness, as a cluster after all others, so that columns get the types of the whole table.
    """
    files, facts, cells = setting.files, [], []
    for side, witness in enumerate(files.witnesses):
        own = [table for table in tables if len(table) and files.side_of(column(table, "row")[0]) == side]
        last = table_of(**dict(zip(_FACTS, np.array([[0], [-1], [2**31 - 1 - side], [0]]), strict=True)))
        facts += [*(table.select(_FACTS) for table in own), last.cast(tables[0].select(_FACTS).schema)]
        headers = witness.cells.column_names
        cells.append(joined([*(table.drop_columns(_FACTS).rename_columns(headers) for table in own), witness.cells]))
    return joined(facts), cells


def _rows(facts: pa.Table, cells: list[pa.Table], setting: Setting) -> Rows:
    tables = [table_of_cells(file.name, own) for file, own in zip(setting.files.witnesses, cells, strict=True)]
    return setting.files.some_rows(with_source_file(tables, setting.rules), column(facts, "row"))


def _numbers(facts: pa.Table) -> Array:
    return np.unique(column(facts, "before"), return_inverse=True)[1] + 1


def _count_pairs(facts: pa.Table, cells: list[pa.Table], setting: Setting) -> pa.Table:
    counts, clusters = np.unique(
        pair_counts(_numbers(facts), len(cells[0]) if setting.two_files else None), return_counts=True
    )
    return table_of(pairs=counts, clusters=clusters)


def _pairs(facts: pa.Table, cells: list[pa.Table], outcome: Outcome, setting: Setting, too_many: float) -> Pairs:
    corpus = copy(outcome.corpus)
    corpus.job = replace(corpus.job, rows=_rows(facts, cells, setting))
    return Pairs(replace(outcome, corpus=corpus), _numbers(facts), column(facts, "cluster_id"), too_many)


def _count_values(facts: pa.Table, cells: list[pa.Table], job: Job, setting: Setting) -> pa.Table:
    merging, is_real = Merging(replace(job, rows=_rows(facts, cells, setting))), column(facts, "record") >= 0
    found = [merging.values(shown)[1] for shown in merging.shown]
    counts = [np.bincount(own.codes[is_real] + 1, minlength=len(own.keys) + 1)[1:].astype(np.int32) for own in found]
    return joined([table_of(key=mix(own.keys, at), rows=counts[at]) for at, own in enumerate(found)])


def _merged(
    facts: pa.Table, cells: list[pa.Table], own: pa.Table, sums: pa.Table, job: Job, setting: Setting
) -> pa.Table:
    keys, counts = Numbering(column(own, "key")), column(sums, "rows")
    job, ids = replace(job, rows=_rows(facts, cells, setting)), column(facts, "cluster_id")
    merged = merged_table(job, _numbers(facts), ids, lambda at, of: counts[keys.firsts[keys.find(mix(of, at))]])
    return merged.slice(0, merged.num_rows - len(cells))


class Listings:
    def __init__(self, survey: Survey, excerpts: Excerpts, rows: Parts) -> None:
        self._survey, self._excerpts, self._rows, self._setting = survey, excerpts, rows, excerpts.shards.shared

    @cached_property
    def _runs(self) -> tuple[Parts, ...]:
        survey, count = self._survey, len(self._excerpts.shards.rows)
        route = by_range(survey.rows * np.arange(1, count) // count)
        tables = shuffle(survey.each(_with_cells, self._rows), "before", route, count, list)
        return keep("gathering clusters", *unzipped(each(_by_file, tables, self._setting), 2))

    def pair_tables(self) -> Iterator[pa.Table]:
        counts = joined(values("counting pairs", each(_count_pairs, *self._runs, self._setting))).sort_by("pairs")
        too_many, cut = too_many_pairs(column(counts, "pairs"), column(counts, "clusters")), 0
        outcomes = self._excerpts.outcomes(self._runs[0])
        for pairs in stream("listing pairs", each(_pairs, *self._runs, outcomes, self._setting, too_many)):
            cut += pairs.cut
            yield from pairs.tables()  # here, since the cells of all pairs can be many times the input
        mention_cut(cut)

    def merged_tables(self, job: Job) -> Iterator[pa.Table]:
        """`job` may have any rows."""
        (own,) = keep("counting values", each(_count_values, *self._runs, job, self._setting))
        (sums,) = keep("counting values", added_up(own))
        return stream("merging", each(_merged, *self._runs, own, sums, job, self._setting))
