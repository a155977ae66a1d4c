"""Compare pairs of records, column by column."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel, prefetch
from mfdmatch.columns.distinct import packed_keys
from mfdmatch.columns.edits import LONGEST, count_typos, new_scratch, shared_ends
from mfdmatch.columns.frequencies import Rarity, TermHabits
from mfdmatch.columns.grams import plainly_differ
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.columns.terms import LIGHT
from mfdmatch.comparing.comparisons import (
    EDITS,
    EQUALITY,
    GAP,
    WHOLE_ROW,
    WORDS,
    Comparisons,
    crossed,
    of_column,
    spell,
)
from mfdmatch.comparing.findings import findings_of, habits_from
from mfdmatch.comparing.measures import Workspace, compare_quantities, compare_texts, memo_slot, new_workspace, packed
from mfdmatch.comparing.term_matcher import Matching, new_matching
from mfdmatch.comparing.vector import EQUAL, FAR, FINDINGS, MISSING, ONLY_LIGHT, SIMILARITY, SWAPPED, TERMS, Compared
from mfdmatch.rules.limits import BROKEN, KEPT, UNKNOWN, Limits, judge, quantity_gap
from mfdmatch.rules.plan import Plan

ALIKE = 0.7  # the similarity at which the left side of an MFD is alike
_AHEAD = 4
_SAME_TERMS = 240  # the similarity of values that differ only in the order of their terms, or in light ones


@helper
def _read_ahead(records: Records, rarity: Rarity, columns: Array, pairs: Array, pair: int) -> None:
    """Values are all over memory. Fetch a pair's codes, then their offsets, then their text, some pairs early."""
    codes, last = records.codes, len(pairs) - 1
    for side in range(2):
        prefetch(codes, np.int64(pairs[min(pair + 3 * _AHEAD, last), side]) * codes.shape[1])
        later, sooner = codes[pairs[min(pair + 2 * _AHEAD, last), side]], codes[pairs[min(pair + _AHEAD, last), side]]
        for column in columns[: len(columns) - (columns[len(columns) - 1] == WHOLE_ROW)]:
            prefetch(records.text.offsets, later[column])
            prefetch(rarity.surprisal, later[column])
            prefetch(rarity.bitmaps, later[column])
            prefetch(records.text.data, records.text.offsets[max(sooner[column], 0)])


@kernel
def _compare(records: Records, rarity: Rarity, how: Comparisons, pairs: Array, space: Workspace, out: Array) -> None:
    scratch, memo, large = space.scratch, space.memo, len(records.keys) > 100_000 and len(how.columns) > 0
    for pair in range(len(pairs)):
        if large:
            _read_ahead(records, rarity, how.columns, pairs, pair)
        first, second = records.codes[pairs[pair, 0]], records.codes[pairs[pair, 1]]
        for at in range(len(how.columns)):
            column, comparator, partner = how.columns[at], how.comparators[at], how.partners[at]
            a, b, slot, key, flags, differ = -1, -1, 0, 0, 0, False
            if column != WHOLE_ROW:
                a, b = first[column], second[column]
                if partner >= 0 and crossed(records, first, second, column, partner):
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
                key, slot = packed_keys(a, b), memo_slot(a, b)
                if memo[slot, 0] == key:
                    out[pair, at] = memo[slot, 1]
                    continue
            found, left, right, edits, prefix = packed(FAR, 0, 0, 0.0), scratch.first[:0], scratch.second[:0], 9, 0
            if comparator != EQUALITY and (comparator != GAP or (rarity.typos[column] and not differ)):
                left = scratch.first[: spell(records, first, a, how.pooled, scratch.first)]
                right = scratch.second[: spell(records, second, b, how.pooled, scratch.second)]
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
                weights, rarest = of_column(rarity.gram_weights, column), of_column(rarity.rarest, column)
                found = compare_texts(
                    left, right, edits, prefix, weights, comparator == WORDS, surprisals, rarest, space
                )
            elif column == WHOLE_ROW:
                found = MISSING
            out[pair, at] = found = found & ~0xFF00 | flags if flags else found
            memo[slot, 0], memo[slot, 1] = key, found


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

    def compare(self, pairs: Array, closely: bool = True) -> Compared:
        """Pairs are rows of (lower record, higher record). They get findings only if compared `closely`."""
        space = new_workspace()
        facets = self.facets(pairs, self.how, space)
        states, similarity = np.zeros(facets.shape[:2], np.uint8), facets[:, :, SIMILARITY]
        if self.plan.dependencies:
            verdicts = self.dependency_verdicts(pairs, facets, space)
            for at, dependency in enumerate(self.plan.dependencies):
                for position in np.flatnonzero(self.how.columns == dependency.limit.column):
                    state = states[:, position]
                    state += verdicts[:, at] * (state == UNKNOWN)
            np.maximum(similarity, (states == KEPT) * np.uint8(255), out=similarity)
        if not closely:
            return Compared(facets, states, np.empty((0, 0, FINDINGS), np.uint8))
        found = findings_of(self.records, self.rarity, self.how, pairs, facets, self._matching(), space.scratch)
        np.maximum(similarity, (found[:, :, TERMS] - np.uint8(1) < ONLY_LIGHT) * np.uint8(_SAME_TERMS), out=similarity)
        return Compared(facets, states, found)

    def _matching(self) -> Matching:
        return new_matching(bool((self.rarity.term_rows[self.how.columns] >= 0) @ self.how.personal))

    def term_habits(self, near: Array) -> TermHabits:
        """What becomes of each term in these pairs of near neighbours."""
        space, uses = new_workspace(), np.zeros((*self.rarity.term_facts.shape[:2], 3), np.int32)
        how = self.how.only(self.rarity.term_rows[self.how.columns] >= 0)
        facets = self.facets(near, how, space)
        findings_of(self.records, self.rarity, how, near, facets, self._matching(), space.scratch, uses)
        return habits_from(uses)

    def left_over(self, pair: Array, at: int) -> tuple[list[str], list[str]]:
        """For one pair whose comparison has findings about terms: those that each side has and the other lacks."""
        how, space, matching = self.how.only(np.array([at])), new_workspace(), self._matching()
        pairs = np.ascontiguousarray(pair[None])
        findings_of(self.records, self.rarity, how, pairs, self.facets(pairs, how, space), matching, space.scratch)
        terms, (middle, count) = matching.terms, matching.counts
        words = ["".join(map(chr, terms.points[start:stop])) for start, stop in pairwise(terms.starts[: count + 1])]
        left = [term for term in range(count) if not matching.credits[term] and terms.kinds[term] != LIGHT]
        return [words[term] for term in left if term < middle], [words[term] for term in left if term >= middle]

    def compare_all(self, pairs: Array) -> Compared:
        """The same, on all cores."""
        parts = in_chunks(lambda start, stop: self.compare(pairs[start:stop]), len(pairs), 8192, least=1536)
        return Compared.joined(parts)

    def allowed(self, pairs: Array) -> Array:
        """Whether each pair keeps every guarantee."""
        return (judge(self.records, self.plan.guards, pairs, new_scratch()) != BROKEN).all(axis=1)
