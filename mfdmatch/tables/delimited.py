"""Read CSV and its relatives, every cell as text."""

import codecs
import re
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from mfdmatch._native import Array, in_chunks, kernel, thread_count
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.arrow import string_buffers, string_bytes
from mfdmatch.tables.dialect import Dialect, find_dialect
from mfdmatch.tables.files import head, line_at, owned
from mfdmatch.tables.layout import without_empty_rows, without_margins
from mfdmatch.tables.limits import MAX_ROW_BYTES, MIB
from mfdmatch.tables.quoting import has_standard_quotes, mend_quotes, record_pattern
from mfdmatch.tables.table import ReadOptions
from mfdmatch.tables.trailing import with_even_ends

_BLOCKS, _LEAST_BLOCK, _LARGEST_BLOCK = 16, MIB, 4 * MIB  # each block is a chunk, which later costs calls
_LF, _CR = np.frombuffer(b"\n\r", np.uint8)
_QUOTE_THE_CELL = "put double quotes around any cell that holds the separator"
_END_MARK = re.compile(rb"(?<=[\r\n])(```\s*|\x1a)\Z")  # a Markdown fence, or DOS's end of file


class _Body(NamedTuple):
    """The text under the header."""

    data: pa.Buffer
    name: str
    dialect: Dialect
    quote: str  # empty if the text has none

    def place(self, position: int) -> str:
        return f"{self.name}, line {self.dialect.first_line + line_at(self.data, position)}"

    def place_of_row(self, index: int) -> str:
        rows = record_pattern(self.dialect.separator, self.quote).finditer(self.data.to_pybytes())
        return self.place(next((row.start() for row in islice(rows, index, None)), self.data.size))


def read_delimited(data: pa.Buffer, name: str, options: ReadOptions) -> tuple[pa.Table, int]:
    """The cells of UTF-8 text, and how many lines were not records."""
    if end_mark := _END_MARK.search(data[-16:].to_pybytes()):
        data = data[: data.size - len(end_mark[0])]
    dialect = find_dialect(data, name, options)
    data = data[dialect.start :]
    content = np.frombuffer(data, np.uint8)
    line_ends, has_quotes = _survey(content, dialect.quote)
    lines = line_ends + (data.size > 0 and content[-1] not in b"\r\n")
    body = _Body(data, name, dialect, dialect.quote if has_quotes else "")
    if has_quotes and not has_standard_quotes(data, dialect.separator, dialect.quote):
        body = _mended(body)
    cells = _parse(body)
    _check_spare_cells(cells, body)
    cells = without_empty_rows(without_margins(cells.rename_columns(dialect.headers)))
    if has_quotes and lines != cells.num_rows:
        lines -= sum(_survey(string_bytes(chunk), "")[0] for column in cells.columns for chunk in column.chunks)
    return cells, dialect.title_lines + max(int(lines) - cells.num_rows, 0)


@kernel
def _count_marks(content: Array, quote: int, counts: Array) -> None:
    """Line ends and quotes in all but the last byte."""
    line_ends = quotes = np.int32(0)
    for at in range(len(content) - 1):
        line_ends = np.int32(line_ends + ((content[at] == _LF) | ((content[at] == _CR) & (content[at + 1] != _LF))))
        quotes = np.int32(quotes + (content[at] == np.uint8(quote)))
    counts[0], counts[1] = line_ends, quotes


def _survey(content: Array, quote: str) -> tuple[int, bool]:
    """How many line ends some bytes hold, and whether any quote."""

    def survey(start: int, stop: int) -> Array:
        part = content[start : stop + 1] if stop < len(content) else np.append(content[start:], np.uint8(0))
        _count_marks(part, ord(quote or '"'), counts := np.empty(2, np.int64))
        return counts

    line_ends, quotes = np.sum(in_chunks(survey, len(content), MIB), axis=0).tolist()
    return line_ends, bool(quote and quotes)


def _mended(body: _Body) -> _Body:
    content, fault = mend_quotes(body.data.to_pybytes(), body.dialect.separator, body.quote)
    if fault is not None:
        raise MfdmatchError(
            f"{body.place(fault)}: a quote opens a cell and does not close it. If the file is truncated, export it "
            "again; otherwise mend that line, or give --quote none to take quotes as they are"
        )
    return body._replace(data=owned(content))


def _parse(body: _Body) -> pa.Table:
    try:
        return _arrow_parse(body, min(max(len(body.data) // _BLOCKS, _LEAST_BLOCK), _LARGEST_BLOCK))
    except pa.ArrowInvalid:
        pass
    cells, ragged = _parse_slowly(body)
    if ragged:
        content = with_even_ends(body.data.to_pybytes(), body.dialect.separator, body.quote, body.dialect.headers)
        body = body._replace(data=owned(content))
        cells, ragged = _parse_slowly(body)
    if cells is None:
        raise _ragged_row(body, ragged) if ragged else _long_row(body)
    return cells


def _parse_slowly(body: _Body) -> tuple[pa.Table | None, Any]:
    """The cells, or else any ragged row. One thread numbers the rows, has room for long ones and skips empty ones."""
    ragged = []

    def on_other_width(row: Any) -> str:
        if not row.text.strip(f" \t\xa0{body.dialect.separator}"):
            return "skip"
        ragged.append(row)
        return "error"

    try:
        return _arrow_parse(body, MAX_ROW_BYTES, on_other_width), None
    except pa.ArrowInvalid:
        return None, ragged[0] if ragged else None


def _arrow_parse(body: _Body, block_bytes: int, on_other_width: Any = None) -> pa.Table:
    schema = pa.schema([(str(index), pa.string()) for index in range(len(body.dialect.headers))])
    if head(body.data, 4) in (b"", codecs.BOM_UTF8):  # Arrow calls both an error
        return pa.Table.from_batches([], schema)
    threads = on_other_width is None and thread_count() > 1
    return csv.read_csv(
        pa.BufferReader(body.data),
        csv.ReadOptions(use_threads=threads, block_size=block_bytes, column_names=schema.names),
        csv.ParseOptions(
            delimiter=body.dialect.separator,
            quote_char=body.quote or False,
            newlines_in_values=bool(body.quote),
            invalid_row_handler=on_other_width,
        ),
        csv.ConvertOptions(check_utf8=False, column_types=schema),
    )


def _check_spare_cells(cells: pa.Table, body: _Body) -> None:
    named = cells.num_columns - body.dialect.spare_cells
    for column in cells.columns[named:]:
        used = np.concatenate([np.diff(string_buffers(chunk)[0]) > 0 for chunk in column.chunks])
        if used.any():
            place = body.place_of_row(int(used.argmax()))
            raise MfdmatchError(f"{place}: more cells than the header's {named}; {_QUOTE_THE_CELL}")


def _ragged_row(body: _Body, row: Any) -> MfdmatchError:
    found, expected = row.actual_columns, row.expected_columns
    if found > expected:
        step = _QUOTE_THE_CELL
    elif body.data[-MAX_ROW_BYTES:].to_pybytes().rstrip().endswith(row.text.rstrip().encode()):
        step = "the file looks truncated, so export it again or remove that line"
    else:
        step = "add the missing cells, or put double quotes around a cell that holds a line break"
    if row.number == 1:
        step += ". If the header or separator was misjudged, give --skip-lines or --separator"
    return MfdmatchError(
        f"{body.place_of_row(row.number - 1)}: {found} cell{'s' * (found != 1)} where {expected} "
        f"{'is' if expected == 1 else 'are'} expected ({row.text[:60]!r}); {step}"
    )


def _long_row(body: _Body) -> MfdmatchError:
    rows = record_pattern(body.dialect.separator, body.quote).finditer(memoryview(body.data))
    position = next((row.start() for row in rows if row.end() - row.start() >= MAX_ROW_BYTES), 0)
    return MfdmatchError(
        f"{body.place(position)}: a row is longer than the limit of {MAX_ROW_BYTES // MIB} MiB; shorten its cells"
    )
