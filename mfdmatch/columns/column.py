"""One column as its distinct values, each normalised or parsed once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, kernel
from mfdmatch.columns.codes import counts_of, looked_up
from mfdmatch.columns.distinct import (
    Numbering,
    Strings,
    distinct_strings,
    from_arrow,
    hash_strings,
    join_strings,
    mix,
    sorted_unique,
    strings_of,
)
from mfdmatch.columns.edits import LONGEST
from mfdmatch.columns.meaning import OTHER, PHONE, POSTCODE
from mfdmatch.columns.normalise import equality_keys, is_digit, normalise
from mfdmatch.columns.numbers import parse_numbers, parse_places
from mfdmatch.columns.signs import beyond_floats, sign_hashes
from mfdmatch.columns.standard import national_numbers, standardised
from mfdmatch.columns.times import HAS_CLOCK, HAS_YEAR, parse_times

TEXT_KINDS = ("text", "name", "code", "category")
TIME_KINDS = ("date", "time", "datetime")
Aliases = Sequence[tuple[str, ...]]


@dataclass(frozen=True)
class Reading:
    """How one file's column is turned into values."""

    kind: str  # a declarable type, or "duration" for a difference of times
    day_first: bool = False
    decimal_comma: bool = False
    numeric: bool = False  # a code made of digits, which a spreadsheet may have formatted as a number
    undecided: str = ""  # the two spellings that the cells leave open, if any
    zones_apart: bool = False  # False for datetimes only in models before format 4, whose counts go by the older keys


class Cells(NamedTuple):
    """A column as written."""

    values: Strings
    hashes: Array
    codes: Array  # for each row, its value

    @classmethod
    def of(cls, cells: pa.Array | pa.ChunkedArray) -> "Cells":
        values, numbering = distinct_strings(cells)
        return cls(values, numbering.keys, numbering.codes)

    def counts(self) -> Array:
        """For each value, its rows."""
        return counts_of(self.codes, self.values.size)


@dataclass(frozen=True)
class Column:
    kind: str
    codes: Array  # for each row, its value; -1 is missing
    keys: Array  # for each value, a hash of its content
    text: Strings  # folded text; for whole numbers and dates their digits, so that typos show
    number: Array  # a number, seconds or a latitude; NaN for a value that did not parse. Empty for text.
    second: Array  # a time's offset, or a longitude
    parts: Array  # which parts of a time are known
    unparsed: int = 0
    unparsed_examples: list[str] = field(default_factory=list)
    respelled: tuple[Array, ...] = ()  # the keys that had other spellings than the one in `text`

    @property
    def is_text(self) -> bool:
        return self.kind in TEXT_KINDS

    def row_keys(self) -> Array:
        """A content hash for each row; 0 where missing."""
        return np.append(self.keys, np.uint64(0))[self.codes]

    def parsed_codes(self) -> Array:
        """Codes, with unparsed values as missing."""
        if self.is_text:
            return self.codes
        return looked_up(np.where(np.isnan(self.number), -1, np.arange(len(self.keys), dtype=np.int32)), self.codes)

    def numbers(self) -> Array:
        return np.append(self.number, np.nan)[self.codes]


def merged(column: Column, missing: Array | None = None) -> Column:
    """The column with one value for each key, and none for the missing."""
    present = np.arange(len(column.keys)) if missing is None else np.flatnonzero(~missing)
    numbering = Numbering(column.keys[present])
    kept = present[numbering.firsts]
    if len(kept) < len(present):  # the spelling that stands for a key must not depend on row order
        spelling = hash_strings(column.text)[present]
        least = np.full(len(kept), np.iinfo(np.uint64).max, np.uint64)
        np.minimum.at(least, numbering.codes, spelling)
        chosen = spelling == least[numbering.codes]
        kept[numbering.codes[chosen]] = present[chosen]
        column = replace(column, respelled=(*column.respelled, column.keys[present[~chosen]]))
    recode = np.full(len(column.keys), -1, np.int32)
    recode[present] = numbering.codes
    measured = kept[:0] if column.is_text else kept
    return replace(
        column,
        codes=looked_up(recode, column.codes),
        keys=numbering.keys.copy(),
        text=column.text.take(kept),
        number=column.number[measured],
        second=column.second[measured],
        parts=column.parts[measured],
    )


def text_column(kind: str, codes: Array, keys: Array, text: Strings) -> Column:
    return Column(kind, codes, keys, text, np.empty(0), np.empty(0, np.float32), np.empty(0, np.uint8))


def absent_column(kind: str, rows: int) -> Column:
    return text_column(kind, np.full(rows, -1, np.int32), np.empty(0, np.uint64), strings_of([]))


def stacked(columns: Sequence[Column]) -> Column:
    """The rows of several columns, one after another."""
    if len(columns) == 1:
        return columns[0]
    starts = np.cumsum([0, *(len(column.keys) for column in columns)]).tolist()
    codes = [np.where(part.codes < 0, -1, part.codes + start) for part, start in zip(columns, starts, strict=False)]
    whole = Column(
        columns[0].kind,
        np.concatenate(codes),
        np.concatenate([column.keys for column in columns]),
        join_strings([column.text for column in columns]),
        np.concatenate([column.number for column in columns]),
        np.concatenate([column.second for column in columns]),
        np.concatenate([column.parts for column in columns]),
        sum(column.unparsed for column in columns),
        [example for column in columns for example in column.unparsed_examples][:3],
        tuple(keys for column in columns for keys in column.respelled),
    )
    return merged(whole)


@kernel
def _spell_digits(whole: Array, written: Strings, digits: Strings) -> None:
    end = 0
    for i in range(len(whole)):
        if whole[i] >= 0:
            rest, length = whole[i], 1
            while rest >= 10:
                rest, length = rest // 10, length + 1
            rest = whole[i]
            for at in range(length):
                digits.data[end + length - 1 - at], rest = 48 + rest % 10, rest // 10
            end += length
        elif whole[i] == -2:
            for byte in written.data[written.offsets[i] : written.offsets[i + 1]]:
                if is_digit(byte):
                    digits.data[end] = byte
                    end += 1
        digits.offsets[i + 1] = end


def _digits(whole: Array, written: Strings) -> Strings:
    """Each whole number spelled out; nothing for -1; for -2, the digits that were written."""
    digits = Strings(np.zeros(len(whole) + 1, np.int64), np.empty(len(written.data) + 19 * len(whole), np.uint8))
    _spell_digits(whole, written, digits)
    return Strings(digits.offsets, digits.data[: digits.offsets[-1]])


def _whole_numbers(number: Array) -> Array:
    return np.where((number == np.floor(number)) & (np.abs(number) < 1e15), np.abs(number), -1).astype(np.int64)


def calendar(seconds: Array) -> tuple[Array, Array, Array]:
    days = (np.nan_to_num(seconds) // 86400).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    count = months.astype(np.int64)
    return count // 12 + 1970, count % 12 + 1, (days - months).astype(np.int64) + 1


def measured_column(
    kind: str,
    codes: Array,
    number: Array,
    second: Array | None = None,
    parts: Array | None = None,
    written: Strings | None = None,
    zones_apart: bool = False,
) -> Column:
    """A column of quantities. A number or date that did not parse keeps the digits `written`: it may be a typo."""
    number = number.clip(-1e150, 1e150) + 0.0  # gaps cannot overflow, and there is no negative zero
    second = np.full(len(number), np.nan, np.float32) if second is None else second.astype(np.float32)
    parts = np.zeros(len(number), np.uint8) if parts is None else parts
    unparsed, whole = np.isnan(number), np.full(len(number), -1)
    if kind == "number":
        whole = _whole_numbers(number)
    elif kind == "date":
        year, month, day = calendar(number)
        whole = np.where(parts & HAS_YEAR, year * 10000 + month * 100 + day, -1)
    whole[unparsed] = -2 if written is not None and kind in ("number", "date") else -1
    text = _digits(whole, written or strings_of([]))
    keys = mix(mix(number.view(np.uint64), np.nan_to_num(second, nan=0.5).view(np.uint32)), parts)
    if zones_apart:  # the bits of an offset can cancel those of a few minutes
        keys = np.where(np.isnan(second), keys, mix(keys, second.view(np.uint32)))
    keys = np.where(unparsed, hash_strings(text), keys)
    missing = unparsed & (np.diff(text.offsets) < 4)
    if kind == "number" and written is not None:
        more = beyond_floats(written, number)
        keys, missing = keys + more, missing & (more == 0)
    return merged(Column(kind, codes, keys, text, number, second, parts), missing)


def with_aliases(folded: Strings, aliases: Aliases, latin: bool) -> Strings:
    import pyarrow.compute as pc

    text = folded.to_arrow()
    for alias in aliases:
        spellings = normalise(strings_of(alias), latin=latin)[0]
        *others, usual = (spellings.text(at) for at in range(spellings.size))
        others = sorted(filter(None, others), key=len, reverse=True)
        if others:
            # The usual spelling comes first, so that an alias inside it is left alone.
            words = ("[ !]".join(map(re.escape, re.split("[ !]", spelling))) for spelling in (usual, *others))
            text = pc.replace_substring_regex(text, f"(^|[ !])(?:{'|'.join(words)})($|[ !])", rf"\1{usual}\2")
    return from_arrow(text)


def unformatted(values: Strings, reading: Reading) -> Strings:
    """`12,345` and `12345.0` as `12345`. Plain digits stay as written, with their leading zeros."""
    others = np.flatnonzero((values.data < 48) | (values.data > 57))
    if not len(others):
        return values
    dressed = sorted_unique(np.searchsorted(values.offsets, others, side="right") - 1)
    whole = _whole_numbers(parse_numbers(*values.take(dressed), reading.decimal_comma))
    chosen = np.arange(values.size)
    chosen[dressed[whole >= 0]] = values.size + np.flatnonzero(whole >= 0)
    return join_strings([values, _digits(whole, strings_of([]))]).take(chosen)


def _read_clocks_alone(values: Strings, seconds: Array, offsets: Array, parts: Array) -> None:
    """Fill in the times whose cell has a clock after something that is no date."""
    failed = np.flatnonzero((parts == 0) & (count_bytes(values, values.data == ord(":")) > 0))
    if len(failed):
        import pyarrow.compute as pc

        clocks = pc.replace_substring_regex(values.take(failed).to_arrow(), r"^[^:]*\s(\d\d?:)", r"\1")
        seconds[failed], offsets[failed], parts[failed] = parse_times(*from_arrow(clocks), False)


def _shortened(text: Strings) -> Strings:
    if np.diff(text.offsets).max(initial=0) <= LONGEST:
        return text
    import pyarrow.compute as pc

    return from_arrow(pc.utf8_slice_codeunits(text.to_arrow(), 0, LONGEST))


def _encode_text(
    cells: Cells, reading: Reading, markers: tuple[str, ...], aliases: Aliases, meaning: str, whole: bool
) -> Column:
    keys, missing = np.empty(cells.values.size, np.uint64), np.empty(cells.values.size, np.bool_)

    def read(written: Strings, places: slice) -> Strings:
        values, latin = unformatted(written, reading) if reading.numeric else written, meaning != OTHER
        folded, keys[places], missing[places] = normalise(values, markers, latin)
        text = with_aliases(folded, aliases, latin) if aliases else folded
        if meaning == PHONE and not aliases:
            text = national_numbers(written)
            missing[places] |= np.diff(text.offsets) == 0
        if (text := standardised(text, meaning)) is not folded:
            keys[places] = equality_keys(text)
        if meaning not in (PHONE, POSTCODE):
            keys[places] += sign_hashes(written)
        return text if whole else _shortened(text)

    return merged(text_column(reading.kind, cells.codes, keys, cells.values.rewritten(read)), missing)


def encode(
    cells: Cells,
    reading: Reading,
    markers: tuple[str, ...] = (),
    aliases: Aliases = (),
    meaning: str = OTHER,
    whole: bool = True,
) -> Column:
    """Unless `whole`, only as much of a text is kept as is ever compared. Its key is of all of it."""
    if reading.kind in TEXT_KINDS:
        return _encode_text(cells, reading, markers, aliases, meaning, whole)
    values = unformatted(cells.values, reading) if reading.numeric else cells.values
    _, keys, missing = normalise(values, markers, meaning != OTHER)
    second = parts = None
    if reading.kind == "place":
        number, second = parse_places(*values)
    elif reading.kind in TIME_KINDS:
        number, second, parts = parse_times(*values, reading.day_first)
        if reading.kind == "time":
            _read_clocks_alone(values, number, second, parts)
        if reading.kind == "date":
            number, second, parts = number // 86400 * 86400, None, parts & ~np.uint8(HAS_CLOCK)
        elif reading.kind == "time":
            number, parts = number % 86400, parts & np.uint8(HAS_CLOCK)
        number = np.where(parts == 0, np.nan, number)
    else:
        number = parse_numbers(*values, reading.decimal_comma)
    # 00:00 and 0.000 look like fillers, yet are real values.
    missing &= np.isnan(number) | np.isin(keys, normalise(strings_of(markers))[1]) | _only_digits(values)
    codes = looked_up(np.where(missing, -1, np.arange(len(missing), dtype=np.int32)), cells.codes)
    column = measured_column(reading.kind, codes, number, second, parts, values, reading.zones_apart)
    failed = np.flatnonzero(np.isnan(number) & ~missing)
    if not len(failed):
        return column
    counts = cells.counts()[failed]
    examples = [values.text(at) for at in failed[np.lexsort((cells.hashes[failed], -counts))[:3]]]
    return replace(column, unparsed=int(counts.sum()), unparsed_examples=examples)


def _only_digits(values: Strings) -> Array:
    return count_bytes(values, (values.data >= 48) & (values.data <= 57)) == np.diff(values.offsets)


def count_bytes(values: Strings, wanted: Array) -> Array:
    """For each value, how many of its bytes are wanted."""
    return np.diff(np.searchsorted(np.flatnonzero(wanted), values.offsets))
