"""Compare pairs of records, column by column."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel, prefetch
from mfdmatch.columns.edits import LONGEST, decode, new_scratch, shared_ends
from mfdmatch.columns.frequencies import Rarity
from mfdmatch.columns.grams import plainly_differ
from mfdmatch.columns.normalise import SPACE
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.comparing.measures import (
    EQUAL,
    FAR,
    MISSING,
    SIMILARITY,
    SWAPPED,
    Workspace,
    compare_quantities,
    compare_texts,
    count_typos,
    new_workspace,
    packed,
)
from mfdmatch.rules.limits import BROKEN, KEPT, UNKNOWN, Limits, judge, quantity_gap
from mfdmatch.rules.plan import Plan

EQUALITY, EDITS, WORDS, GAP = range(4)
_COMPARATORS = {"equality": EQUALITY, "edits": EDITS, "words": WORDS, "gap": GAP}
ALIKE = 0.7  # the similarity at which the left side of an MFD is alike
WHOLE_ROW = -1  # in place of a column: all wordy columns together, which finds text in the wrong column
_TEXT_LENGTH, _WHOLE_ROW_LENGTH = 400, 120  # characters compared of a value, and of each value in a whole row
_AHEAD = 4


class Comparisons(NamedTuple):
    """What is compared, and how."""

    columns: Array
    comparators: Array
    partners: Array  # the column that this one may be swapped with, or -1
    pooled: Array  # the columns that make up the whole row

    def only(self, chosen: Array) -> "Comparisons":
        return Comparisons(self.columns[chosen], self.comparators[chosen], self.partners[chosen], self.pooled)


def pooled_columns(plan: Plan) -> list[int]:
    pooled = [
        at for at, way in enumerate(plan.comparators) if way == "words" or (way == "edits" and not plan.shared[at])
    ]
    return pooled if len(pooled) > 1 else []


def plan_comparisons(plan: Plan, swaps: list[tuple[int, int]]) -> Comparisons:
    pooled = pooled_columns(plan)
    columns = [at for at in range(plan.evidence) if plan.shared[at]] + [WHOLE_ROW] * bool(pooled)
    comparators = [WORDS if at == WHOLE_ROW else _COMPARATORS[plan.comparators[at]] for at in columns]
    partners = dict(swaps) | {b: a for a, b in swaps}
    lists = (columns, comparators, [partners.get(at, -1) for at in columns], pooled)
    return Comparisons(*(np.array(values, np.int32) for values in lists))


def find_swaps(records: Records, plan: Plan, likely: Array) -> list[tuple[int, int]]:
    """The declared swaps, and the pairs of text columns whose values likely matches sometimes have crosswise."""
    swaps = list(plan.swaps)
    codes = records.codes[likely[:5000], : plan.evidence].transpose(1, 2, 0)
    first, second = np.where(codes < 0, 0, records.keys[codes])
    equal, found = (first == second) & (first != 0), []
    for a, b in combinations([at for at in range(plan.evidence) if records.engines[at] == TEXT and plan.shared[at]], 2):
        crossed = int(
            (
                (first[a] == second[b])
                & (first[b] == second[a])
                & (first[a] != first[b])
                & (first[[a, b]] != 0).all(axis=0)
            ).sum()
        )
        if max(1, 0.002 * len(first[a])) <= crossed <= (equal[a] & equal[b]).sum() + crossed * records.two_files:
            found.append((-crossed, a, b))
    for _, a, b in sorted(found):
        if not {a, b} & {column for swap in swaps for column in swap}:
            swaps.append((a, b))
    return swaps


@helper
def _read_ahead(records: Records, rarity: Rarity, columns: Array, pairs: Array, pair: int) -> None:
    """Values are all over memory. Fetch a pair's codes, then their offsets, then their text, some pairs early."""
    codes, last = records.codes, len(pairs) - 1
    for side in range(2):
        prefetch(codes, np.int64(pairs[min(pair + 3 * _AHEAD, last), side]) * codes.shape[1])
        later, sooner = codes[pairs[min(pair + 2 * _AHEAD, last), side]], codes[pairs[min(pair + _AHEAD, last), side]]
        for column in columns:
            prefetch(records.text.offsets, later[column])
            prefetch(rarity.surprisal, later[column])
            prefetch(rarity.bitmaps, later[column])
            prefetch(records.text.data, records.text.offsets[max(sooner[column], 0)])


@helper
def _crossed(records: Records, first: Array, second: Array, column: int, partner: int) -> bool:
    """Whether two records have equal values in each other's column, and none in their own."""
    a, b, c, d = first[column], second[column], first[partner], second[partner]
    if (a == b and a >= 0) or (c == d and c >= 0):
        return False
    keys = records.keys
    return (min(a, d) >= 0 and keys[a] == keys[d]) or (min(b, c) >= 0 and keys[b] == keys[c])


@helper
def _spell(records: Records, codes: Array, value: int, pooled: Array, out: Array) -> int:
    """Write a value's characters or, for a value below 0, those of the whole row."""
    length = 0
    for at in range(1 if value >= 0 else len(pooled)):
        piece = value if value >= 0 else codes[pooled[at]]
        if piece >= 0 and length < LONGEST - _WHOLE_ROW_LENGTH - 2:
            out[length] = SPACE
            length += length > 0
            room = _TEXT_LENGTH if value >= 0 else _WHOLE_ROW_LENGTH
            length += decode(records.text, piece, out[length : length + room])
    return length


@kernel
def _compare(records: Records, rarity: Rarity, how: Comparisons, pairs: Array, space: Workspace, out: Array) -> None:
    scratch, memo, large = space.scratch, space.memo, len(records.keys) > 100_000
    for pair in range(len(pairs)):
        if large:
            _read_ahead(records, rarity, how.columns, pairs, pair)
        first, second = records.codes[pairs[pair, 0]], records.codes[pairs[pair, 1]]
        for at in range(len(how.columns)):
            column, comparator, partner = how.columns[at], how.comparators[at], how.partners[at]
            a, b, slot, key, flags, differ = -1, -1, 0, 0, 0, False
            if column != WHOLE_ROW:
                a, b = first[column], second[column]
                if partner >= 0 and _crossed(records, first, second, column, partner):
                    b, flags = second[partner], SWAPPED << 8
                if a < 0 or b < 0:
                    out[pair, at] = MISSING
                    continue
                if a == b or (flags and records.keys[a] == records.keys[b]):
                    out[pair, at] = packed(EQUAL, 0, min(rarity.surprisal[a], rarity.surprisal[b]), 1.0) | flags
                    continue
                differ = plainly_differ(rarity.bitmaps[a], rarity.bitmaps[b])
                if differ and comparator == EDITS:
                    out[pair, at] = packed(FAR, 0, 0, 0.0)
                    continue
                key = a << 32 | b
                slot = (a * 0x2C1B3C6D + b * 0x61C88647) >> 12 & len(memo) - 1
                if memo[slot, 0] == key:
                    out[pair, at] = memo[slot, 1]
                    continue
            found, left, right, edits, prefix = packed(FAR, 0, 0, 0.0), scratch.first[:0], scratch.second[:0], 9, 0
            if comparator != EQUALITY and (comparator != GAP or (rarity.typos[column] and not differ)):
                left = scratch.first[: _spell(records, first, a, how.pooled, scratch.first)]
                right = scratch.second[: _spell(records, second, b, how.pooled, scratch.second)]
                if comparator == EDITS or (abs(len(left) - len(right)) <= 2 and column != WHOLE_ROW):
                    edits, prefix = count_typos(left, right, scratch)
                else:
                    edits, prefix = LONGEST, shared_ends(left, right)[0]
            if comparator != EQUALITY and column != WHOLE_ROW and records.engines[column] != TEXT:
                gap = quantity_gap(records, records.engines[column], a, b)
                edits = edits if min(len(left), len(right)) >= 5 and edits else 9
                found = compare_quantities(records, rarity, column, a, b, gap, edits)
            elif len(left) and len(right):
                surprisals = (np.int64(rarity.surprisal[a]), np.int64(rarity.surprisal[b])) if a >= 0 else (0, 0)
                weights, rarest = rarity.gram_weights[column], rarity.rarest[column]
                found = compare_texts(
                    left, right, edits, prefix, weights, comparator == WORDS, surprisals, rarest, space
                )
            elif column == WHOLE_ROW:
                found = MISSING
            out[pair, at] = found = found & ~0xFF00 | flags if flags else found
            memo[slot, 0], memo[slot, 1] = key, found


class Compared(NamedTuple):
    facets: Array  # pair, comparison -> LEVEL, DETAIL, RARITY, SIMILARITY
    dependencies: Array  # pair, comparison -> UNKNOWN, KEPT or BROKEN, by the tightest MFD that applies

    def take(self, pairs: Array) -> "Compared":
        return Compared(self.facets[pairs], self.dependencies[pairs])

    @classmethod
    def joined(cls, parts: "list[Compared]") -> "Compared":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Comparer:
    records: Records
    rarity: Rarity
    plan: Plan
    how: Comparisons

    def facets(self, pairs: Array, how: Comparisons, space: Workspace) -> Array:
        out = np.empty((len(pairs), len(how.columns)), np.uint32)
        _compare(self.records, self.rarity, how, pairs, space, out)
        return out.view(np.uint8).reshape(*out.shape, 4)

    def dependency_verdicts(self, pairs: Array, facets: Array, space: Workspace) -> Array:
        """For each pair and MFD: UNKNOWN unless the left side is alike and the right side is present."""
        dependencies, position = self.plan.dependencies, {int(c): at for at, c in enumerate(self.how.columns)}
        verdicts = judge(
            self.records, Limits.of([dependency.limit for dependency in dependencies]), pairs, space.scratch
        )
        for at, dependency in enumerate(dependencies):
            for column in dependency.left:
                if column in position:
                    alike = facets[:, position[column], SIMILARITY] >= int(ALIKE * 255)
                else:  # no evidence, so only equal is alike
                    a, b = self.records.codes[pairs, column].T
                    alike = (a == b) & (a >= 0)
                verdicts[:, at] *= alike
            if dependency.similar:
                similar = judge(self.records, Limits.of(dependency.similar), pairs, space.scratch)
                verdicts[:, at] *= (similar == KEPT).all(axis=1)
        return verdicts

    def compare(self, pairs: Array) -> Compared:
        """Pairs are rows of (lower record, higher record)."""
        space = new_workspace()
        return self.with_dependencies(pairs, self.facets(pairs, self.how, space), space)

    def with_dependencies(self, pairs: Array, facets: Array, space: Workspace) -> Compared:
        states = np.zeros(facets.shape[:2], np.uint8)
        if self.plan.dependencies:
            verdicts = self.dependency_verdicts(pairs, facets, space)
            for at, dependency in enumerate(self.plan.dependencies):
                for position in np.flatnonzero(self.how.columns == dependency.limit.column):
                    state = states[:, position]
                    state += verdicts[:, at] * (state == UNKNOWN)
            np.maximum(facets[:, :, SIMILARITY], (states == KEPT) * np.uint8(255), out=facets[:, :, SIMILARITY])
        return Compared(facets, states)

    def compare_all(self, pairs: Array) -> Compared:
        """The same, on all cores."""
        parts = in_chunks(lambda start, stop: self.compare(pairs[start:stop]), len(pairs), 8192)
        return Compared.joined(parts)

    def allowed(self, pairs: Array) -> Array:
        """Whether each pair keeps every guarantee."""
        return (judge(self.records, self.plan.guards, pairs, new_scratch()) != BROKEN).all(axis=1)
