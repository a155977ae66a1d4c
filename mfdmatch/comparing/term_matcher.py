"""The weighted term matcher of the default method: which terms two texts share, and which are left over."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, popcount
from mfdmatch.columns.edits import Scratch, shared_ends
from mfdmatch.columns.frequencies import KEPT_RATE, OPTIONAL_RATE, STEPS_PER_NAT, TERM_SURPRISAL
from mfdmatch.columns.knowledge import nickname_pairs
from mfdmatch.columns.terms import (
    CODE,
    GENERATION,
    LIGHT,
    MOST_TERMS,
    NUMBER,
    PAIR,
    WORD,
    Terms,
    hash_of,
    new_terms,
    slot_of,
)
from mfdmatch.comparing.alignment import BY_BOTH, Bitmaps, Letters, align, lowest_bit
from mfdmatch.comparing.vector import (
    ABBREVIATED,
    ACRONYM,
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
    NICKNAME,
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

_NICKNAME_SLOTS = 1 << 20  # bits, for a few thousand pairs
_SHORT_FORM = 0.79  # the credit for an initial, abbreviation or nickname
_LIGHT_WEIGHT = 2
_TYPO_LEAD = 2.3 * STEPS_PER_NAT  # a typo is at least ten times rarer than its source
# Tallied for each side.
_TOTAL, _CREDITED, _LEFT, _LIGHT_LEFT, _RAREST, _FIRMEST, _NUMBERS, _NUMBERS_LEFT, _CODES, _CODES_LEFT = range(10)
_LETTERS_LEFT, _GENERATIONS_LEFT, _TALLIES = range(10, 13)


class Matching(NamedTuple):
    """One thread's working memory. The first text has the terms up to some `middle`, and the second the rest."""

    terms: Terms
    bitmaps: Bitmaps
    names: Array  # for each term, the first that is spelled the same
    credits: Array  # for each term, how well it is matched, from 0 to 1
    partners: Array  # the place of its match
    ends: Array  # side, first or last letter, its low bits -> a bit for each such term; all zero between pairs
    worth_a_look: Array  # for each term, a bit for each of the other side that has its first or last letter
    counts: Array  # `middle`, and how many terms there are in all
    tallies: Array
    nicknames: Array


@helper
def _nickname_slot(a: int, b: int) -> int:
    return slot_of((min(a, b) * 31 + max(a, b)) & 0xFFFFFFFFFF, _NICKNAME_SLOTS * 8)


@cache
def _nickname_bits() -> Array:
    hashes = cache(hash_of)
    slots = np.array([_nickname_slot(hashes(name), hashes(nickname)) for name, nickname in nickname_pairs()])
    bits = np.zeros(_NICKNAME_SLOTS, np.uint8)
    np.bitwise_or.at(bits, slots >> 3, (1 << (slots & 7)).astype(np.uint8))
    return bits


def new_matching(with_nicknames: bool) -> Matching:
    terms, room = new_terms(), 2 * MOST_TERMS + 1
    bitmaps = Bitmaps(np.arange(room + 1), np.zeros(room, np.int32), terms.bitmaps, np.zeros(room, np.int64))
    names, partners = np.empty((2, room), np.int32)
    nicknames = _nickname_bits() if with_nicknames else np.zeros(0, np.uint8)
    return Matching(
        terms,
        bitmaps,
        names,
        np.empty(room),
        partners,
        np.zeros((2, 2, 64), np.int64),
        np.empty(room, np.int64),
        np.zeros(2, np.int64),
        np.empty((2, _TALLIES)),
        nicknames,
    )


@helper
def _is_short_for(short: Array, long: Array) -> bool:
    """Whether a word starts another, or keeps its first and last letters and some between, as `mgmt` does."""
    kept = 0
    for point in long:
        kept += kept < len(short) and point == short[kept]
    return shared_ends(short, long)[0] == len(short) or (kept == len(short) and short[-1] == long[-1] and kept > 1)


@helper
def _run_spelling(terms: Terms, word: Array, start: int, stop: int) -> tuple[int, bool]:
    """Where the terms from `start` end that spell a word when run together or by their initials, or 0; and which."""
    joined = terms.points[terms.starts[start] : min(terms.starts[start] + len(word), terms.starts[stop])]
    if len(joined) == len(word) and shared_ends(word, joined)[0] == len(word):
        for end in range(start + 2, stop + 1):
            if terms.starts[end] == terms.starts[start] + len(word):
                return end, False
    read = 0
    for term in range(start, stop if 2 <= len(word) <= 6 else 0):
        if terms.kinds[term] == WORD and terms.points[terms.starts[term]] == word[read]:
            read += 1
            if read == len(word):
                return term + 1, True
        elif terms.starts[term + 1] - terms.starts[term] > 3:  # `of` and `the` may be passed over
            break
    return 0, False


@helper
def _match_left_overs(matching: Matching, middle: int, count: int, is_person: bool) -> tuple[int, bool]:
    """Match terms that are run together, cut short or nicknames. Returns the mark, and if a code is within another."""
    terms, credits, mark, within = matching.terms, matching.credits, 0, False
    for term in range(count):
        first, last = (middle, count) if term < middle else (0, middle)
        word, kind = terms.points[terms.starts[term] : terms.starts[term + 1]], terms.kinds[term]
        bits = (1 << last - first) - 1 if is_person else matching.worth_a_look[term]
        bits *= credits[term] < 1 and kind != PAIR
        while bits:
            other, bits = first + lowest_bit(bits), bits & bits - 1
            if kind != CODE and (
                credits[other] == 1 or not (is_person or terms.points[terms.starts[other]] == word[0])
            ):
                continue
            theirs, end, credit = terms.points[terms.starts[other] : terms.starts[other + 1]], 0, _SHORT_FORM
            if theirs[0] == word[0]:
                end, by_initials = _run_spelling(terms, word, other, last)
                end *= not (by_initials and credits[term])
                credit, mark = _SHORT_FORM if by_initials else 1.0, max(mark, ACRONYM * (by_initials and end > 0))
            if not (end or credits[term] or credits[other]):
                credit, words = _SHORT_FORM, kind == WORD and terms.kinds[other] == WORD
                slot = _nickname_slot(terms.hashes[term], terms.hashes[other])
                if words and is_person and matching.nicknames[slot >> 3] >> (slot & 7) & 1:
                    end, mark = other + 1, NICKNAME
                elif words and theirs[0] == word[0] and (3 - 2 * is_person) <= len(word) < len(theirs):
                    end = (other + 1) * _is_short_for(word, theirs)
                    mark = max(mark, ABBREVIATED * (end > 0))
            if not end and kind == CODE and credits[other] < 1 and 4 <= len(word) < len(theirs):
                prefix, suffix = shared_ends(word, theirs)
                if max(prefix, suffix) == len(word):
                    end, credit, credits[other], within = other + 1, _SHORT_FORM, 0.0, True
            if end:
                credits[term], matching.partners[term] = credit, other
                for part in range(other, end):
                    if credits[part] < credit:
                        credits[part], matching.partners[part] = credit, term
                break
    return mark, within


@helper
def match_terms(matching: Matching, middle: int, count: int, is_person: bool, scratch: Scratch) -> tuple[int, bool]:
    """Give each term its credit and partner."""
    terms, names, ends = matching.terms, matching.names, matching.ends
    matching.counts[0], matching.counts[1] = middle, count
    for turn in range(3):  # list the terms by their ends, look up the other side's, and clear the lists
        for term in range(count):
            side = int(term >= middle)
            first, last = terms.points[terms.starts[term]] & 63, terms.points[terms.starts[term + 1] - 1] & 63
            if turn == 0:
                names[term], matching.bitmaps.sizes[term] = term, popcount(terms.bitmaps[term])
                for own in range(side + 1):
                    bits = ends[own, 0, first] & ends[own, 1, last]
                    while bits:
                        earlier, bits = own * middle + lowest_bit(bits), bits & bits - 1
                        names[term] = names[earlier] if terms.hashes[earlier] == terms.hashes[term] else names[term]
                ends[side, 0, first] |= 1 << term - side * middle
                ends[side, 1, last] |= 1 << term - side * middle
            elif turn == 1:
                matching.worth_a_look[term] = ends[1 - side, 0, first] | ends[1 - side, 1, last]
            else:
                ends[side, 0, first] = ends[side, 1, last] = 0
    letters, left, right = Letters(terms.starts, terms.points), names[:middle], names[middle:count]
    align(
        letters,
        matching.bitmaps,
        BY_BOTH,
        left,
        right,
        matching.worth_a_look,
        matching.credits,
        matching.partners,
        scratch,
    )
    return _match_left_overs(matching, middle, count, is_person)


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
    matching: Matching, middle: int, count: int, marks: tuple[int, bool], facts: Array, rarest: int, out: Array
) -> None:
    """Sum up matched terms. `facts` has a row for each slot of the column, and `rarest` is its highest surprisal."""
    terms, credits, tallies, scale = matching.terms, matching.credits, matching.tallies, 1 / (rarest + 1)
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
            if credit != _SHORT_FORM and CODE in (kind, terms.kinds[partner]):  # one character makes another model
                credit, credits[term], near_codes = 0.0, 0.0, True
            elif credit != _SHORT_FORM and both_usual:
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
