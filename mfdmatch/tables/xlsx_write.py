"""Write an Excel workbook in which text is always text."""

import datetime
import math
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.values import as_text

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
_USE_ANOTHER = "write .csv or .parquet instead"


def write_xlsx(schema: pa.Schema, tables: Iterable[pa.Table], path: Path, name: str) -> None:
    if len(schema) > MAX_COLUMNS or any(len(header) > MAX_CHARACTERS for header in schema.names):
        raise MfdmatchError(f"{name}: xlsx cannot hold so many columns or so long a header; {_USE_ANOTHER}")
    checked = _checked(tables, schema.names, name)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, open(path, "wb") as file:
        workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _Sheet(workbook, schema.names)
        try:
            for table, text in checked:
                for start in range(0, table.num_rows, 10_000):
                    pairs = zip(table.columns, text, strict=True)
                    sheet.add(
                        [_cells(typed.slice(start, 10_000), words.slice(start, 10_000)) for typed, words in pairs]
                    )
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.worksheet.row_data_fh.close()


def _checked(tables: Iterable[pa.Table], headers: list[str], name: str) -> list[tuple[pa.Table, list[pa.ChunkedArray]]]:
    """Each table with its text. All are checked before any is written, because a full sheet takes minutes."""
    checked, rows = [], 0
    for table in tables:
        text = [as_text(column) for column in table.columns]
        _check_fit(text, headers, rows, name)
        checked.append((table, text))
        rows += table.num_rows
    return checked


def _check_fit(text: list[pa.ChunkedArray], headers: list[str], rows_before: int, name: str) -> None:
    if rows_before + len(text[0]) > MAX_ROWS:
        raise MfdmatchError(f"{name}: xlsx holds at most {MAX_ROWS:,} rows; {_USE_ANOTHER}")
    for header, column in zip(headers, text, strict=True):
        lengths = pc.utf8_length(column)
        if ((longest := pc.max(lengths)).as_py() or 0) > MAX_CHARACTERS:
            raise MfdmatchError(
                f"{name}: row {rows_before + pc.index(lengths, longest).as_py() + 1}, column {header} has more than "
                f"the {MAX_CHARACTERS:,} characters that an xlsx cell holds; {_USE_ANOTHER}"
            )


def _cells(typed: pa.ChunkedArray, text: pa.ChunkedArray) -> list[Any]:
    """Numbers and dates where Excel holds them exactly, and otherwise their text."""
    kind, words = typed.type, text.to_pylist()
    if pa.types.is_boolean(kind):
        return typed.to_pylist()
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return [word and _number(word, rounded=pa.types.is_floating(kind)) for word in words]
    if pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.tz is None):
        return [word and _moment(word) for word in words]
    return words


def _number(word: str, rounded: bool) -> float | str:
    number = float(word)
    if rounded:
        return number if math.isfinite(number) and not (word.isdigit() and len(word) > 15) else word
    return number if Decimal(f"{number:.15g}") == Decimal(word) and abs(number) < 1e15 else word


def _moment(word: str) -> datetime.date | str:
    # Excel's calendar starts in March 1900, and its clock counts milliseconds.
    if not ("1900-03" <= word < "9999-12-31" and word[4] == "-" and len(word) <= len("2000-01-01 00:00:00.000")):
        return word
    return datetime.datetime.fromisoformat(word) if " " in word else datetime.date.fromisoformat(word)


class _Sheet:
    def __init__(self, workbook: Any, headers: list[str]) -> None:
        self.worksheet, self.rows = workbook.add_worksheet(), 0
        self._plain = workbook.add_format()
        self._formats = {
            str: workbook.add_format({"num_format": "@"}),  # so that editing `0033` or `=A1` leaves it text
            datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self.worksheet.freeze_panes(1, 0)
        self.worksheet.set_column(0, len(headers) - 1, 19)
        bold = workbook.add_format({"bold": True, "num_format": "@"})
        for column, header in enumerate(headers):
            self._write_text(0, column, header, bold)

    def add(self, columns: list[list[Any]]) -> None:
        for cells in zip(*columns, strict=True):
            self.rows += 1
            for column, cell in enumerate(cells):
                if cell is None or cell == "":
                    continue
                if type(cell) is str:
                    self._write_text(self.rows, column, cell, self._formats[str])
                else:
                    self.worksheet.write(self.rows, column, cell, self._formats.get(type(cell)))

    def _write_text(self, row: int, column: int, text: str, style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would copy this into the file as XML
            self.worksheet.write_rich_string(row, column, text[:1], self._plain, text[1:], style)
        else:
            self.worksheet.write_string(row, column, text, style)
