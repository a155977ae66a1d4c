"""The weighted term matcher of the default method: which terms two texts share, and which are left over."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, popcount
from mfdmatch.columns.edits import Scratch, shared_ends
from mfdmatch.columns.knowledge import nickname_pairs
from mfdmatch.columns.terms import (
    CODE,
    MOST_TERMS,
    PAIR,
    WORD,
    Terms,
    hashes_of,
    new_terms,
    slot_of,
)
from mfdmatch.comparing.alignment import BY_BOTH, Bitmaps, Letters, align, lowest_bit
from mfdmatch.comparing.vector import (
    ABBREVIATED,
    ACRONYM,
    NICKNAME,
)

_NICKNAME_SLOTS = 1 << 20  # bits, for a few thousand pairs
SHORT_FORM = 0.79  # the credit for an initial, abbreviation or nickname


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
    nicknames: Array


@helper
def _nickname_slot(low: Any, high: Any) -> Any:
    return slot_of((low * 31 + high) & 0xFFFFFFFFFF, _NICKNAME_SLOTS * 8)


@cache
def _nickname_bits() -> Array:
    slots = _nickname_slot(*np.sort([hashes_of(names) for names in zip(*nickname_pairs(), strict=True)], axis=0))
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
        nicknames,
    )


@helper
def _is_short_for(short: Array, long: Array) -> bool:
    """Whether a word starts another, or keeps its first and last letters and some between, as `mgmt` does."""
    kept = 0
    for point in long:
        kept += kept < len(short) and point == short[kept]
    prefix, suffix = shared_ends(short, long)
    return prefix == len(short) or (kept == len(short) and suffix > 0 and kept > 1)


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
            theirs, end, credit = terms.points[terms.starts[other] : terms.starts[other + 1]], 0, SHORT_FORM
            if theirs[0] == word[0]:
                end, by_initials = _run_spelling(terms, word, other, last)
                end *= not (by_initials and credits[term])
                credit, mark = SHORT_FORM if by_initials else 1.0, max(mark, ACRONYM * (by_initials and end > 0))
            if not (end or credits[term] or credits[other]):
                credit, words = SHORT_FORM, kind == WORD and terms.kinds[other] == WORD
                a, b = terms.hashes[term], terms.hashes[other]
                slot = _nickname_slot(min(a, b), max(a, b))
                if words and is_person and matching.nicknames[slot >> 3] >> (slot & 7) & 1:
                    end, mark = other + 1, NICKNAME
                elif words and theirs[0] == word[0] and (3 - 2 * is_person) <= len(word) < len(theirs):
                    end = (other + 1) * _is_short_for(word, theirs)
                    mark = max(mark, ABBREVIATED * (end > 0))
            if not end and kind == CODE and credits[other] < 1 and 4 <= len(word) < len(theirs):
                prefix, suffix = shared_ends(word, theirs)
                if max(prefix, suffix) == len(word):
                    end, credit, credits[other], within = other + 1, SHORT_FORM, 0.0, True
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
