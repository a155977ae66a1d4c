"""How alike two values are. A comparison is four bytes: level, detail, rarity and similarity."""

import math
from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.columns.edits import LONGEST, Scratch, new_scratch
from mfdmatch.columns.frequencies import STEPS_PER_NAT, Rarity
from mfdmatch.columns.grams import GRAM_SLOTS, hash_grams
from mfdmatch.columns.normalise import JOINT, is_digit
from mfdmatch.columns.records import PLACE, Records
from mfdmatch.comparing.vector import CLOSE, EQUAL, ONE_EDIT, UNPARSED

# Details of text compared by edits: 1 to 4 say how the two start or end alike; after a typo, 4 more for each
# step of _establishment. By words: 1 to 4 say how much of one is in the other; 4 more for each step of number clash.
_RENUMBERED = 21  # to 24, by _establishment: a typo that changes a number beside letters, as in Room 12 and Room 13
RENUMBERED, PREFIXED, ESTABLISHED = np.arange(21, 25), np.arange(4, 21, 4), np.array([*range(13, 21), 23, 24])
CONTAINED = np.array([detail for detail in range(1, 21) if detail % 4 in (3, 0)])
SAME_NUMBERS, CONFLICTING_NUMBERS = np.arange(5, 9), np.arange(13, 21)
_SIMILARITY_STEPS = np.array([0.85, 0.7, 0.55, 0.4, 0.25, 0.1])
_RANK_STEPS = np.array([1 / 1024, 1 / 256, 1 / 64, 1 / 20, 1 / 8, 1 / 3])


class Workspace(NamedTuple):
    scratch: Scratch
    grams: Array
    marks: Array  # for each gram slot, when it was last seen; the last element is the clock


def new_workspace() -> Workspace:
    return Workspace(new_scratch(), np.empty(LONGEST + 1, np.int32), np.zeros(GRAM_SLOTS + 1, np.int32))


@helper
def packed(level: int, detail: int, rarity: int, similarity: float) -> int:
    return level | detail << 8 | rarity << 16 | int(similarity * 255) << 24


@helper
def _numbers_in(text: Array) -> int:
    """A set of the runs of digits, as bits."""
    bits, run = 0, 0
    for at in range(len(text) + 1):
        if at < len(text) and is_digit(text[at]):
            run = (run * 11 + text[at] - 47) & 0xFFFFFF
        elif run:
            bits, run = bits | 1 << (run * 0x61C88647 >> 20 & 63), 0
    return bits


@helper
def _gram_overlap(a: Array, b: Array, weights: Array, space: Workspace) -> tuple[float, float]:
    """The tf-idf cosine of two texts' grams, and how much of the smaller is in the larger."""
    marks, total, other, shared = space.marks, 0, 0, 0
    clock = marks[GRAM_SLOTS]
    for turn in range(2):
        clock, other, total, shared = clock + 1, total, 0, 0
        for slot in space.grams[: hash_grams(b if turn else a, space.grams)]:
            weight, mark = np.int64(weights[np.uint32(slot)]), marks[np.uint32(slot)]
            total += weight * (mark != clock)
            shared += weight * (mark == clock - 1)
            marks[np.uint32(slot)] = clock
    marks[GRAM_SLOTS] = clock
    return shared / math.sqrt(max(total * other, 1)), shared / max(min(total, other), 1)


@helper
def _establishment(surprisals: tuple[Any, Any], rarest: int) -> int:
    """From 0 to 3, how much both spellings look like values of their own: a typo is rarer than its source."""
    rarer, lead = max(surprisals), max(surprisals) - min(surprisals)
    return 0 if rarer >= rarest else 1 if lead > 2.3 * STEPS_PER_NAT else 2 if lead > 1.1 * STEPS_PER_NAT else 3


@helper
def compare_texts(
    a: Array,
    b: Array,
    edits: int,
    prefix: int,
    weights: Array,
    by_words: bool,
    surprisals: tuple[Any, Any],
    rarest: int,
    space: Workspace,
) -> int:
    shorter, longer = min(len(a), len(b)), max(len(a), len(b))
    similarity = max(0.0, 1 - edits / longer / 0.7)
    starts_alike = prefix == shorter
    if by_words:
        cosine, contained = _gram_overlap(a, b, weights, space)
        similarity = max(0.75 * cosine + 0.25 * contained, similarity if edits <= 2 else 0.0)
        left, right = _numbers_in(a), _numbers_in(b)
        numbers = 0 if not (left and right) else 1 if left == right else 2 if left & right in (left, right) else 3
        detail = 1 + (0 if contained < 0.5 else 1 if contained < 0.85 else 3 if starts_alike else 2) + 4 * numbers
        detail += 4 if numbers == 3 and not left & right else 0
    else:
        ends_alike = edits == longer - shorter and shorter > 1 and max(a[0], b[0]) > JOINT
        if starts_alike or ends_alike:
            similarity = max(similarity, 0.62 if shorter > 2 and starts_alike else 0.42)
        detail = 1 + (3 if starts_alike else 2 if ends_alike else 1 if prefix else 0)
    level = CLOSE
    for step in _SIMILARITY_STEPS:
        level += similarity < step
    if (edits == 1 and longer >= 3) or (edits == 2 and longer >= 6):
        level, similarity = ONE_EDIT + edits - 1, max(similarity, 0.95 - 0.2 * edits)
        if not by_words:
            standing = _establishment(surprisals, rarest)
            renumbered = not (is_digit(a[0]) and is_digit(a[len(a) - 1])) and _numbers_in(a) != _numbers_in(b)
            detail = _RENUMBERED + standing if renumbered else detail + 4 + 4 * standing
    return packed(level, detail, min(surprisals), min(similarity, 0.99))


@helper
def share_between(records: Records, rarity: Rarity, column: int, a: int, b: int, gap: float) -> float:
    """The share of a column's values that are as close to one of these as the other is."""
    if records.engines[column] == PLACE:  # places gather along roads and coasts, so they fill less than the plane
        return min(1.0, (gap / rarity.spreads[column]) ** 1.5)
    return 2 * abs(rarity.rank[a] - rarity.rank[b])


@helper
def compare_quantities(records: Records, rarity: Rarity, column: int, a: int, b: int, gap: float, edits: int) -> int:
    """`edits` counts the differing digits where typos are looked for, and is 9 elsewhere."""
    most = int(np.int64(min(rarity.surprisal[a], rarity.surprisal[b])))
    if gap == 0:
        return packed(EQUAL, 0, most, 1.0)
    level, detail, surprisal = UNPARSED, 0, 0
    if not math.isnan(gap):
        size = abs(gap) / max(abs(records.number[a]), abs(records.number[b])) if rarity.relative[column] else abs(gap)
        octaves = math.log2(size / rarity.units[column] + 1)
        detail = 1 + min(
            15, int(max(0.0, 2 * octaves - 8) + min(octaves, 6) / 3 if rarity.relative[column] else octaves)
        )
        detail += 16 if gap < 0 and records.two_files else 0
        share = share_between(records, rarity, column, a, b, gap) + math.exp(-most / STEPS_PER_NAT)
        level, surprisal = CLOSE, int(max(0.0, -math.log(share)) * STEPS_PER_NAT)
        for step in _RANK_STEPS:
            level += share >= step
    if edits <= 2 and level > CLOSE + 2 * (edits - 1):
        return packed(ONE_EDIT + edits - 1, detail if level < CLOSE + 3 else 0, most, 1.1 - 0.3 * edits)
    return packed(level, detail, surprisal, min(0.95, surprisal / max(1, min(most, 6 * STEPS_PER_NAT))))
