"""Tolerances as arrays, and the one test of whether two values keep one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.column import TEXT_KINDS, TIME_KINDS
from mfdmatch.columns.edits import Scratch, decode, edit_distance, new_scratch
from mfdmatch.columns.likeness import likeness
from mfdmatch.columns.numbers import kilometres
from mfdmatch.columns.records import CLOCK, NUMBER, PLACE, TEXT, Records, side_of
from mfdmatch.columns.times import time_gap
from mfdmatch.rules.statements import SECONDS, Statement, Word

ABSOLUTE, RELATIVE, EDITS, DISTINCT, SIMILAR = range(5)
UNKNOWN, KEPT, BROKEN = range(3)
_SLACK = 1e-9  # bounds are inclusive, whatever the rounding


class Limit(NamedTuple):
    column: int
    mode: int
    low: float  # low != -high only between two files; the gap is then the second file's value less the first's
    high: float


class Limits(NamedTuple):
    columns: Array
    modes: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, limits: Sequence[Limit]) -> "Limits":
        kinds = (np.int32, np.int32, np.float64, np.float64)
        return cls(*(np.array([limit[at] for limit in limits], kind) for at, kind in enumerate(kinds)))


def bind_limit(rule: Statement, word: Word, column: int, kind: str, two_files: bool) -> Limit:
    """The limit that a rule puts on one of its columns. No tolerance means equality."""
    tolerance = rule.tolerance
    if word.similar:
        if kind not in TEXT_KINDS:
            raise word.error(
                f"`similar` is for text, and {word.text} is a {kind} column. Use `within`, or declare it as text."
            )
        return Limit(column, SIMILAR, word.similar - 1, 1 - word.similar)
    if tolerance is None:
        return Limit(column, ABSOLUTE, 0.0, 0.0)
    unit = tolerance.unit.text
    if kind in TEXT_KINDS:
        fits, advice = unit == "edits", "edits"
    elif kind in (*TIME_KINDS, "duration"):
        fits, advice = unit in SECONDS or (unit == "%" and kind == "duration"), "s, min, h or days"
    else:
        fits, advice = (unit == "km", "km") if kind == "place" else (unit in ("", "%"), "a plain number or %")
    if not fits:
        problem = f"{unit} does not fit {word.text}" if unit else f"{word.text} needs a unit"
        raise tolerance.unit.error(
            f"{problem}, which is a {kind} column. Use {advice}, or declare its type: `column {word.text}: TYPE`."
        )
    if tolerance.one_sided and (not two_files or unit in ("edits", "km")):
        raise tolerance.unit.error(
            "a one-sided tolerance needs two files and a number or time: it is the second file's value less the "
            f"first's. Write `within {max(abs(tolerance.low), tolerance.high):g} {unit}`."
        )
    scale = 0.01 if unit == "%" else SECONDS.get(unit, 1)
    mode = RELATIVE if unit == "%" else EDITS if unit == "edits" else ABSOLUTE
    return Limit(column, mode, tolerance.low * scale, tolerance.high * scale)


@helper
def quantity_gap(records: Records, engine: int, a: int, b: int) -> float:
    """From value a to value b, in the column's unit: plain, seconds or km. NaN if it cannot be told."""
    number, second, parts = records.number, records.second, records.parts
    if engine == NUMBER:
        return number[b] - number[a]
    if engine == PLACE:
        return kilometres(number[a], second[a], number[b], second[b])
    if math.isnan(number[a]) or math.isnan(number[b]):
        return math.nan
    return time_gap(number[a], second[a], parts[a], number[b], second[b], parts[b], engine == CLOCK)


@helper
def limit_gap(records: Records, limits: Limits, at: int, first: int, second: int, scratch: Scratch) -> float:
    """The gap between two records that a limit is about; NaN where a value is missing."""
    column, mode = limits.columns[at], limits.modes[at]
    a, b = records.codes[min(first, second), column], records.codes[max(first, second), column]
    if a < 0 or b < 0:
        return math.nan
    if mode == DISTINCT:
        return 1.0 if a == b else 0.0
    if records.engines[column] == TEXT:
        if a == b or mode not in (EDITS, SIMILAR):
            return 0.0 if a == b else 1.0
        left = scratch.first[: decode(records.text, a, scratch.first)]
        right = scratch.second[: decode(records.text, b, scratch.second)]
        edits = edit_distance(left, right, scratch)
        return float(max(1, edits)) if mode == EDITS else 1 - likeness(left, right, edits, scratch)
    gap = quantity_gap(records, records.engines[column], a, b)
    if mode == RELATIVE and gap != 0:
        return gap / max(abs(records.number[a]), abs(records.number[b]))
    return gap


@helper
def verdict(records: Records, limits: Limits, at: int, first: int, second: int, scratch: Scratch) -> int:
    low, high = limits.lows[at], limits.highs[at]
    if low != -high and side_of(records, first) == side_of(records, second):
        return UNKNOWN
    gap = limit_gap(records, limits, at, first, second, scratch)
    if math.isnan(gap):
        return UNKNOWN
    return KEPT if low - _SLACK * abs(low) <= gap <= high + _SLACK * abs(high) else BROKEN


@kernel
def _judge(records: Records, limits: Limits, pairs: Array, scratch: Scratch, verdicts: Array) -> None:
    for pair in range(len(pairs)):
        for at in range(len(limits.columns)):
            verdicts[pair, at] = verdict(records, limits, at, pairs[pair, 0], pairs[pair, 1], scratch)


def judge(records: Records, limits: Limits, pairs: Array, scratch: Scratch) -> Array:
    """UNKNOWN, KEPT or BROKEN for each pair and limit."""
    verdicts = np.zeros((len(pairs), len(limits.columns)), np.uint8)
    if verdicts.size:
        _judge(records, limits, pairs, scratch, verdicts)
    return verdicts


@kernel
def _measure(records: Records, limits: Limits, pairs: Array, scratch: Scratch, gaps: Array) -> None:
    for pair in range(len(pairs)):
        for at in range(len(limits.columns)):
            gaps[pair, at] = limit_gap(records, limits, at, pairs[pair, 0], pairs[pair, 1], scratch)


def gaps_of(records: Records, limits: Sequence[Limit], pairs: Array) -> Array:
    """Pair, limit -> the gap seen; NaN where a value is missing."""
    gaps = np.empty((len(pairs), len(limits)))
    _measure(records, Limits.of(limits), pairs, new_scratch(), gaps)
    return gaps
