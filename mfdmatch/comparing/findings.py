"""Look more closely at the values that differ: their terms or, for quantities, how small their gap is."""

import math
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.columns.distinct import hash_bytes
from mfdmatch.columns.edits import LONGEST, Scratch
from mfdmatch.columns.frequencies import Rarity, TermHabits
from mfdmatch.columns.records import NUMBER, Records
from mfdmatch.columns.terms import LIGHT, add_terms, slot_of
from mfdmatch.comparing.measures import share_between
from mfdmatch.comparing.term_findings import new_tallies, write_findings
from mfdmatch.comparing.term_matcher import Matching, match_terms, new_matching
from mfdmatch.comparing.vector import (
    A_GAP,
    CLOSENESS,
    LETTERS_DIFFER,
    MARKS,
    NUMBERS,
    ONE_SIDED,
    REPLACED,
    ROUNDED,
    TERMS,
)

_SEEN, _MATCHED, _LEFT_ALONE = range(3)
_LEAST_SEEN = 3


class Finder(NamedTuple):
    """One thread's working memory."""

    matching: Matching
    tallies: Array
    uses: Array  # if it has room, what became of each term is counted here: row, slot -> _SEEN, _MATCHED, _LEFT_ALONE


def new_finder(with_nicknames: bool, counted: tuple[int, ...] = (0, 0)) -> Finder:
    return Finder(new_matching(with_nicknames), new_tallies(), np.zeros((*counted, 3), np.int32))


@helper
def _is_rounded(a: float, b: float) -> bool:
    """Whether one number is the other, cut to two or more digits."""
    scale = 10.0 ** (1 - math.floor(math.log10(max(abs(a), abs(b)))))
    for _ in range(7):
        for short, long in ((a * scale, b * scale), (b * scale, a * scale)):
            if abs(short - math.floor(short + 0.5)) < 1e-6 and abs(short - long) <= 0.500001:
                return True
        scale *= 10
    return False


@helper
def differ_in_signs_alone(records: Records, rarity: Rarity, a: int, b: int) -> bool:
    """Whether two values that are not equal fold to one text, as `A-` and `A` do."""
    offsets, data = records.text
    if rarity.bitmaps[a] != rarity.bitmaps[b] or offsets[a + 1] - offsets[a] >= LONGEST:  # it may have been cut
        return False
    return hash_bytes(data, offsets[a], offsets[a + 1], 0) == hash_bytes(data, offsets[b], offsets[b + 1], 0)


@helper
def find_in_gap(records: Records, rarity: Rarity, column: int, a: int, b: int, gap: float, found: Array) -> None:
    if not math.isnan(gap):
        between = share_between(records, rarity, column, a, b, gap) * rarity.present[column]
        found[TERMS], found[CLOSENESS] = A_GAP, int(min(max(5 - math.log(between + 1e-4), 0.0) * 18, 255))
        rounded = records.engines[column] == NUMBER and abs(gap) < 0.05 * abs(records.number[a])
        found[NUMBERS] = ROUNDED * (rounded and _is_rounded(records.number[a], records.number[b]))


@helper
def find_in_terms(
    rarity: Rarity,
    row: int,
    texts: tuple[Array, Array],
    is_person: bool,
    by_signs_alone: bool,
    finder: Finder,
    scratch: Scratch,
    found: Array,
) -> None:
    """`row` is the column's among the facts of terms."""
    matching, terms, facts, middle, count = finder.matching, finder.matching.terms, rarity.term_facts[row], 0, 0
    for text in texts:
        middle, count = count, add_terms(text, terms, count)
    if 0 < middle < count:
        marks = match_terms(matching, middle, count, is_person, scratch)
        write_findings(matching, middle, count, marks, facts, rarity.rarest_terms[row], finder.tallies, found)
        if by_signs_alone:
            found[TERMS], found[MARKS] = REPLACED, LETTERS_DIFFER
        for term in range(count if len(finder.uses) else 0):
            own, matched = finder.uses[row, slot_of(terms.hashes[term], len(facts))], matching.credits[term] > 0
            own[_SEEN], own[_MATCHED] = own[_SEEN] + 1, own[_MATCHED] + matched
            own[_LEFT_ALONE] += not matched and terms.kinds[term] != LIGHT and found[TERMS] == ONE_SIDED


def habits_from(uses: Array) -> TermHabits:
    """How often each term is matched where two near values differ, and how often it is the only kind of difference."""
    places = np.flatnonzero(uses[:, :, _SEEN] >= _LEAST_SEEN)
    seen, matched, alone = uses.reshape(-1, 3)[places].T
    rates = np.stack([(matched + 2) / (seen + 4), np.sqrt(alone.clip(1) - 1) / np.sqrt(seen + 2)], axis=1)
    return TermHabits(places, (rates * 255).astype(np.uint8))
