"""Find the rows that people name by id."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import has_repeats
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Rows
from mfdmatch.results.frames import library_of
from mfdmatch.tables.values import text_of


def _find(rows: Rows, ids: Sequence[str], side: int) -> Array:
    found = rows.find(ids, side)
    if (found < 0).any():  # spaces typed after a comma
        found = np.where(found < 0, rows.find([id.strip() for id in ids], side), found)
    return found


def find_pairs(rows: Rows, left: Sequence[str], right: Sequence[str]) -> Array:
    """Pairs of rows, with -1 for an unknown id. Where two files share ids, left is the first and right the second."""
    last = len(rows.tables) - 1
    found = np.stack([_find(rows, left, 0), _find(rows, right, last)], axis=1)
    if last == 1 and (found < 0).any() and not has_repeats(rows.ids):
        found = np.where(found < 0, np.stack([_find(rows, left, 1), _find(rows, right, 0)], axis=1), found)
    return found.astype(np.int32)


def unknown_id(rows: Rows, id: str, end: int) -> str:
    """What to say of an id that is not found. `end` is 0 for the left one of a pair, and 1 for the right."""
    if len(rows.tables) > 2:
        return f"no file has a row with the id {id[:80]!r}; write it like {rows.ids[0].as_py()}"
    side = min(end, len(rows.tables) - 1)
    column = rows.id_columns[side]
    source = f"in column {column}" if column else f"the row numbers, from 1 to {rows.sizes[side]:,}"
    return f"{rows.tables[side].name} has no row with the id {id[:80]!r}; its ids are {source}"


def _index_of(rows: Rows, end: int) -> Any:
    table = rows.tables[min(end, len(rows.tables) - 1)]
    return table.frame.index if len(rows.tables) <= 2 and library_of(table.frame) == "pandas" else None


def _by_index(rows: Rows, label: Hashable, end: int) -> int:
    if (index := _index_of(rows, end)) is None:
        raise MfdmatchError("only one or two pandas tables have an index; name the rows by their ids")
    if label not in index:
        raise MfdmatchError(f"the index has no label {label!r}; to name rows by their ids, add index=False")
    places = np.atleast_1d(np.arange(len(index))[index.get_loc(label)])
    if len(places) > 1:
        raise MfdmatchError(f"{len(places):,} rows have the index {label!r}; reset the index, or add index=False")
    return int(places[0]) + (rows.sizes[0] if end and len(rows.tables) == 2 else 0)


def _means_index(rows: Rows, label: Hashable, end: int, is_id: bool) -> bool:
    """Whether a name is more likely a label of the index. Under 0, 1, 2, ... it is a row number, as in every output."""
    index = _index_of(rows, end)
    if index is None or (is_id and rows.id_columns[min(end, len(rows.tables) - 1)]):
        return False
    if index.dtype.kind in "iu" and isinstance(label, int | np.integer):
        return not np.array_equal(index, np.arange(len(index)))
    return label in index


def find_pair(rows: Rows, left: Hashable, right: Hashable, index: bool | None = False) -> tuple[int, int]:
    """Two rows by their ids or by a pandas `index`; None works out which."""
    ids = [text_of(left) or "", text_of(right) or ""]
    found, names = find_pairs(rows, ids[:1], ids[1:])[0].tolist(), list(enumerate((left, right)))
    if index or (index is None and any(_means_index(rows, name, end, found[end] >= 0) for end, name in names)):
        found = [_by_index(rows, name, end) for end, name in names]
    if -1 in found:
        end = found.index(-1)
        hint = ". To name rows by the index, add index=True" * (index is None and _index_of(rows, end) is not None)
        raise MfdmatchError(unknown_id(rows, ids[end], end) + hint)
    if found[0] == found[1]:
        raise MfdmatchError(f"both ids are the row {ids[0]}; name two rows")
    return found[0], found[1]
