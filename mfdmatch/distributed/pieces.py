"""Cut the input into pieces that workers read for themselves."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import dask
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mfdmatch.distributed.arrays import taken
from mfdmatch.distributed.sizes import Sizes, parts_for
from mfdmatch.distributed.tasks import keep, shared
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import ReadOptions, Table, read_table
from mfdmatch.tables.decoding import to_utf8
from mfdmatch.tables.delimited import read_delimited
from mfdmatch.tables.dialect import NO_SEPARATOR, find_dialect
from mfdmatch.tables.files import damaged, files_named, format_of, owned
from mfdmatch.tables.limits import MAX_ROW_BYTES, MIB, check_expansion
from mfdmatch.tables.parquet import with_partition_columns
from mfdmatch.tables.read import read_file, table_of_cells

_HEAD_BYTES = 4 * MIB
# gzip, zip, Parquet, JSON and UTF-16 cannot be cut at a line end.
_NOT_LINES = re.compile(rb'\x1f\x8b|PK\x03\x04|PAR1|(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"|[^\0]{0,63}\0')
_GZIP_SAVES = 4


@dataclass(frozen=True)
class WholeFile:
    source: str  # as the user gave it
    name: str  # one of the files that it stands for
    path: str  # absolute, because a worker has its own folder
    options: ReadOptions

    def read(self) -> tuple[pa.Table, int]:
        """The cells, and how many lines were not records."""
        return read_file(self.path, self.name, self.options, False)


@dataclass(frozen=True)
class Lines(WholeFile):
    top: bytes  # titles and header, which every piece is read under
    start: int
    stop: int
    lines_before: int  # between those and this piece

    def read(self) -> tuple[pa.Table, int]:
        with open(self.path, "rb") as file:
            file.seek(self.start)
            data = owned(self.top + file.read(self.stop - self.start))
        try:
            cells, skipped = read_delimited(to_utf8(data, self.name, self.options.encoding), self.name, self.options)
        except MfdmatchError as error:
            message = re.sub(r"(?<=, line )\d+", lambda at: str(int(at[0]) + self.lines_before), str(error), count=1)
            raise MfdmatchError(message) from None
        return cells, skipped - (self.options.skip_lines or 0) * (self.start > len(self.top))


@dataclass(frozen=True)
class ParquetRows(WholeFile):
    groups: list[int]
    start: int  # rows, within those groups
    stop: int

    def read(self) -> tuple[pa.Table, int]:
        batches, at = [], 0
        try:
            file = pq.ParquetFile(self.path, buffer_size=MIB, pre_buffer=False)
            for batch in file.iter_batches(min(2**16, self.stop - self.start), self.groups, use_threads=False):
                if at + batch.num_rows > self.start:
                    batches.append(batch.slice(0, self.stop - at).slice(max(self.start - at, 0)))
                if (at := at + batch.num_rows) >= self.stop:
                    break
            cells = pa.Table.from_batches(batches).replace_schema_metadata()
            cells.validate(full=True)
        except (pa.ArrowInvalid, OSError) as error:
            raise damaged(self.name, "Parquet", error) from None
        return cells, 0


def open_piece(piece: Any) -> Table:
    """Read part of a file, or a partition of a DataFrame."""
    if not isinstance(piece, WholeFile):
        return read_table(piece)
    if not os.access(piece.path, os.R_OK):
        raise MfdmatchError(f"a worker cannot read {piece.path}; put it where every worker has it under that path")
    cells, skipped = piece.read()
    return table_of_cells(piece.source, with_partition_columns(cells, piece.name, piece.source), skipped_lines=skipped)


def _cuts(file: BinaryIO, start: int, size: int, quote: bytes) -> Iterator[tuple[int, int, int]]:
    """Runs of whole records, as start, stop and the lines before. A cut in the wrong place fails to parse."""
    lines = 0
    file.seek(start)
    while block := file.read(size):
        ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        quotes, first_end = block.count(quote) if quote and quote in block else 0, None
        for further, line in enumerate(iter(lambda: file.readline(MAX_ROW_BYTES), b""), 1):
            quotes, first_end = quotes + (line.count(quote) if quote else 0), first_end or file.tell()
            if quotes % 2 == 0:
                ends += further
                break
            if file.tell() - first_end > min(size, MAX_ROW_BYTES):  # no cell is so long: the quote is a stray one
                ends, _ = ends + 1, file.seek(first_end)
                break
        yield start, file.tell(), lines
        start, lines = file.tell(), lines + ends


def _line_pieces(whole: WholeFile, head: bytes, size: int) -> list[WholeFile]:
    encoding = whole.options.encoding or "utf-8"  # detection would differ from piece to piece
    head = head[: head.rfind(b"\n") + 1]
    dialect = find_dialect(to_utf8(owned(head), whole.name, encoding), whole.name, whole.options)
    top = b"".join(head.splitlines(keepends=True)[: dialect.first_line])
    options = ReadOptions(
        separator=dialect.separator,
        encoding=encoding,
        header=dialect.first_line > dialect.title_lines,
        skip_lines=dialect.title_lines,
        quote=dialect.quote or NO_SEPARATOR,
    )
    with open(whole.path, "rb") as file:
        cuts = list(_cuts(file, len(top), size, dialect.quote.encode()))
    return [Lines(whole.source, whole.name, whole.path, options, top, *cut) for cut in cuts] or [whole]


def _parquet_pieces(whole: WholeFile, sizes: Sizes) -> list[WholeFile]:
    try:
        facts = pq.read_metadata(whole.path)
    except (pa.ArrowException, OSError) as error:
        raise damaged(whole.name, "Parquet", error) from None
    groups = [facts.row_group(at) for at in range(facts.num_row_groups)]
    unpacked = sum(group.total_byte_size + 4 * group.num_rows * group.num_columns for group in groups)
    check_expansion(unpacked, os.path.getsize(whole.path), whole.name)
    count = min(max(parts_for(facts.num_rows, sizes.rows), parts_for(unpacked, sizes.bytes)), facts.num_rows)
    if count <= 1:
        return [whole]
    starts, pieces = np.cumsum([0, *(group.num_rows for group in groups)]).tolist(), []
    for part in range(count):
        start, stop = facts.num_rows * part // count, facts.num_rows * (part + 1) // count
        own = [at for at in range(len(groups)) if starts[at] < stop and starts[at + 1] > start]
        pieces.append(ParquetRows(**vars(whole), groups=own, start=start - starts[own[0]], stop=stop - starts[own[0]]))
    return list(pieces)


def _file_pieces(whole: WholeFile, sizes: Sizes) -> list[WholeFile]:
    if whole.name == "-" or (os.path.exists(whole.path) and not os.path.isfile(whole.path)):
        raise MfdmatchError("workers cannot read standard input or a pipe; save it as a file that they can reach")
    if not os.access(whole.path, os.R_OK):
        whole.read()  # which says what is wrong
    size = os.path.getsize(whole.path)
    with open(whole.path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return _parquet_pieces(whole, sizes)
    if size > sizes.bytes and b"\n" in head and not _NOT_LINES.match(head) and format_of(whole.name) != "jsonl":
        return _line_pieces(whole, head, sizes.bytes * 2 // 3)  # cells take more room once they are parsed
    if size * (_GZIP_SAVES if head.startswith((b"\x1f\x8b", b"PK\x03\x04")) else 1) > sizes.whole_file_bytes:
        raise MfdmatchError(
            f"{whole.name} is too large for one worker, and only plain CSV and Parquet can be read in pieces; "
            "convert it to one of those, or split it and name the parts by a pattern"
        )
    return [whole]


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def cut_files(source: str, options: ReadOptions, sizes: Sizes) -> list[WholeFile]:
    if not (names := files_named(source)):
        read_table(source)  # which says what is wrong
    first = WholeFile(source, source, source, options)
    return [
        piece for name in names for piece in _file_pieces(replace(first, name=name, path=os.path.abspath(name)), sizes)
    ]


def _cut_frame(frame: Any, sizes: Sizes) -> list[Any]:
    """The partitions of a Dask DataFrame, or slices of a table that is in memory here."""
    if dask.is_dask_collection(frame):
        if not hasattr(frame, "map_partitions") or not hasattr(frame, "index"):
            raise MfdmatchError(f"cannot read a Dask {type(frame).__name__}; give a Dask DataFrame")
        # Computed once, so that every pass sees the same rows in the same order.
        return keep("reading", (frame if frame.ndim == 2 else frame.to_frame()).to_delayed())[0]
    table = read_table(frame)
    count = max(parts_for(table.cells.num_rows, sizes.rows), parts_for(table.cells.nbytes, sizes.bytes))
    runs = np.array_split(np.arange(table.cells.num_rows), count)
    is_pandas = hasattr(frame, "iloc") and frame.ndim == 2
    return [shared(frame.iloc[rows] if is_pandas else taken(table.cells, rows)) for rows in runs]


def cut(source: Any, options: ReadOptions, sizes: Sizes) -> list[Any]:
    return cut_files(os.fspath(source), options, sizes) if is_path(source) else _cut_frame(source, sizes)
