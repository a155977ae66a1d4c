"""Align the terms of two texts by the paper's matching functions: edit distance, and Jaccard on bigram bitmaps."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, popcount
from mfdmatch.columns.distinct import Numbering, Strings, mix, packed_keys, running_total, sorted_unique
from mfdmatch.columns.edits import LONGEST, Scratch, count_typos, edit_distance

BY_EDITS, BY_BIGRAMS, BY_BOTH = range(3)  # `wfed`, `wfb`, and the default: bigrams pick what is worth an edit count
_WORTH_COUNTING = 0.24


class Letters(NamedTuple):
    """Text i is the code points points[starts[i]:starts[i + 1]]."""

    starts: Array
    points: Array

    @classmethod
    def of(cls, text: Strings) -> "Letters":
        points = np.frombuffer(text.data.tobytes().decode().encode("utf-32-le"), np.int32)
        continuations = np.flatnonzero(text.data & 0xC0 == 0x80)
        return cls(text.offsets - np.searchsorted(continuations, text.offsets), points)


class Bitmaps(NamedTuple):
    """One bit for each bigram of the table. Only the 64-bit blocks that are not zero are kept, so any script fits.

    Text i has bits[starts[i]:starts[i + 1]], which are the blocks with these numbers, in ascending order.
    """

    starts: Array
    blocks: Array
    bits: Array
    sizes: Array  # for each text, how many bits are set

    @classmethod
    def of(cls, letters: Letters) -> "Bitmaps":
        count = len(letters.starts) - 1
        owners = np.repeat(np.arange(count), np.diff(letters.starts))
        at = np.flatnonzero(owners[:-1] == owners[1:])
        bigrams = letters.points[at].astype(np.uint64) << np.uint64(32) | letters.points[at + 1].astype(np.uint64)
        keys = sorted_unique(packed_keys(owners[at], Numbering(mix(bigrams, 0)).codes))
        firsts = np.flatnonzero(np.diff(keys >> 6, prepend=-1))
        return cls(
            running_total(np.bincount(keys[firsts] >> 32, minlength=count)),
            keys[firsts].astype(np.int32) >> 6,
            np.bitwise_or.reduceat(1 << (keys & 63), firsts),
            np.bincount(keys >> 32, minlength=count),
        )


@helper
def edit_similarity(letters: Letters, a: int, b: int, scratch: Scratch) -> float:
    """1 - edits / the longer length."""
    if a == b:
        return 1.0
    first = letters.points[letters.starts[a] : letters.starts[a + 1]][:LONGEST]
    second = letters.points[letters.starts[b] : letters.starts[b + 1]][:LONGEST]
    return 1 - edit_distance(first, second, scratch) / max(len(first), len(second), 1)


@helper
def jaccard(bitmaps: Bitmaps, a: int, b: int) -> float:
    """Bits in both over bits in either. A single letter has no bigram, and is like itself alone."""
    if a == b:
        return 1.0
    i, j, shared = bitmaps.starts[a], bitmaps.starts[b], 0
    while i < bitmaps.starts[a + 1] and j < bitmaps.starts[b + 1]:
        left, right = bitmaps.blocks[i], bitmaps.blocks[j]
        shared += popcount(bitmaps.bits[i] & bitmaps.bits[j]) * (left == right)
        i, j = i + (left <= right), j + (right <= left)
    return shared / max(bitmaps.sizes[a] + bitmaps.sizes[b] - shared, 1)


@helper
def _similarity(letters: Letters, bitmaps: Bitmaps, way: int, a: int, b: int, scratch: Scratch) -> float:
    if way == BY_EDITS:
        return edit_similarity(letters, a, b, scratch)
    if way == BY_BOTH and abs(bitmaps.sizes[a] - bitmaps.sizes[b]) > 3:
        return 0.0
    overlap = jaccard(bitmaps, a, b)
    if way == BY_BIGRAMS or overlap < _WORTH_COUNTING:
        return overlap * (way == BY_BIGRAMS)
    first = letters.points[letters.starts[a] : letters.starts[a + 1]]
    second = letters.points[letters.starts[b] : letters.starts[b + 1]]
    edits, longer = count_typos(first, second, scratch)[0], max(len(first), len(second))
    return 1 - edits / longer if 3 * edits < longer else 0.0  # more edits make another word


@helper
def lowest_bit(bits: int) -> int:
    return popcount((bits & -bits) - 1)


@helper
def align(
    letters: Letters,
    bitmaps: Bitmaps,
    way: int,
    left: Array,
    right: Array,
    worth_a_look: Array,
    best: Array,
    partners: Array,
    scratch: Scratch,
) -> None:
    """For each term of `left` and then of `right`: the place of the other's most similar term, and how similar.

    `worth_a_look` has, for each term of `left`, a bit for each term of `right` that it may be like.
    """
    for at in range(len(left) + len(right)):
        best[at], partners[at] = 0.0, len(left) if at < len(left) else 0
    for turn in range(2):  # equal terms first, so that few are left to measure
        for i in range(len(left)):
            bits = worth_a_look[i] if best[i] < 1 or way != BY_BOTH else 0
            while bits:
                j, bits = lowest_bit(bits), bits & bits - 1
                other, alike = len(left) + j, 1.0 * (left[i] == right[j])
                if turn and (best[other] < 1 or (best[i] < 1 and way != BY_BOTH)):
                    alike = _similarity(letters, bitmaps, way, left[i], right[j], scratch)
                if alike > best[i]:
                    best[i], partners[i] = alike, other
                if alike > best[other]:
                    best[other], partners[other] = alike, i
