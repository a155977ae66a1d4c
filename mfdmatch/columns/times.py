"""Dates and clocks, however spelled, as seconds; and the gap between two of them."""

import math
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.shapes import LONGEST_CELL, Shapes, clear_winner, over_shapes
from mfdmatch.columns.time_grammar import (
    DAY,
    EITHER_ORDER,
    FIELD_COUNT,
    FIRST_YEAR,
    FRACTION,
    FRACTION_SCALE,
    HALF,
    HAS_CLOCK,
    HAS_DATE,
    HAS_YEAR,
    HOUR,
    LAST_YEAR,
    MINUTE,
    MONTH,
    NOT_A_TIME,
    PARTS,
    SECOND,
    YEAR,
    ZONE,
    ZONE_HOURS,
    ZONE_MINUTES,
    ZONE_SIGN,
    plan,
)
from mfdmatch.columns.time_words import AM, PM, ZONE_AT_UTC, time_words

__all__ = ["HAS_CLOCK", "HAS_DATE", "HAS_YEAR", "Moments", "day_order", "parse_times", "time_gap"]

_DAY_SECONDS = 86400.0
_MARCH_OF_MISSING_YEAR = 11017 * _DAY_SECONDS
_FIRST_SHORT_YEAR = 1940  # two-digit years are 1940 to 2039; fixed, so that results do not change with the date
_NEAR_DAYS, _FARTHER_DAYS = 7, 14


class Moments(NamedTuple):
    seconds: Array  # float64 on the wall clock since 1970; NaN when unparsed. No year is 2000, no date is day 0
    offset: Array  # float32 seconds east of UTC; NaN when unknown
    parts: Array  # uint8 HAS_ flags; 0 when unparsed


class _Readings(NamedTuple):
    """Seconds under each order of day and month. A spelling that has one order has the same in both."""

    month_first: Array
    day_first: Array
    offset: Array
    parts: Array
    either_order: Array


def parse_times(offsets: Array, data: Array, day_first: bool) -> Moments:
    """Parse UTF-8 cells. `day_first` settles only those that could be read either way."""
    read = _read(offsets, data)
    wanted, other = (read.day_first, read.month_first) if day_first else (read.month_first, read.day_first)
    return Moments(np.where(np.isnan(wanted), other, wanted), read.offset, read.parts)


def day_order(offsets: Array, data: Array) -> Literal["day first", "month first", "ambiguous", "irrelevant"]:
    """How a column orders day and month, by its cells that read one way only, or else by its other spellings."""
    read = _read(offsets, data)
    as_day, as_month = ~np.isnan(read.day_first), ~np.isnan(read.month_first)
    open_to_both = as_day & as_month & (read.day_first != read.month_first)
    if not open_to_both.any():
        return "irrelevant"
    winner = clear_winner(int((as_day & ~as_month).sum()), int((as_month & ~as_day).sum()))
    if winner is None:
        witness = (read.parts & HAS_DATE > 0) & ~read.either_order
        by_day, by_month = (
            _days_to_nearest(
                seconds[open_to_both], read.parts[open_to_both], read.day_first[witness], read.parts[witness]
            )
            for seconds in (read.day_first, read.month_first)
        )
        votes = [
            int(((near <= _NEAR_DAYS) & (far >= near + _FARTHER_DAYS)).sum())
            for near, far in ((by_day, by_month), (by_month, by_day))
        ]
        if 4 * max(votes) >= len(by_day):  # a few may be near by chance
            winner = clear_winner(*votes)
    return "ambiguous" if winner is None else "month first" if winner else "day first"


def _days_to_nearest(seconds: Array, parts: Array, witnesses: Array, witness_parts: Array) -> Array:
    """Days from each date to the nearest witness; within the year, where one of the two has no year."""
    nearest = np.full(len(seconds), np.inf)
    for has_year in (0, HAS_YEAR):
        for witness_has_year in (0, HAS_YEAR):
            rows, known = parts & HAS_YEAR == has_year, witnesses[witness_parts & HAS_YEAR == witness_has_year]
            days, known = seconds[rows] // _DAY_SECONDS, known // _DAY_SECONDS
            if not has_year & witness_has_year:
                days, known = days % 365.2425, known % 365.2425
            known = np.concatenate([[-np.inf], np.sort(known), [np.inf]])
            after = np.searchsorted(known, days)
            nearest[rows] = np.minimum(nearest[rows], np.minimum(known[after] - days, days - known[after - 1]))
    return nearest


@helper
def time_gap(
    seconds_a: float, offset_a: float, parts_a: int, seconds_b: float, offset_b: float, parts_b: int, wraps: bool
) -> float:
    """Seconds from a to b, by the parts that both have; NaN if they share none.

    They are instants only when both offsets are known. `wraps` compares clocks alone, across midnight.
    A missing year or date is whichever puts the two closest.
    """
    shared = parts_a & parts_b
    if shared & HAS_CLOCK:
        gap = seconds_b - seconds_a
        shift = np.float64(offset_b - offset_a)
        if shift == shift:
            gap -= shift
        if wraps or not shared & HAS_DATE:
            return gap - _DAY_SECONDS * np.rint(gap * (1 / _DAY_SECONDS))
    elif shared & HAS_DATE and not wraps:
        gap = _DAY_SECONDS * (np.floor(seconds_b / _DAY_SECONDS) - np.floor(seconds_a / _DAY_SECONDS))
    else:
        return math.nan
    if shared & HAS_YEAR:
        return gap
    if not (parts_a | parts_b) & HAS_YEAR:
        return gap - 366 * _DAY_SECONDS * np.rint(gap * (1 / (366 * _DAY_SECONDS)))
    sign, yearless = (-1, seconds_b) if parts_a & HAS_YEAR else (1, seconds_a)
    years = int(np.rint(sign * gap * (1 / (365.2425 * _DAY_SECONDS))))
    before_march = int(yearless < _MARCH_OF_MISSING_YEAR)
    passed = years - before_march  # leap days come as in years 0, 4, 8..., since the missing year starts a cycle
    return gap - sign * _DAY_SECONDS * (365 * years + passed // 4 - passed // 100 + passed // 400 + before_march)


def _read(offsets: Array, data: Array) -> _Readings:
    return _Readings(*map(np.concatenate, zip(*over_shapes(offsets, data, time_words(), _read_chunk), strict=True)))


def _read_chunk(shapes: Shapes, spellings: list[str]) -> _Readings:
    count = len(shapes.ids)
    seconds, offset = np.full((2, count), np.nan), np.full(count, np.nan, np.float32)
    parts, either_order = np.zeros(count, np.uint8), np.zeros(count, bool)
    plans = {shape: found for shape, found in enumerate(map(plan, spellings)) if found is not NOT_A_TIME}
    if plans:
        plan_of_shape = np.full(len(spellings), -1)
        plan_of_shape[list(plans)] = range(len(plans))
        targets = np.array([found.targets for found in plans.values()], f"S{LONGEST_CELL}").view(np.uint8)
        presets = np.array([found.fields for found in plans.values()], np.int64)
        plan_ids, fields = plan_of_shape[shapes.ids], np.zeros(FIELD_COUNT, np.int64)
        _assemble(shapes, plan_ids, targets, presets, _month_starts(), fields, seconds, offset, parts)
        either_order = (parts > 0) & (presets[:, EITHER_ORDER] > 0)[plan_ids]
    return _Readings(seconds[0], seconds[1], offset, parts, either_order)


@cache
def _month_starts() -> Array:
    """The day on which each month of the years 1000 to 2199 starts."""
    return np.arange("1000-01", "2200-02", dtype="datetime64[M]").astype("datetime64[D]").view(np.int64)


@kernel
def _assemble(
    shapes: Shapes,
    plan_ids: Array,
    targets: Array,
    presets: Array,
    month_starts: Array,
    fields: Array,
    seconds: Array,
    offsets: Array,
    parts: Array,
) -> None:
    """Read each cell's values into fields by its plan, and keep the readings that the calendar and the clock allow."""
    _, starts, values = shapes
    for row in range(len(plan_ids)):
        chosen = plan_ids[row]
        if chosen < 0:
            continue
        for field in range(FIELD_COUNT):
            fields[field] = presets[chosen, field]
        for at in range(starts[row + 1] - starts[row]):
            target = targets[chosen * LONGEST_CELL + at]
            fields[target] = (fields[target] * 10 + values[starts[row] + at]) & 0xFFFFFFFF

        year, hour, half = fields[YEAR], fields[HOUR], fields[HALF]
        past_hour = fields[MINUTE] * 60 + fields[SECOND]
        east = fields[ZONE_HOURS] * 60 + fields[ZONE_MINUTES]
        if (
            (year < fields[FIRST_YEAR])
            | (year > fields[LAST_YEAR])
            | (hour * 3600 + past_hour > 86400)
            | (half == AM) & (hour > 12)
            | (fields[MINUTE] > 59)
            | (fields[SECOND] > 60)
            | (fields[ZONE_MINUTES] > 59)
            | (east > 14 * 60)
        ):
            continue
        if year < 100:
            year += 1900 + 100 * (year < _FIRST_SHORT_YEAR - 1900)
        hour += 12 * ((half == PM) & (hour < 12)) - 12 * ((half == AM) & (hour == 12))
        clock = hour * 3600 + past_hour + fields[FRACTION] / fields[FRACTION_SCALE]

        for order in range(2):
            swap = order * fields[EITHER_ORDER]
            month, day = fields[MONTH + swap], fields[DAY - swap]
            at = (year - 1000) * 12 + month
            if (month > 0) & (month <= 12) and (day > 0) & (day <= month_starts[at] - month_starts[at - 1]):
                seconds[order, row] = (month_starts[at - 1] + day - 1) * _DAY_SECONDS + clock
                parts[row] = fields[PARTS]
                if fields[ZONE_SIGN] != 0:
                    offsets[row] = fields[ZONE_SIGN] * east * 60
                elif fields[ZONE] != 0:
                    offsets[row] = (fields[ZONE] - ZONE_AT_UTC) * 900
