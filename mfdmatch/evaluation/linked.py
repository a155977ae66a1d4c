"""The output of `link`, read back: each row's cluster, score, file and id."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import one_array


def cells(table: Table, column: str) -> pa.Array:
    """A column's text, trimmed; an empty cell is ""."""
    return one_array(pc.utf8_trim_whitespace(table.text[column].cast(pa.large_string()).fill_null("")))


def labels(values: pa.Array) -> np.ndarray:
    """Equal values get equal integers; each empty cell gets one of its own."""
    codes = values.dictionary_encode().indices.to_numpy().astype(np.int64)
    empty = is_empty(values)
    codes[empty] = codes.max(initial=0) + 1 + np.arange(empty.sum())
    return codes


def is_empty(values: pa.Array) -> np.ndarray:
    return pc.binary_length(values).to_numpy() == 0


def named(table: Table, name: str) -> list[str]:
    return [column for column in table.text.column_names if column.casefold() == name]


def read_scores(table: Table, column: str) -> np.ndarray:
    text = cells(table, column)
    try:
        scores = pc.if_else(is_empty(text), None, text).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid as error:
        raise MfdmatchError(f"{column} in {table.name} must hold numbers or be empty: {error}") from None
    if np.isinf(scores).any():
        raise MfdmatchError(f"{column} in {table.name} is infinite in row {np.isinf(scores).argmax() + 1}; clear it")
    return scores


@dataclass(frozen=True)
class Linked:
    table: Table
    clusters: np.ndarray
    scores: np.ndarray  # NaN where there is none
    files: list[str]  # the two files' names, or nothing
    side: np.ndarray | None
    ids: pa.Array
    id_source: str
    shared_ids: bool  # some id is in both files

    def find(self, ids: pa.Array, side: np.ndarray | int = 0) -> np.ndarray:
        """The row of each id, or -1. `side` matters only if the two files share ids."""
        if not self.shared_ids:
            return positions(ids, self.ids)
        left, right = (np.flatnonzero(self.side == file) for file in (0, 1))
        found = [np.append(rows, -1)[positions(ids, self.ids.take(rows))] for rows in (left, right)]
        return np.where(side, found[1], found[0])

    def find_pairs(self, table: Table, left: pa.Array, right: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The rows of pairs of ids. The first of a pair is in the first file, unless only the reverse fits."""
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
        names = cells(table, column).dictionary_encode()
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


def read_linked(table: Table, id_columns: Sequence[str]) -> Linked:
    names, count = table.text.column_names, table.text.num_rows
    if "cluster_id" not in names:
        raise MfdmatchError(f"{table.name} has no cluster_id column; give the file that `mfdmatch link` wrote")
    if not count:
        raise MfdmatchError(f"{table.name} has no rows, so there is nothing to evaluate")
    files, side = [], None
    if "source_file" in names and len((sources := cells(table, "source_file").dictionary_encode()).dictionary) == 2:
        files, side = sources.dictionary.to_pylist(), sources.indices.to_numpy()
    parts = [np.arange(count)] if side is None else [np.flatnonzero(side == file) for file in (0, 1)]
    if len(id_columns) > len(parts):
        raise MfdmatchError(f"--id was given {len(id_columns)} times, but {table.name} comes from {len(parts)} file(s)")
    wanted: Sequence[str | None]
    wanted = [table.column_name(column) for column in id_columns] * len(parts) or [None] * len(parts)
    origins, ids_by_file = zip(
        *(_ids(table, rows, name) for rows, name in zip(parts, wanted, strict=False)), strict=True
    )
    ids = pa.concat_arrays(ids_by_file).take(np.argsort(np.concatenate(parts), kind="stable"))
    return Linked(
        table=table,
        clusters=labels(cells(table, "cluster_id")),
        scores=read_scores(table, "match_score") if "match_score" in names else np.full(count, np.nan),
        files=files,
        side=side,
        ids=ids,
        id_source=" and ".join(dict.fromkeys(origins)),
        shared_ids=side is not None and len(ids.unique()) < count,
    )


def _ids(table: Table, rows: np.ndarray, wanted: str | None) -> tuple[str, pa.Array]:
    """The ids of one file's rows, and where they come from."""
    for column in [wanted] if wanted else named(table, "id"):
        ids = cells(table, column).take(rows)
        if len(ids.unique()) == len(ids) and not is_empty(ids).any():
            return f"column {column}", ids
    if wanted:
        raise MfdmatchError(f"{wanted} in {table.name} has empty or repeated values; give --id a column of unique ones")
    return "the row numbers", pa.array(np.arange(1, len(rows) + 1)).cast(pa.large_string())
