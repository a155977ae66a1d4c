"""Count and look up a column of codes, where -1 is missing. numpy would first copy them, and widen them to 64 bits.

`codes` is a vector of int32, or a matrix of which one `column` is meant. Its codes start at `first`.
"""

import numpy as np

from mfdmatch._native import Array, kernel, prefetch


def as_matrix(codes: Array) -> Array:
    return np.ascontiguousarray(codes, np.int32).reshape(len(codes), 1) if codes.ndim == 1 else codes


@kernel
def _count(codes: Array, column: int, first: int, counts: Array) -> None:
    for row in range(len(codes)):
        if codes[row, column] >= 0:
            counts[codes[row, column] - first] += 1


def counts_of(codes: Array, size: int, column: int = 0, first: int = 0) -> Array:
    counts = np.zeros(size, np.int32)
    _count(as_matrix(codes), column, first, counts)
    return counts


@kernel
def _look_up(table: Array, codes: Array, column: int, first: int, missing: int, out: Array) -> None:
    for row in range(len(codes)):
        prefetch(table, codes[min(row + 24, len(codes) - 1), column] - first)
        out[row] = table[codes[row, column] - first] if codes[row, column] >= 0 else missing


def looked_up(table: Array, codes: Array, missing: float = -1, column: int = 0, first: int = 0) -> Array:
    """`table` has elements of 4 bytes."""
    out, filler = np.empty(len(codes), table.dtype), np.array(missing, table.dtype).view(np.int32)
    _look_up(table.view(np.int32), as_matrix(codes), column, first, int(filler), out.view(np.int32))
    return out
