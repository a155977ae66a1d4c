"""Find the rows that people name by id."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, from_arrow, hash_strings
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Rows
from mfdmatch.tables.values import text_of


def _share_ids(rows: Rows) -> bool:
    return len(Numbering(hash_strings(from_arrow(rows.ids))).keys) < len(rows.ids)


def _find(rows: Rows, ids: Sequence[str], side: int) -> Array:
    found = rows.find(ids, side)
    if (found < 0).any():  # spaces typed after a comma
        found = np.where(found < 0, rows.find([id.strip() for id in ids], side), found)
    return found


def find_pairs(rows: Rows, left: Sequence[str], right: Sequence[str]) -> Array:
    """Pairs of rows, with -1 for an unknown id. Where two files share ids, left is the first and right the second."""
    last = len(rows.tables) - 1
    found = np.stack([_find(rows, left, 0), _find(rows, right, last)], axis=1)
    if last == 1 and (found < 0).any() and not _share_ids(rows):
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


def _by_index(rows: Rows, label: object, end: int, by_id: int) -> int:
    """The row of a pandas frame's index label. An id column comes first, and row numbers only if that fails."""
    side = min(end, len(rows.tables) - 1)
    index = getattr(rows.tables[side].frame, "index", None)
    if len(rows.tables) > 2 or not hasattr(index, "get_loc") or (rows.id_columns[side] and by_id >= 0):
        return by_id
    try:
        places = np.atleast_1d(np.arange(rows.sizes[side])[index.get_loc(label)])  # type: ignore[union-attr]
    except (KeyError, TypeError):
        return by_id
    if len(places) > 1:
        raise MfdmatchError(f"{len(places):,} rows have the index {label!r}; reset the index, or name an id column")
    return int(places[0]) + sum(rows.sizes[:side])


def find_pair(rows: Rows, left: Any, right: Any) -> tuple[int, int]:
    ids = [text_of(left) or "", text_of(right) or ""]
    found = find_pairs(rows, ids[:1], ids[1:])[0].tolist()
    found = [_by_index(rows, label, end, found[end]) for end, label in enumerate((left, right))]
    if -1 in found:
        raise MfdmatchError(unknown_id(rows, ids[found.index(-1)], found.index(-1)))
    if found[0] == found[1]:
        raise MfdmatchError(f"both ids are the row {ids[0]}; name two rows")
    return found[0], found[1]
