"""Parquet in and out."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mfdmatch._native.threads import in_parallel, thread_count
from mfdmatch.tables.arrow import strings
from mfdmatch.tables.files import damaged
from mfdmatch.tables.limits import check_column_count, check_expansion
from mfdmatch.tables.table import with_distinct_headers

_GROUP_ROWS = 2**18
_BYTE_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())


def read_parquet(data: pa.Buffer, name: str) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        schema, facts = file.schema_arrow.remove_metadata(), file.metadata
        check_column_count(len(schema), name)
        groups = [facts.row_group(index) for index in range(facts.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
        check_expansion(sum(chunk.total_uncompressed_size + 4 * chunk.num_values for chunk in chunks), data.size, name)
        # A long value is stored once however often it repeats, so such columns are measured before they are unpacked.
        repetitive = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
        packed = [field.name for field in schema if field.type in _BYTE_TYPES and field.name in repetitive]
        file = pq.ParquetFile(pa.BufferReader(data), metadata=facts, read_dictionary=packed)
        cells = file.read(use_threads=thread_count() > 1)
        chunks = [chunk for column in cells.columns for chunk in column.chunks]
        check_expansion(sum(in_parallel(_unpacked_bytes, chunks)), data.size, name)
        columns = in_parallel(lambda at: _unpack(cells.column(at), schema.types[at]), range(len(schema)))
        cells = pa.Table.from_arrays(columns, schema.names)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise damaged(name, "Parquet", error) from None
    return cells


def _unpack(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    column.validate(full=True)  # while each value is there once
    return column if column.type == kind else column.cast(column.type.value_type).cast(kind)


def _unpacked_bytes(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or chunk.type.value_type not in _BYTE_TYPES:
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def with_partition_columns(cells: pa.Table, path: str, source: str) -> pa.Table:
    """Add the values that folders named `key=value` hold for their files, from under the folder that was asked for."""
    asked_for = set(Path(source).parts)
    for folder in Path(path).parent.parts:
        key, is_partition, value = map(unquote, folder.partition("="))
        if is_partition and folder not in asked_for and key not in cells.column_names:
            cell = strings([None if value == "__HIVE_DEFAULT_PARTITION__" else value])[0]
            cells = cells.append_column(key, pa.repeat(cell, cells.num_rows))
    return cells


def write_parquet(schema: pa.Schema, tables: Iterable[pa.Table], path: Path) -> None:
    schema = with_distinct_headers(pa.Table.from_batches([], schema)).schema
    ranged = [field.name for field in schema if field.type not in _BYTE_TYPES]  # the range of text is slow to find
    with pa.OSFile(os.fsencode(path), "wb") as file, pq.ParquetWriter(file, schema, write_statistics=ranged) as writer:
        for table in map(with_distinct_headers, tables):
            for start in range(0, table.num_rows, _GROUP_ROWS):  # a group at a time, so that Ctrl-C is heard
                writer.write_table(table.slice(start, _GROUP_ROWS))
