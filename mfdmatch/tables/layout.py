"""Where the table is in a grid of cells: under which titles, and between which empty rows and columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from mfdmatch.tables.arrow import string_buffers, to_arrow, to_numpy
from mfdmatch.terminal import progress

Row = Sequence[str]

SAMPLE_ROWS = 200
_VALUE = re.compile(r"[-+($€£]?\d.*|\S+@\S+\.\w+", re.DOTALL)
_YEAR = re.compile(r"(19|20)\d\d")
_BARE_NUMBER = re.compile(r"^\W*\d[\W\d]*$")
_UNIT = re.compile(r"[(\[]\D{1,12}[)\]]|[$€£¥%]|°[CF]?|[kcm]?[gml]|USD|EUR|GBP|min|days|years")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


def filled(row: Row) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def is_remark(row: Row) -> bool:
    """`# Source: x`, `Exported:,today`, or the fence around a table copied from Markdown."""
    first = row[0].strip() if row else ""
    is_comment = first.startswith("#") and (":" in first or (len(row) == 1 and " " in first))
    return is_comment or first.startswith("```") or (first.endswith(":") and filled(row) <= 2 < len(row))


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The most common number of cells above one, and how many rows have it. The earliest wins a tie."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and filled(row) and not is_remark(row))
    return widths.most_common(1)[0] if widths else (1, 0)


def find_header(rows: Sequence[Row]) -> int:
    """The index of the header. The first row that holds anything is passed over only if it is plainly a title."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    candidates = [index for index in used if not is_remark(rows[index])] or used
    if not candidates:
        return 0
    width, _ = usual_width(rows)
    span = sum(filled(column) > 0 for column in zip(*(row for row in rows if len(row) == width), strict=True))
    first = candidates[0]
    header = next((index for index in candidates if _fills(rows[index], width, span)), first)
    if header == first:
        return first
    row, below = rows[header], [rows[index] for index in used if index > header]
    above = [rows[index] for index in candidates if index < header]
    lone_cells = all(filled(title) == 1 for title in above)
    after_gap = not filled(rows[header - 1])
    if not holds_labels(row):
        return header if lone_cells and after_gap and stands_out(row, below) else first
    if after_gap or stands_out(row, below):
        return header
    if not lone_cells or is_prose(row) or not above[0][0].strip():
        return first
    return header if span > 2 or len(above[0][0].split()) > 2 else first


def is_prose(row: Row) -> bool:
    """Whether a space follows every separator, as in `Smith, John`."""
    return all(cell.startswith(" ") for cell in row[1:])


def stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row differs from those below as a header does: words above numbers, or lower case above capitals."""
    number = _BARE_NUMBER if is_prose(row) else _DIGIT  # `High St, York` above `2 Low St, Hull` is no header
    for label, *cells in zip_longest(row, *below, fillvalue=""):
        cells = [cell for cell in cells if cell.strip()]
        with_digits = sum(bool(number.search(cell)) for cell in cells)
        if label.strip() and not _DIGIT.search(label) and with_digits > 0.8 * len(cells):
            return True
    return bool(below) and "".join(row).islower() and not any("".join(other).islower() for other in below)


def is_record(row: Row, below: Sequence[Row], name: str) -> bool:
    """Whether a first row is plainly data: it has values shaped like those below it, and nothing of a header."""
    labels = [cell.strip() for cell in row]
    counting = [label for label in labels if label.isdigit()]  # pandas names columns 0, 1, 2
    if len(counting) > 1 and any(counting == [str(n + start) for n in range(len(counting))] for start in (0, 1)):
        return False
    alike = any(
        _is_value(label) and label != "0" and _shape(label) in map(_shape, cells)
        for label, *cells in zip_longest(labels, *below, fillvalue="")
    )
    if not alike or stands_out(row, below):
        return False
    progress(f"{name} starts with data, not a header; if that is wrong, give --skip-lines 0", at_once=True)
    return True


def _fills(row: Row, width: int, span: int) -> bool:
    return len(row) >= span and not filled(row[width:]) and 2 * filled(row) > span


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell.strip())) and not _YEAR.fullmatch(cell.strip())


def holds_labels(row: Row) -> bool:
    return not any(map(_is_value, row))


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell.strip()))


def mention_units_and_totals(text: pa.Table, name: str) -> None:
    """Such rows stay, because a wrong guess would lose a record (Total is also a company), but the user is told."""
    if text.num_rows < 3:
        return
    first, last = (
        [cell.strip() for column in text.slice(row, 1).columns if (cell := column[0].as_py()) and cell.strip()]
        for row in (0, text.num_rows - 1)
    )
    if first and all(map(_UNIT.fullmatch, first)) and len(first) < text.num_columns:
        progress(f"the first row of {name} looks like units; it is kept as a record unless you delete it", at_once=True)
    if len(last) > 1 and _TOTAL.fullmatch(last[0]) and all(map(_BARE_NUMBER.search, last[1:])):
        progress(f"the last row of {name} looks like totals; it is kept as a record unless you delete it", at_once=True)


def numbered_headers(count: int) -> list[str]:
    return [f"column_{number}" for number in range(1, count + 1)]


def without_margins(cells: pa.Table) -> pa.Table:
    """Without the unnamed, empty columns at either side, such as trailing commas make."""
    kept = [
        index
        for index, (header, column) in enumerate(zip(cells.column_names, cells.columns, strict=True))
        if header.strip() or not _blank(column).all()
    ]
    return cells.select(range(kept[0], kept[-1] + 1)) if kept else cells


def without_empty_rows(cells: pa.Table) -> pa.Table:
    empty = np.ones(cells.num_rows, bool)
    for column in cells.columns:
        empty &= _blank(column)
        if not empty.any():
            return cells
    return cells.filter(to_arrow(~empty))


def _blank(column: pa.ChunkedArray) -> np.ndarray:
    if column.type != pa.string():
        return to_numpy(column.is_null())
    return np.concatenate([np.zeros(0, bool), *map(_blank_strings, column.chunks)])


def _blank_strings(chunk: pa.Array) -> np.ndarray:
    offsets, data = string_buffers(chunk)
    blank = offsets[1:] == offsets[:-1]
    if len(data) and ((data.take(offsets[:-1], mode="clip") <= ord(" ")) & ~blank).any():
        import pyarrow.compute as pc

        blank |= to_numpy(pc.ascii_is_space(chunk))
    return blank
