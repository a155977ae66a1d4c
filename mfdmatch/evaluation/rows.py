"""The rows of the result under evaluation, and the ids by which the truth names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import Table
from mfdmatch.tables.linked import Linked, is_empty, trimmed, with_files


def named(table: Table, name: str) -> list[str]:
    return [column for column in table.text.column_names if column.casefold() == name]


@dataclass(frozen=True)
class ResultRows:
    table: Table
    clusters: np.ndarray
    scores: np.ndarray  # NaN where there is none
    files: list[str]  # the names of two or more files, or nothing
    file_of_row: np.ndarray
    ids: pa.Array
    id_source: str
    shared_ids: bool  # some id is in more than one file

    @property
    def side(self) -> np.ndarray | None:
        """Each row's file, where only pairs across two files count."""
        return self.file_of_row if len(self.files) == 2 else None

    def find(self, ids: pa.Array, side: np.ndarray | int = 0) -> np.ndarray:
        """The row of each id, or -1. `side` matters only if the files share ids."""
        if not self.shared_ids:
            return np.arange(len(ids)) if ids.equals(self.ids) else positions(ids, self.ids)
        parts = (np.flatnonzero(self.file_of_row == file) for file in range(len(self.files)))
        found = [np.append(rows, -1)[positions(ids, self.ids.take(rows))] for rows in parts]
        return np.array(found)[side, np.arange(len(ids))]

    def find_pairs(self, table: Table, left: pa.Array, right: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The rows of pairs of ids. The first of a pair is in the first file, unless only the reverse fits."""
        if self.shared_ids and len(self.files) > 2:
            full = with_files(pa.array(self.files).take(self.file_of_row), self.ids)
            return self.all_found(table, left, positions(left, full)), self.all_found(
                table, right, positions(right, full)
            )
        first, second = self.find(left, 0), self.find(right, 1)
        if self.shared_ids and (np.minimum(first, second) < 0).any():
            reverse = self.find(left, 1), self.find(right, 0)
            if (np.minimum(*reverse) >= 0).all():
                return reverse
        return self.all_found(table, left, first), self.all_found(table, right, second)

    def all_found(self, table: Table, ids: pa.Array, rows: np.ndarray) -> np.ndarray:
        if len(unknown := np.flatnonzero(rows < 0)):
            raise MfdmatchError(
                f"{len(unknown):,} of the ids in {table.name} are not in {self.table.name}, such as "
                f"{ids[unknown[0]].as_py()!r}. Its ids were taken from {self.id_source}; name another column with --id"
            )
        return rows

    def sides_of(self, table: Table, column: str) -> np.ndarray:
        """Which file each cell of a column names, with or without its folder and extension."""
        names = trimmed(table, column).dictionary_encode()
        sides = []
        for name in names.dictionary.to_pylist():
            exact = [side for side, file in enumerate(self.files) if file == name]
            fits = exact or [s for s, file in enumerate(self.files) if PurePath(file).stem == PurePath(name).stem]
            if len(fits) != 1:
                raise MfdmatchError(f"{column} in {table.name} is {name!r}; write {' or '.join(self.files)}")
            sides += fits
        return np.array(sides)[names.indices.to_numpy()]


def positions(values: pa.Array, among: pa.Array) -> np.ndarray:
    return pc.index_in(values, value_set=among).fill_null(-1).to_numpy().astype(np.int64)


def result_rows(table: Table, id_columns: Sequence[str]) -> ResultRows:
    linked, count = Linked(table), table.text.num_rows
    clusters = linked.clusters().astype(np.int64)
    if not count:
        raise MfdmatchError(f"{table.name} has no rows, so there is nothing to evaluate")
    files = [file.name for file in linked.files if len(linked.files) > 1]
    parts = [np.flatnonzero(linked.file_of_row == file) for file in range(len(linked.files))]
    if len(id_columns) > len(parts):
        raise MfdmatchError(f"--id was given {len(id_columns)} times, but {table.name} comes from {len(parts)} file(s)")
    wanted: Sequence[str | None]
    wanted = [table.column_name(column) for column in id_columns] * len(parts) or [None] * len(parts)
    origins, ids_by_file = zip(
        *(_ids(table, rows, name) for rows, name in zip(parts, wanted, strict=False)), strict=True
    )
    ids = pa.concat_arrays(ids_by_file).take(np.argsort(np.concatenate(parts), kind="stable"))
    return ResultRows(
        table=table,
        clusters=clusters,
        scores=linked.scores(),
        files=files,
        file_of_row=linked.file_of_row,
        ids=ids,
        id_source=" and ".join(dict.fromkeys(origins)),
        shared_ids=bool(files) and len(ids.unique()) < count,
    )


def _ids(table: Table, rows: np.ndarray, wanted: str | None) -> tuple[str, pa.Array]:
    """The ids of one file's rows, and where they come from."""
    for column in [wanted] if wanted else named(table, "id"):
        ids = trimmed(table, column).take(rows)
        if len(ids.unique()) == len(ids) and not is_empty(ids).any():
            return f"column {column}", ids
    if wanted:
        raise MfdmatchError(f"{wanted} in {table.name} has empty or repeated values; give --id a column of unique ones")
    return "the row numbers", pa.array(np.arange(1, len(rows) + 1)).cast(pa.large_string())
