"""Find the rows of a job in an earlier output, with the clusters that they had there."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, in_parallel
from mfdmatch.columns.distinct import Numbering, from_arrow, hash_strings, mix, told_apart
from mfdmatch.columns.normalise import normalise
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import TableSource
from mfdmatch.options import OUTPUT_COLUMNS
from mfdmatch.pipeline.job import Rows
from mfdmatch.rules.ids import column_in
from mfdmatch.tables import Table, read_table
from mfdmatch.tables.arrow import to_arrow
from mfdmatch.tables.linked import Linked

_SAMPLE, _FEWEST_CELLS = 500, 10  # rows looked at, and the cells among them from which a verdict is safe
_LEAST_AGREEMENT = 1 / 3  # of the cells of rows that have the same id; less, and they are rows of another table


@dataclass(frozen=True)
class Previous:
    name: str
    cluster_ids: Array  # for each row of the new job, its earlier cluster; -1 for a new row
    next_id: int
    rows_gone: int
    frozen_scores: Array | None = None  # if earlier rows must keep their ids: each row's earlier score, or NaN

    @property
    def frozen(self) -> bool:
        return self.frozen_scores is not None


def cell_hashes(text: pa.Table, names: list[str]) -> Array:
    """A hash of each row's cells in these columns, as written."""
    hashes = np.zeros(text.num_rows, np.uint64)
    for column in in_parallel(lambda name: hash_strings(from_arrow(text[name])), names):
        hashes = mix(hashes, column)
    return hashes


def _data_columns(table: Table, id_column: str | None) -> list[str]:
    return [name for name in table.text.column_names if name not in (*OUTPUT_COLUMNS, id_column)]


def _shared_columns(earlier: Table, table: Table, id_column: str | None) -> list[str]:
    return [name for name in _data_columns(table, id_column) if name in earlier.text.column_names]


def _earlier_rows(earlier: Table, chosen: Array, table: Table, id_column: str | None) -> Array:
    """For each row of a table, its row among the chosen earlier ones, or -1."""
    shared, name = _shared_columns(earlier, table, id_column), id_column and earlier.column_name(id_column)
    if not shared and (not name or (_data_columns(earlier, name) and _data_columns(table, id_column))):
        raise MfdmatchError(f"{earlier.name} has no column in common with {table.name}; give an output of this table")
    if not (name and id_column):  # row numbers shift as rows come and go, so a row with no id is known by its cells
        known = Numbering(told_apart(cell_hashes(earlier.text, shared)[chosen]))
        return np.append(chosen, -1)[known.find(told_apart(cell_hashes(table.text, shared)))]
    known = Numbering(cell_hashes(earlier.text, [name])[chosen])
    if len(known.keys) < len(known.codes):
        row = chosen[np.argmax(known.codes != np.arange(len(known.codes)))]
        raise MfdmatchError(
            f"{earlier.name}, row {row + 1}: the id {earlier.text[name][int(row)].as_py()!r} is repeated; "
            "keep one row for each id"
        )
    return np.append(chosen, -1)[known.find(cell_hashes(table.text, [id_column]))]


def _agreement(earlier: Table, found: Array, table: Table, id_column: str | None) -> tuple[float, int]:
    """Of some cells of the rows that were found, the share that are as they were; and how many were looked at."""
    rows = np.flatnonzero(found >= 0)
    rows, filled, equal = rows[:: len(rows) // _SAMPLE + 1], 0, 0
    for name in _shared_columns(earlier, table, id_column):
        (_, before, was_missing), (_, now, is_missing) = (
            normalise(from_arrow(own.text[name].take(to_arrow(places))))
            for own, places in ((earlier, found[rows]), (table, rows))
        )
        both = ~was_missing & ~is_missing
        filled, equal = filled + both.sum(), equal + (before == now)[both].sum()
    return equal / max(filled, 1), filled


def _earlier_files(linked: Linked, rows: Rows) -> tuple[list[str], Array]:
    """The names of the earlier job's files, and each row's file."""
    columns, several = linked.table.text.column_names, len(rows.tables) > 1
    own = any("source_file" in table.cells.column_names for table in rows.tables)
    was_several = "source_file" in columns and ("input_source_file" in columns or not own or several)
    if was_several != several:
        many = "two files" if len(linked.sources[0] if was_several else rows.tables) <= 2 else "several files"
        made, given = (many, "one") if was_several else ("one file", many)
        raise MfdmatchError(
            f"{linked.table.name} comes from {made}, and this job has {given}; give the output of a like job"
        )
    return linked.sources if several else (rows.file_names, np.zeros(linked.table.text.num_rows, np.int32))


def _files_by_name(before: list[str], now: list[str]) -> dict[int, int]:
    """For each file of this job, the earlier one of its name, with or else without its folder."""
    same: dict[int, int] = {}
    for spelling in (str, lambda name: PurePath(name).name):
        old, new = [spelling(name) for name in before], [spelling(name) for name in now]
        for side, name in enumerate(new):
            if side not in same and old.count(name) == new.count(name) == 1 and old.index(name) not in same.values():
                same[side] = old.index(name)
    return same


def _find_rows(linked: Linked, rows: Rows) -> Array:
    """For each row of the job, its row of the earlier output, or -1."""
    earlier, (before, file_of_row) = linked.table, _earlier_files(linked, rows)
    named, found = _files_by_name(before, rows.file_names), []
    spare = [file for file in range(len(before)) if file not in named.values()]
    for side, (table, id_column) in enumerate(zip(rows.tables, rows.id_columns, strict=True)):
        found.append(np.full(table.text.num_rows, -1))
        if side not in named and not (
            _shared_columns(earlier, table, None) and (not id_column or column_in(earlier, id_column))
        ):
            continue
        for file in [named[side]] if side in named else spare:  # a renamed file is known by its rows
            own = _earlier_rows(earlier, np.flatnonzero(file_of_row == file), table, id_column)
            share, cells = _agreement(earlier, own, table, id_column)
            if side in named and share < _LEAST_AGREEMENT and cells >= _FEWEST_CELLS:
                raise MfdmatchError(
                    f"{earlier.name} is the output of another table: its rows have the ids of rows in {table.name}, "
                    "but other cells. Give an output of this table, or name a column of lasting ids with --id."
                )
            if (
                side in named
                or share >= _LEAST_AGREEMENT
                or (not cells and len(rows.tables) == 2 and own.max(initial=-1) >= 0)
            ):
                found[side], spare = own, [other for other in spare if other != file]
                break
    return np.concatenate(found)


def read_previous(source: TableSource, rows: Rows, frozen: bool = False) -> Previous:
    earlier = read_table(source)
    linked = Linked(earlier if earlier.frame is None else replace(earlier, name="the earlier result"))
    ids, found = linked.cluster_ids(), _find_rows(linked, rows)
    kept = int((found >= 0).sum())
    if len(ids) and len(found) and not kept:
        raise MfdmatchError(
            f"no row of {linked.table.name} is in {' or '.join(table.name for table in rows.tables)}. Give an output "
            "of this table, and link all its rows, the earlier with the new."
        )
    scores = np.append(linked.scores(), np.nan)[found] if frozen else None
    return Previous(linked.table.name, np.append(ids, -1)[found], int(ids.max(initial=0)) + 1, len(ids) - kept, scores)
