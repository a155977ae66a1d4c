"""How common each value is. Counting is fitting; `rarity_of` applies the counts to any records."""

import math
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_parallel, kernel
from mfdmatch.columns.codes import counts_of
from mfdmatch.columns.distinct import Numbering, Strings
from mfdmatch.columns.edits import LONGEST, Scratch, decode, new_scratch
from mfdmatch.columns.grams import GRAM_SLOTS, hash_grams, write_bitmaps
from mfdmatch.columns.records import CLOCK, MOMENT, NUMBER, PLACE, TEXT, Records, first_records, text_sizes
from mfdmatch.columns.terms import Terms, add_terms, new_terms, slot_of, term_slots
from mfdmatch.columns.times import HAS_DATE, HAS_YEAR, time_gap

STEPS_PER_NAT = 8  # surprisals are stored in a byte
RAREST = 2  # a value seen once or twice is as rare as it gets, and is not stored
TERM_SURPRISAL, KEPT_RATE, OPTIONAL_RATE = range(3)
_KM_A_DEGREE = 111
_QUANTILES = 512
SCALE_SAMPLE = 50_000
_VALUES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Counts:
    """One column's counts, over records. Those of parts of a table add up to the whole's."""

    present: int
    keys: Array
    counts: Array
    grams: Array  # by slot; empty unless the column is compared by words
    terms: Array  # by slot; empty unless its terms are matched

    def without_rarest(self) -> "Counts":
        kept = np.flatnonzero(self.counts > RAREST)
        return replace(self, keys=self.keys[kept], counts=self.counts[kept])


@dataclass(frozen=True)
class Scale:
    """How one column's quantities are spread. A sample of the records is enough to fit it."""

    quantiles: Array  # empty for text
    centre: float = 0.0  # a typical full time, which lends its year or date to values that lack them
    unit: float = 1.0  # the smallest gap worth telling apart
    relative: bool = False  # gaps are shares of the value
    typos: bool = False  # so many values are possible that one wrong digit is telling


class TermHabits(NamedTuple):
    """How the commoner terms fare between near neighbours: `Ltd` is often left over, and a model's number seldom."""

    places: Array  # among the slots of all columns with terms, and of the whole row
    rates: Array  # for each place: KEPT_RATE and OPTIONAL_RATE


NO_HABITS = TermHabits(np.empty(0, np.int64), np.empty((0, 2), np.uint8))


@dataclass(frozen=True)
class Frequencies:
    records: int
    counts: list[Counts]
    scales: list[Scale]
    habits: TermHabits = NO_HABITS


class Rarity(NamedTuple):
    surprisal: Array  # for each value: -log of its share of the column
    rank: Array  # for each quantity: the share of the column below it; -1 if it did not parse
    bitmaps: Array  # for each value; see write_bitmaps
    gram_weights: Array  # column, slot -> squared idf. The last row is for all columns together.
    term_facts: Array  # row, slot -> TERM_SURPRISAL, KEPT_RATE, OPTIONAL_RATE
    rarest_terms: Array  # for each of those rows: the highest surprisal
    term_rows: Array  # for each column and then for all together: its row, or -1
    rarest: Array  # from here on, for each column: the highest surprisal
    units: Array
    relative: Array
    typos: Array
    present: Array
    spreads: Array  # of places, in km


def value_counts(records: Records, column: int) -> Array:
    """For each of a column's values, how many records have it."""
    values = records.values(column)
    return counts_of(records.codes, values.stop - values.start, column, values.start)


@kernel
def _count_pieces(
    text: Strings, first: int, counts: Array, scratch: Scratch, found: Terms, grams: Array, terms: Array
) -> None:
    for value in range(len(counts)):
        spelling = scratch.first[: decode(text, first + value, scratch.first[: LONGEST - 1])]
        for slot in scratch.second[: hash_grams(spelling, scratch.second) if len(grams) else 0]:
            grams[slot] += counts[value]
        for term in found.hashes[: add_terms(spelling, found, 0) if len(terms) else 0]:
            terms[slot_of(term, len(terms))] += counts[value]


@kernel
def _complete_times(seconds: Array, parts: Array, centre: float, positions: Array) -> None:
    for at in range(len(seconds)):
        if not math.isnan(seconds[at]) and not parts[at] & HAS_YEAR:
            positions[at] = centre + time_gap(centre, math.nan, 7, seconds[at], math.nan, parts[at], False)


def positions_of(records: Records, column: int, centre: float) -> Array:
    """A column's values on one axis."""
    values = records.values(column)
    positions = records.number[values].copy()
    if records.engines[column] == MOMENT:
        _complete_times(records.number[values], records.parts[values], centre, positions)
    return positions


def fit_scale(records: Records, column: int) -> Scale:
    engine = records.engines[column]
    codes = (
        records.codes[first_records(records.file_sizes, SCALE_SAMPLE), column] if engine != TEXT else np.empty(0, int)
    )
    codes = codes[codes >= 0]
    codes = codes[~np.isnan(records.number[codes])]
    if engine == TEXT or not len(codes):
        return Scale(np.empty(0))
    completeness = records.parts[codes] & (HAS_YEAR | HAS_DATE)
    fullest = np.sort(records.number[codes[completeness == completeness.max()]])
    centre = float(fullest[len(fullest) // 2])
    positions = np.sort(positions_of(records, column, centre)[codes - records.starts[column]])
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
    unit = max(step, float(high - low) / 2**15)
    return Scale(quantiles, centre, unit, typos=bool(high - low >= 2000 * step))


def count_columns(records: Records, slots: list[tuple[int, int]]) -> list[Counts]:
    """`slots` has, for each column, how many there are for its grams and for its terms."""

    counts = in_parallel(partial(value_counts, records), range(len(slots)))
    sums = [[np.zeros(size, np.int32) for size in own] for own in slots]

    def count(stretch: tuple[int, int]) -> None:
        (column, start), own = stretch, [np.zeros_like(total) for total in sums[stretch[0]]]
        holders = counts[column][start : start + _VALUES_AT_ONCE]
        _count_pieces(records.text, records.starts[column] + start, holders, new_scratch(), new_terms(), *own)
        with adding:
            for total, part in zip(sums[column], own, strict=True):
                total += part

    counted, adding = [at for at, own in enumerate(slots) if any(own)], Lock()
    in_parallel(count, [(at, start) for at in counted for start in range(0, len(counts[at]), _VALUES_AT_ONCE)])
    return [Counts(int(own.sum()), records.keys[records.values(at)], own, *sums[at]) for at, own in enumerate(counts)]


def fit_frequencies(records: Records, by_grams: list[bool], by_terms: list[bool]) -> Frequencies:
    slots = [
        (GRAM_SLOTS * grams, term_slots(records.size) * terms) for grams, terms in zip(by_grams, by_terms, strict=True)
    ]
    counts = in_parallel(Counts.without_rarest, count_columns(records, slots))
    return Frequencies(records.size, counts, in_parallel(lambda at: fit_scale(records, at), range(len(slots))))


def _ranks(quantiles: Array, positions: Array) -> Array:
    """The share of the column below each position, with ties at their middle."""
    middles = np.searchsorted(quantiles, quantiles) + np.searchsorted(quantiles, quantiles, side="right")
    return np.interp(positions, quantiles, middles / (2 * len(quantiles)))


def _gram_weights(grams: Array, present: int) -> Array:
    common = np.flatnonzero(grams > RAREST)
    idf = np.log((present + 4) / np.append(grams[common], RAREST)).clip(0)
    squared = np.clip(idf**2 * 2, 1, 255).astype(np.uint8)
    weights = np.full(len(grams), squared[-1])
    weights[common] = squared[:-1]
    return weights


def _steps(share: Array) -> Array:
    return (np.log(share) * -STEPS_PER_NAT).clip(0, 255).astype(np.uint8)


def _spread(latitudes: Array) -> float:
    middle = latitudes[len(latitudes) // 10 : len(latitudes) * 9 // 10]
    return max(1.0, _KM_A_DEGREE * float(middle[-1] - middle[0])) if len(middle) else 1.0


def _term_facts(frequencies: Frequencies) -> tuple[Array, Array, Array]:
    counted = {at: (counts.terms, counts.present) for at, counts in enumerate(frequencies.counts) if len(counts.terms)}
    if worded := [counts.terms for counts in frequencies.counts if len(counts.terms) and len(counts.grams)]:
        counted[-1] = sum(worded[1:], worded[0]), frequencies.records
    facts = np.zeros((len(counted), max((len(terms) for terms, _ in counted.values()), default=0), 4), np.uint8)
    rarest = _steps(1 / (np.array([present for _, present in counted.values()]) + 20))
    for row, (terms, present) in enumerate(counted.values()):
        common = np.flatnonzero(terms > RAREST)
        facts[row].view(np.uint32)[:] = np.array([rarest[row], 128, 0, 0], np.uint8).view(np.uint32)
        facts[row, common, TERM_SURPRISAL] = _steps((terms[common] - 1) / (present + 20))
    facts.reshape(-1, 4)[frequencies.habits.places, KEPT_RATE : OPTIONAL_RATE + 1] = frequencies.habits.rates
    rows = np.full(len(frequencies.counts) + 1, -1, np.int32)
    rows[list(counted)] = np.arange(len(counted))
    return facts, rarest, rows


def with_habits(rarity: Rarity, frequencies: Frequencies) -> Rarity:
    return rarity._replace(term_facts=_term_facts(frequencies)[0])


def rarity_of(records: Records, frequencies: Frequencies) -> Rarity:
    surprisal, rank = np.zeros(len(records.keys), np.uint8), np.zeros(len(records.keys), np.float32)
    bitmaps = np.empty(len(records.keys), np.int64)
    gram_weights = np.zeros((len(frequencies.counts) + 1, GRAM_SLOTS), np.uint8)

    def shares(counts: Counts) -> Array:
        """Of each stored value, and last of any other. A small table understates how rare its values are."""
        return np.append(counts.counts - 1, RAREST - 1) / (counts.present + 20)

    def fill(column: int) -> None:
        counts, scale, values = frequencies.counts[column], frequencies.scales[column], records.values(column)
        surprisal[values] = _steps(shares(counts)).take(Numbering(counts.keys).find(records.keys[values]))
        write_bitmaps(records.text, values.start, bitmaps[values])
        if len(counts.grams):
            gram_weights[column] = _gram_weights(counts.grams, counts.present)
        if len(scale.quantiles):
            positions = positions_of(records, column, scale.centre)
            rank[values] = np.nan_to_num(_ranks(scale.quantiles, positions), nan=-1)
            if records.engines[column] in (MOMENT, CLOCK):  # one time has many spellings, counted apart
                near = _ranks(scale.quantiles, positions + scale.unit) - rank[values]
                surprisal[values] = np.minimum(surprisal[values], _steps(np.fmax(near, 1e-9)))

    in_parallel(fill, range(len(frequencies.counts)), text_sizes(records))
    if grams := [counts.grams for counts in frequencies.counts if len(counts.grams)]:
        gram_weights[-1] = _gram_weights(np.sum(grams, axis=0), frequencies.records)
    return Rarity(
        surprisal,
        rank,
        bitmaps,
        gram_weights,
        *_term_facts(frequencies),
        np.array([_steps(shares(counts))[-1] for counts in frequencies.counts], np.uint8),
        np.array([scale.unit for scale in frequencies.scales], np.float64),
        np.array([scale.relative for scale in frequencies.scales], np.bool_),
        np.array([scale.typos for scale in frequencies.scales], np.bool_),
        np.array([counts.present for counts in frequencies.counts], np.int64),
        np.array([_spread(scale.quantiles) for scale in frequencies.scales], np.float64),
    )
