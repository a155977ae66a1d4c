"""How large an input may be. Past these sizes it is refused before it can exhaust memory."""

import numpy as np
import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.arrow import string_buffers

MIB = 2**20
MAX_COLUMNS = 5_000
MAX_CELL_BYTES = MIB
MAX_ROW_BYTES = 16 * MIB
MAX_EXPANSION = 200  # real tables compress 3 to 30 times
ALWAYS_ALLOWED_BYTES = 256 * MIB


def check_column_count(count: int, name: str) -> None:
    if count > MAX_COLUMNS:
        raise MfdmatchError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit; keep only the columns that you need"
        )


def expansion_limit(file_bytes: int) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * file_bytes)


def check_expansion(unpacked_bytes: int, file_bytes: int, name: str) -> None:
    if unpacked_bytes > expansion_limit(file_bytes):
        raise MfdmatchError(
            f"{name} unpacks to more than {ALWAYS_ALLOWED_BYTES // MIB} MiB and {MAX_EXPANSION} times its size, "
            "which is the limit; if the table is really so large, save it as plain CSV"
        )


def check_cell_sizes(text: pa.Table, name: str) -> None:
    for header, column in zip(text.column_names, text.columns, strict=True):
        if len(header) > MAX_CELL_BYTES:
            raise cell_too_long(f"{name}, header")
        rows_before = 0
        for chunk in column.chunks:
            offsets, _ = string_buffers(chunk)
            if offsets[-1] - offsets[0] > MAX_CELL_BYTES and (long := np.diff(offsets) > MAX_CELL_BYTES).any():
                raise cell_too_long(f"{name}, row {rows_before + long.argmax() + 1}, column {header}")
            rows_before += len(chunk)


def cell_too_long(place: str) -> MfdmatchError:
    return MfdmatchError(
        f"{place}: a cell is longer than the limit of {MAX_CELL_BYTES // MIB} MiB; shorten it or remove the column"
    )
