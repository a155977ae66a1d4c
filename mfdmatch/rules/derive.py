"""Columns that a `let` rule makes from others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, in_chunks, kernel
from mfdmatch.columns.codes import looked_up
from mfdmatch.columns.column import TIME_KINDS, Cells, Column, calendar, measured_column, merged, stacked, text_column
from mfdmatch.columns.distinct import Numbering, Strings, from_arrow, hash_strings, mix
from mfdmatch.columns.normalise import equality_keys
from mfdmatch.columns.times import HAS_CLOCK, HAS_DATE, HAS_YEAR, time_gap
from mfdmatch.rules.statements import Statement
from mfdmatch.tables.arrow import string_bytes, strings

TEXT_FORMULAS = ("matching", "part", "first", "last", "digits", "letters", "number")


def _extract(text: pa.Array, rule: Statement) -> pa.Array:
    import pyarrow.compute as pc

    # Unicode's classes take milliseconds to compile, and match several times slower.
    letters = r"\pL\pM\pN" if string_bytes(text).max(initial=0) >= 128 else "[:alnum:]"
    count, word, gap = int(rule.number), f"[{letters}]", f"[^{letters}]"
    if rule.choice in ("first", "last"):
        squashed = pc.replace_substring_regex(text, gap, "")
        return pc.utf8_slice_codeunits(squashed, *((0, count) if rule.choice == "first" else (-count,)))
    if rule.choice in ("digits", "letters"):
        return pc.replace_substring_regex(text, r"\D" if rule.choice == "digits" else r"[^\pL\pM\s]", "")
    patterns = {"number": r"\d+(?:\.\d+)?", "part": rf"^{gap}*(?:{word}+{gap}+){{{count - 1}}}({word}+)"}
    pattern = patterns.get(rule.choice) or rule.texts[0]
    try:
        found = pc.match_substring_regex(text, pattern)
    except pa.ArrowInvalid as error:
        raise rule.inputs[0].error(f"the pattern is not a regular expression (RE2 syntax): {error}") from None
    try:
        pieces = pc.replace_substring_regex(text, rf"^(?s:.*?)({pattern})(?s:.*)$", r"\2")
    except pa.ArrowInvalid:  # it has no group, so keep the whole match
        pieces = pc.replace_substring_regex(text, rf"^(?s:.*?)({pattern})(?s:.*)$", r"\1")
    return pc.if_else(found, pieces, strings([""]).cast(pieces.type)[0])


def piece_of(cells: Cells, rule: Statement) -> Cells:
    text = cells.values.to_arrow()
    pieces = Cells.of(
        pa.chunked_array(in_chunks(lambda start, stop: _extract(text[start:stop], rule), len(text), 8192, least=1024))
    )
    return pieces._replace(codes=looked_up(pieces.codes, cells.codes))


def as_cells(column: Column) -> Cells:
    """A derived column's text, to derive more from."""
    values = Strings(np.append(column.text.offsets, column.text.offsets[-1]), column.text.data)
    return Cells(values, hash_strings(values), np.where(column.codes < 0, column.text.size, column.codes))


def combined(columns: Sequence[Column]) -> Column:
    """One value for each combination of these columns' values; missing where any is."""
    hashes = np.zeros(len(columns[0].codes), np.uint64)
    for column in columns:
        hashes = mix(hashes, column.row_keys())
    numbering = Numbering(hashes)
    codes = np.where(np.any([column.parsed_codes() < 0 for column in columns], axis=0), -1, numbering.codes)
    no_text = Strings(np.zeros(len(numbering.keys) + 1, np.int64), np.empty(0, np.uint8))
    return text_column("code", codes, numbering.keys, no_text)


@kernel
def _time_gaps(number: Array, second: Array, parts: Array, codes: Array, wraps: bool, gaps: Array) -> None:
    for row in range(len(gaps)):
        later, earlier = codes[row], codes[row + len(gaps)]
        if later >= 0 and earlier >= 0:
            gaps[row] = time_gap(
                number[earlier], second[earlier], parts[earlier], number[later], second[later], parts[later], wraps
            )


def _difference(rule: Statement, later: Column, earlier: Column) -> Column:
    rows = np.arange(len(later.codes), dtype=np.int32)
    if later.kind in TIME_KINDS and earlier.kind in TIME_KINDS:
        both, gaps = stacked([later, earlier]), np.full(len(rows), np.nan)
        _time_gaps(both.number, both.second, both.parts, both.codes, "time" in (later.kind, earlier.kind), gaps)
        return measured_column(
            "duration", rows, np.where(gaps < 0, gaps + 86400, gaps) if later.kind == "time" else gaps
        )
    if later.kind == earlier.kind and later.kind in ("number", "duration"):
        return measured_column(later.kind, rows, np.round(later.numbers() - earlier.numbers(), 9))
    raise rule.inputs[1].error(
        f"cannot subtract a {earlier.kind} column from a {later.kind} column. Declare both as numbers or as times."
    )


def _first_present(rule: Statement, inputs: Sequence[Column]) -> Column:
    for word, column in zip(rule.inputs, inputs, strict=True):
        if column.kind != inputs[0].kind and not (column.is_text and inputs[0].is_text):
            raise word.error(
                f"{word.text} is a {column.kind} column, and the first is {inputs[0].kind}. Declare one type."
            )
    whole = stacked(inputs)
    options = whole.parsed_codes().reshape(len(inputs), -1)
    codes = reduce(lambda found, later: np.where(found < 0, later, found), options)
    return replace(whole, codes=codes, unparsed=0, unparsed_examples=[])


def _joined(rule: Statement, inputs: Sequence[Column]) -> Column:
    import pyarrow.compute as pc

    for word, column in zip(rule.inputs, inputs, strict=True):
        if not column.is_text:
            raise word.error(f"+ joins text, and {word.text} is a {column.kind} column. Declare it as text or code.")
    texts = [cells.values.take(cells.codes).to_arrow() for cells in map(as_cells, inputs)]
    joined = pc.binary_join_element_wise(*texts, strings([" "]).cast(pa.large_string())[0])
    text = from_arrow(pc.ascii_trim_whitespace(pc.replace_substring_regex(joined, "  +", " ")))
    column = text_column("text", np.arange(text.size, dtype=np.int32), equality_keys(text), text)
    return merged(column, np.diff(text.offsets) == 0)


def _part_of_time(rule: Statement, column: Column) -> Column:
    if column.kind not in TIME_KINDS:
        word = rule.inputs[0]
        raise word.error(f"{word.text} is a {column.kind} column. Declare it: `column {word.text}: datetime`.")
    needed = {"date": HAS_DATE, "time": HAS_CLOCK, "year": HAS_YEAR}[rule.choice]
    seconds = np.where(column.parts & needed, column.number, np.nan)
    if rule.choice == "year":
        return measured_column("number", column.codes, np.where(np.isnan(seconds), np.nan, calendar(seconds)[0]))
    if rule.choice == "time":
        return measured_column("time", column.codes, seconds % 86400, column.second, column.parts & np.uint8(HAS_CLOCK))
    return measured_column("date", column.codes, seconds // 86400 * 86400, None, column.parts & ~np.uint8(HAS_CLOCK))


def compute(rule: Statement, inputs: Sequence[Column]) -> Column:
    """The column for any formula that is not one of TEXT_FORMULAS."""
    if rule.choice == "difference":
        return _difference(rule, *inputs)
    if rule.choice == "first_present":
        return _first_present(rule, inputs)
    return _joined(rule, inputs) if rule.choice == "joined" else _part_of_time(rule, inputs[0])
