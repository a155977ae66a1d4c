"""Rows as they travel, and the job that a task makes of those that it is given.

A travelling table has a text column for each field that is needed, named by its place in the schema, and `row`,
the number of the input row. Once identical rows are merged it also has `record`, and is sorted by that. Records
are numbered as on one machine, by file and then by content hash, so ties break the same way.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.distributed.shuffle import column, places_in
from mfdmatch.distributed.sizes import Sizes
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job, Labels, Rows, no_pairs, prepare
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.plan import Plan, make_plan
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table

_ID = "\0"  # a header that no file has


@dataclass(frozen=True)
class Setting:
    """What every task needs to know."""

    names: list[str]
    id_columns: list[str | None]
    first_file_rows: int
    rules: Rules
    schema: Schema
    cardinality: str
    labels: Labels  # pairs of rows until records are numbered, then pairs of records
    sizes: Sizes

    @property
    def plan(self) -> Plan:
        return make_plan(self.schema, self.rules, len(self.names) == 2)

    @cached_property
    def _needed(self) -> list[int]:
        used = {at for positions in self.plan.fields for at in positions}
        used |= {self.schema.find(word) for rule in self.rules.of("let") for word in rule.inputs}
        used |= {at for at, field in enumerate(self.schema) if field.role in ("empty", "constant")}
        return sorted(at for at in used if self.schema[at].sources)

    def travelling(self, table: Table, side: int) -> dict[str, pa.ChunkedArray | pa.Array]:
        """The cells that the later stages need of an input table, and its ids."""
        names = {str(at): self.schema[at].sources[side] for at in self._needed} | {"id": self.id_columns[side]}
        blank = pa.nulls(table.text.num_rows, pa.string())
        return {key: table.text[table.column_name(name)] if name else blank for key, name in names.items()}

    def _table(self, rows: pa.Table, side: int) -> Table:
        headers = {str(at): field.sources[side] for at, field in enumerate(self.schema) if field.sources} | {"id": _ID}
        blank = pa.nulls(rows.num_rows, pa.string())
        text = pa.table(
            {name: rows[key] if key in rows.column_names else blank for key, name in headers.items() if name}
        )
        return Table(self.names[side], text, text)

    def prepared(self, rows: pa.Table, alone: Array | None = None) -> Job:
        """A job in which identical rows are one record, but for the input rows that stay `alone`."""
        numbers = column(rows, "row")
        first = int((numbers < self.first_file_rows).sum())
        tables = [self._table(part, side) for side, part in enumerate([rows[:first], rows[first:]][: len(self.names)])]
        ids = [_ID if name and "id" in rows.column_names else None for name in self.id_columns]
        apart = no_pairs() if alone is None else np.repeat(np.flatnonzero(np.isin(numbers, alone)), 2).reshape(-1, 2)
        return prepare(Rows(tables, ids), self.rules, Labels(no_pairs(), apart), self.cardinality, self.schema)

    def job(self, rows: pa.Table) -> Job:
        """A job whose records are exactly these, in this order, with the labels among them."""
        job = replace(self, cardinality="auto").prepared(rows)
        records = job.records._replace(codes=job.records.codes[job.record_of_row], first_file=job.rows.sizes[0])
        pairs = [places_in(column(rows, "record"), pairs) for pairs in (self.labels.same, self.labels.different)]
        labels = Labels(*(found[(found >= 0).all(axis=1)] for found in pairs))
        return replace(job, records=records, record_of_row=np.arange(rows.num_rows, dtype=np.int32), labels=labels)

    def corpus(self, rows: pa.Table, frequencies: Frequencies | None) -> Corpus:
        return Corpus(self.job(rows), frequencies)
