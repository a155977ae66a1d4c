"""Rows as lines of CSV, with quotes only where they are needed."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
from pyarrow import csv

from mfdmatch.tables.arrow import one_array, string_buffers, string_bytes, strings, to_arrow, to_numpy
from mfdmatch.tables.values import as_text

_QUOTE, _NOTHING, _LINE_END = strings(['"', "", "\n"])


def csv_lines(cells: pa.Table, separator: str) -> pa.Buffer:
    if cells.num_columns > 1:
        # Arrow's writer is twice as fast, but it quotes all text or none. Told none, it fails if a cell needs them.
        columns = [column if pa.types.is_integer(column.type) else as_text(column) for column in cells.columns]
        cells = pa.Table.from_arrays(columns, cells.column_names)
        options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none", batch_size=4096)
        with suppress(pa.ArrowInvalid):
            sink = pa.BufferOutputStream()
            csv.write_csv(cells, sink, options)
            return sink.getvalue()
    return pa.py_buffer(string_bytes(_lines_with_quotes(cells, separator)))


def _lines_with_quotes(cells: pa.Table, separator: str) -> pa.Array:
    import pyarrow.compute as pc

    # With no separator in a file to show what it is, any that a reader might guess is quoted.
    special = (separator + '"\r\n' + ",;|\t" * (cells.num_columns == 1)).encode()
    fields = []
    for column in cells.columns:
        text = one_array(as_text(column)).cast(pa.string())
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        fields.append(text if is_number else _quoted_where_needed(text, special))
    if len(fields) == 1:  # an empty line would not be a row
        fields[0] = pc.if_else(to_arrow(to_numpy(pc.binary_length(fields[0])) == 0), strings(['""'])[0], fields[0])
    fields[-1] = pc.binary_join_element_wise(fields[-1], _LINE_END, _NOTHING, null_handling="replace")
    return pc.binary_join_element_wise(*fields, strings([separator])[0], null_handling="replace")


def _quoted_where_needed(text: pa.Array, special: bytes) -> pa.Array:
    import pyarrow.compute as pc

    offsets, content = string_buffers(text)[0], string_bytes(text)
    as_bytes = content.tobytes()
    present = [byte for byte in special if byte in as_bytes]
    if not present:
        return text
    places = np.flatnonzero(np.logical_or.reduce([content == byte for byte in present])) + offsets[0]
    needed = np.zeros(len(text), bool)
    needed[np.searchsorted(offsets, places, "right") - 1] = True
    mask = to_arrow(needed)
    escaped = pc.replace_substring(text.filter(mask), '"', '""') if ord('"') in present else text.filter(mask)
    return pc.replace_with_mask(text, mask, pc.binary_join_element_wise(_QUOTE, escaped, _QUOTE, _NOTHING))
