"""Put tables under each other without losing a cell."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from mfdmatch.tables.arrow import joinable
from mfdmatch.tables.table import Table


def stack(tables: Sequence[Table | pa.Table]) -> pa.Table:
    """The cells of each table in turn, under all their headers; null where a table lacks a column.

    The second `phone` of one table goes under the second `phone` of another. Clashing types become text.
    """
    parts = [table.cells if isinstance(table, Table) else table for table in tables]
    keyed = [_by_header(part) for part in parts]
    keys = list(dict.fromkeys(key for columns in keyed for key in columns))
    heights = [part.num_rows for part in parts]
    stacked = [_join([columns.get(key) for columns in keyed], heights) for key in keys]
    return pa.Table.from_arrays(stacked, [header for header, _ in keys])


def _by_header(cells: pa.Table) -> dict[tuple[str, int], pa.ChunkedArray]:
    seen: Counter[str] = Counter()
    columns = {}
    for header, column in zip(cells.column_names, cells.columns, strict=True):
        columns[header, seen[header]] = column
        seen[header] += 1
    return columns


def _join(pieces: list[pa.ChunkedArray | None], heights: list[int]) -> pa.ChunkedArray:
    present = [piece for piece in pieces if piece is not None]
    kinds = {piece.type for piece in present if piece.null_count < len(piece)} or {present[0].type}
    as_strings = len(kinds) > 1 and not all(map(pa.types.is_signed_integer, kinds))
    kind = pa.string() if as_strings else max(kinds, key=lambda kind: len(kinds) > 1 and kind.bit_width)
    chunks = []
    for piece, height in zip(pieces, heights, strict=True):
        if piece is None or piece.null_count == height:
            chunks.append(pa.nulls(height, kind))
        elif piece.type == kind:
            chunks += piece.chunks
        else:
            from mfdmatch.tables.values import as_text

            chunks += (as_text(piece) if as_strings else piece).cast(kind).chunks
    return joinable(pa.chunked_array(chunks, kind))
