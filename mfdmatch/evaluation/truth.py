"""Read the truth: an entity for each id, or pairs of ids."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch.errors import MfdmatchError
from mfdmatch.evaluation.rows import ResultRows, named, positions
from mfdmatch.tables import Table
from mfdmatch.tables.linked import group_numbers, is_empty, trimmed

_ENTITY_HEADER = re.compile(r"(true[ _]?)?(entity|cluster|group|class)([ _]?id)?", re.IGNORECASE)
_PARTNER_HEADER = re.compile(r"right|duplicate|match|same|other|^id[ _]?[2b]$", re.IGNORECASE)
_SAME, _DIFFERENT = ["same", "1", "true", "yes"], ["different", "0", "false", "no"]


@dataclass(frozen=True)
class Truth:
    form: str  # "entities" or "pairs"
    rows: np.ndarray  # the rows of the result that it covers, in order
    entities: np.ndarray  # of those rows
    names: pa.Array  # the entities as the user knows them


def read_truth(table: Table, linked: ResultRows) -> Truth:
    columns = [name for name in table.text.column_names if name != "source_file"]
    if len(columns) < 2:
        raise MfdmatchError(f"{table.name} needs two columns: id,entity, or the two ids of each true pair")
    if entity := next((name for name in columns if _ENTITY_HEADER.fullmatch(name)), None):
        others = [name for name in columns if name != entity]
        return _from_entities(table, linked, next(iter(named(table, "id")), others[0]), entity)
    may_be_entities = len(columns) == 2 and not _PARTNER_HEADER.search(columns[1])
    if may_be_entities and (columns[0].casefold() == "id" or _labels_every_row(table, linked, *columns)):
        return _from_entities(table, linked, *columns)
    return _from_pairs(table, linked, columns[0], columns[1])


def _labels_every_row(table: Table, linked: ResultRows, first_column: str, second_column: str) -> bool:
    """Whether the table lists each row once, and not just because it has each pair in both orders."""
    first, second = trimmed(table, first_column), trimmed(table, second_column)
    if len(first) != len(linked.ids) or len(first.unique()) != len(linked.ids.unique()):
        return False
    partner = positions(second, first)
    return bool((partner < 0).any() or (partner[partner] != np.arange(len(first))).any())


def _from_entities(table: Table, linked: ResultRows, id_column: str, entity_column: str) -> Truth:
    ids, names = trimmed(table, id_column), trimmed(table, entity_column)
    if not linked.shared_ids:
        rows = linked.find(ids)
    elif "source_file" in table.text.column_names:
        rows = linked.find(ids, linked.sides_of(table, "source_file"))
    elif ids.equals(linked.ids):
        rows = np.arange(len(ids))
    elif len(linked.files) > 2 and "row numbers" in linked.id_source and len(ids.unique()) == len(ids):
        # One table, with a source_file column of its own.
        rows = positions(ids, pa.array(np.arange(1, len(linked.ids) + 1)).cast(ids.type))
    else:
        raise MfdmatchError(
            f"the files in {linked.table.name} share ids, so an id in {table.name} could be either row; "
            "add a source_file column to it, or list pairs as left_id,right_id"
        )
    linked.all_found(table, ids, rows)
    known = np.flatnonzero(~is_empty(names))
    if not len(known):
        raise MfdmatchError(f"{table.name} gives no row an entity; fill in its column {entity_column}")
    rows, ids, names = rows[known], ids.take(known), names.take(known)
    entities = group_numbers(names)
    covered, first, listing = np.unique(rows, return_index=True, return_inverse=True)
    if (clashes := entities != entities[first][listing]).any():
        raise MfdmatchError(f"{table.name} gives id {ids[clashes.argmax()].as_py()!r} two entities; keep one of them")
    return Truth("entities", covered, entities[first], names.take(first))


def _from_pairs(table: Table, linked: ResultRows, left_column: str, right_column: str) -> Truth:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    left, right = trimmed(table, left_column), trimmed(table, right_column)
    same = ~is_empty(left) & ~is_empty(right)
    for column in named(table, "label"):
        said = pc.utf8_lower(trimmed(table, column))
        answer = positions(said, pa.array(_SAME + _DIFFERENT, pa.large_string()))
        if (answer < 0).any():
            row = int(answer.argmin())
            raise MfdmatchError(
                f"{column} is {said[row].as_py()!r} in row {row + 1} of {table.name}; use same or different"
            )
        same &= answer < len(_SAME)
    ends, count = linked.find_pairs(table, left.filter(same), right.filter(same)), len(linked.ids)
    _, entities = connected_components(coo_array((np.ones(same.sum()), ends), shape=(count, count)), directed=False)
    return Truth("pairs", np.arange(count), entities, pa.array(entities + 1).cast(pa.large_string()))
