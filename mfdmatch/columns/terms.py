"""Split standard text into terms: words, numbers, model codes and, in scripts without spaces, pairs of characters.

`64GB` and `14A` are a number and a word; `xt20` is a code. A term is counted in a slot that its content alone decides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.columns import knowledge
from mfdmatch.columns.edits import LONGEST
from mfdmatch.columns.grams import DENSE_SCRIPTS
from mfdmatch.columns.normalise import JOINT, SPACE, is_digit

WORD, NUMBER, CODE, PAIR, LIGHT, GENERATION = range(6)
MOST_TERMS = 48  # of one text
_LIGHT_MARK, _GENERATION_MARK, _POINT, _ZERO = map(ord, (knowledge.LIGHT, knowledge.GENERATION, ".", "0"))
_LONGEST_UNIT = 4
_HASH_MASK = (1 << 40) - 1


class Terms(NamedTuple):
    """The terms of two texts. Term i is spelled points[starts[i]:starts[i + 1]]."""

    starts: Array
    points: Array
    hashes: Array
    kinds: Array
    bitmaps: Array  # of its padded bigrams; empty where a near spelling would be another term


def new_terms() -> Terms:
    starts, hashes, kinds, bitmaps = np.zeros((4, 2 * MOST_TERMS + 1), np.int64)
    return Terms(starts, np.empty(4 * LONGEST, np.int32), hashes, kinds, bitmaps)


def term_slots(records: int) -> int:
    """Enough that a rare term seldom shares its slot with a common one."""
    return 1 << (14 if records < 600 else 16 if records < 6000 else 18)


@helper
def extended_hash(state: int, point: int) -> int:
    return (state * 0x10193 + point + (state >> 23)) & _HASH_MASK


@helper
def slot_of(term_hash: int, slots: int) -> int:
    return term_hash * 0x61C887 >> 21 & slots - 1


@helper
def _next_term(text: Array, at: int) -> tuple[int, int, int, int]:
    """The kind, start and stop of the term at a position, and where the one after it may start."""
    if text[at] >= DENSE_SCRIPTS:
        stop = at + 1 + (at + 1 < len(text) and text[at + 1] >= DENSE_SCRIPTS)
        return PAIR, at, stop, at + 1 if stop < len(text) and text[stop] >= DENSE_SCRIPTS else stop
    kind = LIGHT if text[at] == _LIGHT_MARK else GENERATION if text[at] == _GENERATION_MARK else WORD
    start = stop = leading = at + (kind != WORD)
    digits = 0
    while stop < len(text) and JOINT < text[stop] < DENSE_SCRIPTS:
        numeric = is_digit(text[stop]) or text[stop] == _POINT
        digits, leading, stop = digits + numeric, leading + (numeric and leading == stop), stop + 1
    if kind != WORD or not digits:
        return kind, start, stop, max(stop, at + 1)
    if digits > leading - start or stop - leading > _LONGEST_UNIT:
        return CODE, start, stop, stop
    while start + 1 < leading and text[start] == _ZERO and text[start + 1] != _POINT:
        start += 1
    return NUMBER, start, leading, leading


@helper
def add_terms(text: Array, terms: Terms, count: int) -> int:
    """Write a text's terms after the first `count`, and return how many there now are."""
    at, end, most = 0, terms.starts[count], count + MOST_TERMS
    while at < len(text) and count < most:
        if text[at] <= JOINT:
            at += 1
            continue
        kind, start, stop, at = _next_term(text, at)
        if stop == start:  # a mark, where the text was cut short
            break
        state, bits, last = 0, 0, SPACE
        for point in text[start:stop]:
            terms.points[end] = point
            state, bits = extended_hash(state, point), bits | 1 << ((last * 257 + point) * 0x61C88647 >> 26 & 63)
            end, last = end + 1, point
        bits |= 1 << ((last * 257 + SPACE) * 0x61C88647 >> 26 & 63)
        terms.hashes[count], terms.kinds[count], terms.starts[count + 1] = state, kind, end
        terms.bitmaps[count] = bits if kind in (WORD, CODE) else 0
        count += 1
    return count


def hashes_of(words: Sequence[str]) -> Array:
    states = np.zeros(len(words), np.int64)
    for points in np.array(words).view(np.int32).reshape(len(words), -1).T:
        states = np.where(points, extended_hash(states, points), states)  # type: ignore[arg-type]
    return states
