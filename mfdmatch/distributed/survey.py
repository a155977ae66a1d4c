"""The first pass over the input: count each piece's rows, and sample them for the schema."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import mix, running_total
from mfdmatch.distributed.pieces import open_piece
from mfdmatch.distributed.shuffle import taken
from mfdmatch.distributed.sizes import MOST_ROWS, Sizes, parts_for
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import Table, stack
from mfdmatch.tables.arrow import to_numpy
from mfdmatch.tables.read import table_of_cells


class _Look(NamedTuple):
    rows: int
    bytes: int
    skipped_lines: int
    witness: pa.Table
    sample: pa.Table


def witness_of(cells: pa.Table) -> pa.Table:
    """One row that is filled wherever any row is. Stacked on other cells, it gives them these columns and types."""
    if not cells.num_rows:
        return pa.Table.from_arrays([pa.nulls(1, kind) for kind in cells.schema.types], cells.column_names)
    firsts = [int(to_numpy(column.is_valid()).argmax()) if column.null_count else 0 for column in cells.columns]
    columns = [taken(cells.select([at]), np.array([first])).column(0) for at, first in enumerate(firsts)]
    return pa.Table.from_arrays(columns, cells.column_names)


def shaped_like(witness: pa.Table, cells: pa.Table) -> pa.Table:
    return cells if cells.schema.equals(witness.schema) else stack([witness, cells]).slice(1)


def _look(piece: Any, rows: int, most_bytes: int) -> _Look:
    table = open_piece(piece)
    cells, size = table.cells, table.text.nbytes
    wanted = min(rows, max(1, cells.num_rows * most_bytes // max(size, 1)))
    chosen = np.sort(np.argsort(mix(np.arange(cells.num_rows, dtype=np.uint64), 0))[:wanted])
    return _Look(cells.num_rows, size, table.skipped_lines, witness_of(cells), taken(cells, chosen))


class Place(NamedTuple):
    """Where a piece belongs."""

    side: int
    start: int  # its first row, numbered from 0 through both files
    rows: int
    file_start: int
    name: str
    witness: pa.Table


def on_piece(work: Callable[..., Any], piece: Any, place: Place, *arguments: Any) -> Any:
    table = open_piece(piece)
    if table.cells.num_rows != place.rows:
        raise MfdmatchError(f"{place.name} changed while it was being linked; run the job again on a copy")
    if not table.cells.schema.equals(place.witness.schema):
        table = table_of_cells(place.name, shaped_like(place.witness, table.cells))
    return work(table, place, *arguments)


@dataclass(frozen=True)
class Survey:
    pieces: list[Any]
    places: list[Place]
    samples: list[Table]  # for each file; skipped_lines is that of the whole file
    bytes: int

    @cached_property
    def ends(self) -> Array:
        """The row after each piece."""
        return np.array([place.start + place.rows for place in self.places], np.int64)

    @cached_property
    def file_rows(self) -> list[int]:
        return [sum(place.rows for place in self.places if place.side == side) for side in range(len(self.samples))]

    def call(self, work: Callable[..., Any], at: int, *arguments: Any) -> Later:
        """`work(table, place, *arguments)` on one piece, which is read anew: that costs less than keeping it."""
        call = Later(on_piece, work, self.pieces[at], self.places[at], *arguments)
        return call.named(work)

    def each(self, work: Callable[..., Any], *arguments: Any) -> list[Later]:
        return [self.call(work, at, *arguments) for at in range(len(self.pieces))]


def survey_of(runner: Runner, names: Sequence[str], files: Sequence[list[Any]], sizes: Sizes) -> Survey:
    places: list[Place] = []
    samples, total, size = [], 0, 0
    for side, (name, pieces) in enumerate(zip(names, files, strict=True)):
        quota = parts_for(sizes.sample, len(pieces)), parts_for(sizes.bytes, len(pieces))
        looks = runner.values(f"reading {name}", [Later(_look, piece, *quota) for piece in pieces])
        witness = witness_of(stack([look.witness for look in looks]))
        starts = (total + running_total(np.array([look.rows for look in looks]))).tolist()
        places += [
            Place(side, start, look.rows, total, name, witness) for start, look in zip(starts, looks, strict=False)
        ]
        sample = table_of_cells(name, stack([shaped_like(witness, look.sample) for look in looks]))
        samples.append(replace(sample, skipped_lines=sum(look.skipped_lines for look in looks)))
        total, size = starts[-1], size + sum(look.bytes for look in looks)
    if total > MOST_ROWS:
        raise MfdmatchError(f"the input has {total:,} rows, and the limit is {MOST_ROWS:,}; link it in parts")
    return Survey([piece for pieces in files for piece in pieces], places, samples, size)
