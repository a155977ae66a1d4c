"""Read a table from a file or a DataFrame. Each format's reader is imported only when it is needed."""

import os
import re
from dataclasses import replace
from typing import Any

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.decoding import to_utf8
from mfdmatch.tables.files import FilePath, files_named, format_of, head, load
from mfdmatch.tables.layout import mention_units_and_totals
from mfdmatch.tables.limits import check_cell_sizes, check_column_count
from mfdmatch.tables.stacking import stack
from mfdmatch.tables.table import ReadOptions, Table, unique_names

_DETECT = ReadOptions()
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook; save it as plain .xlsx",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b": "compressed in a way other than plain gzip; unpack it",
    rb"%PDF-|SQLite format|ARROW1\x00": "not in a format for tables that is read here; export it as CSV or Parquet",
    rb"(?i)\s*<(!doctype html|html|\?xml)": "a web page or XML, not a table; export or download it as CSV",
}


def read_table(source: Any, options: ReadOptions = _DETECT) -> Table:
    """Read a file, a Parquet folder, a pattern, `-` (standard input), or a pandas, polars or Arrow table."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _read_files(os.fspath(source), options, for_review=False)
    from mfdmatch.tables.frames import frame_cells

    return table_of_cells("DataFrame", frame_cells(source), frame=source)


def read_review_table(path: FilePath | Any) -> Table:
    """Read a file that was written `for_review`, and perhaps edited since, with its values as they were."""
    if not isinstance(path, str | os.PathLike):
        return read_table(path)
    return _read_files(os.fspath(path), replace(_DETECT, quote='"'), for_review=True)


def _read_files(source: str, options: ReadOptions, for_review: bool) -> Table:
    name = "standard input" if source == "-" else source
    paths = files_named(source)
    if not paths:
        what = "holds no Parquet files" if os.path.isdir(source) else "matches no file"
        raise MfdmatchError(f"{name} {what}; name a file, or a pattern such as 'folder/*.csv'")
    if paths == [os.path.expanduser(source)]:
        cells, skipped = read_file(paths[0], name, options, for_review)
        pa.default_memory_pool().release_unused()  # the parser's scratch memory, which numpy cannot reuse
        table = table_of_cells(source, cells, skipped_lines=skipped)
        mention_units_and_totals(table.text, name)
        return table
    from mfdmatch.tables.parquet import with_partition_columns

    parts = {path: read_file(path, path, options, for_review) for path in paths}
    cells = stack([with_partition_columns(cells, path, source) for path, (cells, _) in parts.items()])
    return table_of_cells(source, cells, skipped_lines=sum(skipped for _, skipped in parts.values()))


def read_file(path: str, name: str, options: ReadOptions, for_review: bool) -> tuple[pa.Table, int]:
    """Content decides the format before the extension does: exports are often misnamed, and a pipe has no name."""
    data = load(path, name)
    if not data.size:
        raise MfdmatchError(f"{name} is empty; export it again, with at least a header line")
    start, promised = head(data, 256), format_of(path)
    if start.startswith(b"PAR1\x15") or promised == "parquet":
        from mfdmatch.tables.parquet import read_parquet

        return read_parquet(data, name), 0
    if start.startswith(b"PK\x03\x04"):
        from mfdmatch.tables.xlsx_read import read_xlsx

        return read_xlsx(data, name, options)
    for signature, description in _OTHER_FORMATS.items():
        if re.match(signature, start):
            raise MfdmatchError(f"{name} is {description}")
    data = to_utf8(data, name, options.encoding)
    if promised == "jsonl" or _JSON_START.match(head(data, 256)):
        from mfdmatch.tables.json_lines import read_json_lines

        return read_json_lines(data, name)
    from mfdmatch.tables.delimited import read_delimited

    cells, skipped = read_delimited(data, name, options)
    if for_review:
        from mfdmatch.tables.formulas import restore

        cells = restore(cells)
    return cells, skipped


def table_of_cells(name: str, cells: pa.Table, frame: Any = None, skipped_lines: int = 0) -> Table:
    if not cells.num_columns:
        raise MfdmatchError(f"{name} has no columns; give a table with at least one")
    check_column_count(cells.num_columns, name)
    columns = cells.columns
    if any(column.type != pa.string() for column in columns):
        from mfdmatch._native.threads import in_parallel

        columns = in_parallel(lambda at: _text(cells, at, name), range(cells.num_columns))
    text = pa.Table.from_arrays(columns, unique_names(cells.column_names))
    check_cell_sizes(text, name)
    return Table(name, text, cells, frame, skipped_lines)


def _text(cells: pa.Table, position: int, name: str) -> pa.ChunkedArray:
    from mfdmatch.tables.values import as_text

    try:
        return as_text(cells.column(position))
    except (OverflowError, pa.ArrowInvalid) as error:  # such as an infinite date inside a list
        raise MfdmatchError(
            f"{name}, column {cells.column_names[position]}: a value cannot be written as text ({error}); "
            "export the column as text, or leave it out"
        ) from None
