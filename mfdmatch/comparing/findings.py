"""Look more closely at the values that differ: their terms or, for quantities, how small their gap is."""

import math

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.distinct import hash_bytes, packed_keys
from mfdmatch.columns.edits import Scratch
from mfdmatch.columns.frequencies import Rarity, TermHabits
from mfdmatch.columns.records import NUMBER, TEXT, Records
from mfdmatch.columns.terms import LIGHT, add_terms, slot_of
from mfdmatch.comparing.comparisons import EQUALITY, WHOLE_ROW, Comparisons, of_column, spell
from mfdmatch.comparing.measures import memo_slot, new_memo, share_between
from mfdmatch.comparing.term_findings import new_tallies, write_findings
from mfdmatch.comparing.term_matcher import Matching, match_terms
from mfdmatch.comparing.vector import (
    A_GAP,
    CLOSENESS,
    DETAIL,
    EQUAL,
    FINDINGS,
    LETTERS_DIFFER,
    LEVEL,
    MARKS,
    NUMBERS,
    ONE_SIDED,
    REPLACED,
    ROUNDED,
    SWAPPED,
    TERMS,
)
from mfdmatch.rules.limits import quantity_gap

_SEEN, _MATCHED, _LEFT_ALONE = range(3)
_LEAST_SEEN = 3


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
def _differ_in_signs_alone(records: Records, rarity: Rarity, a: int, b: int) -> bool:
    """Whether two values that are not equal fold to one text, as `A-` and `A` do."""
    offsets, data = records.text
    if rarity.bitmaps[a] != rarity.bitmaps[b]:
        return False
    return hash_bytes(data[offsets[a] : offsets[a + 1]], 0) == hash_bytes(data[offsets[b] : offsets[b + 1]], 0)


@kernel
def _find(
    records: Records,
    rarity: Rarity,
    how: Comparisons,
    pairs: Array,
    facets: Array,
    matching: Matching,
    scratch: Scratch,
    tallies: Array,
    memo: Array,
    uses: Array,
    out: Array,
) -> None:
    """If `uses` has room, also count there what became of each term."""
    terms = matching.terms
    for pair in range(len(pairs)):
        for at in range(len(how.columns)):
            if facets[pair, at, LEVEL] <= EQUAL or how.comparators[at] == EQUALITY:
                continue
            column, found, a, b = how.columns[at], out[pair, at], -1, -1
            if column != WHOLE_ROW:
                other = how.partners[at] if facets[pair, at, DETAIL] == SWAPPED else column
                a, b = records.codes[pairs[pair, 0], column], records.codes[pairs[pair, 1], other]
                slot = memo_slot(a, b)
                if memo[slot, 0] == packed_keys(a, b) and not len(uses):
                    for finding in range(FINDINGS):
                        found[finding] = out[memo[slot, 1], at, finding]
                    continue
                memo[slot, 0], memo[slot, 1] = packed_keys(a, b), pair
            if column != WHOLE_ROW and records.engines[column] != TEXT:
                gap = quantity_gap(records, records.engines[column], a, b)
                if not math.isnan(gap):
                    between = share_between(records, rarity, column, a, b, gap) * rarity.present[column]
                    found[TERMS], found[CLOSENESS] = A_GAP, int(min(max(5 - math.log(between + 1e-4), 0.0) * 18, 255))
                    rounded = records.engines[column] == NUMBER and abs(gap) < 0.05 * abs(records.number[a])
                    found[NUMBERS] = ROUNDED * (rounded and _is_rounded(records.number[a], records.number[b]))
                continue
            row, middle, count = of_column(rarity.term_rows, column), 0, 0
            if row < 0:
                continue
            for side in range(2):
                length = spell(records, records.codes[pairs[pair, side]], b if side else a, how.pooled, scratch.first)
                middle, count = count, add_terms(scratch.first[:length], terms, count)
            if 0 < middle < count:
                marks = match_terms(matching, middle, count, how.personal[at], scratch)
                facts = rarity.term_facts[row]
                write_findings(matching, middle, count, marks, facts, rarity.rarest_terms[row], tallies, found)
                if column != WHOLE_ROW and _differ_in_signs_alone(records, rarity, a, b):
                    found[TERMS], found[MARKS] = REPLACED, LETTERS_DIFFER
                for term in range(count if len(uses) else 0):
                    own, matched = uses[row, slot_of(terms.hashes[term], len(facts))], matching.credits[term] > 0
                    own[_SEEN], own[_MATCHED] = own[_SEEN] + 1, own[_MATCHED] + matched
                    own[_LEFT_ALONE] += not matched and terms.kinds[term] != LIGHT and found[TERMS] == ONE_SIDED


def findings_of(
    records: Records,
    rarity: Rarity,
    how: Comparisons,
    pairs: Array,
    facets: Array,
    matching: Matching,
    scratch: Scratch,
    uses: Array | None = None,
) -> Array:
    out = np.zeros((len(pairs), len(how.columns), FINDINGS), np.uint8)
    uses = np.zeros((0, 0, 3), np.int32) if uses is None else uses
    _find(records, rarity, how, pairs, facets, matching, scratch, new_tallies(), new_memo(), uses, out)
    return out


def habits_from(uses: Array) -> TermHabits:
    """How often each term is matched where two near values differ, and how often it is the only kind of difference."""
    places = np.flatnonzero(uses[:, :, _SEEN] >= _LEAST_SEEN)
    seen, matched, alone = uses.reshape(-1, 3)[places].T
    rates = np.stack([(matched + 2) / (seen + 4), np.sqrt(alone.clip(1) - 1) / np.sqrt(seen + 2)], axis=1)
    return TermHabits(places, (rates * 255).astype(np.uint8))
