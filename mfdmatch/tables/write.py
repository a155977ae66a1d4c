"""Write a table in the format that a file name asks for."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa

from mfdmatch._native.threads import in_parallel, thread_count
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.arrow import strings
from mfdmatch.tables.files import FilePath, is_gzip_name
from mfdmatch.tables.limits import MIB
from mfdmatch.tables.outputs import atomic_path, output_format, write_failure
from mfdmatch.tables.table import with_distinct_headers
from mfdmatch.terminal import printable

_CHUNK_BYTES = 2 * MIB
_CHUNKS_A_THREAD = 4


def write_table(cells: pa.Table | Iterable[pa.Table], path: FilePath, *, for_review: bool = False) -> None:
    """Write a table, or one or more tables of one schema in turn, to a file that appears whole or not at all.

    `-` is CSV on standard output. `for_review` guards the cells that a spreadsheet would take for formulas.
    """
    name = os.fspath(path)
    kind = output_format(name)
    schema, tables = _with_one_schema([cells] if isinstance(cells, pa.Table) else cells)
    if name == "-":
        try:
            sys.stdout.flush()
            _write_text(schema, tables, _standard_output(), kind, for_review, zipped=False)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise write_failure("standard output", error) from None
        return
    with atomic_path(name) as temporary:
        if kind == "parquet":
            from mfdmatch.tables.parquet import write_parquet

            write_parquet(schema, tables, temporary)
        elif kind == "xlsx":
            from mfdmatch.tables.xlsx_write import write_xlsx

            write_xlsx(schema, tables, temporary, name)
        else:
            with open(temporary, "wb") as file:
                _write_text(schema, tables, file, kind, for_review, is_gzip_name(name))


def _standard_output() -> BinaryIO:
    if not hasattr(sys.stdout, "buffer"):
        raise MfdmatchError("standard output takes no bytes here, as in a notebook; write to a file instead")
    return sys.stdout.buffer


def _with_one_schema(tables: Iterable[pa.Table]) -> tuple[pa.Schema, Iterator[pa.Table]]:
    rest = iter(tables)
    if (first := next(rest, None)) is None:
        raise ValueError("write_table needs at least one table, if only an empty one")
    schema = first.schema

    def checked(table: pa.Table) -> pa.Table:
        if (table.column_names, table.schema.types) != (schema.names, schema.types):
            raise ValueError("the tables of one file must have the same columns and types")
        return table

    return schema, map(checked, chain([first], rest))


def _write_text(
    schema: pa.Schema, tables: Iterable[pa.Table], file: BinaryIO, kind: str, for_review: bool, zipped: bool
) -> None:
    lines_of, is_terminal = _line_maker(kind, for_review), file.isatty()

    def encode(chunk: pa.Table) -> pa.Buffer | bytes:
        lines = lines_of(chunk)
        if is_terminal:
            lines = printable(bytes(lines).decode()).encode()
        return _gzip(lines) if zipped else lines

    if kind != "jsonl":
        file.write(encode(pa.Table.from_arrays([strings([header]) for header in schema.names], schema.names)))
    elif zipped:
        file.write(_gzip(b""))  # so that a table of no rows is still a gzip file
    at_once = _CHUNKS_A_THREAD * thread_count()
    for table in tables:
        chunks = _chunks(table)
        ready: list[Any] = []
        # A few chunks at a time, so that the text is never all in memory; one thread first stores the last few.
        for start in range(0, len(chunks), at_once):
            jobs: list[Callable[[], Any]] = [
                partial(file.writelines, ready),
                *(partial(encode, c) for c in chunks[start : start + at_once]),
            ]
            ready = in_parallel(lambda job: job(), jobs)[1:]
        file.writelines(ready)
    file.flush()


def _line_maker(kind: str, for_review: bool) -> Callable[[pa.Table], pa.Buffer]:
    if kind == "jsonl":
        from mfdmatch.tables.json_lines import json_lines

        return lambda chunk: json_lines(with_distinct_headers(chunk))
    from mfdmatch.tables.csv_lines import csv_lines

    lines_of = partial(csv_lines, separator="\t" if kind == "tsv" else ",")
    if not for_review:
        return lines_of
    from mfdmatch.tables.formulas import neutralise

    return lambda chunk: lines_of(neutralise(chunk))


def _chunks(table: pa.Table) -> list[pa.Table]:
    from mfdmatch.tables.values import as_text

    for index, field in enumerate(table.schema):
        if pa.types.is_timestamp(field.type):  # whether times of day are shown is decided for the whole column
            table = table.set_column(index, field.name, as_text(table.column(index)))
    rows = max(1, min(2**16, _CHUNK_BYTES * table.num_rows // max(table.nbytes, 1)))
    return [table.slice(start, rows) for start in range(0, table.num_rows, rows)]


def _gzip(content: pa.Buffer | bytes) -> bytes:
    """One member of a gzip file; readers join the members."""
    import zlib

    return zlib.compress(content, level=3, wbits=31)
