"""How common each value is. Counting is fitting; `rarity_of` applies the counts to any records."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_parallel, kernel
from mfdmatch.columns.distinct import Numbering, Strings
from mfdmatch.columns.edits import Scratch, decode, new_scratch
from mfdmatch.columns.grams import GRAM_SLOTS, hash_grams, write_bitmaps
from mfdmatch.columns.records import CLOCK, MOMENT, NUMBER, PLACE, TEXT, Records
from mfdmatch.columns.times import HAS_DATE, HAS_YEAR, time_gap

STEPS_PER_NAT = 8  # surprisals are stored in a byte
RAREST = 2  # a value seen once or twice is as rare as it gets, and is not stored
_QUANTILES = 512
_SCALE_SAMPLE = 50_000


@dataclass(frozen=True)
class Counts:
    """One column's counts, over records. Those of parts of a table add up to the whole's."""

    present: int
    keys: Array
    counts: Array
    grams: Array  # by slot; empty unless the column is compared by words

    def without_rarest(self) -> "Counts":
        return Counts(self.present, self.keys[self.counts > RAREST], self.counts[self.counts > RAREST], self.grams)


@dataclass(frozen=True)
class Scale:
    """How one column's quantities are spread. A sample of the records is enough to fit it."""

    quantiles: Array  # empty for text
    centre: float = 0.0  # a typical full time, which lends its year or date to values that lack them
    unit: float = 1.0  # the smallest gap worth telling apart
    relative: bool = False  # gaps are shares of the value
    single_day: bool = False  # times that are mostly of one day, so that the clock says more than the date
    typos: bool = False  # so many values are possible that one wrong digit is telling


@dataclass(frozen=True)
class Frequencies:
    records: int
    counts: list[Counts]
    scales: list[Scale]


class Rarity(NamedTuple):
    surprisal: Array  # for each value: -log of its share of the column
    rank: Array  # for each quantity: the share of the column below it; -1 if it did not parse
    bitmaps: Array  # for each value; see write_bitmaps
    gram_weights: Array  # column, slot -> squared idf. The last row is for all columns together.
    rarest: Array  # from here on, for each column: the highest surprisal
    units: Array
    relative: Array
    typos: Array
    single_day: Array


@kernel
def _count_values(codes: Array, counts: Array) -> None:
    for record in range(len(codes)):
        for code in codes[record]:
            if code >= 0:
                counts[code] += 1


def value_counts(records: Records) -> Array:
    counts = np.zeros(len(records.keys), np.int32)
    _count_values(records.codes, counts)
    return counts


@kernel
def _count_grams(text: Strings, first: int, counts: Array, scratch: Scratch, totals: Array) -> None:
    for value in range(len(counts)):
        length = decode(text, first + value, scratch.first[:-1])
        for slot in scratch.second[: hash_grams(scratch.first[:length], scratch.second)]:
            totals[slot] += counts[value]


@kernel
def _complete_times(seconds: Array, parts: Array, centre: float, positions: Array) -> None:
    for at in range(len(seconds)):
        if not math.isnan(seconds[at]) and not parts[at] & HAS_YEAR:
            positions[at] = centre + time_gap(centre, math.nan, 7, seconds[at], math.nan, parts[at], False)


def _positions(records: Records, column: int, centre: float) -> Array:
    """A column's values on one axis."""
    values = records.values(column)
    positions = records.number[values].copy()
    if records.engines[column] == MOMENT:
        _complete_times(records.number[values], records.parts[values], centre, positions)
    return positions


def fit_scale(records: Records, column: int) -> Scale:
    engine = records.engines[column]
    codes = records.codes[:: records.size // _SCALE_SAMPLE + 1, column]
    codes = codes[codes >= 0]
    codes = codes[~np.isnan(records.number[codes])]
    if engine == TEXT or not len(codes):
        return Scale(np.empty(0))
    completeness = records.parts[codes] & (HAS_YEAR | HAS_DATE)
    fullest = np.sort(records.number[codes[completeness == completeness.max()]])
    centre = float(fullest[len(fullest) // 2])
    positions = np.sort(_positions(records, column, centre)[codes - records.starts[column]])
    quantiles = positions[np.linspace(0, len(positions) - 1, _QUANTILES + 1).astype(int)]
    low, high = quantiles[_QUANTILES // 10], quantiles[-_QUANTILES // 10]
    steps = np.diff(positions)
    step = float(np.sort(steps[steps > 0])[(steps > 0).sum() // 10]) if steps.any() else 1.0
    sizes = np.abs(quantiles[quantiles != 0])
    if (
        engine == NUMBER
        and len(sizes) > 9
        and np.sort(sizes)[len(sizes) * 9 // 10] > 8 * np.sort(sizes)[len(sizes) // 10]
    ):
        return Scale(quantiles, centre, 2.0**-11, relative=True, typos=bool(high >= 1e5))
    if engine == PLACE:
        return Scale(quantiles, centre, 0.01)
    if engine in (MOMENT, CLOCK):
        step = min(step, 60.0 if (positions % 86400).any() else 86400.0)
    single_day = bool(engine == MOMENT and step <= 60 and high - low < 86400)
    unit = max(step, float(high - low) / 2**15)
    return Scale(quantiles, centre, unit, single_day=single_day, typos=bool(high - low >= 2000 * step))


def count_columns(records: Records, by_words: list[bool]) -> list[Counts]:
    counts = value_counts(records)

    def count(column: int) -> Counts:
        values, grams = records.values(column), np.zeros(GRAM_SLOTS if by_words[column] else 0, np.int64)
        if by_words[column]:
            _count_grams(records.text, values.start, counts[values], new_scratch(), grams)
        return Counts(int(counts[values].sum()), records.keys[values], counts[values], grams)

    return in_parallel(count, range(len(by_words)))


def fit_frequencies(records: Records, by_words: list[bool]) -> Frequencies:
    counts = [column.without_rarest() for column in count_columns(records, by_words)]
    return Frequencies(records.size, counts, in_parallel(lambda at: fit_scale(records, at), range(len(by_words))))


def _ranks(quantiles: Array, positions: Array) -> Array:
    """The share of the column below each position, with ties at their middle."""
    middles = np.searchsorted(quantiles, quantiles) + np.searchsorted(quantiles, quantiles, side="right")
    return np.interp(positions, quantiles, middles / (2 * len(quantiles)))


def _gram_weights(grams: Array, present: int) -> Array:
    return np.clip(np.log((present + 4) / np.maximum(grams, RAREST)).clip(0) ** 2 * 2, 1, 255).astype(np.uint8)


def rarity_of(records: Records, frequencies: Frequencies) -> Rarity:
    surprisal, rank = np.zeros(len(records.keys), np.uint8), np.zeros(len(records.keys), np.float32)
    bitmaps = np.empty(len(records.keys), np.int64)
    gram_weights = np.zeros((len(frequencies.counts) + 1, GRAM_SLOTS), np.uint8)

    def steps(share: Array) -> Array:
        return (np.log(share) * -STEPS_PER_NAT).clip(0, 255).astype(np.uint8)

    def shares(counts: Counts) -> Array:
        """Of each stored value, and last of any other. A small table understates how rare its values are."""
        return np.append(counts.counts - 1, RAREST - 1) / (counts.present + 20)

    def fill(column: int) -> None:
        counts, scale, values = frequencies.counts[column], frequencies.scales[column], records.values(column)
        surprisal[values] = steps(shares(counts))[Numbering(counts.keys).find(records.keys[values])]
        write_bitmaps(records.text, values.start, bitmaps[values])
        if len(counts.grams):
            gram_weights[column] = _gram_weights(counts.grams, counts.present)
        if len(scale.quantiles):
            positions = _positions(records, column, scale.centre)
            rank[values] = np.nan_to_num(_ranks(scale.quantiles, positions), nan=-1)
            if records.engines[column] in (MOMENT, CLOCK):  # one time has many spellings, counted apart
                near = _ranks(scale.quantiles, positions + scale.unit) - rank[values]
                surprisal[values] = np.minimum(surprisal[values], steps(np.fmax(near, 1e-9)))

    in_parallel(fill, range(len(frequencies.counts)))
    if grams := [counts.grams for counts in frequencies.counts if len(counts.grams)]:
        gram_weights[-1] = _gram_weights(np.sum(grams, axis=0), frequencies.records)
    return Rarity(
        surprisal,
        rank,
        bitmaps,
        gram_weights,
        np.array([steps(shares(counts))[-1] for counts in frequencies.counts], np.uint8),
        np.array([scale.unit for scale in frequencies.scales], np.float64),
        np.array([scale.relative for scale in frequencies.scales], np.bool_),
        np.array([scale.typos for scale in frequencies.scales], np.bool_),
        np.array([scale.single_day for scale in frequencies.scales], np.bool_),
    )
