"""Replace the values of a table by their canonical values, and touch nothing else."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch.categories.table import encoded
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import one_array, strings, to_arrow
from mfdmatch.tables.values import is_json, json_of


class Applied(NamedTuple):
    column: str
    cells: int  # how many changed
    unlisted: list[str]  # values that the map lacks
    unused: list[str]  # values that the map changes and the table lacks
    invented: list[str]  # canonical values written that neither the table nor the map's values had


def _replaced(table: Table, name: str, new: list[str], codes: np.ndarray, changed: np.ndarray) -> pa.Array:
    """The column with its changed rows replaced, in its own type if the new values fit that."""
    cells, text = one_array(table.cells.column(table.text.column_names.index(name))), one_array(table.text[name])
    original = cells.type
    if is_json(original):  # numbers and texts mixed, as JSON lines may have them
        text, new = cells.storage, list(map(json_of, new))
    replacements = strings(new).cast(pa.large_string()).take(to_arrow(codes))
    column = pc.if_else(to_arrow(changed), replacements, text.cast(pa.large_string()))
    if is_json(original):
        return pa.ExtensionArray.from_storage(original, column.cast(original.storage_type))
    if pa.types.is_dictionary(original):
        return column.cast(pa.string()).dictionary_encode()
    try:
        typed = column.cast(original)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return column
    return typed if typed.cast(pa.large_string()).equals(column) else column  # 007 does not fit a number


def apply_map(table: Table, maps: Mapping[str, Mapping[str, str]]) -> tuple[pa.Table, list[Applied]]:
    """The table's cells under the maps, and what happened to each column that they change."""
    cells = table.cells
    report: list[Applied] = []
    for column, canonical in maps.items():
        if not (changes := {value: new for value, new in canonical.items() if value != new}):
            continue
        try:
            name = table.column_name(column)
        except MfdmatchError as error:
            raise MfdmatchError(
                f"the map changes a column that is not there: {error}\nRename or delete its rows."
            ) from None
        if any(done.column == name for done in report):
            raise MfdmatchError(
                f"the map spells the column {name} in two ways, one of them {column!r}. Use one spelling."
            )
        values, codes = encoded(table, name)
        changed = np.array([value in changes for value in values], bool)[codes]
        new = [changes.get(value, value) for value in values]
        if changed.any():
            at = table.text.column_names.index(name)
            replaced = _replaced(table, name, new, codes, changed)
            field = cells.field(at)
            cells = cells.set_column(at, pa.field(field.name, replaced.type), replaced)
        present = set(values)
        report.append(
            Applied(
                name,
                int(changed.sum()),
                unlisted=[value for value in values if value and value not in canonical],
                unused=[value for value in changes if value not in present],
                invented=sorted(set(new) - present - canonical.keys()),
            )
        )
    return cells, report
