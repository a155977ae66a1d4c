"""The distinct rows of a job, packed for kernels.

Records are sorted by file and then by a hash of their content. So nothing downstream depends on row
order, and the first records of a file are a random sample of it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel, prefetch
from mfdmatch.columns.codes import as_matrix
from mfdmatch.columns.column import TEXT_KINDS, Column
from mfdmatch.columns.distinct import Strings, join_strings, mix, running_total, sort

TEXT, NUMBER, MOMENT, CLOCK, PLACE = range(5)
_CHUNK = 1 << 17
_ENGINES = {"date": MOMENT, "datetime": MOMENT, "time": CLOCK, "place": PLACE, **dict.fromkeys(TEXT_KINDS, TEXT)}


class Records(NamedTuple):
    codes: Array  # record, column -> value; -1 is missing. Values are numbered across all columns.
    engines: Array  # for each column: TEXT, NUMBER, MOMENT, CLOCK or PLACE
    starts: Array  # each column's first value
    text: Strings  # from here on, for each value; see Column
    keys: Array
    number: Array
    second: Array
    parts: Array
    first_file: int  # how many records are from the first file
    two_files: bool

    @property
    def size(self) -> int:
        return len(self.codes)

    @property
    def file_sizes(self) -> tuple[int, int]:
        return self.first_file, self.size - self.first_file

    def values(self, column: int) -> slice:
        return slice(int(self.starts[column]), int(self.starts[column + 1]))


def first_records(file_sizes: tuple[int, int], count: int) -> Array:
    """An even sample of about `count` records, which one row more or fewer hardly changes."""
    first, second = (min(size, -(-count * size // max(sum(file_sizes), 1))) for size in file_sizes)
    return np.concatenate([np.arange(first), file_sizes[0] + np.arange(second)]).astype(np.int32)


def text_sizes(records: Records) -> list[int]:
    """The bytes of each column's distinct values."""
    return np.diff(records.text.offsets[records.starts]).tolist()


@helper
def side_of(records: Records, record: int) -> int:
    return 1 if record >= records.first_file else 0


@kernel
def _hash_column(codes: Array, column: int, keys: Array, salt: int, hashes: Array) -> None:
    for row in range(len(codes)):
        prefetch(keys, codes[min(row + 24, len(codes) - 1), column])
        if codes[row, column] >= 0:
            hashes[row] += mix(keys[codes[row, column]], salt)


def row_hashes(columns: Sequence[Column], rows: int) -> Array:
    """A hash of each row's values in these columns; 0 for a row that has none."""
    hashes = np.zeros(rows, np.uint64)

    def add_up(start: int, stop: int) -> None:
        for position, column in enumerate(columns):
            _hash_column(as_matrix(column.codes[start:stop]), 0, column.keys, position, hashes[start:stop])

    in_chunks(add_up, rows, _CHUNK)
    return hashes


def record_hashes(records: Records, columns: Iterable[int], chosen: Array | slice = slice(None)) -> Array:
    """The same of each record, in these columns."""
    codes = records.codes[chosen] if isinstance(chosen, slice) else records.codes.take(chosen, axis=0)
    hashes, places = np.zeros(len(codes), np.uint64), list(enumerate(columns))

    def add_up(start: int, stop: int) -> None:
        for position, column in places:
            _hash_column(codes[start:stop], column, records.keys, position, hashes[start:stop])

    in_chunks(add_up, len(codes), _CHUNK // 4)
    return hashes


def distinct_rows(hashes: Array, first_file_rows: int) -> tuple[Array, Array]:
    """One row for each record, and each row's record."""
    hashes = hashes >> np.uint64(1)
    hashes[first_file_rows:] |= np.uint64(1 << 63)
    row_bits = np.uint64((1 << len(hashes).bit_length()) - 1)
    sort(entries := hashes & ~row_bits | np.arange(len(hashes), dtype=np.uint64))  # several times faster than argsort
    order = (entries & row_bits).view(np.int64)
    if ((ordered := hashes.take(order))[1:] < ordered[:-1]).any():  # some differ only in the bits that the row took
        order, ordered = order[mended := np.argsort(ordered, kind="stable")], ordered[mended]
    starts = np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(order)]
    record_of_row = np.empty(len(order), np.int32)
    record_of_row[order] = np.cumsum(starts, dtype=np.int32) - 1
    return order[starts].astype(np.int32), record_of_row


@kernel
def _gather_codes(codes: Array, rows: Array, start: int, column: int, packed: Array) -> None:
    for record in range(len(rows)):
        prefetch(codes, rows[min(record + 16, len(rows) - 1)])
        code = codes[rows[record]]
        packed[record, column] = code + start if code >= 0 else -1


def pack(columns: Sequence[Column], rows: Array, first_file: int, two_files: bool) -> Records:
    starts = running_total(np.array([len(column.keys) for column in columns], np.int64))
    codes = np.empty((len(rows), len(columns)), np.int32)
    number, second, parts = (np.zeros(starts[-1], kind) for kind in (np.float64, np.float32, np.uint8))
    for at, column in enumerate(columns):
        if not column.is_text:
            values = slice(starts[at], starts[at + 1])
            number[values], second[values], parts[values] = column.number, column.second, column.parts
    engines = np.array([_ENGINES.get(column.kind, NUMBER) for column in columns], np.int8)

    def gather(start: int, stop: int) -> None:
        for at, column in enumerate(columns):
            _gather_codes(column.codes, rows[start:stop], starts[at], at, codes[start:stop])

    in_chunks(gather, len(rows), _CHUNK)
    text = join_strings([column.text for column in columns])
    keys = np.concatenate([np.empty(0, np.uint64), *(column.keys for column in columns)])
    return Records(codes, engines, starts, text, keys, number, second, parts, first_file, two_files)
