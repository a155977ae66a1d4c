"""Find the rows of a job in an earlier output, with the clusters that they had there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeVar

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, in_parallel
from mfdmatch.columns.distinct import Numbering, from_arrow, hash_cells, mix, told_apart
from mfdmatch.columns.normalise import normalise
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import TableSource
from mfdmatch.options import OUTPUT_COLUMNS
from mfdmatch.pipeline.job import Rows
from mfdmatch.rules.ids import column_in
from mfdmatch.tables import Table, read_table
from mfdmatch.tables.arrow import to_arrow
from mfdmatch.tables.linked import Linked

Found = TypeVar("Found")
# Looks for one table's rows among one earlier file's. Gives what it found, and a sample of those as they were and are.
Search = Callable[[int, int], tuple[Found, Table, Table]]

SAMPLE, _FEWEST_CELLS = 500, 10  # rows looked at, and the cells among them from which a verdict is safe
UNNAMED = "the earlier result"
_LEAST_AGREEMENT = 1 / 3  # of the cells of rows that have the same id; less, and they are rows of another table


@dataclass(frozen=True)
class Previous:
    name: str
    cluster_ids: Array  # for each row of the new job, its earlier cluster; -1 for a new row
    next_id: int
    rows_new: int
    rows_gone: int
    frozen_scores: Array | None = None  # if earlier rows must keep their ids: each row's earlier score, or NaN

    @property
    def frozen(self) -> bool:
        return self.frozen_scores is not None


def cell_hashes(text: pa.Table, names: list[str]) -> Array:
    """A hash of each row's cells in these columns, as written."""
    hashes = np.zeros(text.num_rows, np.uint64)
    for column in in_parallel(lambda name: hash_cells(text[name]), names):
        hashes = mix(hashes, column)
    return hashes


def _data_columns(table: Table, id_column: str | None) -> list[str]:
    return [name for name in table.text.column_names if name not in (*OUTPUT_COLUMNS, id_column)]


def _shared_columns(earlier: Table, table: Table, id_column: str | None) -> list[str]:
    return [name for name in _data_columns(table, id_column) if name in earlier.text.column_names]


def known_by(earlier: Table, table: Table, id_column: str | None) -> tuple[list[str], list[str]]:
    """The columns that rows are found by, in each table. Row numbers shift, so without an id it is all their cells."""
    shared, name = _shared_columns(earlier, table, id_column), id_column and earlier.column_name(id_column)
    if not shared and (not name or (_data_columns(earlier, name) and _data_columns(table, id_column))):
        raise MfdmatchError(f"{earlier.name} has no column in common with {table.name}; give an output of this table")
    return ([name], [id_column]) if name and id_column else (shared, shared)


def find_hashes(before: Array, now: Array, are_ids: bool) -> tuple[Array, Array]:
    """Each hash's place among the earlier ones or -1, with copies paired in order; and the places of repeated ids."""
    known = Numbering(before if are_ids else told_apart(before))
    repeats = np.flatnonzero(known.firsts[known.codes] != np.arange(len(before)))
    return known.find(now if are_ids else told_apart(now)), repeats


def repeated_id(name: str, row: int, id: str | None) -> MfdmatchError:
    return MfdmatchError(f"{name}, row {row + 1}: the id {id!r} is repeated; keep one row for each id")


def _agreement(before: Table, now: Table, id_column: str | None) -> tuple[float, int]:
    """The share of these rows' cells that are as they were, and how many were looked at."""
    filled, equal = 0, 0
    for name in _shared_columns(before, now, id_column):
        (_, was, was_missing), (_, keys, is_missing) = (normalise(from_arrow(own.text[name])) for own in (before, now))
        both = ~was_missing & ~is_missing
        filled, equal = filled + both.sum(), equal + (was == keys)[both].sum()
    return equal / max(filled, 1), filled


def earlier_files(linked: Linked, rows: Rows) -> tuple[list[str], Array]:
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


def search_files(earlier: Table, before: list[str], rows: Rows, search: Search[Found]) -> dict[int, Found]:
    """For each table that was in the earlier job, whose files are `before`: what the search found of it."""
    named, found = _files_by_name(before, rows.file_names), {}
    spare = [file for file in range(len(before)) if file not in named.values()]
    for side, (table, id_column) in enumerate(zip(rows.tables, rows.id_columns, strict=True)):
        if side not in named and not (
            _shared_columns(earlier, table, None) and (not id_column or column_in(earlier, id_column))
        ):
            continue
        for file in [named[side]] if side in named else spare:  # a renamed file is known by its rows
            own, were, are = search(side, file)
            share, cells = _agreement(were, are, id_column)
            if side in named and share < _LEAST_AGREEMENT and cells >= _FEWEST_CELLS:
                raise MfdmatchError(
                    f"{earlier.name} is the output of another table: its rows have the ids of rows in {table.name}, "
                    "but other cells. Give an output of this table, or name a column of lasting ids with --id."
                )
            if side in named or share >= _LEAST_AGREEMENT or (not cells and len(rows.tables) == 2 and len(are.text)):
                found[side], spare = own, [other for other in spare if other != file]
                break
    return found


def _find_rows(linked: Linked, rows: Rows) -> Array:
    """For each row of the job, its row of the earlier output, or -1."""
    earlier, (before, file_of_row) = linked.table, earlier_files(linked, rows)

    def search(side: int, file: int) -> tuple[Array, Table, Table]:
        table, id_column, chosen = rows.tables[side], rows.id_columns[side], np.flatnonzero(file_of_row == file)
        theirs, ours = known_by(earlier, table, id_column)
        hashes = cell_hashes(earlier.text, theirs)[chosen], cell_hashes(table.text, ours)
        places, repeats = find_hashes(*hashes, bool(id_column))
        for row in chosen[repeats[:1]].tolist():
            raise repeated_id(earlier.name, row, earlier.text[theirs[0]][row].as_py())
        found, sample = np.append(chosen, -1)[places], np.flatnonzero(places >= 0)
        sample = sample[:: len(sample) // SAMPLE + 1]
        were, are = earlier.text.take(to_arrow(found[sample])), table.text.take(to_arrow(sample))
        return found, replace(earlier, text=were), replace(table, text=are)

    found = search_files(earlier, before, rows, search)
    return np.concatenate([found[side] if side in found else np.full(size, -1) for side, size in enumerate(rows.sizes)])


def check_overlap(previous: Previous, rows: Rows, kept: int) -> Previous:
    if previous.rows_new and previous.rows_gone and not kept:
        raise MfdmatchError(
            f"no row of {previous.name} is in {' or '.join(table.name for table in rows.tables)}. Give an output "
            "of this table, and link all its rows, the earlier with the new."
        )
    return previous


def read_previous(source: TableSource, rows: Rows, frozen: bool = False) -> Previous:
    earlier = read_table(source)
    linked = Linked(earlier if earlier.frame is None else replace(earlier, name=UNNAMED))
    ids, found = linked.cluster_ids(), _find_rows(linked, rows)
    kept, next_id = int((found >= 0).sum()), int(ids.max(initial=0)) + 1
    scores = np.append(linked.scores(), np.nan)[found] if frozen else None
    counts = len(found) - kept, len(ids) - kept
    return check_overlap(Previous(linked.table.name, np.append(ids, -1)[found], next_id, *counts, scores), rows, kept)
