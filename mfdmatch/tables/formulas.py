"""Keep spreadsheets from running the cells of a CSV file as formulas, in a way that can be undone."""

import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch.tables.arrow import strings
from mfdmatch.tables.values import as_text

# Leading apostrophes count too, so that a value's own apostrophe is never mistaken for ours.
_FORMULA = r"'*(?:[\t\r\n]|[\s\pZ]*[=+@＝＋＠－-])"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?(e[+-]?\d+)?$"


def neutralise(cells: pa.Table) -> pa.Table:
    """An apostrophe before each header and cell that could start a formula."""
    columns = [_guard(as_text(column)) for column in cells.columns]
    return pa.Table.from_arrays(columns, _guard(strings(cells.column_names)).to_pylist())


def restore(cells: pa.Table) -> pa.Table:
    columns = [_unguard(column) for column in cells.columns]
    return pa.Table.from_arrays(columns, _unguard(strings(cells.column_names)).to_pylist())


def _guard(text: pa.ChunkedArray) -> pa.ChunkedArray:
    risky = pc.match_substring_regex(text, f"^{_FORMULA}")
    if not pc.any(risky).as_py():
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, _NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.binary_replace_slice(text, 0, 0, "'"), text)


def _unguard(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.match_substring_regex(text, f"^'{_FORMULA}"), pc.utf8_slice_codeunits(text, 1), text)
