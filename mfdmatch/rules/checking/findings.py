"""What `check` returns: the rows that break each rule, as a table and in a few lines."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from pyroaring import BitMap

from mfdmatch._native import Array
from mfdmatch.columns.records import CLOCK, MOMENT, TEXT
from mfdmatch.display import SHOWN_ROWS, as_html
from mfdmatch.pipeline.job import Job
from mfdmatch.rules.checking.outliers import Odd, gaps_between
from mfdmatch.rules.checking.partitions import Partition, bitmap_of
from mfdmatch.rules.limits import RELATIVE, SIMILAR, Limit
from mfdmatch.rules.statements import SECONDS, Statement
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import one_array, strings, to_arrow
from mfdmatch.terminal import counted, printable

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("rule", "id", "source_file", "group", "column", "value", "other_id", "other_value", "gap")


class Finding(NamedTuple):
    """How one column kept one rule."""

    rule: Statement
    left: tuple[int, ...] | None  # the columns that group the rows; None for clusters
    limit: Limit | None  # None: the rows of a group must share a cluster
    odd: Odd
    tested: BitMap  # the rows whose group has another to hold them against
    broken_groups: BitMap

    @classmethod
    def of(
        cls, rule: Statement, left: tuple[int, ...] | None, limit: Limit | None, partition: Partition, odd: Odd
    ) -> "Finding":
        return cls(rule, left, limit, odd, partition.members, bitmap_of(partition.groups_of(odd.rows)))


def _repeated(text: str, count: int) -> pa.Array:
    return strings([text]).take(to_arrow(np.zeros(count, np.int8)))


def _joined(parts: Sequence[pa.Array], separator: str) -> pa.Array:
    import pyarrow.compute as pc

    return pc.binary_join_element_wise(*parts, strings([separator])[0], null_handling="replace")


def _rounded(numbers: Array, decimals: int = 9) -> pa.Array:
    return to_arrow(numbers.round(decimals) + 0.0).cast(pa.string())


class Check:
    """The outcome of `check`. `passed` is false if any row breaks a rule."""

    def __init__(self, table: Table, job: Job, findings: list[Finding]) -> None:
        self._table, self._job, self._findings = table, job, findings
        self.passed = not any(len(finding.odd.rows) for finding in findings)

    def _written(self, sources: Sequence[str | None], rows: Array) -> pa.Array:
        """These rows' cells in a column, given its name in each file."""
        parts = [
            table.text[name].cast(pa.string()).chunks if name else [pa.nulls(table.text.num_rows, pa.string())]
            for table, name in zip(self._job.rows.tables, sources, strict=True)
        ]
        return one_array(
            pa.chunked_array([chunk for part in parts for chunk in part], pa.string()).take(to_arrow(rows))
        )

    def _derived(self, position: int, rows: Array) -> pa.Array:
        records, plan = self._job.records, self._job.plan
        if (position,) not in plan.fields:  # only ever combined with others
            return _repeated("?", len(rows))
        column = plan.fields.index((position,))
        values = records.codes[self._job.record_of_row[rows], column]
        if records.engines[column] == TEXT:
            import pyarrow.compute as pc

            return pc.replace_substring(records.text.take(values).to_arrow().cast(pa.string()), "!", "-")
        numbers, kind = records.number[values], self._job.schema[position].kind
        if records.engines[column] == CLOCK:
            return to_arrow(numbers.astype(np.int32)).cast(pa.time32("s")).cast(pa.string())
        if records.engines[column] == MOMENT:
            moments = to_arrow(numbers.astype(np.int64)).cast(pa.timestamp("s"))
            return (moments.cast(pa.date32()) if kind == "date" else moments).cast(pa.string())
        if kind == "duration":
            return _joined([_rounded(numbers / 60, 3), _repeated("min", len(rows))], " ")
        return _rounded(numbers)

    def _values(self, columns: Sequence[int] | None, rows: Array) -> pa.Array:
        """What these rows have in some of the plan's columns or, for None, their clusters."""
        job = self._job
        if columns is None:
            return self._written(["cluster_id"] * len(job.rows.tables), rows)
        positions = [position for column in columns for position in job.plan.fields[column]]
        parts = [
            self._written(job.schema[at].sources, rows) if job.schema[at].sources else self._derived(at, rows)
            for at in positions
        ]
        return _joined(parts, ", ")

    def _gaps(self, finding: Finding) -> pa.Array:
        limit, tolerance, count = finding.limit, finding.rule.tolerance, len(finding.odd.rows)
        if limit is None or (tolerance is None and limit.mode != SIMILAR):
            return _repeated("", count)
        gaps = gaps_between(self._job.records, limit, *(self._job.record_of_row[rows] for rows in finding.odd))
        if tolerance is None or limit.mode == SIMILAR:
            return _joined([_repeated("similar", count), _rounded(1 - gaps, 2)], " ")
        unit = tolerance.unit.text
        numbers = _rounded(gaps * 100 if limit.mode == RELATIVE else gaps / SECONDS.get(unit, 1), 3 if unit else 9)
        return _joined([numbers, _repeated(unit, count)], "" if unit in ("", "%") else " ")

    def _listed(self, finding: Finding) -> list[pa.Array]:
        job, (rows, others) = self._job, finding.odd
        columns = None if finding.limit is None else [finding.limit.column]
        return [
            _repeated(finding.rule.source, len(rows)),
            one_array(job.rows.own_ids.take(to_arrow(rows))),
            job.rows.file_cells(rows),
            self._values(finding.left, rows),
            _repeated(job.plan.names[columns[0]] if columns else "cluster_id", len(rows)),
            self._values(columns, rows),
            one_array(job.rows.ids.take(to_arrow(others))),
            self._values(columns, others),
            self._gaps(finding),
        ]

    @cached_property
    def violations(self) -> pa.Table:
        """A line for each odd row, rule and column, with a row that it clashes with."""
        parts = [self._listed(finding) for finding in self._findings if len(finding.odd.rows)]
        columns = [pa.chunked_array([part[at] for part in parts], pa.string()) for at in range(len(_COLUMNS))]
        table = pa.Table.from_arrays(columns, _COLUMNS)
        return table if len(self._job.rows.tables) > 1 else table.drop_columns(["source_file"])

    def to_pandas(self) -> "pd.DataFrame":
        return self.violations.to_pandas()

    def _verdict(self, rule: Statement) -> tuple[str, str]:
        own = [finding for finding in self._findings if finding.rule is rule]
        if not own:
            is_tolerance = rule.verb == "dependency"
            why = "with no left side it only sets a tolerance" if is_tolerance else "there is no cluster_id column"
            return "skipped", f"not checked, as {why}"
        tested = len(BitMap.union(*(finding.tested for finding in own)))
        odd = len(BitMap.union(*(bitmap_of(finding.odd.rows) for finding in own)))
        groups = len(BitMap.union(*(finding.broken_groups for finding in own)))
        if odd:
            where = counted(groups, "group" if own[0].left else "cluster")
            return "broken", f"{odd:,} of {counted(tested, 'row')} ({odd / tested:.1%}), in {where}"
        return "holds", counted(tested, "row") if tested else "no two rows to hold against each other"

    def _lines(self) -> Iterator[tuple[str, str]]:
        job, table = self._job, self._table
        skipped = f" ({counted(table.skipped_lines, 'title or empty line')} skipped)" if table.skipped_lines else ""
        yield "read", f"{table.name}: {counted(table.text.num_rows, 'row')}{skipped}"
        rules = job.rules.of("dependency", "require", "unique", "match_when")
        named = {job.schema[job.schema.find(word)].name for rule in rules for word in (*rule.columns, *rule.inputs)}
        for name, (count, examples) in job.unparsed.items():
            if name in named:
                yield "unparsed", f"{name}: {counted(count, 'cell')} left out, such as {examples[0][:30]!r}"
        for rule in rules:
            label, words = self._verdict(rule)
            yield label, f"{rule.source}: {words}"
        if not self._findings:
            yield "result", "nothing was checked. Add a rule such as `ZIP -> CITY`, or check the output of `link`."

    @cached_property
    def summary(self) -> str:
        return "\n".join(f"{label:10}{printable(text)}" for label, text in self._lines())

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        rows = [row.values() for row in self.violations[:SHOWN_ROWS].to_pylist()]
        return as_html(self.summary, self.violations.column_names, rows, self.violations.num_rows)
