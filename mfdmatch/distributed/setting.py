"""Rows as they travel, and the job that a task makes of those that it is given.

A travelling table has a text column for each field that is needed, named by its place in the schema, and `row`,
the number of the input row. Once identical rows are merged it also has `record` and its number of `copies`. Records
are numbered as on one machine, by file and then by content hash, so ties break the same way.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.column import Column
from mfdmatch.columns.distinct import Numbering, from_arrow, join_strings, mix
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.columns.meaning import LONGITUDE
from mfdmatch.columns.records import Records
from mfdmatch.distributed.arrays import column, places_in, taken
from mfdmatch.distributed.sizes import Sizes
from mfdmatch.distributed.survey import Files
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job, Labels, no_pairs, prepare_in_full, with_source_file
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.plan import Plan, make_plan
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table

_ID = "\0"  # a header that no file has


def value_columns(records: Records) -> Array:
    return np.repeat(np.arange(len(records.engines), dtype=np.int16), np.diff(records.starts))


def value_keys(records: Records) -> Array:
    """For each value, a hash of it and its column."""
    return mix(records.keys, value_columns(records).astype(np.uint64))


@dataclass(frozen=True)
class Setting:
    """What every task needs to know."""

    files: Files
    rules: Rules
    schema: Schema
    cardinality: str
    labels: Labels  # pairs of rows until records are numbered, then pairs of records
    sizes: Sizes
    spellings: pa.Table | None = None  # `key` and `text` of the values that the table spells in several ways

    @property
    def two_files(self) -> bool:
        return len(self.files.witnesses) == 2

    @property
    def plan(self) -> Plan:
        return make_plan(self.schema, self.rules, self.two_files)

    @cached_property
    def _needed(self) -> list[int]:
        used = {at for positions in self.plan.fields for at in positions}
        used |= {self.schema.find(word) for rule in self.rules.of("let") for word in rule.inputs}
        used |= {
            at for at, own in enumerate(self.schema) if own.role in ("empty", "constant") or own.meaning == LONGITUDE
        }
        return sorted(at for at in used if self.schema[at].sources)

    def travelling(self, table: Table, side: int) -> pa.Table:
        """The cells that the later stages need of an input table, and its ids."""
        tables = [table if at == side else other for at, other in enumerate(self.files.witnesses)]
        table, blank = with_source_file(tables, self.rules)[side], pa.nulls(table.text.num_rows, pa.string())
        names = {str(at): self.schema[at].sources[side] for at in self._needed} | {"id": self.files.id_columns[side]}
        return pa.table({key: table.text[table.column_name(name)] if name else blank for key, name in names.items()})

    def _table(self, rows: pa.Table, side: int) -> Table:
        headers = {str(at): field.sources[side] for at, field in enumerate(self.schema) if field.sources} | {"id": _ID}
        blank = pa.nulls(rows.num_rows, pa.string())
        text = pa.table(
            {name: rows[key] if key in rows.column_names else blank for key, name in headers.items() if name}
        )
        return Table(self.files.witnesses[side].name, text, text)

    def prepared(self, rows: pa.Table, alone: Array | None = None) -> tuple[Job, Array, list[Column]]:
        """A job in which identical rows are one record, but for the input rows that stay `alone`."""
        numbers = column(rows, "row")
        sizes = np.bincount(self.files.side_of(numbers), minlength=len(self.files.witnesses))
        tables = [self._table(rows[end - sizes[side] : end], side) for side, end in enumerate(np.cumsum(sizes))]
        ids = [_ID if name and "id" in rows.column_names else None for name in self.files.id_columns]
        apart = no_pairs() if alone is None else np.repeat(np.flatnonzero(np.isin(numbers, alone)), 2).reshape(-1, 2)
        some = self.files.some_rows(tables, numbers, ids)
        return prepare_in_full(some, self.rules, Labels(no_pairs(), apart), self.cardinality, self.schema)

    def _respelled(self, records: Records) -> Records:
        if not self.spellings:
            return records
        found = Numbering(column(self.spellings, "key")).find(value_keys(records))
        usual, chosen = from_arrow(taken(self.spellings, found[found >= 0])["text"]), np.arange(len(found))
        chosen[found >= 0] = len(found) + np.arange(usual.size)
        return records._replace(text=join_strings([records.text, usual]).take(chosen))

    def job(self, rows: pa.Table) -> Job:
        """A job whose records are exactly these, which are in order, with the labels among them."""
        order = np.argsort(self.files.side_of(column(rows, "row")), kind="stable").astype(np.int32)
        by_file = taken(rows, order) if len(self.files.witnesses) > 2 else rows
        job = replace(self, cardinality="auto").prepared(by_file)[0]
        codes = job.records.codes[job.record_of_row[np.argsort(order, kind="stable")]]
        records = job.records._replace(codes=codes, first_file=job.rows.sizes[0] if self.two_files else len(codes))
        pairs = [places_in(column(rows, "record"), pairs) for pairs in (self.labels.same, self.labels.different)]
        labels = Labels(*(found[(found >= 0).all(axis=1)] for found in pairs))
        focus = column(rows, "focus") if "focus" in rows.column_names else None
        return replace(job, records=self._respelled(records), record_of_row=order, labels=labels, focus=focus)

    def corpus(self, rows: pa.Table, frequencies: Frequencies | None) -> Corpus:
        return Corpus(self.job(rows), frequencies)
