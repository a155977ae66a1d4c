"""Compare pairs of records, column by column."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel, prefetch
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
from mfdmatch.comparing.findings import (
    Finder,
    differ_in_signs_alone,
    find_in_gap,
    find_in_terms,
    habits_from,
    new_finder,
)
from mfdmatch.comparing.measures import Workspace, compare_quantities, compare_texts, new_workspace, packed
from mfdmatch.comparing.memo import MANY_VALUES, expect, memo_key, recall, remember
from mfdmatch.comparing.vector import EQUAL, FAR, FINDINGS, MISSING, ONLY_LIGHT, SIMILARITY, SWAPPED, TERMS, Compared
from mfdmatch.rules.limits import BROKEN, KEPT, UNKNOWN, Limits, judge, quantity_gap
from mfdmatch.rules.plan import Plan

ALIKE = 0.7  # the similarity at which the left side of an MFD is alike
_AHEAD = 4
_SAME_TERMS = 240  # the similarity of values that differ only in the order of their terms, or in light ones


@helper
def _ahead(pairs: Array, pair: int, steps: int) -> Array:
    return pairs[min(pair + steps * _AHEAD, len(pairs) - 1)]


@helper
def _read_ahead(records: Records, rarity: Rarity, columns: Array, pairs: Array, pair: int) -> None:
    """Values are all over memory. Fetch a pair's codes, then the offsets of those that differ, then their text."""
    codes, (offsets, data) = records.codes, records.text
    latest, later, sooner = _ahead(pairs, pair, 3), _ahead(pairs, pair, 2), _ahead(pairs, pair, 1)
    for record in latest:
        prefetch(codes, np.int64(record) * codes.shape[1])
        prefetch(codes, np.int64(record + 1) * codes.shape[1] - 1)
    for column in columns[: len(columns) - (columns[len(columns) - 1] == WHOLE_ROW)]:
        a, b = codes[later[0], column], codes[later[1], column]
        c, d = codes[sooner[0], column], codes[sooner[1], column]
        for value, next_value in ((a, c), (b, d)):
            prefetch(rarity.surprisal, value)
            prefetch(rarity.bitmaps, value * (a != b))
            prefetch(offsets, value * (a != b))
            prefetch(data, offsets[max(next_value * (c != d), 0)])


@helper
def _expect_values(records: Records, how: Comparisons, pair: Array, memo: Array) -> None:
    first, second = records.codes[pair[0]], records.codes[pair[1]]
    for column in how.columns:
        a, b = (-1, -1) if column == WHOLE_ROW else (max(first[column], 0), second[column])
        expect(memo, memo_key(a, b, first, second, how.pooled))


@kernel
def _compare(
    records: Records,
    rarity: Rarity,
    how: Comparisons,
    pairs: Array,
    space: Workspace,
    finder: Finder,
    memo: Array,
    facets: Array,
    findings: Array,
    words: Array,
) -> None:
    """Findings are looked for if there is room for them. `words` is they again, 8 bytes at a time."""
    scratch, large = space.scratch, len(records.keys) > MANY_VALUES
    for pair in range(len(pairs) if len(how.columns) else 0):
        if large:
            _read_ahead(records, rarity, how.columns, pairs, pair)
        else:
            _expect_values(records, how, pairs[min(pair + 1, len(pairs) - 1)], memo)
        first, second = records.codes[pairs[pair, 0]], records.codes[pairs[pair, 1]]
        for at in range(len(how.columns)):
            column, comparator, partner = how.columns[at], how.comparators[at], how.partners[at]
            a, b, flags, differ, is_text = -1, -1, 0, False, True
            if column != WHOLE_ROW:
                a, b, is_text = first[column], second[column], records.engines[column] == TEXT
                if partner >= 0 and crossed(records, first, second, column, partner):
                    b, flags = second[partner], SWAPPED << 8
                if a < 0 or b < 0:
                    facets[pair, at] = MISSING
                    continue
                if a == b or (flags and records.keys[a] == records.keys[b]):
                    facets[pair, at] = packed(EQUAL, 0, min(rarity.surprisal[a], rarity.surprisal[b]), 1.0) | flags
                    continue
                differ = plainly_differ(rarity.bitmaps[a], rarity.bitmaps[b])
            row, found = of_column(rarity.term_rows, column), packed(FAR, 0, 0, 0.0)
            closely = len(findings) > 0 and comparator != EQUALITY and (row >= 0 or not is_text)
            if (comparator == EQUALITY or (differ and comparator == EDITS)) and not closely:
                facets[pair, at] = found | flags * (comparator == EQUALITY)
                continue
            key = memo_key(a, b, first, second, how.pooled) + np.uint64(not closely)
            known, held = recall(memo, key)
            if known and not len(finder.uses):
                facets[pair, at] = held[0]
                if closely:
                    words[pair, at, 0], words[pair, at, 1] = held[1], held[2]
                continue

            left, right, edits, prefix, gap = scratch.first[:0], scratch.second[:0], 9, 0, 0.0
            if comparator != GAP or (rarity.typos[column] and not differ):
                left = scratch.first[: spell(records, first, a, how.pooled, scratch.first)]
                right = scratch.second[: spell(records, second, b, how.pooled, scratch.second)]
                if differ and comparator == EDITS:
                    flags = 0
                elif comparator == EDITS or (abs(len(left) - len(right)) <= 2 and column != WHOLE_ROW):
                    edits, prefix = count_typos(left, right, scratch)
                else:
                    edits, prefix = LONGEST, shared_ends(left, right)[0]
            if not is_text:
                gap = quantity_gap(records, records.engines[column], a, b)
                edits = edits if min(len(left), len(right)) >= 5 and edits else 9
                found = compare_quantities(records, rarity, column, a, b, gap, edits)
            elif not (len(left) and len(right)):
                found = MISSING if column == WHOLE_ROW else found
            elif not (differ and comparator == EDITS):
                surprisals = (np.int64(rarity.surprisal[a]), np.int64(rarity.surprisal[b])) if a >= 0 else (0, 0)
                weights, rarest = of_column(rarity.gram_weights, column), of_column(rarity.rarest, column)
                found = compare_texts(
                    left, right, edits, prefix, weights, comparator == WORDS, surprisals, rarest, space
                )
            facets[pair, at] = found = found & ~0xFF00 | flags if flags else found

            held = np.uint64(found), np.uint64(0), np.uint64(0)
            if closely and found & 0xFF > EQUAL:
                if is_text:
                    by_signs = column != WHOLE_ROW and differ_in_signs_alone(records, rarity, a, b)
                    own, is_person = findings[pair, at], how.personal[at]
                    find_in_terms(rarity, row, (left, right), is_person, by_signs, finder, scratch, own)
                else:
                    find_in_gap(records, rarity, column, a, b, gap, findings[pair, at])
                held = held[0], words[pair, at, 0], words[pair, at, 1]
            remember(memo, key, held)


@dataclass(frozen=True)
class Comparer:
    records: Records
    rarity: Rarity
    plan: Plan
    how: Comparisons
    memo: Array  # only for these values, and this rarity

    def only(self, chosen: Array) -> "Comparer":
        return replace(self, how=self.how.only(chosen))

    def _run(self, pairs: Array, finder: Finder, closely: bool) -> tuple[Array, Array]:
        facets = np.empty((len(pairs), len(self.how.columns)), np.uint32)
        found = np.zeros((*(facets.shape if closely else (0, 0)), FINDINGS), np.uint8)
        outputs = facets, found, found.view(np.uint64)
        _compare(self.records, self.rarity, self.how, pairs, new_workspace(), finder, self.memo, *outputs)
        return facets.view(np.uint8).reshape(*facets.shape, 4), found

    def facets(self, pairs: Array) -> Array:
        return self._run(pairs, new_finder(False), closely=False)[0]

    def dependency_verdicts(self, pairs: Array, facets: Array) -> Array:
        """For each pair and MFD: UNKNOWN unless the left side is alike and the right side is present."""
        dependencies, position = self.plan.dependencies, {int(c): at for at, c in enumerate(self.how.columns)}
        verdicts = judge(
            self.records, Limits.of([dependency.limit for dependency in dependencies]), pairs, new_scratch()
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
                similar = judge(self.records, Limits.of(dependency.similar), pairs, new_scratch())
                verdicts[:, at] *= (similar == KEPT).all(axis=1)
        return verdicts

    def compare(self, pairs: Array, closely: bool = True) -> Compared:
        """Pairs are rows of (lower record, higher record). They get findings only if compared `closely`."""
        facets, found = self._run(pairs, new_finder(closely and self._has_names()), closely)
        states, similarity = np.zeros(facets.shape[:2], np.uint8), facets[:, :, SIMILARITY]
        if self.plan.dependencies:
            verdicts = self.dependency_verdicts(pairs, facets)
            for at, dependency in enumerate(self.plan.dependencies):
                for position in np.flatnonzero(self.how.columns == dependency.limit.column):
                    state = states[:, position]
                    state += verdicts[:, at] * (state == UNKNOWN)
            np.maximum(similarity, (states == KEPT) * np.uint8(255), out=similarity)
        if closely:
            same_terms = found[:, :, TERMS] - np.uint8(1) < ONLY_LIGHT
            np.maximum(similarity, same_terms * np.uint8(_SAME_TERMS), out=similarity)
        return Compared(facets, states, found)

    def _has_names(self) -> bool:
        return bool((self.rarity.term_rows[self.how.columns] >= 0) @ self.how.personal)

    def term_habits(self, near: Array) -> TermHabits:
        """What becomes of each term in these pairs of near neighbours."""
        finder = new_finder(self._has_names(), self.rarity.term_facts.shape[:2])
        self.only(self.rarity.term_rows[self.how.columns] >= 0)._run(near, finder, closely=True)
        return habits_from(finder.uses)

    def left_over(self, pair: Array, at: int) -> tuple[list[str], list[str]]:
        """For one pair whose comparison has findings about terms: those that each side has and the other lacks."""
        finder, afresh = new_finder(self._has_names()), replace(self, memo=np.zeros_like(self.memo[:1]))
        afresh.only(np.array([at]))._run(np.ascontiguousarray(pair[None]), finder, closely=True)
        matching = finder.matching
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
