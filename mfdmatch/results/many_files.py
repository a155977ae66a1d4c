"""A job of more than two files, as the lists of pairs and of merged rows show it. Others pass through unchanged."""

from copy import copy
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from mfdmatch.pipeline.job import Job, Rows
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import cells_of, shown_columns
from mfdmatch.rules.bind import Schema
from mfdmatch.tables import Table
from mfdmatch.tables.table import unique_names


def as_one_table(outcome: Outcome) -> Outcome:
    """Either row of a pair may be from any file, so paired columns go under one name, beside `source_file`."""
    job, rows = outcome.job, outcome.job.rows
    if len(rows.tables) <= 2:
        return outcome
    shown = shown_columns(job)
    names = unique_names(["id", "source_file", *(column.name for column in shown)])
    columns = [
        rows.ids,
        rows.file_cells(np.arange(sum(rows.sizes))),
        *(cells_of(job, own, typed=True) for own in shown),
    ]
    cells, corpus = pa.Table.from_arrays(columns, names), copy(outcome.corpus)
    corpus.job = replace(job, rows=Rows([Table("the files", cells, cells)], ["id"]), schema=Schema())
    return replace(outcome, corpus=corpus)


def with_ids_apart(job: Job) -> Job:
    """A merged row has an id from each file, so each id column is named after its file: `north_id`."""
    rows = job.rows
    if len(rows.tables) <= 2:
        return job
    stems = unique_names(PurePath(name).stem for name in rows.file_names)
    ids = [name and f"{stem}_{name}" for stem, name in zip(stems, rows.id_columns, strict=True)]

    def renamed(table: Table, old: str | None, new: str | None) -> Table:
        names = [new if name == old else name for name in table.text.column_names]
        headers = [new if name == new else own for name, own in zip(names, table.cells.column_names, strict=False)]
        return replace(table, text=table.text.rename_columns(names), cells=table.cells.rename_columns(headers))

    schema = Schema(
        replace(field, sources=tuple(own and new for own, new in zip(field.sources, ids, strict=True)))
        if field.role == "id"
        else field
        for field in job.schema
    )
    return replace(job, rows=Rows(list(map(renamed, rows.tables, rows.id_columns, ids)), ids), schema=schema)
