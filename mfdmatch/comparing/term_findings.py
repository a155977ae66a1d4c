"""Sum up two texts' matched terms as findings of the comparison vector."""

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.columns.frequencies import KEPT_RATE, OPTIONAL_RATE, STEPS_PER_NAT, TERM_SURPRISAL
from mfdmatch.columns.terms import (
    CODE,
    GENERATION,
    LIGHT,
    NUMBER,
    WORD,
    slot_of,
)
from mfdmatch.comparing.term_matcher import SHORT_FORM, Matching
from mfdmatch.comparing.vector import (
    CODE_WITHIN,
    CODES,
    CODES_DIFFER,
    CODES_NEAR,
    FIRMEST_LEFT,
    FIRSTS,
    GENERATIONS_DIFFER,
    LETTERS_DIFFER,
    LONE_CODE,
    LONE_GENERATION,
    LONE_LETTER,
    LONE_NUMBERS,
    LOOSEST,
    MARKS,
    MATCHED,
    MORE_NUMBERS,
    NONE_SHARED,
    NUMBERS,
    NUMBERS_DIFFER,
    ONE_SIDED,
    ONLY_LIGHT,
    OPTIONAL,
    RAREST_LEFT,
    RAREST_MATCHED,
    RENUMBERED,
    REORDERED,
    REPLACED,
    SAME_CODES,
    SAME_NUMBERS,
    SAME_TERMS,
    SOME_CODES,
    SOME_NUMBERS_DIFFER,
    TERMS,
    TWO_SIDED,
    WEIGHT_MATCHED,
)

_LIGHT_WEIGHT = 2
_TYPO_LEAD = 2.3 * STEPS_PER_NAT  # a typo is at least ten times rarer than its source
# Tallied for each side.
_TOTAL, _CREDITED, _LEFT, _LIGHT_LEFT, _RAREST, _FIRMEST, _NUMBERS, _NUMBERS_LEFT, _CODES, _CODES_LEFT = range(10)
_LETTERS_LEFT, _GENERATIONS_LEFT, _TALLIES = range(10, 13)


def new_tallies() -> Array:
    return np.empty((2, _TALLIES))


@helper
def _in_one_place(matching: Matching, a: int, b: int, middle: int, count: int) -> bool:
    """Whether two terms, one of each text, come just before or just after terms that match."""
    names = matching.names
    before = a > 0 and b > middle and names[a - 1] == names[b - 1]
    return before or (a + 1 < middle and b + 1 < count and names[a + 1] == names[b + 1])


@helper
def _byte(amount: float) -> int:
    return int(min(max(amount, 0.0), 1.0) * 255)


@helper
def write_findings(
    matching: Matching,
    middle: int,
    count: int,
    marks: tuple[int, bool],
    facts: Array,
    rarest: int,
    tallies: Array,
    out: Array,
) -> None:
    """Sum up matched terms. `facts` has a row for each slot of the column, and `rarest` is its highest surprisal."""
    terms, credits, scale = matching.terms, matching.credits, 1 / (rarest + 1)
    for tally in range(_TALLIES):
        tallies[0, tally] = tallies[1, tally] = 0.0
    rarest_matched = loosest = 0.0
    optional, last_partner, reordered, near_codes = 255, -1, False, False
    for term in range(count):
        own, kind, credit = tallies[int(term >= middle)], terms.kinds[term], credits[term]
        known = facts[slot_of(terms.hashes[term], len(facts))]
        weight = float(_LIGHT_WEIGHT if kind == LIGHT else known[TERM_SURPRISAL] + 1)
        if 0 < credit < 1:
            partner = matching.partners[term]
            theirs = facts[slot_of(terms.hashes[partner], len(facts)), TERM_SURPRISAL] + 1.0
            both_usual = max(weight, theirs) <= rarest and abs(weight - theirs) < _TYPO_LEAD
            if credit != SHORT_FORM and CODE in (kind, terms.kinds[partner]):  # one character makes another model
                credit, credits[term], near_codes = 0.0, 0.0, True
            elif credit != SHORT_FORM and both_usual:
                credit /= 2
            loosest, weight = max(loosest, (1 - credit) * (credit > 0)), min(weight, theirs)
        own[_TOTAL], own[_CREDITED] = own[_TOTAL] + weight, own[_CREDITED] + weight * credit
        own[_NUMBERS], own[_CODES] = own[_NUMBERS] + (kind == NUMBER), own[_CODES] + (kind == CODE)
        if credit:
            rarest_matched = max(rarest_matched, weight * credit)
            if term < middle:
                reordered, last_partner = reordered or matching.partners[term] < last_partner, matching.partners[term]
        elif kind == LIGHT:
            own[_LIGHT_LEFT] += 1
        else:
            own[_LEFT], own[_RAREST] = own[_LEFT] + 1, max(own[_RAREST], weight)
            own[_FIRMEST], optional = max(own[_FIRMEST], known[KEPT_RATE]), min(optional, known[OPTIONAL_RATE])
            own[_NUMBERS_LEFT] += kind == NUMBER
            own[_CODES_LEFT] += kind == CODE
            own[_GENERATIONS_LEFT] += kind == GENERATION
            own[_LETTERS_LEFT] += kind == WORD and terms.starts[term + 1] - terms.starts[term] == 1

    replaced = renumbered = False
    one_each = tallies[0, _LEFT] == 1 and tallies[1, _LEFT] == 1
    for a in range(middle):
        for b in range(middle, count if not credits[a] and (one_each or terms.kinds[a] == NUMBER) else 0):
            if not credits[b] and terms.kinds[a] == terms.kinds[b] and _in_one_place(matching, a, b, middle, count):
                replaced, renumbered = True, renumbered or terms.kinds[a] == NUMBER

    one, other = tallies[0], tallies[1]
    sides_left, lights = int(one[_LEFT] > 0) + int(other[_LEFT] > 0), one[_LIGHT_LEFT] + other[_LIGHT_LEFT]
    if sides_left == 0:
        out[TERMS] = ONLY_LIGHT if lights else REORDERED if reordered else SAME_TERMS
    elif rarest_matched <= _LIGHT_WEIGHT and not (
        one[_LEFT] + lights < middle and other[_LEFT] + lights < count - middle
    ):
        out[TERMS] = NONE_SHARED
    else:
        out[TERMS] = (
            ONE_SIDED if sides_left == 1 else REPLACED if replaced and one[_LEFT] + other[_LEFT] == 2 else TWO_SIDED
        )

    fewest, most = min(one[_NUMBERS_LEFT], other[_NUMBERS_LEFT]), max(one[_NUMBERS_LEFT], other[_NUMBERS_LEFT])
    if fewest:
        out[NUMBERS] = (
            RENUMBERED if renumbered else SOME_NUMBERS_DIFFER if one[_NUMBERS_LEFT] < one[_NUMBERS] else NUMBERS_DIFFER
        )
    elif one[_NUMBERS] + other[_NUMBERS]:
        out[NUMBERS] = (MORE_NUMBERS if one[_NUMBERS] * other[_NUMBERS] else LONE_NUMBERS) if most else SAME_NUMBERS

    left, codes = one[_CODES_LEFT] + other[_CODES_LEFT], one[_CODES] + other[_CODES]
    if near_codes or (left == codes and one[_CODES] * other[_CODES]):
        out[CODES] = CODES_NEAR if near_codes else CODES_DIFFER
    elif codes:
        out[CODES] = LONE_CODE if left == codes else CODE_WITHIN if marks[1] else SOME_CODES if left else SAME_CODES

    if one[_GENERATIONS_LEFT] + other[_GENERATIONS_LEFT]:
        out[MARKS] = GENERATIONS_DIFFER if one[_GENERATIONS_LEFT] * other[_GENERATIONS_LEFT] else LONE_GENERATION
    elif one[_LETTERS_LEFT] * other[_LETTERS_LEFT]:
        out[MARKS] = LETTERS_DIFFER
    else:
        out[MARKS] = marks[0] if marks[0] else LONE_LETTER * (one[_LETTERS_LEFT] + other[_LETTERS_LEFT] > 0)

    for at, low, high in (
        (MATCHED, one[_CREDITED] / one[_TOTAL], other[_CREDITED] / other[_TOTAL]),
        (RAREST_LEFT, one[_RAREST] * scale, other[_RAREST] * scale),
        (FIRMEST_LEFT, one[_FIRMEST] / 255, other[_FIRMEST] / 255),
    ):
        out[at], out[at + 1] = _byte(min(low, high)), _byte(max(low, high))
    matched = min(one[_CREDITED], other[_CREDITED]) * scale
    out[OPTIONAL], out[RAREST_MATCHED] = optional * (sides_left > 0), _byte(rarest_matched * scale)
    out[WEIGHT_MATCHED], out[LOOSEST] = _byte(matched / (matched + 2)), _byte(loosest * 1.6)
    out[FIRSTS] = _byte((credits[0] + credits[middle]) / 2)
