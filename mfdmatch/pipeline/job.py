"""A job: the tables, their rules and labels, and the records that the later stages work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, from_arrow, hash_strings, strings_of
from mfdmatch.columns.records import Records
from mfdmatch.rules.bind import Schema, fit_schema, read_columns
from mfdmatch.rules.plan import Plan, make_plan, make_records
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import to_arrow


def no_pairs() -> Array:
    return np.empty((0, 2), np.int32)


@dataclass(frozen=True)
class Rows:
    """The rows of one or two tables, numbered from 0 through both, and the ids that users know them by."""

    tables: Sequence[Table]
    id_columns: Sequence[str | None]  # None: a row's id is its number in its table, from 1

    @property
    def sizes(self) -> list[int]:
        return [table.text.num_rows for table in self.tables]

    @cached_property
    def ids(self) -> pa.ChunkedArray:
        parts = [
            table.text[name] if name else pa.chunked_array([to_arrow(np.arange(1, table.text.num_rows + 1))])
            for table, name in zip(self.tables, self.id_columns, strict=True)
        ]
        return pa.chunked_array([chunk for part in parts for chunk in part.cast(pa.string()).chunks], pa.string())

    def find(self, ids: Sequence[str], side: int) -> Array:
        """The row with each id in one table, or -1."""
        start = sum(self.sizes[:side])
        numbering = Numbering(hash_strings(from_arrow(self.ids.slice(start, self.sizes[side]))))
        found = numbering.find(hash_strings(strings_of(ids)))
        return np.where(found < 0, -1, found + start)

    def in_id_order(self, rows: Array) -> Array:
        """An order that shuffling a table with ids does not change."""
        if not any(self.id_columns):
            return rows
        return rows[np.argsort(hash_strings(from_arrow(self.ids))[rows], kind="stable")]

    def describe(self, row: int) -> str:
        place = f" of {self.tables[int(row >= self.sizes[0])].name}" if len(self.tables) > 1 else ""
        return f"{self.ids[int(row)].as_py()}{place}"


@dataclass(frozen=True)
class Labels:
    """Pairs that a person has marked."""

    same: Array
    different: Array

    @classmethod
    def none(cls) -> "Labels":
        return cls(no_pairs(), no_pairs())

    def mapped(self, numbers: Array) -> "Labels":
        """The same pairs under other numbers, lower first, in an order that depends on those alone."""
        same, different = (np.sort(numbers[pairs], axis=1).astype(np.int32) for pairs in (self.same, self.different))
        return Labels(
            *(
                np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0) if len(pairs) else pairs
                for pairs in (same, different)
            )
        )


@dataclass(frozen=True)
class Job:
    rows: Rows
    rules: Rules
    schema: Schema
    plan: Plan
    records: Records
    record_of_row: Array
    labels: Labels  # as pairs of records
    unparsed: dict[str, tuple[int, list[str]]]  # field -> how many cells did not parse, and the commonest

    @cached_property
    def row_of_record(self) -> Array:
        """Each record's first row."""
        rows = np.empty(self.records.size, np.int32)
        rows[self.record_of_row[::-1]] = np.arange(len(self.record_of_row), dtype=np.int32)[::-1]
        return rows


def prepare(rows: Rows, rules: Rules, labels: Labels, cardinality: str = "auto", schema: Schema | None = None) -> Job:
    """Read tables into records, with a schema fitted before or else a new one. `labels` are pairs of rows."""
    if schema is None:
        schema, columns = fit_schema(rows.tables, rules, rows.id_columns)
    else:
        columns = read_columns(rows.tables, rules, schema)
    plan = make_plan(schema, rules, len(rows.tables) == 2)
    separate = np.repeat([limit == "1" for limit in (cardinality.split(":") * 2)[: len(rows.sizes)]], rows.sizes)
    separate[labels.different] = True
    records, record_of_row = make_records(schema, plan, columns, rows.sizes, separate, rows.in_id_order)
    unparsed = {
        field.name: (column.unparsed, column.unparsed_examples)
        for field, column in zip(schema, columns, strict=True)
        if column.unparsed
    }
    return Job(rows, rules, schema, plan, records, record_of_row, labels.mapped(record_of_row), unparsed)
