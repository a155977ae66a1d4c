"""The input's columns as people are shown them: paired across two files, with their cells as written."""

from typing import NamedTuple

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Job
from mfdmatch.tables import Table, stack


class Shown(NamedTuple):
    sources: tuple[str | None, ...]  # its column in each table
    field: int | None  # its position in the schema; None for an id, or a column that a saved model does not know

    @property
    def name(self) -> str:
        return next(filter(None, self.sources))

    @property
    def title(self) -> str:
        return " = ".join(dict.fromkeys(filter(None, self.sources)))


def shown_columns(job: Job) -> list[Shown]:
    """Every column but the ids, in the order of the input."""
    tables, ids = job.rows.tables, job.rows.id_columns
    own_source = all(table.text.num_columns == table.cells.num_columns for table in tables)
    shown = [
        Shown(tuple(name and table.column_name(name) for table, name in zip(tables, field.sources, strict=True)), at)
        for at, field in enumerate(job.schema)
        if field.sources and field.role != "id" and (field.name != "source_file" or own_source)
    ]
    rest = [
        set(table.text.column_names[: table.cells.num_columns])
        - {ids[side], *(column.sources[side] for column in shown)}
        for side, table in enumerate(tables)
    ]
    for name in dict.fromkeys(name for table in tables for name in table.text.column_names):
        if any(sources := tuple(name if name in names else None for names in rest)):
            shown.append(Shown(sources, None))
    return shown


def find_column(job: Job, name: str) -> Shown:
    errors = []
    for side, table in enumerate(job.rows.tables):
        try:
            source = table.column_name(name)
        except MfdmatchError as error:
            errors.append(error)
            continue
        for column in shown_columns(job):
            if column.sources[side] == source:
                return column
        raise MfdmatchError(f"{source} is the id of {table.name}; name another column")
    raise errors[0]


def typed_cells(table: Table, name: str) -> pa.ChunkedArray:
    if (at := table.text.column_names.index(name)) == table.cells.num_columns:  # `source_file`, added for a rule
        return table.text[name]
    cells = table.cells.column(at)
    return table.text[name] if pa.types.is_string_view(cells.type) else cells  # Arrow cannot take from a view


def cells_of(job: Job, column: Shown, typed: bool = False) -> pa.ChunkedArray:
    """A column's cell for every row; null in a table that lacks it."""
    parts = [
        pa.nulls(table.text.num_rows, pa.string())
        if name is None
        else (typed_cells(table, name) if typed else table.text[name])
        for table, name in zip(job.rows.tables, column.sources, strict=True)
    ]
    return stack([pa.Table.from_arrays([part], ["cells"]) for part in parts]).column(0)
