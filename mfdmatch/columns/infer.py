"""Work out a column's type, and how each file spells its dates and numbers."""

from collections.abc import Sequence

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.column import TIME_KINDS, Cells, Reading, count_bytes
from mfdmatch.columns.distinct import Strings, join_strings
from mfdmatch.columns.normalise import SPACE, normalise
from mfdmatch.columns.numbers import decimal_mark, parse_numbers
from mfdmatch.columns.times import HAS_CLOCK, HAS_DATE, day_order, parse_times

SAMPLE = 3000  # distinct values looked at, chosen by hash so that row order does not matter


def _sampled(cells: Cells) -> Array:
    return np.flatnonzero(cells.hashes >> np.uint64(32) < min(2**32, 2**32 * SAMPLE // max(cells.values.size, 1)))


def _sample(cells: Cells) -> tuple[Strings, Array]:
    chosen = _sampled(cells)
    return cells.values.take(chosen), cells.counts()[chosen].astype(np.int64)


def _is_identifier(values: Strings, number: Array, share: Array) -> bool:
    """Whole numbers of one length, or padded with zeros, label things (postcodes, phones) rather than measure them."""
    if share[(number != np.floor(number)) | (number < 0)].sum() > 0.05:
        return False
    if share[number >= 1e15].sum() > 0.5:  # too long to measure anything, or to fit a float
        return True
    padded = (values.data[values.offsets[:-1]] == 48) & (number >= 1)
    lengths = np.bincount(np.log10(np.clip(number, 1, 1e30)).astype(int) + 1, share, 4)
    years = share[(number >= 1000) & (number <= 2100)].sum() > 0.8
    return bool(share[padded].sum() > 0.05 or (lengths[4:].max(initial=0) > 0.85 and not years))


def _text_kind(folded: Strings, counts: Array, with_digits: Array) -> str:
    share = counts / counts.sum()
    if share @ count_bytes(folded, folded.data == SPACE) >= 0.5 and share @ np.diff(folded.offsets) >= 10:
        return "text"
    if share[with_digits].sum() > 0.5:
        return "code"
    return "category" if folded.size <= min(100, counts.sum() / 10) else "name"


def _infer_kind(values: Strings, counts: Array, markers: tuple[str, ...], wanted: str) -> tuple[str, bool]:
    """The kind, and whether the values are numbers. `wanted` is the kind that a rule's unit points to."""
    folded, _, missing = normalise(values, markers)
    present = np.flatnonzero(~missing)
    if not len(present):
        return wanted or "text", False
    values, folded, counts = values.take(present), folded.take(present), counts[present]
    with_digits = count_bytes(folded, (folded.data >= 48) & (folded.data <= 57)) > 0
    if counts[with_digits].sum() >= 0.5 * counts.sum():
        share = counts * with_digits / counts[with_digits].sum()
        by_point, by_comma = parse_numbers(*values, False), parse_numbers(*values, True)
        number = np.fmax(by_point, by_comma)
        numeric = ~np.isnan(number)
        moments = parse_times(*values, False)
        timed = share * ~np.isnan(moments.seconds)
        if timed.sum() >= (0.5 if wanted == "datetime" else 0.7) and wanted != "number":
            clocks, dates = (timed[moments.parts & part > 0].sum() / timed.sum() for part in (HAS_CLOCK, HAS_DATE))
            at_midnight = timed[moments.seconds % 86400 == 0].sum() / timed.sum()
            return "date" if dates >= 0.5 and max(1 - clocks, at_midnight) > 0.95 else (
                "time" if dates < 0.5 else "datetime"
            ), False
        if share[numeric].sum() >= (0.7 if wanted == "number" else 0.9):
            at = np.flatnonzero(numeric)
            whole = np.fmin(by_point % 1, by_comma % 1)[at] == 0
            sizes = np.where(whole, np.floor(number[at]), 0.5)
            labels = wanted != "number" and _is_identifier(values.take(at), sizes, share[at] / share[at].sum())
            return "code" if labels else "number", True
    return "place" if wanted == "place" else _text_kind(folded, counts, with_digits), False


def infer_readings(
    files: Sequence[Cells], declared: str = "", spelling: str = "", markers: tuple[str, ...] = (), wanted: str = ""
) -> list[Reading]:
    """One kind for a column across its files, and each file's own spelling."""
    samples = [_sample(cells) for cells in files]
    values, counts = join_strings([sample[0] for sample in samples]), np.concatenate([sample[1] for sample in samples])
    kind, numeric = _infer_kind(values, counts, markers, wanted) if declared in ("", "code") else (declared, False)
    reading = Reading(declared or kind, numeric=numeric and (declared or kind) == "code")
    return spelled_as(reading.kind, files, spelling) if is_spelled_two_ways(reading) else [reading] * len(files)


def is_spelled_two_ways(reading: Reading) -> bool:
    return reading.kind in ("date", "datetime", "number") or reading.numeric


def spelled_as(kind: str, files: Sequence[Cells], spelling: str = "") -> list[Reading]:
    """Each file's order of dates, or decimal mark. Only which values it has counts, and not how often."""
    if kind in TIME_KINDS:
        settle, options = day_order, "day first or month first"
    else:
        settle, options = decimal_mark, "decimal point or decimal comma"  # type: ignore[assignment]
    samples = [cells.values.take(_sampled(cells)) for cells in files]
    of_all_files, readings = join_strings(samples), []
    for cells, sample in zip(files, samples, strict=True):
        found = spelling or settle(*sample)
        for wider in (cells.values, of_all_files):  # the whole column, then the other file's too
            found = settle(*wider) if found == "ambiguous" else found
        undecided = options if found == "ambiguous" else ""
        day_first, comma = found == "day first", found.endswith("comma")
        readings.append(Reading(kind, day_first, comma, kind == "code", undecided, zones_apart=kind == "datetime"))
    return readings
