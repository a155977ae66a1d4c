"""Read one sheet of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.tables.files import damaged
from mfdmatch.tables.layout import SAMPLE_ROWS, filled, find_header, is_record, numbered_headers, without_margins
from mfdmatch.tables.limits import MAX_COLUMNS, MIB, check_expansion, expansion_limit
from mfdmatch.tables.merged_header import Merge, merged_header
from mfdmatch.tables.table import ReadOptions
from mfdmatch.tables.values import column_of, text_of
from mfdmatch.terminal import progress

_USED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]*>')
_USED_ROW = re.compile(rb'(?s:.*) r="[A-Z]+(\d+)"[^>/]*>')
_SHARED_STRING = re.compile(rb' t="s"[^>]*><v>(\d{1,9})<')
_GRID_CELL_BYTES = 32


def read_xlsx(data: pa.Buffer, name: str, options: ReadOptions) -> tuple[pa.Table, int]:
    """The cells of a sheet, and how many rows were not records."""
    content = data.to_pybytes()
    try:
        _check_size(content, name)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            sheet = _choose_sheet(workbook, name, options.sheet)
            grid = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise damaged(name, "an xlsx workbook", error) from None
    rows = grid[options.skip_lines or 0 :]
    used = [index for index, row in enumerate(rows) if any(map(_has_content, row))]
    if not used:
        raise MfdmatchError(f"{name}: sheet {sheet.name!r} is empty; choose another with --sheet")
    top = [[text_of(_value(cell)) or "" for cell in row] for row in rows[used[0] : used[0] + SAMPLE_ROWS]]
    find_titles = options.header and options.skip_lines is None
    if find_titles and (several := merged_header(top, _merges(sheet, used[0]))):
        (headers, index), has_header = several, True
    else:
        index = find_header(top) if find_titles else 0
        below = list(filter(filled, top[index + 1 :]))
        has_header = options.header and not (find_titles and is_record(top[index], below, name))
        headers = top[index] if has_header else numbered_headers(len(top[index]))
    records = [rows[number] for number in used if number >= used[0] + index + has_header]
    columns = [column_of([_value(row[index]) for row in records]) for index in range(len(headers))]
    return without_margins(pa.Table.from_arrays(columns, headers)), len(grid) - len(records) - has_header


def _merges(sheet: Any, first_row: int) -> list[Merge]:
    """The merged cells near the top, with rows counted from `first_row`."""
    return [
        Merge(range(top - first_row, bottom - first_row + 1), range(left, right + 1))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges
        if top < first_row + SAMPLE_ROWS and top <= bottom and left <= right
    ]


def _filled_cells(sheet: Any) -> int:
    return sum(len(row) - row.count("") for row in sheet.iter_rows()) if sheet.height else 0


def _has_content(cell: Any) -> bool:
    return cell is not None and (type(cell) is not str or bool(cell.strip()))


def _value(cell: Any) -> Any:
    if type(cell) is float:  # a workbook has no other kind of number
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    return cell.value if type(cell) is CellError else cell


def _choose_sheet(workbook: CalamineWorkbook, name: str, wanted: str | int | None) -> Any:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if not names:
        raise MfdmatchError(f"{name} has no sheet of cells; save the table as a worksheet")
    load = partial(workbook.get_sheet_by_name, load_merged_cells=True)
    if wanted is not None:
        known = {str(number): title for number, title in enumerate(names, 1)} | {n.casefold(): n for n in names}
        if (title := known.get(str(wanted).casefold())) is None:
            raise MfdmatchError(f"{name} has no sheet {wanted!r}; {did_you_mean(str(wanted), names)}")
        return load(title)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    if len(visible) == 1:
        return load(visible[0])
    fullest = max(map(load, visible), key=_filled_cells)
    progress(f"reading {fullest.name!r}, the fullest sheet of {name}; choose another with --sheet", at_once=True)
    return fullest


def _check_size(content: bytes, name: str) -> None:
    """calamine makes a full grid of copies, so a far-off cell or repeated long text would abort the process."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_expansion(sum(part.file_size for part in archive.infolist()), len(content), name)
        shared = b"".join(archive.read(part) for part in archive.namelist() if part.endswith("sharedStrings.xml"))
        lengths = dict(enumerate(map(len, shared.split(b"</si>"))))
        longest, copied = max(lengths.values()), 0
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                height, letters = _extent(_blocks(archive, part))
                width = sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
                if width > MAX_COLUMNS or _GRID_CELL_BYTES * height * width > expansion_limit(len(content)):
                    raise MfdmatchError(
                        f"{name}: a sheet reaches to {letters}{height}, past the limit of {MAX_COLUMNS:,} columns or "
                        "too far for the cells that it holds; delete stray cells, or save the table as CSV"
                    )
                if longest * height * width > expansion_limit(len(content)):
                    uses = (index for block in _blocks(archive, part) for index in _SHARED_STRING.findall(block))
                    copied += sum(lengths.get(int(index), 0) for index in uses)
                    check_expansion(copied, len(content), name)


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML in pieces that overlap a little, so that no tag is missed."""
    with archive.open(part) as file:
        overlap = b""
        while block := file.read(4 * MIB):
            yield overlap + block
            overlap = block[-200:]


def _extent(blocks: Iterator[bytes]) -> tuple[int, str]:
    """The last row and column of a sheet's XML that hold a value."""
    height, columns = 0, {b"A"}
    for block in blocks:
        columns.update(_USED_COLUMN.findall(block))
        if last := _USED_ROW.match(block):
            height = max(height, int(last[1][:12]))
    return height, max(columns, key=lambda letters: (len(letters), letters))[:6].decode()
