"""The paper's two matching functions: edit similarity, and the Jaccard similarity of bigram bitmaps."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, popcount
from mfdmatch.columns.distinct import Numbering, Strings, mix, packed_keys, running_total, sorted_unique
from mfdmatch.columns.edits import LONGEST, Scratch, edit_distance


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
