"""The first passes over the input: count each piece's rows, and sample them for the schema."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import mix, running_total
from mfdmatch.distributed.arrays import joined, taken
from mfdmatch.distributed.pieces import open_piece
from mfdmatch.distributed.shuffle import Route, by_range
from mfdmatch.distributed.sizes import MOST_ROWS, Sizes
from mfdmatch.distributed.tasks import Parts, each, task, values
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Rows
from mfdmatch.tables import Table, stack
from mfdmatch.tables.arrow import to_numpy
from mfdmatch.tables.read import table_of_cells

_FEWEST_SAMPLED = 3000  # rows of one file


class _Look(NamedTuple):
    rows: int
    bytes: int
    skipped_lines: int
    witness: pa.Table


def witness_of(cells: pa.Table) -> pa.Table:
    """One row that is filled wherever any row is. Stacked on other cells, it gives them these columns and types."""
    if not cells.num_rows:
        return pa.Table.from_arrays([pa.nulls(1, kind) for kind in cells.schema.types], cells.column_names)
    firsts = [int(to_numpy(column.is_valid()).argmax()) if column.null_count else 0 for column in cells.columns]
    columns = [taken(cells.select([at]), np.array([first])).column(0) for at, first in enumerate(firsts)]
    return pa.Table.from_arrays(columns, cells.column_names)


def shaped_like(witness: pa.Table, cells: pa.Table) -> pa.Table:
    return cells if cells.schema.equals(witness.schema) else stack([witness, cells]).slice(1)


def _look(piece: Any) -> _Look:
    table = open_piece(piece)
    return _Look(table.cells.num_rows, table.text.nbytes, table.skipped_lines, witness_of(table.cells))


class Place(NamedTuple):
    """Where a piece belongs."""

    side: int
    start: int  # its first row, numbered from 0 through all files
    size: int
    witness: Table  # of its file

    @property
    def rows(self) -> Array:
        return np.arange(self.start, self.start + self.size, dtype=np.int32)

    def places_of(self, rows: Array) -> Array:
        """Of those of these rows that are here."""
        return rows[(rows >= self.start) & (rows < self.start + self.size)] - self.start


def on_piece(work: Callable[..., Any], piece: Any, place: Place, *arguments: Any) -> Any:
    table, name = open_piece(piece), place.witness.name
    if table.cells.num_rows != place.size:
        raise MfdmatchError(f"{name} changed while it was being linked; run the job again on a copy")
    if not table.cells.schema.equals(place.witness.cells.schema):
        table = table_of_cells(name, shaped_like(place.witness.cells, table.cells))
    return work(replace(table, name=name), place, *arguments)


@dataclass(frozen=True)
class _SomeRows(Rows):
    in_file: list[Array]
    share_ids: bool

    def numbers(self, side: int) -> Array:
        return self.in_file[side]

    @cached_property
    def ids(self) -> pa.ChunkedArray:
        return self._ids_with_files if self.share_ids else self.own_ids


@dataclass(frozen=True)
class Files:
    witnesses: list[Table]  # for each file; skipped_lines is that of all of it
    starts: Array  # each file's first row, and the number of rows
    id_columns: Sequence[str | None] = ()
    share_ids: bool = False  # whether there are more than two, and two have an id in common

    def side_of(self, rows: Array) -> Array:
        return np.searchsorted(self.starts[1:-1], rows, side="right")

    def some_rows(self, tables: list[Table], rows: Array, id_columns: Sequence[str | None] | None = None) -> Rows:
        """Tables that have these rows of the files, under the ids that they have in the whole."""
        runs = np.split(rows, np.cumsum([table.text.num_rows for table in tables])[:-1])
        in_file = [run + (1 - start) for run, start in zip(runs, self.starts, strict=False)]
        return _SomeRows(tables, id_columns or self.id_columns, in_file, self.share_ids)


def _sample(table: Table, place: Place, shares: Array) -> pa.Table:
    return taken(table.cells, mix(place.rows.astype(np.uint64), 1) / 2**64 <= shares[place.side])


def _text_of(table: Table, place: Place, rows: Array) -> pa.Table:
    return taken(table.text, place.places_of(rows))


@dataclass(frozen=True)
class Survey:
    pieces: list[Any]
    places: list[Place]
    files: Files
    bytes: int

    @property
    def route(self) -> Route:
        """From rows to their pieces."""
        return by_range(np.array([place.start + place.size for place in self.places], np.int64))

    @property
    def rows(self) -> int:
        return int(self.files.starts[-1])

    def parts(self, sizes: Sizes) -> int:
        """How many tasks the rows need."""
        return max(1, -(-self.rows // sizes.rows), -(-self.bytes // sizes.bytes))

    def each(self, work: Callable[..., Any], *arguments: Any, side: int | None = None) -> Parts:
        """`work(table, place, *arguments)` on each piece, which is read anew: that costs less than keeping it."""
        reading: Any = partial(on_piece, work)
        reading.__name__ = work.__name__
        calls = each(reading, self.pieces, self.places, *arguments)
        return [call for call, place in zip(calls, self.places, strict=True) if side in (None, place.side)]

    def text_of(self, rows: Array, side: int) -> Table:
        """Some rows of one file, in this order."""
        order, witness = np.argsort(rows), self.files.witnesses[side]
        calls = [
            task(on_piece, _text_of, self.pieces[at], self.places[at], rows[order])
            for at in np.unique(self.route(rows))
        ]
        return replace(witness, text=taken(joined([witness.text[:0], *values("reading", calls)]), np.argsort(order)))

    def sampled_share(self, sizes: Sizes) -> float:
        return min(sizes.sample / max(self.rows, 1), sizes.sample_bytes / max(self.bytes, 1))

    def samples(self, sizes: Sizes) -> list[Table]:
        """All of each file, while that is little; else an even sample."""
        share = self.sampled_share(sizes)
        parts = values(
            "sampling", self.each(_sample, np.maximum(share, _FEWEST_SAMPLED / np.diff(self.files.starts).clip(1)))
        )
        return [
            table_of_cells(
                file.name,
                joined([part for part, place in zip(parts, self.places, strict=True) if place.side == side]),
                skipped_lines=file.skipped_lines,
            )
            for side, file in enumerate(self.files.witnesses)
        ]


def survey_of(names: Sequence[str], files: Sequence[list[Any]]) -> Survey:
    places, witnesses, starts, size = [], [], [0], 0
    for side, (name, pieces) in enumerate(zip(names, files, strict=True)):
        looks = values(f"reading {name}", each(_look, pieces))
        cells, skipped = witness_of(stack([look.witness for look in looks])), sum(look.skipped_lines for look in looks)
        witnesses.append(table_of_cells(name, cells, skipped_lines=skipped))
        own = (starts[-1] + running_total(np.array([look.rows for look in looks]))).tolist()
        places += [Place(side, start, look.rows, witnesses[side]) for start, look in zip(own, looks, strict=False)]
        starts, size = [*starts, own[-1]], size + sum(look.bytes for look in looks)
    if starts[-1] > MOST_ROWS:
        raise MfdmatchError(f"the input has {starts[-1]:,} rows, and the limit is {MOST_ROWS:,}; link it in parts")
    return Survey([piece for pieces in files for piece in pieces], places, Files(witnesses, np.array(starts)), size)
