"""A job: the tables, their rules and labels, and the records that the later stages work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.column import Column
from mfdmatch.columns.distinct import Numbering, has_repeats, hash_cells, hash_strings, sorted_unique, strings_of
from mfdmatch.columns.pairing import plain_name
from mfdmatch.columns.records import Records
from mfdmatch.rules.bind import Schema, fit_schema, read_columns
from mfdmatch.rules.exact import ExactReader
from mfdmatch.rules.ids import column_in
from mfdmatch.rules.plan import Plan, make_plan, make_records
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import strings, to_arrow


def no_pairs() -> Array:
    return np.empty((0, 2), np.int32)


@dataclass(frozen=True)
class Rows:
    """The rows of one or more tables, numbered from 0 through all, and the ids that users know them by."""

    tables: Sequence[Table]
    id_columns: Sequence[str | None]  # None: a row's id is its number in its table, from 1

    @property
    def sizes(self) -> list[int]:
        return [table.text.num_rows for table in self.tables]

    @property
    def file_names(self) -> list[str]:
        """What `source_file` calls each table."""
        names = [table.name for table in self.tables]
        if len(set(names)) == len(names):
            return names
        return ["left", "right"] if len(names) == 2 else [f"table_{number}" for number in range(1, len(names) + 1)]

    def numbers(self, side: int) -> Array:
        """Each row's number in one table, from 1."""
        return np.arange(1, self.sizes[side] + 1)

    def file_of(self, rows: Array) -> Array:
        return np.searchsorted(np.cumsum(self.sizes), rows, side="right")

    def file_cells(self, rows: Array) -> pa.Array:
        return strings(self.file_names).take(to_arrow(self.file_of(rows)))

    @cached_property
    def ids(self) -> pa.ChunkedArray:
        """Where more than two files share ids, each has its file's name before it, as in `north.csv:17`."""
        if len(self.tables) > 2 and has_repeats(self.own_ids):
            return self._ids_with_files
        return self.own_ids

    @cached_property
    def _ids_with_files(self) -> pa.ChunkedArray:
        from mfdmatch.tables.linked import with_files

        return with_files(self.file_cells(np.arange(sum(self.sizes))), self.own_ids)

    @cached_property
    def own_ids(self) -> pa.ChunkedArray:
        """Each row's id in its table."""
        parts = [
            table.text[name] if name else pa.chunked_array([to_arrow(self.numbers(side))])
            for side, (table, name) in enumerate(zip(self.tables, self.id_columns, strict=True))
        ]
        return pa.chunked_array([chunk for part in parts for chunk in part.cast(pa.string()).chunks], pa.string())

    def find(self, ids: Sequence[str], side: int) -> Array:
        """The row with each id in one table or, if there are more than two, in any; or -1."""
        if len(self.tables) > 2:
            wanted = hash_strings(strings_of(ids))
            either = (Numbering(hash_cells(own)).find(wanted) for own in (self.ids, self._ids_with_files))
            return np.maximum(*either)
        start = sum(self.sizes[:side])
        numbering = Numbering(hash_cells(self.ids.slice(start, self.sizes[side])))
        found = numbering.find(hash_strings(strings_of(ids)))
        return np.where(found < 0, -1, found + start)

    def in_id_order(self, rows: Array) -> Array:
        """An order that shuffling a table with ids does not change."""
        if not any(self.id_columns):
            return rows
        return rows[np.argsort(hash_cells(self.ids)[rows], kind="stable")]

    def describe(self, row: int) -> str:
        place = f" of {self.tables[int(self.file_of(np.array(row)))].name}" if len(self.tables) > 1 else ""
        return f"{self.own_ids[int(row)].as_py()}{place}"


def with_source_file(tables: Sequence[Table], rules: Rules) -> list[Table]:
    """Several tables, each with the column `source_file` to read, if a rule names it. It is not written back."""
    words = (word for rule in rules.statements for word in (*rule.columns, *rule.inputs))
    if len(tables) == 1 or not any(plain_name(word.text) == "sourcefile" for word in words):
        return list(tables)

    def named(table: Table, name: str) -> Table:
        names = strings([name]).take(to_arrow(np.zeros(table.text.num_rows, np.int8)))
        return (
            table
            if column_in(table, "source_file")
            else replace(table, text=table.text.append_column("source_file", names))
        )

    return list(map(named, tables, Rows(tables, []).file_names))


@dataclass(frozen=True)
class Labels:
    """Pairs that a person has marked."""

    same: Array
    different: Array

    @classmethod
    def none(cls) -> "Labels":
        return cls(no_pairs(), no_pairs())

    def __len__(self) -> int:
        return len(self.same) + len(self.different)

    def setting_apart(self, rows: Array) -> "Labels":
        """For `prepare`: these rows too are different, from themselves, which gives each a record of its own."""
        return replace(self, different=np.vstack([self.different, rows.reshape(-1, 1).repeat(2, 1)]))

    def parted_from_copies(self, content_of: Callable[[Array], Array]) -> Array:
        """The rows labelled different that need a record of their own, since an identical row has labels too."""
        rows = sorted_unique(np.append(self.same, self.different).astype(np.int64))
        _, kinds, counts = np.unique(content_of(rows), return_inverse=True, return_counts=True)
        return rows[(counts[kinds] > 1) & np.isin(rows, self.different)]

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
    focus: Array | None = None  # for each record, whether its pairs are wanted; None for all

    @cached_property
    def row_of_record(self) -> Array:
        """Each record's first row."""
        rows = np.empty(self.records.size, np.int32)
        rows[self.record_of_row[::-1]] = np.arange(len(self.record_of_row), dtype=np.int32)[::-1]
        return rows


def prepare(rows: Rows, rules: Rules, labels: Labels, cardinality: str = "auto", schema: Schema | None = None) -> Job:
    """Read tables into records, with a schema fitted before or else a new one. `labels` are pairs of rows."""
    return prepare_in_full(rows, rules, labels, cardinality, schema)[0]


def prepare_in_full(
    rows: Rows, rules: Rules, labels: Labels, cardinality: str, schema: Schema | None
) -> tuple[Job, Array, list[Column]]:
    """Also each row's hash, which gives its record's place among all, and each field's column."""
    if schema is None:
        schema, columns = fit_schema(rows.tables, rules, rows.id_columns)
    else:
        columns = read_columns(rows.tables, rules, schema)
    plan = make_plan(schema, rules, len(rows.tables) == 2)
    separate = np.repeat(np.resize([limit == "1" for limit in cardinality.split(":")], len(rows.sizes)), rows.sizes)
    exact = ExactReader(rows.tables, rules, schema).column
    separate[labels.different[labels.different[:, 0] == labels.different[:, 1]]] = True
    make = partial(make_records, schema, plan, columns, exact, rows.sizes, id_order=rows.in_id_order)
    records, record_of_row, hashes = make(separate)
    if len(parted := labels.parted_from_copies(record_of_row.take)):
        separate[parted] = True
        records, record_of_row, hashes = make(separate)
    unparsed = {
        field.name: (column.unparsed, column.unparsed_examples)
        for field, column in zip(schema, columns, strict=True)
        if column.unparsed
    }
    return (
        Job(rows, rules, schema, plan, records, record_of_row, labels.mapped(record_of_row), unparsed),
        hashes,
        columns,
    )
