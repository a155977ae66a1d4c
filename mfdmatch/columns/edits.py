"""String measures for kernels. They work on arrays of code points, so any script compares alike."""

import threading
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.columns.distinct import Strings
from mfdmatch.columns.normalise import CODE_POINTS, next_character

LONGEST = 1024  # characters compared of one value; equality looks at all of it
_own = threading.local()


class Scratch(NamedTuple):
    """One thread's working memory."""

    first: Array
    second: Array
    positions: Array  # for each code point, where the pattern has it; all zero between calls
    carries: Array


def new_scratch() -> Scratch:
    first, second = np.empty((2, LONGEST), np.int32)
    if not hasattr(_own, "positions"):  # large, and left clean by every use, so a thread keeps its one
        _own.positions = np.zeros(CODE_POINTS, np.int64)
    return Scratch(first, second, _own.positions, np.empty(LONGEST, np.int8))


@helper
def decode(strings: Strings, index: int, out: Array) -> int:
    """Write a value's code points, as many as fit; return how many."""
    at, end, length = strings.offsets[index], strings.offsets[index + 1], 0
    while at < end and length < len(out):
        out[length], at = next_character(strings.data, at)
        length += 1
    return length


@helper
def shared_ends(a: Array, b: Array) -> tuple[int, int]:
    """Lengths of the common prefix, and of the common suffix of the rest."""
    shorter, prefix, suffix = min(len(a), len(b)), 0, 0
    while prefix < shorter and a[prefix] == b[prefix]:
        prefix += 1
    while prefix + suffix < shorter and a[len(a) - 1 - suffix] == b[len(b) - 1 - suffix]:
        suffix += 1
    return prefix, suffix


@helper
def edit_distance(a: Array, b: Array, scratch: Scratch) -> int:
    """Levenshtein distance, by Myers' bit-parallel method, 64 characters of `a` at a time."""
    positions, carries = scratch.positions, scratch.carries
    distance = len(b)
    for start in range(0, len(a), 64):
        block = a[start : start + 64]
        for at in range(len(block)):
            positions[np.uint32(block[at])] |= 1 << at
        plus, minus, top, distance = -1, 0, len(block) - 1, start + len(block)
        for at in range(len(b)):
            carry = carries[at] if start else 1
            equal = positions[np.uint32(b[at])]
            vertical = equal | minus
            equal |= carry < 0
            horizontal = (((equal & plus) + plus) ^ plus) | equal
            rises, falls = minus | ~(horizontal | plus), plus & horizontal
            step = (rises >> top & 1) - (falls >> top & 1)
            carries[at] = step
            distance += step
            rises, falls = rises << 1 | (carry > 0), falls << 1 | (carry < 0)
            plus, minus = falls | ~(vertical | rises), rises & vertical
        for point in block:
            positions[np.uint32(point)] = 0
    return distance


@helper
def count_typos(a: Array, b: Array, scratch: Scratch) -> tuple[int, int]:
    """Edit distance, with a lone swap of neighbours as one edit, and the length of the common prefix."""
    prefix, suffix = shared_ends(a, b)
    a, b = a[prefix : len(a) - suffix], b[prefix : len(b) - suffix]
    if len(a) == 2 and len(b) == 2 and a[0] == b[1] and a[1] == b[0]:
        return 1, prefix
    if max(len(a), len(b)) < 2 or min(len(a), len(b)) > 64:
        return max(len(a), len(b)), prefix
    return edit_distance(a, b, scratch), prefix
