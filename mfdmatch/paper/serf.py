"""SERF (Benjelloun and others): R-Swoosh, which merges records that match and then matches the merged record again.

A merged record holds every value of its parts. A column agrees if any two of its values are close, and two records
match if enough of the columns that both have agree. SERF leaves that function to its user; this one suits any table.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.clustering.graph import Graph, graph_of
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.columns.frequencies import value_counts
from mfdmatch.comparing.alignment import Letters, edit_similarity
from mfdmatch.paper.chunks import score_in_chunks
from mfdmatch.paper.spelling import spell_values
from mfdmatch.pipeline.corpus import Corpus

MOST_PARTS = 64  # records that lend their values to a merged record; this bounds the cost of one match
CLOSE = 0.9  # the edit similarity from which two values agree. Lower, and merged records snowball on chance likeness.
_SLACK = 1e-9


class _Values(NamedTuple):
    codes: Array  # record, column of evidence -> value
    letters: Letters
    weights: Array  # for each column


class _Merged(NamedTuple):
    """A merged record is a chain of records, and is known by the first."""

    first: Array
    following: Array  # -1 ends the chain
    last: Array  # from here on, for each merged record
    sizes: Array
    resolved: Array  # whether it is in R-Swoosh's output set
    tried: Array  # the scan that last matched against it


def _variety(counts: Array) -> float:
    """A column's entropy, kept above 0. It stands in for a user's knowledge of which columns tell records apart."""
    shares = np.sort(counts[counts > 0]) / counts.sum()
    return float(np.logaddexp(0, -(shares * np.log(shares)).sum()))


def _values_of(corpus: Corpus) -> _Values:
    records, plan = corpus.job.records, corpus.job.plan
    codes = np.ascontiguousarray(records.codes[:, : plan.evidence])
    weights = [weight * _variety(value_counts(records, column)) for column, weight in enumerate(plan.weights)]
    return _Values(codes, Letters.of(spell_values(records, plan.evidence)), np.array(weights))


@helper
def _closeness(letters: Letters, a: int, b: int, scratch: Scratch) -> float:
    """The edit similarity of two values if they are close, else 0."""
    first, second = letters.starts[a + 1] - letters.starts[a], letters.starts[b + 1] - letters.starts[b]
    if a != b and max(abs(first - second), 1) > (1 - CLOSE + _SLACK) * max(first, second):
        return 0.0
    similarity = edit_similarity(letters, a, b, scratch)
    return similarity if similarity >= CLOSE - _SLACK else 0.0


@kernel
def _score(values: _Values, pairs: Array, scratch: Scratch, out: Array) -> None:
    for pair in range(len(pairs)):
        agreed, shared = 0.0, 0.0
        for column in range(values.codes.shape[1]):
            a, b = values.codes[pairs[pair, 0], column], values.codes[pairs[pair, 1], column]
            if min(a, b) >= 0:
                agreed += values.weights[column] * _closeness(values.letters, a, b, scratch)
                shared += values.weights[column]
        out[pair] = agreed / shared if shared else 0.0


def serf_scores(corpus: Corpus, pairs: Array) -> Array:
    """The match function on records that are not merged."""
    values = _values_of(corpus)
    return score_in_chunks(pairs, lambda chunk, out: _score(values, chunk, new_scratch(), out))


@helper
def _gather(codes: Array, merged: _Merged, record: int, sets: Array) -> None:
    """Write a merged record's distinct values: for each column their number, then the values."""
    for column in range(len(sets)):
        sets[column, 0] = 0
    for _ in range(min(merged.sizes[record], MOST_PARTS)):
        for column in range(len(sets)):
            held, value = sets[column], codes[record, column]
            new = value >= 0
            for known in held[1 : held[0] + 1]:
                new &= known != value
            if new:
                held[0] += 1
                held[held[0]] = value
        record = merged.following[record]


@helper
def _match(values: _Values, own: Array, other: Array, threshold: float, scratch: Scratch) -> bool:
    shared = 0.0
    for column in range(len(own)):
        shared += values.weights[column] * (min(own[column, 0], other[column, 0]) > 0)
    spare = shared * (1 - threshold) + _SLACK
    for column in range(len(own)):
        left, right = own[column, 1 : own[column, 0] + 1], other[column, 1 : other[column, 0] + 1]
        best = 0.0 if len(left) and len(right) else 1.0
        for a in left:
            for b in right:
                best = 1.0 if a == b else best
        for a in left:
            for b in right:
                if best < 1:
                    best = max(best, _closeness(values.letters, a, b, scratch))
        spare -= values.weights[column] * (1 - best)
        if spare < 0:
            return False
    return shared > 0


@helper
def _merge(merged: _Merged, kept: int, joining: int) -> None:
    record = joining
    while record >= 0:
        merged.first[record], record = kept, merged.following[record]
    merged.following[merged.last[kept]], merged.last[kept] = joining, merged.last[joining]
    merged.sizes[kept] += merged.sizes[joining]
    merged.resolved[kept], merged.resolved[joining] = False, False


@kernel
def _swoosh(
    values: _Values, graph: Graph, threshold: float, merged: _Merged, queue: Array, sets: Array, scratch: Scratch
) -> None:
    """Take a record from the queue. If it matches a resolved one, merge the two and queue that; else it is resolved.

    R-Swoosh leaves the queue's order open. A record that takes in a smaller one goes on with its scan, and one that
    joins a larger one waits at the back, so that a huge record is not scanned again for each newcomer.
    """
    taken, queued, scan = 0, len(queue), 0
    while taken < queued:
        current = member = queue[taken % len(queue)]
        taken, scan, size = taken + 1, scan + 1, merged.sizes[current]
        _gather(values.codes, merged, current, sets[0])
        while member >= 0:
            for neighbour in graph.others[graph.starts[member] : graph.starts[member + 1]]:
                other = merged.first[neighbour]
                if not merged.resolved[other] or merged.tried[other] == scan:
                    continue
                merged.tried[other] = scan
                _gather(values.codes, merged, other, sets[1])
                if _match(values, sets[0], sets[1], threshold, scratch):
                    if merged.sizes[other] > merged.sizes[current]:
                        _merge(merged, other, current)
                        current, member = other, -1
                        break
                    _merge(merged, current, other)
                    _gather(values.codes, merged, current, sets[0])
            member = merged.following[member] if member >= 0 else -1
        if merged.sizes[current] > size:
            queue[queued % len(queue)] = current
            queued += 1
        else:
            merged.resolved[current] = True


def swoosh(corpus: Corpus, pairs: Array, threshold: float) -> Array:
    """For each record, the merged record that it ends in. Records are matched only if a pair joins their parts."""
    values, total = _values_of(corpus), corpus.job.records.size
    each = np.arange(total, dtype=np.int32)
    merged = _Merged(
        first=each.copy(),
        following=np.full(total, -1, np.int32),
        last=each.copy(),
        sizes=np.ones(total, np.int32),
        resolved=np.zeros(total, np.bool_),
        tried=np.zeros(total, np.int32),
    )
    sets = np.empty((2, values.codes.shape[1], MOST_PARTS + 1), np.int32)
    _swoosh(values, graph_of(pairs, total), float(threshold), merged, each, sets, new_scratch())
    return merged.first
