"""Write an Excel workbook in which text is always text."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rustpy_xlsxwriter import Format, write_worksheet

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.arrow import to_arrow, to_numpy
from mfdmatch.tables.values import as_text

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
MAX_BYTES = 2**32  # of a sheet's XML, as the writer has no ZIP64
_MARKUP_BYTES = 55  # around a cell of text
_USE_ANOTHER = "write .csv or .parquet instead"
_ROWS_AT_ONCE = 10_000
_DAYS_TO_1970 = 25_569
# What Excel holds exactly: 15 digits, a calendar that starts in March 1900, and a clock that counts milliseconds.
_LONG_WHOLE = r"^-?\d{16,}(\.|$)"
_LONG_DIGITS = r"[1-9](\.?\d){14,}\.?[1-9]"
_MOMENT = r"^(1900-(0[3-9]|1)|19(0[1-9]|[1-9])|[2-9])[\d-]*( [\d:]+(\.\d{1,3})?)?$"


class _Header(str):
    """Equal only to itself, so that a row's dict keeps both of two columns with one name."""

    __eq__, __hash__ = object.__eq__, object.__hash__


def check_fit(tables: Sequence[pa.Table], name: str) -> None:
    """Refuse tables whose rows, one table's after another's, are more than a sheet holds."""
    if sum(table.num_rows for table in tables) > MAX_ROWS:
        raise MfdmatchError(f"{name}: xlsx holds at most {MAX_ROWS:,} rows; {_USE_ANOTHER}")
    rows = size = 0
    for table in tables:
        if table.num_columns > MAX_COLUMNS or any(len(header) > MAX_CHARACTERS for header in table.column_names):
            raise MfdmatchError(f"{name}: xlsx cannot hold so many columns or so long a header; {_USE_ANOTHER}")
        for header, column in zip(table.column_names, map(as_text, table.columns), strict=True):
            lengths = to_numpy(pc.utf8_length(column))
            if lengths.max(initial=0) > MAX_CHARACTERS:
                raise MfdmatchError(
                    f"{name}: row {rows + lengths.argmax() + 1}, column {header} has more than "
                    f"the {MAX_CHARACTERS:,} characters that an xlsx cell holds; {_USE_ANOTHER}"
                )
            size += int(lengths.sum() + _MARKUP_BYTES * np.count_nonzero(lengths))
        rows += table.num_rows
    if size > MAX_BYTES:
        raise MfdmatchError(f"{name}: the sheet would unpack to over 4 GiB, which is too much for xlsx; {_USE_ANOTHER}")


def write_xlsx(schema: pa.Schema, tables: Iterable[pa.Table], path: Path, name: str) -> None:
    parts, rows = [], 0
    for table in tables:  # all are checked before any is written
        parts.append(table)
        if (rows := rows + table.num_rows) > MAX_ROWS:
            break
    check_fit(parts, name)
    whole = pa.concat_tables(parts)
    with open(path, "wb") as file:
        try:
            write_worksheet(
                _rows(whole) if rows else pa.Table.from_arrays(list(map(as_text, whole.columns)), schema.names),
                file,
                freeze_row=1,
                column_width=19,
                column_formats=[Format().set_num_format(_shown_as(column)) for column in whole.columns],
                header_format=Format().set_bold().set_num_format("@"),
            )
        except RuntimeError as error:
            raise MfdmatchError(f"cannot write {name}: {error}; {_USE_ANOTHER}") from None


def _is_moment(kind: pa.DataType) -> bool:
    return pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.tz is None)


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _shown_as(column: pa.ChunkedArray) -> str:
    if _is_moment(column.type):
        return "yyyy-mm-dd hh:mm:ss" if _matching(as_text(column), " ").any() else "yyyy-mm-dd"
    is_text = not (_is_number(column.type) or pa.types.is_boolean(column.type))
    return "@" if is_text else "General"  # so that editing `0033` or `=A1` leaves it text


def _rows(table: pa.Table) -> Iterator[dict[str, Any]]:
    headers = list(map(_Header, table.column_names))
    texts = list(map(as_text, table.columns))  # whether times of day are shown is decided for the whole column
    for start in range(0, table.num_rows, _ROWS_AT_ONCE):
        columns = [
            _cells(typed.slice(start, _ROWS_AT_ONCE), text.slice(start, _ROWS_AT_ONCE))
            for typed, text in zip(table.columns, texts, strict=True)
        ]
        yield from (dict(zip(headers, cells, strict=True)) for cells in zip(*columns, strict=True))


def _matching(text: pa.ChunkedArray, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(text, pattern)).astype(np.bool_)


def _cells(typed: pa.ChunkedArray, text: pa.ChunkedArray) -> list[Any]:
    """Numbers and dates where Excel holds them exactly, and otherwise their text."""
    kind = typed.type
    if pa.types.is_boolean(kind):
        return typed.to_pylist()
    if _is_number(kind):
        exact = _matching(text, r"\d$") & ~_matching(text, _LONG_WHOLE)
        exact &= pa.types.is_floating(kind) or ~_matching(text, _LONG_DIGITS)
        numbers = to_numpy(text.filter(to_arrow(exact)).cast(pa.float64()))
    elif _is_moment(kind):
        exact = _matching(text, _MOMENT) & _matching(text, r"^\d{4}-") & ~_matching(text, "^9999-12-31")
        moments = text.filter(to_arrow(exact)).cast(pa.timestamp("ms"))
        numbers = to_numpy(moments.cast(pa.int64())) / 86_400_000 + _DAYS_TO_1970
    else:
        return [word or None for word in text.to_pylist()]
    cells = np.array(text.to_pylist(), object)
    cells[exact] = numbers.tolist()
    return cells.tolist()
